"""The folder as one process knows it."""

from pathlib import Path

from rcc.errors import Notice
from rcc.folder import disk
from rcc.folder.index import Index
from rcc.folder.layout import Layout
from rcc.folder.shelf import Shelf, calendar_id_of
from rcc.folder.summary import Head
from rcc.ics.failures import Refusal
from rcc.times.zones import Zone
from rcc.wire.records import Kind

_MAX_WARNINGS = 20


class Store:
    def __init__(self, root: Path, cache: Path, local: Zone) -> None:
        self.root, self.local = root, local
        self.changes = 0
        self.own_addresses: frozenset[str] = frozenset()
        self._index = Index(cache, root, local)
        self.layout = Layout(root, self._index.directory)
        self._shelves: dict[str, Shelf] = {}
        self._warnings: dict[Path, str] = {}
        self._looked = False

    def count_change(self) -> None:
        self.changes += 1

    def refresh(self) -> None:
        """Looks again at which calendars there are."""
        before = self.layout.entries
        self.layout.refresh()
        now = self.layout.entries
        if self._looked and now != before:
            self.count_change()
        if not self._looked or before.keys() - now.keys():
            self._index.keep_only(now)
            self._shelves = {key: shelf for key, shelf in self._shelves.items() if key in now}
        self._looked = True

    def shelf(self, calendar_id: str) -> Shelf:
        entry = self.layout.entry(calendar_id)
        if calendar_id not in self._shelves:
            self._shelves[calendar_id] = Shelf(entry, self._index, self.local, self.count_change)
        return self._shelves[calendar_id]

    def swept(self, calendar_id: str) -> Shelf:
        """A calendar read whole, with a warning for what could not be."""
        shelf = self.shelf(calendar_id)
        shelf.sweep()
        self._warnings.update(shelf.problems())
        return shelf

    def find(self, kind: Kind, item_id: str) -> tuple[Shelf, Head]:
        if calendar_id_of(item_id) in self.layout.entries:
            shelf = self.shelf(calendar_id_of(item_id))
            if head := shelf.find(kind, item_id):
                return shelf, head
            self._warnings.update(shelf.problems())
        raise Refusal("not_found", f"The folder has no such {kind}.")

    def warn(self, path: Path, reason: str) -> None:
        self._warnings.setdefault(path, reason)

    def take_warnings(self) -> tuple[Notice, ...]:
        found, self._warnings = list(self._warnings.items()), {}
        messages = [
            f"Items in {disk.shown(path.relative_to(self.root))} may be missing: {reason}."
            for path, reason in found[:_MAX_WARNINGS]
        ]
        if len(found) > _MAX_WARNINGS:
            messages.append(f"{len(found) - _MAX_WARNINGS} more files could not be read in full.")
        return tuple(Notice("unreadable", message) for message in messages)
