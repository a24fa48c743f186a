"""Random writes, outside edits and undos, against a model that is only a list of occurrences.

The model does its own date arithmetic, with the standard library.
"""

import random
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.support.client import codes

ZONES = ["Europe/Berlin", "America/Los_Angeles", "Australia/Lord_Howe", "Asia/Kolkata"]
SPAN = {"from_": "2027-01-01", "to": "2027-08-01"}  # it holds the clock changes of the first three


@dataclass(frozen=True)
class Occurrence:
    group: int  # its series, or itself
    index: int
    key: str  # its notes: what the series began as
    zone: str | None  # None is all-day
    start: datetime
    title: str
    in_series: bool = False
    moved: bool = False
    retitled: bool = False

    def seen(self):
        start = (
            self.start.replace(tzinfo=ZoneInfo(self.zone)).timestamp()
            if self.zone
            else self.start.date().isoformat()
        )
        return (self.key, str(start), self.title, self.zone)

    def written(self, start):
        return {"start": start.isoformat(), "time_zone": self.zone} if self.zone else {"start": f"{start:%F}"}


def as_seen(row):
    start = row.get("start_date") or datetime.fromisoformat(row["start"]).timestamp()
    return (row["notes"], str(start), row["title"], row.get("time_zone"))


class Machine:
    def __init__(self, world, seed):
        self.world, self.random, self.rcc = world, random.Random(seed), world.connect()
        self.events, self.reminders, self.history, self.serial = [], {}, [], 0
        world.add_defaults()

    def fresh(self):
        self.serial += 1
        return self.serial

    def write(self, tool, **arguments):
        reply = self.rcc.reply(tool, **arguments)
        assert not {"not_as_requested", "unchanged", "duplicate"} & set(codes(reply)), reply
        self.history.append((self.events, self.reminders))

    def create(self):
        number, zone = self.fresh(), self.random.choice([*ZONES, None])
        start = datetime(2027, 3, self.random.randint(1, 31), self.random.randint(9, 15) if zone else 0)
        count, days = self.random.choice([1, 3, 6]), self.random.choice([7, 14])
        first = Occurrence(number, 0, f"k{number}", zone, start, f"t{number}", in_series=count > 1)
        made = [replace(first, index=n, start=start + timedelta(days * n)) for n in range(count)]
        end = self.random.choice([f"COUNT={count}", f"UNTIL={made[-1].start:%Y%m%d}"])
        rule = f"FREQ=WEEKLY;INTERVAL={days // 7};{end}" if count > 1 else None
        self.write(
            "create_event", title=first.title, notes=first.key, recurrence=rule, **first.written(start)
        )
        self.events = self.events + made

    def edit(self):
        target = self.random.choice(self.events)
        if sum(each.seen() == target.seen() for each in self.events) > 1:
            return
        row = next(row for row in self.rows if as_seen(row) == target.seen())
        scope = (
            self.random.choice(["this_occurrence", "this_and_future", "all"]) if target.in_series else None
        )
        named = {
            "id": row["id"],
            "locator": row.get("locator"),
            "recurrence_scope": scope,
            "if_match": row["version"],
        }
        alone = scope in (None, "this_occurrence")
        hit = [each for each in self.events if each.group == target.group]
        hit = [target] if alone else [each for each in hit if scope == "all" or each.index >= target.index]
        others = [each for each in self.events if each not in hit]
        group = self.fresh() if scope == "this_and_future" else target.group
        action = self.random.choice(["delete", "retitle", "retitle", "shift", "shift"])
        if action == "delete":
            self.write("delete_event", **named)
            hit = []
        elif action == "retitle":
            title = f"t{self.fresh()}"
            self.write("update_event", title=title, **named)
            hit = [
                each
                if each.retitled and each != target
                else replace(each, title=title, retitled=scope == "this_occurrence")
                for each in hit
            ]
        elif alone or not target.moved:
            # Minutes that no other shift has, so that nothing lands back on its own slot.
            shift = timedelta(self.random.choice([-1, 1]), minutes=self.fresh() % 7 + 1 if target.zone else 0)
            shift = shift if target.zone else timedelta(3 if alone else 0)
            if not shift or (not target.zone and target.moved):
                return
            self.write("update_event", **named, **target.written(target.start + shift))
            hit = [
                each
                if each.moved and not alone
                else replace(each, start=each.start + shift, moved=scope == "this_occurrence")
                for each in hit
            ]
        else:
            return
        self.events = others + [replace(each, group=group) for each in hit]

    def remind(self):
        title = self.random.choice([*self.reminders, f"r{self.fresh()}"])
        due = self.random.choice(["2027-03-28", "2027-03-14", "2027-04-04T09:30Z", "2027-03-28T01:30Z"])
        reminders = self.reminders | {title: due}
        if title not in self.reminders:
            self.write("create_reminder", title=title, due=due)
        elif self.reminders[title] != due:
            self.write("update_reminder", id=title, due=due, keep_time=False)
        else:
            self.write(self.random.choice(["complete_reminder", "delete_reminder"]), id=title)
            del reminders[title]
        self.reminders = reminders

    def undo(self):
        if self.history:
            self.rcc.reply("undo")
            self.events, self.reminders = self.history.pop()

    def edit_from_outside(self):
        """No undo may take back what another app did."""
        number, zone = self.fresh(), self.random.choice(ZONES)
        added = Occurrence(number, 0, f"k{number}", zone, datetime(2027, 3, 20, 12), "outside")
        event = self.world.event(
            self.world.work, added.title, added.start.isoformat(), zone=zone, notes=added.key
        )
        self.world.store.put(event)
        self.events = [*self.events, added]
        self.history = [([*events, added], reminders) for events, reminders in self.history]

    def travel(self):
        self.world.set_zone(self.random.choice(ZONES))

    def read(self):
        self.rows = self.rcc.everything("list_events", include_details=True, **SPAN)
        return self.rows

    def check(self):
        assert sorted(map(as_seen, self.read()), key=repr) == sorted(
            (each.seen() for each in self.events), key=repr
        )
        lengths = {
            datetime.fromisoformat(row["end"]) - datetime.fromisoformat(row["start"])
            for row in self.rows
            if "time_zone" in row
        }
        assert lengths <= {timedelta(hours=1)}
        assert all(row.get("start_date") == row.get("end_date") for row in self.rows)

        def moment(due):
            return due if len(due) == 10 else datetime.fromisoformat(due)

        found = {row["title"]: moment(row["due"]) for row in self.rcc.everything("list_reminders")}
        assert found == {title: moment(due) for title, due in self.reminders.items()}


@pytest.mark.parametrize("seed", range(12))
def test_a_write_changes_only_what_it_names_and_undo_brings_back_what_was_seen(world, seed):
    machine = Machine(world, seed)
    steps = [
        machine.create,
        machine.edit,
        machine.undo,
        machine.remind,
        machine.edit_from_outside,
        machine.travel,
    ]
    for _ in range(60):
        (step,) = machine.random.choices(steps, [2, 10, 4, 2, 1, 1]) if machine.events else [machine.create]
        step()
        machine.check()
    while machine.history:
        machine.undo()
        machine.check()
