"""Times as people say them, and shifts, against a plain reference built on zoneinfo."""

from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rcc.errors import RccError
from rcc.times.parse import minutes_in, parse_moment
from rcc.times.shifts import parse_shift, shifted
from rcc.times.slots import SeriesClock
from rcc.times.zones import Zone

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# Each zone with a day on which its clocks change. Lord Howe moves by half an hour, Santiago at 00:00.
CHANGES = [
    ("Europe/Berlin", "2027-03-28"),
    ("Europe/Berlin", "2027-10-31"),
    ("America/New_York", "2027-03-14"),
    ("America/New_York", "2027-11-07"),
    ("Australia/Lord_Howe", "2027-10-03"),
    ("America/Santiago", "2027-09-05"),
    ("Asia/Kathmandu", "2027-01-01"),
]
NOW = int(datetime(2027, 3, 3, 9, 0, 42, tzinfo=UTC).timestamp())  # a Wednesday
BERLIN = Zone("Europe/Berlin")


@st.composite
def near_a_change(draw):
    name, day = draw(st.sampled_from(CHANGES))
    change = datetime.fromisoformat(day).replace(tzinfo=ZoneInfo(name)).timestamp()
    return name, int(change) + draw(st.integers(-7, 1)) * 86_400 + draw(st.integers(-8, 16)) * 900


def only_instant(wall, name):
    """The instant of a wall time, or None if the clocks skip or repeat it."""
    first, second = (wall.replace(tzinfo=ZoneInfo(name), fold=fold).timestamp() for fold in (0, 1))
    return int(first) if first == second else None


def instant_or_refusal(work):
    try:
        return work().at
    except RccError as error:
        assert error.code == "invalid_datetime"
        return None


@given(
    near_a_change(),
    st.integers(0, 6),
    st.sampled_from([0, 1, 2, 3, 12, 15, 23]),
    st.sampled_from([0, 15, 30]),
    st.data(),
)
def test_a_day_and_a_time_are_read_as_the_reference_has_them(place, ahead, hour, minute, data):
    name, now = place
    day = datetime.fromtimestamp(now, ZoneInfo(name)).date() + timedelta(ahead)
    days = [DAYS[day.weekday()], DAYS[day.weekday()][:3].title(), f"in {ahead} days", day.isoformat()]
    days += [f"{day.day} {day:%B}", f"{day:%a %b} {day.day}, {day.year}"]
    days += [["", "today"], ["tomorrow"], []][min(ahead, 2)]
    twelve = f"{hour % 12 or 12}:{minute:02}{'am' if hour < 12 else ' PM'}"
    clocks = [twelve, f"at {hour:02}:{minute:02}"]
    text = f"{data.draw(st.sampled_from(days))} {data.draw(st.sampled_from(clocks))}"
    found = instant_or_refusal(lambda: parse_moment(text, name="start", zone=Zone(name), now=now))
    assert found == only_instant(datetime.combine(day, time(hour, minute)), name)


@given(near_a_change(), st.integers(0, 3000), st.sampled_from([("minutes", 60), ("hours", 3600)]))
def test_in_minutes_or_hours_is_elapsed_time(place, count, unit):
    name, now = place
    assert (
        parse_moment(f"in {count} {unit[0]}", name="due", zone=Zone(name), now=now + 7).at
        == now + count * unit[1]
    )


@given(
    near_a_change(),
    st.sampled_from([1, -1]),
    st.integers(0, 1),
    st.integers(0, 7),
    st.integers(0, 30),
    st.integers(0, 90),
)
def test_a_shift_keeps_the_wall_time_for_days_and_counts_the_rest(place, sign, weeks, days, hours, minutes):
    name, at = place
    wall = datetime.fromtimestamp(at, ZoneInfo(name)).replace(tzinfo=None, fold=0)
    shift = parse_shift(f"{'+' if sign > 0 else '-'}{weeks}w{days}d{hours}h{minutes}m")
    base = only_instant(wall + timedelta(sign * (weeks * 7 + days)), name) if weeks or days else at
    found = instant_or_refusal(lambda: shifted(SeriesClock(wall, Zone(name), "zoned"), at, shift))
    assert found == (base and base + sign * (hours * 3600 + minutes * 60))


@pytest.mark.parametrize(
    ("text", "meanings"),
    [
        ("next friday", "2027-03-05 or 2027-03-12"),
        ("next wed 10:00", "2027-03-10 or 2027-03-17"),
        ("last monday", "2027-02-22 or 2027-03-01"),
        ("03/04/2027", "2027-03-04 or 2027-04-03"),
        ("tomorrow 3:30", "03:30 or 15:30"),
        ("friday at 9", "09:00 or 21:00"),
        ("1 March", "2027-03-01 or 2028-03-01"),
        ("Thu 2027-03-18 10:00-11:00", "a span of time or a UTC offset"),
        ("Thu 2027-03-18 09:00-10:00", "a span of time or a UTC offset"),
        ("Dec 25", "2026-12-25 or 2027-12-25"),
        *(
            (text, "a span of time or a UTC offset")
            for text in ("10:00-11:00", "fri 10:00 -11:00", "fri 10am-11", "2027-03-18 22:00-02:00")
        ),
    ],
)
def test_two_meanings_are_refused_with_both(text, meanings):
    with pytest.raises(RccError, match=meanings):
        parse_moment(text, name="start", zone=BERLIN, now=NOW)


@pytest.mark.parametrize(
    "text",
    [
        *("", " ", "13pm", "0am", "in 2 hours 10:00", "midnight", "15", "in 999999 weeks", "frid"),
        *("31 April", "29 Feb 2027", "Fri 18 March", "March", "18 March 27", "3pm fri 4pm", "1 Jan 0000"),
    ],
)
def test_nonsense_is_refused(text):
    with pytest.raises(RccError) as refused:
        parse_moment(text, name="start", zone=BERLIN, now=NOW)
    assert refused.value.code == "invalid_datetime"


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("3pm tomorrow", "2027-03-04T15:00:00+01:00"),
        ("at 10:30 on Friday", "2027-03-05T10:30:00+01:00"),
        ("August 1st at noon", "2027-08-01T12:00:00+02:00"),
        ("Mon 1 Mar", "2027-03-01"),
        ("Sat 25 Dec", "2027-12-25"),
        ("Thu 2027-03-18 03:00-0400", "2027-03-18T08:00:00+01:00"),
        ("29 Feb 2028", "2028-02-29"),
        ("3 days ago", "2027-02-28"),
        ("a week ago at noon", "2027-02-24T12:00:00+01:00"),
        ("2027-03-18T10:00-11:00", "2027-03-18T22:00:00+01:00"),
        ("2027-03-18 10:00:00-05:00", "2027-03-18T16:00:00+01:00"),
        ("2027-03-18 10:00 -0500", "2027-03-18T16:00:00+01:00"),
    ],
)
def test_other_ways_to_write_a_time(text, meant):
    moment = parse_moment(text, name="start", zone=BERLIN, now=NOW)
    assert (str(moment.day) if moment.at is None else BERLIN.iso(moment.at)) == meant


def test_about_the_past_a_date_with_no_year_is_the_latest_one():
    texts = ("3 March", "1 June", "thu")
    days = [parse_moment(each, name="since", zone=BERLIN, now=NOW, past=True).day for each in texts]
    assert list(map(str, days)) == ["2027-03-03", "2026-06-01", "2027-02-25"]


def test_lengths():
    lengths = {"45m": 45, "90 min": 90, "1h 30m": 90, "1.5 hours": 90, "2d": None, "45": None, "": None}
    assert {text: minutes_in(text) for text in lengths} == lengths
