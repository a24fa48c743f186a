"""Saves items, after checking that they read back and that no other program has changed them."""

import errno
from dataclasses import dataclass
from pathlib import Path

from msgspec import UnsetType

from rcc import atomic
from rcc.errors import quoted
from rcc.folder import disk
from rcc.folder.collection import Collection
from rcc.folder.entries import IndexEntry, index_item
from rcc.folder.lookups import changed_meanwhile, parse_item, whole_fingerprint
from rcc.folder.store import Vdir
from rcc.folder.views import fingerprint
from rcc.ics.document import Document, IcsItem
from rcc.ics.failures import Refusal
from rcc.ics.originals import content_digest, put_back
from rcc.wire.frames import FailureCode
from rcc.wire.records import Event, Kind, Reminder


def writable_collection(store: Vdir, calendar_id: str, kind: Kind | None = None) -> Collection:
    calendar = store.layout.location(calendar_id).calendar
    if not calendar.writable:
        raise Refusal("read_only", f"{quoted(calendar.title)} is read-only.")
    if kind and kind not in calendar.holds:
        raise Refusal("invalid_argument", f"{quoted(calendar.title)} does not hold {kind}s.")
    return store.collection(calendar_id)


def _checked_bytes(item: IcsItem, *, define_zones: bool = True) -> bytes:
    """Render the item's file, and raise if the item could not be read back from it."""
    data = item.document.render(define_zones=define_zones)
    if len(data) > disk.MAX_FILE_BYTES:
        raise Refusal("invalid_argument", f"The item's file would pass the limit of {disk.MAX_FILE_MB} MB.")
    for each in Document.parse(data, item.codec.local).items():
        if (each.kind, each.uid) == (item.kind, item.uid):
            index_item("", each, [])
    return data


def _read_back(collection: Collection, path: Path, item: IcsItem) -> IndexEntry:
    collection.reread(path)
    entry = collection.in_file(path, item.kind, item.uid)
    if entry is None:
        raise Refusal("internal", "The item was saved, but another program removed it at once.")
    return entry


def _refuse_duplicate_uid(collection: Collection, uid: str) -> None:
    collection.rescan()
    if collection.with_uid(uid):
        raise Refusal("conflict", "That calendar or list already has an item with this UID.")


def save_new(collection: Collection, item: IcsItem) -> IndexEntry:
    """Save an item in a new file named after its UID, which must come from `disk.new_name`."""
    path = collection.directory / f"{item.uid}.ics"
    atomic.write_file(path, _checked_bytes(item))
    return _read_back(collection, path, item)


def restore_original(
    store: Vdir, collection: Collection, kind: Kind, original: str, file_name: str | None
) -> IndexEntry:
    """Recreate a deleted item, byte for byte, from its `original` text."""
    item = _parse_original(store, kind, original)
    collection.rescan()
    # Another file may have its UID, and even its bytes, as a sync's conflict copies do.
    same_file = (each for each in collection.with_uid(item.uid) if file_name in (None, each.file))
    if any(disk.read_file(collection.path(each)) == original.encode() for each in same_file):
        raise Refusal("conflict", "That calendar or list already has this item.")
    path = collection.free_path(item.uid, file_name)
    atomic.write_file(path, original.encode())
    return _read_back(collection, path, item)


def _parse_original(store: Vdir, kind: Kind, original: str) -> IcsItem:
    data = original.encode()
    items = Document.parse(data, store.local).items()
    if [item.kind for item in items] != [kind] or len(data) > disk.MAX_FILE_BYTES:
        raise Refusal("invalid_argument", f"The original is not one {kind}.")
    index_item("", items[0], [])
    return items[0]


@dataclass
class ItemEdit:
    """A stored item that is open for editing. `data` is its file as read, to detect a concurrent change."""

    store: Vdir
    collection: Collection
    path: Path
    item: IcsItem
    data: bytes

    @classmethod
    def open(cls, store: Vdir, kind: Kind, item_id: str) -> "ItemEdit":
        collection, entry = store.find(kind, item_id)
        writable_collection(store, collection.id)
        return cls(store, collection, collection.path(entry), *parse_item(store, collection, entry))

    def check_expected(self, current: Event | Reminder, expect: str | None, slot: str | None = None) -> None:
        """Refuse the write if the item or occurrence no longer has the fingerprint that the caller read."""
        if expect not in (None, fingerprint(current)) and expect != whole_fingerprint(self.item, slot):
            raise Refusal("conflict", "The item has changed since it was read. Read it again.")

    def restore(self, original: str, destination: Collection, slot: str | None = None) -> IndexEntry:
        """Save the item, or its occurrence at `slot`, as it is in `original`."""
        before = content_digest(self.item.components)
        put_back(self.item, _parse_original(self.store, self.item.kind, original), slot)
        return self.save(
            destination, edited=content_digest(self.item.components) != before, define_zones=False
        )

    def destination(self, calendar_id: str | UnsetType) -> Collection:
        """Return the collection that the item is to end up in."""
        if isinstance(calendar_id, UnsetType) or calendar_id == self.collection.id:
            return self.collection
        return writable_collection(self.store, calendar_id, self.item.kind)

    def save(
        self, destination: Collection | None = None, *, edited: bool = True, define_zones: bool = True
    ) -> IndexEntry:
        """Move the file to `destination` if that differs, and write it if it was `edited`."""
        data = _checked_bytes(self.item, define_zones=define_zones) if edited else None
        if destination and destination is not self.collection:
            self._move(destination)
        elif data:
            self._check_unchanged()
        if data:
            atomic.write_file(self.path, data)
        return _read_back(self.collection, self.path, self.item)

    def save_after(
        self, new_item: IcsItem, collection: Collection, destination: Collection
    ) -> tuple[IndexEntry, IndexEntry]:
        """Save a new item in `collection` and then this one, and return their entries in that order.

        If the second save fails, the first is undone. A crash between them leaves a duplicate, not a loss.
        """
        first = save_new(collection, new_item)
        try:
            return first, self.save(destination)
        except Exception as error:
            if self._is_unchanged() or (isinstance(error, Refusal) and error.code == "conflict"):
                atomic.remove_file(collection.path(first))
                collection.reread(collection.path(first))
            raise

    def delete(self) -> None:
        self.item.drop(self.item.components)
        self._check_unchanged()
        if self.item.document.contents():
            atomic.write_file(self.path, self.item.document.render(define_zones=False))
        else:
            atomic.remove_file(self.path)
        self.collection.reread(self.path)

    def _is_unchanged(self) -> bool:
        return self.path.exists() and disk.read_file(self.path) == self.data

    def _check_unchanged(self) -> None:
        if not self._is_unchanged():
            raise changed_meanwhile()

    def _move(self, destination: Collection) -> None:
        def refused(reason: str) -> Refusal:
            code: FailureCode = "move_refused" if self.item.kind == "reminder" else "unsupported"
            return Refusal(code, f"The {self.item.kind} cannot be moved in one step: {reason}.")

        if len(self.item.document.contents()) > len(self.item.components) or self.path.is_symlink():
            raise refused("its file holds other items too, or is a link")
        _refuse_duplicate_uid(destination, self.item.uid)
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
        self.collection.reread(self.path)
        self.collection, self.path = destination, path
