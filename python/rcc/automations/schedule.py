"""When a rule is due. A *slot* is one instant at which it is."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time
from itertools import takewhile

from rcc.automations.rules import Rule
from rcc.planning.hours import DAY_NAMES
from rcc.times.zones import DAY

TICK_MINUTES = 15

# A slot waits up to a tick to be noticed. Any later than this, it was missed.
GRACE_SECONDS = (TICK_MINUTES + 5) * 60


@dataclass(frozen=True, slots=True)
class Schedule:
    """`every_minutes` counts elapsed time from `anchor`; `at` follows the clock of the rule's zone."""

    rule: Rule
    anchor: int

    def after(self, instant: int) -> int:
        return self.between(instant + 1, instant + 1 + self._longest_gap)[0]

    def between(self, first: int, last: int) -> range | list[int]:
        """The slots from `first` to `last`, both included."""
        if self.rule.every_minutes:
            step = self.rule.every_minutes * 60
            return range(first + (self.anchor - first) % step, last + 1, step)
        # Where a zone skips a whole day, that day's slot and the next one's are the same instant.
        return sorted(
            {slot for slot in takewhile(lambda slot: slot <= last, self._daily(first)) if slot >= first}
        )

    @property
    def _longest_gap(self) -> int:
        return (self.rule.every_minutes or 9 * 24 * 60) * 60

    def _daily(self, near: int) -> Iterator[int]:
        """A time that DST skips moves forward by the gap; one that it repeats is its first."""
        rule, zone = self.rule, self.rule.zone
        clock, day = time.fromisoformat(rule.at or ""), zone.day(near) - DAY
        while True:
            if not rule.days or DAY_NAMES[day.weekday()] in rule.days:
                yield zone.instant(datetime.combine(day, clock))
            day += DAY
