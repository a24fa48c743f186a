"""Groups a file's components into items."""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from hashlib import sha256
from time import time

from rcc.ics.dates import DateCodec, utc_text, zone_and_text
from rcc.ics.failures import Unreadable
from rcc.ics.recurrence import slow_rules
from rcc.ics.syntax import CRLF, Component, line_ending, parse, render
from rcc.ics.text import read_text, write_text
from rcc.ics.vtimezone import define_zone
from rcc.times.zones import Zone
from rcc.wire.records import Kind

COMPONENT_NAMES: dict[Kind, str] = {"event": "VEVENT", "reminder": "VTODO"}

_KINDS = {name: kind for kind, name in COMPONENT_NAMES.items()}
ZONED_PROPERTIES = ("DTSTART", "DTEND", "DUE", "RECURRENCE-ID", "EXDATE", "RDATE")


def latest_revision(components: Iterable[Component]) -> Component | None:
    """Return the component with the highest SEQUENCE, the last if they tie. Some exports keep old ones."""
    return max(reversed(list(components)), key=lambda each: each.number("SEQUENCE"), default=None)


def _with_nested(calendars: Iterable[Component]) -> Iterator[Component]:
    for calendar in calendars:
        yield calendar
        yield from _with_nested(child for child in calendar.children if child.name == "VCALENDAR")


def derived_uid(text: bytes) -> str:
    return sha256(text).hexdigest()[:32]


@dataclass(slots=True)
class IcsItem:
    """One event or reminder: the components that share a UID."""

    document: "Document"
    kind: Kind
    uid: str
    components: list[Component]

    @property
    def codec(self) -> DateCodec:
        return self.document.codec

    @property
    def masters(self) -> list[Component]:
        """The revisions of the item itself, which have no RECURRENCE-ID."""
        return [each for each in self.components if not each.value("RECURRENCE-ID")]

    @property
    def overrides(self) -> list[Component]:
        """The components that each replace one occurrence."""
        return [each for each in self.components if each.value("RECURRENCE-ID")]

    def tzids(self) -> Iterator[str]:
        lines = (line for each in self.components for name in ZONED_PROPERTIES for line in each.all(name))
        return (zone_and_text(line, line.value)[0] for line in lines)

    def split_reused_uid(self) -> list["IcsItem"]:
        """Take out, and return, the other items that a careless program gave this UID.

        They have the latest SEQUENCE too, but another date or title. Each gets a UID made from those, which
        the next save writes: after an edit to one, the rest would pass for its old revisions.
        """
        masters = self.masters
        if len(masters) < 2:
            return []
        latest = max(each.number("SEQUENCE") for each in masters)
        groups: dict[str, list[Component]] = {}
        for each in masters:
            if each.number("SEQUENCE") == latest:
                identity = "\n".join(map(each.value, ("UID", "DTSTART", "DUE", "SUMMARY")))
                groups.setdefault(derived_uid(identity.encode()), []).append(each)
        # The last keeps the UID and the overrides, unless only an earlier one repeats.
        del groups[max(reversed(groups), key=lambda uid: bool(groups[uid][-1].get("RRULE")))]
        moved = {each: uid for uid, group in groups.items() for each in group}
        for each, uid in moved.items():
            each.set("UID", uid)
        self.components = [each for each in self.components if each not in moved]
        return [IcsItem(self.document, self.kind, uid, group) for uid, group in groups.items()]

    def add(self, component: Component) -> None:
        calendars = self.document.calendars
        parents = (each for each in calendars if self.components and self.components[0] in each.children)
        next(parents, calendars[0]).children.append(component)
        self.components.append(component)

    def drop(self, components: Iterable[Component]) -> None:
        gone = set(components)
        self.components = [each for each in self.components if each not in gone]
        for calendar in self.document.calendars:
            calendar.children = [each for each in calendar.children if each not in gone]

    def mark_changed(self, component: Component) -> None:
        """Update SEQUENCE, DTSTAMP and LAST-MODIFIED, by which a sync notices an edit."""
        # Timestamps have whole seconds, and two saves in one second must still differ.
        now = max(int(time()), (self.codec.timestamp(component, "LAST-MODIFIED") or 0) + 1)
        is_new = not component.get("DTSTAMP") and not component.get("UID")
        component.set("SEQUENCE", str(component.number("SEQUENCE") + (not is_new)))
        component.set("DTSTAMP", utc_text(now))
        component.set("LAST-MODIFIED", utc_text(now))
        if not component.value("UID"):
            write_text(component, "UID", self.uid)

    def extract(self) -> "IcsItem":
        """Return a copy of the item in a document of its own."""
        parent = next(each for each in self.document.calendars if self.components[0] in each.children)
        parent = copy(parent)  # without its children, which may be thousands
        parent.properties = {name: list(lines) for name, lines in parent.properties.items()}
        components = [each.copy() for each in self.components]
        parent.children = [*self.codec.definitions.values(), *components]
        return IcsItem(
            Document([parent], self.codec.local, self.document.ending), self.kind, self.uid, components
        )

    def reset_identity(self, uid: str) -> None:
        """Make this a new item, with this UID, fresh timestamps and no revision history."""
        self.uid = uid
        for component in self.components:
            component.remove("UID", "DTSTAMP", "LAST-MODIFIED", "SEQUENCE")
            component.set("CREATED", utc_text(time()))
            for alarm in component.children:
                alarm.remove("UID", "X-WR-ALARMUID")
            self.mark_changed(component)


