"""Filters, duplicates, history and calendars at a terminal."""

import shlex

import pytest

from tests.support.people import invited

pytestmark = pytest.mark.helpers("folder")


@pytest.fixture
def rcc(world):
    def run(command):
        done = world.run(*shlex.split(command))
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_the_command_that_duplicates_prints_deletes_the_spare_copy(world, rcc):
    world.store.put(
        *(world.event(world.work, "Review", "2027-03-02T10:00", notes=each) for each in (None, "Agenda"))
    )
    shown = rcc("duplicates")
    assert "they differ in notes" in shown
    rcc(shown.rpartition(": rcc ")[2])
    assert rcc("duplicates") == "No duplicates were found.\n"
    assert "Agenda" in rcc("events list --details")


def test_history_shows_what_changed(world, rcc):
    world.store.put(world.event(world.work, "Review", "2027-03-02T10:00"))
    rcc("events edit Review --on tomorrow --shift +1d")
    rcc("calendars edit Work --title Office")
    shown = rcc("history --since today")
    assert "start: Tue 2027-03-02 10:00 → Wed 2027-03-03 10:00" in shown
    assert "title: Work → Office" in shown
    assert "--delete-items" in world.run("calendars", "delete", "Office").stderr
    rcc("calendars delete Office --delete-items")
    rcc("undo")
    assert "Review" in rcc("events list")


def test_filters(world, rcc):
    world.store.put(
        world.event(world.work, "Mine", "2027-03-02T10:00"),
        world.event(world.work, "Theirs", "2027-05-02T10:00", **invited("pending")),
        world.reminder(world.tasks, "Urgent", priority=1),
        world.reminder(world.tasks, "Done", completed=True, completed_at=world.at("2027-02-24T10:00")),
    )
    for command, title in {
        "events list --my-status pending": "Theirs",
        "events list this_year --role own --order latest": "Mine",
        "reminders list --priority high --due none": "Urgent",
        "reminders list --completed-from last_week": "Done",
    }.items():
        (line,) = rcc(command).splitlines()
        assert title in line
