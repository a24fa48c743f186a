"""Slots across DST, sleep, clocks that go back, crashes and overlapping runs."""

import random
from collections import Counter
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from rcc.automations import runner
from rcc.automations.definition import Automation
from rcc.automations.log import AutomationLog
from rcc.automations.schedule import Schedule
from rcc.automations.staging import ActionStore
from rcc.automations.store import AutomationStore
from rcc.errors import RccError
from rcc.store.context import Context
from tests.support.client import codes

pytestmark = pytest.mark.helpers("folder")


class Crash(BaseException):
    """Nothing in rcc catches it, so the state is left as a killed process leaves it."""


def raising(error):
    def fail(*arguments, **options):
        raise error

    return fail


def statuses(rows):
    return [row["status"] for row in rows]


@pytest.mark.parametrize(
    ("zone", "at", "after", "expected"),
    [
        ("Europe/Berlin", "02:30", "2027-03-27T12:00Z", ["03-28T03:30:00+02:00", "03-29T02:30:00+02:00"]),
        ("Europe/Berlin", "02:30", "2027-10-30T12:00Z", ["10-31T02:30:00+02:00", "11-01T02:30:00+01:00"]),
        ("America/Santiago", "00:00", "2027-09-04T12:00Z", ["09-05T01:00:00-03:00", "09-06T00:00:00-03:00"]),
        ("Pacific/Apia", "09:00", "2011-12-29T20:00Z", ["12-31T09:00:00+14:00", "01-01T09:00:00+14:00"]),
    ],
)
def test_a_time_that_the_clock_skips_or_repeats_comes_once(zone, at, after, expected):
    rule, slot = Automation(name="R", time_zone=zone, at=at, trigger="agenda"), datetime.fromisoformat(after)
    first = Schedule(rule, 0).after(int(slot.timestamp()))
    assert [rule.zone.iso(each)[5:] for each in (first, Schedule(rule, 0).after(first))] == expected


def test_missed_slots_make_one_run_or_none(rules):
    rules.add(name="Once")
    rules.add(name="Skip", misfire_policy="skip")
    rows = rules.tick("2027-03-04T13:00")
    assert [(row["name"], row["status"], row["slot"][5:10], row.get("slots")) for row in rows] == [
        ("Once", "skipped", "03-01", 3),
        ("Once", "done", "03-04", None),
        ("Skip", "skipped", "03-01", 4),
    ]
    assert statuses(rules.tick("2027-03-05T09:15")) == ["done", "done"]


def test_a_clock_set_back_neither_repeats_a_slot_nor_silences_the_rule(rules):
    rules.add()
    assert statuses(rules.tick("2027-03-01T09:00")) == ["done"]
    assert rules.tick("2027-03-01T07:00") == rules.tick("2027-03-01T09:00") == []
    assert statuses(rules.tick("2037-03-01T09:00")) == ["skipped", "done"]
    rules.world.set_now("2027-03-02T08:00")
    assert statuses(rules.cli("run", "--json")["data"]) == ["rescheduled"]
    assert statuses(rules.tick("2027-03-02T09:00")) == ["done"]


def test_a_rule_keeps_its_zone_when_the_mac_travels(rules, world):
    rules.add()
    world.set_zone("Asia/Tokyo")
    assert rules.tick("2027-03-01T16:45") == []
    assert statuses(rules.tick("2027-03-01T17:00")) == ["done"]


def test_a_paused_rule_does_not_catch_up(rules):
    rules.add(enabled=False)
    assert rules.tick("2027-03-05T10:00") == []
    rules.client.data("update_automation", id="agenda", enabled=True)
    assert rules.tick() == []
    assert statuses(rules.tick("2027-03-06T09:00")) == ["done"]


def test_a_passing_failure_is_tried_again_and_then_reported(rules, monkeypatch):
    rules.add()
    monkeypatch.setattr(runner, "evaluate", raising(RccError("timeout", "No answer.")))
    rows = [row for minute in ("00", "15", "30", "45") for row in rules.tick(f"2027-03-01T09:{minute}")]
    assert (statuses(rows), len(rules.banners)) == (["retrying", "retrying", "failed"], 1)


def test_a_rule_that_kills_the_process_does_not_starve_the_others(rules, world, monkeypatch):
    rules.add(name="Deadly")
    rules.add(name="Fine")
    real = runner.evaluate
    monkeypatch.setattr(
        runner,
        "evaluate",
        lambda ctx, rule, *rest, **more: (real if rule.name == "Fine" else raising(Crash()))(
            ctx, rule, *rest, **more
        ),
    )
    for minute in ("00", "15", "30"):
        with pytest.raises(Crash):
            rules.tick(f"2027-03-01T09:{minute}")
    assert rules.tick("2027-03-01T09:45")[0]["reason"] == "gave_up"
    runs = Counter((row["name"], row["status"]) for row in rules.log() if row["kind"] == "run")
    assert runs == {("Fine", "done"): 1, ("Deadly", "interrupted"): 3, ("Deadly", "skipped"): 1}


def test_a_second_process_leaves_the_slot_to_the_first(rules, monkeypatch):
    rules.add()
    real, replies = runner.evaluate, []

    def overlapped(*arguments, **options):
        replies.append(rules.cli("run", "--json"))
        return real(*arguments, **options)

    monkeypatch.setattr(runner, "evaluate", overlapped)
    assert statuses(rules.tick("2027-03-01T09:00")) == ["done"]
    assert [(reply["data"], codes(reply)) for reply in replies] == [([], ["busy"])]


