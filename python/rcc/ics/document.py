"""A file's components, grouped into items."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from time import time

from rcc.ics.failures import Unreadable
from rcc.ics.moments import Clock, utc_text
from rcc.ics.repeats import SlowRules
from rcc.ics.syntax import Component, parse, render
from rcc.ics.text import read_text, write_text
from rcc.ics.vtimezone import define_zone
from rcc.times.zones import Zone
from rcc.wire.records import Kind

COMPONENT_NAMES: dict[Kind, str] = {"event": "VEVENT", "reminder": "VTODO"}

_KINDS = {name: kind for kind, name in COMPONENT_NAMES.items()}
_ZONED_PROPERTIES = ("DTSTART", "DTEND", "DUE", "RECURRENCE-ID", "EXDATE", "RDATE")


def latest(components: Iterable[Component]) -> Component | None:
    """Some exports keep earlier revisions beside the one that counts."""
    return max(reversed(list(components)), key=lambda each: each.number("SEQUENCE"), default=None)


@dataclass(slots=True)
class Item:
    """The components that share a UID."""

    document: "Document"
    kind: Kind
    uid: str
    components: list[Component]

    @property
    def clock(self) -> Clock:
        return self.document.clock

    @property
    def masters(self) -> list[Component]:
        return [each for each in self.components if not each.value("RECURRENCE-ID")]

    @property
    def overrides(self) -> list[Component]:
        return [each for each in self.components if each.value("RECURRENCE-ID")]

    def add(self, component: Component) -> None:
        calendars = self.document.calendars
        homes = (each for each in calendars if self.components and self.components[0] in each.children)
        next(homes, calendars[0]).children.append(component)
        self.components.append(component)

    def drop(self, components: Iterable[Component]) -> None:
        gone = set(components)
        self.components = [each for each in self.components if each not in gone]
        for calendar in self.document.calendars:
            calendar.children = [each for each in calendar.children if each not in gone]

    def mark_changed(self, component: Component) -> None:
        # Stamps have whole seconds, and two saves in one second must still differ.
        now = max(int(time()), (self.clock.stamp(component, "LAST-MODIFIED") or 0) + 1)
        is_new = not component.get("DTSTAMP") and not component.get("UID")
        component.set("SEQUENCE", str(component.number("SEQUENCE") + (not is_new)))
        component.set("DTSTAMP", utc_text(now))
        component.set("LAST-MODIFIED", utc_text(now))
        if not component.value("UID"):
            write_text(component, "UID", self.uid)

    def alone(self) -> "Item":
        """A copy in a file of its own."""
        home = next(each for each in self.document.calendars if self.components[0] in each.children).copy()
        components = [each.copy() for each in self.components]
        home.children = [*self.clock.definitions.values(), *components]
        return Item(Document([home], self.clock.local), self.kind, self.uid, components)

    def become_new(self, uid: str) -> None:
        """Cuts a copy's ties to the item it was made from."""
        self.uid = uid
        for component in self.components:
            component.remove("UID", "DTSTAMP", "LAST-MODIFIED", "SEQUENCE")
            component.set("CREATED", utc_text(time()))
            for alarm in component.children:
                alarm.remove("UID", "X-WR-ALARMUID")
            self.mark_changed(component)


class Document:
    def __init__(self, calendars: list[Component], local: Zone) -> None:
        self.calendars = calendars
        self.clock = Clock(calendars, local)
        SlowRules.spent = 0.0

    @classmethod
    def parse(cls, data: bytes, local: Zone) -> "Document":
        calendars = parse(data)
        if calendars[0].value("VERSION") == "1.0":
            raise Unreadable("it is vCalendar 1.0. Export it again as iCalendar")
        return cls(calendars, local)

    @classmethod
    def new_item(cls, kind: Kind, uid: str, local: Zone) -> Item:
        calendar = Component("VCALENDAR", VERSION="2.0", PRODID="-//reminder-calendar-control//EN")
        item = Item(cls([calendar], local), kind, uid, [])
        item.add(Component(COMPONENT_NAMES[kind]))
        item.become_new(uid)
        return item

    def contents(self) -> list[Component]:
        """Every component but the zones, whether or not rcc knows its kind."""
        return [child for each in self.calendars for child in each.children if child.name != "VTIMEZONE"]

    def items(self) -> list[Item]:
        items: dict[tuple[Kind, str], Item] = {}
        for component in self.contents():
            if kind := _KINDS.get(component.name):
                uid = (read_text(component, "UID") or "").strip()
                if not uid:
                    uid = sha256(render([component])).hexdigest()[:32]
                    while (kind, uid) in items:
                        uid = sha256(uid.encode()).hexdigest()[:32]
                items.setdefault((kind, uid), Item(self, kind, uid, [])).components.append(component)
        return list(items.values())

    def render(self) -> bytes:
        for calendar in self.calendars:
            self._define_zones(calendar)
        return render(self.calendars)

    def _define_zones(self, calendar: Component) -> None:
        first_years: dict[str, int] = {}
        for component in calendar.children:
            for line in (line for name in _ZONED_PROPERTIES for line in component.all(name)):
                if (tzid := line.parameter("TZID")) and line.value[:4].isdecimal():
                    first_years[tzid] = min(first_years.get(tzid, 9999), int(line.value[:4]))
        for tzid, year in first_years.items():
            old = self.clock.definitions.get(tzid)
            if old and any(part.value("DTSTART")[:4] <= f"{year:04}" for part in old.children):
                continue
            try:
                zone = self.clock.zone(tzid)
            except Unreadable:  # another item's
                continue
            if old is None or zone.name == tzid:
                self.clock.definitions[tzid] = define_zone(tzid, zone, max(year - 1, 2))
                others = [child for child in calendar.children if child is not old]
                calendar.children = [self.clock.definitions[tzid], *others]
