"""Divides a series into the part that a write's `recurrence_scope` covers, and the part before it."""

from datetime import datetime
from itertools import chain

from msgspec.structs import replace

from rcc.errors import RccError
from rcc.store.context import Context
from rcc.store.lookup import fetch_event
from rcc.times.slots import SeriesClock
from rcc.wire.records import Event
from rcc.writes.arguments import DeleteEventArgs
from rcc.writes.events.changes import EventChange
from rcc.writes.events.guests import refuse_invitations
from rcc.writes.events.series import (
    Series,
    by_slot,
    exception_range_of,
    given_slots,
    horizon,
    plain_occurrence,
    slot_before,
    slots_from,
    slots_of,
)
from rcc.writes.events.series_reading import read_series


class ScopedSeries:
    """The series of the occurrence `target`, for a write with the scope `all` or `this_and_future`.

    `in_scope` is the part to write to. `earlier` is the part before it: None if the write is to the whole
    series, or if nothing before it occurs. `is_whole` says that the write needs no split.
    Raises if the series cannot be written to that way.
    """

    def __init__(self, ctx: Context, args: DeleteEventArgs, target: Event) -> None:
        assert target.slot
        self.id, self.slot = ctx.ids.short_id(target), target.slot
        master = fetch_event(ctx, self.id, original=True)
        if master is None:
            raise RccError("not_found", "That series has just been deleted.")
        whole = args.recurrence_scope == "all"
        self.clock = SeriesClock.of_event(master.timing, ctx.zone)
        self.horizon = horizon(ctx, master.timing.start, self.clock.instant(self.slot))
        self._exception_range = exception_range_of(ctx, self.horizon, master)
        self.series = series = read_series(ctx, master, self._exception_range)
        self._wall_times = given_slots(ctx, master, {*series.exception_slots, self.slot})
        self.is_whole = whole or self.slot <= min(
            [master.slot or "", *by_slot(series.detached + series.extra)]
        )
        self.earlier, self.in_scope = (None, series) if self.is_whole else self._divide(ctx)
        if self.earlier is None and not args.sets("recurrence"):  # everything before it is cancelled
            self.is_whole, self.in_scope = True, series
        self.meetings = [master, *self.in_scope.detached]  # each can have guests of its own
        refuse_invitations(self.meetings)

    def wall_time(self, slot: str) -> datetime:
        """Return the wall time that the rule gives a slot. It differs from the slot's own in a DST gap."""
        return self._wall_times.get(slot) or self.clock.wall(slot)

    def remove_part_in_scope(self) -> EventChange:
        """Return the change that leaves only the earlier part, or deletes the series if there is none."""
        change = EventChange(
            id=self.id, before=self.series, after=self.earlier, exception_range=self._exception_range
        )
        return change if self.is_whole else replace(change, split_slot=self.slot)

    def _divide(self, ctx: Context) -> tuple[Series | None, Series]:
        series, master, rule = self.series, self.series.event, self.series.event.rule
        if rule is None or self.slot not in self._wall_times or self.slot == master.slot:
            message = "The series' rule does not give this occurrence, so it cannot be split here."
            raise RccError("unsupported", f"{message} Use the scope this_occurrence or all.")
        # It ends by date, since a store may count from a cancelled first occurrence that it does not show.
        ended = replace(rule, count=None, until=slot_before(ctx, master, self.slot))
        rest = replace(
            rule, count=rule.count and rule.count - len(slots_of(ctx, master, self.clock.instant(self.slot)))
        )
        later = replace(plain_occurrence(ctx, master, self.slot), rule=rest)
        earlier = series.part(replace(master, rule=ended, original=None), lambda slot: slot < self.slot)
        cancelled = set(earlier.cancelled)
        remaining = (slot for slot, _ in slots_from(ctx, earlier.event) if slot not in cancelled)
        occurs = next(remaining, None) or earlier.detached or earlier.extra
        return earlier if occurs else None, series.part(later, lambda slot: slot >= self.slot)


def as_whole_series(ctx: Context, args: DeleteEventArgs, target: Event) -> ScopedSeries | None:
    """Return the whole series if `target` is all that is left of it, and deleting that would delete it.

    Journaling the series lets undo bring it back. A store that restores occurrences has no need of that.
    """
    short_id = ctx.ids.short_id(target)
    master = None if ctx.store_can("restores_occurrences") else fetch_event(ctx, short_id)
    if not (master and master.rule and (master.rule.count or master.rule.until)):
        return None
    slots = chain(
        slots_from(ctx, master, target.timing.start), slots_from(ctx, master)
    )  # the likeliest first
    if any(fetch_event(ctx, short_id, slot) for slot, _ in slots if slot != target.slot):
        return None
    scoped = ScopedSeries(ctx, args.model_copy(update={"recurrence_scope": "all"}), target)
    return scoped if by_slot(scoped.series.detached + scoped.series.extra).keys() <= {target.slot} else None
