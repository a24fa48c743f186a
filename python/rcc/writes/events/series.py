"""A series with its exceptions, and how to work out its occurrences."""

from collections.abc import Callable, Collection, Iterator
from datetime import date, datetime
from itertools import dropwhile, islice, takewhile

from msgspec import Struct
from msgspec.structs import replace

from rcc.store.context import Context
from rcc.times.expansion import occurrences
from rcc.times.intervals import Interval
from rcc.times.parse import YEARS
from rcc.times.rules import MAX_COUNT
from rcc.times.slots import SeriesClock
from rcc.times.zones import DAY, UTC, Zone
from rcc.wire.records import Event, Timing
from rcc.writes.compare import differences, in_local_zone

_SCANNED_YEARS = 4
_PERIOD_DAYS = {"DAILY": 1, "WEEKLY": 7}
MAX_SLOTS = MAX_COUNT + 1
_EARLIEST = UTC.midnight(date(YEARS[0], 1, 1))
_WIDEST_ZONE_CHANGE = 26 * 3600


class Series(Struct, frozen=True, omit_defaults=True):
    """A master event with its exceptions. A single event is a series with no rule and no exceptions."""

    event: Event  # the master: the series' own fields and rule, at its first slot
    cancelled: tuple[str, ...] = ()  # slots
    detached: tuple[Event, ...] = ()  # occurrences that were edited on their own
    extra: tuple[Event, ...] = ()  # plain occurrences that the rule does not give, as from an RDATE

    @property
    def has_exceptions(self) -> bool:
        return bool(self.cancelled or self.detached or self.extra)

    @property
    def exception_slots(self) -> set[str]:
        return {*self.cancelled, *by_slot(self.detached + self.extra)}

    def in_local_zone(self, then: Zone, now: Zone) -> "Series":
        detached, extra = (
            tuple(in_local_zone(each, then, now) for each in events) for events in (self.detached, self.extra)
        )
        return Series(in_local_zone(self.event, then, now), self.cancelled, detached, extra)

    def part(self, event: Event, keeps: Callable[[str], bool]) -> "Series":
        """Return a series with the master `event`, and those exceptions whose slots `keeps` accepts."""
        detached, extra = (
            tuple(each for each in events if keeps(each.slot or "")) for events in (self.detached, self.extra)
        )
        return Series(event, tuple(filter(keeps, self.cancelled)), detached, extra)


def by_slot(events: tuple[Event, ...]) -> dict[str, Event]:
    return {each.slot: each for each in events if each.slot}


