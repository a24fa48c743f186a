"""The wall times that a repeat rule gives."""

from collections.abc import Iterator
from datetime import datetime
from itertools import chain, islice, takewhile

from msgspec.structs import replace

from rcc.times.rules import anchored, format_rule
from rcc.times.slots import Grid
from rcc.wire.records import Rule


def pattern(rule: Rule, first: datetime) -> Iterator[datetime]:
    """What the rule alone gives from `first` on, with no end. It may skip `first`."""
    from dateutil.rrule import rrulestr

    # dateutil searches to the year 9999 for a date that a rule may never give. The calendar repeats
    # every 400 years, so starting that much nearer the end leaves centuries, and a search that is short.
    ahead = max(0, 9799 - max(first.year, 2100)) // 400 * 400
    text = format_rule(replace(rule, count=None, until=None))
    walls = rrulestr(text, dtstart=first.replace(year=first.year + ahead))
    return (wall.replace(year=wall.year - ahead) for wall in walls)


def occurrences(rule: Rule, grid: Grid) -> Iterator[datetime]:
    """Every occurrence, lazily. The series' start is the first, and counts, whether or not it fits."""
    later: Iterator[datetime] = (wall for wall in pattern(rule, grid.first) if wall > grid.first)
    if until := anchored(rule, grid).until:
        later = takewhile(lambda wall: grid.slot(wall) <= until, later)
    return islice(chain([grid.first], later), rule.count)
