"""How the Swift helper checks and requests access."""

import pytest

from rcc.wire import calls as c
from rcc.wire.records import Contact
from tests.support.raw import RawServer
from tests.support.swift_helper import (
    new_event,
    scan,
    weekly,
)

pytestmark = pytest.mark.helpers("swift")


@pytest.mark.parametrize(
    ("access", "code"),
    [
        ("denied", "permission_denied"),
        ("write_only", "permission_denied"),
        ("restricted", "permission_restricted"),
        ("not_determined", "permission_not_determined"),
    ],
)
def test_access_is_checked_on_every_request(world, start, helper, access, code):
    id = weekly(world, helper)
    tasks = world.tasks
    world.store.set_access(event=access)
    for call in (
        scan(world),
        c.GetEvent(id=id),
        new_event(world),
        c.UpdateCalendar(id=world.work, title="X"),
    ):
        assert helper.refusal(call) == code
    catalog = helper(c.ListCalendars())
    assert (catalog.event_access, [calendar.id for calendar in catalog.calendars]) == (access, [tasks])
    world.store.set_access(event="full")
    assert len(start()(scan(world)).items) == 5


def test_only_the_grants_named_are_asked_for(world, helper):
    world.store.set_access(event="not_determined", reminder="not_determined", contact="not_determined")
    ada = Contact(name="Ada Lovelace", phones=("+15551234567",), emails=("ada@example.com",))
    world.store.set_contacts(ada)
    assert helper(c.RequestAccess()).event == "not_determined"
    assert helper.refusal(c.ListContacts()) == "permission_not_determined"
    grants = helper(c.RequestAccess(grants=("event", "contact")))
    assert grants == c.Grants(event="full", reminder="not_determined", contact="full")
    assert helper(scan(world)).items == ()
    assert helper(c.ListContacts()) == [ada]
    world.store.set_access(prompt="deny")
    assert helper(c.RequestAccess(grants=("reminder",))).reminder == "denied"


@pytest.mark.parametrize("before", ["not_determined", "write_only"])
def test_a_grant_counts_while_the_status_lags_and_until_it_is_withdrawn(world, helper, before):
    weekly(world, helper)
    world.store.set_access(event=before)
    assert helper(c.RequestAccess(grants=("event",))).event == "full"
    assert helper(c.RequestAccess()).event == "full"
    assert len(helper(scan(world)).items) == 5
    world.store.set_access(event="denied")
    assert helper.refusal(scan(world)) == "permission_denied"
    world.store.set_access(event=before)
    assert helper(c.RequestAccess()).event == before


def test_a_grant_reaches_a_server_that_was_refused(world):
    world.add_defaults()
    world.store.set_access(event="denied")
    rcc = world.connect()
    rcc.error("permission_denied", "list_events")
    world.store.set_access(event="full")
    assert rcc.data("list_events") == []


@pytest.mark.parametrize("tool", ["list_calendars", "get_system_status"])
@pytest.mark.parametrize(
    ("toolsets", "is_replaced"), [('"calendar"', False), ('"calendar", "reminders"', True)]
)
def test_a_helper_is_replaced_only_if_it_lacks_access_that_is_needed(world, tool, toolsets, is_replaced):
    world.add_defaults()
    world.configure(f"toolsets = [{toolsets}]")
    world.store.set_access(event="full", reminder="denied")
    server = RawServer(world)
    server.call(tool)
    (first,) = server.children()
    server.call(tool)
    assert (server.children() != [first]) == is_replaced
