"""Order, paging, filters and parts, and rules that are out to hang a scan."""

from datetime import datetime
from zoneinfo import ZoneInfo

import icalendar
import pytest
import recurring_ical_events

from rcc.wire import calls
from rcc.wire.records import Alarm
from tests.folder.client import BERLIN, at, component

START = "DTSTART;TZID=Europe/Berlin:20270301T100000"


def pages(helper, calendar_id, *range, limit):
    after = None
    while True:
        page = helper.page(calendar_id, *range, limit=limit, after=after)
        yield page.items
        if not page.has_more:
            return
        last = page.items[-1]
        after = calls.ScanKey(at=last.timing.start, id=last.id, slot=last.slot)


def test_paging_gives_each_occurrence_once_in_order(helper, work):
    work.write(
        component("DTSTART;VALUE=DATE:20270201", "DTEND;VALUE=DATE:20270401", uid="long"),
        component("DTSTART;VALUE=DATE:20270228", uid="ends as the range starts"),
        component("DTSTART:20270228T230000Z", uid="no length"),
        component(START, "DURATION:P2D", "RRULE:FREQ=DAILY", uid="é"),
        component(START, "RRULE:FREQ=DAILY", "RDATE:20270302T120000Z", uid="z"),
        component(START, "RECURRENCE-ID:20280301T090000Z", uid="z"),
    )
    whole = helper.page(work.id, "2027-03-01", "2027-03-04").items
    assert [each.external_id for each in whole] == ["long", "no length", *"zzézézzé"]
    for limit in (1, 3):
        assert sum(pages(helper, work.id, "2027-03-01", "2027-03-04", limit=limit), ()) == whole


def test_filters_and_parts(helper, work):
    work.write(
        component(
            START,
            "SUMMARY:Ｃafé STRASSE",
            "LOCATION:Zürich",
            "DESCRIPTION:😀 agenda",
            "ORGANIZER;CN=Zoë:mailto:zoe@example.com",
            "ATTENDEE;PARTSTAT=DECLINED:MAILTO:ME@example.com",
            "ATTENDEE:mailto:bo@example.com",
            "BEGIN:VALARM\r\nTRIGGER;RELATED=END:-PT5M\r\nEND:VALARM\r\nDURATION:PT1H",
        )
    )

    def found(**more):
        return len(helper.events(work.id, **more))

    assert (found(words=("cafe", "straße", "zurich")), found(words=("cafe", "tea"))) == (1, 0)
    assert (found(words=("agenda",), search_notes=True), found(words=("agenda",))) == (1, 0)
    assert (found(attendee="zoe"), found(attendee="BO@"), found(attendee="ada")) == (1, 1, 0)
    (row,) = helper.events(work.id, parts=())
    assert (row.notes, row.alarms, row.attendees, row.organizer, row.my_status) == (None, (), (), None, None)
    (row,) = helper.events(work.id, parts=("answer", "notes", "alarms"), notes_limit=1)
    assert (row.my_status, row.attendee_count, row.attendees) == ("declined", 1, ())
    assert (row.notes, row.notes_cut, row.alarms) == ("😀", True, (Alarm(offset=3300),))


@pytest.mark.parametrize(
    ("lines", "availability"),
    [
        (["DTSTART;VALUE=DATE:20270301"], None),
        (["DTSTART;VALUE=DATE:20270301", "TRANSP:OPAQUE"], "busy"),
        (["DTSTART;VALUE=DATE:20270301", "X-MICROSOFT-CDO-BUSYSTATUS:OOF"], "unavailable"),
        ([START], "busy"),
        ([START, "TRANSP:TRANSPARENT"], "free"),
    ],
)
def test_availability(helper, work, lines, availability):
    work.write(component(*lines))
    assert helper.events(work.id)[0].availability == availability


