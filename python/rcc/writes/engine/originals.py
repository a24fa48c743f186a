"""Makes undo exact, in a store that can hand over an item whole and take it back (`restores_originals`).

Records hold only the fields that rcc knows. So the journal keeps each item's original from before a write,
and a fingerprint of its whole content from after. Undo compares the one, and puts back the other.
"""

from typing import Any

from msgspec.structs import replace

from rcc.store.context import Context
from rcc.store.fields import kind_of
from rcc.store.ids import Identity
from rcc.store.lookup import fetch
from rcc.wire.calls import (
    CreateEvent,
    CreateReminder,
    EventFields,
    ListCalendars,
    ReminderFields,
    UpdateEvent,
    UpdateReminder,
)
from rcc.wire.records import Calendar, Event, Item
from rcc.writes.change import AnyChange, Save
from rcc.writes.compare import current_calendar_id
from rcc.writes.events.occurrences import OccurrenceChange
from rcc.writes.events.series import Series


def keep_original(ctx: Context, change: AnyChange) -> None:
    """Give `before` the original of the item, unless the planner has, or of a calendar that is to go."""
    if isinstance(change.before, Calendar) and change.after is None and ctx.store_can("restores_originals"):
        listed = ctx.call_helper(ListCalendars(original_of=change.before.id)).calendars
        change.before = next((each for each in listed if each.original), change.before)
    lacks_one = any(not item.original for item in change.items(change.before))
    if lacks_one and _has_originals(ctx, change) and (whole := _fetch_whole(ctx, change)):
        change.before = _with_original(change.before, whole)


def note_outcome(ctx: Context, change: AnyChange) -> Item | None:
    """Set `found_fingerprint` for a change that has been applied, and return the item as it was read."""
    if not _has_originals(ctx, change) or not all(item.original for item in change.items(change.before)):
        return None
    whole = _fetch_whole(ctx, change) if change.found is not None else None
    change.found_fingerprint = (whole and whole.fingerprint) or ""
    change.found = _with(change.found, original=None, file_name=None)
    if change.found is None and change.id and not change.occurrence_slot():
        for deleted in (item for item in change.items(change.before) if item.has_namesake):
            # Left as it is, its id would lead to the other file, and undo would take that for the item.
            ctx.ids.rebind(change.id, Identity(kind_of(deleted), f"deleted:{change.id}"))
    return whole


def recover_outcome(ctx: Context, change: AnyChange, plan: list[AnyChange]) -> None:
    """Do as `note_outcome` after a crash, since which another program may have added to the item."""
    from rcc.ics.originals import has_foreign_lines

    whole = note_outcome(ctx, change)
    if whole and whole.original:
        # A split-off series and a completed copy have the lines of the item that they came from.
        related = plan if change.before is None and not change.restores else [change]
        items = (item for each in related for item in each.items(each.before, each.after))
        change.edited_elsewhere |= has_foreign_lines(
            whole.original, filter(None, (each.original for each in items))
        )


def exact_inverse(ctx: Context, change: AnyChange, current: Any) -> list[AnyChange] | None:
    """Return the changes that put back an item's original, or None if its content has changed since."""
    whole = _fetch_whole(ctx, change) if current is not None else None
    is_previewed = any(short_id == change.id for short_id, _ in ctx.previewed_states)
    if not is_previewed and ((whole and whole.fingerprint) or "") != change.found_fingerprint:
        return None
    if whole:
        current = _with(_with_original(current, whole), fingerprint=whole.fingerprint)
    if isinstance(change, OccurrenceChange) and change.removed_from_rule:
        inverse: list[AnyChange] = [OccurrenceChange(id=change.id, slot=change.slot, after=change.before)]
    else:
        inverse = change.inverse(ctx, current)
    for each in inverse:
        each.restores = True
    return inverse


def restore(ctx: Context, change: AnyChange, save: Save, current: Any) -> Any:
    """Apply a change that `restores`, in one save, and return the state read back."""
    if change.after is None:
        return change.apply(ctx, save, current and change.before)
    (wanted,), slot = change.items(change.after), change.occurrence_slot()
    calendar_id, original = current_calendar_id(ctx, wanted), wanted.original
    expect = next((item.fingerprint for item in change.items(change.before)), None)
    stored = next(iter(change.items(current)), None)
    if stored is None and slot and change.id:  # a cancelled occurrence goes back into its series
        stored = fetch(ctx, "event", change.id)
    saved: Item
    if isinstance(wanted, Event):
        fields = EventFields(calendar_id=calendar_id)
        saved = save(
            UpdateEvent(
                id=stored.id,
                slot=slot,
                span="this" if slot else "future",
                fields=fields,
                expect=expect,
                original=original,
            )
            if stored
            else CreateEvent(fields=fields, original=original, file_name=wanted.file_name)
        )
    else:
        where = ReminderFields(calendar_id=calendar_id)
        saved = save(
            UpdateReminder(id=stored.id, fields=where, expect=expect, original=original)
            if stored
            else CreateReminder(fields=where, original=original, file_name=wanted.file_name)
        )
    change.bind_id(ctx, saved)
    return change.fetch(ctx) if isinstance(wanted, Event) else saved


def _has_originals(ctx: Context, change: AnyChange) -> bool:
    return isinstance(change.before or change.after, Item | Series) and ctx.store_can("restores_originals")


def _fetch_whole(ctx: Context, change: AnyChange) -> Item | None:
    (kind,) = change.required_access()
    return fetch(ctx, kind, change.id, change.occurrence_slot(), original=True) if change.id else None


def _with_original(state: Any, whole: Item) -> Any:
    return _with(state, original=whole.original, file_name=whole.file_name, has_namesake=whole.has_namesake)


def _with(state: Any, **values: Any) -> Any:
    """Return a state whose item has these values."""
    if isinstance(state, Series):
        return replace(state, event=replace(state.event, **values))
    return state and replace(state, **values)
