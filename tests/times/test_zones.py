"""Zones, times and ranges, against `zoneinfo`."""

from datetime import UTC, date, datetime, time, timedelta
from importlib.resources import files
from typing import get_args
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rcc.errors import RccError
from rcc.times.parse import Moment, parse_moment
from rcc.times.ranges import Window, resolve_range, window_range
from rcc.times.zones import Zone, local_zone, named_zone

# Clocks that change by half an hour, at midnight, backwards in summer, and by a whole day.
NAMES = ["Europe/Berlin", "Australia/Lord_Howe", "America/Havana", "America/Santiago", "Europe/Dublin"]
NAMES += ["Pacific/Apia", "Africa/Casablanca", "Asia/Kathmandu", "America/Nuuk"]
BERLIN = Zone("Europe/Berlin")
NOW = int(datetime(2027, 3, 1, 23, 30, tzinfo=UTC).timestamp())  # Tuesday, in Berlin

names = st.sampled_from(NAMES)
instants = st.integers(-11_600_000_000, 221_000_000_000)


def parse(text, zone=BERLIN):
    return parse_moment(text, name="start", zone=zone, now=NOW)


def at(text):
    return int(datetime.fromisoformat(text).timestamp())


@given(names, instants)
def test_an_instant_reads_as_zoneinfo_has_it(name, instant):
    zone, expected = Zone(name), datetime.fromtimestamp(instant, ZoneInfo(name))
    assert (zone.iso(instant), zone.wall(instant)) == (expected.isoformat(), expected.replace(tzinfo=None))
    assert zone.day(instant) == expected.date()


@given(names, instants)
def test_every_time_that_is_shown_can_be_passed_back(name, instant):
    assert parse(Zone(name).iso(instant)).at == instant


@pytest.mark.parametrize("name", NAMES)
def test_wall_times_around_every_clock_change(name):
    zone, info = Zone(name), ZoneInfo(name)
    days = [datetime(year, 1, 1) + timedelta(n) for year in (2011, 2027, 2099) for n in range(365)]
    changes = [day for day in days if info.utcoffset(day) != info.utcoffset(day + timedelta(1))]
    for wall in (day + timedelta(minutes=15 * n) for day in [days[0], *changes] for n in range(192)):
        readings = [int(wall.replace(tzinfo=info, fold=fold).timestamp()) for fold in (0, 1)]
        real = {each for each in readings if datetime.fromtimestamp(each, info).replace(tzinfo=None) == wall}
        assert (zone.instant(wall), zone.instants(wall)) == (readings[0], sorted(real))
        if len(real) == 1:
            assert parse(wall.isoformat(), zone).at == readings[0]
        else:
            with pytest.raises(RccError, match="happens twice" if real else "does not exist"):
                parse(wall.isoformat(), zone)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("2027-03-18T10:00", "2027-03-18T09:00Z"),
        (" thursday, 2027-03-18 9:05:07.250z ", "2027-03-18T09:05:07Z"),
        ("Thu. 2027-03-18T10:00 -0330", "2027-03-18T13:30Z"),
        ("2027-10-31T02:30+01", "2027-10-31T01:30Z"),
        ("Wed tomorrow 00:00", "2027-03-02T23:00Z"),
    ],
)
def test_ways_of_writing_a_time(text, meant):
    assert parse(text).at == at(meant)


def test_a_day_stays_a_day_of_the_zone():
    assert parse("Today") == Moment(date(2027, 3, 2))
    assert parse("today", Zone("America/New_York")) == Moment(date(2027, 3, 1))


@pytest.mark.parametrize(
    "text",
    [
        *("Fri 2027-03-18", "next 2027-03-18", "2027-02-29", "27-03-18", "03/04/2027", "２０２７-03-18"),
        *("2027-03-18T24:00", "2027-03-18T10:00:60", "2027-03-18T13:00 pm", "2027-03-18T10:00+19:00"),
        *("2027-03-18T10:00+01:00:60", "2027-03-18Z", "0000-01-01", "1599-12-31", "9000-01-01", "10"),
    ],
)
def test_what_is_doubtful_or_impossible_is_refused(text):
    with pytest.raises(RccError, match="start: ") as refused:
        parse(text)
    assert refused.value.code == "invalid_datetime"


