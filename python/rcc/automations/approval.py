"""Deletes a pending action's reminders once the user agrees. Only `rcc automations approve` calls this."""

import time
from functools import partial
from typing import NamedTuple

from rcc.automations.staging import (
    ActionStore,
    DeletionOutcome,
    PendingAction,
    StagedReminder,
    content_digest,
)
from rcc.errors import RccError
from rcc.state.digests import digest_of
from rcc.state.lease import lease
from rcc.store.context import CALL_SECONDS, Context
from rcc.store.lookup import fetch_reminder
from rcc.store.subtasks import fetch_subtasks, scanned_subtasks
from rcc.wire.records import Reminder
from rcc.writes.engine.operation import Operation
from rcc.writes.engine.recovery import recover_interrupted_writes
from rcc.writes.journal import Journal
from rcc.writes.plan import Plan
from rcc.writes.reminders.planners import plan_removal

TOOL = "approve_automation"  # what the journal calls an approval; no tool has this name


class CheckedReminder(NamedTuple):
    """Pairs a staged reminder with its current state. If `outcome` is None, approval would delete it."""

    staged: StagedReminder
    current: Reminder | None
    outcome: DeletionOutcome | None


class _LeftAlone(Exception):
    """Stops a deletion from inside its planner, because the reminder is to be left alone."""

    def __init__(self, outcome: DeletionOutcome) -> None:
        self.outcome = outcome


def check_staged(ctx: Context, staged: StagedReminder) -> CheckedReminder:
    """Fetch a staged reminder, and see whether it is unedited and still in the same list."""
    if staged.outcome == "deleted":
        return CheckedReminder(staged, None, "deleted")
    current, home = fetch_reminder(ctx, staged.short_id), ctx.calendars.successor_of(staged.calendar_id)
    if current is None:
        return CheckedReminder(staged, None, "gone")
    same = home and home.id == current.calendar_id and content_digest(current, ctx.zone) == staged.digest
    return CheckedReminder(staged, current, staged.outcome or (None if same else "changed"))


def review(ctx: Context, action_id: str) -> tuple[PendingAction, list[CheckedReminder]]:
    """Return the action and the current state of its visible reminders, to be shown to the user."""
    ctx.require_writes_enabled()
    actions = ActionStore(ctx)
    action = actions.require_open(action_id)
    _recover_outcomes(ctx, action)
    checked = [check_staged(_renew_deadline(ctx), each) for each in actions.visible_reminders(action.id)]
    going = {each.current.id for each in checked if each.current and each.outcome is None}
    return action, [
        each._replace(outcome="has_subtasks") if _subtask_ids(ctx, each) - going else each for each in checked
    ]


def _subtask_ids(ctx: Context, checked: CheckedReminder) -> set[str]:
    """Return the native ids of the subtasks of a reminder that approval would delete."""
    if checked.current is None or checked.outcome:
        return set()
    return {each.id for each in scanned_subtasks(ctx, checked.current)}


def carry_out(
    ctx: Context, action: PendingAction, shown: list[CheckedReminder]
) -> tuple[list[CheckedReminder], str | None]:
    """Delete only the reminders that the user saw listed for deletion, and close the action.

    Return each reminder with its outcome, and the id of the operation to undo if any was deleted.
    """
    actions = ActionStore(ctx)
    with lease(ctx.runtime.settings.home / "approval.lock") as held:
        if not held:
            raise RccError("conflict", "Another approval is under way. Try again when it has finished.")
        operation = Operation(ctx, TOOL, key=_idempotency_key(action), request=action.id)
        any_to_delete = any(each.outcome is None for each in shown)
        actions.require_open(action.id)  # may call the helper, so it is done once before the transaction
        with ctx.database.transaction(durable=True):
            if actions.require_open(action.id).status == "pending" and any_to_delete:
                actions.set_status(action, "approved")
        results = []
        ctx.subtasks.clear()  # the user may have taken a while to answer
        _renew_deadline(ctx)
        for each in sorted(shown, key=lambda each: len(_subtask_ids(ctx, each))):  # parents go last
            outcome = each.outcome or _delete(_renew_deadline(ctx), operation, action, each.staged)
            actions.set_outcome(action.id, each.staged.position, outcome)
            results.append(each._replace(outcome=outcome))
        results.sort(key=lambda each: each.staged.position)
        any_deleted = any(each.outcome == "deleted" for each in results)
        operation_id = _operation_id(ctx, action) if any_deleted else None
        actions.set_status(action, "done", operation_id)
    return results, operation_id


def _renew_deadline(ctx: Context) -> Context:
    """Allow a whole call's time for the next reminder. There may be a thousand, and no client is waiting."""
    ctx.deadline = time.monotonic() + CALL_SECONDS
    return ctx


def _idempotency_key(action: PendingAction) -> str:
    """Return the key that makes a second attempt at an approval continue the first one's operation."""
    return f"{TOOL}:{action.id}"


def _operation_id(ctx: Context, action: PendingAction) -> str | None:
    operation = Journal(ctx.database).operation_with_key(digest_of(_idempotency_key(action)))
    return operation.id if operation else None


def _recover_outcomes(ctx: Context, action: PendingAction) -> None:
    """Copy outcomes from the journal, in case an approval crashed between a deletion and recording it."""
    if operation_id := _operation_id(ctx, action):
        recover_interrupted_writes(ctx)
        for entry in Journal(ctx.database).entries(operation_id):
            if entry.status not in ("failed", "open"):
                # A reminder that undo restored, or whose fate is unknown, must not be deleted a second time.
                deleted = entry.status == "done" and not entry.undone_by
                ActionStore(ctx).set_outcome(action.id, entry.position, "deleted" if deleted else "changed")


def _delete(
    ctx: Context, operation: Operation, action: PendingAction, staged: StagedReminder
) -> DeletionOutcome:
    try:
        operation.write(staged.position, partial(_plan_deletion, ctx, action, staged))
    except _LeftAlone as left:
        return left.outcome
    except RccError as error:
        # The helper refuses the write if the reminder changed between the plan and the save.
        if error.code in ("conflict", "not_found") and (outcome := check_staged(ctx, staged).outcome):
            return outcome
        advice = f"`rcc automations pending` shows what is left of {action.id}; approve it again to finish."
        raise RccError(error.code, f"{error.message} {advice}") from None
    return "deleted"


def _plan_deletion(ctx: Context, action: PendingAction, staged: StagedReminder) -> Plan:
    """Check the action and the reminder once more, now that the write lock is held, and plan the deletion."""
    if (latest := ActionStore(ctx).get(action.id)) and latest.status != "approved":
        raise RccError("conflict", f"{action.id} was {latest.status} meanwhile, so the rest was left alone.")
    _, current, outcome = check_staged(ctx, staged)
    if outcome or current is None:
        raise _LeftAlone(outcome or "gone")
    if fetch_subtasks(ctx, current):
        raise _LeftAlone("has_subtasks")
    return plan_removal(ctx, current)
