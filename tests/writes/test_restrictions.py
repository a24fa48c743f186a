"""`read_only` and `hidden_calendars`."""

import json

import pytest

from tests.support.samples import march, seen


@pytest.fixture
def rcc(world):
    return world.connect()


def test_read_only_neither_lists_nor_runs_a_write(world, rcc):
    world.add_defaults()
    writers = {tool.name for tool in rcc.tools() if not tool.annotations.read_only_hint} - {
        "run_platform_selftest"
    }
    rcc.reply("create_reminder", title="R")
    before = seen(rcc)
    world.configure("read_only = true")
    assert writers >= {"undo", "create_event"}
    assert not writers & {tool.name for tool in world.connect().tools()}
    for name in writers:
        rcc.error("read_only", name)
    assert world.run("reminders", "complete", "R").returncode == world.run("undo").returncode == 6
    assert seen(rcc) == before


@pytest.fixture
def secret(world, rcc):
    world.add_defaults()
    calendar = world.store.add_calendar("Secret", account="Clinic")
    world.store.add_calendar("Secret list", holds=("reminder",))
    call = {
        "title": "Secret visit",
        "start": "2027-03-02T10:00",
        "calendar": "Secret",
        "idempotency_key": "k",
    }
    event, reminder = (
        rcc.reply("create_event", **call),
        rcc.data("create_reminder", title="Secret task", list="Secret list"),
    )
    short = rcc.data("list_calendars")[0]["id"]
    world.configure('hidden_calendars = ["secret", "iCloud/Secret list"]')
    return {"calendar": calendar, "short": short, "call": call, "event": event, "reminder": reminder}


def test_a_hidden_calendar_is_absent_everywhere(rcc, secret):
    event, reminder = secret["event"]["data"]["id"], secret["reminder"]["id"]
    reads = (
        "list_sources",
        "list_calendars",
        "list_reminder_lists",
        "list_events",
        "list_reminders",
        "list_operations",
    )
    replies = [rcc.reply(tool) for tool in reads]
    replies += [
        rcc.reply("search_events", text="visit"),
        rcc.reply("create_event", title="Clash", start="2027-03-02T10:00", dry_run=True),
        rcc.error("not_found", "get_event", id=event),
        rcc.error("not_found", "delete_event", id=event),
        rcc.error("not_found", "complete_reminder", id=reminder),
        rcc.error("not_found", "list_events", calendars=secret["short"]),
        rcc.error("not_found", "list_events", calendars="Secrex"),
        rcc.error("not_found", "undo", operation_id=secret["event"]["operation_id"]),
        rcc.error("not_found", "undo"),
        rcc.error("not_found", "create_event", **secret["call"]),
    ]
    assert not any(word in json.dumps(replies) for word in ("Secret", "Clinic"))
    rcc.error("not_found", "create_reminder", title="x", list="Secret list")
    rcc.error("invalid_argument", "create_reminder_list", title="Secret list")


def test_hiding_follows_a_rename_and_a_new_identifier(world, rcc, secret):
    assert march(rcc) == []
    world.store.rename_calendar(secret["calendar"], "Renamed")
    assert march(world.connect()) == []
    if world.on_eventkit:
        world.store.resync()
        assert march(rcc) == rcc.data("list_operations") == []


def test_an_entry_that_matches_nothing_stops_every_read(world, rcc, secret):
    world.configure('hidden_calendars = ["Secrte"]')
    for tool in ("list_events", "list_reminders", "list_calendars", "get_agenda"):
        assert "hidden_calendars" in rcc.error("invalid_argument", tool)["message"]


def test_a_key_replays_nothing_of_a_calendar_hidden_since(world):
    world.add_defaults()
    world.store.add_calendar("Private")
    rcc = world.connect()
    call = {"title": "Secret", "start": "2027-03-02", "calendar": "Private", "idempotency_key": "k"}
    rcc.reply("create_event", **call)
    if world.on_eventkit:
        world.store.resync()
    world.configure('hidden_calendars = ["Private"]')
    assert "Secret" not in str(rcc.error("not_found", "create_event", **call))
    assert rcc.data("list_operations") == []
