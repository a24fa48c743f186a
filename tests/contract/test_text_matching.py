"""Text as a person or a model types it matches text as it is stored."""

import json
from pathlib import Path

import pytest

from tests.support.client import codes

VECTORS = json.loads((Path(__file__).parents[1] / "text_folding.json").read_text(encoding="utf-8"))
TUTOR = "Pay Mia\u2019s\u00a0tutor \u2013 March"
TUTOR_TYPED = "pay mia's tutor - march"
START = "2027-03-02T10:00"


@pytest.fixture
def rcc(world):
    return world.connect()


def titles(rows):
    return [row["title"] for row in rows]


def test_searches_agree_with_the_shared_vectors(world, rcc):
    stored = {title for _, title in VECTORS["finds"] + VECTORS["misses"]}
    world.store.put(
        *(world.event(world.work, title, START) for title in stored),
        *(world.reminder(world.tasks, title) for title in stored),
    )
    for tool in ("search_events", "search_reminders"):
        for typed, title in VECTORS["finds"]:
            assert title in titles(rcc.data(tool, text=typed)), (tool, typed)
        for typed, title in VECTORS["misses"]:
            assert title not in titles(rcc.data(tool, text=typed)), (tool, typed)


def test_a_search_for_nothing_but_ignored_characters_is_refused(world, rcc):
    world.add_defaults()
    for text in ("-", "\u0301 \u2014", "\u200b"):
        rcc.error("invalid_argument", "search_events", text=text)


def test_a_title_finds_its_item_however_it_is_typed(world, rcc):
    world.store.put(world.reminder(world.tasks, TUTOR), world.event(world.work, TUTOR, START))
    assert rcc.data("get_reminder", id=TUTOR_TYPED)["title"] == TUTOR
    assert rcc.data("get_event", id=TUTOR_TYPED, on=START[:10])["title"] == TUTOR


def test_titles_that_differ_by_an_accent_or_emoji_stay_distinct(world, rcc):
    distinct = ["Resume", "Résumé", "Buy 🍎", "Buy 🍏"]
    world.add_defaults()
    for title in distinct:
        assert "duplicate" not in codes(rcc.reply("create_reminder", title=title))
    assert [rcc.data("get_reminder", id=title)["title"] for title in distinct] == distinct


def test_a_retyped_title_is_a_duplicate(world, rcc):
    world.store.put(world.reminder(world.tasks, TUTOR), world.event(world.work, TUTOR, START))
    assert "duplicate" in codes(rcc.reply("create_reminder", title=TUTOR_TYPED))
    assert "duplicate" in codes(rcc.reply("create_event", title=TUTOR_TYPED, start=START))
    assert titles(rcc.data("search_reminders", text="tutor")) == [TUTOR]
    assert titles(rcc.data("search_events", text="tutor")) == [TUTOR]


def test_a_calendar_is_found_however_its_name_is_typed(world, rcc):
    names = {"mia's": "Mia\u2019s", "soren standup": "🎉 Søren Stand-up", "cafe": "Cafe", "CAFÉ": "Café"}
    for name in names.values():
        world.store.put(world.event(world.store.add_calendar(name), name, START))
    for typed, name in names.items():
        assert titles(rcc.data("list_events", calendars=[typed], from_=START[:10], to=START[:10])) == [name]


def test_a_title_of_200_000_marks_does_not_stop_a_search(world, rcc):
    world.store.put(
        world.event(world.work, "x" + "\u0301\u0323" * 100_000, START),
        world.event(world.work, "x" + "\u0e48\u0e38" * 100_000, START),
        world.event(world.work, "Søren", START),
    )
    assert titles(rcc.data("search_events", text="soren")) == ["Søren"]
