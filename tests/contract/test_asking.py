"""Everyday questions, each answered by one small reply."""

import json
from datetime import date, timedelta

import pytest

from rcc.wire.records import Person
from tests.support.people import invited

HOSTED = {
    "organizer": Person(email="me@example.com", is_me=True),
    "attendees": (Person(name="Ben", email="ben@example.com"),),
}


def titles(rows):
    return [row["title"] for row in rows]


def test_a_brief_row_is_small(world, rcc):
    title, place = "Quarterly budget review", "Conference room 4B"
    assert (len(title), len(place)) == (23, 18)
    world.store.put(world.event(world.work, title, "2027-03-02T09:00", location=place, notes="Long"))
    (row,) = rcc.data("list_events", brief=True)
    times = {"start": "Tue 2027-03-02 09:00", "end": "10:00"}
    assert row == {"id": row["id"], "title": title, "calendar": "Work", **times, "location": place}
    assert len(json.dumps(row, separators=(",", ":"))) <= 160


@pytest.mark.parametrize("zone", [None, "America/New_York"])
def test_a_brief_rows_id_and_times_go_straight_to_a_write(world, rcc, zone):
    world.store.put(
        world.event(world.work, "Early", "2027-10-04T03:30"),
        world.event(world.work, "Tokyo", "2027-10-05T18:00", zone="Asia/Tokyo"),
        world.event(world.work, "To midnight", "2027-10-06T23:00"),
        world.event(world.work, "Seconds", "2027-10-07T10:00:30"),
        world.event(world.work, "Day", "2027-10-08"),
        world.event(world.work, "Days", "2027-10-09", "2027-10-11"),
        world.event(world.work, "Series", "2027-10-12T09:00", rule="FREQ=DAILY;COUNT=2"),
        world.event(world.work, "Twice", "2027-10-31T02:15+01:00", "2027-10-31T02:45+01:00"),
    )
    rows = rcc.data("list_events", from_="2027-10-01", to="2027-11-01", brief=True, time_zone=zone)
    assert len(rows) == 9
    items = [
        {name: row[name] for name in ("id", "start", "end") if name in row}
        | {"recurrence_scope": "this_occurrence"}
        for row in rows
    ]
    results = rcc.data("update_events", items=items)
    assert [[each["code"] for each in result["warnings"]] for result in results] == [["unchanged"]] * 9


@pytest.mark.usefixtures("with_getters")
def test_batches_by_ids_reply_in_brief_and_others_on_request(world, rcc):
    world.add_defaults()
    items = [{"title": "Rent", "due": "2027-03-02T09:00", "recurrence": "FREQ=WEEKLY"}, {"title": "Milk"}]
    first = rcc.data("create_reminders", items=items, brief=True, idempotency_key="k")
    rent, milk = (each["item"] for each in first)
    assert milk == {"id": milk["id"], "title": "Milk", "list": "Tasks"}
    assert (rent["due"], rent["is_recurring"]) == ("Tue 2027-03-02 09:00", True)
    assert "version" in rcc.data("create_reminders", items=items, idempotency_key="k")[0]["item"]
    (done,) = rcc.data("complete_reminders", ids=[rent["id"]], brief=True)
    assert done["item"]["next"]["due"] == "Tue 2027-03-09 09:00"
    assert "created" in rcc.data("delete_reminders", ids=[milk["id"]], brief=False, dry_run=True)[0]["item"]
    assert rcc.data("delete_reminders", ids=[milk["id"]]) == [{"item": milk | {"deleted": True}}]


def test_the_last_meeting_with_someone_however_long_ago(world, rcc):
    world.store.put(
        world.event(world.work, "Old", "2019-05-01T10:00", **invited("accepted", "Priya")),
        world.event(world.work, "Last", "2025-11-03T10:00", **invited("accepted", "Priya")),
        world.event(world.work, "Later today", "2027-03-01T10:00", **invited("accepted", "Priya")),
        world.event(world.work, "Other", "2027-02-01T10:00", **invited("accepted", "Ana")),
    )
    assert titles(rcc.data("search_events", attendee="priya", order="latest")) == ["Last", "Old"]
    assert titles(rcc.data("search_events", attendee="priya", order="latest", from_="2025-01-01")) == ["Last"]


@pytest.mark.parametrize("once", [False, True])
def test_latest_pages_are_the_earliest_ones_reversed(world, rcc, monkeypatch, once):
    monkeypatch.setattr("rcc.replies.latest._WINDOW_EVENTS", 12)
    days = [date(2026, 1, 1) + timedelta(n * 7) for n in range(20)]
    world.store.put(
        *(world.event(world.work, "Once", f"{day}T09:00") for day in days + days[:5]),
        world.event(world.work, "Daily", "2026-02-05T09:00", rule="FREQ=DAILY;COUNT=30"),
        world.event(world.work, "Long", "2025-12-01", "2026-04-01"),
        world.event(world.work, "Longer", "2025-11-01", "2026-04-01"),
    )
    year = {"window": "last_year", "brief": True}
    expected = rcc.everything("list_events", **year)[::-1]
    assert len(expected) == 57
    if once:
        last = next(row for row in expected if row["title"] == "Daily")
        expected = [row for row in expected if row["title"] != "Daily" or row is last]
    found = rcc.everything(
        "list_events", **year, order="latest", one_per_series=once, limit=1 + 3 * (not once)
    )
    assert [row["id"] for row in found] == [row["id"] for row in expected]


