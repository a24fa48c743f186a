"""Chooses the operation to undo, and plans the undo of each of its entries."""

from collections.abc import Iterator

import msgspec

from rcc.errors import RccError, quoted
from rcc.store.context import Context
from rcc.store.fields import field_labels
from rcc.times.zones import DAY_SECONDS
from rcc.wire.records import Event, Item
from rcc.writes.calendars.contents import items_in
from rcc.writes.change import AnyChange
from rcc.writes.compare import current_calendar_id
from rcc.writes.engine.entries import CHANGE_TYPES, is_hidden
from rcc.writes.engine.lookalikes import Lookalikes, native_ids
from rcc.writes.engine.originals import exact_inverse
from rcc.writes.events.guests import first_with_guests, refuse_invitations, require_guest_consent
from rcc.writes.events.series import Series
from rcc.writes.journal import Journal, JournalEntry, JournalOperation
from rcc.writes.plan import Intent, Plan, load_plan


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


def undo_in_force(ctx: Context, entries: list[JournalEntry]) -> JournalOperation | None:
    """Return the undo that has taken back some of these entries, unless any of it was undone in turn."""
    journal = Journal(ctx.database)
    by = next((entry.undone_by for entry in entries if entry.undone_by), None)
    return journal.operation(by) if by and not any(each.undone_by for each in journal.entries(by)) else None


def named_operation(ctx: Context, operation_id: str) -> JournalOperation:
    """Return the operation with this id. Raises `not_found` if there is none, or if all of it is hidden."""
    operation = Journal(ctx.database).operation(operation_id.strip())
    if operation is None or not visible_entries(ctx, operation.id):
        raise RccError(
            "not_found", f"There is no operation {quoted(operation_id)}. list_operations shows recent ones."
        )
    return operation


def _writes_in_force(
    ctx: Context, before: str | None = None
) -> Iterator[tuple[JournalOperation, list[JournalEntry]]]:
    """Yield this origin's writes, latest first, each with its entries that have not failed or been undone.

    A write that undo does not cover has none.
    """
    journal = Journal(ctx.database)
    for operation in journal.latest_operations(origin=ctx.runtime.origin, before=before):
        entries = visible_entries(ctx, operation.id)
        if not entries and not journal.entries(operation.id):
            yield operation, []
        live = [entry for entry in entries if entry.status != "failed" and not entry.undone_by]
        is_undone = any(entry.undone_by for entry in entries) and all(each.saved_nothing for each in live)
        if live and not (operation.undoes or is_undone):
            yield operation, live


def _described(ctx: Context, operation: JournalOperation, entries: list[JournalEntry]) -> str:
    """Return a write's tool, first title and age, as in `create_event of 'Lunch', 6 days ago`."""
    first = next(filter(can_undo, entries))
    title = quoted(msgspec.json.decode(first.intent or b"", type=Intent).title, 60)
    more = f" and {len(entries) - 1} more" if len(entries) > 1 else ""
    return f"{operation.tool} of {title}{more}, {age_of(ctx, operation)}"


