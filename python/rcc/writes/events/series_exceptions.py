"""Brings a series' exceptions to the state wanted, after its master has been saved.

On EventKit that save can clear cancellations and move detached occurrences. So they are read again
afterwards, and any that is not as wanted is saved or cancelled on its own.
"""

from rcc.store.context import Context
from rcc.store.fields import WRITABLE
from rcc.store.lookup import fetch_event
from rcc.wire.calls import DeleteEvent, RestoreOccurrence, UpdateEvent
from rcc.wire.records import Event
from rcc.writes.change import Save
from rcc.writes.compare import differences
from rcc.writes.events.series import Series, by_slot, given_slots, plain_occurrence, slots_of
from rcc.writes.wire_fields import event_fields


def reconcile_exceptions(ctx: Context, save: Save, found: Series, wanted: Series) -> bool:
    """Save or cancel occurrences until `found` has the exceptions of `wanted`. Return whether any was."""
    master, short_id, saved = found.event, ctx.ids.short_id(found.event), False
    first = wanted.event.slot
    slots = given_slots(
        ctx, master, {*found.exception_slots, *wanted.exception_slots, *filter(None, [first])}
    ).keys()
    if first and first not in slots:  # the store put it on other slots, so every occurrence would look wrong
        return False
    have, want = by_slot(found.detached + found.extra), by_slot(wanted.detached + wanted.extra)
    # On EventKit, what looks like an added date may come from a rule that it expands otherwise.
    exceptions = have if ctx.store_can("lists_exceptions") else by_slot(found.detached)
    # A store may show a series as starting after its cancelled first occurrences, until a save revives them.
    revived = slots_of(ctx, master, wanted.event.timing.start).keys()
    to_cancel = (((exceptions.keys() - slots) | revived) - want.keys()) | set(wanted.cancelled)
    to_cancel -= set(found.cancelled)
    to_check = {*exceptions, *found.cancelled, *(want.keys() & (slots | have.keys()))}
    for slot in sorted(to_check - {*wanted.cancelled, *to_cancel, *revived}):
        target = want.get(slot) or plain_occurrence(ctx, master, slot)
        current = have.get(slot) or (None if slot in found.cancelled else fetch_event(ctx, short_id, slot))
        saved |= reconcile_occurrence(ctx, save, master.id, current, target) is not current
    for slot in sorted(to_cancel):
        if occurrence := fetch_event(ctx, short_id, slot):
            save(DeleteEvent(id=master.id, slot=slot, span="this", expect=occurrence.fingerprint))
            saved = True
    return saved


def find_unrestorable_slots(ctx: Context, found: Series, wanted: Series) -> tuple[str, ...]:
    """Return the slots that should occur and that the store lacks: cancelled, or outside the rule."""
    missing = by_slot(wanted.detached + wanted.extra).keys() - by_slot(found.detached + found.extra).keys()
    slots = given_slots(ctx, wanted.event, {*found.cancelled, *missing}).keys()
    return tuple(sorted((set(found.cancelled) & slots) - set(wanted.cancelled) | (missing - slots)))


def reconcile_occurrence(
    ctx: Context, save: Save, native_id: str, current: Event | None, wanted: Event
) -> Event | None:
    """Bring one occurrence from `current` (None if cancelled) to `wanted`, and return it as read back.

    Returns `current` itself if nothing was saved, as when the store cannot restore a cancelled occurrence.
    """
    assert wanted.slot
    needs_restoring = current is None or (current.detached and not wanted.detached)
    if needs_restoring and ctx.store_can("restores_occurrences"):
        current = save(RestoreOccurrence(id=native_id, slot=wanted.slot))
    if current is None:
        return None
    names = [
        name
        for name in differences(ctx, current, wanted)
        if name in WRITABLE["event"] and name not in ("rule", "calendar_id")
    ]
    if not names:
        return current
    fields = event_fields(ctx, wanted, names)
    return save(
        UpdateEvent(id=native_id, slot=wanted.slot, span="this", fields=fields, expect=current.fingerprint)
    )
