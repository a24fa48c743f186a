"""Answers the calls that list, create, change and delete calendars and lists."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote_to_bytes

from msgspec import UNSET, Struct, json
from msgspec.structs import replace

from rcc import atomic
from rcc.errors import quoted
from rcc.folder import disk
from rcc.folder.layout import ACCOUNT_FILE, HOLDS_FILE, LOCAL, CalendarLocation, default_file, id_of
from rcc.folder.store import Vdir
from rcc.ics.failures import Refusal
from rcc.wire.calls import Catalog, CreateCalendar, DeleteCalendar, Deleted, ListCalendars, UpdateCalendar
from rcc.wire.records import Calendar, Kind

_FIRST_COLLECTIONS: dict[Kind, str] = {"event": "Calendar", "reminder": "Reminders"}
_METADATA = ("displayname", "color", "description", "order")


class _Original(Struct):
    """A collection without its items: its subfolder's name and its other files, names percent-encoded."""

    name: str
    files: dict[str, bytes]


def _original(path: Path) -> str:
    others = (each for each in path.iterdir() if _is_metadata(each))
    files = {id_of(each.name): disk.read_file(each) for each in others}
    return json.encode(_Original(id_of(path.name), files)).decode()


def _is_metadata(path: Path) -> bool:
    name = path.name
    return (
        (name in _METADATA or name[0] == ".")
        and not name.startswith(atomic.SCRATCH_PREFIX)
        and path.is_file()
    )


def _child(directory: Path, encoded_name: str) -> Path:
    name = os.fsdecode(unquote_to_bytes(encoded_name))
    if "/" in name or name in ("", ".", ".."):
        raise Refusal("invalid_argument", "The original is not that of a calendar or list.")
    return directory / name


def _make_collection(path: Path, kind: Kind, title: str, color: str | None) -> None:
    path.mkdir(0o700)
    disk.write_setting(path / HOLDS_FILE, kind)
    disk.write_setting(path / "displayname", title)
    if color:
        disk.write_setting(path / "color", color)


@contextmanager
def _building(path: Path) -> Iterator[Path]:
    """Yield a path at which to build a directory, then rename it, so that others see all of it or none."""
    scratch = atomic.scratch_beside(path)
    try:
        yield scratch
        atomic.move(scratch, path)
    finally:
        disk.remove_tree(scratch)


def seed(root: Path) -> None:
    """Create a missing folder, with one calendar and one list."""
    if root.exists():
        return
    root.parent.mkdir(0o700, parents=True, exist_ok=True)
    try:
        with _building(root) as scratch:
            scratch.mkdir(0o700)
            for kind, title in _FIRST_COLLECTIONS.items():
                _make_collection(scratch / title.lower(), kind, title, None)
                disk.write_setting(scratch / default_file(kind), title.lower())
    except OSError:
        if not root.exists():
            raise


def list_calendars(store: Vdir, call: ListCalendars) -> Catalog:
    def as_asked(calendar: Calendar) -> Calendar:
        if calendar.id == call.original_of:
            return replace(calendar, original=_original(store.layout.location(calendar.id).path))
        if not call.count_open or "reminder" not in calendar.holds:
            return calendar
        collection = store.rescanned(calendar.id)
        for path, problem in collection.problems():
            store.warn(path, problem.reason)
        reminders = (each for each in collection.entries() if each.kind == "reminder")
        return replace(calendar, open_count=sum(not each.completed for each in reminders))

    for path, reason in store.layout.problems.items():
        store.warn(path, reason)
    return Catalog(
        event_access="full",
        reminder_access="full",
        sources=tuple(source for source, _ in store.layout.sources.values()),
        calendars=tuple(as_asked(location.calendar) for location in store.layout.locations.values()),
    )


