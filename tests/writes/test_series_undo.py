"""Any run of series edits walks back, and a part of a split series is changed only when it is named."""

import os
import random
from itertools import product

import pytest
from msgspec.structs import replace

from tests.support.client import codes
from tests.support.samples import GUESTS, ME, known_losses, march, on, seen, starts, weekly_sync, without
from tests.support.standin import BEHAVIOURS

pytestmark = pytest.mark.helpers("swift")

SEEDS = int(os.environ.get("TEST_SEEDS", "3")) * 4
SCOPES = ("this_occurrence", "this_and_future", "all")
ACTIONS = ("retitle", "retime", "delete")
MORE_ACTIONS = ("next day", "next week", "all day", "calendar", "new rule", "no rule")


@pytest.fixture
def rcc(world):
    return world.connect()


def series_with_exceptions(world, rule="FREQ=WEEKLY;COUNT=7", **fields):
    """Mondays from 1 March, with the 15th cancelled and the 22nd moved."""
    series = world.event(world.work, "Sync", "2027-03-01T10:00", rule=rule, id="sync", **fields)
    moved = replace(series, rule=None, slot="20270322T090000Z", detached=True)
    world.store.put(series, replace(moved, timing=world.timing("2027-03-22T14:00")))
    world.store.cancel("sync", "20270315T090000Z")
    world.store.add_calendar("Home")


def edit(rcc, row, scope, action):
    """Make one edit, and return whether it saved anything."""
    fields = {
        "delete": {},
        "retitle": {"title": row["title"] + "!"},
        "retime": {"shift": "+20m"},
        "next day": {"shift": "+1d"},
        "next week": {"shift": "+1w"},
        "all day": {"start": row.get("start_date") or row["start_local"][:10], "keep_time": False},
        "calendar": {"calendar": "Work" if row["calendar"] == "Home" else "Home"},
        "new rule": {"recurrence": "FREQ=WEEKLY;INTERVAL=2;COUNT=3", "discard_exceptions": True},
        "no rule": {"clear": ["recurrence"], "discard_exceptions": True},
    }[action]
    target = {"id": row.get("locator", row["id"]), "recurrence_scope": scope, "notify_guests": True}
    reply = rcc.envelope("update_event" if fields else "delete_event", **target, **fields)
    if "error" in reply:
        assert reply["error"]["code"] in ("unsupported", "invalid_argument"), reply
        return False
    assert "not_as_requested" not in codes(reply), reply["warnings"]
    return "unchanged" not in codes(reply)


def as_if_edited(row):
    return without(row, "recurrence") | {"is_detached": True, "is_recurring": False}


def as_if_single(row):
    of_series = ("locator", "recurrence", "is_recurring", "is_detached", "occurrence_date", "part_of_series")
    return without(row, "id", *of_series)


def walk_back(rcc, states, edits, copies=0):
    """Undo to each state in turn. Return how many occurrences were said to come back as single events."""
    while states:
        if (reply := rcc.envelope("undo")).get("error", {}).get("code") == "not_found":  # it saved nothing
            reply = rcc.envelope("undo", operation_id=reply["error"]["message"].split()[-1].rstrip("."))
        assert "error" not in reply, (edits, len(states), reply)
        messages = known_losses(reply)
        copies += sum("comes back as a single event" in each for each in messages)
        expected = ("marked as edited", "a single event") if copies else ("marked as edited",)
        assert all(any(text in each for text in expected) for each in messages), (edits, reply)
        # An occurrence whose edit was undone stays marked as edited.
        now, then = seen(rcc), states.pop()
        assert [*map(as_if_single, now)] == [*map(as_if_single, then)], (edits, len(states))
        parted = [row for row, was in zip(now, then, strict=True) if row not in (was, as_if_edited(was))]
        assert len(parted) <= copies and not any("locator" in row for row in parted), (edits, parted)
    return copies


