"""Putting a series' exceptions right.

What EventKit does to them when the series is saved is not documented. So nothing is assumed: after that
save they are read again, and whichever is not as wanted is mended.
"""

from rcc.store.context import Context
from rcc.store.lookup import fetch_event
from rcc.times.slots import SeriesClock
from rcc.wire.calls import DeleteEvent, RestoreOccurrence, UpdateEvent
from rcc.wire.records import Event
from rcc.writes.change import Save
from rcc.writes.compare import EVENT_FIELDS, differences, event_fields
from rcc.writes.events.series import Series, by_slot, keeps_series_whole, plain_occurrence, slots_of


def mend_exceptions(
    ctx: Context, save: Save, found: Series, wanted: Series, end: int, cut: str | None
) -> bool:
    """Whether anything had to be saved. From `cut` on, the series has ended, whatever its store thinks."""
    event, short_id, saved = found.event, ctx.ids.of(found.event).id, False
    slots = slots_of(ctx, event, end).keys()
    first = wanted.event.slot
    if first and first not in slots:  # on other slots than planned, every true occurrence would look wrong
        return False
    have, want = by_slot(found.detached + found.extra), by_slot(wanted.detached + wanted.extra)
    # To EventKit an extra one may be an ordinary occurrence, of a rule that it reads otherwise.
    strays = have if keeps_series_whole(ctx) else by_slot(found.detached)
    # A store may read a series as starting after its cancelled first occurrences, until a save revives them.
    revived = {slot for slot in slots if first and slot < first}
    gone = (((strays.keys() - slots) | revived) - want.keys()) | set(wanted.cancelled)
    gone |= {slot for slot in have if cut and slot >= cut}
    gone -= set(found.cancelled)
    mendable = {*strays, *found.cancelled, *(want.keys() & (slots | have.keys()))} - {
        *wanted.cancelled,
        *gone,
        *revived,
    }
    for slot in sorted(mendable):
        target = want.get(slot) or plain_occurrence(ctx, event, slot)
        current = have.get(slot) or (None if slot in found.cancelled else fetch_event(ctx, short_id, slot))
        saved |= mend_occurrence(ctx, save, event.id, current, target) is not current
    for slot in sorted(gone):
        if occurrence := fetch_event(ctx, short_id, slot):
            save(DeleteEvent(id=event.id, slot=slot, span="this", expect=occurrence.fingerprint))
            saved = True
    return saved


def stranded_slots(ctx: Context, found: Series, wanted: Series, end: int) -> tuple[str, ...]:
    """Those that should occur and that no save can bring back: cancelled ones, and any outside the rule."""
    slots = slots_of(ctx, wanted.event, end).keys()
    cancelled = (set(found.cancelled) & slots) - set(wanted.cancelled)
    missing = by_slot(wanted.detached + wanted.extra).keys() - by_slot(found.detached + found.extra).keys()
    clock = SeriesClock.of_event(wanted.event.timing, ctx.zone)
    return tuple(sorted(cancelled | {slot for slot in missing - slots if clock.instant(slot) < end}))


def mend_occurrence(
    ctx: Context, save: Save, native_id: str, current: Event | None, wanted: Event
) -> Event | None:
    """Gives `current` itself if nothing was saved, or if it is cancelled and cannot be restored."""
    assert wanted.slot
    needs_restoring = current is None or (current.detached and not wanted.detached)
    if needs_restoring and keeps_series_whole(ctx):
        current = save(RestoreOccurrence(id=native_id, slot=wanted.slot))
    if current is None:
        return None
    names = [
        name
        for name in differences(ctx, current, wanted)
        if name in EVENT_FIELDS and name not in ("rule", "calendar_id")
    ]
    if not names:
        return current
    fields = event_fields(ctx, wanted, names)
    return save(
        UpdateEvent(id=native_id, slot=wanted.slot, span="this", fields=fields, expect=current.fingerprint)
    )
