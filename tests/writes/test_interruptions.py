"""A write is cut short at each of its steps, and then repeated with its key."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from itertools import count

import pytest
from msgspec.structs import replace

from rcc.store.last_seen import LastSeen
from rcc.tools.dispatch import run_tool
from tests.support import dying
from tests.support.client import Client
from tests.support.samples import seen, weekly_sync
from tests.support.world import LAUNCH, World

SYNC = {"id": "Sync", "on": "2027-03-08"}
ONCE = {"id": "Once", "on": "2027-03-02"}
SPLIT = ("update_event", SYNC | {"on": "2027-03-29", "recurrence_scope": "this_and_future", "notes": "n"})
# The last call of each is the one that is cut short.
WRITES = {
    "create event": [
        ("create_event", {"title": "Once", "start": "2027-03-02T10:00", "allow_duplicate": True})
    ],
    "move event": [("update_event", ONCE | {"calendar": "Home", "title": "Moved"})],
    "delete event": [("delete_event", ONCE)],
    "edit occurrence": [
        ("update_event", SYNC | {"recurrence_scope": "this_occurrence", "start": "2027-03-09T09:00"})
    ],
    "delete occurrence": [("delete_event", SYNC | {"recurrence_scope": "this_occurrence"})],
    "retime series": [("update_event", SYNC | {"recurrence_scope": "all", "start": "2027-03-08T11:00"})],
    "split series": [
        ("update_event", SYNC | {"recurrence_scope": "this_and_future", "start": "2027-03-08T11:00"})
    ],
    "split by copy": [
        ("update_event", SYNC | {"on": "2027-03-22", "recurrence_scope": "this_and_future", "title": "x"})
    ],
    "end series": [("delete_event", SYNC | {"recurrence_scope": "this_and_future"})],
    "complete repeating": [("complete_reminder", {"id": "Pills"})],
    "move reminder": [("update_reminder", {"id": "Pills", "list": "Family", "copy_and_delete": True})],
    "batch": [("create_reminders", {"items": [{"title": "Twin", "allow_duplicate": True}] * 2})],
    "create list": [("create_reminder_list", {"title": "New"})],
    "delete list": [("delete_reminder_list", {"list": "Trips", "delete_items": True})],
    "delete calendar": [("delete_calendar", {"calendar": "Work", "delete_items": True})],
    "undo calendar": [("delete_calendar", {"calendar": "Work", "delete_items": True}), ("undo", {})],
    "undo series": [("delete_event", SYNC | {"recurrence_scope": "all"}), ("undo", {})],
    "undo occurrence": [("delete_event", SYNC | {"recurrence_scope": "this_occurrence"}), ("undo", {})],
    "retime earlier part": [
        SPLIT,
        ("update_event", SYNC | {"recurrence_scope": "all", "start": "2027-03-08T11:00"}),
    ],
    "delete earlier part": [SPLIT, ("delete_event", SYNC | {"recurrence_scope": "all"})],
    "undo list": [("delete_reminder_list", {"list": "Trips", "delete_items": True}), ("undo", {})],
}
SEVERAL_SAVES = ["split series", "move reminder", "batch"]


class Reader(Client):
    """It shares the writer's helper, and leaves the writer no view that could go stale."""

    def __init__(self, runtime):
        self.runtime = runtime

    def envelope(self, tool, /, **arguments):
        envelope = run_tool(
            self.runtime, tool, {name.rstrip("_"): each for name, each in arguments.items()}
        ).envelope
        self.runtime.last_seen = LastSeen()
        return envelope