def test_a_rule_edited_while_it_runs_stages_nothing_by_its_old_terms(rules, world, monkeypatch):
    world.store.put(rules.done("Old"))
    rules.add("completed_reminders", name="Tidy", action="delete", lists="Tasks")
    real = runner.evaluate

    def edited(*arguments, **options):
        rules.client.data("update_automation", id="Tidy", older_than_days=365)
        return real(*arguments, **options)

    monkeypatch.setattr(runner, "evaluate", edited)
    assert statuses(rules.tick("2027-03-01T09:00") + rules.tick()) == ["interrupted", "done"]
    assert rules.pending() == []


def expected_due_times(fields, start, end):
    """By the standard library, which rcc's schedule does not use."""
    zone = ZoneInfo(fields.get("time_zone", "Europe/Berlin"))
    if "every_minutes" in fields:
        midnight = datetime.combine(datetime.fromtimestamp(start, zone), time(), zone).timestamp()
        slots = range(int(midnight), end + 1, fields["every_minutes"] * 60)
    else:
        days = (date(2027, 2, 27) + timedelta(days) for days in range(372))
        days = [day for day in days if f"{day:%a}".lower() in fields.get("days", f"{day:%a}".lower())]
        slots = [
            int(datetime.combine(day, time.fromisoformat(fields["at"]), zone).timestamp()) for day in days
        ]
    return [slot for slot in slots if start < slot <= end]


def test_a_year_of_ticks(rules, world, monkeypatch):
    schedules = {
        "Gap": {"at": "02:30"},
        "Weekdays": {"at": "08:00", "days": ["mon", "tue", "wed", "thu", "fri"], "misfire_policy": "skip"},
        "New York": {"at": "01:30", "time_zone": "America/New_York"},
        "Lord Howe": {"at": "02:15", "days": ["sun"], "time_zone": "Australia/Lord_Howe"},
        "Interval": {"every_minutes": 170, "misfire_policy": "skip"},
        "Tidy": {
            "every_minutes": 420,
            "trigger": "completed_reminders",
            "action": "delete",
            "lists": "Tasks",
        },
    }
    world.store.put(
        world.reminder(world.tasks, "Late", "2027-01-01"), rules.done("Old"), rules.done("New", 0)
    )
    for name, fields in schedules.items():
        rules.add(**{"trigger": "overdue_reminders", "name": name, **fields})
    chance, mishaps, notified = random.Random(5), Counter(), Counter()
    runtime, other = rules.runtime, world.runtime("automation")

    def hazard():
        if (luck := chance.random()) < 0.01:
            mishaps["crash"] += 1
            raise Crash
        if luck < 0.02:
            mishaps["overlap"] += 1
            assert runner.run_due(Context(other)) == []

    def hazardous(function):
        def call(*arguments, **options):
            hazard()
            result = function(*arguments, **options)
            hazard()
            return result

        return call

    def notify(title, body):
        notified[
            title,
            AutomationLog(runtime.database)
            .last_run(AutomationStore(runtime.database).find(title).id)
            .facts.due_at,
        ] += 1

    start = tick = world.now
    end, set_back = start + 365 * 86_400, 0
    with monkeypatch.context() as patch:
        patch.setattr(runner, "notify", hazardous(notify))
        for owner, name in ((runner, "evaluate"), (AutomationStore, "advance"), (ActionStore, "stage")):
            patch.setattr(owner, name, hazardous(getattr(owner, name)))
        while (tick := tick + 900) < end:
            if (luck := chance.random()) < 0.003:
                mishaps["sleep"] += 1
                tick = min(end - 900, tick + 900 * chance.choice([2, 9, 40, 300]))
            elif luck < 0.004 and tick > set_back:
                mishaps["set back"] += 1
                set_back, tick = tick, tick - 900 * chance.randint(1, 20)
            world.now = tick + chance.randrange(5)
            try:
                runner.run_due(Context(runtime))
            except Crash:
                runtime.database.close()
    world.set_now(end)
    monkeypatch.setattr(runner, "notify", notify)
    runner.run_due(Context(runtime))

    assert min(mishaps[each] for each in ("crash", "overlap", "sleep", "set back")) >= 10, mishaps
    log = [entry for entry in AutomationLog(runtime.database).newest_first() if entry.kind == "run"][::-1]
    for name, fields in schedules.items():
        slots, fired = iter(expected_due_times(fields, start, end)), set()
        for entry in (each for each in log if each.name == name and each.status != "interrupted"):
            covered = [next(slots) for _ in range(entry.facts.due_count)]
            assert (covered[0], covered[-1]) == (
                entry.facts.due_at,
                entry.facts.last_due_at or entry.facts.due_at,
            )
            assert entry.status in ("done", "skipped") and entry.at >= covered[-1]
            if entry.status == "done":
                fired.add(entry.facts.due_at)
                assert entry.facts.notification != "sent" or notified[name, entry.facts.due_at]
        assert next(slots, None) is None
        assert len(fired) > 0.7 * len(expected_due_times(fields, start, end))
        assert {slot for title, slot in notified if title == name} <= fired
    assert set(notified.values()) == {1}
    assert sorted(item["title"] for action in rules.pending() for item in action["items"]) == ["New", "Old"]
    assert rules.in_store() == ["Late", "New", "Old"] and rules.client.data("list_operations") == []
