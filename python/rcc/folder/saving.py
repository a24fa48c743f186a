"""Putting an edited item on disk: checked first, and never over someone else's change."""

import errno
from dataclasses import dataclass
from pathlib import Path

from msgspec import UnsetType

from rcc import atomic
from rcc.errors import quoted
from rcc.folder import disk
from rcc.folder.lookups import changed_meanwhile, parse_item
from rcc.folder.shelf import Shelf
from rcc.folder.store import Store
from rcc.folder.summary import Head, head_of
from rcc.folder.views import fingerprint
from rcc.ics.document import Document, Item
from rcc.ics.failures import Refusal
from rcc.wire.frames import FailureCode
from rcc.wire.records import Event, Kind, Reminder


def writable_shelf(store: Store, calendar_id: str, kind: Kind | None = None) -> Shelf:
    calendar = store.layout.entry(calendar_id).calendar
    if not calendar.writable:
        raise Refusal("read_only", f"{quoted(calendar.title)} is read-only.")
    if kind and kind not in calendar.holds:
        raise Refusal("invalid_argument", f"{quoted(calendar.title)} does not hold {kind}s.")
    return store.shelf(calendar_id)


def check_expected(current: Event | Reminder, expect: str | None) -> None:
    if expect is not None and fingerprint(current) != expect:
        raise Refusal("conflict", "The item has changed since it was read. Read it again.")


def _checked_bytes(item: Item) -> bytes:
    """The file to write, once it is known to read back."""
    data = item.document.render()
    if len(data) > disk.MAX_FILE_BYTES:
        raise Refusal("invalid_argument", f"The item's file would pass the limit of {disk.MAX_FILE_MB} MB.")
    for each in Document.parse(data, item.clock.local).items():
        if (each.kind, each.uid) == (item.kind, item.uid):
            head_of("", each, [])
    return data


def _read_back(shelf: Shelf, path: Path, item: Item) -> Head:
    shelf.reread(path)
    head = shelf.in_file(path, item.kind, item.uid)
    if head is None:
        raise Refusal("internal", "The item was saved, and at once removed by another program.")
    return head


def _refuse_twin(shelf: Shelf, uid: str) -> None:
    shelf.sweep()
    if shelf.with_uid(uid):
        raise Refusal("conflict", "That calendar or list already has an item with this UID.")


def save_new(shelf: Shelf, item: Item) -> Head:
    """For an item whose UID `disk.new_name` gave."""
    path = shelf.directory / f"{item.uid}.ics"
    atomic.write_file(path, _checked_bytes(item))
    return _read_back(shelf, path, item)


def put_back(store: Store, shelf: Shelf, kind: Kind, original: str) -> Head:
    data = original.encode()
    items = Document.parse(data, store.local).items()
    if [item.kind for item in items] != [kind] or len(data) > disk.MAX_FILE_BYTES:
        raise Refusal("invalid_argument", f"The original is not one {kind}.")
    head_of("", items[0], [])
    _refuse_twin(shelf, items[0].uid)
    path = shelf.directory / f"{disk.new_name()}.ics"
    atomic.write_file(path, data)
    return _read_back(shelf, path, items[0])


@dataclass
class Draft:
    """A stored item, freshly read for an edit."""

    store: Store
    shelf: Shelf
    path: Path
    item: Item
    data: bytes

    @classmethod
    def open(cls, store: Store, kind: Kind, item_id: str) -> "Draft":
        shelf, head = store.find(kind, item_id)
        writable_shelf(store, shelf.id)
        return cls(store, shelf, shelf.path(head), *parse_item(store, shelf, head))

    def destination(self, calendar_id: str | UnsetType) -> Shelf:
        if isinstance(calendar_id, UnsetType) or calendar_id == self.shelf.id:
            return self.shelf
        return writable_shelf(self.store, calendar_id, self.item.kind)

    def save(self, destination: Shelf | None = None, *, edited: bool = True) -> Head:
        data = _checked_bytes(self.item) if edited else None
        if destination and destination is not self.shelf:
            self._move(destination)
        elif data:
            self._check_unchanged()
        if data:
            atomic.write_file(self.path, data)
        return _read_back(self.shelf, self.path, self.item)

    def save_after(self, offshoot: Item, shelf: Shelf, destination: Shelf) -> tuple[Head, Head]:
        """Saves a new item, and then this one. A crash between them leaves too much, not too little."""
        first = save_new(shelf, offshoot)
        try:
            return first, self.save(destination)
        except Exception as error:
            if self._is_unchanged() or (isinstance(error, Refusal) and error.code == "conflict"):
                atomic.remove_file(shelf.path(first))
                shelf.reread(shelf.path(first))
            raise

    def delete(self) -> None:
        self.item.drop(self.item.components)
        self._check_unchanged()
        if self.item.document.contents():
            atomic.write_file(self.path, self.item.document.render())
        else:
            atomic.remove_file(self.path)
        self.shelf.reread(self.path)

    def _is_unchanged(self) -> bool:
        return self.path.exists() and disk.read_file(self.path) == self.data

    def _check_unchanged(self) -> None:
        if not self._is_unchanged():
            raise changed_meanwhile()

    def _move(self, destination: Shelf) -> None:
        def refused(reason: str) -> Refusal:
            code: FailureCode = "move_refused" if self.item.kind == "reminder" else "unsupported"
            return Refusal(code, f"The {self.item.kind} cannot be moved in one step: {reason}.")

        if len(self.item.document.contents()) > len(self.item.components) or self.path.is_symlink():
            raise refused("its file holds other items too, or is a link")
        _refuse_twin(destination, self.item.uid)
        path = destination.directory / self.path.name
        if path.exists():
            path = path.with_name(f"{disk.new_name()}.ics")
        self._check_unchanged()
        try:
            atomic.move(self.path, path)
        except OSError as error:
            if error.errno == errno.EXDEV:
                raise refused("the two folders are on different disks") from None
            raise
        self.shelf.reread(self.path)
        self.shelf, self.path = destination, path
