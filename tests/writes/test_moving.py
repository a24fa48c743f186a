"""Moving an item keeps what the caller did not name: its time of day, alarms and later occurrences."""

import pytest

from rcc.wire.records import Alarm, Due
from tests.support.client import codes
from tests.support.samples import march, on, seen, starts, weekly_sync


@pytest.fixture
def rcc(world):
    world.add_defaults()
    return world.connect()


def dues(rcc, name, times):
    """Complete a repeating reminder several times, and return where it went each time."""
    found, version = [], None
    for _ in range(times):
        following = rcc.data("complete_reminder", id=name, if_match=version)["next"]
        found.append(following["due"][:16])
        version = following["version"]
    return found


def open_reminders(rcc):
    return [(row["due"][:16], row.get("is_recurring", False)) for row in rcc.data("list_reminders")]


def test_a_day_keeps_an_events_time_length_and_alarms(rcc):
    made = rcc.data(
        "create_event", title="Review", start="2027-03-02T11:00", end="2027-03-02T11:45", alarms=[15]
    )
    reply = rcc.reply("update_event", id=made["id"], start="2027-04-02")
    row = reply["data"]
    assert (row["start_local"], row["end_local"]) == (
        "2027-04-02T11:00:00+02:00",
        "2027-04-02T11:45:00+02:00",
    )
    assert (row["alarms"], reply["warnings"]) == ([15], [])


@pytest.mark.parametrize(
    ("days", "times"),
    [
        ({"start": "2027-03-12"}, ("03-12T09:00", "03-13T17:00")),
        ({"end": "2027-03-05"}, ("03-02T09:00", "03-05T17:00")),
        ({"start": "2027-03-12", "end": "2027-03-14"}, ("03-12T09:00", "03-14T17:00")),
        ({"start": "2027-03-12T10:00", "end": "2027-03-14"}, ("03-12T10:00", "03-14T17:00")),
    ],
)
def test_days_keep_the_times_of_a_long_event(rcc, days, times):
    made = rcc.data("create_event", title="Conference", start="2027-03-02T09:00", end="2027-03-03T17:00")
    row = rcc.data("update_event", id=made["id"], **days)
    assert (row["start_local"][5:16], row["end_local"][5:16]) == times


def test_a_day_keeps_the_time_in_the_events_own_zone(rcc):
    made = rcc.data("create_event", title="Call", start="2027-03-09T09:00", time_zone="America/New_York")
    row = rcc.data("update_event", id=made["id"], start="2027-03-16")  # only New York is on summer time
    assert row["start_in_time_zone"] == "2027-03-16T09:00:00-04:00"


def test_a_day_moves_a_whole_series_at_its_time(world, rcc):
    weekly_sync(world)
    rcc.data("update_event", locator=on(rcc, 8), start="2027-03-09", recurrence_scope="all")
    assert starts(rcc) == [f"03-{day:02} 10:00" for day in (2, 9, 16, 23, 30)]


def test_an_all_day_event_is_free_and_busy_again_with_a_time(rcc):
    made = rcc.data("create_event", title="Visit", start="2027-03-02T11:00", alarms=[15])
    day = rcc.reply("update_event", id=made["id"], start="2027-03-05", keep_time=False)
    assert (day["data"]["start_date"], day["data"]["availability"]) == ("2027-03-05", "free")
    assert (day["data"]["alarms"], day["warnings"]) == ([-645], [])  # still at 10:45
    timed = rcc.data("update_event", id=made["id"], start="2027-03-05T11:00")
    assert (timed["availability"], timed["alarms"]) == ("busy", [15])


def test_a_hotel_stay_blocks_no_time_unless_asked(rcc):
    stay = {"start": "2027-03-02", "end": "2027-03-04"}
    assert rcc.data("create_event", title="Hotel", **stay)["availability"] == "free"
    assert rcc.reply("create_event", title="Talk", start="2027-03-03T10:00")["warnings"] == []
    rcc.data("create_event", title="Away", availability="busy", **stay)
    assert codes(rcc.reply("create_event", title="Lunch", start="2027-03-03T12:00")) == ["overlap"]