@pytest.mark.parametrize(
    ("first", "rule"),
    [
        ("20100131", "FREQ=MONTHLY"),
        ("20080229", "FREQ=YEARLY"),
        ("20100131", "FREQ=MONTHLY;INTERVAL=5;BYMONTHDAY=-1,15"),
        ("20100129", "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1"),
        ("20100105", "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,SU;WKST=SU"),
        ("20100105", "FREQ=WEEKLY;INTERVAL=3;BYDAY=MO,TU,SU;COUNT=930"),
        ("20100106", "FREQ=WEEKLY;BYDAY=MO,WE,FR;BYSETPOS=2"),
        ("20100104", "FREQ=YEARLY;BYWEEKNO=1,53;BYDAY=MO"),
        ("20100610", "FREQ=YEARLY;INTERVAL=3;BYMONTH=2,6"),
        ("20100104", "FREQ=DAILY;INTERVAL=11;BYDAY=MO,FR;UNTIL=20280601T000000Z"),
        ("20260104", "FREQ=DAILY;INTERVAL=9;BYHOUR=10,18"),
        ("20260104", "FREQ=HOURLY;INTERVAL=100"),
    ],
)
def test_skipping_ahead_agrees_with_expanding_from_the_start(helper, work, first, rule):
    work.write(component(f"DTSTART;TZID={BERLIN}:{first}T100000", f"RRULE:{rule}"))
    span = [datetime(year, 2, 10, tzinfo=ZoneInfo(BERLIN)) for year in (2027, 2030)]
    reference = recurring_ical_events.of(icalendar.Calendar.from_ical(work.text())).between(*span)
    events = helper.events(work.id, "2027-02-10", "2030-02-10")
    assert (
        [each.timing.start for each in events] == sorted(each.start.timestamp() for each in reference) != []
    )
    assert helper(calls.GetEvent(id=events[-1].id, slot=events[-1].slot)).timing == events[-1].timing


def test_this_and_future_moves_the_later_occurrences(helper, work):
    work.write(
        component(START, "RRULE:FREQ=WEEKLY;COUNT=4"),
        component("RECURRENCE-ID;RANGE=THISANDFUTURE:20270315T090000Z", "DTSTART:20270316T130000Z"),
    )
    assert helper.starts(work.id) == ["03-01 10:00", "03-08 10:00", "03-16 14:00", "03-23 14:00"]
    assert helper.starts(work.id, "2027-03-23", "2027-03-24") == ["03-23 14:00"]


@pytest.mark.parametrize("until", ["20270303", "20270303T000000Z", "20270302T230000Z", "20270304T075959Z"])
def test_an_all_day_series_ends_on_the_day_that_its_writer_meant(helper, work, until):
    work.write(component("DTSTART;VALUE=DATE:20270301", f"RRULE:FREQ=DAILY;UNTIL={until}"))
    assert helper.starts(work.id) == ["03-01", "03-02", "03-03"]


def test_an_all_day_series_has_no_times_of_day(helper, work):
    work.write(component("DTSTART;VALUE=DATE:20270301", "RRULE:FREQ=DAILY;BYHOUR=9,17;COUNT=2"))
    assert [each.timing.start for each in helper.events(work.id)] == [at("2027-03-01"), at("2027-03-02")]
    work.write(component("DTSTART;VALUE=DATE:20270301", "RRULE:FREQ=HOURLY"))
    assert (helper.events(work.id), "HOURLY" in helper.warnings[0]) == ((), True)


def test_a_rule_for_every_second_pages_quickly_even_as_clocks_change(helper, work):
    work.write(component(f"DTSTART;TZID={BERLIN}:19900101T000000", "RRULE:FREQ=SECONDLY"))
    scan = pages(helper, work.id, "2027-03-28T01:59", "2037-01-01", limit=50)
    starts = [each.timing.start for _ in range(4) for each in next(scan)]
    assert starts == list(range(at("2027-03-28T01:59"), at("2027-03-28T01:59") + 200))
    assert (helper.warnings, helper.cpu_seconds < 5) == ([], True)
    assert len(helper.events(work.id)) == 5000
    assert "repeats so often" in helper.warnings[0]


def _every(part, count):
    return f";{part}={','.join(map(str, range(count)))}"


@pytest.mark.parametrize(
    "rule",
    [
        "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30",
        "FREQ=SECONDLY;BYSETPOS=2;BYMONTH=1",
        "FREQ=SECONDLY;COUNT=999999999999",
        "FREQ=HOURLY;INTERVAL=2;BYHOUR=3",
        "FREQ=YEARLY;BYDAY=MO,WE" + _every("BYHOUR", 24) + _every("BYMINUTE", 60) + _every("BYSECOND", 60),
    ],
    ids=lambda rule: rule[:34],
)
def test_a_rule_that_cannot_be_worked_out_gives_a_warning(helper, work, rule):
    work.write(component(START, f"RRULE:{rule}"), component("DTSTART:20271201T090000Z", uid="b"))
    assert helper.starts(work.id, "2027-12-01", "2027-12-02") == ["12-01 10:00"]
    assert ("a.ics" in helper.warnings[0], helper.cpu_seconds < 5) == (True, True)


def test_a_scan_stops_when_its_page_is_full(helper, work):
    work.write(*(component(START, "RRULE:FREQ=DAILY", uid=str(number)) for number in range(100)))
    page = helper.page(work.id, "2027-01-01", "2227-01-01", limit=200)  # of seven million
    assert (len(page.items), page.has_more, helper.cpu_seconds < 3) == (200, True, True)
