"""Reads and writes the fields of one VEVENT."""

import re
from datetime import time, timedelta
from typing import Literal
from urllib.parse import quote

from msgspec import UNSET
from msgspec.structs import replace

from rcc.ics.alarms import Anchors, read_alarms, write_alarms
from rcc.ics.dates import DateCodec, DateValue, Duration, read_duration
from rcc.ics.failures import Refusal, Unreadable
from rcc.ics.fields import read_common, write_common
from rcc.ics.places import read_geo, write_geo
from rcc.ics.syntax import Component, Property
from rcc.ics.text import read_text, read_text_parameter, text_parameter
from rcc.times.zones import DAY, DAY_SECONDS
from rcc.wire.calls import EventFields
from rcc.wire.records import Answer, Availability, Due, Event, Person, Timing

_ALL_DAY_FLAGS = ("X-MICROSOFT-CDO-ALLDAYEVENT", "X-MICROSOFT-MSNCALENDAR-ALLDAYEVENT")
_CONFERENCES = (
    "CONFERENCE",
    "X-GOOGLE-CONFERENCE",
    "X-MICROSOFT-SKYPETEAMSMEETINGURL",
    "X-MICROSOFT-ONLINEMEETINGEXTERNALLINK",
)
_WEB_LINK = re.compile(r"https?://[^\s\x00-\x1f\x7f-\x9f]{1,2000}", re.I)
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


