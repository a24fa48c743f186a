"""Recreates a series whose weeks start on another day than Monday, which EventKit can read but not write."""

from itertools import islice

from msgspec.structs import replace

from rcc.store.context import Context
from rcc.times.expansion import occurrences
from rcc.times.rules import DAY_CODES, MAX_COUNT, week_start_matters
from rcc.times.slots import SeriesClock
from rcc.writes.events.series import Series, plain_occurrence


def with_monday_weeks(ctx: Context, series: Series) -> list[Series]:
    """Return series that give the same dates with weeks that start on Monday.

    Where that matters it takes two: one for the days from Monday up to the rule's WKST, and one for the
    rest.
    """
    event, rule = series.event, series.event.rule
    if not (rule and week_start_matters(rule)) or rule.frequency != "WEEKLY" or rule.by_position:
        return [series]
    clock, start = SeriesClock.of_event(event.timing, ctx.zone), DAY_CODES.index(rule.week_start)
    ends = bool(rule.count or rule.until)
    walls = list(islice(occurrences(rule, clock), MAX_COUNT if ends else 8))

    def series_for(before_week_start: bool) -> Series:
        slots = [clock.slot(wall) for wall in walls if (wall.weekday() < start) == before_week_start]
        days = tuple(each for each in rule.by_day if (DAY_CODES.index(each.day) < start) == before_week_start)
        own = replace(rule, by_day=days, week_start="MO", count=None, until=slots[-1] if ends else None)
        first = replace(plain_occurrence(ctx, event, slots[0]), rule=own)
        return series.part(first, lambda slot: (clock.wall(slot).weekday() < start) == before_week_start)

    cancelled = set(series.cancelled) if ends else ()  # a side on which nothing is left needs no series
    sides = dict.fromkeys(wall.weekday() < start for wall in walls if clock.slot(wall) not in cancelled)
    return [series_for(before_week_start) for before_week_start in sides] or [series]
