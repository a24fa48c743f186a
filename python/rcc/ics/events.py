"""One VEVENT as a record, and a record's fields back into it."""

from datetime import timedelta
from typing import Literal

from msgspec import UNSET

from rcc.ics.alarms import Anchors, read_alarms, write_alarms
from rcc.ics.failures import Refusal, Unreadable
from rcc.ics.fields import read_shared, write_shared
from rcc.ics.moments import Clock, Length, Moment, read_duration
from rcc.ics.places import read_geo, write_geo
from rcc.ics.syntax import Component, Property
from rcc.ics.text import read_label, read_text
from rcc.times.zones import DAY, DAY_SECONDS
from rcc.wire.calls import EventFields
from rcc.wire.records import Answer, Availability, Due, Event, Person, Timing

_BUSY_STATUS = "X-MICROSOFT-CDO-BUSYSTATUS"
_BUSY_STATUSES: dict[str, Availability] = {
    "FREE": "free",
    "BUSY": "busy",
    "TENTATIVE": "tentative",
    "OOF": "unavailable",
}
_STATUSES: dict[str, Literal["tentative", "canceled"]] = {"TENTATIVE": "tentative", "CANCELLED": "canceled"}
_ANSWERS: dict[str, Answer] = {
    "": "pending",
    "NEEDS-ACTION": "pending",
    "ACCEPTED": "accepted",
    "DECLINED": "declined",
    "TENTATIVE": "tentative",
    "DELEGATED": "delegated",
}


def read_span(component: Component, clock: Clock) -> tuple[Moment, Length]:
    start = clock.read(component, "DTSTART") or clock.read(component, "RECURRENCE-ID")
    if start is None:
        raise Unreadable("it has no DTSTART")
    if end := clock.read(component, "DTEND"):
        length = start.length_to(end)
    else:
        length = read_duration(component.value("DURATION") or "PT0S")
    if start.form == "day":
        return start, Length(wall=max(1, -(-length.seconds // DAY_SECONDS)) * DAY_SECONDS)
    return start, length if length.seconds > 0 else Length()


def read_event(component: Component, clock: Clock, timing: Timing) -> Event:
    organizer = component.get("ORGANIZER")
    return Event(
        **read_shared(component, clock),
        timing=timing,
        alarms=read_alarms(component, clock, Anchors(end=timing.end - timing.start)),
        status=_STATUSES.get(component.keyword("STATUS")),
        availability=_availability(component, all_day=timing.first_day is not None),
        geo=read_geo(component),
        attendees=tuple(_person(line, "") for line in component.all("ATTENDEE")),
        organizer=_person(organizer, "UNKNOWN") if organizer else None,
    )


def _availability(component: Component, *, all_day: bool) -> Availability | None:
    if component.keyword("TRANSP") == "TRANSPARENT":
        return "free"
    if marked := _BUSY_STATUSES.get(component.keyword(_BUSY_STATUS)):
        return marked
    return None if all_day and component.keyword("TRANSP") != "OPAQUE" else "busy"


def _person(line: Property, unanswered: str) -> Person:
    address = line.value.strip()
    if address.lower().startswith("mailto:"):
        address = address[len("mailto:") :]
    elif ":" in address or "@" not in address:
        address = line.parameter("EMAIL")
    return Person(
        name=read_label(line, "CN") or None,
        email=address or None,
        status=_ANSWERS.get(line.parameter("PARTSTAT").upper() or unanswered, "unknown"),
        optional=line.parameter("ROLE").upper() in ("OPT-PARTICIPANT", "NON-PARTICIPANT"),
        is_resource=line.parameter("CUTYPE").upper() in ("ROOM", "RESOURCE"),
    )


def write_event(component: Component, fields: EventFields, clock: Clock) -> None:
    """Every field but the rule, which concerns the whole series."""
    relocated = fields.location is not UNSET and (fields.location or None) != read_text(component, "LOCATION")
    write_shared(component, fields)
    if relocated or (fields.geo is not UNSET and fields.geo != read_geo(component)):
        write_geo(component, read_text(component, "LOCATION") or "", fields.geo or None)
    if fields.timing is not UNSET:
        _write_timing(component, fields.timing, clock)
    if fields.availability is not UNSET:
        component.set("TRANSP", "TRANSPARENT" if fields.availability == "free" else "OPAQUE")
        if component.get(_BUSY_STATUS) or fields.availability not in ("free", "busy"):
            names = {availability: name for name, availability in _BUSY_STATUSES.items()}
            component.set(_BUSY_STATUS, names[fields.availability])
    if fields.alarms is not UNSET:
        timing = Moment.timing(*read_span(component, clock))
        write_alarms(component, fields.alarms, clock, Anchors(end=timing.end - timing.start))


def _write_timing(component: Component, timing: Timing, clock: Clock) -> None:
    if component.get("DTSTART") and Moment.timing(*read_span(component, clock)) == timing:
        return
    old_start, old_end = clock.read(component, "DTSTART"), clock.read(component, "DTEND")
    start = clock.make(Due(at=timing.start, zone=timing.zone, day=timing.first_day), old_start)
    if timing.first_day is not None:
        last = clock.make(Due(at=timing.end, day=timing.last_day or timing.first_day), None)
        end, backwards = last.at(last.wall + DAY), last.wall < start.wall
    else:
        # A flight keeps the zone in which it lands.
        same_zone = old_start and start.tzid and old_start.tzid == start.tzid
        like = old_end if same_zone and old_end and old_end.tzid else start
        end, backwards = like.at_instant(timing.end), timing.end < timing.start
    if backwards:
        raise Refusal("invalid_argument", "The event would end before it starts.")
    _write_ends(component, start, end)
    if old_start and old_start.form != start.form:
        component.remove("X-MICROSOFT-CDO-ALLDAYEVENT", "X-MICROSOFT-MSNCALENDAR-ALLDAYEVENT")


def write_span(component: Component, start: Moment, length: Length) -> None:
    if start.form == "zoned":
        _write_ends(component, start, start.at_instant(start.timing(length).end))
    else:
        _write_ends(component, start, start.at(start.wall + timedelta(seconds=length.seconds)))


def _write_ends(component: Component, start: Moment, end: Moment) -> None:
    component.put(start.line("DTSTART"))
    component.put(end.line("DTEND"))
    component.remove("DURATION")
