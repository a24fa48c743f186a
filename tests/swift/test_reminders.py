"""Reminders through the Swift helper."""

import pytest
from msgspec.structs import replace

from rcc.wire import calls as c
from rcc.wire.records import Alarm, Due, Geo, Place, Recurrence
from tests.support.swift_helper import (
    changed_fields,
    native_id,
    new_reminder,
    pages,
)

pytestmark = pytest.mark.helpers("swift")


def test_reminders_are_filtered_and_ordered(world, helper):
    tasks = world.tasks
    world.store.put(
        world.reminder(tasks, "Undated", notes="Budget"),
        world.reminder(tasks, "Late", "2027-03-09T23:00"),
        world.reminder(tasks, "Today", "2027-03-09", id="today"),
        world.reminder(tasks, "Earlier", "2027-03-07"),
        world.reminder(tasks, "Done", "2027-03-08", completed=True),
    )
    everything = c.ScanReminders(calendar_ids=(tasks,))

    def found(**filters):
        return [reminder.title for reminder in pages(helper, replace(everything, limit=1, **filters))]

    evening, today = world.at("2027-03-09T22:00"), native_id(helper, "today", "reminder")
    assert found() == ["Earlier", "Done", "Today", "Late", "Undated"]
    assert found(completed=True) == ["Done"]
    assert found(completed=False, overdue_at=evening) == ["Earlier"]
    assert found(completed=False, overdue_at=world.at("2027-03-10")) == ["Earlier", "Today", "Late"]
    assert found(due_start=evening, due_end=evening + 3600) == ["Today"]
    assert found(due_start=evening, except_ids=(today,)) == ["Late"]
    assert found(only_ids=(today,)) == ["Today"]
    assert found(only_ids=()) == found(calendar_ids=()) == found(words=("budget",)) == []
    assert found(words=("budget",), search_notes=True) == ["Undated"]


def test_a_reminder_through_each_kind_of_write(world, helper):
    def change(**fields):
        return helper(
            c.UpdateReminder(id=reminder.id, expect=reminder.fingerprint, fields=c.ReminderFields(**fields))
        )

    place = Place(title="Home", proximity="leave", geo=Geo(latitude=1, longitude=2))
    timed = Due(at=world.at("2027-03-10T15:00"), zone="America/Toronto")
    day = Due(at=world.at("2027-03-12"), day="2027-03-12")
    reminder = helper(new_reminder(world, title="Rent", due=timed, place=place, alarms=(Alarm(offset=0),)))
    assert (reminder.due, reminder.place, reminder.alarms) == (timed, place, (Alarm(offset=0),))
    for name, value in [
        ("alarms", (Alarm(at=timed.at),)),
        ("place", None),
        ("priority", 9),
        ("due", replace(timed, zone=None)),
        ("due", day),
        ("start", day),
    ]:
        before, reminder = reminder, change(**{name: value})
        assert (changed_fields(before, reminder), getattr(reminder, name)) == ({name}, value)

    reminder = change(rule=Recurrence(frequency="DAILY", until="20270313"))
    first, reminder = reminder, change(completed=True)
    assert (reminder.id, reminder.completed, reminder.due.day) == (first.id, False, "2027-03-13")
    reminder = change(completed=True, completed_at=world.now)
    assert (reminder.completed, reminder.completed_at) == (True, world.now)
    assert change(completed=True) == reminder
    assert helper.refusal(c.DeleteReminder(id=reminder.id, expect=first.fingerprint)) == "conflict"
    helper(c.DeleteReminder(id=reminder.id, expect=reminder.fingerprint))
    assert helper.refusal(c.GetReminder(id=reminder.id)) == "not_found"


def test_a_refused_move_changes_nothing(world, helper):
    family = world.store.add_calendar("Family", holds=("reminder",))
    world.store.refuse_moves(family)
    made = helper(new_reminder(world, title="Rent"))
    fields = c.ReminderFields(calendar_id=family, title="Moved")
    assert helper.refusal(c.UpdateReminder(id=made.id, fields=fields)) == "move_refused"
    assert helper(c.GetReminder(id=made.id)) == made


def test_a_failed_fetch_does_not_look_like_an_empty_list(world, helper):
    world.store.set_faults(reminders_fetch_nil=True)
    assert helper.refusal(c.ScanReminders(calendar_ids=(world.tasks,))) == "internal"
    assert helper.refusal(c.DeleteCalendar(id=world.tasks, expect_items=0)) == "internal"