@pytest.mark.parametrize("first", list(product(SCOPES, ACTIONS)), ids=" ".join)
def test_every_pair_of_edits_walks_back(world, rcc, first):
    series_with_exceptions(world)
    start, copies = seen(rcc), 0
    assert edit(rcc, march(rcc)[3], *first)
    between = seen(rcc)
    # Deleting one occurrence comes last, since it comes back as a single event.
    pairs = sorted(product(SCOPES, ACTIONS), key=lambda each: each == ("this_occurrence", "delete"))
    for second in pairs if between else ():
        assert edit(rcc, march(rcc)[1 if first[0] == second[0] else -1], *second)
        copies = walk_back(rcc, [between], second)
    walk_back(rcc, [start], first, copies)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_random_run_of_edits_walks_back(world, rcc, seed):
    chance, states, edits = random.Random(seed), [], []
    rules = ("FREQ=WEEKLY;COUNT=7", "FREQ=WEEKLY;UNTIL=20270412T080000Z", "FREQ=WEEKLY")
    series_with_exceptions(world, rules[seed % 3])
    world.store.set_behaviours(undocumented_members="absent" if seed % 4 == 3 else "present")
    if seed % 2:
        world.store.set_behaviours(split_exceptions=BEHAVIOURS["split_exceptions"][1 + seed // 2 % 2])
    while len(edits) < 8 and (rows := march(rcc)):
        row, scope = chance.choice(rows), chance.choice(SCOPES)
        edits.append((row["start"], scope, chance.choice(ACTIONS * 2 + MORE_ACTIONS)))
        before, others = seen(rcc), [without(each, "version") for each in rows if each["id"] != row["id"]]
        if edit(rcc, row, *edits[-1][1:]):
            states.append(before)
        left = [without(each, "version") for each in march(rcc)]
        assert [each for each in others if each not in left] == [], edits
    walk_back(rcc, states, edits)


def test_a_series_comes_back_after_its_occurrences_were_deleted_one_by_one(world, rcc):
    weekly_sync(world)
    states = []
    while rows := march(rcc):
        states.append(seen(rcc))
        edit(rcc, rows[0], "this_occurrence", "delete")
    walk_back(rcc, states, "deletions")


def delete_the_8th(rcc):
    """Return the calendar before and after."""
    before = seen(rcc)
    rcc.reply("delete_event", locator=on(rcc, 8), recurrence_scope="this_occurrence")
    return before, seen(rcc)


@pytest.mark.parametrize("start", ["2027-03-01T00:00", "2026-03-29T03:00", "2027-03-01T23:00"])
def test_an_occurrence_rejoins_a_series_with_no_other_exception(world, rcc, start):
    """The second starts just as the clocks go forward."""
    world.store.put(world.event(world.work, "Sync", start, rule="FREQ=DAILY;INTERVAL=1"))
    before, _ = delete_the_8th(rcc)
    assert (codes(rcc.reply("undo")), seen(rcc)) == ([], before)


@pytest.mark.parametrize("at_stake", ["cancelled", "edited", "later part", "all day", "last occurrence"])
def test_a_series_is_not_moved_for_one_occurrence_if_that_could_harm_it(world, rcc, at_stake):
    start = "2027-03-01" if at_stake == "all day" else "2027-03-01T10:00"
    end = "UNTIL=20270329T080000Z" if at_stake == "last occurrence" else "COUNT=5"
    world.store.put(world.event(world.work, "Sync", start, rule=f"FREQ=WEEKLY;{end}"))
    edits = {
        "cancelled": ("this_occurrence", "delete"),
        "edited": ("this_occurrence", "retitle"),
        "later part": ("this_and_future", "retitle"),
    }
    if at_stake in edits:
        edit(rcc, march(rcc)[3], *edits[at_stake])
    before, _ = delete_the_8th(rcc)
    others = march(rcc)
    world.store.set_faults(save_error=5, good_saves=1)
    assert walk_back(rcc, [before], at_stake) == 1
    assert [row for row in march(rcc) if "locator" in row] == others  # their versions too


@pytest.mark.parametrize("fault", [{"save_error": 5}, {"crash": "before_save"}], ids=str)
def test_an_undo_that_stops_between_its_two_moves_shows_the_series_whole(world, rcc, fault):
    weekly_sync(world)
    whole, (before, _) = starts(rcc), delete_the_8th(rcc)
    world.store.set_faults(good_saves=1, **fault)
    rcc.error("outcome_unknown", "undo")
    world.store.set_faults()
    assert starts(rcc) == whole
    assert (codes(rcc.reply("undo")), seen(rcc)) == ([], before)


def test_an_occurrence_comes_back_alone_if_a_new_start_does_not_clear_it(world, rcc, monkeypatch):
    monkeypatch.setattr("rcc.writes.events.changes.clear_cancellations", lambda ctx, save, master: master)
    weekly_sync(world)
    before, others = delete_the_8th(rcc)
    assert "now a single event: 2027-03-08" in rcc.reply("undo")["warnings"][0]["message"]
    assert [*map(as_if_single, seen(rcc))] == [*map(as_if_single, before)]
    assert [row for row in seen(rcc) if "locator" in row] == others


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize("action", ["retitle", "retime"])
@pytest.mark.parametrize("deleted", ["this_occurrence", "all"])
def test_an_edit_of_a_meeting_is_undone_though_a_later_undo_lost_its_guests(
    world, rcc, scope, action, deleted
):
    weekly_sync(world, attendees=(ME, *GUESTS), organizer=ME)
    before = [(row["title"], row["start"]) for row in march(rcc)]
    edit(rcc, march(rcc)[1], scope, action)
    edit(rcc, march(rcc)[1], deleted, "delete")
    assert "Guest One" in str(rcc.reply("undo", notify_guests=True)["warnings"])
    rcc.reply("undo", notify_guests=True)
    assert [(row["title"], row["start"]) for row in march(rcc)] == before


@pytest.mark.parametrize("members", ["present", "absent"])
@pytest.mark.parametrize("scope", SCOPES[1:])
def test_an_edit_of_the_earlier_part_leaves_the_later_part(world, rcc, members, scope):
    series_with_exceptions(world, "FREQ=WEEKLY;UNTIL=20270426T080000Z")
    world.store.set_behaviours(undocumented_members=members)
    later = rcc.data("update_event", locator=on(rcc, 29), recurrence_scope="this_and_future", notes="n")["id"]
    edit(rcc, march(rcc)[-2], "this_occurrence", "delete")
    edit(rcc, march(rcc)[-1], "this_occurrence", "retime")
    before = seen(rcc)
    for action in (*ACTIONS, "next day", "next week", "all day"):
        assert edit(rcc, march(rcc)[1], scope, action)
        assert [row for row in seen(rcc) if row["id"] == later] == before[3:], action
        walk_back(rcc, [before], action)


def test_a_later_part_with_guests_is_not_changed_even_for_a_moment(world, rcc):
    weekly_sync(world, attendees=(ME, *GUESTS), organizer=ME)
    edit(rcc, march(rcc)[3], "this_and_future", "retitle")
    target = {"locator": on(rcc, 1), "recurrence_scope": "all", "notify_guests": True}
    assert "2027-03-22" in rcc.error("unsupported", "update_event", **target, location="Here")["message"]
    rcc.reply("update_event", **target, title="Early")
    assert [row["title"] for row in march(rcc)] == ["Early"] * 3 + ["Sync!"] * 2


@pytest.mark.parametrize("members", BEHAVIOURS["undocumented_members"][:2])
@pytest.mark.parametrize("action", ["delete", "retime"])
def test_exceptions_many_years_out_are_kept(world, rcc, members, action):
    series = world.event(world.work, "Review", "2027-03-08T10:00", rule="FREQ=YEARLY", id="review")
    big = world.event(
        world.work, "Big", "2033-03-08T10:00", id="review", slot="20330308T090000Z", detached=True
    )
    world.store.put(series, big)
    world.store.cancel("review", "20320308T090000Z")
    world.store.set_behaviours(undocumented_members=members)

    def far_out():
        return [row["title"] for row in rcc.data("list_events", from_="2031-01-01", to="2034-12-31")]

    edit(rcc, march(rcc)[0], "all", action)
    assert far_out() == ([] if action == "delete" else ["Review", "Big", "Review"])
    assert known_losses(rcc.reply("undo")) == []
    assert (far_out(), starts(rcc)) == (["Review", "Big", "Review"], ["03-08 10:00"])


@pytest.mark.parametrize(("members", "most"), [("present", 400), ("absent", 4500), ("empty", 4500)])
def test_an_edit_scans_a_busy_calendar_at_most_once(world, members, most):
    """One scan is about 3,100 occurrences."""
    world.store.put(world.event(world.work, "Daily", "2020-01-01T15:00", rule="FREQ=DAILY"))
    world.store.put(world.event(world.work, "Sync", "2023-10-02T10:00", rule="FREQ=WEEKLY", id="sync"))
    world.store.cancel("sync", "20270315T090000Z")
    world.store.set_behaviours(undocumented_members=members)
    call = '{"id": "Sync", "on": "2027-03-08", "recurrence_scope": "all", "start": "2027-03-08T11:00"}'
    assert world.run("call", "update_event", call).returncode == 0
    assert world.store.stats()["occurrences"] <= most
    assert [each for each in starts(world.connect()) if "15:00" not in each][:4] == [
        "02-22 11:00",
        "03-01 11:00",
        "03-08 11:00",
        "03-22 11:00",
    ]


def test_an_edit_of_the_first_of_three_parts_leaves_the_other_two(world):
    world.add_defaults()
    rcc = world.connect()

    def edit(day, scope, **fields):
        rcc.data("update_event", id="Sync", on=f"2027-03-{day}", recurrence_scope=scope, **fields)

    def locations():
        return [row["location"] for row in rcc.data("list_events", window="this_month")]

    rcc.data("create_event", title="Sync", start="2027-03-01T10:00", location="A", recurrence="FREQ=WEEKLY")
    edit("15", "this_and_future", shift="+1h")
    edit("29", "this_and_future", location="B")
    edit("01", "all", location="B")
    assert locations() == ["B", "B", "A", "A", "B"]
    rcc.data("undo")
    assert locations() == ["A", "A", "A", "A", "B"]


def test_a_series_that_runs_past_the_start_of_its_later_part_can_be_split_again(world, rcc):
    weekly_sync(world)
    first = march(rcc)[0]["id"]
    rcc.data("update_event", locator=on(rcc, 8), shift="-1h", recurrence_scope="this_and_future")
    rcc.data("update_event", id=first, recurrence="FREQ=WEEKLY;COUNT=3", recurrence_scope="all")
    before, third = seen(rcc), f"{first}@20270315T090000Z"
    rcc.data("update_event", locator=third, location="Annex", recurrence_scope="this_and_future")
    assert [row["start"] for row in march(rcc) if row.get("location") == "Annex"] == ["2027-03-15T09:00:00Z"]
    rcc.data("undo")
    assert seen(rcc) == before


def test_a_part_that_moves_back_past_an_earlier_one_leaves_the_others_in_place(world, rcc):
    weekly_sync(world)
    rcc.data("update_event", locator=on(rcc, 15), title="Late", recurrence_scope="this_and_future")
    before = seen(rcc)
    move = {"shift": "-3w", "title": "Early", "recurrence_scope": "this_and_future"}
    assert "copied" in codes(rcc.reply("update_event", locator=on(rcc, 8), **move))
    assert starts(rcc) == ["03-01 10:00", "03-15 10:00", "03-22 10:00", "03-29 10:00"]
    rcc.data("undo")
    assert seen(rcc) == before
    rcc.data("update_event", locator=on(rcc, 22), title="Last", recurrence_scope="this_and_future")
    before = seen(rcc)
    rcc.error("unsupported", "update_event", locator=on(rcc, 15), shift="-4w", recurrence_scope="all")
    assert seen(rcc) == before


def test_a_discarded_occurrence_goes_even_if_it_was_moved_to_before_the_start(world, rcc):
    world.add_defaults()
    rcc.data("create_event", title="Sync", start="2027-03-15T10:00", recurrence="FREQ=WEEKLY;COUNT=3")
    rcc.data("update_event", locator=on(rcc, 29), start="2027-03-02", recurrence_scope="this_occurrence")
    change = {"shift": "+2d", "recurrence": "FREQ=WEEKLY;COUNT=2", "discard_exceptions": True}
    rcc.data("update_event", locator=on(rcc, 15), recurrence_scope="all", **change)
    assert starts(rcc) == ["03-17 10:00", "03-24 10:00"]
    rcc.data("update_event", locator=on(rcc, 17), recurrence_scope="all", recurrence="FREQ=WEEKLY;COUNT=3")
    assert starts(rcc) == ["03-17 10:00", "03-24 10:00", "03-31 10:00"]
    rcc.data("undo")
    assert starts(rcc) == ["03-17 10:00", "03-24 10:00"]
