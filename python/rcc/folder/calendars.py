"""The calls about calendars and lists."""

import re
from pathlib import Path

from msgspec import UNSET
from msgspec.structs import replace

from rcc import atomic
from rcc.errors import quoted
from rcc.folder import disk
from rcc.folder.layout import ACCOUNT_FILE, HOLDS_FILE, LOCAL, Entry, default_file, id_of
from rcc.folder.store import Store
from rcc.ics.failures import Refusal
from rcc.wire.calls import Catalog, CreateCalendar, DeleteCalendar, Deleted, ListCalendars, UpdateCalendar
from rcc.wire.records import Calendar, Kind

_FIRST_COLLECTIONS: dict[Kind, str] = {"event": "Calendar", "reminder": "Reminders"}
_METADATA = ("displayname", "color", "description", "order")


def _fill(path: Path, kind: Kind, title: str, color: str | None) -> None:
    path.mkdir(0o700)
    disk.write_setting(path / HOLDS_FILE, kind)
    disk.write_setting(path / "displayname", title)
    if color:
        disk.write_setting(path / "color", color)


def seed(root: Path) -> None:
    """Builds the folder aside and renames it, so that a second process sees all of it or none."""
    if root.exists():
        return
    root.parent.mkdir(0o700, parents=True, exist_ok=True)
    scratch = atomic.scratch_beside(root)
    try:
        scratch.mkdir(0o700)
        for kind, title in _FIRST_COLLECTIONS.items():
            _fill(scratch / title.lower(), kind, title, None)
            disk.write_setting(scratch / default_file(kind), title.lower())
        atomic.move(scratch, root)
    except OSError:
        disk.remove_tree(scratch)
        if not root.exists():
            raise


def list_calendars(store: Store, call: ListCalendars) -> Catalog:
    def counted(calendar: Calendar) -> Calendar:
        if not call.count_open or "reminder" not in calendar.holds:
            return calendar
        heads = store.swept(calendar.id).heads()
        return replace(
            calendar, open_count=sum(each.kind == "reminder" and not each.completed for each in heads)
        )

    for path, reason in store.layout.problems.items():
        store.warn(path, reason)
    return Catalog(
        event_access="full",
        reminder_access="full",
        sources=tuple(source for source, _ in store.layout.sources.values()),
        calendars=tuple(counted(entry.calendar) for entry in store.layout.entries.values()),
    )


def _check(title: object, color: object) -> None:
    if title == "":
        raise Refusal("invalid_argument", "A calendar or list needs a title.")
    if isinstance(color, str) and not re.fullmatch("#[0-9A-Fa-f]{6}", color):
        raise Refusal("invalid_argument", f"{quoted(color)} is not a color such as #1BADF8.")


def _is_writable(directory: Path) -> bool:
    return bool(directory.stat().st_mode & 0o222)


def _changeable(store: Store, calendar_id: str) -> Entry:
    entry = store.layout.entry(calendar_id)
    if entry.calendar.immutable:
        raise Refusal("read_only", f"{quoted(entry.calendar.title)} is read-only.")
    return entry


def _read_back(store: Store, path: Path) -> Calendar:
    store.refresh()
    return store.layout.entry(id_of(str(path.relative_to(store.root)))).calendar


def create_calendar(store: Store, call: CreateCalendar) -> Calendar:
    _check(call.title, call.color)
    if call.source_id not in store.layout.sources:
        raise Refusal("not_found", "The folder has no such account.")
    source, parent = store.layout.sources[call.source_id]
    if not _is_writable(parent):
        raise Refusal("read_only", f"{quoted(source.title)} is read-only.")
    if _is_writable(store.root):  # so that the newcomer cannot become the default
        for entry in store.layout.entries.values():
            for kind in entry.calendar.default_for:
                disk.write_setting(store.root / default_file(kind), entry.calendar.id)
    path = parent / disk.new_name()
    scratch = atomic.scratch_beside(path)
    try:
        _fill(scratch, call.kind, call.title, call.color)
        atomic.move(scratch, path)
    finally:
        disk.remove_tree(scratch)
    return _read_back(store, path)


def update_calendar(store: Store, call: UpdateCalendar) -> Calendar:
    _check(call.title, call.color)
    path = _changeable(store, call.id).path
    if call.title is not UNSET:
        disk.write_setting(path / "displayname", call.title)
    if call.color:
        disk.write_setting(path / "color", call.color)
    elif call.color is None and (path / "color").exists():
        atomic.remove_file(path / "color")
    return _read_back(store, path)


def _is_accounted_for(path: Path) -> bool:
    if path.name.startswith(atomic.SCRATCH_PREFIX):
        return True
    return path.is_file() and (disk.is_item_file(path.name) or path.name in _METADATA or path.name[0] == ".")


def delete_calendar(store: Store, call: DeleteCalendar) -> Deleted:
    calendar, path, *_ = _changeable(store, call.id)
    title, shelf = quoted(calendar.title), store.swept(call.id)
    if not _is_writable(path.parent):
        raise Refusal("read_only", f"The folder that holds {title} is read-only.")
    if (
        shelf.problems()
        or shelf.has_others()
        or path.is_symlink()
        or not all(map(_is_accounted_for, path.iterdir()))
    ):
        raise Refusal(
            "unsupported",
            f"{title} is a link, or holds things that rcc cannot read. Look in {disk.shown(path)}, "
            "and delete it yourself.",
        )
    if (count := sum(1 for _ in shelf.heads())) != call.expect_items:
        raise Refusal("conflict", f"{title} holds {count} items, not {call.expect_items}.")
    if calendar.source_id != LOCAL.id:
        disk.write_setting(path.parent / ACCOUNT_FILE, "")
    scratch = atomic.scratch_beside(path)
    atomic.move(path, scratch)
    disk.remove_tree(scratch)
    store.refresh()
    return Deleted()