def read_period(component: Component, codec: DateCodec) -> tuple[DateValue, Duration]:
    """Return the event's start and duration. An all-day event lasts whole days, and at least one."""
    start = codec.read(component, "DTSTART") or codec.read(component, "RECURRENCE-ID")
    if start is None:
        raise Unreadable("it has no DTSTART")
    if end := codec.read(component, "DTEND"):
        if start.form == "floating" and end.tzid:
            start = end.at(start.wall)
        length = start.length_to(end)
    else:
        length = read_duration(component.value("DURATION") or "PT0S")
    if start.form != "day" and (days := _flagged_days(component, start, length)):
        midnight = DateValue(start.wall, codec.local, "day")
        return midnight.at(midnight.clock.wall(midnight.slot_of(start))), Duration(wall=days * DAY_SECONDS)
    if start.form == "day":
        return start, Duration(wall=max(1, -(-length.seconds // DAY_SECONDS)) * DAY_SECONDS)
    return start, length if length.seconds > 0 else Duration()


def _flagged_days(component: Component, start: DateValue, length: Duration) -> int:
    """Return the days of an event that Outlook marks as all-day but gives times, or 0 for any other.

    Its times must run from midnight to midnight, since a program that retimes it may leave the flag behind.
    """
    if not any(component.keyword(flag) == "TRUE" for flag in _ALL_DAY_FLAGS):
        return 0
    days = max(0, round(length.seconds / DAY_SECONDS))
    in_utc = start.form == "zoned" and not start.tzid  # its writer's midnight can then be any hour
    fits = abs(length.seconds - days * DAY_SECONDS) <= 3600  # a day of a DST change is an hour off
    return days if fits and (in_utc or start.wall.time() == time()) else 0


def read_timing(component: Component, codec: DateCodec) -> Timing:
    return DateValue.timing(*read_period(component, codec))


def read_event(component: Component, codec: DateCodec, timing: Timing) -> Event:
    return Event(
        **read_common(component, codec),
        timing=timing,
        alarms=read_alarms(component, codec, Anchors(end=timing.end - timing.start)),
        status=_STATUSES.get(component.keyword("STATUS")),
        availability=_availability(component, all_day=timing.first_day is not None),
        geo=read_geo(component),
        attendees=tuple(_person(line, "") for line in component.all("ATTENDEE")),
        organizer=_organizer(component),
        conference_url=_conference_url(component),
    )


def _organizer(component: Component) -> Person | None:
    line = component.get("ORGANIZER")
    if line is None or not line.value.strip():
        return None
    # A CalDAV server names the calendar's owner by a path or URN, even on an event that has no guests.
    is_owner = not component.get("ATTENDEE") and "@" not in line.value.rpartition("/")[2]
    return replace(_person(line, "UNKNOWN"), is_me=is_owner)


def _conference_url(component: Component) -> str | None:
    """Return the event's own link for joining: one for video if any, and a moderator's only if no other."""

    def rank(line: Property) -> tuple[bool, bool]:
        features = line.parameter("FEATURE").upper() or "VIDEO"
        return "MODERATOR" in features, "VIDEO" not in features

    lines = sorted((line for name in _CONFERENCES for line in component.all(name)), key=rank)
    links = (re.sub(r"\\([,;])", r"\1", line.value.strip()) for line in lines)
    return next(filter(_WEB_LINK.fullmatch, links), None)


def _availability(component: Component, *, all_day: bool) -> Availability | None:
    if component.keyword("TRANSP") == "TRANSPARENT":
        return "free"
    if marked := _BUSY_STATUSES.get(component.keyword(_BUSY_STATUS)):
        return marked
    return None if all_day and component.keyword("TRANSP") != "OPAQUE" else "busy"


def _person(line: Property, default_status: str) -> Person:
    address = line.value.strip()
    if address.lower().startswith("mailto:"):
        address = address[len("mailto:") :]
    elif ":" in address or "@" not in address:
        address = line.parameter("EMAIL")
    return Person(
        name=read_text_parameter(line, "CN") or None,
        email=address or None,
        status=_ANSWERS.get(line.parameter("PARTSTAT").upper() or default_status, "unknown"),
        optional=line.parameter("ROLE").upper() in ("OPT-PARTICIPANT", "NON-PARTICIPANT"),
        is_resource=line.parameter("CUTYPE").upper() in ("ROOM", "RESOURCE"),
    )


def write_event(component: Component, fields: EventFields, codec: DateCodec) -> None:
    """Write the fields that are set, except the rule, which `edit_series` handles with its exceptions."""
    relocated = fields.location is not UNSET and (fields.location or None) != read_text(component, "LOCATION")
    write_common(component, fields)
    if relocated or (fields.geo is not UNSET and fields.geo != read_geo(component)):
        write_geo(component, read_text(component, "LOCATION") or "", fields.geo or None)
    if fields.timing is not UNSET:
        _write_timing(component, fields.timing, codec)
    if fields.availability is not UNSET:
        component.set("TRANSP", "TRANSPARENT" if fields.availability == "free" else "OPAQUE")
        if component.get(_BUSY_STATUS) or fields.availability not in ("free", "busy"):
            names = {availability: name for name, availability in _BUSY_STATUSES.items()}
            component.set(_BUSY_STATUS, names[fields.availability])
    if fields.alarms is not UNSET:
        timing = read_timing(component, codec)
        write_alarms(component, fields.alarms, codec, Anchors(end=timing.end - timing.start))


def write_guests_and_status(component: Component, event: Event) -> None:
    """Write the parts of a record that no save can set."""
    for name, status in _STATUSES.items():
        if status == event.status:
            component.set("STATUS", name)
    if event.organizer:
        component.put(_person_line("ORGANIZER", event.organizer, ""))
    answers = {answer: f";PARTSTAT={name}" for name, answer in _ANSWERS.items()}
    for each in event.attendees:
        role = ";ROLE=OPT-PARTICIPANT" * each.optional + ";CUTYPE=RESOURCE" * each.is_resource
        component.add(_person_line("ATTENDEE", each, answers.get(each.status, "") + role))


def _person_line(name: str, person: Person, parameters: str) -> Property:
    named = text_parameter("CN", person.name) if person.name else ""
    address = f"mailto:{quote(person.email, safe='@+')}" if person.email else "invalid:nomail"
    return Property(name, named + parameters, address)


def _write_timing(component: Component, timing: Timing, codec: DateCodec) -> None:
    if component.get("DTSTART") and read_timing(component, codec) == timing:
        return
    old_start = read_period(component, codec)[0] if component.get("DTSTART") else None
    old_end = codec.read(component, "DTEND")
    start = codec.from_due(Due(at=timing.start, zone=timing.zone, day=timing.first_day), old_start)
    if timing.first_day is not None:
        last = codec.from_due(Due(at=timing.end, day=timing.last_day or timing.first_day), None)
        end, backwards = last.at(last.wall + DAY), last.wall < start.wall
    else:
        # DTEND may have a zone of its own, as a flight's does. Keep it unless the start changes zone.
        same_zone = old_start and start.tzid and old_start.tzid == start.tzid
        like = old_end if same_zone and old_end and old_end.tzid else start
        end, backwards = like.at_instant(timing.end), timing.end < timing.start
    if backwards:
        raise Refusal("invalid_argument", "The event would end before it starts.")
    _write_ends(component, start, end)


def write_period(component: Component, start: DateValue, length: Duration) -> None:
    if start.form == "zoned":
        _write_ends(component, start, start.at_instant(start.timing(length).end))
    else:
        _write_ends(component, start, start.at(start.wall + timedelta(seconds=length.seconds)))


def _write_ends(component: Component, start: DateValue, end: DateValue) -> None:
    component.put(start.line("DTSTART"))
    component.put(end.line("DTEND"))
    component.remove("DURATION")
    if not start.length_to(end).seconds:
        component.remove("DTEND")  # RFC 5545 wants it later than DTSTART
    stale = "FALSE" if start.form == "day" else "TRUE"
    component.remove(*(flag for flag in _ALL_DAY_FLAGS if component.keyword(flag) == stale))


def match_series(override: Component, master: Component, codec: DateCodec) -> None:
    """Write an override's times with a zone if its series has one, and otherwise without.

    khal keeps the two sorts apart, and would show the occurrence twice. All-day in a zoned series is written
    as Outlook does. A time that is not the local one keeps its zone, or other programs would misplace it.
    """
    series_line, own_line = master.get("DTSTART"), override.get("DTSTART")
    if not (series_line and own_line) or _has_zone(series_line) == _has_zone(own_line):
        return
    (start, length), series_start = read_period(override, codec), codec.parse(series_line)
    if _has_zone(own_line):
        end = start.at_instant(start.timing(length).end)
        if start.form == "day":
            write_period(override, start, length)
        elif all(
            not each.meant_zone and each.wall == codec.local.wall(each.instant) for each in (start, end)
        ):
            _write_ends(override, start, end)
            for name, value in (("DTSTART", start), ("DTEND", end)):
                if override.get(name):
                    override.put(value.floating_line(name))
    elif start.form == "day":
        first = codec.from_due(Due(at=start.instant, zone=codec.local.name), series_start)
        _write_ends(override, first, first.at_instant(start.timing(length).end))
        override.set(_ALL_DAY_FLAGS[0], "TRUE")
    elif start.form == "zoned":
        write_period(override, start, length)


def _has_zone(line: Property) -> bool:
    value = line.value.strip().upper()
    return "T" in value and (value.endswith("Z") or bool(line.parameter("TZID")))
