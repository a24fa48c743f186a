"""Keeps the index of one collection (a calendar or list) in step with its files."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import unquote_to_bytes

from rcc import atomic
from rcc.folder import disk
from rcc.folder.entries import IndexedFile, IndexEntry, Problem, digest, index_file
from rcc.folder.index import Index, shard_of
from rcc.folder.layout import CalendarLocation, id_of
from rcc.ics.failures import Unreadable
from rcc.times.zones import Zone
from rcc.wire.records import Kind


def calendar_id_of(item_id: str) -> str:
    return item_id.partition("#")[0].partition("?")[0]


def _key(name: str) -> str:
    """Return a file's name as valid text, which `_name` turns back."""
    return name if name.isascii() and "%" not in name else id_of(name)


def _name(key: str) -> str:
    return os.fsdecode(unquote_to_bytes(key)) if "%" in key else key


def _rank(key: str) -> tuple[int, str]:
    """Order the files that share a UID. The shortest name is first, as a conflict copy's is longer."""
    return len(key), key


class Collection:
    def __init__(
        self,
        location: CalendarLocation,
        index: Index,
        local: Zone,
        on_change: Callable[[], None],
        on_read: Callable[[], None],
    ) -> None:
        self.id = location.calendar.id
        self.directory = location.path.parent if location.is_single_file else location.path
        self._single_file = location.path.name if location.is_single_file else None
        self._index, self._local, self._on_change, self._on_read = index, local, on_change, on_read
        self._shards = index.load(self.id)
        self._files = {key: indexed for shard in self._shards for key, indexed in shard.items()}
        self._by_uid: dict[str, list[IndexEntry]] = {}
        for indexed in self._files.values():
            self._register(indexed)
        self._scanned = False
        self.job: int | None = None  # of the call that is being answered
        self._scanned_for: tuple[int | None, disk.Stamp | None] = (None, None)  # job, and directory's stamp
        self._failure: str | None = None

    def entries(self) -> Iterator[IndexEntry]:
        return (entry for indexed in self._files.values() for entry in indexed.entries)

    def with_uid(self, uid: str) -> list[IndexEntry]:
        return self._by_uid.get(uid, [])

    def in_file(self, path: Path, kind: Kind, uid: str) -> IndexEntry | None:
        return next((h for h in self.with_uid(uid) if (h.file, h.kind) == (_key(path.name), kind)), None)

    def path(self, entry: IndexEntry) -> Path:
        return self.directory / _name(entry.file)

    def item_id(self, entry: IndexEntry) -> str:
        """Return the item's native id, `collection#UID`.

        If files share a UID, as a sync's conflict copies do, all but one get `collection?file#UID`.
        """
        same_uid = self._by_uid[entry.uid]
        if len(same_uid) == 1 or entry is min(same_uid, key=lambda each: (*_rank(each.file), each.kind)):
            return f"{self.id}#{entry.uid}"
        return self._id_by_file(entry)

    def _id_by_file(self, entry: IndexEntry) -> str:
        """Return the id that names the item's file too. It still works once the other files have gone."""
        return f"{self.id}?{id_of(_name(entry.file))}#{entry.uid}"

    def free_path(self, uid: str, file_name: str | None) -> Path:
        """Return where to put an item back: under `file_name`, unless that would take a file's name or id."""
        name = _name(file_name or "")
        if "/" in name or not disk.is_item_file(name) or os.path.lexists(self.directory / name):
            name = f"{disk.new_name()}.ics"
        first = min((each.file for each in self.with_uid(uid)), key=_rank, default=None)
        if first and _rank(_key(name)) < _rank(first):
            name = f"{_name(first)[:-4]}-{disk.new_name()[:8]}.ics"
        return self.directory / name

    def problems(self) -> list[tuple[Path, Problem]]:
        """Return all that could not be read, each with its file."""
        if self._failure:
            return [(self.directory, Problem(self._failure))]
        bad = sorted(key for key, indexed in self._files.items() if indexed.problems)
        return [(self.directory / _name(key), each) for key in bad for each in self._files[key].problems]

    def has_others(self) -> bool:
        return any(indexed.has_others for indexed in self._files.values())

    def find(self, kind: Kind, item_id: str) -> IndexEntry | None:
        """Return the item's up-to-date entry. A rescan is needed only if the item has left its file."""
        if self._scanned and (entry := self.find_known(kind, item_id)):
            self.reread(self.path(entry))
            if entry := self.find_known(kind, item_id):
                return entry
        self.rescan()
        return self.find_known(kind, item_id)

    def find_known(self, kind: Kind, item_id: str) -> IndexEntry | None:
        """Return the item's entry as it was last read, without looking at the disk."""
        same_uid = self.with_uid(item_id.partition("#")[2])
        found = (each for each in same_uid if item_id in (self.item_id(each), self._id_by_file(each)))
        return next((each for each in found if each.kind == kind), None)

    def rescan(self) -> None:
        """Reread the files that were added, changed or removed.

        This takes a `stat` of every file, since an edit in place does not change the directory's own. A
        job does that once, and again only if another program adds, removes or replaces a file.
        """
        if self.is_scanned_for_job():
            return
        self.note_scanned()
        try:
            stale, self._failure = self._stale_keys(), None
        except OSError as error:
            stale, self._failure = list(self._files), f"it cannot be listed ({error.strerror})"
        self._update(stale)
        self._scanned = True

    def is_scanned_for_job(self) -> bool:
        return self.job is not None and self._scanned_for == (self.job, self._directory_stamp())

    def note_scanned(self) -> None:
        self._scanned_for = (self.job, self._directory_stamp())

    def _directory_stamp(self) -> disk.Stamp | None:
        try:
            return disk.stamp_of(self.directory.stat())
        except OSError:
            return None

    def reread(self, path: Path) -> None:
        self._update([_key(path.name)])

    def _stale_keys(self) -> list[str]:
        """Return the keys of the files that were added, changed or removed."""
        unmet, stale = self._files.copy(), []
        with atomic.opened_directory(self.directory) as directory:
            names = [self._single_file] if self._single_file else os.listdir(directory)  # noqa: PTH208 (Paths are slow)
            for name in filter(disk.is_item_file, names):
                known = unmet.pop(key := _key(name), None)
                try:
                    if known and known.stamp == disk.stamp_of(os.stat(name, dir_fd=directory)):
                        continue
                except OSError:
                    pass  # reading it finds out why
                stale.append(key)
        return [*stale, *unmet]

    def _update(self, keys: list[str]) -> None:
        by_shard: dict[int, list[str]] = {}
        for key in keys:
            by_shard.setdefault(shard_of(key), []).append(key)
        # Save after each shard, so that an interrupted first scan keeps its progress.
        for number, group in by_shard.items():
            shard = self._shards[number]
            if sum(self._update_file(key, shard) for key in group):
                self._index.save(self.id, number, shard)

    def _update_file(self, key: str, shard: dict[str, IndexedFile]) -> bool:
        """Bring one file's entries up to date, and return whether its shard needs saving."""
        self._on_read()
        old = self._files.get(key)
        stamp, new = old.stamp if old else None, self._read(key, old)
        if new is old:
            return new is not None and new.stamp != stamp
        if old:
            del self._files[key], shard[key]
            for entry in old.entries:
                self._by_uid[entry.uid] = [each for each in self._by_uid[entry.uid] if each is not entry]
                if not self._by_uid[entry.uid]:
                    del self._by_uid[entry.uid]
        if new:
            self._files[key] = shard[key] = new
            self._register(new)
        if self._scanned:
            self._on_change()
        return True

    def _register(self, indexed: IndexedFile) -> None:
        for entry in indexed.entries:
            self._by_uid.setdefault(entry.uid, []).append(entry)

    def _read(self, key: str, old: IndexedFile | None) -> IndexedFile | None:
        """Index a file. Return `old` itself if the content is the same, and None if the file is gone."""
        path = self.directory / _name(key)
        try:
            status = path.stat()
            if old and old.stamp == disk.stamp_of(status):
                return old
            stamp, data = disk.settled_stamp(status), disk.read_file(path)
        except (OSError, Unreadable) as error:
            if not os.path.lexists(path):
                return None
            reason = f"it cannot be opened ({error.strerror})" if isinstance(error, OSError) else str(error)
            problems = (Problem(reason),)
            return old if old and old.problems == problems else IndexedFile(None, b"", problems=problems)
        is_same = old and old.digest == digest(data).digest()
        try:
            indexed = old if old and is_same else index_file(key, data, self._local, self._on_read)
        except MemoryError:
            indexed = IndexedFile(None, b"", problems=(Problem("it does not fit in memory. Split it"),))
        indexed.stamp = stamp
        return indexed
