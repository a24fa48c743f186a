import json
import time
from datetime import date

import pytest
from msgspec.structs import replace

from rcc.automations.watching import keep_fresh
from rcc.changes.retention import last_look
from rcc.store.context import Context
from rcc.wire.records import Alarm, Timing
from tests.support.client import codes

DAY = 86_400


def standup(world, start="2027-03-02T09:00", rule="FREQ=DAILY", title="Stand-up", **fields):
    return world.event(world.work, title, start, rule=rule, **{"id": "standup", **fields})


def test_a_flight(world, changes):
    review = world.event(world.work, "Review", "2027-03-03T10:00", location="Room 1")
    lunch, milk = world.event(world.work, "Lunch", "2027-03-04T12:00"), world.reminder(world.tasks, "Milk")
    world.store.put(review, lunch, milk, standup(world))
    changes()
    world.store.put(
        replace(review, timing=world.timing("2027-03-05T14:00"), location=None, alarms=(Alarm(offset=-600),)),
        replace(milk, completed=True),
        standup(world, "2027-03-02T09:30"),
        world.event(world.work, "Offsite", "2027-03-10", "2027-03-11"),
    )
    world.store.remove(lunch.id)
    world.set_now("2027-03-01T20:00")
    work = {"calendar": "Work"}
    answer = changes()
    assert answer == {
        "added": [
            {"title": "Offsite", **work, "start": "Wed 2027-03-10", "end": "Thu 2027-03-11", "all_day": True}
        ],
        "changed": [
            {"title": "Stand-up", **work, "start": "Tue 2027-03-02 09:30", "end": "10:30"}
            | {
                "recurrence": "FREQ=DAILY",
                "occurrences": 29,
                "was": {"start": "Tue 2027-03-02 09:00", "end": "10:00"},
            },
            {"title": "Review", **work, "start": "Fri 2027-03-05 14:00", "end": "15:00", "edited": ["alarms"]}
            | {"was": {"start": "Wed 2027-03-03 10:00", "end": "11:00", "location": "Room 1"}},
            {"title": "Milk", "list": "Tasks", "completed": True, "was": {"completed": False}},
        ],
        "removed": [{"title": "Lunch", **work, "start": "Thu 2027-03-04 12:00", "end": "13:00"}],
    }
    assert changes() == changes(since="13 hours ago") == changes(since="monday") == answer
    assert changes.titles(lists=["Tasks"]) == {"changed": ["Milk"]}
    assert changes.titles(calendars=["Work"], from_="2027-03-03", to="2027-03-03") == {
        "changed": ["Stand-up", "Review"]
    }
    moved = changes.reply()["data"]["changed"][1]["id"]
    assert changes.client.data("get_event", id=moved)["title"] == "Review"
    screen = world.run("changes").stdout
    assert all(text in screen for text in ("Offsite", "Lunch", "Milk", "Room 1", "alarms", "29"))
    assert len(json.loads(world.run("call", "list_changes").stdout)["data"]["changed"]) == 3
    world.set_now("2027-03-02T08:00")
    assert changes() == {}
    assert changes.titles(since="9:00")["removed"] == ["Lunch"]
    changes.client.error("invalid_datetime", "list_changes", since="tomorrow")


def test_with_no_baseline_the_stamps_answer(world, changes):
    now = int(time.time()) + 5
    world.set_now(now)
    day = f"{date.fromtimestamp(now + 3 * DAY)}T10:00"
    world.store.put(
        world.event(world.work, "New", day), world.event(world.work, "Edited", day, created=now - 9 * DAY)
    )
    reply = changes.reply()
    assert (codes(reply), reply["data"]["baseline"]) == (["no_baseline"], None)
    assert [row["title"] for row in reply["data"]["added"]] == ["New"]
    assert [(row["title"], row["was"]) for row in reply["data"]["changed"]] == [("Edited", {})]
    again = changes.reply()
    assert (codes(again), again["data"]["baseline"], again["data"]["added"]) == ([], reply["as_of"], [])
    assert changes.titles(since=reply["data"]["since"]) == {"added": ["New"], "changed": ["Edited"]}


