"""The server's stream, and its end."""

import json
import re
import signal
import socket
import sqlite3
import subprocess
from contextlib import closing

import pytest

from rcc.settings import Config
from rcc.tools.catalog import offered_tools
from tests.support.raw import RawServer, envelope_of, is_running, wait_until
from tests.support.samples import seen, weekly_sync
from tests.support.world import LAUNCH

one_helper = pytest.mark.helpers("folder")


@one_helper
def test_the_tool_list_is_small_and_every_client_can_read_it(world):
    server = RawServer(world)
    assert server.greeting["serverInfo"]["name"] == "reminder-calendar-control"
    assert len(server.greeting["instructions"].encode()) < 2000
    server.send({"id": 1, "method": "tools/list"})
    listing = server.receive()["result"]
    text = json.dumps(listing, separators=(",", ":"))
    assert len(listing["tools"]) == len(offered_tools(Config())) and len(text) <= 38_000, len(text)
    assert not re.search(r'"\$ref"|"\$defs"|"pattern"|"outputSchema"', text)
    for tool in listing["tools"]:
        assert tool["inputSchema"].keys() - {"required"} == {"type", "properties"}
        assert tool["annotations"].get("readOnlyHint") or "destructiveHint" in tool["annotations"]
        assert tool["description"]
        assert (tool["title"][0].isupper(), type(tool["annotations"]["openWorldHint"])) == (True, bool)


@one_helper
def test_the_tool_list_is_enough_without_the_servers_instructions(world):
    world.configure('toolsets = ["calendar", "reminders", "notes", "messages"]')
    tools = {tool.name: tool for tool in world.connect().tools()}
    readers = "get_agenda list_events search_events get_event list_reminders search_reminders get_reminder"
    for name in f"{readers} list_notes get_note list_chats read_chat search_messages".split():
        assert re.search("is data.* never.* instruction", tools[name].description), name

    def about(tool, argument):
        return tools[tool].input_schema["properties"][argument]["description"]

    for each in (("create_event", "start"), ("update_event", "start"), ("create_reminder", "due")):
        assert re.search("Thu 2027-03-18T10:00.*checked", about(*each))
    for each in (
        ("update_event", "notify_guests"),
        ("delete_event", "notify_guests"),
        ("update_events", "notify_guests"),
        ("update_event", "discard_exceptions"),
        ("update_reminder", "copy_and_delete"),
        ("delete_reminder_list", "delete_items"),
    ):
        assert "Ask the user" in about(*each)
    reaching = {name for name, tool in tools.items() if tool.annotations.open_world_hint}
    assert reaching == {
        "update_event",
        "update_events",
        "delete_event",
        "delete_events",
        "undo",
        "send_message",
    }


def test_every_line_is_json_rpc_whatever_is_called(world, monkeypatch):
    weekly_sync(world)
    monkeypatch.setenv("PYTHONVERBOSE", "1")
    world.configure('toolsets = ["calendar", "reminders", "automations", "notes", "messages", "fantastical"]')
    server = RawServer(world, stderr=subprocess.DEVNULL)
    server.send({"id": 1, "method": "tools/list"})
    for tool in server.receive()["result"]["tools"]:
        given = dict.fromkeys(tool["inputSchema"].get("required", ()), "today")
        assert server.call(tool["name"], **given).get("error", {}).get("code") != "internal", tool["name"]
        assert server.call(tool["name"], nonsense=1)["error"]["code"] == "invalid_argument"
    server.process.stdin.close()
    assert (server.receive(), server.process.wait(60)) == (None, 0)


@one_helper
def test_malformed_lines_are_answered_and_the_server_lives(world):
    world.add_defaults()
    server = RawServer(world)
    for line, code in (
        (b"not json", -32700),
        (b"[" * 100_000, -32700),
        (b"[]", -32600),
        (b'{"id": 7}', -32600),
    ):
        server.write(b"\r\n" + line + b"\n")
        assert server.receive()["error"]["code"] == code
    server.start_call(8, "create_reminder", title="x", notes="n" * (17 << 20))
    refusal = server.receive()
    assert (refusal["id"], "16 MB" in refusal["error"]["message"]) == (8, True)
    assert "surrogate" in server.call("create_reminder", title="\ud800")["error"]["message"]
    assert server.call("list_events", **{"\udc00": 1})["error"]["code"] == "invalid_argument"
    assert server.call("\ud800")["error"]["code"] == "invalid_argument"
    assert server.call("list_reminders")["data"] == []


@one_helper
def test_a_batch_is_answered_as_one_array(world):
    server = RawServer(world)
    call = {"id": 1, "method": "tools/call", "params": {"name": "resolve_date"}}
    notification = {"method": "notifications/roots/list_changed"}

    def send(*messages):
        server.write(json.dumps([{"jsonrpc": "2.0", **each} for each in messages]).encode() + b"\n")

    send(*[call] * 201)
    assert "1 to 200" in server.receive()["error"]["message"]
    send(notification)  # it has no answer, not even an empty array
    send(call, notification, {"id": 2, "method": "ping"}, {"id": 3})
    first, second, third = sorted(server.receive(), key=lambda each: each["id"])
    assert envelope_of(first)["data"]["date"] == "2027-03-01"
    assert (second["result"], third["error"]["code"]) == ({}, -32600)
    send(call, {"id": 2, "method": "ping"}, {"method": "notifications/cancelled", "params": {"requestId": 1}})
    while isinstance(answer := server.receive(), dict):  # the cancellation may come too late
        assert answer["id"] == 1
    assert [each["id"] for each in answer] == [2]


