import pytest

from rcc.store.context import Context
from rcc.store.lookup import fetch_reminder
from rcc.wire.records import Alarm, Due
from tests.support.client import codes
from tests.support.samples import STAMPS, seen, without

HOME = {"title": "Home", "trigger": "arrive", "latitude": 52.5, "longitude": 13.4, "radius_meters": 150.0}


def titles(rcc, tool="list_reminders", **arguments):
    return [row["title"] for row in rcc.everything(tool, **arguments)]


@pytest.mark.usefixtures("with_getters")
def test_rows_come_soonest_first_and_undated_last(world, rcc):
    world.store.put(
        world.reminder(world.tasks, "Undated"),
        world.reminder(world.tasks, "Timed", "2027-03-02T09:00", priority=3),
        world.reminder(world.tasks, "Late", "2027-02-27"),
        world.reminder(
            world.tasks, "Done", "2027-02-01", completed=True, completed_at=world.at("2027-02-02T12:00")
        ),
    )
    late, timed, undated = (without(row, "id", "version", "list") for row in rcc.data("list_reminders"))
    assert late == {
        "title": "Late",
        "due": "2027-02-27",
        "granularity": "date",
        "weekday": "Saturday",
        "overdue": True,
    }
    assert (timed["due"], timed["granularity"], timed["priority"]) == (
        "2027-03-02T09:00:00+01:00",
        "datetime",
        "high",
    )
    assert undated == {"title": "Undated"}
    assert titles(rcc, completion="any", limit=1) == ["Done", "Late", "Timed", "Undated"]
    (done,) = rcc.data("list_reminders", completion="completed")
    assert (done["completed"], done["completed_at"], "overdue" in done) == (
        True,
        "2027-02-02T12:00:00+01:00",
        False,
    )
    assert titles(rcc, due_from="2027-02-28", due_to="2027-03-02") == ["Timed"]
    assert titles(rcc, "search_reminders", text="ATE") == ["Late", "Undated"]
    assert rcc.data("list_reminder_lists")[0]["incomplete_count"] == 3


@pytest.mark.parametrize("zone", ["America/Sao_Paulo", "Europe/Amsterdam", "Asia/Taipei"])
def test_due_windows_follow_the_local_day(world, zone):
    world.set_zone(zone)
    world.set_now("2027-03-09T22:00")
    dues = ["2027-03-07", "2027-03-09", "2027-03-09T23:00", "2027-03-10", None]
    world.store.put(*(world.reminder(world.tasks, str(due), due) for due in dues))
    rcc = world.connect()
    assert titles(rcc, due_window="overdue") == dues[:1]
    assert titles(rcc, due_window="today") == dues[1:3]
    assert titles(rcc, due_window="overdue_or_today") == dues[:3]
    assert titles(rcc, due_window="tomorrow") == dues[3:4]
    world.set_now("2027-03-09T23:59")
    assert titles(rcc, due_window="overdue") == [dues[0], dues[2]]
    world.set_now("2027-03-10T00:00")
    assert [row.get("overdue", False) for row in rcc.data("list_reminders")] == [
        True,
        True,
        True,
        False,
        False,
    ]


def test_a_day_never_gains_a_time_or_an_alarm(world, rcc):
    world.add_defaults()
    made = rcc.data("create_reminder", title="R", due="2027-03-10")
    moved = rcc.data("update_reminder", id="R", due="2027-03-11")
    (batched,) = rcc.data("update_reminders", items=[{"id": "R", "due": "2027-03-12", "keep_time": True}])
    for row, due in ((made, "2027-03-10"), (moved, "2027-03-11"), (batched["item"], "2027-03-12")):
        assert (row["due"], row["granularity"], "alarms" in row) == (due, "date", False)


