"""Event writes through the Swift helper."""

import pytest
from msgspec.structs import replace

from rcc.times.rules import parse_rule
from rcc.wire import calls as c
from rcc.wire.records import Alarm, Geo, Person, Recurrence, Timing, Weekday
from tests.support.swift_helper import (
    MONDAYS,
    changed_fields,
    move,
    native_id,
    new_event,
    scan,
    titles,
    update,
    weekly,
)

pytestmark = pytest.mark.helpers("swift")


def test_a_series_through_each_kind_of_write(world, helper):
    id = weekly(world, helper)
    moved = helper(update(id, MONDAYS[1], "this", timing=world.timing("2027-03-09", "2027-03-10")))
    assert (moved.id, moved.slot, moved.detached, moved.rule) == (id, MONDAYS[1], True, None)
    assert moved.timing == world.timing("2027-03-09", "2027-03-10")
    helper(c.DeleteEvent(id=id, slot=MONDAYS[2], span="this"))
    later = helper(update(id, MONDAYS[3], timing=world.timing("2027-03-22T11:00")))
    assert later.id != id
    assert later == helper(c.GetEvent(id=later.id))
    assert [(event.id, event.slot) for event in helper(scan(world)).items] == [
        (id, MONDAYS[0]),
        (id, MONDAYS[1]),
        (later.id, "20270322T100000Z"),
        (later.id, "20270329T090000Z"),
    ]
    helper(c.DeleteEvent(id=later.id, slot="20270329T090000Z", span="future"))
    assert [event.slot for event in helper(scan(world, end="2028-01-01")).items][2:] == ["20270322T100000Z"]

    home = world.store.add_calendar("Home", account="Google")
    elsewhere = helper(update(later.id, calendar_id=home))
    assert elsewhere == helper(c.GetEvent(id=elsewhere.id))
    assert elsewhere.calendar_id == home
    helper(c.DeleteEvent(id=elsewhere.id, span="future"))
    helper(c.DeleteEvent(id=id, span="future"))
    assert helper(scan(world)).items == ()


def test_a_series_moves_to_another_day_whole_and_with_its_rule(world, helper):
    rule = parse_rule("FREQ=WEEKLY;BYDAY=MO,WE;COUNT=4")
    id = helper(new_event(world, rule=rule)).id
    assert helper(update(id, timing=world.timing("2027-03-08T10:00"))).rule == rule
    rows = helper(scan(world)).items
    assert [row.slot for row in rows] == [f"202703{day:02}T090000Z" for day in (8, 10, 15, 17)]
    assert not any(row.detached for row in rows)


@pytest.mark.parametrize(
    ("frequency", "days"),
    [("MONTHLY", ["20270131", "20270331", "20270531"]), ("YEARLY", ["20280229", "20320229", "20360229"])],
)
def test_a_series_gains_no_dates_in_months_that_lack_its_day(world, helper, frequency, days):
    timing = world.timing(f"{days[0][:4]}-{days[0][4:6]}-{days[0][6:]}")
    id = helper(new_event(world, timing=timing, rule=Recurrence(frequency=frequency, count=2))).id
    helper(update(id, rule=Recurrence(frequency=frequency, count=3)))
    assert [row.slot for row in helper(scan(world, "2027-01-01", "2040-01-01")).items] == days


def test_the_later_part_of_a_split_series_is_never_deleted_unasked(world, helper):
    id = weekly(world, helper)
    later = helper(update(id, MONDAYS[3], title="Later"))
    for slot in (None, MONDAYS[1]):
        assert helper.refusal(c.DeleteEvent(id=id, slot=slot, span="future")) == "unsupported"
        assert "2027-03-22" in helper.last.error.message
    assert (helper(c.FindLaterParts(id=id)), helper(c.FindLaterParts(id=later.id))) == ([later], [])
    helper(c.DeleteEvent(id=id, slot=MONDAYS[1], span="this"))
    assert titles(helper(scan(world))) == ["Sync", "Sync", "Later", "Later"]
    helper(c.DeleteEvent(id=later.id, span="future"))
    helper(c.DeleteEvent(id=id, span="future"))
    assert helper(scan(world)).items == ()


def test_a_write_changes_only_what_it_names(world, helper):
    rule = parse_rule("FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,SU;WKST=SU")
    meeting = world.event(
        world.work,
        "Review",
        "2027-03-01",
        id="review",
        location="Office",
        geo=Geo(latitude=52.5, longitude=13.4),
        notes="Agenda",
        url="https://example.com/",
        alarms=(Alarm(offset=-900), Alarm(offset=-60)),
        attendees=(Person(email="a@example.com", status="accepted"), Person(name="B", status="declined")),
    )
    world.store.put(replace(meeting, rule=rule))
    event = helper(c.GetEvent(id=native_id(helper, "review")))
    ended = replace(rule, until="20270601")
    for name, value in [
        ("title", "R\u00e9sum\u00e9"),
        ("geo", Geo(latitude=1.5, longitude=2.5, radius=50)),
        ("alarms", (Alarm(offset=-60), Alarm(at=world.now))),
        ("availability", "free"),
        ("rule", ended),
        ("notes", None),
        ("url", None),
        ("geo", None),
        ("location", None),
    ]:
        before, event = event, helper(update(event.id, expect=event.fingerprint, **{name: value}))
        assert (changed_fields(before, event), getattr(event, name)) == ({name}, value)
        assert event.fingerprint != before.fingerprint
    world.store.set_faults(crash="before_save")
    same = {name: getattr(event, name) for name in c.EventFields.__struct_fields__}
    assert helper(update(event.id, **same)) == event


