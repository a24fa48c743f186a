"""Changes that would otherwise take arithmetic, or several calls and several undos."""

import pytest

from rcc.wire.records import Alarm
from tests.support.client import codes
from tests.support.samples import march, on, seen, starts, weekly_sync


@pytest.fixture
def rcc(world):
    world.add_defaults()
    return world.connect()


def local(row):
    return row["start_local"][5:16], row["end_local"][5:16]


def test_times_are_read_against_the_item_and_its_start(rcc):
    made = rcc.data("create_event", title="Review", start="thu 3pm", end="4:30 pm", alarms=["9am"])
    assert (local(made), made["alarms"]) == (("03-04T15:00", "03-04T16:30"), ["2027-03-04T09:00:00+01:00"])
    assert local(rcc.data("update_event", id=made["id"], start="10:00")) == ("03-04T10:00", "03-04T11:30")
    assert local(rcc.data("update_event", id=made["id"], duration_minutes=25)) == (
        "03-04T10:00",
        "03-04T10:25",
    )
    trip = rcc.data("create_event", title="Trip", start="2027-03-12", end="monday")
    assert trip["end_date"] == "2027-03-15"
    assert rcc.data("create_reminder", title="Tea", due="in 20 minutes")["due"] == "2027-03-01T08:20:00+01:00"
    assert rcc.data("update_reminder", id="Tea", shift="+1w2h")["due"] == "2027-03-08T10:20:00+01:00"


def test_a_flight_ends_in_another_zone(rcc):
    flight = {"title": "Flight", "start": "2027-03-20T18:00", "time_zone": "America/New_York"}
    row = rcc.data("create_event", end="2027-03-21T07:30", end_time_zone="Europe/Berlin", **flight)
    assert (row["start"], row["end"]) == ("2027-03-20T22:00:00Z", "2027-03-21T06:30:00Z")
    rcc.error("invalid_argument", "create_event", end_time_zone="Europe/Berlin", **flight)
    rcc.error("invalid_argument", "create_event", end="23:00", duration_minutes=60, **flight)


@pytest.mark.parametrize(
    ("start", "origin", "end", "destination", "lands"),
    [
        ("fri 00:30", "Asia/Tokyo", "thu 17:00", "America/Los_Angeles", "2027-03-05T01:00:00Z"),
        ("fri 00:30", "Asia/Tokyo", "17:00", "America/Los_Angeles", "2027-03-05T01:00:00Z"),
        ("fri 16:00", "Asia/Tokyo", "09:00", "America/Los_Angeles", "2027-03-05T17:00:00Z"),
        ("fri 22:00", "Europe/Berlin", "19:00", "Asia/Tokyo", "2027-03-06T10:00:00Z"),
    ],
)
def test_a_flights_end_counts_from_the_day_where_it_lands(rcc, start, origin, end, destination, lands):
    flight = {"start": start, "time_zone": origin, "end": end, "end_time_zone": destination}
    assert rcc.data("create_event", title="Flight", **flight)["end"] == lands


def test_a_trip_is_shifted_in_one_call_and_one_undo(rcc):
    items = [
        {"title": "Train", "start": "2027-03-27T09:00"},
        {"title": "Hotel", "start": "2027-03-27", "end": "2027-03-29"},
    ]
    ids = [each["item"]["id"] for each in rcc.data("create_events", items=items)]
    before = seen(rcc)
    rcc.data("update_events", ids=[*ids, ids[0]], set={"shift": "+1d"}, idempotency_key="trip")
    rcc.data("update_events", ids=[*ids, ids[0]], set={"shift": "+1d"}, idempotency_key="trip")
    assert starts(rcc) == ["03-28", "03-28 09:00"]
    rcc.data("undo")
    assert seen(rcc) == before
    errors = [
        each.get("error", {}).get("code") for each in rcc.data("update_events", ids=ids, set={"shift": "2h"})
    ]
    assert errors == [None, "invalid_argument"]


