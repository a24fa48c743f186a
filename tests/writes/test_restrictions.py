"""`read_only` and `hidden_calendars`."""

import json

import pytest
from msgspec.structs import replace

from rcc.settings import Config, Settings
from rcc.setup.toolsets import switch_toolsets
from rcc.tools.dispatch import run_tool
from tests.support.client import codes
from tests.support.samples import march, seen


@pytest.fixture
def rcc(world):
    return world.connect()


def test_read_only_neither_lists_nor_runs_a_write(world, rcc):
    world.add_defaults()
    writers = {tool.name for tool in rcc.tools() if not tool.annotations.read_only_hint} - {
        "run_platform_selftest",
        "export_ics",  # it stays, but cannot create a file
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


def test_a_replayed_warning_does_not_name_an_event_hidden_since(world):
    world.add_defaults()
    world.store.put(world.event(world.store.add_calendar("Private"), "Secret", "2027-03-02T10:00"))
    rcc = world.connect()
    call = {"title": "Review", "start": "2027-03-02T10:00", "idempotency_key": "k"}
    assert "Secret" in str(rcc.reply("create_event", **call))
    world.configure('hidden_calendars = ["Private"]')
    replay = rcc.reply("create_event", **call)
    assert [warning["code"] for warning in replay["warnings"]] == ["overlap", "replayed"]
    assert "Secret" not in str(replay)


def move_to(world, item, calendar):
    world.store.remove(item.id)
    world.store.put(replace(item, calendar_id=calendar))


@pytest.mark.parametrize("kind", ["event", "series", "reminder"])
def test_an_item_moved_to_a_hidden_calendar_takes_its_history_with_it(world, rcc, kind):
    world.add_defaults()
    hidden = world.store.add_calendar("Private", holds=("reminder" if kind == "reminder" else "event",))
    world.configure('hidden_calendars = ["Private"]')
    if kind == "reminder":
        item = world.reminder(world.tasks, "Oncology", external_id="uid")
        tool, call = "update_reminder", {"id": "Oncology", "priority": "high"}
    else:
        rule = "FREQ=DAILY" if kind == "series" else None
        item = world.event(world.work, "Oncology", "2027-03-02T10:00", rule=rule, external_id="uid")
        tool, call = "update_event", {"id": "Oncology", "on": "2027-03-02", "location": "Ward 3"}
        if rule:
            tool, call = (
                "delete_event",
                {"id": "Oncology", "on": "2027-03-03", "recurrence_scope": "this_occurrence"},
            )
    world.store.put(item)
    written = rcc.reply(tool, **call, idempotency_key="k")["operation_id"]
    assert "Oncology" in str(rcc.data("list_operations"))
    move_to(world, item, hidden)
    replies = [
        rcc.error("not_found", "undo"),
        rcc.error("not_found", "undo", operation_id=written),
        rcc.error("not_found", tool, **call, idempotency_key="k"),
    ]
    assert ("Oncology" in str(replies), rcc.data("list_operations")) == (False, [])
    world.configure()
    assert "Oncology" in str(rcc.data("list_operations"))


def test_a_delete_can_be_undone_though_a_hidden_calendar_has_a_copy(world, rcc):
    hidden = world.store.add_calendar("Private")
    world.store.put(world.event(world.work, "Party", "2027-03-02T10:00", external_id="uid"))
    world.configure('hidden_calendars = ["Private"]')
    rcc.reply("delete_event", id="Party", on="2027-03-02")
    world.store.put(world.event(hidden, "Party", "2027-03-02T10:00", external_id="uid"))
    rcc.reply("undo")
    assert [row["calendar"] for row in march(rcc)] == ["Work"]


@pytest.mark.parametrize("left", [None, b"", b"\xef\xbb\xbf \r\n"])
def test_a_missing_or_empty_config_lifts_no_restriction(world, rcc, secret, left):
    world.configure('read_only = true\nhidden_calendars = ["Secret"]')
    assert march(rcc) == []
    path = world.home / "config.toml"
    path.unlink()
    if left is not None:
        path.write_bytes(left)
    for client in (rcc, world.connect()):
        reply = client.reply("list_events")
        assert (reply["data"], codes(reply)) == ([], ["restrictions_kept"])
        assert "`read_only = false`" in client.error("read_only", "create_reminder", title="x")["message"]
    path.write_text("read_only =")
    rcc.error("invalid_argument", "list_events")
    path.write_text("")
    rcc.error("read_only", "create_reminder", title="x")
    path.write_text("read_only = false")
    assert len(march(world.connect())) == 1
    path.unlink()  # the first server never saw the file that lifted them
    assert (len(march(rcc)), codes(rcc.reply("create_reminder", title="x"))) == (1, [])


@pytest.mark.helpers("folder")
def test_restrictions_outlast_the_file_in_a_new_process_and_through_setup(world):
    world.add_defaults()
    world.configure("read_only = true")
    assert world.run("agenda").returncode == 0
    (world.home / "config.toml").unlink()
    assert world.run("undo").returncode == 6
    switch_toolsets(Settings(), ["notes"], [])
    assert Settings().config() == Config(toolsets=(*Config().toolsets, "notes"), read_only=True)


@pytest.mark.helpers("folder")
def test_a_server_keeps_restrictions_that_it_could_not_save(world, rcc):
    (world.home / "config.last.toml").mkdir()
    world.configure("read_only = true")
    rcc.error("read_only", "undo")
    (world.home / "config.toml").unlink()
    rcc.error("read_only", "undo")


def test_read_only_set_during_a_batch_stops_it_at_the_next_item(world, rcc):
    world.add_defaults()

    def progress(done, total):
        if done == 2:
            world.configure("read_only = true")

    items = [{"title": f"r{n}"} for n in range(5)]
    results = run_tool(world.runtime(), "create_reminders", {"items": items}, progress=progress).envelope[
        "data"
    ]
    assert [each.get("error", {}).get("code") for each in results] == [None, None, *["read_only"] * 3]
    assert sorted(row["title"] for row in rcc.data("list_reminders")) == ["r0", "r1"]


def test_an_id_outlasts_a_rename_and_a_sync_while_its_calendar_is_hidden(world, rcc, secret):
    assert march(rcc) == []
    world.store.rename_calendar(secret["calendar"], "Renamed")
    assert march(rcc) == []
    if world.on_eventkit:
        world.store.resync()
    world.configure()
    assert rcc.data("get_event", id=secret["event"]["data"]["id"])["calendar"] == "Renamed"
