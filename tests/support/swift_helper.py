"""Talk to the compiled Swift helper frame by frame, with no supervisor between."""

import subprocess
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from rcc.wire import calls as c
from rcc.wire.frames import Request, Response, pack, read_frame

ROOT = Path(__file__).parents[2]
DAY = 86_400
MONDAYS = [f"202703{day:02}T090000Z" for day in (1, 8, 15, 22)] + ["20270329T080000Z"]


class Refused(Exception):
    pass


class Helper:
    def __init__(self, command, **options):
        self.process = subprocess.Popen([command], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, call):
        self.write(pack(Request(7, msgspec.Raw(msgspec.json.encode(call)))))

    def receive(self):
        body = read_frame(self.process.stdout.read)
        assert body is not None, f"the helper exited with {self.process.wait()}"
        self.last = msgspec.json.decode(body, type=Response)
        return self.last

    def exchange(self, body):
        self.write(len(body).to_bytes(4, "big") + body)
        return self.receive()

    def __call__(self, call):
        self.send(call)
        if error := self.receive().error:
            raise Refused(error)
        return msgspec.json.decode(self.last.result, type=call.result)

    def refusal(self, call):
        with pytest.raises(Refused) as refused:
            self(call)
        return refused.value.args[0].code

    def close(self):
        self.process.stdin.close()
        status = self.process.wait(60)
        self.process.stdout.close()
        return status


def scan(world, start="2027-03-01", end="2027-04-01", **options):
    return c.ScanEvents(calendar_ids=(world.work,), start=world.at(start), end=world.at(end), **options)


def pages(helper, call):
    while True:
        page = helper(call)
        yield from page.items
        if not page.has_more:
            return
        last = page.items[-1]
        if isinstance(call, c.ScanEvents):
            key = c.ScanKey(at=last.timing.start, id=last.id, slot=last.slot)
        else:
            key = c.ScanKey(at=last.due and last.due.at, id=last.id)
        call = replace(call, after=key)


def titles(page):
    return [item.title for item in page.items]


def native_id(helper, external_id, kind="event"):
    [found] = helper(c.FindByExternalId(kind=kind, external_id=external_id))
    return found.id


def weekly(world, helper, start="2027-03-01T10:00", **fields):
    """Sync, on the five Mondays of March."""
    world.store.put(world.event(world.work, "Sync", start, id="sync", rule="FREQ=WEEKLY;COUNT=5", **fields))
    return native_id(helper, "sync")


def move(world, slot, start, title="Moved", series="sync", **fields):
    world.store.put(world.event(world.work, title, start, id=series, slot=slot, detached=True, **fields))


def update(id, slot=None, span="future", expect=None, **fields):
    return c.UpdateEvent(id=id, slot=slot, span=span, expect=expect, fields=c.EventFields(**fields))


def new_event(world, **fields):
    fields = {"calendar_id": world.work, "timing": world.timing("2027-03-01T10:00"), **fields}
    return c.CreateEvent(fields=c.EventFields(**fields))


def new_reminder(world, **fields):
    return c.CreateReminder(fields=c.ReminderFields(**{"calendar_id": world.tasks, **fields}))


def changed_fields(before, after):
    names = {name for name in before.__struct_fields__ if getattr(before, name) != getattr(after, name)}
    return names - {"modified", "fingerprint"}
