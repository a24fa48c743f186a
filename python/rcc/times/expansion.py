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

    return iter(rrulestr(format_rule(replace(rule, count=None, until=None)), dtstart=first))


def occurrences(rule: Rule, grid: Grid) -> Iterator[datetime]:
    """Every occurrence, lazily. The series' start is the first, and counts, whether or not it fits."""
    later: Iterator[datetime] = (wall for wall in pattern(rule, grid.first) if wall > grid.first)
    if until := anchored(rule, grid).until:
        last = grid.wall(until)
        later = takewhile(lambda wall: wall <= last, later)
    return islice(chain([grid.first], later), rule.count)
