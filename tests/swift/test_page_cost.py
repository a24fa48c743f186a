"""How much EventKit work the Swift helper does for a page."""

import random

import pytest
from msgspec.structs import replace

from rcc.wire.records import Alarm, Timing
from tests.support.swift_helper import (
    DAY,
    pages,
    scan,
)

pytestmark = pytest.mark.helpers("swift")


def fill(world, *, days, scale):
    """7.4 occurrences a day at scale 1: series, meetings in working hours, and month-long events."""
    chance, first = random.Random(1), world.at("2027-01-04")
    events = [
        world.event(
            world.work, f"Series {n}", f"2027-01-{4 + n % 5:02}T{9 + n % 8:02}:00", rule="FREQ=WEEKLY"
        )
        for n in range(14 * scale)
    ]
    events += [world.event(world.work, "Month", "2027-01-10", "2027-02-09", rule="FREQ=MONTHLY")]
    meeting = world.event(
        world.work, "Meeting", "2027-01-04T09:00", notes="Agenda", alarms=(Alarm(offset=0),)
    )
    for number in range(int(5.37 * days * scale)):
        start = first + chance.randrange(days) * DAY + chance.randrange(32, 72) * 900
        timing = Timing(start=start, end=start + chance.choice((1800, 3600)), zone=world.zone)
        events.append(replace(meeting, id=f"meeting-{number}", timing=timing))
    world.store.put(*events)


def test_ten_years_cost_what_the_page_holds_and_page_to_the_end_in_order(world, counted):
    fill(world, days=3650, scale=1)
    decade = scan(world, "2027-01-04", "2037-01-01", limit=200)

    def cost(call):
        with counted() as helper:
            assert len(helper(call).items) == 200
        assert world.store.stats()["lazy_loads"] == 0
        return world.store.stats()["occurrences"]

    assert cost(decade) <= min(240, 1.1 * cost(replace(decade, end=decade.start + 31 * DAY)))
    assert cost(replace(decade, start=world.at("2022-06-01"))) <= 1000
    with counted() as helper:
        keys = [(event.timing.start, event.id.encode(), event.slot or "") for event in pages(helper, decade)]
    assert world.store.stats()["occurrences"] <= 1.2 * len(keys)
    assert keys == sorted(set(keys))
    with counted() as helper:
        assert len(keys) == len(helper(replace(decade, limit=None)).items) >= 27_000


@pytest.mark.parametrize("limit", [50, 200])
@pytest.mark.parametrize("scale", [1, 10])
def test_a_week_costs_little_more_than_one_perfect_query(world, counted, scale, limit):
    """The costs are the benchmark's estimates for a Mac: 1 ms a query, and 0.16 ms an event."""
    fill(world, days=140, scale=scale)
    week = scan(world, "2027-03-01", "2027-03-08", limit=limit)
    with counted() as helper:
        shifts = [weeks * 7 * DAY for weeks in range(-6, 6)]
        found = [helper(replace(week, start=week.start + s, end=week.end + s)) for s in shifts]
    stats = world.store.stats()
    perfect = sum(1 + 0.16 * (len(page.items) + page.has_more) for page in found)
    assert stats["queries"] + 0.16 * stats["occurrences"] <= 1.5 * perfect
