"""Picks the snippet of a note that a search result shows."""

from bisect import bisect_right
from collections.abc import Sequence

from rcc.text import find_word, folded

SNIPPET_BEFORE, SNIPPET_AFTER = 40, 100


def snippet(text: str, words: Sequence[str]) -> str:
    """Return the text around the first match below the title, or "" if there is none."""
    for line in text.split("\n")[1:]:
        plain = folded(line)
        if found := [at for word in words if (at := find_word(plain, word)) >= 0]:
            return _around(line, min(found))
    return ""


def _around(line: str, folded_at: int) -> str:
    """Return the text around a match, given the match's position in the folded line."""
    at = bisect_right(range(len(line)), folded_at, key=lambda end: len(folded(line[:end]))) - 1
    start, end = max(0, at - SNIPPET_BEFORE), at + SNIPPET_AFTER
    return f"{'…' if start else ''}{' '.join(line[start:end].split())}{'…' if end < len(line) else ''}"
