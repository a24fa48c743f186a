"""Repeat rules: their text, and their dates against dateutil and a day-by-day reading of RFC 5545."""

from calendar import isleap, monthrange
from datetime import date, datetime, timedelta
from itertools import groupby, islice, takewhile

import pytest
from dateutil.rrule import rrulestr
from hypothesis import given
from hypothesis import strategies as st

from rcc.errors import RccError
from rcc.ics.recurrence import Expansion
from rcc.times.expansion import occurrences, rule_dates
from rcc.times.rules import DAY_CODES, for_eventkit, format_rule, parse_rule, require_writable_rule
from rcc.times.slots import SeriesClock
from rcc.times.zones import Zone
from rcc.wire.records import Recurrence, Weekday

YEARS = 4
BERLIN = Zone("Europe/Berlin")

firsts = st.dates(date(1900, 1, 1), date(2150, 1, 1)).map(lambda day: datetime(*day.timetuple()[:3], 9, 30))


def some(values):
    return st.just(()) | st.lists(st.sampled_from(values), min_size=1, max_size=3, unique=True).map(tuple)


@st.composite
def rules(draw):
    frequency = draw(st.sampled_from(["WEEKLY", "MONTHLY", "YEARLY"]))
    nths = [0] if frequency == "WEEKLY" else [0, 1, 2, 5, -1]
    by_day = draw(some([Weekday(day=day, nth=nth) for day in DAY_CODES for nth in nths]))
    return Recurrence(
        frequency=frequency,
        interval=draw(st.integers(1, 3)),
        by_day=by_day,
        by_month=draw(some([1, 2, 6, 12])) if frequency == "YEARLY" else (),
        by_month_day=draw(some([1, 13, 29, 31, -1])) if frequency == "MONTHLY" else (),
        by_position=draw(some([1, 2, -1, 9])) if by_day else (),
        week_start=draw(st.sampled_from(["MO", "SU", "TH"])),
    )


def day_by_day(rule, first, end):
    def period(day):
        if rule.frequency == "WEEKLY":
            return (day.toordinal() - 1 - DAY_CODES.index(rule.week_start)) // 7
        return day.year * 12 + day.month if rule.frequency == "MONTHLY" else day.year

    def fits(day):
        place, length = day.day, monthrange(day.year, day.month)[1]
        if rule.by_month and day.month not in rule.by_month:
            return False
        if rule.by_month_day and not {place, place - length - 1} & set(rule.by_month_day):
            return False
        if rule.frequency == "YEARLY" and not rule.by_month:
            place, length = day.timetuple().tm_yday, 365 + isleap(day.year)
        if rule.by_day:
            nths = (0, (place + 6) // 7, -((length - place) // 7) - 1)
            return any(each.day == DAY_CODES[day.weekday()] and each.nth in nths for each in rule.by_day)
        if rule.frequency == "WEEKLY":
            return day.weekday() == first.weekday()
        in_month = rule.frequency == "MONTHLY" or rule.by_month or day.month == first.month
        return rule.by_month_day or (in_month and day.day == first.day)

    found = []
    for number, days in groupby((first + timedelta(n) for n in range(-366, 366 * (YEARS + 1))), period):
        if (number - period(first)) % rule.interval == 0:
            days = list(filter(fits, days))
            positions = rule.by_position or range(1, len(days) + 1)
            found += sorted({days[n - (n > 0)] for n in positions if abs(n) <= len(days)})
    return [day for day in found if first <= day < end]


@given(rules(), firsts)
def test_a_rule_gives_the_days_that_the_standard_says(rule, first):
    since, end = first + timedelta(800), first + timedelta(365 * YEARS)
    expected = day_by_day(rule, first, end)
    assert list(takewhile(end.__gt__, rule_dates(rule, first))) == expected
    if later := [day for day in expected if day >= since]:
        assert list(islice(Expansion(rule, first).walls(since), len(later))) == later


@given(
    firsts, st.sampled_from(["DAILY;INTERVAL=45", "YEARLY;BYYEARDAY=60,-1", "YEARLY;BYWEEKNO=1,20;BYDAY=MO"])
)
def test_working_centuries_ahead_changes_no_date(first, text):
    assert (
        list(islice(rule_dates(parse_rule(f"FREQ={text}"), first), 20))
        == rrulestr(f"FREQ={text}", dtstart=first)[:20]
    )


@given(rules(), firsts)
def test_a_rule_read_back_gives_the_same_days(rule, first):
    start = next(rule_dates(rule, first), first)
    again = parse_rule(format_rule(rule).lower())
    assert list(islice(rule_dates(again, start), 20)) == list(islice(rule_dates(rule, start), 20))


@pytest.mark.parametrize(
    ("ending", "form", "last"),
    [
        ("COUNT=3", "zoned", 29),
        ("UNTIL=20270329", "zoned", 29),
        ("UNTIL=2027-03-29", "day", 29),
        ("UNTIL=20270329T080000Z", "zoned", 29),
        ("UNTIL=20270329T075959Z", "zoned", 28),
        ("UNTIL=20270329T080000Z", "floating", 29),
        ("UNTIL=20270329T095959", "zoned", 28),
    ],
)
def test_where_a_series_ends(ending, form, last):
    grid = SeriesClock(datetime(2027, 3, 27, 0 if form == "day" else 10), BERLIN, form)
    walls = occurrences(parse_rule(f"FREQ=DAILY;{ending}"), grid)
    assert [wall.day for wall in walls] == list(range(27, last + 1))


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("FREQ=HOURLY", "unsupported"),
        ("FREQ=DAILY;BYHOUR=9", "unsupported"),
        ("FREQ=MONTHLY;BYMONTH=3", "unsupported"),
        ("FREQ=WEEKLY;INTERVAL=2;BYDAY=SU,MO;WKST=SU", "unsupported"),
        ("FREQ=WEEKLY;BYDAY=2MO", "invalid_argument"),
        ("FREQ=MONTHLY;BYSETPOS=1", "invalid_argument"),
        ("FREQ=DAILY;COUNT=2;UNTIL=20270401", "invalid_argument"),
        ("FREQ=DAILY;INTERVAL=0", "invalid_argument"),
        ("FREQ=DAILY;UNTIL=20270230", "invalid_argument"),
        ("FREQ=DAILY;FREQ=WEEKLY", "invalid_argument"),
    ],
)
def test_what_cannot_be_stored_is_refused(text, code):
    with pytest.raises(RccError) as refused:
        require_writable_rule(parse_rule(text))
        for_eventkit(parse_rule(text), SeriesClock(datetime(2027, 3, 1), BERLIN, "day"))
    assert refused.value.code == code