@pytest.mark.parametrize(
    ("edit", "group", "start", "occurrences"),
    [
        ({"rule": "FREQ=DAILY;COUNT=8"}, "removed", "Wed 2027-03-10 09:00", 21),
        ({"rule": "FREQ=WEEKLY"}, "changed", "Tue 2027-03-02 09:00", 29),
        ({"rule": None}, "changed", "Tue 2027-03-02 09:00", None),
        ({"start": "2027-03-02"}, "changed", "Tue 2027-03-02", 29),
        ({"start": "2027-11-02T09:00"}, "changed", "Tue 2027-11-02 09:00", 29),
    ],
)
def test_an_edit_to_a_series_is_one_row(world, changes, edit, group, start, occurrences):
    world.store.put(standup(world))
    changes()
    world.store.put(standup(world, **edit))
    answer = changes()
    assert {
        name: [(row["start"], row.get("occurrences")) for row in rows] for name, rows in answer.items()
    } == {group: [(start, occurrences)]}
    assert changes() == answer


def test_a_series_in_a_new_zone_is_listed_where_its_times_differ(world, changes):
    world.store.put(standup(world, rule="FREQ=WEEKLY"))
    changes()
    world.store.put(standup(world, "2027-03-02T03:00", "FREQ=WEEKLY", zone="America/New_York"))
    (row,) = changes()["changed"]  # New York's clocks go forward two weeks before Berlin's
    assert (row["start"], row["was"]["start"]) == ("Tue 2027-03-16 08:00", "Tue 2027-03-16 09:00")
    assert row["occurrences"] == 2


@pytest.mark.parametrize("scope", ["all", "this_and_future"])
def test_exceptions_that_follow_a_series_are_not_listed(world, changes, scope):
    world.store.put(standup(world))
    world.store.cancel("standup", "20270312T080000Z")
    world.store.put(standup(world, "2027-03-11T15:00", None, slot="20270311T080000Z", detached=True))
    changes()
    target = {"id": "Stand-up", "on": "2027-03-09", "recurrence_scope": scope}
    changes.client.data("update_event", **target, start="2027-03-09T10:00")
    assert changes.titles() == {"changed": ["Stand-up"]}


def test_time_travel_and_renaming_are_no_change(world, changes):
    floating = Timing(start=world.at("2027-03-20T07:00"), end=world.at("2027-03-20T08:00"))
    world.store.put(
        standup(world),
        standup(world, "2027-03-02", "FREQ=WEEKLY", "Bins", id="bins"),
        replace(standup(world, id="run"), timing=floating),
        world.event(world.work, "Soon past", "2027-03-01T10:00"),
        world.event(world.work, "Not yet watched", "2027-07-10T10:00"),
        world.reminder(world.tasks, "Rent", "2027-03-20"),
    )
    since = changes.reply()["as_of"]
    world.store.rename_calendar(world.work, "Office")
    if world.on_eventkit:
        world.store.resync()
    for zone, now in [("Asia/Tokyo", "2027-03-03T08:00"), ("America/Los_Angeles", "2027-03-25T08:00")]:
        world.set_zone(zone)
        world.set_now(now)
        assert changes(since=since, from_="2027-03-01", to="2027-07-20") == {}


@pytest.mark.helpers("folder")
def test_an_unreadable_file_is_no_change(world, changes):
    world.store.put(world.event(world.work, "Unseen at first", "2027-03-03T10:00", created=1e9, modified=1e9))
    (path,) = world.store.path.rglob("*.ics")
    whole = path.read_bytes()
    for content in (b"torn", whole, b"torn", whole[:60], whole):
        path.write_bytes(content)
        assert changes() == {}, content
        assert ("unreadable" in codes(changes.reply())) == (content != whole)
    path.with_name("broken.ics").write_bytes(b"torn")  # a lasting fault does not cover up a removal
    changes()
    path.unlink()
    assert changes.titles() == {"removed": ["Unseen at first"]}


@pytest.mark.helpers("swift")
def test_lost_access_or_a_lost_account_is_no_change_but_a_deleted_calendar_is(world, changes):
    away, club = world.store.add_calendar("Away", account="Exchange"), world.store.add_calendar("Club")
    world.store.put(*(world.event(each, "Meet", "2027-03-03T10:00") for each in (away, club)))
    world.store.put(world.reminder(world.tasks, "Milk"))
    changes()
    world.store.set_access(reminder="denied")
    world.store.remove_calendar(away)
    assert (changes(), codes(changes.reply())) == ({}, ["permission_denied"])
    world.store.set_access(reminder="full")
    world.store.remove_calendar(club)
    assert [[row["calendar"] for row in rows] for rows in changes().values()] == [["Club"]]


