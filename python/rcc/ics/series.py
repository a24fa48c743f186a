"""An event with its rules and exceptions, and the occurrences that follow from them."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import cached_property
from heapq import merge
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from rcc.ics.moments import Form, Length, Moment
from rcc.ics.repeats import END_OF_TIME, Repeat, is_dense
from rcc.ics.zones import DefinedZone, Observance
from rcc.times.slots import SLOT, SeriesClock
from rcc.times.zones import DAY, DAY_SECONDS, UTC, stored_zone
from rcc.wire.records import Event

FIRST_INSTANT = UTC.instant(datetime(1, 1, 5))
LAST_INSTANT = UTC.instant(END_OF_TIME)

_CLOCK_CHANGE = 7200  # the most by which one lengthens an occurrence


def overlaps(event: Event, start: int, end: int) -> bool:
    return event.timing.start < end and (event.timing.end > start or event.timing.start >= start)


def _order(event: Event) -> tuple[int, str]:
    return event.timing.start, event.slot or ""


class Stretch(Struct, frozen=True):
    """The occurrences from `slot` on look like `event`. Each RANGE=THISANDFUTURE starts a new one."""

    slot: str
    event: Event
    length: Length
    shift: int = 0  # on the wall clock


class Series(Struct, dict=True):
    """A single event is one that does not `recur`."""

    first: datetime
    form: Form
    zone: str
    observances: tuple[Observance, ...]
    stretches: list[Stretch]  # none if the file has only detached occurrences, as an invitation may
    repeats: list[Repeat]
    added: dict[str, Length | None]
    cancelled: set[str]
    detached: dict[str, Event]
    recurs: bool

    @cached_property
    def start(self) -> Moment:
        zone = DefinedZone(self.zone, self.observances) if self.observances else stored_zone(self.zone)
        return Moment(self.first, zone, self.form)

    @cached_property
    def grid(self) -> SeriesClock:
        return self.start.grid

    @cached_property
    def dense(self) -> bool:
        return any(is_dense(repeat.rule) for repeat in self.repeats)

    @property
    def itself(self) -> Event:
        """At its first slot, whatever became of the occurrence there."""
        if not self.stretches:
            return self.detached[min(self.detached)]
        event = self.stretches[0].event
        return replace(event, slot=self.grid.slot(self.first)) if self.recurs else event

    def bounds(self) -> tuple[int, int]:
        """No occurrence starts before the first instant, or ends after the second."""
        timings = [event.timing for event in (self.itself, *self.detached.values(), *self._added())]
        ends = [timing.end for timing in timings]
        for repeat in self.repeats:
            reach = max(each.shift + each.length.seconds for each in self.stretches)
            ends.append(UTC.instant(repeat.last) + reach + DAY_SECONDS)
        return min(timing.start for timing in timings), max(ends)

    def ruled_wall(self, slot: str) -> datetime | None:
        """The wall time that the start or a rule gives for this slot. DST may have skipped it."""
        if not self.stretches:
            return None
        for wall in self._walls(self._earliest_wall(self.grid.instant(slot))):
            if (found := self.grid.slot(wall)) >= slot:
                return wall if found == slot else None
        return None

    def has_slot(self, slot: str) -> bool:
        return slot in self.added or self.ruled_wall(slot) is not None

    def occurrence(self, slot: str) -> Event | None:
        if not self.recurs or not SLOT.fullmatch(slot) or slot in self.cancelled:
            return None
        if slot in self.detached:
            return self.detached[slot]
        if slot in self.added:
            return self._plain(slot, self._added_start(slot))
        wall = self.ruled_wall(slot)
        return self._plain(slot, self.start.at(wall)) if wall else None

    def between(self, start: int, end: int, since: int, wanted: Callable[[Event], bool]) -> Iterator[Event]:
        """The wanted occurrences that overlap [start, end) and start no earlier than `since`, in order."""
        listed = [event for slot, event in self.detached.items() if slot not in self.cancelled]
        streams = [iter(sorted(filter(wanted, [*listed, *self._added()]), key=_order))]
        for index, stretch in enumerate(self.stretches):
            if wanted(stretch.event):
                reach = stretch.length.seconds + _CLOCK_CHANGE * bool(stretch.length.wall)
                streams.append(self._ruled(index, max(since, start - reach), end))
        merged = merge(*streams, key=_order)
        return (event for event in merged if event.timing.start >= since and overlaps(event, start, end))

    def _earliest_wall(self, instant: int) -> datetime:
        """Just after clocks go forward, a skipped wall time still lies ahead."""
        instant = min(max(instant, FIRST_INSTANT), LAST_INSTANT)
        return min(self.grid.zone.wall(instant), self.grid.zone.wall(instant - DAY_SECONDS) + DAY)

    def _walls(self, since: datetime) -> Iterator[datetime]:
        opening = [self.first] if self.first >= since else []
        since = max(since, self.first + timedelta(seconds=1))
        for wall, _ in groupby(merge(opening, *(repeat.walls(since) for repeat in self.repeats))):
            # Moved forward, a skipped time would land among a dense rule's other times.
            if not self.dense or wall == self.first or self.grid.zone.instants(wall):
                yield wall

    def _ruled(self, index: int, since: int, end: int) -> Iterator[Event]:
        stretch, following = self.stretches[index], self.stretches[index + 1 : index + 2]
        earliest = self._earliest_wall(since) - timedelta(seconds=stretch.shift)
        if stretch.slot:
            earliest = max(earliest, self._earliest_wall(self.grid.instant(stretch.slot)))
        for wall in self._walls(earliest):
            slot = self.grid.slot(wall)
            if following and slot >= following[0].slot:
                return
            if slot < stretch.slot or slot in self.cancelled or slot in self.detached or slot in self.added:
                continue
            event = self._plain(slot, self.start.at(wall))
            if event.timing.start >= end:
                return
            yield event

    def _added_start(self, slot: str) -> Moment:
        if self.form == "zoned":
            return self.start.at_instant(self.grid.instant(slot))
        return self.start.at(self.grid.wall(slot))

    def _added(self) -> list[Event]:
        slots = self.added.keys() - self.cancelled - self.detached.keys()
        return [self._plain(slot, self._added_start(slot)) for slot in slots]

    def _plain(self, slot: str, start: Moment) -> Event:
        stretch = next(each for each in reversed(self.stretches) if each.slot <= slot)
        if stretch.shift:
            start = start.at(start.wall + timedelta(seconds=stretch.shift))
        return replace(stretch.event, slot=slot, timing=start.timing(self.added.get(slot) or stretch.length))
