"""Computes the gaps that busy events leave in working hours."""

from collections.abc import Iterable, Sequence
from functools import reduce

from rcc.planning.busy import is_busy
from rcc.planning.hours import Hours
from rcc.planning.meetings import interval_of
from rcc.times.intervals import Interval, common, merged, without
from rcc.times.zones import Zone
from rcc.wire.records import Event

_START_STEP = 5 * 60  # nobody meets at 14:37


def _round_up(instant: int, step: int) -> int:
    return -(-instant // step) * step


def future_part(bounds: Interval, now: int) -> Interval:
    """Return the part of `bounds` that is still to come, in whole minutes. It is empty or reversed if none
    is.
    """
    return max(_round_up(bounds[0], 60), _round_up(now, _START_STEP)), bounds[1] // 60 * 60


def shared_hours(everyone: Sequence[Hours], bounds: Interval) -> list[Interval]:
    """Return the intervals within `bounds` that are working hours for everyone."""
    return reduce(common, (each.intervals(bounds) for each in everyone))


def busy_intervals(events: Iterable[Event], zone: Zone, buffer_minutes: int = 0) -> list[Interval]:
    """Return the time that busy events take, merged, with the buffer, and widened to whole minutes.

    An event of no length takes no time.
    """
    pad = buffer_minutes * 60
    busy = (interval_of(event, zone) for event in events if is_busy(event))
    return merged((start // 60 * 60 - pad, _round_up(end, 60) + pad) for start, end in busy if start < end)


def gaps_in(hours: Sequence[Interval], busy: Sequence[Interval], minutes: int) -> list[Interval]:
    """Return each stretch of `hours` that is not busy and lasts at least `minutes`."""
    return [(start, end) for start, end in without(hours, busy) if end - start >= minutes * 60]
