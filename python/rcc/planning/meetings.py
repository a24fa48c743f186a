"""Groups events into meetings, so that one that is in two calendars counts once."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from rcc.planning.busy import is_busy, why_not_busy
from rcc.text import exact_key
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


def meetings_of(events: Iterable[Event], zone: Zone) -> list[Meeting]:
    """Group events into meetings, ordered by start.

    Copies have the same times, and either the same external id or the same title and location.
    """
    by_time: dict[tuple[int, int, bool], list[Event]] = {}
    for event in events:
        by_time.setdefault((*interval_of(event, zone), event.timing.first_day is None), []).append(event)
    return [
        Meeting(start, end, copies)
        for (start, end, _), together in sorted(by_time.items())
        for copies in _grouped(together)
    ]


def _is_off(event: Event) -> bool:
    return why_not_busy(event) in ("canceled", "declined")


def _grouped(together: list[Event]) -> list[list[Event]]:
    """Split events that have the same times into groups of copies."""
    if len(together) == 1:
        return [together]
    groups: list[list[Event]] = []
    by_external_id: dict[str | None, list[Event]] = {}
    by_title: dict[str, dict[str, list[Event]]] = {}
    for event in sorted(together, key=lambda each: not exact_key(each.location or "")):
        title, place = exact_key(event.title), exact_key(event.location or "")
        places = by_title.setdefault(title, {}) if title else {}
        # A copy that gives no place matches one that gives any.
        namesake = places.get(place) if place else next(iter(places.values()), None)
        group = by_external_id.get(event.external_id) or namesake or []
        if not group:
            groups.append(group)
        group.append(event)
        places.setdefault(place, group)
        if event.external_id:
            by_external_id.setdefault(event.external_id, group)
    return [sorted(group, key=lambda each: (_is_off(each), not is_busy(each))) for group in groups]
