"""What undo asks for, refuses and reports, and how it finishes a long job."""

import random
from itertools import count

import pytest
from msgspec.structs import replace

from rcc.tools.dispatch import run_tool
from rcc.wire.records import Person
from tests.apps.notes.shelf import Shelf
from tests.support.client import codes
from tests.support.samples import GUESTS, ME, known_losses, march, on, seen, starts, weekly_sync

DAY = 86_400
MEETING = {"attendees": (ME, *GUESTS), "organizer": ME}


@pytest.fixture
def rcc(world):
    return world.connect()


def titles(rcc):
    return [row["title"] for row in seen(rcc)]


def messages(reply):
    return " ".join(each["message"] for each in reply["warnings"])


def test_moving_a_meeting_back_needs_the_same_consent(world, rcc):
    world.store.put(world.event(world.work, "E", "2027-03-02T10:00", **MEETING))
    moved = rcc.reply("update_event", id="E", on="tomorrow", start="2027-03-02T12:00", notify_guests=True)
    assert "Guest One" in rcc.error("invalid_argument", "undo")["message"]
    assert "--notify-guests" in world.run("undo", moved["operation_id"]).stderr
    assert codes(rcc.reply("undo", dry_run=True)) == ["has_guests"]
    assert starts(rcc) == ["03-02 12:00"]
    assert world.run("undo", moved["operation_id"], "--notify-guests").returncode == 0
    assert starts(rcc) == ["03-02 10:00"]


def test_a_meeting_that_has_become_someone_elses_is_left_alone(world, rcc):
    event = world.event(world.work, "E", "2027-03-02T10:00", **MEETING)
    world.store.put(event)
    rcc.reply("update_event", id="E", on="tomorrow", title="F", notify_guests=True)
    world.store.put(replace(event, title="F", organizer=Person(email="boss@example.com")))
    assert "error" in rcc.envelope("undo", notify_guests=True)
    assert titles(rcc) == ["F"]


@pytest.mark.helpers("swift")
def test_every_loss_is_said_before_the_delete_and_by_undo(world, rcc):
    weekly_sync(world, **MEETING)
    target = {"locator": on(rcc, 8), "recurrence_scope": "this_occurrence"}
    assert "cannot invite them again" in rcc.error("invalid_argument", "delete_event", **target)["message"]
    operation = rcc.reply("delete_event", **target, notify_guests=True)["operation_id"]
    preview = rcc.reply("undo", dry_run=True)
    assert (preview["data"]["would_undo"], "undone" in preview["data"]) == (operation, False)
    shown = world.run("undo", operation, "--dry-run")
    done = world.run("undo", operation)
    for text in (messages(preview), shown.stdout + shown.stderr, done.stdout + done.stderr):
        assert "single event" in text and "Guest One" in text and "is back" not in text
    assert ("Would undo" in shown.stdout, "Undid" in shown.stdout) == (True, False)


@pytest.mark.helpers("swift")
def test_each_loss_of_a_batch_is_at_the_top(world, rcc):
    for guest in GUESTS:
        world.store.put(
            world.event(world.work, guest.email, "2027-03-02T10:00", attendees=(ME, guest), organizer=ME)
        )
    rcc.reply(
        "delete_events",
        items=[{"id": each.email, "on": "tomorrow", "notify_guests": True} for each in GUESTS],
    )
    text = messages(rcc.reply("undo"))
    assert all(guest.name in text for guest in GUESTS)


def test_a_preview_of_deleting_a_list_says_what_undo_could_not_do(world, rcc):
    world.store.put(world.reminder(world.store.add_calendar("Trips", holds=("reminder",)), "Pack"))
    preview = rcc.reply("delete_reminder_list", list="Trips", delete_items=True, dry_run=True)
    assert codes(preview) == ["undo_limits" if world.on_eventkit else "needs_discover"]


@pytest.mark.parametrize("kind", ["event", "reminder", "series", "occurrence"])
def test_what_was_made_again_by_hand_is_not_doubled(world, rcc, kind):
    def make(rule=None):
        if kind == "reminder":
            return world.store.put(world.reminder(world.tasks, "X", "2027-03-02"))
        return world.store.put(world.event(world.work, "X", "2027-03-02T10:00", rule=rule))

    rule = "FREQ=WEEKLY;COUNT=2"
    make(None if kind == "event" else rule)
    before = len(seen(rcc))
    scope = {"series": "all", "occurrence": "this_occurrence"}.get(kind)
    if kind == "reminder":
        rcc.reply("delete_reminder", id="X")
    else:
        rcc.reply("delete_event", id="X", on="2027-03-02", recurrence_scope=scope)
    make(rule if kind == "series" else None)
    assert "Made again" in rcc.error("conflict", "undo")["message"]
    assert len(seen(rcc)) == before


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
@pytest.mark.usefixtures("with_getters")
def test_a_twin_that_was_there_before_is_no_new_copy(world, rcc, order):
    world.store.put(*(world.reminder(world.tasks, "X") for _ in range(3)))
    ids = [row["id"] for row in seen(rcc)]
    deletions = [rcc.reply("delete_reminder", id=each)["operation_id"] for each in ids[:2]]
    for place in order:
        rcc.reply("undo", operation_id=deletions[place])
    assert sorted(row["id"] for row in seen(rcc)) == sorted(ids)


