"""A helper that is missing, dies, hangs or talks nonsense."""

import os
import shlex
import sys

import pytest

from tests.support.raw import RawServer, is_running, wait_until
from tests.support.samples import march, weekly_sync
from tests.support.timeouts import give_up_soon

FAULTS = {
    "exits": ("exit 3", "helper_unavailable", "status 3"),
    "crashes": ("kill -SEGV $$", "helper_unavailable", "signal 11"),
    "hangs": ("exec sleep 60", "timeout", "in time"),
    "prints text": ("echo Starting up; exec sleep 60", "helper_unavailable", "not a frame"),
    "stops mid-frame": (r"printf '\0\0\0\11{'", "helper_unavailable", "inside a frame"),
    "sends other JSON": (r"printf '\0\0\0\2[]'; exec sleep 60", "helper_unavailable", "cannot be read"),
    "answers another request": (
        r"""printf '\0\0\0\24{"id":9,"changes":0}'; exec sleep 60""",
        "helper_unavailable",
        "another",
    ),
    "is too old": (
        r"""printf '\0\0\0\54{"id":1,"changes":0,"result":{"protocol":0}}'; exec sleep 60""",
        "helper_unavailable",
        "rcc setup",
    ),
}


@pytest.fixture
def install(world, monkeypatch):
    """Make the helper a shell script: the one given, or one that runs the real helper."""
    real = (
        [os.environ["RCC_HELPER"]]
        if world.on_eventkit
        else [sys.executable, "-m", "rcc.folder", str(world.store.path), "--cache", str(world.home / "cache")]
    )
    script = world.directory / "helper"
    monkeypatch.setenv("RCC_HELPER", str(script))
    weekly_sync(world)

    def write(first=""):
        script.write_text(
            f"#!/bin/sh\n{first}\nexec {shlex.join(real)}\n"
            if "exec sleep" in first or not first.startswith("printf")
            else f"#!/bin/sh\n{first}\n"
        )
        script.chmod(0o700)

    return write


def test_a_missing_helper(world, install):
    rcc = world.connect()
    assert "No such file" in rcc.error("helper_unavailable", "list_events")["message"]
    install()
    assert len(march(rcc)) == 5


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_gives_a_clear_error_and_the_next_call_works(world, install, fault):
    script, code, reason = FAULTS[fault]
    install(script)
    world.configure("helper_timeout = 0.5" if code == "timeout" else "")
    server = RawServer(world)
    error = server.call("list_events")["error"]
    assert (error["code"], reason in error["message"]) == (code, True), error
    assert server.children() == []
    install()
    world.configure()
    assert len(server.call("list_events")["data"]) == 1


def test_a_helper_that_dies_between_calls_is_replaced_unnoticed(world):
    weekly_sync(world)
    server = RawServer(world)
    first = server.call("list_events")["data"]
    os.kill(server.children()[0], 9)
    assert server.call("list_events")["data"] == first


@pytest.mark.helpers("swift")
def test_a_read_that_hangs_or_fails_never_looks_like_an_empty_calendar(world):
    weekly_sync(world)
    world.store.put(world.reminder(world.tasks, "R"))
    server = RawServer(world)
    server.call("list_events")
    (helper,) = server.children()
    world.store.set_faults(hanging_calendars=[world.work], reminders_fetch_nil=True)
    world.configure("helper_timeout = 1")
    assert server.call("list_events")["error"]["code"] == "timeout"
    assert not is_running(helper)
    world.configure()
    assert "error" in server.call("list_reminders")
    world.store.set_faults()
    assert len(server.call("list_events")["data"]) == len(server.call("list_reminders")["data"]) == 1


@pytest.mark.helpers("swift")
@pytest.mark.parametrize(
    ("fault", "saved"),
    [
        ({"crash": "before_save"}, 0),
        ({"crash": "after_save"}, 1),
        ({"save_seconds": 30}, 0),
        ({"seconds_after_save": 30}, 1),
    ],
)
def test_an_unanswered_write_is_looked_up_and_never_repeated(world, monkeypatch, fault, saved):
    world.add_defaults()
    world.store.set_faults(**fault)
    rcc, reader = world.connect(), world.connect()

    def hangs(call):
        if call.writes and saved:
            wait_until(lambda: march(reader))
        return call.writes and "crash" not in fault

    give_up_soon(monkeypatch, hangs)
    reply = rcc.envelope("create_event", title="E", start="2027-03-02", allow_duplicate=True)
    assert len(march(rcc)) == saved
    assert (
        reply["data"]["title"] == "E"
        if saved
        else reply["error"]["message"].startswith("Nothing was changed")
    )