def test_a_timed_reminder_rings_once_and_its_alarm_follows(world, rcc):
    world.add_defaults()
    assert rcc.data("create_reminder", title="R", due="2027-03-10T16:00")["alarms"] == [0]
    assert rcc.data("update_reminder", id="R", title="S")["alarms"] == [0]
    earlier = rcc.reply("update_reminder", id="S", due="2027-03-05T08:00")
    assert (earlier["data"]["alarms"], codes(earlier)) == ([0], [])
    kept = rcc.data("update_reminder", id="S", due="2027-03-30", keep_time=True)
    assert (kept["due"], kept["alarms"]) == ("2027-03-30T08:00:00+02:00", [0])
    rcc.error("invalid_datetime", "update_reminder", id="S", due="2027-03-28T02:30")
    day_only = rcc.data("update_reminder", id="S", due="2027-03-31", keep_time=False)
    assert (day_only["due"], "alarms" in day_only) == ("2027-03-31", False)
    assert rcc.data("update_reminder", id="S", due="2027-03-31T09:00")["alarms"] == [0]
    assert not {"due", "alarms"} & set(rcc.data("update_reminder", id="S", clear=["due"]))
    assert "alarms" not in rcc.data(
        "create_reminder", title="Silent", due="2027-03-10T16:00", clear=["alarms"]
    )
    assert "alarms" not in rcc.data("update_reminder", id="Silent", due="2027-03-11T16:00")


def test_another_apps_alarm_at_the_due_time_follows_too(world, rcc):
    alarms = (Alarm(at=world.at("2027-03-10T16:00")), Alarm(at=world.at("2027-03-09T09:00")))
    world.store.put(world.reminder(world.tasks, "R", "2027-03-10T16:00", alarms=alarms))
    moved = rcc.data("update_reminder", id="R", due="2027-03-12T17:00")
    assert moved["alarms"] == ["2027-03-11T10:00:00+01:00", "2027-03-12T17:00:00+01:00"]


def test_time_and_place_alarms_never_erase_each_other(world, rcc):
    world.add_defaults()
    rcc.reply("create_reminder", title="R", due="2027-03-10T16:00", alarms="15", place_alarm=HOME)
    assert rcc.data("update_reminder", id="R", alarms=[5])["place_alarm"] == HOME
    left = rcc.data("update_reminder", id="R", place_alarm=HOME | {"trigger": "leave"})
    assert (left["alarms"], left["place_alarm"]["trigger"]) == ([5], "leave")
    assert "place_alarm" in rcc.data("update_reminder", id="R", clear=["alarms"])
    assert "place_alarm" not in rcc.data("update_reminder", id="R", clear=["place_alarm"])


@pytest.mark.usefixtures("with_getters")
def test_each_field_can_be_changed_and_cleared(world, rcc):
    world.store.put(world.reminder(world.tasks, "R", "2027-03-08"))
    world.store.add_calendar("Other", holds=("reminder",))
    (row,) = rcc.data("list_reminders")
    changes = {
        "title": "S",
        "priority": "low",
        "notes": "n",
        "url": "https://example.com",
        "location": "Shop",
    }
    if world.on_eventkit:  # no account keeps it
        assert codes(rcc.reply("update_reminder", id="R", location=changes.pop("location"))) == [
            "not_as_requested"
        ]
    for name, value in (changes | {"recurrence": "FREQ=WEEKLY;BYDAY=MO", "list": "Other"}).items():
        before = rcc.data("get_reminder", id=row["id"])
        assert codes(rcc.reply("update_reminder", id=row["id"], **{name: value})) == []
        after = rcc.data("get_reminder", id=row["id"])
        assert after[name] == value
        if name == "url" and world.on_eventkit:
            before["notes"] += f"\n{value}"
        assert without(after, name, "is_recurring", *STAMPS) == without(before, name, "is_recurring", *STAMPS)
    rcc.error("invalid_argument", "update_reminder", id="S", clear=["due"])
    emptied = rcc.data(
        "update_reminder", id="S", clear=["due", "recurrence", "priority", "notes", "url", "location"]
    )
    assert without(emptied, *STAMPS) == {"id": row["id"], "title": "S", "list": "Other"}


def test_the_reminder_shown_is_the_one_completed(world, rcc):
    world.store.put(
        *(world.reminder(world.tasks, f"Old {n}", "2026-01-01", completed=True) for n in range(200))
    )
    world.store.put(
        *(world.reminder(world.tasks, title, f"2027-03-01T1{n}:00") for n, title in enumerate("abc"))
    )
    third = rcc.data("list_reminders", due_window="today")[2]
    world.store.put(world.reminder(world.tasks, "first", "2027-03-01T09:00"))
    assert rcc.data("complete_reminder", id=third["id"])["completed"]
    assert titles(rcc) == ["first", "a", "b"]
    world.connect().error("not_found", "complete_reminder", id="abcd2345")


