"""Brings cancelled occurrences back on EventKit, which has no call for that.

A new start clears every cancellation of a series, so rcc starts it a second later and then moves it back.
"""

from datetime import datetime, timedelta

from rcc.store.context import Context
from rcc.times.slots import SeriesClock
from rcc.wire.calls import EventFields, UpdateEvent
from rcc.wire.records import Event
from rcc.writes.change import Save
from rcc.writes.events.later_parts import later_parts
from rcc.writes.events.series import Series, given_slots, timing_at


def can_revive(ctx: Context, current: Series, wanted: Series) -> bool:
    """Return whether the move would harm nothing, even if rcc stopped halfway or a server reacted to it.

    Other cancellations would be cleared too, and a server may reset edited occurrences. Guests would be
    invited again, and later parts would move. An all-day series can move only by whole days, and an
    occurrence at the very end of the rule would drop out.
    """
    master, until = current.event, current.event.rule and current.event.rule.until
    return not (
        wanted.cancelled
        or current.detached
        or current.extra
        or master.attendee_count
        or master.timing.first_day
        or master.timing.start % 60
        or (until and given_slots(ctx, master, [until]))
        or later_parts(ctx, master)
    )


def clear_cancellations(ctx: Context, save: Save, master: Event) -> Event:
    """Move a series' start by a second and then back, and return its master."""
    timing = master.timing
    first = SeriesClock.of_event(timing, ctx.zone).first
    for start in (first + timedelta(seconds=1), first):
        # It reads as starting on an earlier day once a cancelled first occurrence is back.
        day = SeriesClock.of_event(master.timing, ctx.zone).first.date()
        fields = EventFields(timing=timing_at(timing, datetime.combine(day, start.time()), ctx.zone))
        master = save(UpdateEvent(id=master.id, span="future", fields=fields, expect=master.fingerprint))
    return master
