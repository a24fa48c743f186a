"""Freezes a state made by this checkout, for every later release to open.

Run it once for each release that has a new state format, or that stores something new:

    .venv/bin/python -m tests.released.freeze .build/release/rcc-helper

It writes `format-N/`, and never replaces one: a user's state cannot be made again either.
The folder half has every part. The Swift half has the writes and rules, whose records differ on EventKit.
"""

import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr

from tests.apps.notes.shelf import Shelf
from tests.released.frozen import HERE, NOW, automations, beyond, contents, events, reminders
from tests.support.client import codes
from tests.support.osascript import Osascript
from tests.support.people import invited
from tests.support.world import World

DYING = [sys.executable, "-P", str(HERE.parent / "support" / "dying.py")]
BEFORE_THE_SAVE, AFTER_THE_SAVE, BEFORE_THE_NEXT_SAVE = 1, 3, 5  # steps, as `dying` counts them
DAY = 86_400

CONFIG = """\
toolsets = ["calendar", "reminders", "automations", "notes", "messages", "fantastical"]
read_only = false
hidden_calendars = [{hidden}]
working_hours = "10:00-16:00"
working_days = ["tue", "sat"]
helper_timeout = 45

[messages]
allow = ["020 7946 0958"]
region = "GB"

[briefing]
morning = "06:00-09:00"
"""

# What no tool can write.
MEETING = """\
DTSTART;TZID=Europe/Berlin:20270305T120000
DTEND;TZID=Europe/Berlin:20270305T130000
STATUS:TENTATIVE
LOCATION:Hall
GEO:52.5;13.4
ORGANIZER:mailto:me@example.com
ATTENDEE;PARTSTAT=ACCEPTED:mailto:me@example.com
ATTENDEE;CN=Guest;PARTSTAT=DECLINED;ROLE=OPT-PARTICIPANT:mailto:guest@example.com
ATTENDEE;CN=Room;PARTSTAT=ACCEPTED;CUTYPE=ROOM:mailto:room@example.com"""
ADDED_DATE = "DTSTART:20270308T090000Z\nDURATION:PT1H\nRRULE:FREQ=WEEKLY;COUNT=2\nRDATE:20270325T090000Z"
ODD_RULES = {
    "Second Friday": "FREQ=MONTHLY;BYDAY=2FR;UNTIL=20270401T000000Z",
    "Last of two days": "FREQ=YEARLY;BYMONTH=3;BYMONTHDAY=11,12;BYSETPOS=-1",
    "Tenth week": "FREQ=YEARLY;INTERVAL=2;BYWEEKNO=10;BYDAY=FR;WKST=SU",
    "Day of the year": "FREQ=YEARLY;BYYEARDAY=71;BYHOUR=9,17",
}


