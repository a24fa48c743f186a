"""Chooses the operation to undo, and plans the undo of each of its entries."""

from rcc.errors import RccError, quoted
from rcc.store.context import Context
from rcc.store.fields import field_labels
from rcc.wire.calls import ScanReminders
from rcc.writes.change import AnyChange
from rcc.writes.compare import current_calendar_id
from rcc.writes.engine.entries import CHANGE_TYPES, is_hidden
from rcc.writes.journal import Journal, JournalEntry, JournalOperation
from rcc.writes.plan import Plan, load_plan


def visible_entries(ctx: Context, operation: str) -> list[JournalEntry]:
    """Return an operation's entries, without those that `hidden_calendars` hides."""
    return [entry for entry in Journal(ctx.database).entries(operation) if not is_hidden(ctx, entry)]


def can_undo(entry: JournalEntry) -> bool:
    return (
        entry.status in ("done", "partial")
        and entry.action != "none"
        and not entry.undone_by
        and bool(entry.intent)
    )


def named_operation(ctx: Context, operation_id: str) -> JournalOperation:
    """Return the operation with this id. Raises `not_found` if there is none, or if all of it is hidden."""
    operation = Journal(ctx.database).operation(operation_id.strip())
    if operation is None or not visible_entries(ctx, operation.id):
        raise RccError(
            "not_found", f"There is no operation {quoted(operation_id)}. list_operations shows recent ones."
        )
    return operation


def latest_operation(ctx: Context) -> JournalOperation:
    """Return this origin's latest write that has not been undone, so that repeated undos walk back.

    A write that saved nothing is passed over only if the one before it was to the same items.
    """
    unchanged_items: set[str | None] = set()  # the items of later writes that saved nothing
    for operation in Journal(ctx.database).latest_operations(origin=ctx.runtime.origin):
        entries = visible_entries(ctx, operation.id)
        live = [entry for entry in entries if entry.status != "failed" and not entry.undone_by]
        if operation.undoes or not live:
            continue
        if all(entry.action == "none" for entry in live):
            unchanged_items |= {entry.item for entry in live}
        elif unchanged_items <= {entry.item for entry in live}:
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


def why_not_undoable(entries: list[JournalEntry]) -> RccError:
    """Return the error that explains why none of these entries can be undone."""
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
    """Plan the inverse of one entry. Raises `conflict` if anything that it wrote has changed since."""
    entry = Journal(ctx.database).entry(operation, position)
    assert entry
    done = load_plan(ctx, entry, CHANGE_TYPES) if can_undo(entry) else None
    if done is None:
        raise why_not_undoable([entry])
    title = quoted(done.intent.title)
    changes: list[AnyChange] = []
    for change in done.changes:
        if not change.differences(ctx, change.before, change.found):
            continue  # it was never applied
        current = change.fetch(ctx)
        if not change.differences(ctx, current, change.before) and (len(done.changes) > 1 or current is None):
            continue  # it is already back
        if change.kind == "calendar" and change.found is None and current:
            continue  # the user has made the list again, and its reminders go back into that
        changed = change.differences(ctx, current, change.found)
        if changed or change.edited_elsewhere:
            how = "been deleted or put back" if "existence" in changed else "changed"
            where = f" ({field_labels(changed, change.kind)})" if changed and how == "changed" else ""
            raise RccError("conflict", f"{title} has {how} since{where}, so it was left alone.")
        changes += change.inverse(ctx, current)
    if not changes:
        raise RccError("conflict", f"{title} is already as it was before that write.")
    changes.sort(key=_order)
    _require_writable_calendars(ctx, changes, title)
    _require_list_can_go(ctx, changes, title)
    plan = Plan.of(ctx, "undo", *changes)
    plan.intent.undoes = (operation, position)
    return plan


def _order(change: AnyChange) -> int:
    """Sort creations first, then updates, then deletions. A list is created before its reminders, and
    deleted after.
    """
    is_calendar = change.kind == "calendar"
    if change.before is None:
        return 0 if is_calendar else 1
    return 2 if change.after is not None else 4 if is_calendar else 3


def _require_list_can_go(ctx: Context, changes: list[AnyChange], title: str) -> None:
    """Refuse to delete a list that holds other reminders too, before the plan deletes any from it."""
    last = changes[-1]
    if last.kind == "calendar" and last.before and last.after is None and "reminder" in last.before.holds:
        held = ctx.call_helper(ScanReminders(calendar_ids=(last.before.id,), limit=len(changes))).items
        if len(held) == len(changes):
            raise RccError("conflict", f"{title} is not empty, so it was left alone. Look at what it holds.")


def _require_writable_calendars(ctx: Context, changes: list[AnyChange], title: str) -> None:
    if changes[0].kind == "calendar" and changes[0].before is None:
        return  # the plan itself brings the list back
    for item in (item for change in changes for item in change.items(change.before, change.after)):
        calendar_id = current_calendar_id(ctx, item)
        if ctx.calendars.get(calendar_id) is None:
            raise RccError(
                "conflict", f"The calendar or list that held {title} is gone. Undo its deletion first."
            )
        ctx.calendars.require_writable(calendar_id)
