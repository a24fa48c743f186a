"""The benchmark still runs. Nothing here is timed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from rcc.settings import Config
from rcc.tools.catalog import offered_tools

BENCHMARK = Path(__file__).parents[2] / "scripts/benchmark"


def benchmark(*options):
    command = [sys.executable, BENCHMARK, "--quick", "--size", "small", *options]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


def test_every_part_runs_and_every_default_tool_is_called(swift_helper):
    printed = benchmark("--helper", swift_helper)
    assert {tool.name for tool in offered_tools(Config())} <= set(re.findall(r"\| `(\w+)`", printed))
    assert {"Goals", "Start", "Notes, ms", "Messages, ms"} <= set(re.findall(r"### (.*)", printed))


@pytest.mark.helpers("swift")
def test_a_real_store_and_its_state_are_only_read(world):
    world.store.put(world.event(world.work, "Private", "2020-01-01T10:00", rule="FREQ=DAILY"))
    world.store.put(world.reminder(world.tasks, "Private"))
    log = Path(os.environ["EVENTKIT_STANDIN_STORE"])
    before = log.read_bytes(), sorted(world.home.rglob("*"))
    printed = benchmark("--store", "real", "--part", "pages", "tools", "commands", "memory")
    assert "`get_event`" in printed and "Private" not in printed
    assert (log.read_bytes(), sorted(world.home.rglob("*"))) == before
