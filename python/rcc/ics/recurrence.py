"""Reads a stored repeat rule, and expands it from any date on within a budget of processor time.

A file can hold any rule, so one that never occurs must not hang the reader.
"""

import re
import signal
import sys
import threading
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count, dropwhile, islice, takewhile
from time import thread_time
from typing import NoReturn

from msgspec import Struct
from msgspec.structs import replace

from rcc.errors import quoted
from rcc.ics.failures import Unreadable, Unsupported
from rcc.times.expansion import rule_dates
from rcc.times.parse import YEARS
from rcc.times.rules import DAY_CODES, InvalidRule, parse_rule
from rcc.wire.records import Recurrence

END_OF_TIME = datetime(YEARS[-1], 12, 31, 23, 59, 59)

# Processor seconds that an expansion may spend at most, and that it earns back for each time it finds.
_ALLOWANCE, _ALLOWANCE_PER_TIME = 0.3, 0.0003
# Once slow rules have taken _REQUEST_ALLOWANCE of one request, in any files, each further rule gets a short
# allowance: still many times what a real one needs.
_REQUEST_ALLOWANCE, _SHORT_ALLOWANCE, _SHORT_SUBDAILY_ALLOWANCE = 1.0, 0.03, 0.005
# A file may spend _FILE_ALLOWANCE in all on rules that each take over _SLOW. After that, only its
# simple daily and weekly rules are expanded.
_FILE_ALLOWANCE, _SLOW = 3.0, 0.02
_MAX_COUNTED, _QUICKLY_COUNTED = 200_000, 1000  # the largest COUNT before, and after, that point
_SECONDS = {"SECONDLY": 1, "MINUTELY": 60, "HOURLY": 3600, "DAILY": 86400, "WEEKLY": 604800}
_COUNT = re.compile(r"COUNT=(-?\d{1,18})")
_END_OF_DAY = re.compile("T(?:240000|235960)")  # in UNTIL
_IGNORED_PART = re.compile(r"X-.*|RSCALE=GREGORIAN|SKIP=OMIT")


class RuleTooSlow(Unsupported):
    def __init__(self) -> None:
        super().__init__("its repeat rule never occurs, or takes too long to work out")


class SlowRules(threading.local):
    """Counts the processor seconds that slow rules take in one request, so that many cannot stall it."""

    spent = 0.0
    spent_before_file = 0.0

    def begin_request(self) -> None:
        self.spent = self.spent_before_file = 0.0

    def begin_file(self) -> None:
        self.spent_before_file = self.spent

    def allowance(self, rule: Recurrence) -> float:
        if self.spent <= _REQUEST_ALLOWANCE:
            return _ALLOWANCE
        return _SHORT_SUBDAILY_ALLOWANCE if is_subdaily(rule) else _SHORT_ALLOWANCE


slow_rules = SlowRules()


def read_rule(text: str) -> Recurrence:
    """Parse a stored RRULE, tolerating what real programs write: stray commas, X- parts, any COUNT."""
    parts = [part.strip().rstrip(",") for part in text.upper().split(";")]
    counts = [int(match[1]) for part in parts if (match := _COUNT.fullmatch(part))]
    rest = [part for part in parts if not (_COUNT.fullmatch(part) or _IGNORED_PART.fullmatch(part))]
    try:
        rule = parse_rule(_END_OF_DAY.sub("T235959", ";".join(rest)))
    except InvalidRule as error:
        raise Unreadable(f"its repeat rule {quoted(text)} is not valid: {error.reason}") from None
    if "RSCALE" in rule.other or "SKIP" in rule.other:
        raise Unsupported(f"its repeat rule {quoted(text)} uses RSCALE or SKIP, which rcc cannot work out")
    return replace(rule, count=counts[0]) if counts and counts[0] > 0 else rule


def is_subdaily(rule: Recurrence) -> bool:
    """Return whether the rule can occur more than once a day."""
    return _SECONDS.get(rule.frequency, 86400) < 86400 or "," in rule.other


