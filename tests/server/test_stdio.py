"""The server's stream, and its end."""

import json
import re
import signal
import sqlite3
import subprocess

import pytest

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
    assert (len(listing["tools"]), len(text) <= 38_000) == (41, True), len(text)
    assert not re.search(r'"\$ref"|"\$defs"|"pattern"|"outputSchema"', text)
    for tool in listing["tools"]:
        assert tool["inputSchema"].keys() == {"type", "properties", "required"}
        assert tool["annotations"]["readOnlyHint"] or "destructiveHint" in tool["annotations"]
        assert tool["description"]


def test_every_line_is_json_rpc_whatever_is_called(world, monkeypatch):
    weekly_sync(world)
    monkeypatch.setenv("PYTHONVERBOSE", "1")
    world.configure('toolsets = ["calendar", "reminders", "automations", "notes", "messages", "fantastical"]')
    server = RawServer(world, stderr=subprocess.DEVNULL)
    server.send({"id": 1, "method": "tools/list"})
    for tool in server.receive()["result"]["tools"]:
        given = dict.fromkeys(tool["inputSchema"]["required"], "today")
        assert server.call(tool["name"], **given).get("error", {}).get("code") != "internal", tool["name"]
        assert server.call(tool["name"], nonsense=1)["error"]["code"] == "invalid_argument"
    server.process.stdin.close()
    assert (server.receive(), server.process.wait(10)) == (None, 0)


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
    server = RawServer(world, stderr=subprocess.PIPE)
    server.call("list_events")
    (helper,) = server.children()
    if world.on_eventkit:
        world.store.set_faults(hanging_calendars=[world.work])
    server.start_call(5, "list_events")
    leave(server, how)
    server.process.wait(10)
    wait_until(lambda: not is_running(helper), 5)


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
    journal = sqlite3.connect(world.home / "state.sqlite3")
    wait_until(lambda: journal.execute("SELECT 1 FROM entries").fetchone())
    journal.close()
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
    world.store.set_faults(seconds_after_save=1)
    server.start_call(5, "create_reminders", items=[{"title": f"r{n}"} for n in range(5)])
    rcc = world.connect()
    wait_until(lambda: seen(rcc))
    leave(server, "cancel")
    server.process.stdin.close()
    assert (server.receive(), server.process.wait(10)) == (None, 0)
    assert (len(seen(rcc)), rcc.data("list_operations")[0]["status"]) == (1, "done")