def test_a_day_keeps_a_reminders_time_and_alarm(rcc):
    rcc.data("create_reminder", title="Call", due="2027-03-02T09:30")
    row = rcc.data("update_reminder", id="Call", due="2027-03-05")
    assert (row["due"], row["alarms"]) == ("2027-03-05T09:30:00+01:00", [0])
    row = rcc.data("update_reminder", id="Call", due="2027-03-06", keep_time=False)
    assert (row["due"], row.get("alarms")) == ("2027-03-06", None)


def test_alarms_at_fixed_times_move_with_the_item(world, rcc):
    fixed = ["2027-03-01T20:00"]
    event = rcc.data("create_event", title="Flight", start="2027-03-02T11:00", alarms=fixed)
    moved = rcc.reply("update_event", id=event["id"], start="2027-04-02T12:00")
    assert (moved["data"]["alarms"], moved["warnings"]) == (["2027-04-01T21:00:00+02:00"], [])
    rcc.data("create_reminder", title="Pack", due="2027-03-02", alarms=fixed)
    assert rcc.data("update_reminder", id="Pack", due="2027-03-09")["alarms"] == ["2027-03-08T20:00:00+01:00"]
    weekly_sync(world, alarms=(Alarm(at=world.at("2027-03-01T09:00")),))
    series = rcc.data("update_event", locator=on(rcc, 1), start="2027-03-01T14:00", recurrence_scope="all")
    assert series["alarms"] == ["2027-03-01T13:00:00+01:00"]
    later = rcc.data(
        "update_event", locator=on(rcc, 15), start="2027-03-16", recurrence_scope="this_occurrence"
    )
    assert later["alarms"] == series["alarms"]  # it was set for the first one


@pytest.mark.helpers("folder")
def test_a_start_date_from_another_app_survives_an_earlier_due(world, rcc):
    start = Due(at=world.at("2027-03-17"), day="2027-03-17")
    world.store.put(world.reminder(world.tasks, "Essay", "2027-03-20", start=start))
    rcc.data("update_reminder", id="Essay", due="2027-03-10")
    (file,) = world.store.path.rglob("*.ics")
    assert "DTSTART;VALUE=DATE:20270307" in file.read_text()


@pytest.mark.parametrize(
    ("due", "rule", "moved", "following"),
    [
        ("2027-04-01", "FREQ=MONTHLY", "2027-04-03", ["2027-05-01", "2027-06-01"]),
        ("2027-03-01T09:00", "FREQ=WEEKLY", "2027-03-05", ["2027-03-08T09:00", "2027-03-15T09:00"]),
        ("2027-02-15", "FREQ=WEEKLY;COUNT=5", "2027-03-05", ["2027-03-08", "2027-03-15"]),
        ("2027-03-01", "FREQ=DAILY", "2027-03-03", ["2027-03-04", "2027-03-05"]),
    ],
)
def test_postponing_one_occurrence_leaves_the_later_days(rcc, due, rule, moved, following):
    rcc.data("create_reminder", title="Rent", due=due, recurrence=rule)
    reply = rcc.reply("update_reminder", id="Rent", due=moved)
    passes_some = due in ("2027-02-15", "2027-03-01")
    assert (reply["data"]["due"][:10], codes(reply)) == (moved, ["occurrences_skipped"] * passes_some)
    assert dues(rcc, "Rent", 2) == following