def test_false_means_false(world, rcc):
    world.store.put(world.reminder(world.tasks, "R", completed=True, completed_at=world.now))
    rcc.error("invalid_argument", "complete_reminder", id="R", completed="maybe")
    assert "completed" not in rcc.data("complete_reminder", id="R", completed="false")
    rcc.reply("delete_reminder", id="R", dry_run="true")
    assert titles(rcc) == ["R"]
    assert rcc.data("delete_reminder", id="R")["deleted"]
    assert titles(rcc, completion="any") == []


def test_a_repeating_reminder_is_not_completed_twice_by_a_retry(world, rcc):
    world.store.put(world.reminder(world.tasks, "Pills", "2027-03-01", rule="FREQ=DAILY;COUNT=4"))
    first = rcc.reply("complete_reminder", id="Pills")
    done, following = first["data"], first["data"]["next"]
    assert (done["due"], done["completed"], following["due"], codes(first)) == (
        "2027-03-01",
        True,
        "2027-03-02",
        [],
    )
    again = world.connect().reply("complete_reminder", id=following["id"])
    assert (again["data"], again["operation_id"], codes(again)) == (done, first["operation_id"], ["replayed"])
    assert (
        rcc.data("complete_reminder", id="Pills", if_match=following["version"])["next"]["due"]
        == "2027-03-03"
    )
    world.set_now(world.now + 601)
    assert rcc.data("complete_reminder", id="Pills")["next"]["due"] == "2027-03-04"
    world.set_now(world.now + 601)
    assert "next" not in rcc.data("complete_reminder", id="Pills")
    assert (titles(rcc), len(titles(rcc, completion="completed"))) == ([], 4)


def test_dates_are_gregorian_whatever_the_locale(world, monkeypatch):
    world.add_defaults()
    world.set_zone("Asia/Bangkok")
    for locale in ("th_TH.UTF-8@calendar=buddhist", "en_AU.UTF-8", "de_DE.UTF-8", "en_US.UTF-8"):
        monkeypatch.setenv("LC_ALL", locale)
        rcc = world.connect()
        assert (
            rcc.data("create_reminder", title=locale, due="2027-08-10 15:00")["due"]
            == "2027-08-10T15:00:00+07:00"
        )
    rcc.error("invalid_datetime", "create_reminder", title="R", due="08/10/2027")
    assert codes(rcc.reply("create_reminder", title="R", due="2570-03-10")) == ["far_future"]


def test_a_timed_due_is_stored_with_its_zone_and_a_day_with_none(world):
    world.add_defaults()
    world.set_zone("America/Toronto")
    rcc = world.connect()
    rcc.reply(
        "create_reminders",
        items=[{"title": "a", "due": "2027-03-10T15:00"}, {"title": "b", "due": "2027-04-04"}],
    )
    world.set_zone("UTC")
    assert [row["due"] for row in rcc.data("list_reminders")] == ["2027-03-10T20:00:00+00:00", "2027-04-04"]


@pytest.mark.helpers("swift")
def test_a_refused_move_offers_a_copy(world, rcc):
    world.store.put(
        world.reminder(
            world.tasks, "R", "2027-03-08T09:00", rule="FREQ=WEEKLY", notes="n", alarms=(Alarm(offset=0),)
        )
    )
    world.store.refuse_moves(world.store.add_calendar("Family", holds=("reminder",)))
    (before,) = seen(rcc)
    message = rcc.error("unsupported", "update_reminder", id="R", list="Family")["message"]
    assert "copy_and_delete" in message and "tags" in message
    world.store.set_faults(save_error=5)
    assert "error" in rcc.envelope("update_reminder", id="R", list="Family", copy_and_delete=True)
    assert seen(rcc) == [before]
    world.store.set_faults()
    copied = rcc.reply("update_reminder", id="R", list="Family", copy_and_delete=True)
    assert (seen(rcc), codes(copied)) == (
        [before | {"list": "Family", "id": copied["data"]["id"]}],
        ["copied"],
    )
    rcc.reply("undo")
    assert seen(rcc) == [before]


