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
                view = view._replace(details=earlier.details)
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
