"""Carrying out a staged deletion that a person has seen. Only `rcc automations approve` calls this."""

import time
from dataclasses import dataclass
from functools import partial

from rcc.automations.staging import Actions, Outcome, Pending, Staged, content_digest
from rcc.errors import RccError
from rcc.state.digests import digest_of
from rcc.state.lease import lease
from rcc.store.context import CALL_SECONDS, Context
from rcc.store.lookup import fetch_reminder
from rcc.wire.records import Reminder
from rcc.writes.engine.operation import Operation
from rcc.writes.engine.recovery import recover_interrupted_writes
from rcc.writes.journal import Journal
from rcc.writes.plan import Plan
from rcc.writes.reminders.planners import plan_removal

TOOL = "approve_automation"


@dataclass(frozen=True, slots=True)
class Looked:
    """A staged reminder as it is now. With no `outcome` yet, it would be deleted."""

    staged: Staged
    reminder: Reminder | None
    outcome: Outcome | None


class _LeftAlone(Exception):
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


def look_at(ctx: Context, staged: Staged) -> Looked:
    if staged.outcome == "deleted":
        return Looked(staged, None, "deleted")
    reminder, home = fetch_reminder(ctx, staged.item), ctx.calendars.successor_of(staged.calendar)
    if reminder is None:
        return Looked(staged, None, "gone")
    same = home and home.id == reminder.calendar_id and content_digest(ctx, reminder) == staged.digest
    return Looked(staged, reminder, staged.outcome or (None if same else "changed"))


def review(ctx: Context, name: str) -> tuple[Pending, list[Looked]]:
    """What to put to the person."""
    ctx.require_writable()
    actions = Actions(ctx)
    action = actions.require_open(name)
    _catch_up(ctx, action)
    items = actions.visible_items(action.id)
    return action, [look_at(_with_time(ctx), each) for each in items]


def carry_out(ctx: Context, action: Pending, shown: list[Looked]) -> tuple[list[Looked], str | None]:
    """What became of each, and the operation that undoes it. Only what was shown as going can go."""
    actions = Actions(ctx)
    with lease(ctx.runtime.settings.home / "approval.lock") as held:
        if not held:
            raise RccError("conflict", "Another approval is under way. Try again when it has finished.")
        operation = Operation(ctx, TOOL, key=_key(action), request=action.id)
        going = [each for each in shown if each.outcome is None]
        actions.require_open(action.id)  # reads the calendars, which a transaction must not wait for
        with ctx.database.transaction(durable=True):
            if actions.require_open(action.id).status == "pending" and going:
                actions.move_to(action, "approved")
        results = []
        for each in shown:
            outcome = each.outcome or _delete(_with_time(ctx), operation, action, each.staged)
            actions.note_outcome(action.id, each.staged.position, outcome)
            results.append(Looked(each.staged, each.reminder, outcome))
        operation_id = (
            _operation_id(ctx, action) if any(each.outcome == "deleted" for each in results) else None
        )
        actions.move_to(action, "done", operation_id)
    return results, operation_id


def _with_time(ctx: Context) -> Context:
    """No client is waiting, so each of up to a thousand items gets a call's time."""
    ctx.deadline = time.monotonic() + CALL_SECONDS
    return ctx


def _key(action: Pending) -> str:
    return f"{TOOL}:{action.id}"


def _operation_id(ctx: Context, action: Pending) -> str | None:
    operation = Journal(ctx.database).operation_with_key(digest_of(_key(action)))
    return operation.id if operation else None


def _catch_up(ctx: Context, action: Pending) -> None:
    """After a crash, the journal knows of a deletion that the action does not."""
    if operation := _operation_id(ctx, action):
        recover_interrupted_writes(ctx)
        for entry in Journal(ctx.database).entries(operation):
            if entry.status not in ("failed", "open"):
                # One that has been put back, or whose fate is unknown, is not deleted a second time.
                outcome: Outcome = "deleted" if entry.status == "done" and not entry.undone_by else "changed"
                Actions(ctx).note_outcome(action.id, entry.position, outcome)


def _delete(ctx: Context, operation: Operation, action: Pending, staged: Staged) -> Outcome:
    try:
        operation.write(staged.position, partial(_plan, ctx, action, staged))
    except _LeftAlone as left:
        return left.outcome
    except RccError as error:
        # The helper compares once more just before it saves.
        if error.code in ("conflict", "not_found") and (outcome := look_at(ctx, staged).outcome):
            return outcome
        advice = f"`rcc automations pending` shows what is left of {action.id}; approve it again to finish."
        raise RccError(error.code, f"{error.message} {advice}") from None
    return "deleted"


def _plan(ctx: Context, action: Pending, staged: Staged) -> Plan:
    """Under the write lock."""
    if (current := Actions(ctx).get(action.id)) and current.status != "approved":
        raise RccError("conflict", f"{action.id} was {current.status} meanwhile, so the rest was left alone.")
    now = look_at(ctx, staged)
    if now.outcome or now.reminder is None:
        raise _LeftAlone(now.outcome or "gone")
    return plan_removal(ctx, now.reminder)