def test_a_rejoined_series_is_no_new_copy_of_its_later_part(world, rcc):
    weekly_sync(world)
    rcc.reply("update_event", locator=on(rcc, 15), recurrence_scope="this_and_future", location="Here")
    split = seen(rcc)
    assert known_losses(rcc.reply("undo", operation_id=rcc.reply("undo")["operation_id"])) == []
    assert seen(rcc) == split


def test_a_list_made_again_gets_only_the_reminders_that_it_lacks(world, rcc):
    world.add_defaults()
    trips = world.store.add_calendar("Trips", holds=("reminder",))
    world.store.put(*(world.reminder(trips, title) for title in ("Book", "Pack", "Pack")))
    rcc.reply("delete_reminder_list", list="Trips", delete_items=True)
    world.store.put(world.reminder(world.store.add_calendar("Trips", holds=("reminder",)), "Pack"))
    assert "Made again" in messages(rcc.reply("undo"))
    assert titles(rcc) == ["Book", "Pack", "Pack"]


def test_a_bare_undo_says_how_to_go_past_a_conflict(world, rcc):
    world.store.put(theirs := world.reminder(world.tasks, "R"))
    earlier = rcc.reply("create_reminder", title="Earlier")["operation_id"]
    rcc.reply("update_reminder", id="R", priority="low")
    world.store.put(replace(theirs, title="Theirs"))
    message = rcc.error("conflict", "undo")["message"]
    assert f"operation_id: {earlier}" in message and "'Earlier'" in message
    rcc.reply("undo", operation_id=earlier)
    assert titles(rcc) == ["Theirs"]
    assert "No earlier write" in rcc.error("conflict", "undo")["message"]


def test_a_bare_undo_wants_the_id_of_a_write_over_a_day_old(world, rcc):
    world.add_defaults()
    old = rcc.reply("create_reminder", title="Old")["operation_id"]
    world.set_now(world.now + DAY - 60)
    assert rcc.data("undo", dry_run=True)["age"] == "23 hours ago"
    world.set_now(world.now + 5 * DAY + 120)
    rcc.error("not_found", "delete_reminder", id="Missing")
    message = rcc.error("invalid_argument", "undo")["message"]
    assert all(part in message for part in ("create_reminder", "'Old'", "6 days ago", old))
    assert titles(rcc) == ["Old"]
    rcc.reply("undo", operation_id=old)
    assert titles(rcc) == []


def test_a_batch_that_held_a_duplicate_reads_undone_and_is_walked_past(world, rcc):
    world.store.put(world.reminder(world.tasks, "There"))
    rcc.reply("create_reminder", title="First")
    rcc.reply("create_reminders", items=[{"title": "There"}, {"title": "New"}])
    rcc.reply("undo")
    assert [row["status"] for row in rcc.data("list_operations")] == ["done", "undone", "done"]
    rcc.reply("undo")
    assert titles(rcc) == ["There"]


@pytest.mark.helpers("folder")
def test_a_clock_far_ahead_erases_nothing_until_it_has_kept_that_time_for_a_day(world, rcc):
    world.add_defaults()
    start, database = world.now, world.runtime().database
    operation = rcc.reply("create_reminder", title="R", idempotency_key="k")["operation_id"]
    world.store.put(world.reminder(world.tasks, "Done", completed=True, completed_at=start - 90 * DAY))
    rcc.reply(
        "create_automation",
        name="Tidy",
        at="09:00",
        trigger="completed_reminders",
        action="delete",
        lists=["Tasks"],
    )
    world.set_now("2027-03-01T09:00")
    assert world.run("automations", "run").returncode == 0

    def kept():
        return [
            bool(database.query(f"SELECT 1 FROM {rows}"))
            for rows in (
                "changes",
                "operations WHERE key NOT NULL",
                "rule_log WHERE detail NOT NULL",
                "actions WHERE status = 'pending'",
            )
        ]

    def look(days):
        world.set_now(start + int(days * DAY))
        assert world.run("history").returncode == world.run("automations", "log").returncode == 0

    for days in (400, 0.1, 402, 402.5, 0.2):
        look(days)
        assert kept() == [True] * 4, days
    assert rcc.data("undo", operation_id=operation, dry_run=True)["would_undo"] == operation
    look(400)
    look(401)
    assert kept() == [False] * 4


