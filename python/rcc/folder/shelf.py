"""One calendar's items, kept in step with its files."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import unquote_to_bytes

from rcc import atomic
from rcc.folder import disk
from rcc.folder.index import Index, shard_of
from rcc.folder.layout import Entry, id_of
from rcc.folder.summary import Head, Summary, digest, summarize
from rcc.ics.failures import Unreadable
from rcc.times.zones import Zone
from rcc.wire.records import Kind


def calendar_id_of(item_id: str) -> str:
    return item_id.partition("#")[0].partition("?")[0]


def _key(name: str) -> str:
    """A file's name as text that can be encoded, and turned back."""
    return name if name.isascii() and "%" not in name else id_of(name)


def _name(key: str) -> str:
    return os.fsdecode(unquote_to_bytes(key)) if "%" in key else key


class Shelf:
    def __init__(self, entry: Entry, index: Index, local: Zone, on_change: Callable[[], None]) -> None:
        self.id = entry.calendar.id
        self.directory = entry.path.parent if entry.is_loose else entry.path
        self._only = entry.path.name if entry.is_loose else None
        self._index, self._local, self._on_change = index, local, on_change
        self._shards = index.load(self.id)
        self._files = {key: summary for shard in self._shards for key, summary in shard.items()}
        self._by_uid: dict[str, list[Head]] = {}
        for summary in self._files.values():
            self._enter(summary)
        self._swept = False
        self._failure: str | None = None

    def heads(self) -> Iterator[Head]:
        return (head for summary in self._files.values() for head in summary.heads)

    def with_uid(self, uid: str) -> list[Head]:
        return self._by_uid.get(uid, [])

    def in_file(self, path: Path, kind: Kind, uid: str) -> Head | None:
        return next((h for h in self.with_uid(uid) if (h.file, h.kind) == (_key(path.name), kind)), None)

    def path(self, head: Head) -> Path:
        return self.directory / _name(head.file)

    def item_id(self, head: Head) -> str:
        """Where files share a UID, as a sync's conflict copies do, all but one add their own name."""
        twins = self._by_uid[head.uid]
        if len(twins) == 1 or head is min(twins, key=lambda each: (len(each.file), each.file, each.kind)):
            return f"{self.id}#{head.uid}"
        return f"{self.id}?{id_of(_name(head.file))}#{head.uid}"

    def problems(self) -> list[tuple[Path, str]]:
        if self._failure:
            return [(self.directory, self._failure)]
        bad = sorted((key, summary.problems) for key, summary in self._files.items() if summary.problems)
        return [(self.directory / _name(key), "; ".join(problems)) for key, problems in bad]

    def has_others(self) -> bool:
        return any(summary.has_others for summary in self._files.values())

    def find(self, kind: Kind, item_id: str) -> Head | None:
        """The item as it is now. While it stays in its file, no other file is looked at."""
        if self._swept and (head := self._known(kind, item_id)):
            self.reread(self.path(head))
            if head := self._known(kind, item_id):
                return head
        self.sweep()
        return self._known(kind, item_id)

    def _known(self, kind: Kind, item_id: str) -> Head | None:
        twins = self.with_uid(item_id.partition("#")[2])
        return next((head for head in twins if head.kind == kind and self.item_id(head) == item_id), None)

    def sweep(self) -> None:
        """Looks at every file's stamp, since an edit in place leaves its directory's unchanged."""
        try:
            stamps, self._failure = self._stamps(), None
        except OSError as error:
            stamps, self._failure = {}, f"it cannot be listed ({error.strerror})"
        files = self._files
        stale = [key for key, stamp in stamps.items() if key not in files or files[key].stamp != stamp]
        self._update([*stale, *(files.keys() - stamps.keys())])
        self._swept = True

    def reread(self, path: Path) -> None:
        self._update([_key(path.name)])

    def _stamps(self) -> dict[str, disk.Stamp | tuple[()]]:
        stamps: dict[str, disk.Stamp | tuple[()]] = {}
        with atomic.opened_directory(self.directory) as directory:
            names = [self._only] if self._only else os.listdir(directory)  # noqa: PTH208 (Paths are slow)
            for name in filter(disk.is_item_file, names):
                try:
                    stamps[_key(name)] = disk.stamp_of(os.stat(name, dir_fd=directory))
                except OSError:
                    stamps[_key(name)] = ()
        return stamps

    def _update(self, keys: list[str]) -> None:
        by_shard: dict[int, list[str]] = {}
        for key in keys:
            by_shard.setdefault(shard_of(key), []).append(key)
        # Saved shard by shard, so that a first reading that is cut short is not lost.
        for number, group in by_shard.items():
            shard = self._shards[number]
            if sum(self._update_file(key, shard) for key in group):
                self._index.save(self.id, number, shard)

    def _update_file(self, key: str, shard: dict[str, Summary]) -> bool:
        """Whether the index should be saved."""
        old = self._files.get(key)
        stamp, new = old.stamp if old else None, self._read(key, old)
        if new is old:
            return new is not None and new.stamp != stamp
        if old:
            del self._files[key], shard[key]
            for head in old.heads:
                self._by_uid[head.uid] = [each for each in self._by_uid[head.uid] if each is not head]
                if not self._by_uid[head.uid]:
                    del self._by_uid[head.uid]
        if new:
            self._files[key] = shard[key] = new
            self._enter(new)
        if self._swept:
            self._on_change()
        return True

    def _enter(self, summary: Summary) -> None:
        for head in summary.heads:
            self._by_uid.setdefault(head.uid, []).append(head)

    def _read(self, key: str, old: Summary | None) -> Summary | None:
        """`old` itself if the content is the same, and None if the file is gone."""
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
            return old if old and old.problems == (reason,) else Summary(None, b"", problems=(reason,))
        try:
            summary = (
                old if old and old.digest == digest(data).digest() else summarize(key, data, self._local)
            )
        except MemoryError:
            summary = Summary(None, b"", problems=("it does not fit in memory. Split it",))
        summary.stamp = stamp
        return summary
