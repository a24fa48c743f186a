"""What other tests rely on: a record put in a `FolderStore` is the record that the helper reads."""

import pytest
from msgspec.structs import replace

from rcc.wire import calls
from rcc.wire.records import Alarm, Due, Event, Extras, Geo, Person, Place, Recurrence, Reminder
from tests.folder.client import BERLIN, Helper, at, timed
from tests.support.folder import FolderStore


@pytest.fixture
def store(tmp_path):
    return FolderStore(tmp_path / "folder")


@pytest.fixture
def helper(store, tmp_path):
    with Helper(store.path, tmp_path / "cache") as running:
        running(calls.Hello(protocol=calls.PROTOCOL, own_addresses=("me@example.com",)))
        yield running


def bare(record):
    return replace(record, id=record.external_id, external_id=None, created=None, modified=None)


def test_records_read_back(store, helper):
    both = store.add_calendar("Work", account="My Mail", holds=("event", "reminder"), color="#112233")
    me = Person(email="me@example.com", status="declined", is_me=True)
    room = Person(name='Room "1"; east', status="accepted", is_resource=True, optional=True)
    shared = {"calendar_id": both, "title": "T", "notes": "N", "url": "https://example.com/?a=1,2"}
    event = Event(
        id="e/1",
        **shared,
        timing=timed("2027-03-01T10:00"),
        alarms=(Alarm(offset=-600),),
        status="tentative",
        availability="unavailable",
        geo=Geo(latitude=1.5, longitude=-2.25, radius=30),
        attendees=(me, room),
        organizer=Person(name="Ada", email="ada@example.com"),
        my_status="declined",
        attendee_count=1,
    )
    reminder = Reminder(
        id="r",
        **shared,
        due=Due(at=at("2027-03-01T10:00"), zone=BERLIN),
        priority=5,
        rule=Recurrence(frequency="DAILY"),
        repeats=True,
        place=Place(title="Home", proximity="leave"),
        extras=Extras(unknown=("flagged",)),
    )
    store.put(event, reminder)
    assert [bare(each) for each in (*helper.events(both), *helper.reminders(both))] == [event, reminder]


def test_outside_edits_reach_what_the_helper_made(store, helper):
    first, work = store.add_calendar("Home"), store.add_calendar("Work", default=True)
    fields = calls.EventFields(
        calendar_id=work, timing=timed("2027-03-01T10:00"), rule=Recurrence(frequency="WEEKLY", count=3)
    )
    made = helper(calls.CreateEvent(fields=fields))
    uid = made.external_id
    store.cancel(uid, "20270308T090000Z")
    moved = timed("2027-03-16T14:00")
    store.put(Event(id=uid, calendar_id=work, timing=moved, slot="20270315T090000Z", detached=True))
    assert helper.starts(work) == ["03-01 10:00", "03-16 14:00"]
    before = helper(calls.GetEvent(id=made.id))
    store.touch(uid)
    after = helper(calls.GetEvent(id=made.id))
    assert (after.modified > before.modified, after.fingerprint) == (True, before.fingerprint)
    store.remove(uid)
    store.remove_calendar(first)
    store.rename_calendar(work, "Office")
    assert helper.starts(work) == []
    assert [(each.id, each.title, each.default_for) for each in helper.calendars().values()] == [
        (work, "Office", ("event",))
    ]