def test_a_series_is_shifted_once_however_it_is_named(world, rcc):
    weekly_sync(world)
    locators = [row["locator"] for row in march(rcc)]
    rcc.data("update_events", ids=locators, set={"shift": "+1h"}, recurrence_scope="all")
    assert starts(rcc)[-1] == "03-29 11:00"
    rcc.data("update_event", locator=on(rcc, 1), title="Kick-off", recurrence_scope="this_occurrence")
    series = {"id": march(rcc)[0]["id"], "recurrence_scope": "all"}
    rcc.data("update_event", shift="-30m", title="Stand-up", **series)
    assert [(row["title"], row["start_local"][11:16]) for row in march(rcc)[:2]] == [
        ("Kick-off", "10:30"),
        ("Stand-up", "10:30"),
    ]
    rcc.error("invalid_argument", "update_event", start="14:00", **series)
    rcc.data("delete_event", **series)
    assert march(rcc) == []


@pytest.mark.parametrize("rule", [None, "FREQ=WEEKLY"])
def test_a_reminder_that_a_batch_names_three_ways_changes_once(rcc, rule):
    made = rcc.data("create_reminder", title="Café", due="tue 09:00", recurrence=rule)
    rcc.data("create_reminder", title="Eggs", due="tue 09:00")
    change = {"shift": "+1h", "append_notes": "Oat"}
    batch = {"ids": ["Café", "cafe", made["id"], "Eggs"], "set": change, "idempotency_key": "once"}
    for _ in range(2):
        results = rcc.data("update_reminders", **batch)
        assert [each["item"]["due"] for each in results] == ["Tue 2027-03-02 10:00"] * 4
        assert [rcc.data("get_reminder", id=each["item"]["id"])["notes"] for each in results] == ["Oat"] * 4
    assert "unchanged" in [each["code"] for each in results[1]["warnings"]]


@pytest.mark.parametrize(
    ("scope", "hours"),
    [("this_occurrence", [10, 11, 10]), ("this_and_future", [10, 11, 11]), ("all", [11, 11, 11])],
)
def test_an_event_that_a_batch_names_by_locator_and_by_title_moves_once(world, rcc, scope, hours):
    weekly_sync(world)
    change = {"shift": "+1h", "on": "2027-03-08"}
    rcc.data("update_events", ids=[on(rcc, 8), "sync", "SYNC"], set=change, recurrence_scope=scope)
    assert [int(each[6:8]) for each in starts(rcc)[:3]] == hours


def test_a_batch_deletes_every_occurrence_that_it_names_even_the_last(world, rcc):
    weekly_sync(world)
    rcc.data("delete_events", ids=[row["locator"] for row in march(rcc)], recurrence_scope="this_occurrence")
    assert march(rcc) == []


def test_a_series_that_is_timed_on_the_night_of_a_clock_change_is_right_on_the_others(rcc):
    def later_ends():
        return {row["end_local"][11:16] for row in march(rcc)[1:]}

    night = {"start": "2027-03-27T22:00", "end": "2027-03-28T06:00"}
    rcc.data("create_event", title="Night shift", recurrence="FREQ=DAILY;COUNT=3", **night)
    assert later_ends() == {"06:00"}
    rcc.data("update_event", locator=on(rcc, 27), end="2027-03-28T05:00", recurrence_scope="all")
    assert later_ends() == {"05:00"}


def test_an_end_past_midnight_is_refused_with_the_day_to_write(rcc):
    error = rcc.error("invalid_datetime", "create_event", title="Party", start="fri 23:00", end="01:00")
    assert "'2027-03-06 01:00'" in error["message"]
    made = rcc.data("create_event", title="Party", start="fri 23:00", end="2027-03-06 01:00")
    assert made["end_local"] == "2027-03-06T01:00:00+01:00"


