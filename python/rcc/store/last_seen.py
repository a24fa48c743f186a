"""What this process last showed of each item, so that a write from a stale view can be refused."""

import threading
from collections import OrderedDict
from typing import NamedTuple

from rcc.wire.records import Event, Item, Reminder

CAPACITY = 20_000  # occurrences; those of the item least recently shown are dropped first


class View(NamedTuple):
    row: int
    stamp: float | None
    details: int | None


def view_of(item: Item, row_digest: int, calendar: str, *, details: bool) -> View:
    return View(hash((row_digest, calendar)), item.modified, _details_digest(item) if details else None)


def _details_digest(item: Item) -> int:
    own = item.availability if isinstance(item, Event) else item.place if isinstance(item, Reminder) else None
    return hash((item.location, item.notes, item.url, frozenset(item.alarms), item.rule, own))


class LastSeen:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._items: OrderedDict[str, dict[str | None, View]] = OrderedDict()
        self._size = 0

    def remember(self, short_id: str, slot: str | None, view: View) -> None:
        """Details shown earlier still stand after a later row, which says nothing of them."""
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
        """This process's own edit of one occurrence gave the others a new stamp."""
        with self._lock:
            views = self._items.get(short_id, {})
            views.update(
                {slot: view._replace(stamp=new) for slot, view in views.items() if view.stamp == old}
            )

    def forget(self, short_id: str, slot: str | None = None) -> None:
        """After this process's own write: one occurrence or, with no slot, the whole item."""
        with self._lock:
            if slot is None:
                self._size -= len(self._items.pop(short_id, ()))
            elif self._items.get(short_id, {}).pop(slot, None):
                self._size -= 1