def test_each_form_of_time_is_written_over_each_other(world, helper):
    timed = world.timing("2027-03-01T10:00", zone="America/New_York")
    forms = [
        timed,
        replace(timed, zone=None),
        replace(timed, zone="+05:30"),
        world.timing("2027-03-27", "2027-03-28"),
    ]
    for first in forms:
        for second in forms:
            made = helper(new_event(world, timing=first))
            assert (made.timing, helper(update(made.id, timing=second)).timing) == (first, second)


def test_a_new_location_drops_the_old_coordinates(world, helper):
    made = helper(new_event(world, location="Office", geo=Geo(latitude=1, longitude=2)))
    assert changed_fields(made, helper(update(made.id, location="Home"))) == {"location", "geo"}


def test_default_alarms_come_only_when_none_are_named(world, helper):
    world.store.configure_calendar(world.work, default_alarms=[-600])
    assert helper(new_event(world)).alarms == (Alarm(offset=-600),)
    assert helper(new_event(world, alarms=())).alarms == ()


def test_a_fingerprint_outlasts_a_sync_and_a_change_of_zone_but_not_an_edit(world, start):
    helper = start()
    seen = helper(c.GetEvent(id=weekly(world, helper, "2027-03-01"))).fingerprint
    world.store.touch("sync")
    world.store.resync()
    world.set_zone("Asia/Tokyo")
    helper = start()
    id = native_id(helper, "sync")
    assert helper(c.GetEvent(id=id)).fingerprint == seen
    weekly(world, helper, "2027-03-01", notes="Theirs")
    assert helper.refusal(update(id, expect=seen, title="Mine")) == "conflict"
    assert helper.refusal(c.DeleteEvent(id=id, span="future", expect=seen)) == "conflict"


def test_what_would_trap_or_do_harm_is_refused_before_any_save(world, helper):
    id = weekly(world, helper)
    home = world.store.add_calendar("Home")
    helper(update(id, MONDAYS[3], "this", notes="Own"))
    world.store.set_faults(crash="before_save")
    invalid = [
        new_event(world, rule=Recurrence(frequency="DAILY", interval=0)),
        new_event(world, rule=Recurrence(frequency="DAILY", count=0)),
        new_event(world, rule=Recurrence(frequency="WEEKLY", by_day=(Weekday(day="MO", nth=1),))),
        new_event(world, rule=Recurrence(frequency="MONTHLY", by_month_day=(32,))),
        new_event(world, timing=Timing(start=10, end=5)),
        new_event(world, timing=Timing(start=0, end=5, zone="Mars/Olympus")),
        new_event(world, alarms=(Alarm(),)),
        update(id, span="this", title="Which?"),
        update(id, MONDAYS[1], "this", rule=None),
        update(id, title="Half done", geo=Geo(latitude=91, longitude=0)),
    ]
    unsupported = [
        new_event(world, rule=Recurrence(frequency="HOURLY")),
        new_event(world, rule=Recurrence(frequency="DAILY", other="BYHOUR=9")),
        new_event(world, rule=Recurrence(frequency="DAILY", by_day=(Weekday(day="MO"),))),
        new_event(world, rule=parse_rule("FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,SU;WKST=SU")),
        update(id, MONDAYS[2], rule=None),
        update(id, MONDAYS[3], title="Later"),
        update(id, MONDAYS[2], "this", calendar_id=home),
        c.RestoreOccurrence(id=id, slot=MONDAYS[0]),
        replace(new_event(world), original="BEGIN:VCALENDAR"),
    ]
    assert {helper.refusal(call) for call in invalid} == {"invalid_argument"}
    assert {helper.refusal(call) for call in unsupported} == {"unsupported"}
    assert titles(helper(scan(world))) == ["Sync"] * 5


def test_a_detached_identifier_does_not_name_the_series(world, helper):
    id = weekly(world, helper)
    move(world, MONDAYS[2], "2027-03-16T10:00")
    detached = f"{id}/RID={world.at('2027-03-15T10:00') - world.at('2001-01-01T00:00Z')}"
    assert helper.refusal(c.DeleteEvent(id=detached, span="future")) == "not_found"


@pytest.mark.parametrize(
    ("number", "code"),
    [(5, "internal"), (38, "unsupported"), (71, "unsupported"), (6, "read_only"), (4, "invalid_argument")],
)
def test_a_failed_save_gives_its_cause_and_leaves_nothing_behind(world, helper, number, code):
    id = weekly(world, helper)
    world.store.set_faults(save_error=number)
    assert helper.refusal(update(id, title="Lost")) == code
    assert (helper.last.error.domain, helper.last.error.number) == ("EKErrorDomain", number)
    world.store.set_faults()
    assert helper(update(id, notes="Kept")).title == "Sync"


def test_a_meeting_that_is_kept_as_cancelled_is_reported(world, helper):
    id = weekly(world, helper, attendees=(Person(email="a@example.com"),))
    world.store.set_faults(keeps_removed_meetings=True)
    for slot, span in ((MONDAYS[1], "this"), (None, "future")):
        helper(c.DeleteEvent(id=id, slot=slot, span=span))
        assert [notice.code for notice in helper.last.warnings] == ["not_as_requested"]
