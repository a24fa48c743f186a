"""Staged deletions, and the one way to carry them out."""

import json
import os
import pty
import subprocess
import time

import pytest
from msgspec.structs import replace

from rcc.automations import approval
from rcc.automations.staging import ActionStore
from rcc.store.context import Context
from rcc.wire.records import Alarm
from rcc.writes.journal import Journal
from tests.support.client import codes
from tests.support.world import LAUNCH

on_folder = pytest.mark.helpers("folder")


def test_approval_shows_asks_deletes_once_and_can_be_undone(rules, world):
    whole = rules.done("Taxes", 90, notes="Receipts", due="2026-11-01T10:00", alarms=(Alarm(offset=-60),))
    action = rules.staged(
        whole, rules.done("Milk \x9b2J"), rules.done("Recent", 1), world.reminder(world.tasks, "Open")
    )
    (pending,) = rules.pending()
    assert (pending["command"], pending["count"]) == (f"rcc automations approve {action}", 2)
    assert pending["command"] in rules.banners[0][1]

    screen = rules.approve(action).answer("yes\n")
    assert "Taxes  Tasks · completed Tue 1 Dec 2026 08:00 · has notes" in screen
    assert "Milk \ufffd2J" in screen and "Recent" not in screen
    assert "Delete 2 reminders?" in screen and "Deleted 2 reminders." in screen
    assert (rules.in_store(), rules.pending()) == (["Open", "Recent"], [])
    done, write = (row for row in rules.log() if "operation_id" in row)
    assert (done["deleted"], write["item_count"], write["operation_id"]) == (2, 2, done["operation_id"])

    assert world.run("undo").returncode == 0
    again = rules.approve(action)
    assert "already been approved" in again.answer() and again.code == 5
    assert rules.in_store() == ["Milk \x9b2J", "Open", "Recent", "Taxes"]


@on_folder
def test_nothing_but_a_yes_at_a_terminal_approves(rules, world):
    action = rules.staged(rules.done("Old"))
    assert "needs a person at a terminal" in rules.cli("approve", action, input="y\n", code=6)
    keyboard, side = pty.openpty()
    os.write(keyboard, b"y\n")
    assert rules.cli("approve", action, "--json", stdin=side, code=6)["error"]["code"] == "unsupported"
    command = [*LAUNCH, "automations", "approve", action]
    assert subprocess.run(command, input=b"y\n", stdout=side, stderr=side).returncode == 6
    os.close(keyboard), os.close(side)
    rules.cli("approve", action, "--yes", code=2)
    assert world.run("call", approval.TOOL, json.dumps({"id": action})).returncode == 2
    assert not [tool.name for tool in rules.client.tools() if "approv" in tool.name]
    for answer in ("\n", "yesterday\n", "\x04"):
        assert "Nothing was deleted" in rules.approve(action).answer(answer)
    assert (rules.in_store(), len(rules.pending())) == (["Old"], 1)


def test_what_changed_is_left_alone_even_while_the_question_is_open(rules, world):
    names = ("Same", "Synced", "Noted", "Reopened", "Moved", "Removed", "Late edit", "Reverted")
    each = {name: rules.done(name, 90 - number) for number, name in enumerate(names)}
    action = rules.staged(*each.values())
    world.store.touch(each["Synced"].id)
    world.store.remove(each["Removed"].id)
    world.store.put(
        replace(each["Noted"], notes="Keep this"),
        replace(each["Reverted"], priority=1),
        replace(each["Reopened"], completed=False, completed_at=None),
        replace(each["Moved"], calendar_id=world.store.add_calendar("Keep", holds=("reminder",))),
    )
    terminal = rules.approve(action)
    assert "Delete 3 reminders?" in terminal.until("[y/N]")
    world.store.put(replace(each["Late edit"], notes="Wait"), each["Reverted"])
    assert "Deleted 2 reminders." in terminal.answer()
    assert rules.in_store() == ["Late edit", "Moved", "Noted", "Reopened", "Reverted"]


@pytest.mark.helpers("swift")
def test_a_full_sync_and_a_change_of_zone_change_no_reminder(rules, world):
    action = rules.staged(rules.done("Day", due="2026-11-01"), rules.done("Timed", due="2026-11-01T10:00"))
    world.store.resync()
    world.set_zone("America/Los_Angeles")
    assert "Deleted 2 reminders." in rules.approve(action).answer()


@on_folder
@pytest.mark.parametrize("mishap", ["rejected", "expired", "read_only"])
def test_a_yes_that_comes_too_late_deletes_nothing(rules, world, mishap):
    action = rules.staged(rules.done("Old"))
    terminal = rules.approve(action)
    terminal.until("[y/N]")
    if mishap == "rejected":
        ActionStore(Context(rules.runtime)).reject(action)
    elif mishap == "expired":
        world.set_now("2027-03-08T08:00")
    else:
        world.configure("read_only = true")
    assert mishap in terminal.answer() and terminal.code
    assert rules.in_store() == ["Old"]


