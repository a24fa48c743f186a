"""Finds the later parts of a split series, which EventKit changes or deletes along with an earlier part."""

from rcc.store.context import Context
from rcc.store.lookup import fetch_event, split_relatives
from rcc.wire.calls import FindLaterParts
from rcc.wire.records import Event


def later_parts(ctx: Context, master: Event) -> list[Event]:
    """Return the master of each part that a save of this one may reach, in order.

    EventKit names them through an undocumented method. In case that is gone, rcc's own splits count too.
    """
    if ctx.store_can("splits_anywhere"):
        return []
    recorded = (fetch_event(ctx, each) for each in split_relatives(ctx, ctx.ids.short_id(master)))
    parts = {each.id: each for each in (*ctx.call_helper(FindLaterParts(id=master.id)), *recorded) if each}
    later = (each for each in parts.values() if each.timing.start > master.timing.start)
    return sorted(
        (each for each in later if ctx.calendars.get(each.calendar_id)), key=lambda each: each.timing.start
    )