def test_if_free_writes_nothing_when_something_is_in_the_way(world, rcc):
    private = world.store.add_calendar("Private")
    world.store.put(world.event(world.work, "Dentist", "2027-03-11T10:00"))
    world.store.put(world.event(private, "Secret", "2027-03-05T10:00"))
    world.configure('hidden_calendars = ["Private"]')
    made = rcc.data("create_event", title="Sync", start="2027-03-11T11:00", if_free=True)
    assert (
        "'Dentist' (10:00-11:00)"
        in rcc.error("conflict", "update_event", id=made["id"], shift="-30m", if_free=True)["message"]
    )
    weekly = {"title": "Swim", "start": "thu 10:30", "recurrence": "FREQ=WEEKLY;COUNT=3", "if_free": True}
    assert "2027-03-11" in rcc.error("conflict", "create_event", **weekly)["message"]
    assert "Secret" not in str(
        rcc.error("conflict", "create_event", title="Day off", start="friday", if_free=True)
    )
    assert starts(rcc) == ["03-11 10:00", "03-11 11:00"]
    rcc.data("create_event", except_dates=["2027-03-11"], **weekly)


def test_a_timetable_without_the_break_is_one_write(rcc):
    lecture = {
        "title": "Lecture",
        "start": "2027-03-02T10:00",
        "recurrence": "FREQ=WEEKLY;BYDAY=TU,TH;COUNT=8",
    }
    made = rcc.reply("create_event", except_dates=["2027-03-02", "2027-03-15/2027-03-19"], **lecture)
    assert made["warnings"] == []
    assert starts(rcc) == [f"03-{day:02} 10:00" for day in (4, 9, 11, 23, 25)]
    rcc.data("undo")
    assert march(rcc) == []
    rcc.error("invalid_argument", "create_event", except_dates=["2027-03-01/2027-04-01"], **lecture)
    assert codes(rcc.reply("create_event", except_dates=["2027-03-03"], **lecture)) == ["no_such_dates"]


def test_reminders_are_postponed_and_deleted_by_ids(world, rcc):
    world.store.put(*(world.reminder(world.tasks, title, "2027-02-20") for title in ("Milk", "Eggs")))
    before = seen(rcc)
    rcc.data("update_reminders", ids=["Milk", "Eggs"], set='{"due": "friday"}')
    assert [row["due"] for row in rcc.data("list_reminders")] == ["2027-03-05"] * 2
    rcc.data("delete_reminders", ids=["Milk", "Eggs"])
    assert rcc.data("list_reminders") == []
    rcc.data("undo"), rcc.data("undo")
    assert seen(rcc) == before
    twice = ["Milk", rcc.data("get_reminder", id="Milk")["id"]]
    rcc.data("update_reminders", ids=twice, set={"shift": "+1d"})
    assert rcc.data("get_reminder", id="Milk")["due"] == "2027-02-21"
    rcc.error("invalid_argument", "update_reminders", ids=["Milk"], items=[{"id": "Eggs", "title": "x"}])
    rcc.error("invalid_argument", "update_reminders", ids=["Milk"], set={"id": "Eggs", "title": "x"})


def test_a_title_that_nearly_matches_gives_candidates_and_writes_nothing(world, rcc):
    world.store.put(
        world.reminder(world.tasks, "Send the weekly report"), world.reminder(world.tasks, "Milk")
    )
    world.store.put(world.event(world.work, "Design review", "2027-03-02T15:00"))
    before = seen(rcc)
    error = rcc.error("not_found", "complete_reminder", id="weekly report")
    assert [row["title"] for row in error["candidates"]] == ["Send the weekly report"]
    error = rcc.error("not_found", "delete_event", id="review", on="tomorrow")
    assert [row["title"] for row in error["candidates"]] == ["Design review"]
    assert seen(rcc) == before


def test_free_time_at_the_weekend_looks_at_the_weekend(rcc):
    found = str(rcc.data("find_free_time", window="this_weekend"))
    assert "2027-03-06" in found and "2027-03-07" in found


def test_an_alarm_is_added_without_reading_the_others(world, rcc):
    weekly_sync(world, alarms=(Alarm(offset=-600),))
    rcc.data("update_event", locator=on(rcc, 8), add_alarms=[60, 10], recurrence_scope="all")
    assert [row["alarms"] for row in march(rcc, include_details=True)] == [[60, 10]] * 5
    rcc.data("create_reminder", title="Call", due="fri 10:00")
    assert rcc.data("update_reminder", id="Call", add_alarms=[15])["alarms"] == [15, 0]
