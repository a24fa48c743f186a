"""Guards stop what they should and nothing else, and a dry run says what the real call would do."""

import pytest
from msgspec.structs import replace

from rcc.wire.records import Person
from tests.support.client import codes
from tests.support.samples import GUESTS, ME, march, seen, weekly_sync


@pytest.fixture
def rcc(world):
    world.add_defaults()
    return world.connect()


@pytest.mark.parametrize(("tool", "when"), [("create_event", "start"), ("create_reminder", "due")])
def test_only_an_item_with_every_given_field_is_a_duplicate(rcc, tool, when):
    def add(**fields):
        reply = rcc.reply(tool, title="Take pill", **{when: "2027-03-02T09:00"}, **fields)
        return reply["data"]["id"], [code for code in codes(reply) if code != "overlap"]

    first, _ = add(notes="Blue")
    assert add() == add(notes="Blue") == (first, ["duplicate"])
    for other in ({"notes": "Red"}, {"recurrence": "FREQ=DAILY;COUNT=3"}, {"alarms": [5]}):
        made, warnings = add(**other)
        assert made != first and warnings == ["similar"]
        assert add(**other) == (made, ["duplicate"])


def test_a_series_is_no_duplicate_of_the_shorter_rest_of_another(world, rcc):
    weekly_sync(world)
    rest = {"title": "Sync", "start": "2027-03-15T10:00", "end": "2027-03-15T10:30"}
    assert codes(rcc.reply("create_event", recurrence="FREQ=WEEKLY;COUNT=3", **rest)) == ["duplicate"]
    assert "similar" in codes(rcc.reply("create_event", recurrence="FREQ=WEEKLY;COUNT=5", **rest))


def test_a_new_series_is_checked_for_overlaps_for_a_year(world, rcc):
    for title, day in (("Dentist", "2027-03-09"), ("Exam", "2028-02-29"), ("Too late", "2028-03-14")):
        world.store.put(world.event(world.work, title, f"{day}T10:00"))
    (warning,) = rcc.reply("create_event", title="Swim", start="2027-03-02T10:30", recurrence="FREQ=WEEKLY")[
        "warnings"
    ]
    assert (
        warning["message"]
        == "It overlaps 'Dentist' (2027-03-09 10:00-11:00), 'Exam' (2028-02-29 10:00-11:00)."
    )


@pytest.mark.parametrize("outside", [{"location": "Room 2"}, {"url": "https://example.com/new"}])
def test_listing_an_event_again_is_enough_to_update_it(world, rcc, outside):
    event = world.event(world.work, "Review", "2027-03-02T10:00", location="Room 1", modified=1.0)
    world.store.put(event)
    (row,) = march(rcc, include_details=True)
    world.store.put(replace(event, modified=2.0, **outside))
    march(rcc)
    assert rcc.data("update_event", id=row["id"], title="Retro")["title"] == "Retro"


def test_a_meeting_with_guests_can_be_previewed_and_its_errors_come_first(world, rcc):
    world.store.put(
        world.event(world.work, "Board", "2027-03-02T10:00", attendees=(ME, *GUESTS), organizer=ME)
    )
    target = {"id": "Board", "on": "2027-03-02"}
    rcc.error("invalid_datetime", "update_event", start="banana", **target)
    preview = rcc.reply("update_event", start="2027-03-03", dry_run=True, **target)
    assert (preview["data"]["start_local"][:16], codes(preview)) == ("2027-03-03T10:00", ["has_guests"])
    assert (
        "notify_guests"
        in rcc.error("invalid_argument", "update_event", start="2027-03-03", **target)["message"]
    )
    refusal = rcc.error("invalid_argument", "delete_event", **target)["message"]
    assert ("undo cannot invite" in refusal) == world.on_eventkit
    limits = ["undo_limits"] if world.on_eventkit else []
    assert codes(rcc.reply("delete_event", dry_run=True, **target)) == ["has_guests", *limits]


