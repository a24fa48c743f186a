"""Forks hide a missing import or a fault at start-up, so each interface also starts in a new interpreter."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.support.world import LAUNCH


@pytest.mark.parametrize("forked", [True, pytest.param(False, marks=pytest.mark.no_fork)])
@pytest.mark.helpers("folder")
def test_a_process_has_the_environment_streams_and_status_it_was_given(world, forked):
    world.add_defaults()
    world.set_zone("Asia/Tokyo")
    pipe = subprocess.PIPE
    with subprocess.Popen([*LAUNCH, "call", "list_events", "-"], stdin=pipe, stdout=pipe) as process:
        if (command_line := Path(f"/proc/{process.pid}/cmdline")).exists():
            assert (b"fork_server" in command_line.read_bytes()) == forked
        reply = json.loads(process.communicate(b"{}")[0])
    assert (process.returncode, "2027-03-01T16:00" in json.dumps(reply)) == (0, True)
    refused = world.run("no-such-command")
    assert (refused.returncode, refused.stdout, "no-such-command" in refused.stderr) == (2, "", True)


@pytest.mark.no_fork
def test_the_server_and_the_commands_work_from_a_cold_start(world):
    world.add_defaults()
    rcc = world.connect(process=True, mode="auto" if world.on_eventkit else "legacy")
    rcc.data("create_event", title="Sync", start="2027-03-01T10:00", recurrence="FREQ=WEEKLY")
    assert "Sync" in world.run("agenda").stdout
    rcc.data("undo")
    assert rcc.data("list_events") == []
