"""Event scans and lookups through the Swift helper."""

import os

import pytest
from msgspec.structs import replace

from rcc.wire import calls as c
from rcc.wire.records import ALL_PARTS, Alarm, Person, Recurrence
from tests.support.standin import BEHAVIOURS
from tests.support.swift_helper import (
    MONDAYS,
    changed_fields,
    move,
    native_id,
    new_event,
    pages,
    scan,
    titles,
    update,
    weekly,
)

pytestmark = pytest.mark.helpers("swift")


def test_a_range_is_half_open_and_pages_hold_each_occurrence_once(world, helper):
    work = world.work
    world.store.put(
        world.event(work, "out: ends at start", "2027-02-28T23:00"),
        world.event(work, "out: day before", "2027-02-28"),
        world.event(work, "out: starts at end", "2027-04-01T00:00"),
        world.event(work, "out: instant at end", "2027-04-01T00:00", "2027-04-01T00:00"),
        world.event(work, "Season", "2027-01-01", "2027-06-30"),
        world.event(work, "Month", "2027-02-15T09:00", "2027-03-15T09:00"),
        world.event(work, "Instant", "2027-03-01T00:00", "2027-03-01T00:00"),
        world.event(work, "Short weekend", "2027-03-27", "2027-03-28"),
    )
    weekly(world, helper)
    move(world, MONDAYS[0], "2027-03-08T10:00")
    whole = helper(scan(world))
    expected = ["Season", "Month", "Instant", "Moved", "Sync", "Sync", "Sync", "Short weekend", "Sync"]
    assert titles(whole) == expected
    assert whole.items[7].timing == world.timing("2027-03-27", "2027-03-28")
    assert [event.slot for event in whole.items if event.slot] == MONDAYS
    assert len({(event.id, event.external_id) for event in whole.items if event.slot}) == 1
    for limit in (1, 2, 9):
        assert tuple(pages(helper, scan(world, limit=limit))) == whole.items
    assert titles(helper(scan(world, "2027-02-28T23:59:59", "2027-03-01"))).count("out: day before") == 1
    assert helper(replace(scan(world), calendar_ids=())).items == ()
    assert helper.refusal(replace(scan(world), calendar_ids=(world.tasks,))) == "not_found"


def test_filters_and_parts(world, helper):
    guests = (
        Person(name="Zoë", email="zoe@example.com", status="declined"),
        Person(is_me=True, status="accepted"),
    )
    weekly(world, helper, location="Café", notes="Budget 🎉🎉", attendees=guests, alarms=(Alarm(offset=-60),))
    move(world, MONDAYS[1], "2027-03-09T10:00", notes="Own", organizer=Person(email="bo@example.com"))

    assert len(helper(scan(world, words=("SYNC", "cafe"))).items) == 4
    assert helper(scan(world, words=("budget",))).items == ()
    assert len(helper(scan(world, words=("sync", "budget"), search_notes=True)).items) == 4
    assert len(helper(scan(world, attendee="zoe")).items) == 4
    assert titles(helper(scan(world, attendee="BO@"))) == ["Moved"]

    bare = helper(scan(world)).items[0]
    assert (bare.notes, bare.alarms, bare.rule, bare.attendees, bare.fingerprint) == (
        None,
        (),
        None,
        (),
        None,
    )
    first, moved, *_ = helper(scan(world, parts=("notes", "answer"), notes_limit=8)).items
    assert (first.notes, first.notes_cut, moved.notes, moved.notes_cut) == ("Budget 🎉", True, "Own", False)
    assert (first.my_status, first.attendee_count, first.attendees) == ("accepted", 1, ())
    full = helper(scan(world, parts=ALL_PARTS)).items[2]
    assert changed_fields(full, helper(c.GetEvent(id=full.id, slot=full.slot))) == set()
    assert (full.rule, full.attendees[1]) == (Recurrence(frequency="WEEKLY", count=5), guests[0])


def test_lazy_parts_load_after_the_cheap_filters_and_once_a_series(world, counted):
    world.store.put(
        world.event(world.work, "Standup", "2027-03-01T09:00", rule="FREQ=DAILY"),
        *(world.event(world.work, "Other", f"2027-03-{day:02}T12:00") for day in range(1, 29)),
    )
    with counted() as helper:
        assert len(helper(scan(world, words=("standup",), parts=ALL_PARTS)).items) == 31
    assert 0 < world.store.stats()["lazy_loads"] <= 4


