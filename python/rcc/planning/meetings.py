"""Groups events into meetings, so that one that is in two calendars counts once."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from rcc.planning.busy import is_busy, why_not_busy
from rcc.planning.copies import CopyFinder
from rcc.store.context import Context
from rcc.times.intervals import Interval
from rcc.times.zones import DAY, Zone
from rcc.wire.records import Event


def interval_of(event: Event, zone: Zone) -> Interval:
    """Return an event's start and end. An all-day event runs from midnight to midnight in `zone`."""
    timing = event.timing
    if timing.first_day is None:
        return timing.start, timing.end
    first, last = map(date.fromisoformat, (timing.first_day, timing.last_day or timing.first_day))
    return zone.midnight(first), zone.midnight(last + DAY)


@dataclass(slots=True, eq=False)
class Meeting:
    """Holds the copies of one event. The first represents them all, and is a busy copy if there is one."""

    start: int
    end: int
    copies: list[Event]

    @property
    def event(self) -> Event:
        return self.copies[0]

    @property
    def all_day(self) -> bool:
        return self.event.timing.first_day is not None

    @property
    def busy(self) -> bool:
        return is_busy(self.event)

    @property
    def is_canceled_or_declined(self) -> bool:
        """Return whether it was canceled or declined, and so belongs on no agenda."""
        return _is_off(self.event)

    def overlaps(self, start: int, end: int) -> bool:
        """Return whether it overlaps [start, end). A meeting of no length counts at the instant it starts."""
        return self.start < end and max(self.end, self.start + 1) > start


def meetings_of(ctx: Context, events: Iterable[Event], zone: Zone) -> list[Meeting]:
    """Group events into meetings, ordered by start."""
    finder = CopyFinder(ctx)
    by_time: dict[tuple[int, int, bool], list[Event]] = {}
    for event in events:
        by_time.setdefault((*interval_of(event, zone), event.timing.first_day is None), []).append(event)
    return [
        Meeting(start, end, _best_first(copies))
        for (start, end, _), together in sorted(by_time.items())
        for copies in finder.groups(together)
    ]


def _is_off(event: Event) -> bool:
    return why_not_busy(event) in ("canceled", "declined")


def _best_first(copies: list[Event]) -> list[Event]:
    return sorted(copies, key=lambda each: (_is_off(each), not is_busy(each))) if copies[1:] else copies