def test_a_long_undo_that_is_cut_short_says_so_and_goes_on(world, rcc):
    world.add_defaults()
    trips, wanted = (
        world.store.add_calendar("Trips", holds=("reminder",)),
        [f"R{n // 2:02}" for n in range(30)],
    )
    world.store.put(*(world.reminder(trips, title) for title in wanted))
    runtime = world.runtime()
    run_tool(runtime, "delete_reminder_list", {"list": "Trips", "delete_items": True})

    def undo(steps, **arguments):
        asked = count()
        return run_tool(runtime, "undo", arguments, cancelled=lambda: next(asked) > steps).envelope

    error = undo(9)["error"]
    assert (
        error["code"] == "timeout" and "of 31 steps" in error["message"] and "undo again" in error["message"]
    )
    assert 0 < len(first := titles(rcc)) < 30
    assert undo(6)["error"]["operation_id"] == error["operation_id"]
    assert len(first) < len(titles(rcc)) < 30
    assert undo(99)["operation_id"] == error["operation_id"]
    assert titles(rcc) == wanted
    assert undo(9, operation_id=error["operation_id"])["error"]["code"] == "timeout"
    assert "error" not in undo(99, operation_id=error["operation_id"])
    assert (titles(rcc), len(rcc.data("list_reminder_lists"))) == ([], 1)


def test_the_journal_grows_with_what_changed_and_its_texts_expire(world, rcc):
    notes = random.Random(0).randbytes(100_000).hex()
    world.store.put(world.reminder(world.tasks, "R0", notes=notes))
    database = world.runtime().database

    def size():
        return sum(
            each
            for (each,) in database.query(
                "SELECT length(body) FROM texts UNION ALL SELECT length(body) FROM changes"
            )
        )

    for number in range(10):
        rcc.reply("update_reminder", id=f"R{number}", title=f"R{number + 1}")
    assert size() < 3 * len(notes)
    world.set_now(world.now + 6 * DAY)
    operation = rcc.reply("delete_reminder", id="R10")["operation_id"]
    world.set_now(world.now + 2 * DAY)
    rcc.reply("undo", operation_id=operation)
    assert rcc.data("get_reminder", id="R10", notes_from=len(notes) - 99)["notes"] == notes[-99:]
    world.set_now(world.now + 8 * DAY)
    rcc.reply("list_operations")
    assert size() == 0


def test_what_eventkit_cannot_see_is_named_before_a_deletion_and_after_its_undo(world, rcc):
    world.add_defaults()
    event = rcc.data("create_event", title="Flight", start="fri 10:00")
    preview = rcc.reply("delete_event", id=event["id"], dry_run=True)
    rcc.data("delete_event", id=event["id"])
    for reply in (preview, rcc.reply("undo")):
        assert ("e-mail alarms, attachments or travel time" in str(reply["warnings"])) == world.on_eventkit


@pytest.mark.helpers("folder")
@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("create_note", {"title": "Ideas", "markdown": "One"}),
        ("create_automation", {"name": "Late", "trigger": "overdue_reminders", "at": "09:00"}),
    ],
)
def test_a_bare_undo_does_not_reach_past_a_write_that_it_does_not_cover(world, osascript, tool, arguments):
    osascript.install("Notes", **Shelf().state)
    world.add_defaults()
    world.configure('toolsets = ["calendar", "reminders", "notes", "automations"]')
    rcc = world.connect()
    lunch = rcc.reply("create_event", title="Lunch", start="fri 12:00")["operation_id"]
    rcc.data(tool, dry_run=True, **arguments)
    assert rcc.data("undo", dry_run=True)["would_undo"] == lunch
    rcc.data(tool, **arguments)
    later = rcc.reply("create_event", title="Tea", start="fri 16:00")["operation_id"]
    assert rcc.data("undo")["undone"] == later
    assert f"pass operation_id: {lunch}" in rcc.error("unsupported", "undo")["message"]
    assert [each["title"] for each in march(rcc)] == ["Lunch"]
    assert [each["tool"] for each in rcc.data("list_operations")] == ["undo", "create_event", "create_event"]
    rcc.data("undo", operation_id=lunch)
    assert march(rcc) == []
