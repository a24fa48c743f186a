"""The items of a batch count where the batch puts them, in a dry run and in the real call alike."""

import pytest

from tests.support.samples import march, starts


@pytest.fixture
def rcc(world):
    world.add_defaults()
    return world.connect()


def trip(world, rcc, *days):
    world.store.put(*(world.event(world.work, f"Day {day}", f"2027-03-{day:02}T10:00") for day in days))
    return [row["id"] for row in march(rcc)]


def outcomes(rcc, tool, **arguments):
    """Each item's error or warnings, which a dry run must foretell."""
    preview, real = (
        [
            each["error"]["code"] if "error" in each else [w["code"] for w in each.get("warnings", ())]
            for each in rcc.envelope(tool, dry_run=dry_run, **arguments)["data"]
        ]
        for dry_run in (True, False)
    )
    assert preview == real
    return real


def test_a_trip_does_not_overlap_its_own_old_times(world, rcc):
    ids = trip(world, rcc, 2, 3, 4)
    assert outcomes(rcc, "update_events", ids=ids, set={"shift": "+1d", "if_free": True}) == [[], [], []]
    assert outcomes(rcc, "update_events", ids=ids, set={"shift": "-1d"}) == [[], [], []]
    swap = [{"id": id, "start": day, "if_free": True} for id, day in zip(ids, ("wed", "tue"), strict=False)]
    assert outcomes(rcc, "update_events", items=swap) == [[], []]
    assert [row["title"] for row in march(rcc)] == ["Day 3", "Day 2", "Day 4"]


def test_an_event_that_will_not_leave_is_still_in_the_way(world, rcc):
    *ids, _ = trip(world, rcc, 2, 3, 4, 5)
    assert outcomes(rcc, "update_events", ids=ids, set={"shift": "+1d", "if_free": True}) == ["conflict"] * 3
    barely = [{"id": ids[0], "shift": "+1d", "if_free": True}, {"id": ids[1], "shift": "+10m"}]
    assert outcomes(rcc, "update_events", items=barely) == ["conflict", []]


def test_looking_ahead_does_not_count_as_reading_a_changed_event(world, rcc):
    world.store.put(world.event(world.work, "Tour", "2027-03-03T10:00", id="tour"))
    ids = trip(world, rcc, 2)
    world.store.put(world.event(world.work, "Renamed", "2027-03-03T10:00", id="tour"))
    results = rcc.data("update_events", ids=ids, set={"shift": "+1d"})
    assert (results[0]["warnings"][0]["code"], results[1]["error"]["code"]) == ("overlap", "conflict")


def test_a_retry_does_not_expect_a_finished_move_again(world, rcc):
    ids = trip(world, rcc, 2, 3)
    items = [{"id": ids[0], "start": "thu", "if_free": True}, {"id": ids[1], "shift": "+1d"}]
    blocker = rcc.data("create_event", title="Blocker", start="thu 10:00")
    rcc.data("update_events", items=items, idempotency_key="once")
    rcc.data("delete_event", id=blocker["id"])
    assert rcc.data("update_events", items=items, idempotency_key="once")[0]["error"]["code"] == "conflict"


def test_series_and_occurrences_make_way_for_each_other(world, rcc):
    for title, hour in (("Maths", 10), ("Art", 11)):
        world.store.put(world.event(world.work, title, f"2027-03-02T{hour}:00", rule="FREQ=DAILY;COUNT=2"))
    for scope, shift in (("all", "+1h"), ("this_occurrence", "+1d")):
        ids = [row["locator"] for row in march(rcc)]
        moves = {"set": {"shift": shift, "if_free": True}, "recurrence_scope": scope}
        assert not any(outcomes(rcc, "update_events", ids=ids, **moves))
    assert starts(rcc) == ["03-03 11:00", "03-03 12:00", "03-04 11:00", "03-04 12:00"]


def test_new_events_of_one_batch_are_in_each_others_way(rcc):
    items = [
        {"title": "Swim", "start": "tue 10:00", "recurrence": "FREQ=DAILY;COUNT=3"},
        {"title": "Call", "start": "wed 10:30", "if_free": True},
        {"title": "Tea", "start": "thu 10:30"},
        {"title": "Lunch", "start": "tue 11:00"},
    ]
    assert outcomes(rcc, "create_events", items=items) == [[], "conflict", ["overlap"], []]