@given(names, st.integers(1_400_000_000, 4_000_000_000), st.sampled_from(get_args(Window)))
def test_a_window_is_whole_days(name, now, window):
    info = ZoneInfo(name)
    today = datetime.fromtimestamp(now, info).date()
    belongs = {
        "today": lambda day: day == today,
        "tomorrow": lambda day: (day - today).days == 1,
        "yesterday": lambda day: (day - today).days == -1,
        "next_7_days": lambda day: 0 <= (day - today).days < 7,
        "this_week": lambda day: day.isocalendar()[:2] == today.isocalendar()[:2],
        "next_week": lambda day: (day - timedelta(7)).isocalendar()[:2] == today.isocalendar()[:2],
        "last_week": lambda day: (day + timedelta(7)).isocalendar()[:2] == today.isocalendar()[:2],
        "last_month": lambda day: (today.month - day.month) % 12 == 1,
        "next_month": lambda day: (day.month - today.month) % 12 == 1,
        "this_month": lambda day: (day.year, day.month) == (today.year, today.month),
        "this_weekend": lambda day: day.isocalendar()[:2] == today.isocalendar()[:2] and day.weekday() > 4,
        "next_weekend": lambda day: (
            (day - timedelta(7)).isocalendar()[:2] == today.isocalendar()[:2] and day.weekday() > 4
        ),
        "this_year": lambda day: day.year == today.year,
        "last_year": lambda day: day.year == today.year - 1,
    }[window]
    days = [
        day
        for n in range(*((-740, 370) if window.endswith("year") else (-70, 70)))
        if belongs(day := today + timedelta(n))
    ]
    span = window_range(window, Zone(name), now)
    ends = [datetime.combine(day, time(), info).timestamp() for day in (days[0], days[-1] + timedelta(1))]
    assert (span.days(), [span.start, span.end]) == (days, ends)


def test_a_day_as_the_end_is_included_and_an_instant_is_not():
    def ends(start, end):
        return resolve_range(None, start, end, window_range("next_7_days", BERLIN, NOW), NOW).end

    assert ends("2027-03-28", "2027-03-28") == at("2027-03-29T00:00+02:00")
    assert ends("2027-03-28", "2027-03-28T09:00") == at("2027-03-28T09:00+02:00")
    assert ends("2027-03-28", None) == at("2027-04-04T00:00+02:00")
    assert ends("2000-01-01", "2199-12-31") == at("2200-01-01T00:00+01:00")
    with pytest.raises(RccError, match="200 years"):
        ends("2000-01-01", "2200-02-01")
    with pytest.raises(RccError, match="no later than it starts"):
        ends("2027-03-28", "2027-03-27")


@pytest.mark.parametrize(
    "name", ["EST", "+01:00", "Europe/", "../../etc/passwd", "/etc/localtime", "Europe/Bérlin"]
)
def test_only_a_zone_s_name_is_a_zone(name):
    with pytest.raises(RccError, match="is not a time zone"):
        named_zone(name)


@pytest.mark.parametrize("value", ["Asia/Tokyo", ":Asia/Tokyo", "asia/tokyo"])
def test_the_local_zone(monkeypatch, value):
    monkeypatch.setenv("TZ", value)
    assert local_zone().name == named_zone(" ASIA/tokyo ").name == "Asia/Tokyo"


@pytest.mark.parametrize("folder", ["tz/2026a.1.0/zoneinfo", "share/zoneinfo.default"])
def test_the_local_zone_is_named_by_its_link_when_pythons_tables_differ(tmp_path, monkeypatch, folder):
    other_rules = files("tzdata").joinpath("zoneinfo/Europe/Paris").read_bytes()
    link = tmp_path / "localtime"

    def point_at(name):
        (target := tmp_path / folder / name).parent.mkdir(parents=True)
        target.write_bytes(other_rules)
        link.unlink(missing_ok=True)
        link.symlink_to(target)

    monkeypatch.delenv("TZ", raising=False)
    monkeypatch.setattr("whenever._tz.system.LOCALTIME", str(link))
    monkeypatch.setattr("rcc.times.zones._LOCALTIME", str(link))
    point_at("Europe/Berlin")
    assert local_zone().name == "Europe/Berlin"
    monkeypatch.setenv("TZ", f":{link}")
    point_at("America/Argentina/Salta")
    assert local_zone().name == "America/Argentina/Salta"
    point_at("Mars/Olympus")
    with pytest.raises(RccError, match="Set TZ"):
        local_zone()


@pytest.mark.parametrize("value", ["Mars/Olympus", "UTC+3", "Europe", "/nowhere"])
def test_a_bad_local_zone_is_never_taken_for_utc(monkeypatch, value):
    monkeypatch.setenv("TZ", value)
    with pytest.raises(RccError, match="Set TZ"):
        local_zone()
