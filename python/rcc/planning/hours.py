"""Turns working hours, which are wall-clock times in some zone, into intervals."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import get_args

from rcc.settings import DayName, minutes_of, short_day
from rcc.times.intervals import Interval, merged, within
from rcc.times.zones import DAY, UTC, Zone

DAY_NAMES: tuple[DayName, ...] = get_args(DayName)

_WIDEST_OFFSET = 16 * 3600
_DAY_GROUPS = {"weekdays": "mon-fri", "weekends": "sat-sun", "weekend": "sat-sun", "daily": "mon-sun"}


def day_names(given: object) -> object:
    """Expand `Monday`, `mon, wed`, `mon-fri` or `weekdays` in a list to short day names.

    Anything else is passed through, for validation to refuse.
    """
    if not isinstance(given, list) or len(given) > 100:
        return given
    texts = (re.sub(r" ?[-–] ?", "-", " ".join(str(each)[:100].lower().split())) for each in given)
    return [day for text in texts for word in re.split(r" ?, ?| ", text) for day in _days_of(word)]


def _days_of(word: str) -> Sequence[str]:
    ends = [short_day(each) for each in _DAY_GROUPS.get(word, word).split("-", 1)]
    if not set(ends) <= set(DAY_NAMES):
        return [word]
    first, last = DAY_NAMES.index(ends[0]), DAY_NAMES.index(ends[-1])
    return [DAY_NAMES[(first + n) % 7] for n in range((last - first) % 7 + 1)]


@dataclass(frozen=True, slots=True)
class Hours:
    """Holds one person's working hours. Hours that run past midnight belong to the day they start on."""

    zone: Zone
    clock: str  # 09:00-17:00
    days: Collection[DayName]

    def includes(self, day: date) -> bool:
        return DAY_NAMES[day.weekday()] in self.days

    def intervals(self, bounds: Interval) -> list[Interval]:
        """Return the working time within `bounds`, in order."""
        opens, closes = minutes_of(self.clock)
        day, last = self.zone.day(bounds[0]) - DAY, self.zone.day(bounds[1]) + DAY
        found: list[Interval] = []
        while day <= last:
            if self.includes(day):
                midnight = UTC.midnight(day)
                found += self._while_clock_reads(midnight + opens * 60, midnight + closes * 60)
            day += DAY
        return within(merged(found), bounds)

    def _while_clock_reads(self, start: int, end: int) -> Iterator[Interval]:
        """Yield the intervals in which the zone's clock is between two wall times, given as if in UTC.

        There are two near a change of clocks, which may skip or repeat either time.
        """
        near = range(start - _WIDEST_OFFSET, end + _WIDEST_OFFSET)
        before, after = self.zone.utc_offset(near[0]), self.zone.utc_offset(near[-1])
        if before == after:
            yield start - before, end - before
        else:
            change = near[bisect_left(near, True, key=lambda at: self.zone.utc_offset(at) != before)]
            yield start - before, min(end - before, change)
            yield max(start - after, change), end - after
