"""Keeping a reply within what a client takes."""

from collections.abc import Sequence
from typing import Any, TypeVar

import msgspec

REPLY_BYTES = 60_000
DATA_BYTES = 57_000  # the rest is for the envelope, warnings and a cursor
MAX_LINE = 2_000  # characters of a title, location or URL in a row

T = TypeVar("T")


def size_of(value: Any) -> int:
    return len(msgspec.json.encode(value))


def take_fitting(values: Sequence[T], room: int) -> list[T]:
    """As many from the start as fit."""
    for count, value in enumerate(values):
        room -= size_of(value) + 1
        if room < 0:
            return list(values[:count])
    return list(values)


def fit_notes(row: dict[str, Any], room: int, start: int = 0) -> int | None:
    """Cut a row's notes, from character `start`, until it fits. Gives where the rest begins, if any."""
    if "notes" not in row:
        return None
    notes = row["notes"][start:]
    row["notes"] = notes[:room]
    while (excess := size_of(row) - room) > 0 and (kept := row["notes"]):
        row["notes"] = kept[: max(0, len(kept) - 1 - excess * len(kept) // size_of(kept))]
    shown = len(row["notes"])
    if not shown:
        del row["notes"]
    if shown == len(notes):
        return None
    row["notes_truncated"] = True
    return start + shown


def shorten(text: str, limit: int = MAX_LINE) -> str:
    """At most `limit` characters, and about twice as many bytes of JSON."""
    kept = text[:limit]
    while len(kept) > limit // 4 and size_of(kept) > 2 * limit + 2:
        kept = kept[: len(kept) * 3 // 4]
    return text if len(kept) == len(text) else kept + "…"