@pytest.fixture
def fresh(executable, tmp_path, monkeypatch):
    """A new world each time, in which all but a write's last call have been made."""
    serial = count()

    def make(name):
        (directory := tmp_path / str(next(serial))).mkdir()
        world = World(directory, executable, monkeypatch)
        sync = weekly_sync(world)
        world.store.cancel("sync", "20270315T090000Z")
        world.store.add_calendar("Home")
        family, trips = (
            world.store.add_calendar(title, holds=("reminder",)) for title in ("Family", "Trips")
        )
        world.store.put(
            replace(
                sync,
                rule=None,
                slot="20270322T090000Z",
                detached=True,
                timing=world.timing("2027-03-22T14:00"),
            ),
            world.event(world.work, "Once", "2027-03-02T10:00"),
            world.reminder(world.tasks, "Pills", "2027-03-01", rule="FREQ=DAILY"),
            *(world.reminder(trips, title) for title in ("Pack", "Book")),
        )
        if world.on_eventkit:
            world.store.refuse_moves(family)
            world.store.set_behaviours(split_exceptions="dropped")
        runtime = world.runtime("cli")
        world.call = lambda tool, arguments: run_tool(runtime, tool, arguments).envelope
        reader = Reader(runtime)
        world.look = lambda: (
            seen(reader, "id", "locator", "completed_at"),
            [row["title"] for row in reader.data("list_reminder_lists")],
        )
        for call in WRITES[name][:-1]:
            assert "error" not in world.call(*call)
        return world

    return make


def succeeded(reply):
    return "error" not in reply and not any(each["code"] == "partial_failure" for each in reply["warnings"])


def cut_short(world, tool, arguments, fault):
    """Run `rcc call` with a fault. Whether its step was reached, and the reply if there was one."""
    fired = world.directory / "fired"
    environ = os.environ | {"TEST_FAULT": fault, "TEST_FAULT_FIRED": str(fired)}
    command = [sys.executable, "-P", dying.__file__, "call", tool, json.dumps(arguments)]
    output = subprocess.run(command, env=environ, stdout=subprocess.PIPE, timeout=60).stdout
    return fired.exists(), json.loads(output or "null")


def interrupt_at_each_step(fresh, name, fault):
    tool, arguments = WRITES[name][-1]
    arguments = arguments | {"idempotency_key": "k"}
    with fresh(name) as world:
        before = world.look()
        assert succeeded(world.call(tool, arguments))
        after = world.look()
    for step in count():
        with fresh(name) as world:
            fired, reply = cut_short(world, tool, arguments, f"{step}:{fault}")
            if not fired:
                assert step >= 6, reply
                return
            if reply and succeeded(reply):
                assert world.look() == after, (step, reply)
            elif reply and "data" not in reply and reply["error"]["code"] != "outcome_unknown":
                assert world.look() == before, (step, reply)
            again = world.call(tool, arguments)
            assert succeeded(again), (step, again)
            assert world.look() == after, step
            undone = world.call("undo", {"operation_id": again["operation_id"]})
            assert succeeded(undone), (step, undone)
            assert [[row.get("start"), row["title"]] for row in world.look()[0]] == [
                [row.get("start"), row["title"]] for row in before[0]
            ], step


@pytest.mark.parametrize("fault", ["server", "helper"])
@pytest.mark.parametrize("name", WRITES)
def test_a_kill_loses_nothing_and_doubles_nothing(fresh, name, fault):
    interrupt_at_each_step(fresh, name, fault)


@pytest.mark.parametrize("fault", ["unwritable", "locked"])
@pytest.mark.parametrize("name", ["create event", "move event", "complete repeating", *SEVERAL_SAVES])
def test_nor_does_a_database_that_stops_taking_writes(fresh, name, fault):
    interrupt_at_each_step(fresh, name, fault)


def test_nor_does_a_full_disk(fresh):
    """No file may grow past a size, which is raised until the write goes through."""
    tool, arguments = "create_event", {"title": "Big", "start": "2027-03-03", "notes": "n" * 30_000}
    arguments |= {"allow_duplicate": True, "idempotency_key": "k"}
    for size in range(0, 1 << 20, 40_000):

        def limit(size=size):
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        with fresh("create event") as world:
            first = json.loads(
                subprocess.run(
                    [*LAUNCH, "call", tool, json.dumps(arguments)], preexec_fn=limit, capture_output=True
                ).stdout
            )
            made = [row for row in world.look()[0] if row["title"] == "Big"]
            assert len(made) == succeeded(first) or first["error"]["code"] == "outcome_unknown"
            assert succeeded(world.call(tool, arguments))
            assert sum(row["title"] == "Big" for row in world.look()[0]) == 1
        if succeeded(first) and not first["warnings"]:
            assert size
            return
        assert "disk" in json.dumps(first), first
    pytest.fail("the write never went through")


