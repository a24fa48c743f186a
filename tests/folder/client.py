"""Talks to a real folder helper, and writes the files that it is given to read."""

import os
import subprocess
import sys
from datetime import datetime
from zoneinfo import ZoneInfo

import msgspec

from rcc.wire import calls
from rcc.wire.frames import Request, Response, pack, read_frame
from rcc.wire.records import ALL_PARTS, Timing

BERLIN = "Europe/Berlin"


class Failed(Exception):
    def __init__(self, failure):
        super().__init__(f"{failure.code}: {failure.message}")


class Helper:
    def __init__(self, folder, cache, *options, zone=BERLIN, python=()):
        self.process = subprocess.Popen(
            [sys.executable, *python, "-P", "-m", "rcc.folder", str(folder), "--cache", str(cache), *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if python else None,
            env={**os.environ, "TZ": zone},
        )
        self.last = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.__exit__(None, None, None)

    def exchange(self, frame):
        self.process.stdin.write(frame)
        self.process.stdin.flush()
        while True:
            self.last = msgspec.json.decode(read_frame(self.process.stdout.read), type=Response)
            if not self.last.items_read:
                return self.last

    def __call__(self, call):
        response = self.exchange(pack(Request(1, msgspec.Raw(msgspec.json.encode(call)))))
        if response.error:
            raise Failed(response.error)
        return msgspec.json.decode(response.result, type=call.result)

    @property
    def warnings(self):
        return [each.message for each in self.last.warnings if each.code == "unreadable"]

    @property
    def cpu_seconds(self):
        """The processor time that it has used, which a busy machine does not lengthen."""
        used = subprocess.check_output(["ps", "-o", "time=", "-p", str(self.process.pid)], text=True)
        return sum(float(part) * 60**place for place, part in enumerate(reversed(used.split(":"))))

    def calendars(self, **more):
        return {each.title: each for each in self(calls.ListCalendars(**more)).calendars}

    def page(self, calendar_id, start="2027-01-01", end="2028-01-01", **more):
        return self(calls.ScanEvents(calendar_ids=(calendar_id,), start=at(start), end=at(end), **more))

    def events(self, calendar_id, *range, parts=ALL_PARTS, **more):
        return self.page(calendar_id, *range, parts=parts, **more).items

    def starts(self, calendar_id, *range):
        """Each as `03-15 10:00` in Berlin, or as `03-15` if it is all-day."""
        return [
            each.timing.first_day[5:] if each.timing.first_day else f"{wall(each.timing.start):%m-%d %H:%M}"
            for each in self.events(calendar_id, *range)
        ]

    def reminders(self, calendar_id, parts=ALL_PARTS, **more):
        return self(calls.ScanReminders(calendar_ids=(calendar_id,), parts=parts, **more)).items


def at(text, zone=BERLIN):
    moment = datetime.fromisoformat(text)
    return int((moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(zone))).timestamp())


def wall(instant):
    return datetime.fromtimestamp(instant, ZoneInfo(BERLIN))


def timed(start, minutes=30, zone=BERLIN):
    return Timing(start=at(start), end=at(start) + minutes * 60, zone=zone)


def component(*lines, name="VEVENT", uid="a"):
    return "\r\n".join([f"BEGIN:{name}", f"UID:{uid}", *lines, f"END:{name}"])


def ics(*components):
    return "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:test", *components, "END:VCALENDAR", ""])


class Collection:
    def __init__(self, path):
        path.mkdir(parents=True)
        self.path, self.id = path, path.name

    def write(self, *components, name="a.ics"):
        (self.path / name).write_bytes(ics(*components).encode())
        return f"{self.id}#a"

    def text(self, name="a.ics"):
        return (self.path / name).read_bytes().decode().replace("\r\n ", "")

    def files(self):
        return {each.name: each.read_bytes() for each in self.path.iterdir()}