@pytest.mark.parametrize(
    ("first", "slot", "moved_to"),
    [
        ("2027-03-01T10:00", MONDAYS[2], "2061-01-05T12:00"),
        ("2027-03-01T10:00", MONDAYS[2], "1999-01-05"),
        ("2027-03-01", "20270315", "2027-03-16T23:30"),
    ],
)
@pytest.mark.parametrize("members", BEHAVIOURS["undocumented_members"])
def test_a_moved_occurrence_is_found_cheaply_by_its_slot(world, counted, first, slot, moved_to, members):
    world.store.set_behaviours(undocumented_members=members)
    world.store.put(world.event(world.work, "Daily", "2020-01-01T15:00", rule="FREQ=DAILY"))
    with counted() as helper:
        id = weekly(world, helper, first)
        move(world, slot, moved_to)
        [row] = [row for row in helper(scan(world, moved_to, moved_to[:10] + "T23:59")).items if row.detached]
        event = helper(c.GetEvent(id=id, slot=slot))
    assert (event.id, event.slot, row.slot, event.timing) == (id, slot, slot, world.timing(moved_to))
    assert world.store.stats()["occurrences"] <= 10


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Pacific/Auckland"])
@pytest.mark.parametrize("members", ["present", "absent"])
def test_a_moved_occurrence_keeps_its_slot_whatever_date_it_reports(world, start, zone, members):
    world.store.set_behaviours(undocumented_members=members)
    helper = start(env={**os.environ, "TZ": zone})
    timed = world.timing("2027-03-02T10:00")
    for timing in (timed, replace(timed, zone=None), world.timing("2027-03-02")):
        id = helper(new_event(world, timing=timing, rule=Recurrence(frequency="WEEKLY", count=3))).id
        slots = [row.slot for row in helper(scan(world)).items]
        # Onto the time of the next one, so that the two must not be taken for each other.
        onto = helper(c.GetEvent(id=id, slot=slots[2])).timing
        assert helper(update(id, slots[1], "this", title="Moved", timing=onto)).slot == slots[1]
        rows = helper(scan(world)).items
        assert [(row.slot, row.detached) for row in rows] == [(slot, slot == slots[1]) for slot in slots]
        helper(c.DeleteEvent(id=id, slot=slots[2], span="this"))
        assert titles(helper(scan(world))) == ["", "Moved"]
        helper(c.DeleteEvent(id=id, span="future"))


def test_a_floating_slot_that_a_clock_change_skips(world, helper):
    series = world.event(world.work, "Night", "2027-03-27T02:30", id="sync", rule="FREQ=DAILY;COUNT=3")
    world.store.put(replace(series, timing=replace(series.timing, zone=None)))
    id, slots = native_id(helper, "sync"), tuple(f"202703{day}T023000" for day in (27, 28, 29))
    call = c.FindExceptions(id=id, start=world.at("2027-03-01"), end=world.at("2027-04-01"), slots=slots)
    assert helper(call) == c.SeriesExceptions()
    move(world, slots[1], "2040-01-01T10:00")
    assert helper(c.GetEvent(id=id, slot=slots[1])).title == "Moved"


def test_a_cancelled_occurrence_is_not_found_without_a_long_scan(world, counted):
    world.store.put(world.event(world.work, "Daily", "2020-01-01T15:00", id="daily", rule="FREQ=DAILY"))
    with counted() as helper:
        id = weekly(world, helper)
        helper(c.DeleteEvent(id=id, slot=MONDAYS[1], span="this"))
        assert helper.refusal(c.GetEvent(id=id, slot=MONDAYS[1])) == "not_found"
        world.store.set_behaviours(undocumented_members="absent")
        move(world, "20270310T140000Z", "2027-03-10T18:00", series="daily")
        assert helper.refusal(c.GetEvent(id=id, slot=MONDAYS[1])) == "not_found"
    assert world.store.stats()["occurrences"] <= 40


@pytest.mark.parametrize("members", BEHAVIOURS["undocumented_members"])
def test_exceptions_and_the_series_itself(world, helper, members):
    world.store.set_behaviours(undocumented_members=members)
    id = weekly(world, helper)
    move(world, MONDAYS[0], "2027-03-02T10:00")
    world.store.cancel("sync", MONDAYS[1])
    move(world, MONDAYS[2], "2035-01-01T10:00")
    found = helper(
        c.FindExceptions(id=id, start=world.now, end=world.at("2027-04-01"), slots=tuple(MONDAYS[:4]))
    )
    assert (found.cancelled, found.extra) == ((MONDAYS[1],), (MONDAYS[4],))
    assert found.detached == tuple(helper(c.GetEvent(id=id, slot=MONDAYS[n])) for n in (0, 2))
    listed = helper(c.ListExceptions(id=id, check_slots=tuple(MONDAYS))).exceptions
    assert listed == (replace(found, extra=()) if members == "present" else None)
    series = helper(c.GetEvent(id=id))
    assert (series.title, series.slot, series.detached, series.rule.count) == ("Sync", MONDAYS[0], False, 5)
