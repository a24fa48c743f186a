"""Runs of random edits to a series, checked after each against a plain list of its occurrences."""

import random
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from rcc.wire import calls
from rcc.wire.records import Recurrence, Timing, Weekday

ZONE = ZoneInfo("America/New_York")
FIRST = datetime(2027, 3, 1, 12)
RULES = [
    Recurrence(frequency="DAILY", interval=3, count=14),
    Recurrence(frequency="WEEKLY", by_day=(Weekday(day="MO"), Weekday(day="TH")), until="20270415T160000Z"),
    Recurrence(frequency="MONTHLY", by_day=(Weekday(day="MO", nth=1),), count=10),
]


def timing(wall):
    start = int(wall.replace(tzinfo=ZONE).timestamp())
    return Timing(start=start, end=start + 1800, zone=ZONE.key)


def wall(event):
    return datetime.fromtimestamp(event.timing.start, ZONE).replace(tzinfo=None)


@pytest.mark.parametrize("seed", range(18))
def test_an_edit_touches_the_occurrences_in_its_span_and_no_other(helper, work, seed):
    chance = random.Random(seed)
    fields = calls.EventFields(calendar_id=work.id, timing=timing(FIRST), rule=RULES[seed % len(RULES)])
    helper(calls.CreateEvent(fields=fields))
    for _ in range(10):
        events = helper.events(work.id, "2027-01-01", "2029-01-01")
        if not events:
            break
        target, span = chance.choice(events), chance.choice(["this", "this", "future"])
        reached = [each for each in events if each.id == target.id and each.slot >= target.slot]
        reached = reached if span == "future" else [target]
        expected = [wall(each) for each in events if each not in reached]
        where = {"id": target.id, "slot": target.slot, "span": span}
        if chance.random() < 0.3:
            helper(calls.DeleteEvent(**where))
        elif span == "this":
            expected.append(datetime(2027, 1, 2, 5, 7) + timedelta(chance.randrange(400)))
            helper(calls.UpdateEvent(**where, fields=calls.EventFields(timing=timing(expected[-1]))))
        else:
            step = timedelta(minutes=chance.choice([-60, 30, 60]))
            slot = datetime.fromisoformat(target.slot).astimezone(ZONE).replace(tzinfo=None)
            helper(calls.UpdateEvent(**where, fields=calls.EventFields(timing=timing(slot + step))))
            others = [each for each in reached if each != target]
            moved_away = [wall(each) for each in others if wall(each).minute == 7]
            following = [wall(each) + step for each in others if wall(each).minute != 7]
            expected += [slot + step, *moved_away, *following]
        assert [wall(each) for each in helper.events(work.id, "2027-01-01", "2029-01-01")] == sorted(expected)
