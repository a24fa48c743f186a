"""`find_duplicates` names a copy to keep only if deleting the others loses nothing."""

import pytest
from msgspec.structs import replace

from rcc.store.lookup import fetch
from rcc.wire.records import Alarm, Extras
from tests.support.ics_text import calendar, event
from tests.support.people import invited

AT = "2027-03-02T10:00"


def test_the_copies_that_a_sync_left_go_in_two_calls(world, rcc):
    world.store.put(
        world.event(world.work, "Review", AT),
        world.event(world.work, "review", AT, notes="Agenda", location="Room 4"),
        world.event(world.work, "Review", AT, location="Room 4"),
        world.event(world.work, "Review", "2027-03-02T11:00"),
        *(world.event(world.work, "Sync", "2027-01-04T09:00", rule="FREQ=WEEKLY") for _ in range(2)),
    )
    reply = rcc.reply("find_duplicates")
    series, singles = reply["data"]
    assert [row["recurrence"] for row in series["items"]] == ["FREQ=WEEKLY"] * 2
    assert "differs" not in series
    assert (len(singles["items"]), set(singles["differs"])) == (3, {"title", "location", "notes"})
    assert rcc.everything("find_duplicates", limit=1) == reply["data"]
    rcc.data("delete_events", ids=reply["removable"], recurrence_scope="all")
    left = rcc.data("list_events", include_details=True)
    assert [(row["title"], row.get("notes")) for row in left] == [
        ("Sync", None),
        ("review", "Agenda"),
        ("Review", None),
    ]
    assert (left[1]["id"], rcc.data("find_duplicates")) == (singles["keep"], [])


@pytest.mark.parametrize(
    ("one", "other", "differs"),
    [
        ({"notes": "Pay 10"}, {"notes": "Pay 100"}, ["notes"]),
        ({"notes": "Agenda"}, {"alarms": (Alarm(offset=-600),)}, ["notes", "alarms"]),
        ({"status": "canceled"}, {}, ["status"]),
        ({"rule": "FREQ=DAILY;COUNT=9"}, {"rule": "FREQ=WEEKLY;COUNT=9"}, ["recurrence"]),
        ({"rule": "FREQ=DAILY;COUNT=9"}, {"notes": "Only here"}, ["notes"]),
    ],
)
def test_no_copy_is_kept_if_each_has_something_of_its_own(world, rcc, one, other, differs):
    world.store.put(*(world.event(world.work, "Review", AT, **fields) for fields in (one, other)))
    reply = rcc.reply("find_duplicates")
    (group,) = reply["data"]
    assert (group["differs"], "keep" in group, "removable" in reply) == (differs, False, False)


@pytest.mark.helpers("folder")
def test_a_copy_is_not_spare_if_its_file_holds_more_than_its_fields(world, rcc):
    world.store.put(world.event(world.work, "Other", AT))
    ticket = ["ATTACH:https://example.com/ticket.pdf", "CREATED:20270220T000000Z"]
    text = calendar(event("a", "Review", "0302T1000", *ticket), event("b", "Review", "0302T1000"))
    attached = rcc.data("import_ics", text=text, calendar="Work")["items"][0]["id"]
    (group,) = rcc.data("find_duplicates")
    assert (group["keep"], group["differs"]) == (attached, ["other_properties"])
    world.store.put(world.event(world.work, "Review", AT, notes="Agenda"))
    assert "removable" not in rcc.reply("find_duplicates")


def test_a_series_with_an_edited_occurrence_is_kept_but_not_one_with_a_cancelled_one(world, rcc):
    world.store.put(*(world.event(world.work, "Sync", AT, rule="FREQ=DAILY;COUNT=5") for _ in range(2)))
    edited = rcc.data("find_duplicates")[0]["items"][1]["id"]
    one = {"recurrence_scope": "this_occurrence"}
    rcc.data("update_event", id=f"{edited}@20270303T090000Z", notes="Minutes", **one)
    (group,) = rcc.data("find_duplicates")
    assert (group["keep"], group["differs"]) == (edited, ["exceptions"])
    rcc.data("delete_event", id=f"{edited}@20270304T090000Z", **one)
    assert "keep" not in rcc.data("find_duplicates")[0]


def test_other_calendars_count_only_on_request_and_hidden_ones_never(world):
    home, secret = world.store.add_calendar("Home"), world.store.add_calendar("Secret")
    world.store.put(
        world.event(home, "Review", AT),
        world.event(world.work, "Review", AT, **invited("accepted")),
        world.event(secret, "Review", AT),
    )
    world.configure('hidden_calendars = ["Secret"]\nread_only = true')
    rcc = world.connect()
    assert rcc.data("find_duplicates") == []
    reply = rcc.reply("find_duplicates", across_calendars=True)
    (group,) = reply["data"]
    ids = {row["calendar"]: row["id"] for row in group["items"]}
    assert (len(ids), group["keep"], reply["removable"]) == (2, ids["Work"], [ids["Home"]])


@pytest.mark.helpers("swift")
@pytest.mark.parametrize("unknown", ["parent", "tags", "flagged", "links"])
def test_no_reminder_is_spare_if_one_getter_is_missing(world, monkeypatch, unknown):
    def without_getter(*arguments, **options):
        return replace(fetch(*arguments, **options), extras=Extras(unknown=(unknown,)))

    monkeypatch.setattr("rcc.duplicates.fetch", without_getter)
    world.store.put(world.reminder(world.tasks, "Milk"), world.reminder(world.tasks, "Milk", priority=1))
    (group,) = world.connect().data("find_duplicates", kind="reminder")
    assert "keep" not in group


@pytest.mark.usefixtures("with_getters")
def test_open_reminders_with_one_title_and_due(world, rcc):
    world.store.put(
        world.reminder(world.tasks, "Milk"),
        world.reminder(world.tasks, "Milk", priority=1),
        world.reminder(world.tasks, "Milk", completed=True),
        world.reminder(world.tasks, "Milk", "2027-03-05"),
    )
    (group,) = rcc.data("find_duplicates", kind="reminder")
    assert {row["id"] == group["keep"]: row.get("priority") for row in group["items"]} == {
        True: "high",
        False: None,
    }
    rcc.error("invalid_argument", "find_duplicates", kind="reminder", calendars="Work")
