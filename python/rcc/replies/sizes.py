"""Measures and cuts values so that a reply stays within what a client accepts. Sizes are bytes of JSON."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, TypeVar

import msgspec

REPLY_BYTES = 48_000  # Claude Code shows its model only a preview of a result over about 50,000 characters
REPLY_LIMIT = f"{REPLY_BYTES // 1000} KB"  # as messages state it
DATA_BYTES = REPLY_BYTES - 3_000  # the rest is for the envelope, warnings and a cursor
LIST_NOTES = 10_000  # characters of each item's notes in a list
MAX_LINE = 2_000  # characters of a title, location or URL in a row

T = TypeVar("T")


def size_of(value: object) -> int:
    return len(msgspec.json.encode(value))


def take_fitting(values: Sequence[T], room: int) -> list[T]:
    """Return as many of the first values as fit in `room` bytes."""
    for count, value in enumerate(values):
        room -= size_of(value) + 1
        if room < 0:
            return list(values[:count])
    return list(values)


def cut_to_bytes(text: str, room: int) -> str:
    """Return the longest start of `text` that fits in `room` bytes, counting its quotes and escapes."""
    text = text[: max(room, 0)]
    if size_of(text) <= room:
        return text
    return text[: bisect_right(range(1, len(text)), room, key=lambda length: size_of(text[:length]))]


def shorten(text: str, limit: int = MAX_LINE) -> str:
    """Cut text to `limit` characters and twice as many bytes, and end it with "…" if any was lost."""
    kept = cut_to_bytes(text[:limit], 2 * limit + 2)
    return text if len(kept) == len(text) else kept + "…"


def fit_notes(row: dict[str, Any], room: int, start: int = 0) -> int | None:
    """Leave in a row as much of its notes, from character `start`, as lets it fit in `room` bytes.

    If some are left over, marks the row `notes_truncated` and returns the character where they begin.
    """
    if "notes" not in row:
        return None
    notes, row["notes"] = row["notes"][start:], ""
    room -= size_of(row) - size_of("")
    if len(kept := cut_to_bytes(notes, room)) < len(notes):
        row["notes_truncated"] = True
        kept = cut_to_bytes(kept, room - len(',"notes_truncated":true'))
    row["notes"] = kept
    if not kept:
        del row["notes"]
    return start + len(kept) if len(kept) < len(notes) else None
