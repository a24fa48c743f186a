"""Reminders: due filters, dates, alarms and completion."""

import pytest

from rcc.wire import calls
from rcc.wire.records import Alarm, Due, Place, Recurrence
from tests.folder.client import BERLIN, at, component


def todo(*lines, uid="a"):
    return component(*lines, name="VTODO", uid=uid)


def due(text):
    return Due(at=at(text), zone=BERLIN) if "T" in text else Due(at=at(text), day=text)


@pytest.fixture
def update(helper, work):
    return lambda **fields: helper(
        calls.UpdateReminder(id=f"{work.id}#a", fields=calls.ReminderFields(**fields))
    )


def test_order_and_filters(helper, work):
    work.write(
        todo(uid="undated"),
        todo("DUE;VALUE=DATE:20270328", uid="day"),
        todo("DTSTART:20270328T090000Z", "DURATION:PT1H", uid="noon"),
        todo("DUE:20270301T090000Z", "COMPLETED:20270302T090000Z", uid="done"),
    )

    def found(**more):
        return [each.external_id for each in helper.reminders(work.id, **more)]

    assert found() == ["done", "day", "noon", "undated"]
    assert found(completed=True) == ["done"]
    assert found(completed=False, overdue_at=at("2027-03-28T12:00")) == []
    assert found(completed=False, overdue_at=at("2027-03-28T23:59")) == ["noon"]
    assert found(completed=False, overdue_at=at("2027-03-29")) == ["day", "noon"]
    assert found(due_start=at("2027-03-28T23:00")) == ["day"]
    assert found(due_end=at("2027-03-28")) == ["done"]
    assert found(only_ids=(f"{work.id}#day", f"{work.id}#noon"), except_ids=(f"{work.id}#day",)) == ["noon"]
    assert found(only_ids=()) == []
    assert found(after=calls.ScanKey(at=at("2027-03-28"), id=f"{work.id}#day"), limit=1) == ["noon"]
    assert found(after=calls.ScanKey(id=f"{work.id}#a")) == ["undated"]


def test_a_day_stays_a_day_and_alarms_spare_each_other(work, update):
    work.write(todo())
    place = Place(title="Shop", proximity="leave")
    update(due=due("2027-03-10T16:00"), start=due("2027-03-09T16:00"), place=place)
    assert update(alarms=(Alarm(offset=-60),)).place == place
    assert "X-APPLE-PROXIMITY:DEPART" in work.text()
    saved = update(due=due("2027-03-12"), start=None, place=None)
    assert (saved.due, saved.start, saved.alarms) == (due("2027-03-12"), None, (Alarm(offset=-60),))
    assert "DUE;VALUE=DATE:20270312\r\n" in work.text()


def test_completing_and_reopening(work, update):
    work.write(todo("SUMMARY:Once"))
    assert update(completed=True, completed_at=1_800_000_000).completed_at == 1_800_000_000
    assert update(completed=True).completed_at == 1_800_000_000
    reopened = update(completed=False)
    assert (reopened.completed, reopened.completed_at, len(work.files())) == (False, None, 1)


def test_a_repeating_reminder_advances_and_leaves_a_completed_copy(helper, work, update):
    item_id = work.write(todo("SUMMARY:Bins", "X-KEPT:1"))
    update(
        due=due("2027-03-22T10:00"),
        start=due("2027-03-21T10:00"),
        alarms=(Alarm(at=at("2027-03-22T09:00")), Alarm(offset=-60)),
        rule=Recurrence(frequency="WEEKLY", count=2),
    )
    after = update(completed=True)
    assert (after.id, after.completed, after.rule.count) == (item_id, False, 1)
    assert (after.due, after.start) == (due("2027-03-29T10:00"), due("2027-03-28T10:00"))
    assert after.alarms == (Alarm(at=at("2027-03-29T09:00")), Alarm(offset=-60))
    (copy,) = helper.reminders(work.id, completed=True)
    assert (copy.id != item_id, copy.due, copy.rule, copy.title) == (
        True,
        due("2027-03-22T10:00"),
        None,
        "Bins",
    )
    last = update(completed=True)
    assert (last.completed, last.due, len(work.files())) == (True, after.due, 2)


@pytest.mark.parametrize(
    ("lines", "following"),
    [
        (["DUE;VALUE=DATE:20270131", "RRULE:FREQ=MONTHLY"], "2027-03-31"),
        (["DUE;VALUE=DATE:20270301", "RRULE:FREQ=DAILY", "EXDATE;VALUE=DATE:20270302"], "2027-03-03"),
        (
            ["DTSTART;VALUE=DATE:20270301", "DUE;VALUE=DATE:20270303", "RRULE:FREQ=WEEKLY;BYDAY=MO"],
            "2027-03-10",
        ),
        (["DUE;VALUE=DATE:20270301", "RRULE:FREQ=DAILY;UNTIL=20270302"], "2027-03-02"),
    ],
)
def test_the_next_due_date(work, update, lines, following):
    work.write(todo(*lines))
    assert update(completed=True).due == due(following)
