"""An update says what it takes away, and leaves what its arguments cannot express."""

import pytest

from rcc.wire.records import Alarm
from tests.support.client import codes
from tests.support.ics_text import calendar, event
from tests.support.samples import on, weekly_sync

OLD = {"url": "https://example.com/join", "alarms": (Alarm(offset=-86400),)}
ADVICE = " add_alarms adds without replacing."


@pytest.fixture
def rcc(world):
    world.add_defaults()
    return world.connect()


def messages(reply, code):
    return [each["message"] for each in reply["warnings"] if each["code"] == code]


@pytest.mark.parametrize("scope", ["this_occurrence", "this_and_future", "all"])
def test_an_event_gives_the_values_that_are_replaced(world, rcc, scope):
    weekly_sync(world, **OLD)
    update = {"id": on(rcc, 8), "recurrence_scope": scope}
    for harmless in ({"add_alarms": [5]}, {"alarms": [5, 1440]}, {"shift": "+1d", "url": OLD["url"]}):
        assert codes(rcc.reply("update_event", **update, **harmless, dry_run=True)) == []
    for dry_run in (True, False):
        reply = rcc.reply("update_event", **update, url="https://example.com/b", alarms=[5], dry_run=dry_run)
        was = 'Before this, url was "https://example.com/join"; alarms was [1440].'
        assert messages(reply, "replaced") == [was + ADVICE]


def test_a_new_rule_gives_the_old_one_with_its_end(world, rcc):
    weekly_sync(world)
    reply = rcc.reply("update_event", id=on(rcc, 1), recurrence_scope="all", recurrence="FREQ=DAILY")
    assert messages(reply, "replaced") == ['Before this, recurrence was "FREQ=WEEKLY;COUNT=5".']


def test_each_reminder_of_a_batch_gives_its_own(world, rcc):
    world.store.put(
        world.reminder(world.tasks, "Rent", "2027-03-02T09:00", rule="FREQ=MONTHLY", **OLD),
        world.reminder(world.tasks, "Milk"),
    )
    rent, milk = rcc.data("update_reminders", ids=["Rent", "Milk"], set={"clear": ["alarms", "recurrence"]})
    assert messages(rent, "replaced") == ['Before this, alarms was [1440]; recurrence was "FREQ=MONTHLY".']
    assert codes(milk) == ["unchanged"]


def test_an_alarm_that_sends_an_email_outlasts_new_alarms(world, rcc):
    if world.on_eventkit:
        world.store.put(world.event(world.work, "Visa", "2027-03-02T10:00", id="visa"))
        with world.store._log.transaction() as transaction:
            item = transaction.get("visa")
            item["details"]["alarms"] = [{"offset": -3600, "email": "me@example.com"}]
            transaction.put(item)
    else:
        alarm = [
            "BEGIN:VALARM",
            "ACTION:EMAIL",
            "TRIGGER:-PT1H",
            "ATTENDEE:mailto:me@example.com",
            "END:VALARM",
        ]
        path = world.store.path / world.work / "visa.ics"
        path.write_text(calendar(event("visa", "Visa", "0302T1000", *alarm)))
    reply = rcc.reply("update_event", id="Visa", on="2027-03-02", alarms=[5])
    assert (reply["data"]["alarms"], codes(reply)) == ([5], [])
    if world.on_eventkit:
        with world.store._log.transaction() as transaction:
            assert "me@example.com" in str(transaction.get("visa"))
    else:
        assert "mailto:me@example.com" in path.read_text()


@pytest.mark.parametrize(
    ("due", "skipped", "then"),
    [
        ("2027-03-08", None, None),
        ("2027-03-09", "occurrence of 2027-03-09", "The next after it is on 2027-03-16."),
        ("2027-03-17T20:00", "next 2 occurrences, up to 2027-03-16", "The next after it is on 2027-03-23."),
        ("2027-05-01", "next 3 occurrences, up to 2027-03-23", "It is now the last."),
    ],
)
def test_postponing_names_the_occurrences_that_it_passes(world, rcc, due, skipped, then):
    world.store.put(world.reminder(world.tasks, "Bins", "2027-03-02T09:00", rule="FREQ=WEEKLY;COUNT=4"))
    reply = rcc.reply("update_reminder", id="Bins", due=due)
    expected = [f"It takes the place of the {skipped}, which will not come up. {then}"] if skipped else []
    assert messages(reply, "occurrences_skipped") == expected
    rcc.data("complete_reminder", id="Bins")
    dues = [row["due"][:10] for row in rcc.data("list_reminders")]
    assert dues == ([] if then == "It is now the last." else [then[-11:-1] if then else "2027-03-09"])
