"""Expands a repeat rule into wall times, on top of dateutil."""

from collections.abc import Iterator
from datetime import datetime
from itertools import chain, dropwhile, islice, takewhile
from math import prod

from msgspec.structs import replace

from rcc.errors import RccError, quoted
from rcc.times.rules import DAY_CODES, format_rule, normalize_until
from rcc.times.slots import SeriesClock
from rcc.times.zones import DAY
from rcc.wire.records import Recurrence, Weekday

_MOST_DAYS = {"WEEKLY": 7, "MONTHLY": 31, "YEARLY": 366}


def rule_dates(rule: Recurrence, first: datetime) -> Iterator[datetime]:
    """Yield the wall times that the rule gives from `first` on, ignoring its end. They may not include
    `first`.
    """
    from dateutil.rrule import rrulestr

    by_day, by_position = _weekdays(rule), _positions(rule)
    if (rule.by_day and not by_day) or (rule.by_position and not by_position):
        return iter(())
    # dateutil searches to the year 9999 for a date that a rule may never give. The calendar repeats
    # every 400 years, so starting that much nearer the end leaves centuries, and a search that is short.
    ahead = max(0, 9799 - max(first.year, 2100)) // 400 * 400
    start = first.replace(year=first.year + ahead)
    if by_position and rule.frequency == "WEEKLY":  # dateutil counts positions from the start, not the week's
        by_day = by_day or (Weekday(day=DAY_CODES[first.weekday()]),)
        start -= DAY * ((first.weekday() - DAY_CODES.index(rule.week_start)) % 7)
    bare = replace(rule, count=None, until=None, by_day=by_day, by_position=by_position, week_start="MO")
    walls = rrulestr(f"{format_rule(bare)};WKST={rule.week_start}", dtstart=start)
    return dropwhile(first.__gt__, (wall.replace(year=wall.year - ahead) for wall in walls))


def _weekdays(rule: Recurrence) -> tuple[Weekday, ...]:
    """Return BYDAY with every day numbered, if any is. dateutil reads `MO,1TU` as days that are both."""
    if rule.frequency not in ("MONTHLY", "YEARLY") or not any(each.nth for each in rule.by_day):
        return rule.by_day
    most = 5 if rule.frequency == "MONTHLY" or rule.by_month else 53
    return tuple(
        Weekday(day=each.day, nth=nth)
        for each in set(rule.by_day)
        for nth in ([each.nth] if each.nth else range(1, most + 1))
        if abs(nth) <= most
    )


def _positions(rule: Recurrence) -> tuple[int, ...]:
    """Return the BYSETPOS values that a period can have. dateutil would try the others in every period."""
    most = _MOST_DAYS.get(rule.frequency, 1) * prod(part.count(",") + 1 for part in rule.other.split(";"))
    return tuple({each for each in rule.by_position if abs(each) <= most})


def occurrences(rule: Recurrence, clock: SeriesClock) -> Iterator[datetime]:
    """Yield the wall time of every occurrence. The series' start is the first, whether or not the rule
    gives it.
    """
    later = _later(replace(rule, other="") if clock.form == "day" else rule, clock.first)
    if until := normalize_until(rule, clock).until:
        later = takewhile(lambda wall: clock.slot(wall) <= until, later)
    return islice(chain([clock.first], later), rule.count)


def _later(rule: Recurrence, first: datetime) -> Iterator[datetime]:
    text = format_rule(rule)
    refusal = RccError(
        "unsupported", f"rcc cannot work out the repeat rule {quoted(text)}. Use the app that made it."
    )
    # The search for such a rule's next time can take hours, and nothing can interrupt a thread.
    if rule.frequency in ("SECONDLY", "MINUTELY") and ";BY" in text:
        raise refusal
    try:
        yield from dropwhile(first.__ge__, rule_dates(rule, first))
    except ValueError:  # parts that contradict each other
        raise refusal from None
