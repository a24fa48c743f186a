"""Where a write that is not saved yet would put an event, so that others in its batch can allow for it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rcc.times.intervals import Interval
from rcc.wire.records import Event


class PreviewedSeries(NamedTuple):
    """A series' plain occurrences, as its rule would give them."""

    occurrence: Callable[[str], Event | None]  # by slot
    slots: Callable[[Interval], Iterable[str]]  # of those that overlap an interval


class Move(NamedTuple):
    """An event, one occurrence, or a series from one slot on, with its new times."""

    id: str  # the native id, which is empty for a new event
    slot: str  # the first that it covers, which is empty for all
    one_occurrence: bool
    occurrences: Sequence[Event]  # at their new times, in order, and all of one length

    def covers(self, event: Event) -> bool:
        if not self.id or event.id != self.id:
            return False
        if self.one_occurrence:
            return event.slot == self.slot
        return not event.detached and (event.slot or "") >= self.slot

    def applied_to(self, events: Sequence[Event], bounds: Interval) -> list[Event]:
        """Return what is in `bounds` after this move, if `events` are there before it."""
        first = bisect_right(self.occurrences, bounds[0], key=lambda each: each.timing.end)
        last = bisect_left(self.occurrences, bounds[1], key=lambda each: each.timing.start)
        return [*(each for each in events if not self.covers(each)), *self.occurrences[first:last]]