class Freezer:
    def __init__(self, world, osascript):
        self.world, self.osascript, self.store = world, osascript, world.store
        self.manifest = {"undoable": {}, "keyed": {}, "interrupted": {}, "operations": {}}
        world.configure(CONFIG.format(hidden=""))
        world.add_defaults()
        self.client = world.connect()
        self.database = world.enter_context(
            closing(sqlite3.connect(world.home / "state.sqlite3", isolation_level=None))
        )

    def fill(self):
        self.rules()
        self.world.set_now(NOW)
        self.hiding()
        self.event_writes()
        self.series_writes()
        self.reminder_writes()
        self.keys()
        self.half_an_undo()
        if self.world.on_eventkit:
            self.half_a_split()
        else:
            self.list_writes()
            self.rich_items()
            self.apps()
            self.settled_writes()
            self.open_writes()
        self.note_ids()
        # Each write settles the open ones before it, so they were held back.
        self.database.execute("UPDATE entries SET status = 'open' WHERE status = 'held'")

    # Steps

    def event(self, title, start="2027-03-04T10:00", **fields):
        self.store.put(self.world.event(self.world.work, title, start, **fields))
        return {"id": title, "on": start[:10]}

    def reminder(self, title, due=None, **fields):
        self.store.put(self.world.reminder(self.world.tasks, title, due, id=slug(title), **fields))
        return {"id": title}

    def series(self, title, day, scope):
        """Makes four Mondays, with the 15th cancelled and the 22nd moved, and names one of them."""
        id = slug(title)
        self.event(title, "2027-03-01T10:00", rule="FREQ=WEEKLY;COUNT=4", id=id)
        self.store.cancel(id, "20270315T090000Z")
        self.event(title, "2027-03-22T14:00", id=id, slot="20270322T090000Z", detached=True)
        return {"id": title, "on": f"2027-03-{day:02}", "recurrence_scope": scope}

    def file(self, title, lines, kind="VEVENT"):
        home = self.world.work if kind == "VEVENT" else self.world.tasks
        item = f"BEGIN:{kind}\nUID:{slug(title)}\nSUMMARY:{title}\n{lines}\nEND:{kind}"
        text = f"BEGIN:VCALENDAR\nVERSION:2.0\n{item}\nEND:VCALENDAR\n"
        (self.store.path / home / f"{slug(title)}.ics").write_text(text, newline="\r\n")

    def undoable(self, name, tool, arguments):
        """Makes a write, and notes the rows that it took away and those that it brought."""
        before = contents(self.world, self.client)
        reply = self.client.reply(tool, **arguments)
        after = contents(self.world, self.client)
        rows = {"before": beyond(before, after), "after": beyond(after, before)}
        assert any(rows.values()), name
        self.manifest["undoable"][name] = {"operation_id": reply["operation_id"], **rows}
        return reply

    def keyed(self, name, tool, arguments):
        arguments = arguments | {"idempotency_key": name}
        reply = self.client.reply(tool, **arguments)
        first = {"operation_id": reply["operation_id"], "data": reply["data"], "codes": codes(reply)}
        self.manifest["keyed"][name] = {"tool": tool, "arguments": arguments, **wordless(first)}

    def kill(self, name, tool, arguments, step=AFTER_THE_SAVE):
        arguments = arguments | {"idempotency_key": name}
        fault = {"TEST_FAULT": f"{step}:server", "TEST_FAULT_FIRED": str(self.world.directory / "fired")}
        ended = subprocess.run(
            [*DYING, "call", tool, json.dumps(arguments)], env=os.environ | fault, capture_output=True
        )
        assert ended.returncode == -signal.SIGKILL, ended
        (operation,) = self.database.execute("SELECT id FROM operations ORDER BY rowid DESC").fetchone()
        self.manifest["interrupted"][name] = {"tool": tool, "arguments": arguments, "operation_id": operation}

    def leave_open(self, *call, **options):
        self.kill(*call, **options)
        assert self.database.execute("UPDATE entries SET status = 'held' WHERE status = 'open'").rowcount == 1

    def settle(self, status):
        assert self.client.data("list_operations")[0]["status"] == status

    def stored_id(self, column, short):
        return self.database.execute(f"SELECT {column} FROM ids WHERE id = ?", (short,)).fetchone()[0]

    # Parts

    def rules(self):
        world, store = self.world, self.store
        world.set_now("2027-02-27T06:00")
        team, gone = store.add_calendar("Team"), store.add_calendar("Gone")
        chores = store.add_calendar("Chores", holds=("reminder",))
        long_ago = {"completed": True, "completed_at": world.now - 60 * DAY}
        store.put(
            world.event(team, "Planning", "2027-03-02T10:00"),
            world.event(team, "Clash", "2027-03-02T10:30", location="Hall"),
            world.event(team, "Next", "2027-03-02T11:45", location="Hall"),
            world.reminder(chores, "Late", "2027-02-20"),
            *(world.reminder(chores, title, id=slug(title), **long_ago) for title in ("Old", "Old too")),
        )
        if not world.on_eventkit:
            store.put(world.event(team, "Invitation", "2027-03-03T15:00", **invited("pending", "Host")))
        on_team, daily = {"calendars": ["Team"], "days_ahead": 3}, {"at": "07:00"}
        for name, trigger, fields in [
            ("Rooms", "events_without_location", on_team | daily | {"only_with_attendees": True}),
            ("Gaps", "back_to_back_events", on_team | daily | {"min_gap_minutes": 20, "days": ["mon"]}),
            ("Clashes", "conflicting_events", on_team | {"at": "06:00", "time_zone": "Europe/London"}),
            ("Answers", "unanswered_invitations", on_team | daily | {"misfire_policy": "skip"}),
            ("Overdue", "overdue_reminders", {"lists": ["Chores"], "every_minutes": 60, "max_matches": 7}),
            ("Paused", "agenda", on_team | daily | {"lists": ["Chores"], "enabled": False}),
            ("Broken", "agenda", {"calendars": ["Gone"], "at": "07:00", "days": ["mon"]}),
            (
                "Tidy",
                "completed_reminders",
                daily | {"lists": ["Chores"], "action": "delete", "older_than_days": 45, "days": ["mon"]},
            ),
        ]:
            self.client.reply("create_automation", name=name, trigger=trigger, **fields)
        store.remove_calendar(gone)
        world.set_now("2027-03-01T07:00")
        automations(world, "run")
        self.manifest["rules"] = wordless(self.client.data("list_automations"))
        self.manifest["log"] = wordless(automations(world, "log", "--limit", 100))
        (self.manifest["staged"],) = wordless(self.client.data("list_pending_actions"))

    def hiding(self):
        private = self.store.add_calendar("Private")
        made = self.client.reply("create_event", title="Secret", start="2027-03-04T10:00", calendar="Private")
        self.manifest["operations"]["hidden"] = made["operation_id"]
        self.world.configure(CONFIG.format(hidden='"Private"'))
        self.client.reply("list_calendars")
        self.store.rename_calendar(private, "Renamed")
        self.client.reply("list_calendars")

    def event_writes(self):
        self.undoable("create event", "create_event", {"title": "Made", "start": "2027-03-04T10:00"})
        edit = {"start": "2027-03-05", "notes": "New"}
        self.undoable("update event", "update_event", self.event("Edited", notes="Old") | edit)
        self.undoable("delete event", "delete_event", self.event("Deleted", location="Hall"))
        batch = [{"title": title, "start": "2027-03-06"} for title in ("First of two", "Second of two")]
        self.undoable("batch", "create_events", {"items": batch})
        undone = self.client.reply("update_event", **self.event("Undone"), title="Redone")["operation_id"]
        self.undoable("undo", "undo", {"operation_id": undone})
        self.manifest["operations"]["undone"] = undone

    def series_writes(self):
        later = {"start": "2027-03-08T11:00"}
        for name, tool, day, scope, fields in [
            ("edit occurrence", "update_event", 8, "this_occurrence", later),
            ("delete occurrence", "delete_event", 8, "this_occurrence", {}),
            ("edit series", "update_event", 8, "all", later),
            ("delete series", "delete_event", 8, "all", {}),
            ("end series", "delete_event", 8, "this_and_future", {}),
            ("split at the moved", "update_event", 22, "this_and_future", {"location": "Hall"}),
        ]:
            reply = self.undoable(name, tool, self.series(name.capitalize(), day, scope) | fields)
            assert ("copied" in codes(reply)) == (self.world.on_eventkit and day == 22)
        target = self.series("Split", 8, "this_and_future")
        locator = self.client.data("get_event", id="Split", on=target["on"])["locator"]
        reply = self.undoable("split", "update_event", target | {"start": "2027-03-08T15:00"})
        self.manifest["split"] = {"locator": locator, "successor": reply["data"]["locator"]}
        last = self.event("Only occurrence", rule="FREQ=DAILY;COUNT=1")
        deleted = self.client.reply("delete_event", **last, recurrence_scope="this_occurrence")
        self.manifest["operations"]["only occurrence"] = deleted["operation_id"]

    def reminder_writes(self):
        self.undoable("create reminder", "create_reminder", {"title": "Noted", "due": "2027-03-04"})
        edit = {"due": "2027-03-09", "notes": "New"}
        self.undoable("update reminder", "update_reminder", self.reminder("Put off", "2027-03-04") | edit)
        self.undoable("complete", "complete_reminder", self.reminder("Finished"))
        daily = self.reminder("Daily", "2027-03-01", rule="FREQ=DAILY;COUNT=5")
        self.undoable("advance", "complete_reminder", daily)
        self.undoable("delete reminder", "delete_reminder", self.reminder("Dropped", notes="Old"))

    def list_writes(self):
        self.undoable("create calendar", "create_calendar", {"title": "New calendar"})
        self.undoable("create list", "create_reminder_list", {"title": "New list", "color": "#112233"})
        self.store.add_calendar("Old name", holds=("reminder",), color="#112233")
        edit = {"list": "Old name", "title": "New name", "color": "#445566"}
        self.undoable("update list", "update_reminder_list", edit)
        self.undoable("delete list", "delete_reminder_list", self.full_list("Trips"))

    def full_list(self, title):
        home = self.store.add_calendar(title, holds=("reminder",), color="#778899")
        self.store.put(*(self.world.reminder(home, f"{title} {number}") for number in (1, 2)))
        return {"list": title, "delete_items": True}

    def rich_items(self):
        """Puts each field of an item into the journal: an undo refuses if one no longer reads the same."""
        meeting = {"on": "2027-03-05", "notify_guests": True}
        for title in ("Meeting", "Called off"):
            self.file(title, MEETING)
        details = {"notes": "Bring it", "url": "https://example.com/", "alarms": [5, "2027-03-02T09:00"]}
        edit = meeting | details | {"id": "Meeting", "availability": "free", "time_zone": "Asia/Tokyo"}
        self.undoable("update meeting", "update_event", edit)
        self.undoable("delete meeting", "delete_event", meeting | {"id": "Called off"})
        for title, rule in ODD_RULES.items():
            self.file(title, f"DTSTART:20270312T090000Z\nDURATION:PT1H\nRRULE:{rule}")
            locator = next(row["locator"] for row in events(self.client) if row["title"] == title)
            edit = {"locator": locator, "recurrence_scope": "all", "location": "Hall"}
            self.undoable(f"update {title.lower()}", "update_event", edit)
        self.file("Errand", "DTSTART;VALUE=DATE:20270302\nDUE;VALUE=DATE:20270304", "VTODO")
        place = {"title": "Shop", "latitude": 1.5, "longitude": 2.5, "radius_meters": 150, "trigger": "leave"}
        edit = details | {"id": "Errand", "due": "2027-03-05T09:00", "priority": "high", "place_alarm": place}
        self.undoable("update errand", "update_reminder", edit)
        self.file("Floating", "DTSTART:20270304T100000\nDURATION:PT1H")
        moved = self.client.reply("update_event", id="Floating", on="2027-03-04", location="Hall")
        self.manifest["operations"]["floating"] = moved["operation_id"]

    def keys(self):
        self.keyed("single", "create_event", {"title": "Keyed", "start": "2027-02-25T10:00"})
        self.keyed("batch", "create_reminders", {"items": [{"title": "Keyed 1"}, {"title": "Keyed 2"}]})
        twice = self.reminder("Twice", "2027-03-01", rule="FREQ=WEEKLY")
        self.client.reply("complete_reminder", **twice)
        self.keyed("repeated completion", "complete_reminder", twice)

    def apps(self):
        client, osascript = self.client, self.osascript
        titles = ("Flagged", "Flagged and edited", "Flag refused")
        ids = [client.data("get_reminder", **self.reminder(title))["id"] for title in titles]
        held = [{"id": f"x-apple-reminder://{self.stored_id('native', id)}", "flagged": False} for id in ids]
        osascript.install("Reminders", lists=[{"id": self.world.tasks, "reminders": held}])
        for title, edit in zip(titles, ({}, {"notes": "New"}, {"notes": "New"}), strict=True):
            if title == "Flag refused":
                osascript.fail(-10000, on="set")  # a refused permission would be told with a local path
            reply = client.reply("update_reminder", id=title, flagged=True, **edit)
            self.manifest["operations"][title.lower()] = reply["operation_id"]
        osascript.recover()
        osascript.install("Notes", **Shelf().state)
        self.manifest["note"] = client.data("create_note", title="Plan", markdown="- **first**")["id"]
        osascript.install("Messages")
        self.manifest["message"] = {"to": "+442079460958", "text": "On my way"}
        client.reply("send_message", **self.manifest["message"])
        self.manifest["apps"] = {app: osascript.state(app) for app in ("Reminders", "Notes", "Messages")}

    def half_an_undo(self):
        deleted = self.client.reply("delete_reminder_list", **self.full_list("Half back"))
        self.kill("undo of a list", "undo", {"operation_id": deleted["operation_id"]})
        self.settle("partial")

    def half_a_split(self):
        target = self.series("Half split", 22, "this_and_future")
        self.kill("split by copy", "update_event", target | {"title": "Later half"})
        self.settle("partial")

    def settled_writes(self):
        self.kill("disturbed", "update_reminder", self.reminder("Disturbed") | {"notes": "Ours"})
        self.reminder("Disturbed", notes="Ours", priority=1)
        self.settle("done")

        operations = self.manifest["operations"]
        for title in ("Added date", "Stranded"):
            self.file(title, ADDED_DATE)
            target = {"id": title, "on": "2027-03-15", "recurrence_scope": "this_and_future"}
            operations[title.lower()] = self.client.reply("delete_event", **target)["operation_id"]
        self.kill("stranded", "undo", {"operation_id": operations["stranded"]}, BEFORE_THE_NEXT_SAVE)
        self.settle("partial")

    def open_writes(self):
        """Leaves writes that only the right reading of their journal records can settle rightly."""
        self.leave_open("saved", "create_event", {"title": "Saved", "start": "2027-02-24T10:00"})
        # Its stamp does not tell it from what the write would have made.
        self.reminder("Twin", created=time.time() + 30)
        self.leave_open(
            "not saved", "create_reminder", {"title": "Twin", "allow_duplicate": True}, step=BEFORE_THE_SAVE
        )
        self.leave_open(
            "half a batch", "create_reminders", {"items": [{"title": "Half 1"}, {"title": "Half 2"}]}
        )
        self.leave_open("complete", "complete_reminder", self.reminder("Ticked"))
        self.reminder("Ticked", completed=True, completed_at=self.world.now + 5)

        self.leave_open("advance", "complete_reminder", self.reminder("Run", "2027-03-01", rule="FREQ=DAILY"))
        # Another device has since cleared the completed copy away, and moved the reminder on again.
        (copy,) = (row for row in reminders(self.client) if row["title"] == "Run" and row.get("completed"))
        self.store.remove(self.stored_id("external", copy["id"]))
        self.reminder("Run", "2027-03-03", rule="FREQ=DAILY")

        home = self.store.add_calendar("Home")
        move = self.event("Moving", id="moving") | {"calendar": "Home", "title": "Moved"}
        self.leave_open("move", "update_event", move, step=BEFORE_THE_SAVE)
        # As a store leaves it that has moved it and not yet edited it.
        self.store.put(self.world.event(home, "Moving", "2027-03-04T10:00", id="moving"))

        later = {"start": "2027-03-08T15:00"}
        self.leave_open("edit series", "update_event", self.series("Open edit", 8, "all") | later)
        target = self.series("Open split", 8, "this_and_future")
        self.manifest["open_split"] = self.client.data("get_event", id="Open split", on="2027-03-08")[
            "locator"
        ]
        self.leave_open("split", "update_event", target | later)

    def note_ids(self):
        client = self.client
        rows = {
            "get_event": [row for row in events(client) if row["title"] in ("Planning", "Made", "Split")],
            "get_reminder": [row for row in reminders(client) if row["title"] in ("Late", "Noted")],
        }
        self.manifest["items"] = [
            {"tool": tool, "id": row.get("locator") or row["id"]}
            | {name: row[name] for name in ("title", "version")}
            for tool, found in rows.items()
            for row in found
        ]
        both = client.data("list_calendars") + client.data("list_reminder_lists")
        self.manifest["calendars"] = {row["title"]: row["id"] for row in both}

    # Files

    def save(self, target):
        target.mkdir(parents=True)
        (target / "state.sql").write_text(dump(self.database), "utf-8")
        (target / "manifest.json").write_text(outline(self.manifest) + "\n")
        shutil.copyfile(self.world.home / "config.toml", target / "config.toml")
        if self.world.on_eventkit:
            self.world.configure(CONFIG.format(hidden=""))
            (target / "store.json").write_text(outline(self.described_store()) + "\n")
        else:
            shutil.copytree(self.store.path, target / "store")
        local = (self.world.directory, HERE.parents[1], sys.prefix, Path(sys.executable).resolve())
        for path in filter(Path.is_file, target.rglob("*")):
            assert not [each for each in local if str(each) in path.read_text()], path

    def described_store(self):
        """Describes what a client sees in the stand-in, as arguments for `world.event` and the like."""
        calendars = []
        for kind, tool in (("event", "list_calendars"), ("reminder", "list_reminder_lists")):
            for row in sorted(self.client.data(tool), key=lambda row: row["title"]):
                describe = self.described_events if kind == "event" else self.described_reminders
                about = {"title": row["title"], "kind": kind, "color": row.get("color")}
                calendars.append(about | {"default": "is_default" in row} | describe(row["id"]))
        return calendars

    def described(self, row, **fields):
        shared = {name: row.get(name) for name in ("title", "location", "notes")}
        fields = {"id": self.stored_id("external", row["id"]), **shared, **fields}
        return {name: value for name, value in fields.items() if value}

    def described_events(self, calendar):
        def described(row, **fields):
            start, end = (row.get(f"{edge}_date") or row[f"{edge}_local"][:16] for edge in ("start", "end"))
            return self.described(row, start=start, end=end, availability=row.get("availability"), **fields)

        rows, items, cancelled = events(self.client, calendars=[calendar], include_details=True), [], []
        for id in dict.fromkeys(row["id"] for row in rows):
            first = self.client.data("get_event", id=id)
            items.append(master := described(first, rule=first.get("recurrence")))
            slots = {
                row["locator"].split("@")[1]: row for row in rows if row["id"] == id and "locator" in row
            }
            items += [
                described(row, slot=slot, detached=True)
                for slot, row in slots.items()
                if "is_detached" in row
            ]
            if slots:
                start = datetime.fromisoformat(master["start"]).replace(tzinfo=ZoneInfo(self.world.zone))
                given = (
                    f"{at.astimezone(UTC):%Y%m%dT%H%M%SZ}" for at in rrulestr(master["rule"], dtstart=start)
                )
                cancelled += [(master["id"], slot) for slot in given if slot not in slots]
        return {"items": items, "cancelled": cancelled}

    def described_reminders(self, home):
        items = [
            self.described(
                row,
                due=row.get("due"),
                rule=row.get("recurrence"),
                completed=row.get("completed"),
                completed_at=row.get("completed_at") and self.world.at(row["completed_at"]),
            )
            for row in reminders(self.client, lists=[home], include_details=True)
        ]
        return {"items": items, "cancelled": []}


