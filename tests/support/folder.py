"""A folder of calendars that tests edit from outside, as a sync or another program would."""

import os
import shutil
from pathlib import Path
from urllib.parse import unquote

from msgspec import UNSET

from rcc.folder.layout import ACCOUNT_FILE, HOLDS_FILE, LOCAL, default_file, id_of
from rcc.ics import edit_series
from rcc.ics.dates import utc_text
from rcc.ics.document import Document, latest_revision
from rcc.ics.events import write_event
from rcc.ics.fields import write_rule
from rcc.ics.read_series import overrides_by_slot, series_start
from rcc.ics.reminders import write_extras, write_reminder
from rcc.ics.syntax import Property
from rcc.ics.text import text_parameter
from rcc.times.zones import stored_zone
from rcc.wire.calls import EventFields, ReminderFields
from rcc.wire.records import Event, Extras, Reminder

ME = "me@example.com"

_SHARED = ("title", "location", "notes", "url", "alarms")
_ANSWERS = {"pending": "NEEDS-ACTION", "unknown": "X-UNKNOWN"}


class FolderStore:
    def __init__(self, directory: Path):
        self.path = directory
        self.path.mkdir(parents=True, exist_ok=True)
        self.env = {"RCC_CALENDARS": str(directory)}
        self.zone = "UTC"
        self._made = 0
        self._uids = {}  # a file's path, as text: the UIDs in it
        self._paths = {}  # a UID: its file's path

    def add_calendar(
        self, title, *, account="iCloud", holds=("event",), writable=True, default=False, color=None
    ) -> str:
        self._made += 1
        parent = self.path if account == LOCAL.title else self.path / account
        collection = parent / f"c{self._made:04}"
        collection.mkdir(parents=True)
        if parent != self.path:
            (parent / ACCOUNT_FILE).touch()
        calendar_id = id_of(str(collection.relative_to(self.path)))
        self.rename_calendar(calendar_id, title)
        (collection / HOLDS_FILE).write_text(" ".join(holds))
        if color:
            (collection / "color").write_text(color)
        for kind in holds if default else ():
            (self.path / default_file(kind)).write_text(calendar_id)
        if not writable:
            collection.chmod(0o555)
        return calendar_id

    def rename_calendar(self, id, title):
        _write(self._collection(id) / "displayname", title.encode())

    def remove_calendar(self, id):
        self._collection(id).chmod(0o755)
        shutil.rmtree(self._collection(id))

    def put(self, *items: Event | Reminder):
        """A series that is replaced by a series keeps its cancelled and detached occurrences."""
        self._look()
        for record in sorted(items, key=lambda each: isinstance(each, Event) and each.detached):
            if isinstance(record, Event) and record.detached:
                self._put_detached(record)
            else:
                self._put_whole(record)

    def cancel(self, id, slot):
        self._look()
        item = self._open(id)
        edit_series.cancel_occurrence(item, slot)
        self._save(item)

    def remove(self, id):
        self._look()
        self._unlink(id)

    def touch(self, id):
        self._look()
        item = self._open(id)
        for component in item.components:
            item.mark_changed(component)
        self._save(item)

    def _collection(self, calendar_id):
        return self.path / unquote(calendar_id)

    def _look(self):
        """Catches up with the files that a helper has made, moved and removed."""
        found = {
            f"{folder}/{name}"
            for folder, _, names in os.walk(self.path)
            for name in names
            if name.endswith(".ics")
        }
        for path in self._uids.keys() - found:
            for uid in self._uids.pop(path):
                self._paths.pop(uid, None)
        for path in found - self._uids.keys():
            try:
                self._uids[path] = [item.uid for item in self._parse(path).items()]
            except ValueError:  # a test spoiled it on purpose
                self._uids[path] = []
            self._paths |= dict.fromkeys(self._uids[path], path)

    def _parse(self, path):
        return Document.parse(Path(path).read_bytes(), stored_zone(self.zone))

    def _open(self, uid):
        return next(item for item in self._parse(self._paths[uid]).items() if item.uid == uid)

    def _save(self, item):
        _write(Path(self._paths[item.uid]), item.document.render())

    def _unlink(self, uid):
        path = self._paths.pop(uid)
        del self._uids[path]
        _write(Path(path), None)

    def _put_whole(self, record):
        old = self._open(record.id) if record.id in self._paths else None
        item = self._build(record, old and latest_revision(old.masters))
        if old and isinstance(record, Event) and record.rule and old.masters:
            for line in latest_revision(old.masters).all("EXDATE"):
                item.components[0].add(line)
            for override in old.overrides:
                item.add(override)
        collection = self._collection(record.calendar_id)
        if old and Path(self._paths[record.id]).parent != collection:
            self._unlink(record.id)
        if record.id not in self._paths:
            self._made += 1
            path = self._paths[record.id] = f"{collection}/i{self._made}.ics"
            self._uids[path] = [record.id]
        self._save(item)

    def _put_detached(self, record):
        item = self._open(record.id)
        start = series_start(item)
        old = overrides_by_slot(item, start).get(record.slot, [])
        override = self._build(record, latest_revision(old), item.codec).components[0]
        override.put(start.at(start.clock.wall(record.slot)).line("RECURRENCE-ID"))
        item.drop(old)
        item.add(override)
        self._save(item)

    def _build(self, record, old, codec=None):
        kind = "event" if isinstance(record, Event) else "reminder"
        item = Document.new_item(kind, record.id, stored_zone(self.zone))
        component = item.components[0]
        shared = {name: getattr(record, name) for name in _SHARED}
        if kind == "event":
            fields = EventFields(
                **shared, timing=record.timing, availability=record.availability or UNSET, geo=record.geo
            )
            write_event(component, fields, codec or item.codec)
            if record.rule and not record.detached:
                write_rule(component, record.rule, series_start(item))
            _write_meeting(component, record)
        else:
            own = {
                name: getattr(record, name)
                for name in ("due", "start", "priority", "completed", "place", "rule")
            }
            write_reminder(item, ReminderFields(**shared, **own, completed_at=record.completed_at or UNSET))
            write_extras(component, record.extras or Extras())
        if old:
            for name in ("CREATED", "LAST-MODIFIED", "SEQUENCE"):
                component.put(old.get(name) or component.get(name))
            item.mark_changed(component)
        elif record.modified is not None:
            component.set("LAST-MODIFIED", utc_text(record.modified))
        if record.created is not None:
            component.set("CREATED", utc_text(record.created))
        return item


def _write_meeting(component, event):
    if event.status:
        component.set("STATUS", {"canceled": "CANCELLED", "tentative": "TENTATIVE"}[event.status])
    people = [("ORGANIZER", event.organizer)] if event.organizer else []
    for name, person in people + [("ATTENDEE", each) for each in event.attendees]:
        parameters = text_parameter("CN", person.name) if person.name else ""
        parameters += f";PARTSTAT={_ANSWERS.get(person.status, person.status.upper())}"
        parameters += ";ROLE=OPT-PARTICIPANT" * person.optional + ";CUTYPE=ROOM" * person.is_resource
        address = ME if person.is_me else person.email
        component.add(Property(name, parameters, f"mailto:{address}" if address else "invalid:nomail"))


def _write(path, data):
    """Replaces or removes a file, in a read-only collection too."""
    mode = path.parent.stat().st_mode
    if not mode & 0o200:
        path.parent.chmod(0o755)
    if data is None:
        path.unlink()
    elif path.exists():
        scratch = path.with_name(".incoming")
        scratch.write_bytes(data)
        scratch.replace(path)
    else:
        path.write_bytes(data)
    if not mode & 0o200:
        path.parent.chmod(mode)