def test_each_series_once_with_its_rule(world, rcc):
    world.store.put(
        world.event(world.work, "Daily", "2027-01-04T09:00", rule="FREQ=DAILY"),
        world.event(world.work, "Weekly", "2027-01-05T09:30", rule="FREQ=WEEKLY"),
        world.event(world.work, "Once", "2027-03-03T12:00"),
        world.event(world.work, "Yearly", "2026-09-01", rule="FREQ=YEARLY"),
        world.event(world.work, "Ended", "2026-01-05T09:00", rule="FREQ=DAILY;COUNT=3"),
    )
    rcc.data("update_event", id="Weekly", on="2027-03-02", shift="+1h", recurrence_scope="this_occurrence")
    assert titles(rcc.everything("list_events", one_per_series=True, limit=1)) == ["Daily", "Weekly", "Once"]
    assert [
        (row["start"], row["recurrence"]) for row in rcc.data("list_events", only_recurring=True, brief=True)
    ] == [
        ("Mon 2027-03-01 09:00", "FREQ=DAILY"),
        ("Tue 2027-03-02 10:30", "FREQ=WEEKLY"),
        ("Wed 2027-09-01", "FREQ=YEARLY"),
    ]


def test_events_by_my_answer_and_role(world, rcc):
    world.store.put(
        world.event(world.work, "Focus", "2027-03-01T09:00"),
        world.event(world.work, "Mine", "2027-03-01T10:00", **HOSTED),
        world.event(world.work, "Yes", "2027-03-01T11:00", **invited("accepted")),
        world.event(world.work, "No", "2027-03-01T12:00", **invited("declined")),
        world.event(world.work, "Open", "2027-06-01T12:00", **invited("pending")),
    )
    for brief in (False, True):
        assert [(row.get("role"), row.get("my_status")) for row in rcc.data("list_events", brief=brief)] == [
            (None, None),
            ("host", None),
            ("guest", None),
            ("guest", "declined"),
        ]
    assert titles(rcc.data("list_events", my_status="pending")) == ["Open"]
    assert titles(rcc.data("list_events", role="own")) == ["Focus"]
    assert titles(rcc.data("list_events", role=["host", "guest"])) == ["Mine", "Yes", "No"]
    assert titles(rcc.data("list_events", role="guest", my_status="accepted")) == ["Yes"]


def test_what_was_finished_last_week(world, rcc):
    times = ["02-21T23:59", "02-22T00:00", "02-25T12:00", "02-25T12:00", "02-28T23:59", "03-01T00:00"]
    world.store.put(
        world.reminder(world.tasks, "Open", "2027-02-23"),
        world.reminder(world.tasks, "No date", completed=True),
        *(
            world.reminder(world.tasks, at, completed=True, completed_at=world.at(f"2027-{at}"))
            for at in times
        ),
    )
    for given in (
        {"completed_from": "last_week"},
        {"completed_from": "2027-02-22", "completed_to": "sunday"},
        {"completed_from": "2027-02-22", "completed_to": "yesterday"},
    ):
        assert titles(rcc.everything("list_reminders", **given, limit=1)) == times[4:0:-1]
    reply = rcc.reply("search_reminders", text="02-25", completed_to="today", limit=1, brief=True)
    assert (reply["pagination"]["total"], reply["data"][0]["completed_at"]) == (2, "Thu 2027-02-25 12:00")
    assert titles(rcc.data("list_reminders", completed_from="friday")) == times[:3:-1]
    rcc.error("invalid_datetime", "list_reminders", completed_from="today", completed_to="last_week")


def test_reminders_by_priority_and_with_no_date(world, rcc):
    world.store.put(
        *(world.reminder(world.tasks, f"P{n}", f"2027-03-0{n}", priority=n) for n in (1, 4, 5, 9)),
        world.reminder(world.tasks, "Someday"),
        world.reminder(world.tasks, "Done", priority=1, completed=True),
    )
    assert titles(rcc.data("list_reminders", priority="high")) == ["P1", "P4"]
    assert titles(rcc.data("list_reminders", priority=["low", "none"])) == ["P9", "Someday"]
    assert titles(rcc.data("list_reminders", due_window="none")) == ["Someday"]
    first = rcc.reply("list_reminders", limit=2)["pagination"]
    assert (
        first["total"] == rcc.reply("list_reminders", cursor=first["next_cursor"])["pagination"]["total"] == 5
    )