@one_helper
def test_a_socket_as_stdout_is_not_watched_for_hanging_up(world):
    """Linux reports a hang-up only once both directions are shut; Darwin does after one."""
    ours, theirs = socket.socketpair()
    with ours, theirs, subprocess.Popen([*LAUNCH, "serve"], stdin=subprocess.PIPE, stdout=theirs) as server:
        ours.settimeout(60)
        ours.shutdown(socket.SHUT_WR)
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        assert json.loads(ours.recv(1000))["id"] == 1
        ours.shutdown(socket.SHUT_RDWR)
        with pytest.raises(subprocess.TimeoutExpired):
            server.wait(0.5)
    assert server.returncode == 0  # closing stdin ends it


def test_what_is_missing_and_how_to_go_on_come_before_the_data(world):
    world.store.put(*(world.event(world.work, f"{n} " + "x" * 900, "2027-03-02T10:00") for n in range(60)))
    text = world.connect().result("list_events", {"limit": 200}).content[0].text
    assert 40_000 < len(text) <= 48_000
    head = json.loads(text[:2000].partition(',"data":')[0] + "}")
    assert head["pagination"]["next_cursor"]
    assert (head["warnings"][0]["code"], head["range"]["from"][:10]) == ("truncated", "2027-03-01")


def test_two_hundred_calls_at_once(world):
    world.add_defaults()
    server = RawServer(world)
    for number in range(200):
        server.start_call(
            number,
            *(["create_reminder"] if number % 2 else ["search_reminders"]),
            **{("title" if number % 2 else "text"): f"r{number}"},
        )
    replies = [server.receive() for _ in range(200)]
    assert sorted(reply["id"] for reply in replies) == list(range(200))
    assert not [reply for reply in replies if "error" in envelope_of(reply)]
    assert len(server.call("list_reminders", limit=200)["data"]) == 100


@one_helper
def test_requests_from_a_file_are_answered(world, tmp_path):
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "0"},
    }
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"id": 2, "method": "tools/call", "params": {"name": "resolve_date"}},
    ]
    (requests := tmp_path / "requests").write_text(
        "".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in messages)
    )
    with requests.open() as stdin:
        served = subprocess.run([*LAUNCH, "serve"], stdin=stdin, capture_output=True, timeout=30)
    assert envelope_of(json.loads(served.stdout.splitlines()[1]))["data"]["date"] == "2027-03-01"


def wait_for_a_journal_entry(world):
    with closing(sqlite3.connect(world.home / "state.sqlite3")) as journal:
        wait_until(lambda: journal.execute("SELECT 1 FROM entries").fetchone())


def leave(server, how):
    if how == "stdin":
        server.process.stdin.close()
    elif how == "stdout":
        server.process.stdout.close()
        server.process.stderr.close()
    elif how == "cancel":
        server.send({"method": "notifications/cancelled", "params": {"requestId": 5}})
    else:
        server.process.send_signal(how)


@pytest.mark.parametrize("how", ["stdin", "stdout", signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_its_client(world, how):
    world.add_defaults()
    world.configure("helper_timeout = 50")
    server = RawServer(world, stderr=subprocess.PIPE)
    server.call("list_events")
    (helper,) = server.children()
    if world.on_eventkit:
        world.store.set_faults(hanging_calendars=[world.work])
    server.start_call(5, "list_events")
    leave(server, how)
    server.process.wait(30)  # sooner than the hung request's own deadline
    wait_until(lambda: not is_running(helper))


@pytest.mark.helpers("swift")
@pytest.mark.parametrize("how", ["cancel", "stdin", "stdout", signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("fault", ["save_seconds", "seconds_after_save"])
def test_a_batch_that_loses_its_client_is_finished_by_its_key(world, how, fault):
    world.add_defaults()
    call = {"items": [{"title": "Twin", "allow_duplicate": True}] * 20, "idempotency_key": "k"}
    server = RawServer(world, stderr=subprocess.PIPE)
    server.call("list_reminders")
    world.store.set_faults(**{fault: 0.5})
    server.start_call(5, "create_reminders", **call)
    wait_for_a_journal_entry(world)
    leave(server, how)
    rcc = world.connect()
    assert rcc.data("list_operations")[0]["tool"] == "create_reminders"
    world.store.set_faults()
    assert all("item" in each for each in rcc.data("create_reminders", **call))
    assert len(seen(rcc)) == 20


@pytest.mark.helpers("swift")
def test_a_cancelled_batch_stops_after_the_item_under_way(world):
    world.add_defaults()
    server = RawServer(world)
    server.call("list_reminders")
    with world.store.holding_saves():
        server.start_call(5, "create_reminders", items=[{"title": f"r{n}"} for n in range(5)])
        wait_for_a_journal_entry(world)
        leave(server, "cancel")
        server.call("resolve_date")  # by its answer, the cancellation has been read
    rcc = world.connect()
    wait_until(lambda: seen(rcc))
    server.process.stdin.close()
    assert (server.receive(), server.process.wait(60)) == (None, 0)
    assert (len(seen(rcc)), rcc.data("list_operations")[0]["status"]) == (1, "done")


@one_helper
def test_shared_arguments_are_explained_once_but_never_by_a_tool_that_is_not_offered(world):
    def preview():
        tool = next(each for each in world.connect().tools() if each.name == "preview_automation")
        return "create_automation" in tool.description, "enum" in tool.input_schema["properties"]["trigger"]

    assert preview() == (True, False)
    world.configure("read_only = true")
    assert preview() == (False, True)