@pytest.mark.parametrize(
    ("due", "rule", "moved", "following"),
    [
        ("2027-03-01T09:00", "FREQ=DAILY", "2027-03-01T10:00", "2027-03-02T09:00"),
        ("2027-04-01", "FREQ=MONTHLY", "2027-03-30", "2027-05-01"),
        ("2027-03-04", "FREQ=DAILY;INTERVAL=3", "2027-03-05", "2027-03-07"),
        ("2027-03-04", "FREQ=YEARLY", "2027-03-05", "2028-03-04"),
    ],
)
@pytest.mark.parametrize("named_by", ["id", "title"])
def test_an_occurrence_that_no_rule_can_move_becomes_a_reminder(rcc, due, rule, moved, following, named_by):
    name = rcc.data("create_reminder", title="Pill", due=due, recurrence=rule)[named_by]
    reply = rcc.reply("update_reminder", id=name, due=moved)
    assert (codes(reply), reply["data"]["next"]["due"][:16]) == (["occurrence_moved"], following)
    assert codes(rcc.reply("update_reminder", id=name, due=moved)) == ["unchanged"]
    assert open_reminders(rcc) == [(moved, False), (following, True)]
    assert rcc.data("complete_reminder", id=name)["due"][:16] == moved
    assert codes(rcc.reply("complete_reminder", id=name)) == ["unchanged"]
    assert open_reminders(rcc) == [(following, True)]


@pytest.mark.parametrize("moved", ["2027-03-05", "2027-03-01T10:00"])
def test_moving_an_occurrence_is_undone(rcc, moved):
    rcc.data("create_reminder", title="Report", due="2027-03-01T09:00", recurrence="FREQ=WEEKLY;COUNT=4")
    before = seen(rcc)
    rcc.data("update_reminder", id="Report", due=moved)
    assert rcc.reply("undo")["warnings"] == []
    assert seen(rcc) == before


def test_the_scope_all_moves_the_schedule(rcc):
    rcc.data("create_reminder", title="Rent", due="2027-04-01", recurrence="FREQ=MONTHLY")
    rcc.data("update_reminder", id="Rent", due="2027-04-02")
    rcc.data("update_reminder", id="Rent", due="2027-05-31", recurrence_scope="all")
    assert dues(rcc, "Rent", 2) == ["2027-06-30", "2027-07-31"]
    rcc.data("create_reminder", title="Gym", due="2027-03-01", recurrence="FREQ=WEEKLY;BYDAY=MO,TH")
    error = rcc.error(
        "invalid_argument", "update_reminder", id="Gym", due="2027-03-02", recurrence_scope="all"
    )
    assert "recurrence" in error["message"]


@pytest.mark.parametrize(
    ("first", "rule", "following"),
    [
        ("2028-01-30", "FREQ=MONTHLY", ["2028-02-29", "2028-03-30"]),
        ("2029-01-31", "FREQ=MONTHLY", ["2029-02-28", "2029-03-31"]),
        ("2028-02-29", "FREQ=YEARLY", ["2029-02-28", "2030-02-28"]),
        ("2029-01-30", "FREQ=MONTHLY;BYMONTHDAY=30", ["2029-03-30", "2029-04-30"]),
    ],
)
def test_a_plain_rule_falls_on_the_last_day_of_a_shorter_month(rcc, first, rule, following):
    assert rcc.reply("create_reminder", title="Rent", due=first, recurrence=rule)["warnings"] == []
    assert dues(rcc, "Rent", 2) == following
    assert rcc.reply("create_event", title="Pay day", start=first, recurrence=rule)["warnings"] == []
    rows = rcc.data("list_events", from_=first, to=following[-1])
    assert [row["start_date"] for row in rows] == [first, *following]


def test_a_zones_offset_from_the_other_season_is_refused(rcc):
    event = {"title": "Call", "time_zone": "America/New_York"}
    message = rcc.error("invalid_datetime", "create_event", start="2027-07-01T09:00-05:00", **event)[
        "message"
    ]
    assert "09:00 or 10:00" in message
    rcc.error("invalid_datetime", "create_reminder", due="2028-01-10T09:00-04:00", **event)
    assert march(rcc) == []
    assert (
        rcc.data("create_event", start="2027-07-01T09:00-07:00", **event)["start"] == "2027-07-01T16:00:00Z"
    )
