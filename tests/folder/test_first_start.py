"""The first read of a folder that takes longer to index than one request may."""

import shlex
import sys
import time

import pytest

from rcc.tools.dispatch import run_tool
from tests.cli.test_views import on_a_terminal
from tests.folder.client import Collection, component

pytestmark = pytest.mark.helpers("folder")

FILES = 2_600
YEAR = {"from": "2027-01-01", "to": "2027-12-31", "text": f"Item {FILES}"}

# Holds back what follows each progress report, as a slow disk would.
SLOW_DISK = """
import sys, time
while header := sys.stdin.buffer.read(4):
    body = sys.stdin.buffer.read(int.from_bytes(header))
    sys.stdout.buffer.write(header + body)
    sys.stdout.buffer.flush()
    time.sleep(b"files_read" in body)
"""


@pytest.fixture(autouse=True)
def large_folder(world):
    collection = Collection(world.store.path / "large")
    for number in range(1, FILES + 1):
        lines = ("DTSTART:20270301T100000", f"SUMMARY:Item {number}")
        collection.write(component(*lines, uid=f"u{number}"), name=f"u{number}.ics")


@pytest.fixture
def slow_disk(world, monkeypatch):
    real = [sys.executable, "-m", "rcc.folder", str(world.store.path), "--cache", str(world.home / "cache")]
    script = world.directory / "helper"
    script.write_text(f"#!/bin/sh\n{shlex.join(real)} | {shlex.join([sys.executable, '-c', SLOW_DISK])}\n")
    script.chmod(0o700)
    monkeypatch.setenv("RCC_HELPER", str(script))


def test_indexing_may_outlast_the_helper_timeout(world, slow_disk):
    world.configure("helper_timeout = 4")
    assert [each["title"] for each in world.connect().data("search_events", **YEAR)] == [YEAR["text"]]


def test_a_client_s_deadline_holds_and_the_error_says_why(world, slow_disk):
    runtime = world.runtime()
    run_tool(runtime, "list_sources", {})
    late = run_tool(runtime, "search_events", YEAR, deadline=time.monotonic() + 4).envelope["error"]
    assert (late["code"], "still indexing" in late["message"]) == ("timeout", True)
    assert len(run_tool(runtime, "search_events", YEAR).envelope["data"]) == 1


def test_only_a_terminal_is_shown_the_count(world):
    command = ("events", "list", "--from", "2027-03-02", "--to", "2027-03-03")
    assert "Indexing the folder: 2,500 files read" in on_a_terminal(*command)
    for path in (world.store.path / "large").iterdir():
        path.touch()
    assert world.run(*command).stderr == ""
