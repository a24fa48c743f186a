"""Keeping a reply within what a client takes."""

from collections.abc import Sequence
from typing import Any, TypeVar

import msgspec

REPLY_BYTES = 60_000
DATA_BYTES = 57_000  # the rest is for the envelope, warnings and a cursor

T = TypeVar("T")


def size_of(value: Any) -> int:
    return len(msgspec.json.encode(value))


def fitting(values: Sequence[T], room: int) -> list[T]:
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
