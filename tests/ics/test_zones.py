"""Zones in files that others wrote, and in those that the helper writes."""

import io
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from dateutil.tz import tzical
from whenever import Instant

from rcc.ics.syntax import parse, render
from rcc.ics.vtimezone import define_zone
from rcc.ics.zones import resolve_zone
from rcc.times.zones import stored_zone
from rcc.wire import calls
from rcc.wire.records import Recurrence, Timing
from tests.folder.client import BERLIN, Failed, at, component, timed


def definition(tzid, spring, winter="+0100", summer="+0200"):
    return f"""BEGIN:VTIMEZONE
TZID:{tzid}
BEGIN:STANDARD
DTSTART:16010101T030000
TZOFFSETFROM:{summer}
TZOFFSETTO:{winter}
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:16010101T020000
TZOFFSETFROM:{winter}
TZOFFSETTO:{summer}
RRULE:FREQ=YEARLY;{spring}
END:DAYLIGHT
END:VTIMEZONE"""


@pytest.mark.parametrize(
    ("tzid", "defined", "utc_hours", "names"),
    [
        ("W. Europe Standard Time", "", (9, 9, 8), [BERLIN] * 3),
        ("/mozilla.org/20050126_1/Europe/Berlin", "", (9, 9, 8), [BERLIN] * 3),
        (
            "(UTC+01:00) Bern, Rom",
            definition("(UTC+01:00) Bern\\, Rom", "BYDAY=-1SU;BYMONTH=3"),
            (9, 9, 8),
            [BERLIN] * 3,
        ),
        ("Mine", definition("Mine", "BYDAY=3SU;BYMONTH=3"), (9, 8, 8), ["+01:00", "+02:00", "+02:00"]),
        ("Flat", definition("Flat", "BYMONTH=3", "-0300", "-0300"), (13, 13, 13), ["-03:00"] * 3),
    ],
    ids=["windows", "prefixed", "like an IANA one", "like no other", "fixed"],
)
def test_foreign_zones_give_right_instants_and_survive_edits(helper, work, tzid, defined, utc_hours, names):
    item_id = work.write(
        defined, component(f'DTSTART;TZID="{tzid}":20270315T100000', "RRULE:FREQ=WEEKLY;COUNT=3")
    )
    expected = [at(f"2027-03-{day}T{hour:02}:00Z") for day, hour in zip((15, 22, 29), utc_hours, strict=True)]
    events = helper.events(work.id)
    assert [(each.timing.start, each.timing.zone) for each in events] == list(
        zip(expected, names, strict=True)
    )
    assert {stored_zone(each.timing.zone).wall(each.timing.start).hour for each in events} == {10}
    later = Timing(start=expected[0] + 3600, end=expected[0] + 7200, zone=names[0])
    helper(calls.UpdateEvent(id=item_id, span="future", fields=calls.EventFields(timing=later)))
    assert [each.timing.start - 3600 for each in helper.events(work.id)] == expected


@pytest.mark.parametrize(
    "zone",
    [BERLIN, "America/New_York", "Australia/Lord_Howe", "Asia/Jerusalem", "Asia/Tokyo", "Africa/Cairo"],
)
def test_a_written_definition_gives_the_zone_s_offsets(helper, work, zone):
    made = helper(
        calls.CreateEvent(
            fields=calls.EventFields(calendar_id=work.id, timing=timed("2005-03-01", zone=zone))
        )
    )
    text = work.text(f"{made.external_id}.ics")
    defined = tzical(io.StringIO(text[text.index("BEGIN:VTIMEZONE") : text.index("BEGIN:VEVENT")])).get()
    for year in (2005, 2027, 2050 if zone == "Africa/Cairo" else 2075):
        noons = [datetime(year, 1, 1, 12) + timedelta(day) for day in range(365)]
        assert list(map(defined.utcoffset, noons)) == list(map(ZoneInfo(zone).utcoffset, noons))


@pytest.mark.parametrize("zone", [BERLIN, "America/New_York", "Asia/Jerusalem", "Africa/Casablanca"])
def test_a_written_definition_changes_offset_at_the_right_second(zone):
    text = render([define_zone(zone, stored_zone(zone), 2026)])
    (calendar,) = parse(b"BEGIN:VCALENDAR\n" + text + b"END:VCALENDAR")
    defined = resolve_zone("Unknown", calendar.children[0], stored_zone(zone))
    change = Instant.from_utc(2026, 1, 1).to_tz(zone)
    while (change := change.next_transition()) and change.year < 2035:
        for instant in (change.timestamp() - 1, change.timestamp()):
            assert defined.utc_offset(instant) == stored_zone(zone).utc_offset(instant)


@pytest.mark.parametrize(
    "timing",
    [
        timed("2027-10-31T02:30+02:00", 60),
        timed("2027-10-31T02:30+01:00"),
        timed("2027-03-28T01:30", 60, zone=None),
        timed("2027-03-01T10:00", zone="+05:30"),
        timed("2027-03-01T10:00", 0, zone="UTC"),
        timed("1930-03-01T10:00", zone="Etc/GMT+5"),
        Timing(start=at("2027-03-27"), end=at("2027-03-30"), first_day="2027-03-27", last_day="2027-03-29"),
    ],
    ids=["into the repeated hour", "in it", "floating", "offset", "utc", "long ago", "all-day"],
)
def test_a_timing_reads_back_as_given(helper, work, timing):
    assert (
        helper(calls.CreateEvent(fields=calls.EventFields(calendar_id=work.id, timing=timing))).timing
        == timing
    )


def test_a_series_cannot_start_at_a_time_that_its_zone_cannot_name(helper, work):
    fields = calls.EventFields(
        calendar_id=work.id, timing=timed("2027-10-31T02:30+01:00"), rule=Recurrence(frequency="DAILY")
    )
    with pytest.raises(Failed, match="repeated hour"):
        helper(calls.CreateEvent(fields=fields))
    assert work.files() == {}
