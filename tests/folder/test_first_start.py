"""The first read of a folder that takes longer to index than one request may."""

import re
import shutil
import time
from types import SimpleNamespace

import pytest

from rcc.helper.process import HelperProcess
from rcc.tools.dispatch import run_tool
from tests.cli.test_views import on_a_terminal
from tests.folder.client import Collection, component

pytestmark = pytest.mark.helpers("folder")

FILES = 2_600
YEAR = {"from": "2027-01-01", "to": "2027-12-31", "text": f"Item {FILES}"}


@pytest.fixture(autouse=True)
def large_folder(world):
    collection = Collection(world.store.path / "large")
    for number in range(1, FILES + 1):
        lines = ("DTSTART:20270301T100000", f"SUMMARY:Item {number}")
        collection.write(component(*lines, uid=f"u{number}"), name=f"u{number}.ics")


@pytest.fixture
def slow_disk(monkeypatch):
    """Each of the five progress reports takes seven seconds, on the clock that deadlines are measured by."""
    clock, receive = SimpleNamespace(added=0), HelperProcess.receive
    clock.monotonic = lambda: time.monotonic() + clock.added

    def receive_slowly(process, deadline):
        response = receive(process, deadline)
        clock.added += 7 if response.items_read else 0
        return response

    monkeypatch.setattr(HelperProcess, "receive", receive_slowly)
    for module in ("rcc.helper.process", "rcc.helper.supervisor", "rcc.store.context"):
        monkeypatch.setattr(f"{module}.time", clock)
    return clock


def test_indexing_may_outlast_the_helper_timeout(world, slow_disk):
    world.configure("helper_timeout = 30")
    assert [each["title"] for each in world.connect().data("search_events", **YEAR)] == [YEAR["text"]]


def test_one_large_file_may_outlast_it_too(world, slow_disk):
    world.configure("helper_timeout = 30")
    folder = world.store.path / "large"
    (world.store.path / "export.ics").write_bytes(b"".join(each.read_bytes() for each in folder.iterdir()))
    shutil.rmtree(folder)
    rcc = world.connect()
    assert [each["title"] for each in rcc.data("search_events", **YEAR)] == [YEAR["text"]]
    assert slow_disk.added == 35


def test_a_client_s_deadline_holds_and_the_error_says_why(world, slow_disk):
    runtime = world.runtime()
    run_tool(runtime, "list_sources", {})
    late = run_tool(runtime, "search_events", YEAR, deadline=time.monotonic() + 30).envelope["error"]
    assert (late["code"], "still indexing" in late["message"]) == ("timeout", True)
    assert len(run_tool(runtime, "search_events", YEAR).envelope["data"]) == 1


def test_only_a_terminal_is_shown_the_count(world):
    command = ("events", "list", "--from", "2027-03-02", "--to", "2027-03-03")
    assert re.search(r"Indexing the folder: 2,500 items read *\r\r +\rNo events", on_a_terminal(*command))
    for path in (world.store.path / "large").iterdir():
        path.touch()
    assert world.run(*command).stderr == ""
