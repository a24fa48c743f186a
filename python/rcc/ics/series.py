"""Lists the occurrences of an event from its rules and exceptions."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import cached_property
from heapq import merge
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from rcc.ics.dates import DateValue, Duration, Form
from rcc.ics.recurrence import END_OF_TIME, Expansion, is_subdaily
from rcc.ics.zones import DefinedZone, Observance
from rcc.times.slots import SLOT, SeriesClock
from rcc.times.zones import DAY, DAY_SECONDS, UTC, stored_zone
from rcc.wire.records import Event

FIRST_INSTANT = UTC.instant(datetime(1, 1, 5))
LAST_INSTANT = UTC.instant(END_OF_TIME)

_CLOCK_CHANGE = 7200  # seconds: the most that a DST change adds to an occurrence


def _order(event: Event) -> tuple[int, str]:
    return event.timing.start, event.slot or ""


class Segment(Struct, frozen=True):
    """A run of occurrences, from `slot` on, that look like `event`. Each RANGE=THISANDFUTURE starts one."""

    slot: str
    event: Event
    length: Duration
    shift: int = 0  # seconds from each slot to its start, on the wall clock


class IcsSeries(Struct, dict=True):
    """An event with its rules and exceptions, detached from its file. A single event has `recurs` false."""

    first: datetime
    form: Form
    zone: str
    observances: tuple[Observance, ...]  # only for a zone that the file itself defines
    # Empty if the file has only detached occurrences, as an invitation may.
    segments: list[Segment] = []
    expansions: list[Expansion] = []  # one for each RRULE
    added: dict[str, Duration | None] = {}  # RDATE slots, each with its own duration if it has one
    cancelled: set[str] = set()  # EXDATE slots
    detached: dict[str, Event] = {}  # by RECURRENCE-ID slot
    recurs: bool = False

    @cached_property
    def start(self) -> DateValue:
        zone = DefinedZone(self.zone, self.observances) if self.observances else stored_zone(self.zone)
        return DateValue(self.first, zone, self.form)

    @cached_property
    def clock(self) -> SeriesClock:
        return self.start.clock

    @cached_property
    def is_subdaily(self) -> bool:
        return any(is_subdaily(expansion.rule) for expansion in self.expansions)

    @property
    def first_event(self) -> Event:
        """The event at its first slot, even if the occurrence there is cancelled or moved."""
        if not self.segments:
            return self.detached[min(self.detached)]
        event = self.segments[0].event
        return replace(event, slot=self.clock.slot(self.first)) if self.recurs else event

    def bounds(self) -> tuple[int, int]:
        """Return two instants between which every occurrence lies."""
        timings = [event.timing for event in (self.first_event, *self.detached.values(), *self._added())]
        ends = [timing.end for timing in timings]
        for expansion in self.expansions:
            reach = max(each.shift + each.length.seconds for each in self.segments)
            ends.append(UTC.instant(expansion.last) + reach + DAY_SECONDS)
        return min(timing.start for timing in timings), max(ends)

    def generated_wall(self, slot: str) -> datetime | None:
        """Return the wall time that the start or a rule gives for this slot, if any. DST may skip it."""
        if not self.segments:
            return None
        for wall in self._walls(self._earliest_wall(self.clock.instant(slot))):
            if (found := self.clock.slot(wall)) >= slot:
                return wall if found == slot else None
        return None

    def has_slot(self, slot: str) -> bool:
        return slot in self.added or self.generated_wall(slot) is not None

    def occurrence(self, slot: str) -> Event | None:
        if not self.recurs or not SLOT.fullmatch(slot) or slot in self.cancelled:
            return None
        if slot in self.detached:
            return self.detached[slot]
        if slot in self.added:
            return self._generate(slot, self._added_start(slot))
        wall = self.generated_wall(slot)
        return self._generate(slot, self.start.at(wall)) if wall else None

    def between(self, start: int, end: int, since: int, wanted: Callable[[Event], bool]) -> Iterator[Event]:
        """Yield in order the wanted occurrences that overlap [start, end) and start at `since` or later."""
        listed = [event for slot, event in self.detached.items() if slot not in self.cancelled]
        streams = [iter(sorted(filter(wanted, [*listed, *self._added()]), key=_order))]
        for index, segment in enumerate(self.segments):
            if wanted(segment.event):
                reach = segment.length.seconds + _CLOCK_CHANGE * bool(segment.length.wall)
                streams.append(self._from_rules(index, max(since, start - reach), end))
        merged = merge(*streams, key=_order)
        return (
            event for event in merged if event.timing.start >= since and event.timing.overlaps(start, end)
        )

    def _earliest_wall(self, instant: int) -> datetime:
        """Return the earliest wall time that can mean this instant or a later one.

        Just after clocks go forward that is a skipped time, since those move forward.
        """
        instant = min(max(instant, FIRST_INSTANT), LAST_INSTANT)
        return min(self.clock.zone.wall(instant), self.clock.zone.wall(instant - DAY_SECONDS) + DAY)

    def _walls(self, since: datetime) -> Iterator[datetime]:
        opening = [self.first] if self.first >= since else []
        since = max(since, self.first + timedelta(seconds=1))
        for wall, _ in groupby(merge(opening, *(expansion.walls(since) for expansion in self.expansions))):
            # A time that DST skips moves forward, where a sub-daily rule already has an occurrence.
            if not self.is_subdaily or wall == self.first or self.clock.zone.instants(wall):
                yield wall

    def _from_rules(self, index: int, since: int, end: int) -> Iterator[Event]:
        """Yield one segment's occurrences that have no exception."""
        segment, following = self.segments[index], self.segments[index + 1 : index + 2]
        earliest = self._earliest_wall(since) - timedelta(seconds=segment.shift)
        if segment.slot:
            earliest = max(earliest, self._earliest_wall(self.clock.instant(segment.slot)))
        for wall in self._walls(earliest):
            slot = self.clock.slot(wall)
            if following and slot >= following[0].slot:
                return
            if slot < segment.slot or slot in self.cancelled or slot in self.detached or slot in self.added:
                continue
            event = self._generate(slot, self.start.at(wall))
            if event.timing.start >= end:
                return
            yield event

    def _added_start(self, slot: str) -> DateValue:
        if self.form == "zoned":
            return self.start.at_instant(self.clock.instant(slot))
        return self.start.at(self.clock.wall(slot))

    def _added(self) -> list[Event]:
        slots = self.added.keys() - self.cancelled - self.detached.keys()
        return [self._generate(slot, self._added_start(slot)) for slot in slots]

    def _generate(self, slot: str, start: DateValue) -> Event:
        """Return the occurrence at a slot that has no override."""
        segment = next(each for each in reversed(self.segments) if each.slot <= slot)
        if segment.shift:
            start = start.at(start.wall + timedelta(seconds=segment.shift))
        return replace(segment.event, slot=slot, timing=start.timing(self.added.get(slot) or segment.length))