@pytest.mark.parametrize("name", ["split by copy", "undo list"])
def test_a_write_left_half_done_can_be_undone_instead(fresh, name, helper_name):
    if (name, helper_name) == ("split by copy", "folder"):
        pytest.skip("the folder splits there in one save")
    tool, arguments = WRITES[name][-1]
    with fresh(name) as world:
        before = world.look()
        cut_short(world, tool, arguments, "3:server")
        assert world.look() != before
        latest = world.call("list_operations", {})["data"][0]
        assert latest["status"] == "partial"
        assert succeeded(world.call("undo", {"operation_id": latest["operation_id"]}))
        assert world.look() == before


@pytest.mark.helpers("swift")
def test_a_write_is_not_judged_while_its_store_cannot_be_read(fresh):
    tool, arguments = WRITES["create event"][0]
    arguments = arguments | {"idempotency_key": "k"}
    with fresh("create event") as world:
        cut_short(world, tool, arguments, "3:server")
        after = world.look()
        world.store.set_access(event="denied")
        assert world.call("list_operations", {})["data"][0]["status"] == "unknown"
        world.store.set_access(event="full")
        assert succeeded(world.call(tool, arguments))
        assert world.look() == after


@pytest.mark.helpers("swift")
def test_a_write_left_half_done_is_finished_after_a_full_sync(fresh):
    tool, arguments = WRITES["retime series"][0]
    arguments = arguments | {"idempotency_key": "k"}
    with fresh("retime series") as world:
        cut_short(world, tool, arguments, "3:server")
        assert world.call("list_operations", {})["data"][0]["status"] == "partial"
        world.store.resync()
        assert succeeded(world.call(tool, arguments))
        starts = [row["start_local"][5:16] for row in world.look()[0] if row["title"] == "Sync"]
        assert starts == ["03-01T11:00", "03-08T11:00", "03-22T14:00", "03-29T11:00"]


def test_a_lookalike_made_by_hand_long_after_is_not_taken_for_the_write(fresh):
    with fresh("create event") as world:
        cut_short(world, "create_event", {"title": "New", "start": "2027-03-03"}, "1:server")
        world.store.put(world.event(world.work, "New", "2027-03-03", created=time.time() + 3600))
        before = world.look()
        assert world.call("undo", {})["error"]["code"] == "outcome_unknown"
        assert world.look() == before


def test_the_last_occurrence_of_a_series_comes_back_after_a_kill(fresh):
    with fresh("create event") as world:
        world.store.put(world.event(world.work, "Last", "2027-03-03", rule="FREQ=DAILY;COUNT=1"))
        target = {"id": "Last", "on": "2027-03-03", "recurrence_scope": "this_occurrence"}
        cut_short(world, "delete_event", target, "3:server")
        assert succeeded(world.call("undo", {}))
        assert [row["title"] for row in world.look()[0]].count("Last") == 1


@pytest.mark.helpers("folder")
def test_an_item_moved_but_not_yet_edited_is_found_and_finished(fresh):
    tool, arguments = WRITES["move event"][0]
    arguments = arguments | {"idempotency_key": "k"}
    with fresh("move event") as world:
        cut_short(world, tool, arguments, "1:server")
        (file,) = (path for path in world.store.path.rglob("*.ics") if b"SUMMARY:Once" in path.read_bytes())
        (name,) = (path for path in world.store.path.rglob("displayname") if path.read_text() == "Home")
        file.rename(name.with_name(file.name))
        moved = world.call(tool, arguments)["data"]
        assert (moved["title"], moved["calendar"]) == ("Moved", "Home")
