"""An event with its exceptions. EventKit cannot list those, so they are found by comparison."""

from collections.abc import Callable
from datetime import date, datetime
from itertools import islice, takewhile

from msgspec import Struct
from msgspec.structs import replace

from rcc.store.context import Context
from rcc.store.lookup import fetch_event
from rcc.times.expansion import occurrences
from rcc.times.parse import YEARS
from rcc.times.rules import MAX_COUNT
from rcc.times.slots import SeriesClock
from rcc.times.zones import DAY, UTC, Zone
from rcc.wire.calls import FindExceptions
from rcc.wire.records import Event, Timing
from rcc.writes.compare import differences, in_local_zone

HORIZON_YEARS = 4  # past now, or past the series' start or the occurrence named if that is later
MAX_SLOTS = MAX_COUNT + 1
_EARLIEST = UTC.midnight(date(YEARS[0], 1, 1))
_WIDEST_ZONE_CHANGE = 26 * 3600

Span = tuple[int, int]


class Series(Struct, frozen=True, omit_defaults=True):
    """A single event is a series with no rule and no exceptions."""

    event: Event
    cancelled: tuple[str, ...] = ()
    detached: tuple[Event, ...] = ()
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
        """`event`, with the exceptions whose slots it keeps."""
        detached, extra = (
            tuple(each for each in events if keeps(each.slot or "")) for events in (self.detached, self.extra)
        )
        return Series(event, tuple(filter(keeps, self.cancelled)), detached, extra)


def by_slot(events: tuple[Event, ...]) -> dict[str, Event]:
    return {each.slot: each for each in events if each.slot}


def slots_of(ctx: Context, event: Event, end: int) -> dict[str, datetime]:
    """Each slot before `end`, in order, with the wall time that the rule gives it."""
    clock = SeriesClock.of_event(event.timing, ctx.zone)
    if event.rule is None:
        return {event.slot: clock.first} if event.slot else {}
    walls = takewhile(lambda wall: clock.zone.instant(wall) < end, occurrences(event.rule, clock))
    return {clock.slot(wall): wall for wall in islice(walls, MAX_SLOTS)}


def horizon(ctx: Context, *instants: int) -> int:
    return max(ctx.now, *instants) + HORIZON_YEARS * 365 * 86_400


def keeps_series_whole(ctx: Context) -> bool:
    """Whether the store lists a series' exceptions, splits it anywhere, and can take an exception back."""
    return ctx.store_can("restores_occurrences")


def span_of(ctx: Context, end: int, *events: Event) -> Span | None:
    """The least stretch of time, up to `end`, that holds every slot of these series."""
    if any(event.slot for event in events) and keeps_series_whole(ctx):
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


def read_series(ctx: Context, event: Event, span: Span | None) -> Series:
    if span is None:
        return Series(event)
    start, end = min(span[0], event.timing.start), span[1]
    slots = tuple(slots_of(ctx, event, end))
    found = ctx.call_helper(FindExceptions(id=event.id, start=start, end=max(end, start + 1), slots=slots))
    detached = tuple(sorted(found.detached, key=lambda each: each.slot or ""))
    # A single event can still have strays, left from when it was a series.
    added = (fetch_event(ctx, ctx.ids.of(event).id, slot) for slot in sorted(found.extra) if event.slot)
    extra = tuple(replace(each, rule=None) for each in added if each)
    return Series(event, tuple(sorted(found.cancelled)), detached, extra)


def timing_at(timing: Timing, wall: datetime, local: Zone) -> Timing:
    """The same length and zone, starting at another wall time."""
    if timing.first_day and timing.last_day:
        length = date.fromisoformat(timing.last_day) - date.fromisoformat(timing.first_day)
        return all_day(wall.date(), wall.date() + length, local)
    start = SeriesClock.of_event(timing, local).zone.instant(wall)
    return replace(timing, start=start, end=start + timing.end - timing.start)


def all_day(first: date, last: date, local: Zone) -> Timing:
    start, end = local.midnight(first), local.midnight(last + DAY)
    return Timing(start=start, end=end, first_day=first.isoformat(), last_day=last.isoformat())


def plain_occurrence(ctx: Context, event: Event, slot: str) -> Event:
    """What a series puts in a slot, without its rule."""
    wall = SeriesClock.of_event(event.timing, ctx.zone).wall(slot)
    return replace(event, slot=slot, timing=timing_at(event.timing, wall, ctx.zone), rule=None, original=None)


def occurrence_of(ctx: Context, series: Series, slot: str) -> Event:
    plain = replace(plain_occurrence(ctx, series.event, slot), rule=series.event.rule)
    return by_slot(series.detached + series.extra).get(slot, plain)


def alone(event: Event) -> Event:
    """An occurrence as a new single event."""
    return replace(event, id="", slot=None, detached=False, rule=None, original=None)


def edited_occurrences(ctx: Context, series: Series) -> dict[str, Event]:
    """The detached ones that differ from what the series would put in their slots."""
    return {
        slot: each
        for slot, each in by_slot(series.detached).items()
        if differences(ctx, each, plain_occurrence(ctx, series.event, slot))
    }


def same_exceptions(ctx: Context, one: Series, other: Series) -> bool:
    first, second = edited_occurrences(ctx, one), edited_occurrences(ctx, other)
    return (
        set(one.cancelled) == set(other.cancelled)
        and by_slot(one.extra).keys() == by_slot(other.extra).keys()
        and first.keys() == second.keys()
        and not any(differences(ctx, first[slot], second[slot]) for slot in first)
    )
