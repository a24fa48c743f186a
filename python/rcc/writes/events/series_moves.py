"""Works out where each occurrence of a series goes when one is moved, and the rule that gives those times."""

from calendar import monthrange
from collections import deque
from dataclasses import dataclass
from datetime import datetime
from itertools import islice, zip_longest

from msgspec.structs import replace

from rcc.errors import RccError
from rcc.times.expansion import occurrences, rule_dates
from rcc.times.rules import format_rule, normalize_until, with_month_ends, without_day
from rcc.times.slots import SeriesClock
from rcc.wire.records import Recurrence

_CHECKED_OCCURRENCES = 1500  # more than four years of a daily rule


@dataclass(frozen=True, slots=True)
class SeriesMove:
    """A series' move, which takes one occurrence from the wall time `old` to `new`. It is false if they are
    equal.
    """

    rule: Recurrence | None
    old: datetime
    new: datetime

    def __bool__(self) -> bool:
        return self.old != self.new

    def moved(self, wall: datetime) -> datetime:
        """Return where another occurrence goes: by as much or, if monthly, to the same day of its month."""
        plain = self._rule_without_day()
        if plain is None or plain.frequency not in ("MONTHLY", "YEARLY"):
            return wall + (self.new - self.old)
        year, month = divmod(_months(wall) + _months(self.new) - _months(self.old), 12)
        return self.new.replace(year, month + 1, min(self.new.day, monthrange(year, month + 1)[1]))

    def moved_rule(self, rule: Recurrence, old: SeriesClock, new: SeriesClock) -> Recurrence:
        """Return the rule that gives each of `rule`'s occurrences its new time. Raises if there is none."""
        if not self and (old.zone, old.form) == (new.zone, new.form):
            return rule
        moved, until = rule, normalize_until(rule, old).until
        end = old.wall(until) if until else None
        if self._rule_without_day() and (plain := without_day(rule)) and _fits(rule, old):
            moved = with_month_ends(plain, self.new)
            if end and rule.frequency in ("MONTHLY", "YEARLY"):  # its month may hold no occurrence
                end = deque(occurrences(rule, old), maxlen=1)[0]
        moved = replace(moved, until=end and new.slot(self.moved(end)))
        if (_fits(rule, old) and not _fits(moved, new)) or not self.gives(rule, old, moved, new):
            raise RccError(
                "invalid_argument",
                f"Shifted by that much, the series no longer fits its rule ({format_rule(rule)}). "
                "Give a recurrence for the new days too, or use the scope this_occurrence.",
            )
        return moved

    def gives(self, rule: Recurrence, old: SeriesClock, new_rule: Recurrence, new: SeriesClock) -> bool:
        """Return whether moving each of `rule`'s occurrences gives exactly those of `new_rule`."""
        pairs = islice(zip_longest(occurrences(rule, old), occurrences(new_rule, new)), _CHECKED_OCCURRENCES)
        return all(was and now and self.moved(was) == now for was, now in pairs)

    def _rule_without_day(self) -> Recurrence | None:
        """Return the rule without its day, if it has just one, and the move changes that."""
        return without_day(self.rule) if self.rule and self.old.date() != self.new.date() else None


def _months(wall: datetime) -> int:
    return wall.year * 12 + wall.month - 1


def _fits(rule: Recurrence, clock: SeriesClock) -> bool:
    return next(rule_dates(rule, clock.first), None) == clock.first
