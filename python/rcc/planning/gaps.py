"""The gaps that busy events leave in working hours."""

from collections.abc import Iterable, Sequence
from functools import reduce

from rcc.planning.busy import is_busy
from rcc.planning.hours import Hours
from rcc.planning.meetings import span_of
from rcc.times.intervals import Interval, common, merged, without
from rcc.times.zones import Zone
from rcc.wire.records import Event

_START_STEP = 5 * 60  # nobody meets at 14:37


def _up(instant: int, step: int) -> int:
    return -(-instant // step) * step


def still_to_come(bounds: Interval, now: int) -> Interval:
    return max(_up(bounds[0], 60), _up(now, _START_STEP)), bounds[1] // 60 * 60


def shared_hours(everyone: Sequence[Hours], bounds: Interval) -> list[Interval]:
    return reduce(common, (each.spans(bounds) for each in everyone))


def busy_spans(events: Iterable[Event], zone: Zone, buffer_minutes: int = 0) -> list[Interval]:
    """Merged, and widened to whole minutes. An event of no length takes no time."""
    pad = buffer_minutes * 60
    spans = (span_of(event, zone) for event in events if is_busy(event))
    return merged((start // 60 * 60 - pad, _up(end, 60) + pad) for start, end in spans if start < end)


def gaps_in(hours: Sequence[Interval], busy: Sequence[Interval], minutes: int) -> list[Interval]:
    """Whole gaps of at least this length."""
    return [(start, end) for start, end in without(hours, busy) if end - start >= minutes * 60]
