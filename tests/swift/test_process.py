"""The Swift helper's process: frames, shutdown and the change count."""

import fcntl
import json
import plistlib
import subprocess
import time
from pathlib import Path

import pytest

from rcc.wire import calls as c
from tests.support.raw import wait_until
from tests.support.swift_helper import (
    ROOT,
    native_id,
    new_event,
    scan,
    titles,
    weekly,
)

pytestmark = pytest.mark.helpers("swift")


def test_versions_agree_and_need_no_store(world, executable, helper):
    plist = plistlib.loads((ROOT / "helper-swift/Resources/Info.plist").read_bytes())
    printed = subprocess.run([executable, "--version"], env={}, capture_output=True, check=True).stdout
    assert json.loads(printed) == {"version": plist["CFBundleVersion"], "protocol": c.PROTOCOL}
    greeting = helper(c.Hello(protocol=99))
    assert (greeting.protocol, greeting.version) == (c.PROTOCOL, plist["CFBundleVersion"])


@pytest.mark.parametrize(
    ("body", "id"),
    [
        (b"", 0),
        (b"[]", 0),
        (b'{"\xff":1,"id":3}', 0),
        (b'{"id":1e99,"call":{}}', 0),
        (b"[" * 100_000, 0),
        (b'{"id":3}', 3),
        (b'{"id":3,"call":{"op":"dance"}}', 3),
        (b'{"id":3,"call":{"op":"get_event"}}', 3),
        (b'{"id":3,"call":{"op":"get_event","id":"\\ud800"}}', 3),
        (b'{"id":3,"call":{"op":"update_reminder","id":"R","fields":{"title":null}}}', 3),
        (b'{"id":3,"call":{"op":"hello","protocol":99999999999999999999}}', 3),
    ],
    ids=lambda value: repr(value)[:60],
)
def test_a_malformed_request_gets_an_error_and_the_next_works(helper, body, id):
    response = helper.exchange(body)
    assert (response.id, response.error.code) == (id, "invalid_argument")
    assert helper(c.Hello(protocol=1)).store == "EventKit"


def test_damaged_golden_requests_never_end_the_helper(world, helper):
    id = weekly(world, helper)
    world.store.put(world.reminder(world.tasks, "Rent", "2027-03-02", id="rent"))
    real = {"C1": world.work, "L1": world.tasks, "E1": id, "R2": native_id(helper, "rent", "reminder")}
    extremes = [0, -1, 2**31, 2**63 - 1, -(2**63), 253402300800, 1e308, "", "\0", "99991231", "00010101"]
    extremes += ["9999-12-31", "+99:99", None, [], [0]]

    def variants(value):
        yield from extremes
        children = (
            value.items() if isinstance(value, dict) else enumerate(value) if type(value) is list else ()
        )
        for key, child in children:
            for other in variants(child) if key != "op" else ():
                copy = value.copy()
                copy[key] = other
                yield copy

    for path in sorted((ROOT / "tests/golden").glob("*.jsonl")):
        if path.stem in ("probe", "failures", "delete_calendar"):
            continue
        for line in path.read_text().split("\n")[:-1:2]:
            for name, value in real.items():
                line = line.replace(f'"{name}"', f'"{value}"')
            call = {key: value for key, value in json.loads(line)["call"].items() if key != "expect"}
            for variant in variants(call):
                response = helper.exchange(json.dumps({"id": 5, "call": variant}).encode())
                assert response.id == 5
                assert not response.error or response.error.code != "internal", variant


def test_input_that_is_not_frames_ends_it_with_an_error(helper):
    helper.write(b"hello there\n")
    assert helper.receive().error.code == "invalid_argument"
    assert helper.process.wait(60) == 1


def test_a_save_in_flight_finishes_after_stdin_closes_and_keeps_the_lock(world, start, tmp_path):
    call = new_event(world, title="Slow")
    world.store.set_faults(save_seconds=1.2)  # half way from when no request starts to when it exits
    with (tmp_path / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        helper = start(pass_fds=[lock.fileno()])
    helper(c.ListCalendars())
    helper.send(call)
    helper.send(call)
    helper.process.stdin.close()
    with (tmp_path / "lock").open("w") as lock, pytest.raises(BlockingIOError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    assert helper.close() == 0
    assert titles(start()(scan(world))) == ["Slow"]


def test_it_exits_soon_after_stdin_closes_even_if_eventkit_hangs(world, helper):
    world.store.set_faults(hanging_calendars=[world.work])
    helper(c.ListCalendars())
    helper.send(scan(world))
    began = time.monotonic()
    helper.close()
    assert 1 < time.monotonic() - began < 5


def test_a_closed_stdout_ends_it_without_a_signal(helper):
    helper.process.stdout.close()
    helper.send(c.Hello(protocol=1))
    assert helper.process.wait(60) == 0


def test_it_uses_no_cpu_while_idle(world, helper):
    def nanoseconds():
        threads = Path(f"/proc/{helper.process.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads)

    def is_idle():
        before = nanoseconds()
        time.sleep(1)
        return nanoseconds() - before < 2_000_000

    helper(scan(world))
    wait_until(is_idle, 10)


def changes(world, helper):
    helper(scan(world))
    return helper.last.changes


def test_changes_grow_with_a_write_but_not_with_its_notification(world, helper):
    def are_counted_once():
        first = changes(world, helper)
        for title in ("One", "Two"):
            helper(new_event(world, title=title))
        written = helper.last.changes
        assert first < written
        time.sleep(1.6)  # the second write's notification has been held, and has now come
        return changes(world, helper) == written

    wait_until(are_counted_once, 10)  # a notification that a busy machine delays is taken for another app's


def test_changes_grow_with_an_outside_edit(world, helper):
    for title in ("Mine", "Mine"):
        helper(new_event(world, title=title))
    written = helper.last.changes
    for number in range(30):
        world.store.put(world.event(world.work, f"Theirs {number}", "2027-03-02T10:00", id="theirs"))
        assert titles(helper(scan(world))) == ["Mine", "Mine", f"Theirs {number}"]

    def is_counted():  # just after its own write, the helper takes any notification for that one's
        world.store.touch("theirs")
        return changes(world, helper) > written

    wait_until(is_counted)
