"""A repeat rule's wall times from any point on, at a cost that is bounded whatever the rule says."""

import re
import signal
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count, dropwhile, islice, takewhile
from time import process_time

from msgspec import Struct
from msgspec.structs import replace

from rcc.errors import quoted
from rcc.ics.failures import Unreadable
from rcc.times.expansion import rule_dates
from rcc.times.parse import YEARS
from rcc.times.rules import DAY_CODES, InvalidRule, parse_rule
from rcc.wire.records import Recurrence

END_OF_TIME = datetime(YEARS[-1], 12, 31, 23, 59, 59)

# Processor seconds that an expansion may take: so much at the outset, and so much for each time it finds.
_ALLOWANCE, _ALLOWANCE_PER_TIME = 0.3, 0.0003
# A file may spend so much on rules that each take more than a moment. After that it has only plain ones.
_FILE_ALLOWANCE, _MOMENT = 3.0, 0.02
_MAX_COUNTED, _QUICKLY_COUNTED = 200_000, 1000
_SECONDS = {"SECONDLY": 1, "MINUTELY": 60, "HOURLY": 3600, "DAILY": 86400, "WEEKLY": 604800}
_COUNT = re.compile(r"COUNT=(-?\d{1,18})")
_IDLE_PART = re.compile(r"X-.*|RSCALE=GREGORIAN|SKIP=OMIT")


class TooSlow(Unreadable):
    def __init__(self) -> None:
        super().__init__("its repeat rule never occurs, or takes too long to work out")


class SlowRules:
    """So that a file with many cannot keep its whole calendar from being read in time."""

    spent = 0.0  # on the file that is being read


def read_rule(text: str) -> Recurrence:
    """A stored rule, with the slips that real programs make forgiven."""
    parts = [part.strip().rstrip(",") for part in text.upper().split(";")]
    counts = [int(match[1]) for part in parts if (match := _COUNT.fullmatch(part))]
    rest = [part for part in parts if not (_COUNT.fullmatch(part) or _IDLE_PART.fullmatch(part))]
    try:
        rule = parse_rule(";".join(rest))
    except InvalidRule as error:
        raise Unreadable(f"its repeat rule {quoted(text)} is not valid: {error.reason}") from None
    if "RSCALE" in rule.other or "SKIP" in rule.other:
        raise Unreadable(f"its repeat rule {quoted(text)} uses RSCALE or SKIP, which rcc cannot work out")
    return replace(rule, count=counts[0]) if counts and counts[0] > 0 else rule


def is_dense(rule: Recurrence) -> bool:
    """Whether it can occur more than once a day."""
    return _SECONDS.get(rule.frequency, 86400) < 86400 or "," in rule.other


class Repeat(Struct, frozen=True):
    """A rule, where it starts, and the wall time past which it gives nothing."""

    rule: Recurrence
    first: datetime
    last: datetime = END_OF_TIME

    @classmethod
    def bounded(cls, rule: Recurrence, first: datetime, until: datetime | None) -> "Repeat":
        """Settles COUNT once, so that no later expansion has to start from the beginning."""
        repeat = cls(rule, first, min(until or END_OF_TIME, END_OF_TIME))
        most = _MAX_COUNTED
        if SlowRules.spent > _FILE_ALLOWANCE:
            most = _QUICKLY_COUNTED if _by_arithmetic(rule, first) else -1
        began = process_time()
        try:
            if (rule.count or 0) > most or next(cls(rule, first).later(), None) is None:
                raise TooSlow
            if rule.count:
                return cls(rule, first, max(islice(repeat.later(), rule.count - 1), default=first))
            return repeat
        finally:
            if (taken := process_time() - began) > _MOMENT:
                SlowRules.spent += taken

    def later(self) -> Iterator[datetime]:
        return self.walls(self.first + timedelta(seconds=1))

    def walls(self, since: datetime) -> Iterator[datetime]:
        """What the pattern gives from `since` on. That need not include `first`."""
        since = max(since, self.first)
        if since > self.last:
            return iter(())
        rule, first = _skip_ahead(self.rule, self.first, since)
        if plain := _by_arithmetic(rule, first):
            return takewhile(self.last.__ge__, dropwhile(since.__gt__, plain))
        return takewhile(self.last.__ge__, _within_allowance(rule, first, since))

    def gives(self, wall: datetime) -> bool:
        return next(self.walls(wall), None) == wall

    def position(self, wall: datetime) -> int:
        """How many occurrences come before this one. `first` always counts."""
        between = sum(1 for _ in islice(takewhile(wall.__gt__, self.later()), _MAX_COUNTED))
        if between == _MAX_COUNTED:
            raise TooSlow
        return between + (wall > self.first)


def _skip_ahead(rule: Recurrence, first: datetime, since: datetime) -> tuple[Recurrence, datetime]:
    """The same pattern, started a whole period before `since`, as a first period can be partial."""
    if rule.frequency in _SECONDS:
        period = timedelta(seconds=_SECONDS[rule.frequency] * rule.interval)
        return rule, first + period * max(0, (since - first) // period - 1)
    months = rule.interval * (12 if rule.frequency == "YEARLY" else 1)
    periods = ((since.year - first.year) * 12 + since.month - first.month) // months - 1
    if periods <= 0:
        return rule, first
    if not (rule.by_day or rule.by_month_day or rule.by_year_day or rule.by_week):
        by_month = rule.by_month or ((first.month,) if rule.frequency == "YEARLY" else ())
        rule = replace(rule, by_month_day=(first.day,), by_month=by_month)
    year, month = divmod(first.year * 12 + first.month - 1 + periods * months, 12)
    return rule, first.replace(year=year, month=month + 1, day=1)


def _by_arithmetic(rule: Recurrence, first: datetime) -> Iterator[datetime] | None:
    """Most series are plainly daily or weekly, and dateutil takes ten times as long over them."""
    if rule.frequency not in _SECONDS or (rule.by_day and rule.frequency != "WEEKLY") or rule.other:
        return None
    if rule.by_month or rule.by_month_day or rule.by_week or rule.by_year_day or rule.by_position:
        return None
    period = timedelta(seconds=_SECONDS[rule.frequency] * rule.interval)
    week_start = DAY_CODES.index(rule.week_start)
    own = (first.weekday() - week_start) % 7
    days = sorted({(DAY_CODES.index(each.day) - week_start) % 7 - own for each in rule.by_day}) or [0]
    return (first + period * n + timedelta(day) for n in count() for day in days)


def _interrupt(*_: object) -> None:
    raise TooSlow


def _within_allowance(rule: Recurrence, first: datetime, since: datetime) -> Iterator[datetime]:
    """dateutil seeks the next time up to the year 9999, and only a signal can stop it."""
    if signal.getsignal(signal.SIGVTALRM) is not _interrupt:
        signal.signal(signal.SIGVTALRM, _interrupt)
    try:
        walls = dropwhile(since.__gt__, rule_dates(rule, first))
    except ValueError:  # dateutil's answer to parts that contradict each other, here and below
        raise TooSlow from None
    allowance = _ALLOWANCE
    while allowance > 0:
        began = process_time()
        signal.setitimer(signal.ITIMER_VIRTUAL, allowance)
        try:
            wall = next(walls, None)
        except ValueError:
            raise TooSlow from None
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        if wall is None:
            return
        allowance = min(allowance + _ALLOWANCE_PER_TIME - (process_time() - began), _ALLOWANCE)
        yield wall
    raise TooSlow
