"""Putting a frozen state into a world, and the ways of looking that freezing and testing share."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

HERE = Path(__file__).parent
NOW = "2027-03-01T08:00"

_CONTENT = (
    *("title", "calendar", "list", "start", "end", "start_date", "end_date", "due", "completed", "color"),
    *("location", "notes", "url", "alarms", "place_alarm", "priority", "availability", "attendees"),
)


def thaw(world, source):
    """Gives the world the state and the store in `source`, and returns the manifest."""
    world.set_now(NOW)
    shutil.copyfile(source / "config.toml", world.home / "config.toml")
    (world.home / "state.sqlite3").touch(0o600)
    with closing(sqlite3.connect(world.home / "state.sqlite3")) as database:
        database.executescript((source / "state.sql").read_text("utf-8"))
    if world.on_eventkit:
        _refill(world, json.loads((source / "store.json").read_bytes()))
    else:
        shutil.copytree(source / "store", world.store.path, dirs_exist_ok=True)
    return json.loads((source / "manifest.json").read_bytes())


def _refill(world, calendars):
    """Fills the stand-in through its public methods, so that its file and its identifiers may change.

    Only external ids stay as they were, which to rcc is a full sync.
    """
    for calendar in calendars:
        home = world.store.add_calendar(
            calendar["title"], holds=(calendar["kind"],), default=calendar["default"], color=calendar["color"]
        )
        make = world.event if calendar["kind"] == "event" else world.reminder
        world.store.put(*(make(home, **item) for item in calendar["items"]))
        for series, slot in calendar["cancelled"]:
            world.store.cancel(series, slot)


def events(client, **arguments):
    return client.everything("list_events", from_="2027-02-20", to="2027-04-30", **arguments)


def reminders(client, **arguments):
    return client.everything("list_reminders", completion="any", **arguments)


def contents(world, client):
    """Lists what every calendar, list and item holds, in the fields that an undo must bring back."""
    # EventKit brings a deleted occurrence back outside its series.
    names = _CONTENT if world.on_eventkit else (*_CONTENT, "recurrence", "is_detached")
    rows = events(client, include_details=True) + reminders(client, include_details=True)
    rows += client.data("list_calendars") + client.data("list_reminder_lists")
    return [{name: row[name] for name in names if name in row} for row in rows]


def beyond(rows, others):
    """Lists the rows that `others` lacks, counting twins, in a fixed order."""
    left = list(rows)
    for row in others:
        if row in left:
            left.remove(row)
    return sorted(left, key=lambda row: json.dumps(row, sort_keys=True))


def automations(world, *arguments):
    """Runs `rcc automations`, and gives its data. A rule that fails makes the exit status non-zero."""
    return json.loads(world.run("automations", *arguments, "--json").stdout)["data"]
