"""Calendar writes through the Swift helper."""

import pytest
from msgspec.structs import replace

from rcc.wire import calls as c
from tests.support.swift_helper import (
    MONDAYS,
    move,
    native_id,
    new_event,
    update,
    weekly,
)

pytestmark = pytest.mark.helpers("swift")


def test_a_calendar_is_made_changed_and_deleted_only_as_expected(world, helper):
    weekly(world, helper)
    move(world, MONDAYS[1], "2027-03-09T10:00")
    world.store.put(world.event(world.work, "Long ago", "1950-01-01"))
    world.store.put(world.reminder(world.tasks, "Open"), world.reminder(world.tasks, "Done", completed=True))
    tasks, work = helper(c.ListCalendars(count_open=True)).calendars
    assert (tasks.open_count, tasks.default_for, work.open_count) == (1, ("reminder",), None)

    made = helper(c.CreateCalendar(kind="event", source_id=work.source_id, title="Trips", color="#0a80FF"))
    assert (made.title, made.color, made.holds, made.writable) == ("Trips", "#0A80FF", ("event",), True)
    assert helper(c.UpdateCalendar(id=made.id, title="Travel")) == replace(made, title="Travel")
    for calendar, items in ((made, 0), (work, 2), (tasks, 2)):
        for wrong in (items - 1, items + 1):
            assert helper.refusal(c.DeleteCalendar(id=calendar.id, expect_items=wrong)) == "conflict"
        helper(c.DeleteCalendar(id=calendar.id, expect_items=items))
    assert helper(c.ListCalendars()).calendars == ()


def test_a_read_only_calendar_is_never_written(world, helper):
    holidays = world.store.add_calendar("Holidays", writable=False)
    world.store.put(world.event(holidays, "Easter", "2027-03-28", id="easter"))
    easter, mine = native_id(helper, "easter"), weekly(world, helper)
    # Any save that reached the store would end the helper.
    world.store.set_faults(crash="before_save")
    for call in (
        new_event(world, calendar_id=holidays),
        update(easter, title="X"),
        update(easter, calendar_id=world.work),
        update(mine, calendar_id=holidays),
        c.DeleteEvent(id=easter, span="future"),
        c.UpdateCalendar(id=holidays, title="X"),
        c.DeleteCalendar(id=holidays, expect_items=1),
    ):
        assert helper.refusal(call) == "read_only"