class Document:
    """A parsed file: one VCALENDAR, or occasionally several, in a row or one inside another."""

    def __init__(self, calendars: list[Component], local: Zone, ending: bytes = CRLF) -> None:
        self._outermost, self.ending = calendars, ending
        self.calendars = list(_with_nested(calendars))
        self.codec = DateCodec(self.calendars, local)
        slow_rules.begin_file()

    @classmethod
    def parse(cls, data: bytes, local: Zone) -> "Document":
        calendars = parse(data)
        if calendars[0].value("VERSION") == "1.0":
            raise Unreadable("it is vCalendar 1.0. Export it again as iCalendar")
        return cls(calendars, local, line_ending(data))

    @classmethod
    def empty(cls, local: Zone) -> "Document":
        return cls([Component("VCALENDAR", VERSION="2.0", PRODID="-//reminder-calendar-control//EN")], local)

    @classmethod
    def new_item(cls, kind: Kind, uid: str, local: Zone) -> IcsItem:
        """Return an empty item in a document of its own."""
        item = IcsItem(cls.empty(local), kind, uid, [])
        item.add(Component(COMPONENT_NAMES[kind]))
        item.reset_identity(uid)
        return item

    def contents(self) -> list[Component]:
        """Return every component but the VTIMEZONEs, whether or not rcc knows its kind."""
        children = (child for each in self.calendars for child in each.children)
        return [child for child in children if child.name not in ("VTIMEZONE", "VCALENDAR")]

    def misplaced(self) -> list[Component]:
        """Return the events and reminders that are inside another component, where `items` does not look."""
        found = [child for each in self.contents() for child in each.children]
        for each in found:
            found += each.children
        return [each for each in found if each.name in _KINDS]

    def items(self) -> list[IcsItem]:
        """Return the events and reminders. One with no UID gets a stable one, made from its text."""
        items: dict[tuple[Kind, str], IcsItem] = {}
        last_uids: dict[bytes, str] = {}  # so that identical components differ
        for component in self.contents():
            if kind := _KINDS.get(component.name):
                uid = (read_text(component, "UID") or "").strip()
                if not uid:
                    text = render([component])
                    uid = last_uids[text] = derived_uid(
                        last_uids[text].encode() if text in last_uids else text
                    )
                items.setdefault((kind, uid), IcsItem(self, kind, uid, [])).components.append(component)
        return [each for item in items.values() for each in (*item.split_reused_uid(), item)]

    def render(self, *, define_zones: bool = True) -> bytes:
        for calendar in self.calendars if define_zones else ():
            self._define_zones(calendar)
        return render(self._outermost, self.ending)

    def _define_zones(self, calendar: Component) -> None:
        """Give each TZID in use a VTIMEZONE that covers its earliest date, as RFC 5545 requires."""
        first_years: dict[str, int] = {}
        for component in calendar.children:
            for line in (line for name in ZONED_PROPERTIES for line in component.all(name)):
                if (tzid := line.parameter("TZID")) and line.value[:4].isdecimal():
                    first_years[tzid] = min(first_years.get(tzid, 9999), int(line.value[:4]))
        for tzid, year in first_years.items():
            old = self.codec.definitions.get(tzid)
            if old and any(part.value("DTSTART")[:4] <= f"{year:04}" for part in old.children):
                continue
            try:
                zone = self.codec.zone(tzid)
            except Unreadable:  # a broken zone in another item must not block this save
                continue
            if tzid not in self.codec.guessed and (old is None or zone.name == tzid):
                self.codec.definitions[tzid] = define_zone(tzid, zone, max(year - 1, 2))
                others = [child for child in calendar.children if child is not old]
                calendar.children = [self.codec.definitions[tzid], *others]
