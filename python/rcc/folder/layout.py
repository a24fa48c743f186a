"""Finds the folder's accounts and calendars, without parsing any item."""

import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote

from msgspec.structs import replace

from rcc import atomic
from rcc.folder import disk
from rcc.ics.failures import Refusal, Unreadable
from rcc.wire.records import Calendar, Kind, Source

KINDS: tuple[Kind, ...] = ("event", "reminder")
LOCAL = Source(id=".", title="Local", type="folder")
HOLDS_FILE = ".rcc-holds"
ACCOUNT_FILE = ".rcc-account"  # marks an account, which would look like a collection when empty

_MAX_TITLE = 1000
_COLOR = re.compile(r"(#[0-9A-F]{6})(?:[0-9A-F]{2})?")

T = TypeVar("T")


class CalendarLocation(NamedTuple):
    calendar: Calendar
    path: Path
    is_single_file: bool  # a read-only calendar in one .ics file, not a directory
    stamp: disk.Stamp


class DirectoryListing(NamedTuple):
    subfolders: list[str]
    has_items: bool
    is_account: bool


def id_of(relative: str) -> str:
    """Return the id for a path in the folder. It never has `#` or `?`, which item ids use as separators."""
    return quote(os.fsencode(relative))


def default_file(kind: Kind) -> str:
    """Return the name of the file that names the default calendar or list."""
    return f".rcc-default-{kind}"


def _list(path: Path) -> DirectoryListing:
    try:
        with os.scandir(path) as found:
            entries = list(found)
    except OSError:  # treat it as a collection, whose scan then reports the error
        return DirectoryListing([], True, False)
    subfolders = sorted(each.name for each in entries if each.is_dir() and each.name[0] != ".")
    has_items = any(disk.is_item_file(each.name) for each in entries)
    return DirectoryListing(subfolders, has_items, bool(subfolders) or (path / ACCOUNT_FILE).exists())


def _kinds_in_file(path: Path) -> tuple[Kind, ...]:
    with suppress(Unreadable):
        if b"BEGIN:VTODO" in (data := disk.read_file(path).upper()):
            return KINDS if b"BEGIN:VEVENT" in data else ("reminder",)
    return ("event",)


class Layout:
    def __init__(self, root: Path, cache: Path) -> None:
        """`cache` is a directory in which to remember the defaults, if the folder names none."""
        self.root = root
        self.sources: dict[str, tuple[Source, Path]] = {}
        self.locations: dict[str, CalendarLocation] = {}
        self.problems: dict[Path, str] = {}
        self._cache = cache
        self._relist = True
        self._known: dict[Path, tuple[disk.Stamp | None, Any]] = {}

    def refresh(self, *, relist: bool = True) -> None:
        """Read the folder again. Without `relist`, a collection is taken to have no new subfolders."""
        self._relist = relist
        try:
            names = sorted(each.name for each in self.root.iterdir() if each.name[0] != ".")
        except OSError as error:
            raise Refusal(
                "invalid_argument",
                f"The calendar folder {disk.display_name(self.root)} cannot be read ({error.strerror}). "
                "Create it, or set RCC_CALENDARS to another.",
            ) from None
        self.sources, self.locations, self.problems = {LOCAL.id: (LOCAL, self.root)}, {}, {}
        for name in names:
            with self._noting_failure(name):
                self._add_top_level(name)
        for kind in KINDS:
            self._choose_default(kind)
        existing = {each.path for each in self.locations.values()} | {
            path for _, path in self.sources.values()
        }
        self._known = {path: known for path, known in self._known.items() if path in existing}

    def location(self, calendar_id: str) -> CalendarLocation:
        if calendar_id not in self.locations:
            raise Refusal("not_found", "The folder has no such calendar or list.")
        return self.locations[calendar_id]

    @contextmanager
    def _noting_failure(self, relative: str) -> Iterator[None]:
        """Record an entry that cannot be opened, such as a broken link. One that has just gone is ignored."""
        try:
            yield
        except OSError as error:
            if not isinstance(error, FileNotFoundError) or os.path.lexists(self.root / relative):
                self.problems[self.root / relative] = f"it cannot be opened ({error.strerror})"

    def _cached(self, path: Path, read: Callable[[Path], T]) -> T:
        """Return `read(path)`, calling it again only if the path has changed."""
        status = path.stat()
        if path not in self._known or self._known[path][0] != disk.stamp_of(status):
            self._known[path] = (disk.settled_stamp(status), read(path))
        found: T = self._known[path][1]
        return found

    def _add_top_level(self, name: str) -> None:
        path = self.root / name
        if stat.S_ISDIR(path.stat().st_mode):
            listing = self._known.get(path, (None, None))[1]
            if (
                self._relist
                or not isinstance(listing, DirectoryListing)
                or listing.is_account
                or not listing.has_items
            ):
                listing = self._cached(path, _list)
            if listing.has_items or not listing.is_account:
                self._add_collection(name, LOCAL)
            if listing.is_account:
                source = Source(id=id_of(name), title=disk.display_name(name), type="folder")
                self.sources[source.id] = (source, path)
                for subfolder in listing.subfolders:
                    with self._noting_failure(f"{name}/{subfolder}"):
                        self._add_collection(f"{name}/{subfolder}", source)
        elif disk.is_item_file(name):
            holds = self._cached(path, _kinds_in_file)
            calendar = Calendar(
                id=id_of(name),
                title=disk.display_name(name[:-4]),
                source_id=LOCAL.id,
                holds=holds,
                immutable=True,
            )
            self.locations[calendar.id] = CalendarLocation(calendar, path, True, disk.stamp_of(path.stat()))

    def _add_collection(self, relative: str, source: Source) -> None:
        path = self.root / relative
        status = path.stat()
        writable = bool(status.st_mode & 0o222) and os.access(path, os.W_OK)
        holds = disk.read_setting(path / HOLDS_FILE).split()
        color = _COLOR.fullmatch(disk.read_setting(path / "color").strip().upper())
        calendar = Calendar(
            id=id_of(relative),
            title=disk.read_setting(path / "displayname")[:_MAX_TITLE] or disk.display_name(path.name),
            source_id=source.id,
            holds=tuple(kind for kind in KINDS if kind in holds) or KINDS,
            color=color[1] if color else None,
            writable=writable,
            immutable=not writable,
        )
        self.locations[calendar.id] = CalendarLocation(calendar, path, False, disk.stamp_of(status))

    def _choose_default(self, kind: Kind) -> None:
        calendars = [each.calendar for each in self.locations.values()]
        eligible = [each.id for each in calendars if each.writable and kind in each.holds]
        if not eligible:
            return
        named = (disk.read_setting(place / default_file(kind)).strip() for place in (self.root, self._cache))
        chosen = next((each for each in named if each in eligible), None)
        if chosen is None:
            chosen = eligible[0]
            with suppress(OSError):
                atomic.write_file(self._cache / default_file(kind), chosen.encode(), durable=False)
        location = self.locations[chosen]
        calendar = replace(location.calendar, default_for=(*location.calendar.default_for, kind))
        self.locations[chosen] = location._replace(calendar=calendar)