def _check(title: object, color: object) -> None:
    if title == "":
        raise Refusal("invalid_argument", "A calendar or list needs a title.")
    if isinstance(color, str) and not re.fullmatch("#[0-9A-Fa-f]{6}", color):
        raise Refusal("invalid_argument", f"{quoted(color)} is not a color such as #1BADF8.")


def _is_writable(directory: Path) -> bool:
    return bool(directory.stat().st_mode & 0o222)


def _changeable(store: Vdir, calendar_id: str) -> CalendarLocation:
    location = store.layout.location(calendar_id)
    if location.calendar.immutable:
        raise Refusal("read_only", f"{quoted(location.calendar.title)} is read-only.")
    return location


def _read_back(store: Vdir, path: Path) -> Calendar:
    store.refresh()
    return store.layout.location(id_of(str(path.relative_to(store.root)))).calendar


def create_calendar(store: Vdir, call: CreateCalendar) -> Calendar:
    _check(call.title, call.color)
    if call.source_id not in store.layout.sources:
        raise Refusal("not_found", "The folder has no such account.")
    source, parent = store.layout.sources[call.source_id]
    if not _is_writable(parent):
        raise Refusal("read_only", f"{quoted(source.title)} is read-only.")
    if call.original is not None:
        return _restore_collection(store, parent, json.decode(call.original, type=_Original))
    if _is_writable(store.root):  # record the defaults, so that the new calendar cannot become one
        for location in store.layout.locations.values():
            for kind in location.calendar.default_for:
                disk.write_setting(store.root / default_file(kind), location.calendar.id)
    path = parent / disk.new_name()
    with _building(path) as scratch:
        _make_collection(scratch, call.kind, call.title, call.color)
    return _read_back(store, path)


def _restore_collection(store: Vdir, parent: Path, original: _Original) -> Calendar:
    """Put back a deleted collection, under its old name if that is free, since vdirsyncer goes by it."""
    path = _child(parent, original.name)
    if os.path.lexists(path):
        path = parent / disk.new_name()
    with _building(path) as scratch:
        scratch.mkdir(0o700)
        for name, data in original.files.items():
            atomic.write_file(_child(scratch, name), data)
    return _read_back(store, path)


def update_calendar(store: Vdir, call: UpdateCalendar) -> Calendar:
    _check(call.title, call.color)
    path = _changeable(store, call.id).path
    if call.title is not UNSET:
        disk.write_setting(path / "displayname", call.title)
    if call.color:
        disk.write_setting(path / "color", call.color)
    elif call.color is None and (path / "color").exists():
        atomic.remove_file(path / "color")
    return _read_back(store, path)


def _is_known_file(path: Path) -> bool:
    is_item = disk.is_item_file(path.name) and path.is_file()
    return is_item or _is_metadata(path) or path.name.startswith(atomic.SCRATCH_PREFIX)


def delete_calendar(store: Vdir, call: DeleteCalendar) -> Deleted:
    """Delete a collection, unless it holds anything that the caller cannot have seen."""
    calendar, path, *_ = _changeable(store, call.id)
    title, collection = quoted(calendar.title), store.rescanned(call.id)
    if not _is_writable(path.parent):
        raise Refusal("read_only", f"The folder that holds {title} is read-only.")
    is_understood = not (collection.problems() or collection.has_others() or path.is_symlink())
    if not (is_understood and all(map(_is_known_file, path.iterdir()))):
        raise Refusal(
            "unsupported",
            f"{title} is a link, or holds things that rcc cannot read. Look in {disk.display_name(path)}, "
            "and delete it yourself.",
        )
    if (count := sum(1 for _ in collection.entries())) != call.expect_items:
        raise Refusal("conflict", f"{title} holds {count} items, not {call.expect_items}.")
    if calendar.source_id != LOCAL.id:
        disk.write_setting(path.parent / ACCOUNT_FILE, "")
    scratch = atomic.scratch_beside(path)
    atomic.move(path, scratch)
    disk.remove_tree(scratch)
    store.refresh()
    return Deleted()