def age_of(ctx: Context, operation: JournalOperation) -> str:
    for unit, seconds in (("day", DAY_SECONDS), ("hour", 3600), ("minute", 60)):
        if (count := (ctx.now - operation.at) // seconds) > 0:
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"


def way_past(ctx: Context, stuck: JournalOperation) -> str:
    """Return advice for when a bare undo cannot take back the latest write, and would meet it again."""
    for operation, live in _writes_in_force(ctx, before=stuck.id):
        if any(map(can_undo, live)):
            earlier = _described(ctx, operation, live)
            return f"To go past it and undo the write before ({earlier}), pass operation_id: {operation.id}."
        if not all(entry.intent for entry in live):
            break
    return "No earlier write from here can be undone. list_operations shows the others."


def latest_operation(ctx: Context) -> JournalOperation:
    """Return this origin's latest write that has not been undone, so that repeated undos walk back.

    A write that saved nothing is passed over only if the one before it was to the same items. One that is
    over a day old is refused, as the caller may well be thinking of a later one that was never made.
    """
    unchanged_items: set[str | None] = set()  # the items of later writes that saved nothing
    for operation, live in _writes_in_force(ctx):
        if not live:
            raise RccError(
                "unsupported",
                "Nothing was undone: the latest write from here was to a rule, Notes, Messages or "
                f"Fantastical, which undo does not cover. {way_past(ctx, operation)}",
            )
        if all(entry.action == "none" for entry in live):
            unchanged_items |= {entry.item for entry in live}
        elif unchanged_items <= {entry.item for entry in live}:
            is_old = ctx.now - operation.at > DAY_SECONDS and any(map(can_undo, live))
            if is_old and not Journal(ctx.database).interrupted_undo_of(operation.id):
                raise RccError(
                    "invalid_argument",
                    f"Nothing was undone: the latest write from here is {_described(ctx, operation, live)}. "
                    f"If that is the one meant, pass operation_id: {operation.id}.",
                )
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
    if all(entry.saved_nothing for entry in entries):
        return RccError("not_found", "That operation changed nothing, so there is nothing to undo.")
    return RccError("not_found", "That write is more than 7 days old, and what it replaced has been erased.")


def plan_undo(
    ctx: Context, operation: str, position: int, lookalikes: Lookalikes, *, notify_guests: bool
) -> Plan:
    """Plan the inverse of one entry. Raises `conflict` if anything that it wrote has changed since."""
    entry = Journal(ctx.database).entry(operation, position)
    assert entry
    done = load_plan(ctx, entry, CHANGE_TYPES) if can_undo(entry) else None
    if done is None:
        raise why_not_undoable([entry])
    title = quoted(done.intent.title)
    changes: list[AnyChange] = []
    copies: list[Item] = []
    own_ids = native_ids(ctx, done.changes)  # a rejoined series looks like the later part that was deleted
    for change in done.changes:
        if not change.differs_from_before(ctx, change.found):
            continue  # it was never applied
        current = change.fetch(ctx)
        if not change.differs_from_before(ctx, current) and (len(done.changes) > 1 or current is None):
            continue  # it is already back
        if change.kind == "calendar" and change.found is None and current:
            continue  # the user has made the list again, and its reminders go back into that
        changed = change.changed_since(ctx, current)
        if changed or change.edited_elsewhere:
            how = "been deleted or put back" if "existence" in changed else "changed"
            where = f" ({field_labels(changed, change.kind)})" if changed and how == "changed" else ""
            raise RccError("conflict", f"{title} has {how} since{where}, so it was left alone.")
        if change.found is None and (copy := lookalikes.take_copy(change, other_than=own_ids)):
            copies.append(copy)
        elif change.found_fingerprint is None:
            changes += change.inverse(ctx, current)
        elif inverse := exact_inverse(ctx, change, current):
            changes += inverse
        else:
            raise RccError(
                "conflict",
                f"{title} has changed since, in a part that rcc does not show, so it was left alone.",
            )
    if copies:
        made_again = ", ".join(f"{quoted(each.title, 60)} ({ctx.ids.short_id(each)})" for each in copies[:10])
        more = f" and {len(copies) - 10} more" if len(copies) > 10 else ""
        message = f"Made again since, and so not brought back a second time: {made_again}{more}."
        if not changes:
            raise RccError(
                "conflict", f"{message} To have the old one instead, delete that and undo {operation}."
            )
        ctx.warn("not_restored", message)
    if not changes:
        raise RccError("conflict", f"{title} is already as it was before that write.")
    changes = sorted(_without_identical_copies(changes), key=lambda each: (_order(each), _name_length(each)))
    _require_writable_calendars(ctx, changes, title)
    _require_calendar_can_go(ctx, changes, title)
    _guard_guests(ctx, changes, notify_guests=notify_guests)
    plan = Plan.of(ctx, "undo", *changes)
    plan.intent.undoes = (operation, position)
    return plan


def _without_identical_copies(changes: list[AnyChange]) -> Iterator[AnyChange]:
    """Bring back one of several files that were the same to the byte, if the journal lacks their names.

    A store refuses the second.
    """
    seen: set[str] = set()
    for change in changes:
        originals = {
            item.original for item in change.items(change.after) if item.original and not item.file_name
        }
        if change.before is not None or seen.isdisjoint(originals):
            seen |= originals
            yield change


def _guard_guests(ctx: Context, changes: list[AnyChange], *, notify_guests: bool) -> None:
    """Apply the guards of any write to a meeting. One that comes back without its guests notifies nobody."""
    stored = [event for change in changes for event in _events(change.before)]
    refuse_invitations(stored)
    is_whole = ctx.store_can("restores_originals")
    returning = [event for change in changes if is_whole for event in _events(change.after)]
    deleted = (event for change in changes if change.after is None for event in _events(change.before))
    loses = not is_whole and first_with_guests(deleted) is not None
    require_guest_consent(ctx, stored + returning, notify_guests=notify_guests, loses_guests=loses)


def _events(state: object) -> list[Event]:
    if isinstance(state, Series):
        return [state.event, *state.detached]
    return [state] if isinstance(state, Event) else []


def _order(change: AnyChange) -> int:
    """Sort creations first, then updates, then deletions. A list is created before its reminders, and
    deleted after.
    """
    is_calendar = change.kind == "calendar"
    if change.before is None:
        return 0 if is_calendar else 1
    return 2 if change.after is not None else 4 if is_calendar else 3


def _name_length(change: AnyChange) -> int:
    """Sort a file before its conflict copies, whose names are longer, or it could not take its own back."""
    return sum(len(item.file_name or "") for item in change.items(change.after) if item.has_namesake)


def _require_calendar_can_go(ctx: Context, changes: list[AnyChange], title: str) -> None:
    """Refuse to delete a calendar or list that holds other items too, before the plan deletes any from it."""
    last = changes[-1]
    if last.kind == "calendar" and last.before and last.after is None:
        held = sum(len(items_in(ctx, last.before, kind, limit=len(changes))) for kind in last.before.holds)
        if held >= len(changes):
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
