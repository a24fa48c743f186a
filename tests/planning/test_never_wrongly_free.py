"""What is hidden, forbidden, slow or spoilt never looks like free time."""

import pytest

from rcc.wire.calls import ScanEvents
from tests.support.client import codes
from tests.support.people import invited
from tests.support.timeouts import give_up_soon

PLANNING = ("get_agenda", "find_free_time", "summarize_time")


@pytest.fixture
def secret(world):
    calendar = world.store.add_calendar("Therapy")
    world.store.put(
        world.event(world.work, "Review", "2027-03-01T10:00"),
        world.reminder(world.tasks, "Pay", "2027-03-01"),
        world.event(calendar, "Therapy at ten", "2027-03-01T10:30", "2027-03-01T12:00"),
        world.event(calendar, "Therapy declined", "2027-03-01T14:00", **invited("declined")),
        world.event(calendar, "Therapy day", "2027-03-01", availability="free"),
    )
    world.configure('hidden_calendars = ["Therapy"]')
    return calendar


def test_hidden_events_block_time_and_show_nowhere(world, secret):
    client = world.connect()
    agenda, free, summary = replies = [client.reply(tool, window="today") for tool in PLANNING]
    assert "Therapy" not in str(replies)
    assert [gap["start"] for gap in agenda["data"]["days"][0]["free"]] == ["09:00", "12:00"]
    assert (agenda["data"]["conflicts"], agenda["data"]["omitted"]) == ([], {})
    assert [slot["minutes"] for slot in free["data"]["slots"]] == [60, 300]
    assert free["data"]["ignored"] == []
    assert (summary["data"]["total_minutes"], "omitted" in summary["data"]) == (60, False)


@pytest.mark.helpers("folder")
@pytest.mark.parametrize("hidden", [False, True])
def test_a_spoilt_file_leaves_free_time_unknown(world, secret, hidden):
    (world.store.path / (secret if hidden else world.work).replace("%2F", "/") / "spoilt.ics").write_text(
        "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:x\nDTSTART:soon\nEND:VEVENT\nEND:VCALENDAR\n"
    )
    client = world.connect()
    agenda = client.reply("get_agenda")
    (day,) = agenda["data"]["days"]
    assert (agenda["data"]["incomplete"], codes(agenda)) == (["events"], ["unreadable"])
    assert "free" not in day
    assert [each["title"] for each in day["events"] + day["reminders"]] == ["Review", "Pay"]
    refusal = client.error("unsupported", "find_free_time")
    assert ("spoilt.ics" in str(agenda)) == ("spoilt.ics" in refusal["message"]) == (not hidden)
    assert ("incomplete" in client.data("summarize_time")) == (not hidden)


@pytest.mark.helpers("swift")
@pytest.mark.parametrize(
    ("access", "code"),
    [
        ("denied", "permission_denied"),
        ("write_only", "permission_denied"),
        ("not_determined", "permission_not_determined"),
    ],
)
def test_with_reminders_alone_the_agenda_still_answers(world, access, code):
    world.store.put(world.reminder(world.tasks, "Pay", "2027-03-01"))
    world.store.set_access(event=access)
    client = world.connect()
    reply = client.reply("get_agenda")
    (day,) = reply["data"]["days"]
    assert (codes(reply), reply["data"]["incomplete"]) == ([code], ["events"])
    assert (set(day), day["reminders"][0]["title"]) == ({"date", "weekday", "reminders"}, "Pay")
    assert "conflicts" not in reply["data"]
    client.error(code, "find_free_time")
    client.error(code, "summarize_time")


@pytest.mark.helpers("swift")
def test_with_calendars_alone_it_answers_and_with_neither_it_fails(world, secret):
    world.store.set_access(reminder="denied")
    data = world.connect().data("get_agenda")
    assert (data["incomplete"], "overdue" in data) == (["reminders"], False)
    assert set(data["days"][0]) == {"date", "weekday", "events", "free"}
    world.store.set_access(event="denied")
    world.connect().error("permission_denied", "get_agenda")


@pytest.mark.helpers("swift")
@pytest.mark.parametrize("hidden", [False, True])
def test_a_calendar_that_hangs_is_not_an_empty_one(world, monkeypatch, secret, hidden):
    hanging = secret if hidden else world.work
    world.store.set_faults(hanging_calendars=[hanging])
    give_up_soon(monkeypatch, lambda call: isinstance(call, ScanEvents) and hanging in call.calendar_ids)
    client = world.connect()
    reply = client.reply("get_agenda")
    (day,) = reply["data"]["days"]
    assert (codes(reply), reply["data"]["incomplete"]) == (["timeout"], ["events"])
    assert ("free" in day, "events" in day, len(day["reminders"])) == (False, hidden, 1)
    client.error("timeout", "find_free_time")


def test_an_agenda_of_some_calendars_says_that_its_free_time_counts_only_those(world, secret):
    client = world.connect()
    assert "free_counts_only" not in client.data("get_agenda")
    assert client.data("get_agenda", calendars="work")["free_counts_only"] == ["Work"]
    assert "Free time counts only Work." in world.run("agenda", "-c", "work").stdout


def test_with_every_calendar_hidden_none_is_read_in_their_place(world, secret):
    world.configure('hidden_calendars = ["Therapy", "Work", "Tasks"]')
    client = world.connect()
    (day,) = client.data("get_agenda")["days"]
    assert (day["events"], day["reminders"], len(day["free"])) == ([], [], 2)
    assert client.data("preview_automation", trigger="agenda")["count"] == 0
