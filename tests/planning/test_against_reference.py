"""Free slots and conflicts, against a reference that looks at every minute and shares no code with them."""

import random
from datetime import date, datetime, timedelta
from itertools import groupby
from zoneinfo import ZoneInfo

import pytest
from msgspec.structs import replace

from rcc.wire.records import Person

DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
HOURS = [
    "09:00-17:00",
    "00:00-24:00",
    "22:00-06:00",
    "02:30-11:15",
    "00:15-02:30",
    "01:30-01:45",
    "13:00-23:30",
]

# The local zone, and the first of six days. Clocks change on the third or fourth, except in Kathmandu.
PLACES = [
    ("Europe/Berlin", "2027-03-26"),
    ("Europe/Berlin", "2027-10-29"),
    ("America/New_York", "2027-03-12"),
    ("America/New_York", "2027-11-05"),
    ("Australia/Lord_Howe", "2027-04-02"),  # by half an hour
    ("America/Santiago", "2027-09-03"),  # midnight is skipped
    ("America/Havana", "2027-11-05"),  # midnight comes twice
    ("Asia/Kathmandu", "2027-06-01"),
]
ZONES = sorted({zone for zone, _ in PLACES} | {"Pacific/Kiritimati", "Pacific/Pago_Pago"})


def seed_calendars(world, rng, first):
    """Gives each visible meeting once, and the hidden ones, as (record, whether it is busy)."""
    home, secret = world.store.add_calendar("Home", account="Google"), world.store.add_calendar("Secret")
    world.configure(
        'hidden_calendars = ["Secret"]\nworking_hours = "01:30-18:00"\nworking_days = ["fri", "sun"]'
    )
    visible, hidden, copies = [], [], []
    for number in range(48):
        calendar = rng.choice([world.work, world.work, home, home, secret])
        kind = rng.choice(["busy"] * 5 + ["declined", "canceled", "free", "tentative"])
        fields = {
            "declined": {"attendees": (Person(email="me@example.com", status="declined", is_me=True),)},
            "canceled": {"status": "canceled"},
            "tentative": {"status": "tentative"},
        }.get(kind, {})
        day = first + timedelta(days=rng.randint(-1, 6))
        event = world.event(
            calendar,
            f"Meeting {number}",
            str(day),
            availability="free" if kind == "free" else "busy",
            **fields,
        )
        if number > 1:
            # Half are on a few half hours of two days, so that many start just as another ends.
            crowded = world.at(f"{first + timedelta(days=number % 2 * 2)}T10:00") + rng.randint(0, 8) * 1800
            start = rng.choice([crowded, world.at(f"{day}T12:00") + rng.randint(-144, 144) * 300])
            minutes = rng.choice([0, 7, 30, 30, 45, 60, 60, 90, 120, 240, 600])
            timing = replace(event.timing, first_day=None, last_day=None, zone="UTC")
            event = replace(event, timing=replace(timing, start=start, end=start + minutes * 60))
        (hidden if calendar == secret else visible).append((event, kind in ("busy", "tentative")))
        if calendar == home and rng.random() < 0.3:
            copies.append(replace(event, id=f"copy-{number}", calendar_id=world.work))
    world.store.put(*(event for event, _ in visible + hidden), *copies)
    return visible, hidden


def minutes_of_days(first, last, zone):
    around = int(datetime.fromisoformat(f"{first}T00:00Z").timestamp())
    every = range(around - 86_400, around + 86_400 * ((last - first).days + 2), 60)
    return [at for at in every if first <= wall(at, zone).date() <= last]


def wall(at, zone):
    return datetime.fromtimestamp(at, ZoneInfo(zone))


def covers(event, at, zone):
    if event.timing.first_day:
        return event.timing.first_day <= str(wall(at, zone).date()) <= event.timing.last_day
    return event.timing.start <= at < event.timing.end


def at_work(at, zone, hours, days):
    opens, closes = hours.split("-")
    now = wall(at, zone)
    clock = f"{now:%H:%M}"
    if opens < closes:
        return opens <= clock < closes and DAYS[now.weekday()] in days
    return (clock >= opens and DAYS[now.weekday()] in days) or (
        clock < closes and DAYS[now.weekday() - 1] in days
    )


