"""Text comparison. The Swift helper's tests read the same vectors."""

import json
import random
import unicodedata
from itertools import groupby
from pathlib import Path

import pytest

from rcc.text import exact_key, folded, has_words, loose_key, matching, sought

VECTORS = json.loads(Path(__file__).with_name("text_folding.json").read_text(encoding="utf-8"))


def test_folding_agrees_with_the_shared_vectors():
    assert [[text, folded(text)] for text, _ in VECTORS["folded"]] == VECTORS["folded"]
    assert [pair for pair in VECTORS["finds"] if not has_words(pair[1], sought(pair[:1]))] == []
    assert [pair for pair in VECTORS["misses"] if has_words(pair[1], sought(pair[:1]))] == []


@pytest.mark.parametrize(
    ("typed", "titles", "expected"),
    [
        ("mia's - list", ["Mia\u2019s\u00a0\u2013  List", "Mias list"], [0]),
        ("\u2764", ["\u200e\u2764\ufe0f"], [0]),
        ("Wait...", ["Wait…", "Wait..."], [0, 1]),
        ("cafe", ["Café", "Cafe"], [1]),
        ("cafe\u0301", ["Café", "Cafe"], [0]),
        ("🍎 Shop", ["🍏 Shop", "🍎 Shop", "Shop"], [1]),
        ("shop", ["🍏 Shop", "🍎 Shop"], [0, 1]),
        ("soren / stand up", ["Søren/Stand-up"], [0]),
        ("Room 12", ["Room 1-2", "Room 1 2"], []),
        ("Work", ["Workshop"], []),
        ("🍎", ["🍏"], []),
        ("かき", ["がき"], []),
    ],
)
def test_a_name_matches_exactly_before_it_matches_loosely(typed, titles, expected):
    assert matching(typed, titles, lambda title: [title]) == [titles[index] for index in expected]


def test_a_search_for_a_titles_words_finds_every_exact_match():
    chance = random.Random(1)
    pieces = [word for pair in VECTORS["folded"] for word in pair[0].split()] + list("-- 12")
    for _ in range(500):
        title = "".join(chance.choices(pieces, k=4))
        typed = exact_key(title)
        assert has_words(title, sought(typed.split())), title


@pytest.mark.parametrize("key", [exact_key, folded, loose_key])
@pytest.mark.parametrize("marks", ["\u0301\u0323", "\u0e48\u0e38", "\u0f73\u3099", "\uff9e\u094d"])
def test_a_long_run_of_marks_is_never_sorted_whole(monkeypatch, key, marks):
    lengths, normalize = [], unicodedata.normalize

    def measuring(form, text):
        runs = groupby(normalize("NFD", text), lambda each: unicodedata.combining(each) > 0)
        lengths.extend(len(list(run)) for are_marks, run in runs if are_marks)
        return normalize(form, text)

    monkeypatch.setattr(unicodedata, "normalize", measuring)
    assert key("x" + marks * 1000).startswith("x")
    assert max(lengths, default=0) <= 60
