"""How much a read asks of EventKit, on 27,000 occurrences over ten years."""

from datetime import date, timedelta

import pytest

from tests.support.people import invited

pytestmark = pytest.mark.helpers("swift")

DECADE = {"from": "2027-01-01", "to": "2036-12-31"}


@pytest.fixture
def decade(world):
    first = date(2027, 1, 1)
    days = [first + timedelta(n) for n in range(3650)]
    events = [
        world.event(world.work, "Daily", f"{first}T{8 + n:02}:00", rule="FREQ=DAILY;COUNT=3650")
        for n in range(2)
    ]
    events += [
        world.event(world.work, "Once", f"{days[n % 3650]}T{n % 9 + 9:02}:00", notes="n")
        for n in range(19_600)
    ]
    events += [world.event(world.work, "Month", f"{day}", f"{day + timedelta(30)}") for day in days[:3600:36]]
    world.store.put(*events)


def test_a_first_page_costs_little(world, decade):
    from rcc.tools.dispatch import run_tool

    runtime = world.runtime()
    page = run_tool(runtime, "list_events", DECADE | {"limit": 200}).envelope
    assert page["pagination"]["has_more"]
    runtime.close()
    stats = world.store.stats()
    assert 200 <= stats["occurrences"] <= 1000
    assert stats["lazy_loads"] <= 200  # each row's guests, for my_status


def test_guests_are_loaded_only_for_the_rows_of_the_page(world):
    from rcc.tools.dispatch import run_tool

    meetings = (
        world.event(world.work, "Review", "2027-03-02T10:00", **invited("declined")) for _ in range(100)
    )
    world.store.put(*meetings)
    runtime = world.runtime()
    rows = run_tool(runtime, "list_events", {"limit": 10}).envelope["data"]
    runtime.close()
    assert ([row["my_status"] for row in rows], world.store.stats()["lazy_loads"]) == (["declined"] * 10, 10)


def test_paging_to_the_end_gives_each_once_in_order(world, decade):
    rows = world.connect().everything("list_events", **DECADE)
    assert len(rows) == len({row.get("locator", row["id"]) for row in rows}) == 27_000
    assert [row["start"] for row in rows] == sorted(row["start"] for row in rows)
