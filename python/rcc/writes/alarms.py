"""Keeps an item's alarms meaning what they did, when the item moves."""

from datetime import datetime, time

from rcc.times.slots import SeriesClock
from rcc.wire.records import Alarm


def moved_alarms(alarms: tuple[Alarm, ...], old: SeriesClock, new: SeriesClock) -> tuple[Alarm, ...]:
    """Return the alarms of an item whose start or due moves from `old.first` to `new.first`.

    An alarm at a fixed time moves by as much, on the wall clock. If the item gains or loses its time of day,
    each alarm keeps its own, but rings no later than an item that now has one.
    """
    if (old.form == "day") == (new.form == "day"):
        step, offset_change = _wall(new, old) - old.first, 0
    else:
        step = new.first.date() - old.first.date()
        offset_change = _seconds_into_day(old.first) - _seconds_into_day(new.first)

    def moved(alarm: Alarm) -> Alarm:
        if alarm.at is not None:
            return Alarm(at=old.zone.instant(old.zone.wall(alarm.at) + step)) if step else alarm
        offset = (alarm.offset or 0) + offset_change
        return Alarm(offset=min(offset, 0) if old.form == "day" != new.form else offset)

    return tuple(dict.fromkeys(map(moved, alarms)))


def _wall(clock: SeriesClock, other: SeriesClock) -> datetime:
    """Return where `clock` starts, on the wall clock of `other`."""
    return clock.first if clock.zone is other.zone else other.zone.wall(clock.zone.instant(clock.first))


def _seconds_into_day(wall: datetime) -> int:
    return (wall - datetime.combine(wall.date(), time())).seconds