def slug(title):
    return title.lower().replace(" ", "-")


def wordless(value):
    """Leaves out prose, which a later release may reword."""
    if isinstance(value, dict):
        prose = ("message", "problem", "command")
        return {name: wordless(each) for name, each in value.items() if name not in prose}
    return [wordless(each) for each in value] if isinstance(value, list) else value


def outline(value, margin=""):
    """Writes JSON with a line for each row."""
    text, inner = json.dumps(value), margin + " "
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    if len(text) < 200 or not any(isinstance(part, dict | list) for part in parts):
        return text
    if isinstance(value, dict):
        lines = [f"{inner}{json.dumps(name)}: {outline(each, inner)}" for name, each in value.items()]
    else:
        lines = [inner + outline(each, inner) for each in value]
    return "\n".join([text[0], ",\n".join(lines), margin + text[-1]])


def version_of(database):
    return database.execute("PRAGMA user_version").fetchone()[0]


def dump(database):
    """Writes the database as SQL, with its blobs of JSON left readable."""

    def readable(blob):
        text = bytes.fromhex(blob[1]).decode().replace("'", "''")
        return f"CAST('{text}' AS BLOB)"

    lines = [re.sub(r"(?<=,)X'([0-9A-F]+)'(?=[,)])", readable, line) for line in database.iterdump()]
    text = "\n".join(
        ["PRAGMA journal_mode = WAL;", f"PRAGMA user_version = {version_of(database)};", *lines, ""]
    )
    with closing(sqlite3.connect(":memory:")) as copy:
        copy.executescript(text)
        assert list(copy.iterdump()) == list(database.iterdump())
    return text


def freeze(executable, target):
    """Makes one helper's half, and gives its state format."""
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        directory = Path(name)
        for variable in list(os.environ):
            if variable.startswith(("RCC_", "XDG_", "EVENTKIT_")):
                patch.delenv(variable)
        patch.setenv("HOME", str(directory / "user"))
        with (
            World(directory, executable, patch) as world,
            closing(Osascript(directory / "scripting", patch)) as osascript,
        ):
            freezer = Freezer(world, osascript)
            freezer.fill()
            freezer.save(target)
            return version_of(freezer.database)


def main(helper):
    if sys.platform == "darwin":
        sys.exit("Run this on Linux: on a Mac the helper would write to the real calendars.")
    with tempfile.TemporaryDirectory() as scratch:
        freeze(None, Path(scratch, "folder"))
        target = HERE / f"format-{freeze(Path(helper).absolute(), Path(scratch, 'swift'))}"
        if target.exists():
            sys.exit(f"{target.name} exists. To add another, first give it a suffix, such as its release.")
        shutil.copytree(scratch, target)


if __name__ == "__main__":
    main(*sys.argv[1:])
