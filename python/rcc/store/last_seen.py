"""Remembers what this process last showed of each item, so that a write from a stale view can be refused."""

import threading
from collections import OrderedDict
from typing import NamedTuple

from rcc.store.fields import fields_of
from rcc.store.versions import row_digest
from rcc.wire.records import Item

CAPACITY = 20_000  # occurrences; those of the item least recently shown are dropped first


class View(NamedTuple):
    """Digests of what a caller was shown of one item."""

    row: int
    stamp: float | None  # the item's modification stamp at the time
    details: int | None  # None if only its row was shown
    row_is_newer: bool = False  # the details are from an earlier reply than the row


def view_of(item: Item, calendar_label: str, *, details: bool) -> View:
    """Return the view that a caller has after seeing the item's row, with or without its details."""
    shown_in_full = (field.value(item) for field in fields_of(item) if field.arguments and not field.in_rows)
    return View(
        hash((row_digest(item), calendar_label)),
        item.modified,
        hash(tuple(shown_in_full)) if details else None,
    )


class LastSeen:
    """The latest view of each item and occurrence, by short id and slot. It is thread-safe."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._items: OrderedDict[str, dict[str | None, View]] = OrderedDict()
        self._size = 0

    def remember(self, short_id: str, slot: str | None, view: View) -> None:
        """Record a view. One without details keeps the details that were shown earlier."""
        with self._lock:
            views = self._items.setdefault(short_id, {})
            self._items.move_to_end(short_id)
            earlier = views.get(slot)
            if earlier is None:
                self._size += 1
            elif view.details is None and earlier.details is not None:
                view = view._replace(details=earlier.details, row_is_newer=True)
            views[slot] = view
            while self._size > CAPACITY:
                self._size -= len(self._items.popitem(last=False)[1])

    def recall(self, short_id: str, slot: str | None) -> View | None:
        with self._lock:
            return self._items.get(short_id, {}).get(slot)

    def restamp(self, short_id: str, old: float | None, new: float | None) -> None:
        """Update the stamp in a series' views, after this process's edit of one occurrence changed it."""
        with self._lock:
            views = self._items.get(short_id, {})
            views.update(
                {slot: view._replace(stamp=new) for slot, view in views.items() if view.stamp == old}
            )

    def forget(self, short_id: str, slot: str | None = None) -> None:
        """Drop the view of one occurrence or, with no slot, every view of the item."""
        with self._lock:
            if slot is None:
                self._size -= len(self._items.pop(short_id, ()))
            elif self._items.get(short_id, {}).pop(slot, None):
                self._size -= 1


class NotesRead:
    """How much of each text this process has shown as an item's notes. It keeps only hashes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._lengths: OrderedDict[int, int] = OrderedDict()

    def add(self, notes: str, start: int = 0, end: int | None = None) -> None:
        """Record that these characters were shown. They count only if they follow on from earlier ones."""
        with self._lock:
            read = self._lengths.pop(hash(notes), 0)
            self._lengths[hash(notes)] = (
                max(read, len(notes) if end is None else end) if start <= read else read
            )
            if len(self._lengths) > CAPACITY:
                self._lengths.popitem(last=False)

    def add_from(self, reply: object) -> None:
        """Record the notes that are whole in a finished reply, after everything that could cut them."""
        if isinstance(reply, list):
            for each in reply:
                self.add_from(each)
        elif isinstance(reply, dict):
            if isinstance(notes := reply.get("notes"), str) and "notes_truncated" not in reply:
                self.add(notes)
            for name in reply.keys() & {"data", "error", "current", "items", "item", "next"}:
                self.add_from(reply[name])

    def has(self, notes: str) -> bool:
        """Return whether all of these notes have been shown."""
        return self._lengths.get(hash(notes), 0) >= len(notes)
