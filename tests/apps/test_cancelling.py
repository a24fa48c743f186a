"""A write that is called off while rcc is still reading from the app."""

import threading

import pytest

from rcc.tools.dispatch import run_tool
from tests.apps.notes.shelf import Shelf

pytestmark = pytest.mark.helpers("folder")

TOOLSETS = 'toolsets = ["notes", "fantastical"]\n'


@pytest.mark.parametrize("code", ["timeout", "read_only"])
@pytest.mark.parametrize(
    ("app", "tool", "arguments"),
    [
        ("Notes", "create_note", {"title": "Packing"}),
        ("Notes", "append_to_note", {"id": "Trip", "markdown": "socks"}),
        ("Notes", "create_note_folder", {"title": "Trips"}),
        ("Fantastical", "create_fantastical_event", {"title": "Dentist", "start": "tomorrow 10:00"}),
    ],
)
def test_nothing_is_written_and_it_can_be_asked_again(
    world, osascript, private_home, monkeypatch, app, tool, arguments, code
):
    monkeypatch.setattr("rcc.apps.fantastical.creating.WAIT_SECONDS", 0)
    world.configure(TOOLSETS)
    world.add_defaults()
    (shelf := Shelf()).note("Trip")
    shelf.save(private_home)
    osascript.install("Notes", **shelf.state)
    osascript.install("Fantastical", calendars=[{"id": "F0", "title": "Work"}], parsed=[])
    cancelled, runtime = threading.Event(), world.runtime("server")

    def call_off(_):
        if len(osascript.runs) == 1:
            cancelled.set() if code == "timeout" else world.configure(f"{TOOLSETS}read_only = true")

    def writes():
        return [each for each in osascript.events if each.startswith(("make", "set", "parse"))]

    osascript.react(app, call_off)
    assert (run_tool(runtime, tool, arguments, cancelled=cancelled.is_set).error, writes()) == (code, [])
    world.configure(TOOLSETS)
    run_tool(runtime, tool, arguments)
    assert len(writes()) == 1