@pytest.mark.parametrize(
    ("tool", "items"),
    [
        ("create_events", [{"title": "Lunch", "start": "2027-03-02T12:00"}] * 2),
        ("create_reminders", [{"title": "Eggs"}, {"title": "eggs"}, {"title": "Eggs", "notes": "Six"}]),
        (
            "update_reminders",
            [{"id": "Milk", "notes": "Oat"}, {"id": "Milk", "notes": "Oat", "priority": "high"}],
        ),
        ("delete_events", [{"id": "Gym", "on": "2027-03-02"}] * 2),
    ],
)
def test_a_dry_run_of_a_batch_says_what_the_real_call_does(world, rcc, tool, items):
    world.store.put(world.reminder(world.tasks, "Milk"))
    world.store.put(world.event(world.work, "Gym", "2027-03-02T18:00"))

    def outcomes(**options):
        return [
            (
                each.get("error", {}).get("code"),
                [code for code in codes({"warnings": []} | each) if code != "undo_limits"],
                [each.get("item", {}).get(name) for name in ("title", "notes", "priority")],
            )
            for each in rcc.data(tool, items=items, **options)
        ]

    before, previewed = seen(rcc), outcomes(dry_run=True)
    assert seen(rcc) == before
    assert previewed == outcomes()


def test_a_previewed_deletion_does_not_read_as_done(world, rcc):
    world.store.put(world.reminder(world.tasks, "Milk"))
    row = rcc.data("delete_reminder", id="Milk", dry_run=True)
    assert row["would_delete"] and "deleted" not in row


@pytest.mark.helpers("folder")  # on EventKit the store moves the alarm
def test_a_previewed_completion_has_the_alarm_that_the_real_one_has(rcc):
    due, alarm = "2027-03-22T09:00", "2027-03-21T01:00"  # a week on, the clocks change between the two
    rcc.data("create_reminder", title="Bins", due=due, alarms=[alarm], recurrence="FREQ=WEEKLY")
    previewed = rcc.data("complete_reminder", id="Bins", dry_run=True)["next"]
    real = rcc.data("complete_reminder", id="Bins")["next"]
    assert (previewed["due"], previewed["alarms"]) == (real["due"], real["alarms"])


@pytest.mark.helpers("folder")
@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("timezone", "time_zone"),
        ("allowDuplicate", "allow_duplicate"),
        ("locaton", "location"),
        ("start_time_zone", None),
        ("add_minutes", None),
        ("start_date", None),
    ],
)
def test_only_a_misspelt_argument_gets_a_suggestion(rcc, name, meant):
    error = rcc.error("invalid_argument", "create_event", title="Flight", start="2027-03-02", **{name: "x"})
    assert (f"Did you mean {meant!r}" if meant else "The arguments are: title,") in error["message"]


def test_a_title_is_found_as_people_type_it(world, rcc):
    world.store.put(world.reminder(world.tasks, "Call Søren"), world.reminder(world.tasks, "Pay Mia’s tutor"))
    assert rcc.data("complete_reminder", id="call soren")["title"] == "Call Søren"
    assert codes(rcc.reply("create_reminder", title="Pay Mia's tutor")) == ["duplicate"]


def test_a_ticket_that_names_only_its_issuer_can_be_changed(world, rcc):
    issuer = Person(name="Box office", email="tickets@example.com")
    world.store.put(world.event(world.work, "Concert", "2027-03-02T20:00", organizer=issuer))
    assert rcc.data("update_event", id="Concert", on="2027-03-02", alarms=[60])["alarms"] == [60]


def test_previewing_the_deletion_of_an_occurrence_says_how_it_may_come_back(world, rcc):
    weekly_sync(world)
    preview = rcc.reply(
        "delete_event", id="Sync", on="2027-03-08", recurrence_scope="this_occurrence", dry_run=True
    )
    assert ("as a single event" in str(preview["warnings"])) == world.on_eventkit
