"""Choosing an operation to undo, and planning the undo of each of its entries."""

from typing import Any

from rcc.errors import RccError, quoted
from rcc.store.context import Context
from rcc.wire.calls import ScanReminders
from rcc.writes.change import Change
from rcc.writes.compare import current_calendar_id, public_names
from rcc.writes.journal import EntryRow, Journal, OperationRow
from rcc.writes.plan import Plan, load_plan


def visible_entries(ctx: Context, operation: str) -> list[EntryRow]:
    return [
        entry
        for entry in Journal(ctx.database).entries(operation)
        if not entry.touches(ctx.calendars.was_of_hidden)
    ]


def can_undo(entry: EntryRow) -> bool:
    return (
        entry.status in ("done", "partial")
        and entry.action != "none"
        and not entry.undone_by
        and bool(entry.intent)
    )


def named_operation(ctx: Context, operation_id: str) -> OperationRow:
    operation = Journal(ctx.database).operation(operation_id.strip())
    if operation is None or not visible_entries(ctx, operation.id):
        raise RccError(
            "not_found", f"There is no operation {quoted(operation_id)}. list_operations shows recent ones."
        )
    return operation


def latest_operation(ctx: Context) -> OperationRow:
    """This origin's latest write that is still in force. Repeated undos walk back."""
    idle: set[str | None] = set()  # items of later writes that changed nothing
    for operation in Journal(ctx.database).latest_operations(origin=ctx.runtime.origin):
        entries = visible_entries(ctx, operation.id)
        live = [entry for entry in entries if entry.status != "failed" and not entry.undone_by]
        if operation.undoes or not live:
            continue
        if all(entry.action == "none" for entry in live):
            idle |= {entry.item for entry in live}
        elif idle <= {entry.item for entry in live}:
            return operation
        else:
            message = (
                "The latest write changed nothing. "
                f"To undo the one before it, pass operation_id: {operation.id}."
            )
            raise RccError("not_found", message)
    raise RccError(
        "not_found", "No write from here is left to undo. Pass an operation_id from list_operations."
    )


def why_not_undoable(entries: list[EntryRow]) -> RccError:
    if by := next((entry.undone_by for entry in entries if entry.undone_by), None):
        return RccError("conflict", f"That was already undone. To do it again, undo {by}.")
    if any(entry.status in ("open", "unknown") for entry in entries):
        return RccError(
            "outcome_unknown",
            "rcc cannot tell whether that write was saved, so it cannot undo it. Read the item.",
        )
    if all(entry.action == "none" or entry.status == "failed" for entry in entries):
        return RccError("not_found", "That operation changed nothing, so there is nothing to undo.")
    return RccError("not_found", "That write is more than 7 days old, and what it replaced has been erased.")


def plan_undo(ctx: Context, operation: str, position: int) -> Plan:
    entry = Journal(ctx.database).entry(operation, position)
    assert entry
    done = load_plan(ctx, entry) if can_undo(entry) else None
    if done is None:
        raise why_not_undoable([entry])
    title = quoted(done.intent.title)
    changes: list[Change[Any]] = []
    for change in done.changes:
        if not change.differences(ctx, change.before, change.found):
            continue
        current = change.look(ctx)
        if not change.differences(ctx, current, change.before) and (len(done.changes) > 1 or current is None):
            continue
        if change.kind == "calendar" and change.found is None and current:
            continue  # made again by hand: it takes the reminders
        changed = change.differences(ctx, current, change.found)
        if changed or change.disturbed:
            how = "been deleted or put back" if "existence" in changed else "changed"
            where = f" ({public_names(changed, change.kind)})" if changed and how == "changed" else ""
            raise RccError("conflict", f"{title} has {how} since{where}, so it was left alone.")
        changes += change.inverse(ctx, current)
    if not changes:
        raise RccError("conflict", f"{title} is already as it was before that write.")
    changes.sort(key=_order)
    _require_homes(ctx, changes, title)
    _require_emptied(ctx, changes, title)
    plan = Plan.of(ctx, "undo", *changes)
    plan.intent.undoes = (operation, position)
    return plan


def _order(change: Change[Any]) -> int:
    """Create, then change, then delete. A list comes before its reminders, and goes after them."""
    is_calendar = change.kind == "calendar"
    if change.before is None:
        return 0 if is_calendar else 1
    return 2 if change.after is not None else 4 if is_calendar else 3


def _require_emptied(ctx: Context, changes: list[Change[Any]], title: str) -> None:
    """A list that must stay keeps the reminders that would have gone with it."""
    last = changes[-1]
    if last.kind == "calendar" and last.before and last.after is None and "reminder" in last.before.holds:
        held = ctx.call_helper(ScanReminders(calendar_ids=(last.before.id,), limit=len(changes))).items
        if len(held) == len(changes):
            raise RccError("conflict", f"{title} is not empty, so it was left alone. Look at what it holds.")


def _require_homes(ctx: Context, changes: list[Change[Any]], title: str) -> None:
    if changes[0].kind == "calendar" and changes[0].before is None:
        return
    for change in changes:
        for state in (change.before, change.after):
            if state is not None and (item := change.item(state)):
                home = current_calendar_id(ctx, item)
                if ctx.calendars.get(home) is None:
                    raise RccError(
                        "conflict",
                        f"The calendar or list that held {title} is gone. Undo its deletion first.",
                    )
                ctx.calendars.require_writable(home)
