"""Computes an automation's due times: the instants at which it should run."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time
from itertools import takewhile

from rcc.automations.definition import Automation
from rcc.planning.hours import DAY_NAMES
from rcc.times.zones import DAY

TICK_MINUTES = 15

# A due time waits up to one tick to be noticed. If it is noticed any later than this, it was missed.
GRACE_SECONDS = (TICK_MINUTES + 5) * 60

_LONGEST_GAP_MINUTES = 9 * 24 * 60  # between two due times with `at`: a week, and room for a change of offset


@dataclass(frozen=True, slots=True)
class Schedule:
    """Counts `every_minutes` in elapsed time from `anchor`, or follows `at` on the automation's clock."""

    automation: Automation
    anchor: int

    def after(self, instant: int) -> int:
        """Return the first due time that is later than `instant`."""
        minutes = self.automation.every_minutes or _LONGEST_GAP_MINUTES
        return self.between(instant + 1, instant + 1 + minutes * 60)[0]

    def between(self, first: int, last: int) -> range | list[int]:
        """Return the due times from `first` to `last`, both included."""
        if self.automation.every_minutes:
            step = self.automation.every_minutes * 60
            return range(first + (self.anchor - first) % step, last + 1, step)
        # A set, because where a zone skips a whole day, its due time and the next day's are the same instant.
        return sorted({at for at in takewhile(lambda at: at <= last, self._daily(first)) if at >= first})

    def _daily(self, near: int) -> Iterator[int]:
        """Yield the due times of `at` without end, from the day before `near`.

        A time that DST skips moves forward by the gap. A time that DST repeats is due only the first time.
        """
        days, zone = self.automation.days, self.automation.zone
        clock, day = time.fromisoformat(self.automation.at or ""), zone.day(near) - DAY
        while True:
            if not days or DAY_NAMES[day.weekday()] in days:
                yield zone.instant(datetime.combine(day, clock))
            day += DAY
