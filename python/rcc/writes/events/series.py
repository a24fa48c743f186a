"""A series with its exceptions, and how to work out its occurrences.

EventKit cannot list exceptions, so they are found by comparing the calendar with the rule.
"""

from collections.abc import Callable
from datetime import date, datetime
from itertools import islice, takewhile

from msgspec import Struct
from msgspec.structs import replace

from rcc.store.context import Context
from rcc.store.lookup import fetch_event
from rcc.times.expansion import occurrences
from rcc.times.intervals import Interval
from rcc.times.parse import YEARS
from rcc.times.rules import MAX_COUNT
from rcc.times.slots import SeriesClock
from rcc.times.zones import DAY, UTC, Zone
from rcc.wire.calls import FindExceptions
from rcc.wire.records import Event, Timing
from rcc.writes.compare import differences, in_local_zone

HORIZON_YEARS = (
    4  # exceptions are tracked this far past now, or past the series' start or the occurrence named
)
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


def slots_of(ctx: Context, event: Event, end: int) -> dict[str, datetime]:
    """Return each slot before the instant `end`, in order, with the wall time that the rule gives it."""
    clock = SeriesClock.of_event(event.timing, ctx.zone)
    if event.rule is None:
        return {event.slot: clock.first} if event.slot else {}
    walls = takewhile(lambda wall: clock.zone.instant(wall) < end, occurrences(event.rule, clock))
    return {clock.slot(wall): wall for wall in islice(walls, MAX_SLOTS)}


def horizon(ctx: Context, *instants: int) -> int:
    """Return the instant up to which exceptions are tracked, for a series that has these instants."""
    return max(ctx.now, *instants) + HORIZON_YEARS * 365 * 86_400


def exception_range_of(ctx: Context, end: int, *events: Event) -> Interval | None:
    """Return the range in which to look for these series' exceptions, or None for single events.

    It is the shortest that holds all their slots before `end`.
    """
    if any(event.slot for event in events) and ctx.store_can("lists_exceptions"):
        return _EARLIEST, end  # it costs no more, and finds dates outside the rule's own stretch
    starts, ends = [], []
    for event in events:
        if event.rule and event.rule.count:  # a store may not count a start that does not fit the rule
            event = replace(event, rule=replace(event.rule, count=event.rule.count + 1))
        if slots := slots_of(ctx, event, end):
            starts.append(event.timing.start)
            last = SeriesClock.of_event(event.timing, ctx.zone).instant(next(reversed(slots)))
            ends.append(last + 1 if event.rule else end)
    # An all-day or floating series moves with the local zone, which may change before an undo.
    slack = 0 if all(event.timing.zone for event in events) else _WIDEST_ZONE_CHANGE
    return (min(starts) - slack, max(ends) + slack) if starts else None


def read_series(ctx: Context, event: Event, tracked: Interval | None) -> Series:
    """Return the master `event` with the exceptions that the store has for it in the range `tracked`."""
    if tracked is None:
        return Series(event)
    start, end = min(tracked[0], event.timing.start), tracked[1]
    slots = tuple(slots_of(ctx, event, end))
    found = ctx.call_helper(FindExceptions(id=event.id, start=start, end=max(end, start + 1), slots=slots))
    detached = tuple(sorted(found.detached, key=lambda each: each.slot or ""))
    # A single event can have occurrences left over from when it was a series. They are not its extras.
    added = (fetch_event(ctx, ctx.ids.short_id(event), slot) for slot in sorted(found.extra) if event.slot)
    extra = tuple(replace(each, rule=None) for each in added if each)
    return Series(event, tuple(sorted(found.cancelled)), detached, extra)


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