def slots_from(ctx: Context, event: Event, start: int = _EARLIEST) -> Iterator[tuple[str, datetime]]:
    """Yield each slot from the instant `start` on, with the wall time that the rule gives it.

    A daily or weekly rule with no count is entered near `start`, so its age costs nothing.
    """
    clock, rule = SeriesClock.of_event(event.timing, ctx.zone), event.rule
    walls = occurrences(rule, clock) if rule else iter([clock.first] if event.slot else [])
    if rule and _can_skip_ahead(event) and start > event.timing.start:
        period = _PERIOD_DAYS[rule.frequency] * rule.interval
        if (skipped := ((clock.zone.wall(start) - clock.first).days - 1) // period) > 0:
            later = SeriesClock(clock.first + DAY * (skipped * period), clock.zone, clock.form)
            walls = islice(occurrences(rule, later), 1, None)  # its first need not fit the rule
    wanted = dropwhile(lambda wall: clock.zone.instant(wall) < start, islice(walls, MAX_SLOTS))
    return ((clock.slot(wall), wall) for wall in wanted)


def _can_skip_ahead(event: Event) -> bool:
    return bool(event.rule and event.rule.frequency in _PERIOD_DAYS and not event.rule.count)


def slots_of(ctx: Context, event: Event, end: int, start: int = _EARLIEST) -> dict[str, datetime]:
    """Return the slots in the instants [start, end), in order, each with its wall time."""
    zone = SeriesClock.of_event(event.timing, ctx.zone).zone
    return dict(takewhile(lambda each: zone.instant(each[1]) < end, slots_from(ctx, event, start)))


def given_slots(ctx: Context, event: Event, slots: Collection[str]) -> dict[str, datetime]:
    """Return those of `slots` that the master `event` has, each with its wall time."""
    instants = sorted(map(SeriesClock.of_event(event.timing, ctx.zone).instant, slots))
    lookups = [[at] for at in instants] if _can_skip_ahead(event) or not instants else [instants]
    found = (each for some in lookups for each in slots_of(ctx, event, some[-1] + 1, some[0]).items())
    return {slot: wall for slot, wall in found if slot in slots}


def slot_before(ctx: Context, event: Event, slot: str) -> str | None:
    """Return the master `event`'s last slot before this one."""
    at = SeriesClock.of_event(event.timing, ctx.zone).instant(slot)
    near = slots_of(ctx, event, at, at - 32 * 86_400) if _can_skip_ahead(event) else None
    return next(reversed(near or slots_of(ctx, event, at)), None)


def horizon(ctx: Context, *instants: int) -> int:
    """Return the instant up to which to scan for a series that has these instants, if it must be scanned."""
    return max(ctx.now, *instants) + _SCANNED_YEARS * 365 * 86_400


def exception_range_of(ctx: Context, end: int, *events: Event) -> Interval | None:
    """Return the range in which a scan would look for these series' exceptions, or None for single events."""
    masters = [event for event in events if event.slot]
    if not masters:
        return None
    if ctx.store_can("lists_exceptions"):
        return _EARLIEST, end  # it costs no more, and finds dates outside the rule's own stretch
    # An all-day or floating series moves with the local zone, which may change before an undo.
    slack = 0 if all(event.timing.zone for event in events) else _WIDEST_ZONE_CHANGE
    return min(event.timing.start for event in masters) - slack, end + slack


def timing_at(timing: Timing, wall: datetime, local: Zone) -> Timing:
    """Return a timing of the same length and zone that starts at another wall time."""
    if timing.first_day and timing.last_day:
        length = date.fromisoformat(timing.last_day) - date.fromisoformat(timing.first_day)
        return all_day(wall.date(), wall.date() + length, local)
    start = SeriesClock.of_event(timing, local).zone.instant(wall)
    return replace(timing, start=start, end=start + timing.end - timing.start)


def all_day(first: date, last: date, local: Zone) -> Timing:
    """Return the timing of an all-day event from the day `first` to the day `last`, inclusive."""
    start, end = local.midnight(first), local.midnight(last + DAY)
    return Timing(start=start, end=end, first_day=first.isoformat(), last_day=last.isoformat())


def plain_occurrence(ctx: Context, event: Event, slot: str) -> Event:
    """Return the occurrence that the master `event` puts in a slot if nobody edits it, without the rule."""
    wall = SeriesClock.of_event(event.timing, ctx.zone).wall(slot)
    return replace(event, slot=slot, timing=timing_at(event.timing, wall, ctx.zone), rule=None, original=None)


def occurrence_of(ctx: Context, series: Series, slot: str) -> Event:
    """Return the occurrence in a slot: the series' exception there, or else the plain occurrence."""
    plain = replace(plain_occurrence(ctx, series.event, slot), rule=series.event.rule)
    return by_slot(series.detached + series.extra).get(slot, plain)


def with_start_of(ctx: Context, series: Series, earlier: Event) -> Series:
    """Return a series as starting where its `earlier` master did, if it now starts at a later slot of that.

    The slots in between are cancelled. A store may show such a series as starting after them.
    """
    event, slot = series.event, series.event.slot
    if not (slot and slot != earlier.slot and given_slots(ctx, earlier, [slot])):
        return series
    if event.timing != plain_occurrence(ctx, earlier, slot).timing:
        return series
    master = replace(event, slot=earlier.slot, timing=earlier.timing)
    cancelled = {*slots_of(ctx, earlier, event.timing.start), *series.cancelled}
    return replace(series, event=master, cancelled=tuple(given_slots(ctx, master, cancelled)))


def as_single_event(event: Event) -> Event:
    """Return an occurrence as a new event that belongs to no series."""
    return replace(event, id="", slot=None, detached=False, rule=None, original=None)


def edited_occurrences(ctx: Context, series: Series) -> dict[str, Event]:
    """Return the detached occurrences that differ from the plain ones in their slots, by slot."""
    return {
        slot: each
        for slot, each in by_slot(series.detached).items()
        if differences(ctx, each, plain_occurrence(ctx, series.event, slot))
    }


def same_exceptions(ctx: Context, one: Series, other: Series) -> bool:
    """Return whether two series have the same cancelled, added and edited occurrences."""
    first, second = edited_occurrences(ctx, one), edited_occurrences(ctx, other)
    return (
        set(one.cancelled) == set(other.cancelled)
        and by_slot(one.extra).keys() == by_slot(other.extra).keys()
        and first.keys() == second.keys()
        and not any(differences(ctx, first[slot], second[slot]) for slot in first)
    )