def test_lists_are_created_once_renamed_and_deleted(world, rcc):
    world.add_defaults()
    made = rcc.data("create_reminder_list", title="Trips", color="red")
    assert without(made, "id") == {"title": "Trips", "source": "iCloud", "color": "#FF3B30", "writable": True}
    again = rcc.reply("create_reminder_list", title="trips", source="icloud")
    assert (again["data"], codes(again)) == (made, ["duplicate"])
    assert rcc.data("update_reminder_list", list="Trips", title="Travel", color="#00ff00") == made | {
        "title": "Travel",
        "color": "#00FF00",
    }
    rcc.error("conflict", "update_reminder_list", list="Travel", title="Tasks")
    rcc.reply("create_reminder", title="Pack", list=made["id"])
    assert "delete_items" in rcc.error("invalid_argument", "delete_reminder_list", list="Travel")["message"]
    assert rcc.data("delete_reminder_list", list="Travel", delete_items=True)["reminder_count"] == 1
    assert (titles(rcc), [row["title"] for row in rcc.data("list_reminder_lists")]) == ([], ["Tasks"])
    rcc.reply("create_calendar", title="Trips")
    assert [row["title"] for row in rcc.data("list_calendars")] == ["Trips", "Work"]
    rcc.error("not_found", "create_calendar", title="X", source="Nowhere")


def test_a_list_that_holds_events_too_is_not_deleted(world, rcc):
    world.store.add_calendar("Both", account="Local", holds=("event", "reminder"))
    rcc.error("unsupported", "delete_reminder_list", list="Both", delete_items=True)


def test_a_retry_is_known_after_an_edit_but_not_once_the_reminder_is_put_back(world, rcc):
    pills = world.reminder(world.tasks, "Pills", "2027-03-01", rule="FREQ=DAILY")
    world.store.put(pills)
    rcc.reply("complete_reminder", id="Pills")
    rcc.reply("update_reminder", id="Pills", notes="n")
    assert codes(rcc.reply("complete_reminder", id="Pills")) == ["replayed"]
    world.store.put(pills)
    assert codes(world.connect().reply("complete_reminder", id="Pills")) == []
    assert [row["due"] for row in rcc.data("list_reminders")] == ["2027-03-02"]


def test_a_dry_run_of_a_completion_shows_the_next_as_it_will_be(world, rcc):
    alarms = (Alarm(at=world.at("2027-02-01T09:00")),)
    world.store.put(world.reminder(world.tasks, "R", "2027-02-01T09:00", rule="FREQ=WEEKLY", alarms=alarms))
    preview = rcc.data("complete_reminder", id="R", dry_run=True)["next"]
    assert without(rcc.data("complete_reminder", id="R")["next"], *STAMPS) == without(preview, *STAMPS)


def test_a_zone_alone_keeps_the_instant_and_is_stored(world, rcc):
    world.store.put(world.reminder(world.tasks, "R", "2027-03-10T16:00", rule="FREQ=WEEKLY"))
    assert rcc.data("update_reminder", id="R", time_zone="America/New_York")["due"][11:16] == "16:00"
    assert rcc.data("complete_reminder", id="R")["next"]["due"] == "2027-03-17T15:00:00+01:00"


def test_a_start_date_of_its_own_outlives_changes_of_the_due(world):
    start = Due(at=world.at("2027-03-03"), day="2027-03-03")
    world.store.put(world.reminder(world.tasks, "R", start=start))
    rcc, ctx = world.connect(), Context(world.runtime())
    for change in ({"due": "2027-03-10"}, {"due": "2027-03-12"}, {"clear": ["due"]}):
        assert fetch_reminder(ctx, rcc.data("update_reminder", id="R", **change)["id"]).start == start
    assert (
        fetch_reminder(ctx, rcc.data("update_reminder", id="R", due="2027-03-02")["id"]).start.day
        == "2027-03-02"
    )
