"""A throwaway home, a store, a zone and a clock, and the ways that users reach them."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import count
from pathlib import Path
from zoneinfo import ZoneInfo

from rcc.times.rules import parse_rule
from rcc.wire.records import Due, Event, Extras, Parent, Reminder, Timing

LAUNCH = [sys.executable, "-P", str(Path(__file__).with_name("launch.py"))]


class World(ExitStack):
    """It starts in Berlin at 08:00 on Monday 1 March 2027, with no calendars.

    `store` edits the store from outside, as another app or a sync would.
    """

    def __init__(self, directory, executable, monkeypatch):
        super().__init__()
        self.directory, self.home, self.clock = directory, directory / "rcc", directory / "clock"
        self._monkeypatch, self._serial = monkeypatch, count(1)
        self.on_eventkit = executable is not None
        (directory / "store").mkdir()
        if executable:
            from tests.support.standin import StandInStore

            self.store = StandInStore(directory / "store", executable)
        else:
            from tests.support.folder import FolderStore

            self.store = FolderStore(directory / "store")
        for name, value in {**self.store.env, "RCC_HOME": self.home, "TEST_CLOCK": self.clock}.items():
            monkeypatch.setenv(name, str(value))
        self.configure()
        self.set_zone("Europe/Berlin")
        self.set_now("2027-03-01T08:00")

    def configure(self, toml=""):
        self.home.mkdir(mode=0o700, exist_ok=True)
        (self.home / "config.toml").write_text('me = ["me@example.com"]\n' + toml)

    def set_zone(self, zone):
        """Servers in this process notice; a subprocess keeps the zone it started in."""
        self.zone = self.store.zone = zone
        self._monkeypatch.setenv("TZ", zone)
        time.tzset()

    def set_now(self, when):
        self.now = self.at(when) if isinstance(when, str) else when
        self.clock.with_suffix(".new").write_text(str(self.now))
        self.clock.with_suffix(".new").replace(self.clock)

    def at(self, text, zone=None):
        moment = datetime.fromisoformat(text)
        return int(
            (moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(zone or self.zone))).timestamp()
        )

    def timing(self, start, end=None, zone=None):
        """Days make it all-day, `end` being the last."""
        if len(start) == 10:
            after = (date.fromisoformat(end or start) + timedelta(days=1)).isoformat()
            return Timing(start=self.at(start), end=self.at(after), first_day=start, last_day=end or start)
        begins = self.at(start, zone)
        return Timing(start=begins, end=self.at(end, zone) if end else begins + 3600, zone=zone or self.zone)

    def event(self, calendar, title, start, end=None, *, zone=None, rule=None, **fields):
        """A record for `store.put`."""
        fields = {"id": f"event-{next(self._serial)}", **fields}
        timing = self.timing(start, end, zone)
        return Event(
            calendar_id=calendar, title=title, timing=timing, rule=rule and parse_rule(rule), **fields
        )

    def reminder(self, list_id, title, due=None, *, rule=None, under=None, **fields):
        """A record for `store.put`. `under` is its parent's record."""
        extras = {name: fields.pop(name) for name in ("tags", "flagged", "links") if name in fields}
        if under or extras:
            fields["extras"] = Extras(parent=under and Parent(id=under.id), **extras)
        fields = {"id": f"reminder-{next(self._serial)}", **fields}
        when = due and (
            Due(at=self.at(due), day=due) if len(due) == 10 else Due(at=self.at(due), zone=self.zone)
        )
        return Reminder(
            calendar_id=list_id,
            title=title,
            due=when,
            rule=rule and parse_rule(rule),
            repeats=bool(rule),
            **fields,
        )

    @cached_property
    def work(self):
        """The default calendar, "Work", made on first use."""
        return self.store.add_calendar("Work", default=True)

    @cached_property
    def tasks(self):
        """The default list, "Tasks", made on first use."""
        return self.store.add_calendar("Tasks", holds=("reminder",), default=True)

    def add_defaults(self):
        return self.work, self.tasks

    def connect(self, *, process=False, mode="auto", command=LAUNCH, extensions=None):
        """A client of a new server: in this process, or over real stdio."""
        from mcp import StdioServerParameters

        from rcc.server.app import ToolRunner, build_server
        from tests.support.client import connected

        if process:
            server = StdioServerParameters(
                command=command[0], args=[*command[1:], "serve"], env=dict(os.environ)
            )
        else:
            runtime = self.runtime("server")
            calls = ToolRunner(runtime)
            self.callback(calls.finish, 5)
            server = build_server(runtime, calls)
        return self.enter_context(connected(server, mode, extensions))

    def runtime(self, origin="cli"):
        from rcc.store.context import Runtime

        return self.enter_context(Runtime(origin, clock=lambda: self.now))

    def run(self, *arguments, **options):
        """The `rcc` command, as a real process."""
        options = {"capture_output": True, "text": True, "timeout": 120, **options}
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        return subprocess.run([*LAUNCH, *map(str, arguments)], **options)
