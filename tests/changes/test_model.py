"""`list_changes` equals the difference between two states of a model, whatever rcc saw in between."""

import random
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from msgspec.structs import replace

FIRST, END = datetime(2027, 3, 1), datetime(2027, 3, 31)  # the default range, which has a change of offset
WEEK, HOUR = timedelta(weeks=1), timedelta(hours=1)


@dataclass
class Thing:
    """A single event, a weekly series if it has `weeks`, or a reminder."""

    kind: str
    title: str
    calendar: str
    start: datetime
    notes: str | None = None
    weeks: int = 0
    completed: bool = False
    exceptions: dict = field(default_factory=dict)  # by week: where it was moved to, or None if cancelled

    def at(self, week):
        return self.exceptions.get(week, self.start + WEEK * week)


def shown(moment):
    return f"{moment:%a %Y-%m-%d %H:%M}"


def in_range(*moments):
    return any(each and FIRST <= each < END for each in moments)


def expected(before, after):
    """Yield (group, title, time, occurrences, old values, other edits) for each row."""
    for id in before.keys() | after.keys():
        old, new = before.get(id), after.get(id)
        thing = new or old
        if not old or not new:
            times = [at for week in range(thing.weeks or 1) if in_range(at := thing.at(week))]
            if times:
                number = len(times) if thing.weeks else None
                yield "added" if new else "removed", thing.title, shown(min(times)), number, (), ()
            continue
        was = {name: getattr(old, name) for name in ("title", "calendar", "completed")}
        was = {name: value for name, value in was.items() if value != getattr(new, name)}
        edited = ("notes",) * (old.notes != new.notes)
        plain = [week for week in range(new.weeks or 1) if week not in new.exceptions]
        plain = [week for week in plain if in_range(old.at(week), new.at(week))]
        if plain and (was or edited or old.start != new.start):
            was |= {"time": shown(old.at(plain[0]))} if old.start != new.start else {}
            number = len(plain) if new.weeks else None
            yield "changed", new.title, shown(new.at(plain[0])), number, tuple(sorted(was.items())), edited
        for week, at in new.exceptions.items():
            if at != old.at(week) and in_range(at, old.at(week)):
                moved = (
                    ("changed", new.title, shown(at), None, (("time", shown(old.at(week))),), ())
                    if at
                    else ()
                )
                yield moved or ("removed", old.title, shown(old.at(week)), None, (), ())


def observed(reply):
    names = {"start": "time", "due": "time", "list": "calendar"}
    for group, rows in reply.items():
        for row in rows:
            was = sorted(
                (names.get(key, key), value) for key, value in row.get("was", {}).items() if key != "end"
            )
            time, edited = row.get("start") or row["due"], tuple(row.get("edited", ()))
            yield group, row["title"], time, row.get("occurrences"), tuple(was), edited


class Model:
    """Makes random edits, to itself and to the store. A series gets exceptions or whole edits."""

    def __init__(self, world, seed):
        self.world, self.random, self.serial, self.things = world, random.Random(seed), count(), {}
        self.calendars = {"Work": world.work, "Home": world.store.add_calendar("Home"), "Tasks": world.tasks}

    def moment(self, days):
        return FIRST + timedelta(days=self.random.choice(days), hours=self.random.randrange(8, 20))

    def add(self):
        kind = self.random.choice(["single", "single", "whole", "exceptions", "reminder"])
        is_series, id = kind in ("whole", "exceptions"), f"item-{next(self.serial)}"
        calendar = "Tasks" if kind == "reminder" else self.random.choice(["Work", "Home"])
        start = self.moment(range(1, 8) if is_series else range(1, 50))
        self.things[id] = Thing(kind, id, calendar, start, weeks=self.random.choice([6, 40]) * is_series)
        self.put(id)

    def record(self, id, start, **fields):
        thing = self.things[id]
        make = self.world.reminder if thing.kind == "reminder" else self.world.event
        return make(
            self.calendars[thing.calendar], thing.title, start.isoformat(), id=id, notes=thing.notes, **fields
        )

    def put(self, id):
        thing = self.things[id]
        record = self.record(
            id, thing.start, rule=f"FREQ=WEEKLY;COUNT={thing.weeks}" if thing.weeks else None
        )
        self.world.store.put(replace(record, completed=True) if thing.completed else record)

    def edit(self, created_before):
        store, choice = self.world.store, self.random.choice
        id = choice([id for id, each in self.things.items() if not each.completed])
        thing, action = (
            self.things[id],
            choice(["time", "time", "title", "notes", "move", "touch", "remove", "add"]),
        )
        if action == "add":
            self.add()
        elif action == "touch":
            store.touch(id)
        elif action == "remove":
            del self.things[id]
            store.remove(id)
        elif thing.kind == "exceptions":
            week = choice([week for week in range(6) if thing.at(week)])
            begins = self.world.at((thing.start + WEEK * week).isoformat())
            slot = f"{datetime.fromtimestamp(begins, UTC):%Y%m%dT%H%M%SZ}"
            if action == "title" and len(thing.exceptions) < 2:
                thing.exceptions[week] = None
                store.cancel(id, slot)
            elif week in thing.exceptions or len(thing.exceptions) < 2:
                thing.exceptions[week] = self.moment([3, 12, 20, 45, 200]) + HOUR / 2
                store.put(self.record(id, thing.exceptions[week], slot=slot, detached=True))
        else:
            if action == "time":
                thing.start = self.moment(range(1, 8) if thing.weeks else [2, 9, 28, 45, 200, 900])
            elif action == "move" and thing.kind == "reminder":
                thing.completed = id in created_before
            elif action == "move":
                thing.calendar = "Home" if thing.calendar == "Work" else "Work"
            else:
                setattr(thing, action, f"{id} {next(self.serial)}")
            self.put(id)


@pytest.mark.parametrize("seed", range(3))
def test_the_answer_is_the_models_difference(world, changes, seed):
    model, states = Model(world, seed), {}
    for _ in range(14):
        model.add()
    first, compared = set(model.things), 0
    for _ in range(7):
        states[changes.reply()["as_of"]] = deepcopy(model.things)
        for _ in range(4):
            model.edit(first)
        if world.on_eventkit and model.random.random() < 0.4:
            world.store.resync()
        for since in {min(states), max(states), model.random.choice([*states])}:
            wanted = sorted(expected(states[since], model.things), key=repr)
            assert sorted(observed(changes(since=since, limit=200)), key=repr) == wanted
            compared += len(wanted)
    assert compared > 20