def runs(minutes, at_least=1):
    """Unbroken stretches, as (start, end)."""
    found = [
        [at for _, at in run] for _, run in groupby(enumerate(minutes), lambda pair: pair[1] - 60 * pair[0])
    ]
    return [(run[0], run[-1] + 60) for run in found if len(run) >= at_least]


def busy_minutes(events, first, zone):
    around = minutes_of_days(first - timedelta(days=1), first + timedelta(days=6), zone)
    return [(event, {at for at in around if covers(event, at, zone)}) for event, busy in events if busy]


def clock(at, day, zone):
    moment = wall(at, zone)
    twice = moment.replace(fold=0).utcoffset() != moment.replace(fold=1).utcoffset()
    return "24:00" if moment.date() > day else f"{moment:%H:%M}" + moment.isoformat()[19:] * twice


@pytest.mark.parametrize(("local", "first"), PLACES)
def test_slots_conflicts_and_gaps_equal_the_reference(world, local, first):
    rng, first = random.Random(local + first), date.fromisoformat(first)
    last = first + timedelta(days=5)
    world.set_zone(local)
    world.set_now(world.at(f"{first}T06:00") + 300 * rng.randint(0, 100))
    visible, hidden = seed_calendars(world, rng, first)
    client, span, slots_seen = world.connect(), {"from_": str(first), "to": str(last)}, 0

    taken_at_home = set().union(*(own for _, own in busy_minutes(visible + hidden, first, local)))

    for zone in (local, rng.choice(ZONES)):
        minutes = minutes_of_days(first, last, zone)
        shown = busy_minutes(visible, first, zone)
        taken = set().union(*(own for _, own in shown + busy_minutes(hidden, first, zone)))
        for hours in rng.sample(HOURS, 4):
            days, length, buffer = (
                [*rng.sample(DAYS, 4), "sun"],
                rng.choice([5, 30, 90]),
                rng.choice([0, 0, 10]),
            )
            others = [(rng.choice(ZONES), rng.choice(HOURS[:4])) for _ in range(rng.choice([0, 0, 1]))]
            blocked = {at + 60 * step for at in taken for step in range(-buffer, buffer + 1)}
            free = [
                at
                for at in minutes
                if at >= world.now
                and at not in blocked
                and all(at_work(at, *each, days) for each in [(zone, hours), *others])
            ]
            slots = client.data(
                "find_free_time",
                **span,
                time_zone=zone,
                duration_minutes=length,
                buffer_minutes=buffer,
                working_hours=hours,
                days=days,
                also_in=[{"time_zone": there, "working_hours": theirs} for there, theirs in others],
            )["slots"]
            assert [(each["start_local"], each["end_local"]) for each in slots] == [
                (wall(start, zone).isoformat(), wall(end, zone).isoformat())
                for start, end in runs(free, length)
            ]
            slots_seen += len(slots)

        agenda, conflicts = client.data("get_agenda", **span, time_zone=zone), []
        by_day = groupby(minutes, lambda at, zone=zone: wall(at, zone).date())
        for row, (day, own) in zip(agenda["days"], [(day, list(own)) for day, own in by_day], strict=True):
            for start, end in runs(at for at in own if sum(at in each for _, each in shown) > 1):
                titles = {event.title for event, each in shown if not each.isdisjoint(range(start, end, 60))}
                conflicts.append((str(day), clock(start, day, zone), clock(end, day, zone), titles))
            open_ = (
                at for at in own if at >= world.now and at_work(at, local, "01:30-18:00", ["fri", "sun"])
            )
            assert [(gap["start"], gap["end"]) for gap in row["free"]] == [
                (clock(start, day, zone), clock(end, day, zone))
                for start, end in runs((at for at in open_ if at not in taken_at_home), 15)
            ]
        assert conflicts == [
            (each["date"], each["start"], each["end"], {event["title"] for event in each["events"]})
            for each in agenda["conflicts"]
        ]
    assert slots_seen
    assert conflicts
