"""Reads the items of a file that is to be imported, and makes them harmless."""

from dataclasses import dataclass, replace

from rcc.errors import RccError
from rcc.ics.checking import read_strictly
from rcc.ics.copying import copy_item
from rcc.ics.document import Document, IcsItem, derived_uid, latest_revision
from rcc.ics.failures import Malformed, TooLarge
from rcc.ics.read_series import overrides_by_slot, series_start
from rcc.ics.syntax import Component, line_numbers
from rcc.ics.text import read_text
from rcc.times.zones import Zone

# A file with one of these methods answers or asks about an event, and does not hold the event itself.
_REPLIES = ("REPLY", "REFRESH", "COUNTER", "DECLINECOUNTER")
_PARTWAY = "it changes a series partway (RANGE=THISANDFUTURE), and the file lacks that series"
_PEOPLE = ("ATTENDEE", "ORGANIZER")


@dataclass(frozen=True, slots=True)
class Incoming:
    """An event or task of the file, or one occurrence that came without its series."""

    item: IcsItem
    line: int
    occurrence: str | None = None  # that occurrence's slot
    cancels: bool = False
    unsupported: str = ""  # why it cannot be imported, as a clause

    @property
    def uid(self) -> str:
        """The UID under which it is stored."""
        return part_uid(self.item.uid, self.occurrence) if self.occurrence else self.item.uid

    @property
    def main(self) -> Component:
        return latest_revision(self.item.masters or self.item.components) or self.item.components[0]

    @property
    def title(self) -> str:
        return read_text(self.main, "SUMMARY") or ""

    @property
    def revision(self) -> tuple[int, int]:
        """Its SEQUENCE and its latest stamp. The stamp decides for the many programs that never count up."""
        stamp, components = self.item.codec.timestamp, self.item.components
        stamps = (stamp(each, "LAST-MODIFIED") or stamp(each, "DTSTAMP") or 0 for each in components)
        return self.main.number("SEQUENCE"), max(stamps)

    def with_own_uid(self) -> "Incoming":
        """Return it under a UID that its title tells apart from the one in the file."""
        return replace(self, item=replace(self.item, uid=part_uid(self.item.uid, f"titled {self.title}")))

    def harmless_copy(self, uid: str | None = None) -> IcsItem:
        """Return the item in a file of its own, with nothing that a server or an app would act on."""
        copy = copy_item(self.item, Document.empty(self.item.codec.local), uid or self.uid)
        for component in copy.components:
            if self.occurrence:
                component.remove("RECURRENCE-ID", "RRULE", "RDATE", "EXDATE")
            _disarm(component)
        return copy


def part_uid(uid: str, part: str) -> str:
    """Return the UID of a part of a series that is stored as an event of its own."""
    return derived_uid(f"{uid} {part}".encode())


def read_incoming(data: bytes, name: str, local: Zone) -> list[Incoming]:
    """Return the file's items in order. Raises `invalid_argument`, naming the line, if any is broken."""
    try:
        document, checked = read_strictly(data, local)
    except TooLarge as reason:
        raise RccError("invalid_argument", f"Nothing was imported from {name}: {reason}.") from None
    except Malformed as reason:
        line = next(iter(line_numbers(data)[reason.position :]), 1) if reason.position else 1
        raise RccError(
            "invalid_argument", f"Nothing was imported from {name}. Line {line}: {reason}."
        ) from None
    numbers = line_numbers(data)
    methods = {child: each.keyword("METHOD") for each in document.calendars for child in each.children}
    found = []
    for item, unsupported in checked:
        method = methods[item.components[0]]
        if method in _REPLIES:
            unsupported = f"it is a message about an invitation (METHOD:{method}), and not the item itself"
        if (
            method == "ADD" and item.masters
        ):  # it adds dates to the series with its UID, and must not replace it
            item = replace(item, uid=part_uid(item.uid, f"added {item.masters[0].value('DTSTART')}"))
        whole = Incoming(item, numbers[item.components[0].position], unsupported=unsupported)
        for each in [whole] if item.masters or unsupported else _occurrences(whole):
            if "CANCEL" in (method, each.main.keyword("STATUS")[:6]):
                found.append(replace(each, cancels=True))
            elif each.occurrence and (slot := each.main.get("RECURRENCE-ID")) and slot.parameter("RANGE"):
                found.append(replace(each, unsupported=_PARTWAY))
            else:
                found.append(each)
    for other in document.contents():
        if other.name in ("VJOURNAL", "VFREEBUSY", "VAVAILABILITY"):
            item = IcsItem(document, "event", "", [other])
            why = f"it is a {other.name}, which is neither an event nor a task"
            found.append(Incoming(item, numbers[other.position], unsupported=why))
    return found


def _occurrences(whole: Incoming) -> list[Incoming]:
    item = whole.item
    return [
        replace(whole, item=replace(item, components=revisions), occurrence=slot)
        for slot, revisions in overrides_by_slot(item, series_start(item)).items()
    ]


def _disarm(component: Component) -> None:
    """Rename the lines by which a CalDAV server would invite or answer, and make every alarm a plain one.

    SCHEDULE-AGENT=CLIENT would not do, since a server may ignore it. An alarm can send mail or run a program.
    """
    for name in _PEOPLE:
        for line in component.properties.pop(name, ()):
            component.add(line._replace(name=f"X-RCC-{name}"))
    if component.name == "VALARM" and component.keyword("ACTION") in ("EMAIL", "PROCEDURE"):
        component.set("ACTION", "DISPLAY")
        component.remove("ATTACH")
        if not component.get("DESCRIPTION"):
            component.set("DESCRIPTION", "Reminder")
    for child in component.children:
        _disarm(child)