@pytest.mark.parametrize(("owner", "step"), [(Journal, "close"), (ActionStore, "set_outcome")])
def test_approval_resumes_after_a_crash_as_one_operation(rules, world, monkeypatch, owner, step):
    action = rules.staged(rules.done("A", 93), rules.done("B", 92), rules.done("C", 91))
    real, calls = getattr(owner, step), iter([True, False])

    def dying(*arguments, **options):
        if not next(calls):
            raise SystemExit
        return real(*arguments, **options)

    ctx = Context(world.runtime("cli"))
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(owner, step, dying)
        approval.carry_out(ctx, *approval.review(ctx, action))
    assert rules.pending()[0]["status"] == "interrupted"
    screen = rules.approve(action).answer()
    assert "already deleted 2" in screen and "Delete 1 reminder?" in screen and "Deleted 3" in screen
    assert world.run("undo").returncode == 0
    assert rules.in_store() == ["A", "B", "C"]


@pytest.mark.helpers("swift")
def test_approval_resumes_after_a_real_kill(rules, world):
    action = rules.staged(rules.done("A", 93), rules.done("B", 92))
    world.store.set_faults(seconds_after_save=1)
    terminal = rules.approve(action)
    terminal.until("[y/N]")
    terminal.type("y\n")
    while not rules.runtime.database.query("SELECT 1 FROM entries"):
        assert terminal.process.poll() is None
        time.sleep(0.01)
    terminal.process.kill()
    world.store.set_faults()
    assert "Deleted 2 reminders." in rules.approve(action).answer()
    assert (rules.in_store(), len(rules.client.data("list_operations"))) == ([], 1)


@on_folder
def test_staging_is_bounded_never_doubled_and_expires(rules, world):
    def waiting():
        return [[item["title"] for item in action["items"]] for action in rules.pending()]

    first = rules.staged(*(rules.done(f"R{n}", 90 - n) for n in range(5)), max_matches=2, every_minutes=15)
    assert rules.tick("2027-03-01T08:15")[0]["matches"] == 5
    assert (waiting(), len(rules.banners)) == ([["R0", "R1"]], 1)
    rules.add("completed_reminders", name="Second", action="delete", lists="Tasks", enabled=False)
    rules.run("Second")
    assert waiting() == [["R0", "R1"], ["R2", "R3", "R4"]]
    assert codes(rules.client.reply("delete_automation", id="Second")) == ["cancelled"]

    rules.cli("reject", first)
    second = rules.tick("2027-03-01T08:30")[0]["pending_action"]
    assert waiting() == [["R2", "R3"]]
    world.set_now("2027-03-08T08:30")
    assert waiting() == [] and rules.log()[0]["status"] == "expired"
    world.set_now("2027-03-02T08:00")
    assert "has expired" in rules.approve(second).answer()
    rules.tick("2027-03-08T08:45")
    assert waiting() == [["R0", "R1"]]
    rules.client.data("update_automation", id="Tidy", name="Renamed", at="10:00")
    assert waiting() == [["R0", "R1"]]
    rules.client.data("update_automation", id="Renamed", older_than_days=365)
    assert waiting() == []


@on_folder
def test_a_yes_typed_before_the_list_and_ctrl_c_approve_nothing(rules, world):
    action = rules.staged(rules.done("Old"))
    terminal = rules.approve(action)
    terminal.type("y\n")
    assert "Nothing was deleted" in terminal.answer("\n")
    terminal = rules.approve(action)
    terminal.until("[y/N]")
    terminal.interrupt()
    assert ("Traceback" in terminal.until(), terminal.process.wait(30)) == (False, 130)
    assert (rules.in_store(), len(rules.pending())) == (["Old"], 1)


def test_a_parent_goes_only_if_all_its_subtasks_were_listed(rules, world):
    whole, busy, late = (rules.done(title, 90) for title in ("Whole", "Busy", "Late"))
    subtasks = rules.done("Part", 80, under=whole), world.reminder(world.tasks, "Open", under=busy)
    action = rules.staged(whole, busy, late, *subtasks)
    terminal = rules.approve(action)
    screen = terminal.until("[y/N]")
    assert "Delete 3 reminders?" in screen and "Busy" not in screen
    world.store.put(world.reminder(world.tasks, "New", under=late))
    assert "Deleted 2 reminders. Left alone: 1 with subtasks" in terminal.answer()
    assert rules.in_store() == ["Busy", "Late", "New", "Open"]
    assert world.run("undo").returncode == 0
    assert rules.in_store() == ["Busy", "Late", "New", "Open", "Part", "Whole"]


@pytest.mark.helpers("swift")
def test_the_question_says_when_subtasks_are_unknown(rules, world):
    world.store.set_behaviours(undocumented_members="absent")
    action = rules.staged(rules.done("Old"), world.reminder(world.tasks, "Open"))
    assert "Whether they have subtasks is unknown" in rules.approve(action).answer("n\n")
