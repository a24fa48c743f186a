"""Holds what one helper process knows of the folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from rcc.errors import Notice
from rcc.folder import disk
from rcc.folder.collection import Collection, calendar_id_of
from rcc.folder.entries import IndexEntry
from rcc.folder.index import Index
from rcc.folder.layout import Layout
from rcc.ics.failures import Refusal
from rcc.ics.reach import ANY_TIME
from rcc.times.intervals import Interval, within
from rcc.times.zones import Zone
from rcc.wire.records import Kind

_MAX_WARNINGS, _MAX_REASONS = 20, 5


def _listed(reasons: dict[str, None]) -> str:
    more = len(reasons) - _MAX_REASONS
    return "; ".join(list(reasons)[:_MAX_REASONS]) + f"; and {more} more" * (more > 0)


class Vdir:
    """The folder's calendars and items, with the change count and warnings that each response carries."""

    def __init__(self, root: Path, cache: Path, local: Zone, on_read: Callable[[], None]) -> None:
        self.root, self.local, self._on_read = root, local, on_read
        self.changes = 0
        self.own_addresses: frozenset[str] = frozenset()
        self._index = Index(cache, root, local)
        self.layout = Layout(root, self._index.directory)
        self._collections: dict[str, Collection] = {}
        self._warnings: dict[Path, dict[str, None]] = {}  # each file's reasons, in order
        self._refreshed = False
        self._job: int | None = None
        self._refreshed_in: int | None = None  # the job

    def count_change(self) -> None:
        self.changes += 1

    def enter_job(self, job: int | None) -> bool:
        """Note which job the next call is in, if any. Return False if the last call was in it too."""
        is_new = job is None or job != self._job
        self._job = job
        for collection in self._collections.values():
            collection.job = job
        return is_new

    @contextmanager
    def own_write(self) -> Iterator[None]:
        """Keep this helper's write from looking like another program's, for which a job must rescan."""
        current = [each for each in self._collections.values() if each.is_scanned_for_job()]
        yield
        for collection in current:
            collection.note_scanned()

    def refresh(self) -> None:
        """Find out which calendars there are now."""
        before = self.layout.locations
        self.layout.refresh(relist=self._job is None or self._job != self._refreshed_in)
        self._refreshed_in = self._job
        now = self.layout.locations
        if self._refreshed and now != before:
            self.count_change()
        if not self._refreshed or before.keys() - now.keys():
            self._index.keep_only(now)
            self._collections = {key: each for key, each in self._collections.items() if key in now}
        self._refreshed = True

    def collection(self, calendar_id: str) -> Collection:
        location = self.layout.location(calendar_id)
        if calendar_id not in self._collections:
            self._collections[calendar_id] = Collection(
                location, self._index, self.local, self.count_change, self._on_read
            )
            self._collections[calendar_id].job = self._job
        return self._collections[calendar_id]

    def load_indexes(self, is_idle: Callable[[], bool]) -> None:
        """Load the collections' cached indexes for as long as there is nothing else to do."""
        with suppress(Refusal):  # the first request reports it
            self.refresh()
            for calendar_id in takewhile(lambda _: is_idle(), self.layout.locations):
                self.collection(calendar_id)

    def rescanned(self, calendar_id: str) -> Collection:
        collection = self.collection(calendar_id)
        collection.rescan()
        return collection

    def warn_of_problems(
        self, collection: Collection, kind: Kind, span: Interval = ANY_TIME
    ) -> list[Interval]:
        """Warn of what could not be read, unless it is of the other kind or known to lie outside `span`.

        Returns the parts of `span` in which events may be missing.
        """
        unknown: list[Interval] = []
        for path, problem in collection.problems():
            days = within(problem.days, span)
            if kind in problem.kinds and (days or not problem.days):
                self.warn(path, problem.reason)
                unknown += days
        return unknown

    def warn_of_doubt(self, collection: Collection, entry: IndexEntry) -> None:
        if entry.doubt:
            self.warn(collection.path(entry), entry.doubt)

    def find(self, kind: Kind, item_id: str) -> tuple[Collection, IndexEntry]:
        if calendar_id_of(item_id) in self.layout.locations:
            collection = self.collection(calendar_id_of(item_id))
            if entry := collection.find(kind, item_id):
                self.warn_of_doubt(collection, entry)
                return collection, entry
            self.warn_of_problems(collection, kind)
        raise Refusal("not_found", f"The folder has no such {kind}.")

    def warn(self, path: Path, reason: str) -> None:
        self._warnings.setdefault(path, {})[reason] = None

    def take_warnings(self) -> tuple[Notice, ...]:
        """Return the warnings since the last response, and forget them."""
        found, self._warnings = list(self._warnings.items()), {}
        messages = [
            f"Items in {disk.display_name(path.relative_to(self.root))} may be missing or wrong: "
            f"{_listed(reasons)}."
            for path, reasons in found[:_MAX_WARNINGS]
        ]
        if len(found) > _MAX_WARNINGS:
            messages.append(f"{len(found) - _MAX_WARNINGS} more files could not be read in full.")
        return tuple(Notice("unreadable", message) for message in messages)