class Expansion(Struct, frozen=True):
    """The wall times that a rule gives between `first` and `last`."""

    rule: Recurrence
    first: datetime
    last: datetime = END_OF_TIME

    @classmethod
    def bounded(cls, rule: Recurrence, first: datetime, until: datetime | None) -> "Expansion":
        """Return the expansion with COUNT turned into `last`, so that it can later start from any date.

        Raises RuleTooSlow if the rule never occurs, or is over budget.
        """
        expansion = cls(rule, first, min(until or END_OF_TIME, END_OF_TIME))
        most = _MAX_COUNTED
        if slow_rules.spent > _REQUEST_ALLOWANCE and is_subdaily(rule):
            most = _QUICKLY_COUNTED
        if slow_rules.spent - slow_rules.spent_before_file > _FILE_ALLOWANCE:
            most = _QUICKLY_COUNTED if _by_arithmetic(rule, first) else -1
        began, spent = thread_time(), slow_rules.spent
        try:
            if (rule.count or 0) > most or next(cls(rule, first).after_first(), None) is None:
                raise RuleTooSlow
            if rule.count:
                return cls(rule, first, max(islice(expansion.after_first(), rule.count - 1), default=first))
            return expansion
        finally:
            if (taken := thread_time() - began) > _SLOW:
                slow_rules.spent = spent + taken

    def after_first(self) -> Iterator[datetime]:
        return self.walls(self.first + timedelta(seconds=1))

    def walls(self, since: datetime) -> Iterator[datetime]:
        """Yield the wall times from `since` on. `first` is among them only if it fits the rule."""
        since = max(since, self.first)
        if since > self.last:
            return iter(())
        rule, first = _skip_ahead(self.rule, self.first, since)
        if plain := _by_arithmetic(rule, first):
            return takewhile(self.last.__ge__, dropwhile(since.__gt__, plain))
        return takewhile(self.last.__ge__, _within_allowance(rule, first, since))

    def includes(self, wall: datetime) -> bool:
        return next(self.walls(wall), None) == wall

    def position(self, wall: datetime) -> int:
        """Return how many occurrences come before this one. `first` always counts."""
        between = sum(1 for _ in islice(takewhile(wall.__gt__, self.after_first()), _MAX_COUNTED))
        if between == _MAX_COUNTED:
            raise RuleTooSlow
        return between + (wall > self.first)


def _skip_ahead(rule: Recurrence, first: datetime, since: datetime) -> tuple[Recurrence, datetime]:
    """Return an equivalent rule and start near `since`: a period before, as the first can be partial."""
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
    """Expand a simple daily or weekly rule, ten times as fast as dateutil. Return None for any other."""
    if rule.frequency not in _SECONDS or (rule.by_day and rule.frequency != "WEEKLY") or rule.other:
        return None
    if rule.by_month or rule.by_month_day or rule.by_week or rule.by_year_day or rule.by_position:
        return None
    period = timedelta(seconds=_SECONDS[rule.frequency] * rule.interval)
    week_start = DAY_CODES.index(rule.week_start)
    own = (first.weekday() - week_start) % 7
    days = sorted({(DAY_CODES.index(each.day) - week_start) % 7 - own for each in rule.by_day}) or [0]
    return (first + period * n + timedelta(day) for n in count() for day in days)


def _interrupt(*_: object) -> NoReturn:
    raise RuleTooSlow


def _next_within(walls: Iterator[datetime], seconds: float) -> datetime | None:
    """Return the next wall time, or raise RuleTooSlow if finding it takes this much processor time.

    dateutil searches up to the year 9999, and has to be interrupted. A timer does that at no cost, but its
    signal reaches only the main thread. Any other checks the clock at each function call instead.
    """
    if threading.current_thread() is threading.main_thread():
        if signal.getsignal(signal.SIGVTALRM) is not _interrupt:
            signal.signal(signal.SIGVTALRM, _interrupt)
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        try:
            return next(walls, None)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    limit, tracer = thread_time() + seconds, sys.gettrace()
    sys.settrace(lambda *_: _interrupt() if thread_time() > limit else None)
    try:
        return next(walls, None)
    finally:
        sys.settrace(tracer)


def _within_allowance(rule: Recurrence, first: datetime, since: datetime) -> Iterator[datetime]:
    """Expand a rule with dateutil, raising RuleTooSlow once its processor time is used up."""
    try:
        walls = dropwhile(since.__gt__, rule_dates(rule, first))
    except ValueError:  # dateutil's answer to parts that contradict each other, here and below
        raise RuleTooSlow from None
    allowance, slow = slow_rules.allowance(rule), _ALLOWANCE_PER_TIME if is_subdaily(rule) else _SLOW
    while allowance > 0:
        began = thread_time()
        try:
            wall = _next_within(walls, allowance)
        except ValueError:
            raise RuleTooSlow from None
        finally:
            if (taken := thread_time() - began) > slow:
                slow_rules.spent += taken
        if wall is None:
            return
        allowance = min(allowance + _ALLOWANCE_PER_TIME - taken, slow_rules.allowance(rule))
        yield wall
    raise RuleTooSlow