def test_hidden_calendars_never_enter_and_are_erased(world, changes):
    never, later = world.store.add_calendar("Never"), world.store.add_calendar("Later")
    therapy = world.event(later, "Therapy", "2027-03-03T10:00")
    world.store.put(
        world.event(never, "Lawyer", "2027-03-03T12:00"), therapy, standup(world, notes="Passcode")
    )
    world.configure('read_only = true\nhidden_calendars = ["Never"]')
    changes()
    world.store.put(
        replace(therapy, title="Therapy, again"), world.event(never, "Lawyer", "2027-03-04T12:00")
    )
    assert changes.titles() == {"changed": ["Therapy, again"]}
    assert b"Therapy" in changes.stored()
    world.configure('hidden_calendars = ["Never", "Later"]')
    assert world.run("automations", "run").returncode == 0
    assert not any(text in changes.stored() for text in (b"Therapy", b"Lawyer", b"Passcode"))
    assert changes() == {}


@pytest.mark.helpers("folder")
def test_the_tick_keeps_it_fresh_until_it_lapses(world, changes):
    def tick(when):
        world.set_now(when)
        done = world.run("automations", "run")
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")  # cron would mail any output
        return b"Stand-up" in changes.stored()

    world.store.put(standup(world))
    changes.client.data("preview_automation", trigger="changes")
    assert not tick("2027-03-01T08:00")
    changes()
    world.store.put(standup(world, "2027-03-02T10:00"))
    tick("2027-03-01T12:00")
    world.store.put(standup(world, "2027-03-02T11:00"))
    tick("2027-03-01T14:00")
    data = changes.reply(since="13:00")["data"]
    assert (data["baseline"][11:16], data["changed"][0]["was"]["end"]) == ("14:00", "11:00")
    assert changes(since="11:00")["changed"][0]["was"]["end"] == "10:00"
    assert tick("2027-03-31T08:00")
    assert not tick("2027-04-01T08:00")


@pytest.mark.helpers("folder")
def test_many_changes_give_a_short_reply_that_counts_the_rest(world, changes):
    events = [world.event(world.work, f"Planning meeting {n}", "2027-03-03T10:00") for n in range(80)]
    world.store.put(*events)
    changes()
    world.store.put(*(replace(each, timing=world.timing("2027-03-04T10:00")) for each in events))
    reply = changes.reply()
    assert len(json.dumps(reply)) < 7000
    assert "50 changed" in reply["warnings"][0]["message"]


@pytest.mark.helpers("swift")
def test_a_look_loads_nothing_lazily_for_unchanged_items(world, changes):
    world.store.put(standup(world, notes="Agenda"), world.reminder(world.tasks, "Milk", notes="Oat"))
    world.store.put(
        *(world.event(world.work, "Meet", f"2027-03-{n}T10:00", notes="x") for n in range(10, 30))
    )
    world.run("call", "list_changes")
    assert world.store.stats()["lazy_loads"] > 20
    world.run("call", "list_changes")
    assert world.store.stats()["lazy_loads"] == 0


def test_a_rule_announces_each_change_once(world, rules, monkeypatch):
    review = world.event(world.work, "Review", "2027-03-03T10:00")
    world.store.put(review)
    rules.add("changes", every_minutes=60)
    rules.tick("2027-03-01T09:00")
    world.store.put(
        replace(review, timing=world.timing("2027-03-04T11:00")), world.event(world.work, "Far", "2027-03-20")
    )
    assert rules.titles("changes", id="changes") == ["Review (moved from Wed 3 Mar 10:00)"]
    with monkeypatch.context() as patch:
        patch.setattr("rcc.automations.runner._send", lambda *_: "failed")
        rules.tick("2027-03-01T10:00")
    rules.tick("2027-03-01T11:00")
    rules.tick("2027-03-01T12:00")
    world.store.remove(review.id)
    rules.tick("2027-03-01T13:00")
    rules.tick("2027-03-19T13:00")
    assert [body for _, body in rules.banners] == [
        "1 change\nThu 4 Mar 11:00 Review (moved from Wed 3 Mar 10:00)",
        "1 change\nThu 4 Mar 11:00 Review (removed)",
    ]


def test_a_rule_goes_on_after_a_run_under_a_wrong_clock(world, rules):
    world.add_defaults()
    rules.add("changes", every_minutes=60)
    for when in ("2031-01-01T09:00", "2027-03-01T09:00", "2027-03-01T10:00"):
        rules.tick(when)
        keep_fresh(Context(rules.runtime), unless_after=last_look(rules.runtime.database))
    world.store.put(world.event(world.work, "Review", "2027-03-03T10:00"))
    rules.tick("2027-03-01T11:00")
    rules.tick("2027-03-01T12:00")
    assert [body for _, body in rules.banners] == ["1 change\nWed 3 Mar 10:00 Review (added)"]
