"""Reads and writes DATE, DATE-TIME and DURATION values."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from typing import Literal, NamedTuple

from msgspec import Struct

from rcc.errors import quoted
from rcc.ics.failures import Refusal, Unreadable
from rcc.ics.syntax import Component, Property
from rcc.ics.text import read_text
from rcc.ics.zones import iana_zone, name_at, resolve_zone, stated_offset
from rcc.times.slots import SeriesClock, compact
from rcc.times.zones import DAY, DAY_SECONDS, UTC, Zone, stored_zone
from rcc.wire.records import Due, Timing

Form = Literal["day", "floating", "zoned"]

MEANT_ZONE = "X-RCC-ZONE"
_DATE_VALUE = re.compile(
    r"(\d{8}|\d{4}-\d\d-\d\d)(?:(T(?:\d{6}|\d{4}|\d\d:\d\d:\d\d))(?:(?<!T\d{4})\.\d+)?)?(Z?)", re.ASCII
)
_DURATION = re.compile(r"([+-]?)P(?=.*\d)(?:(\d+)W)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?")
_REST_OF_TZID = re.compile(r"(.+):(\d{8}T\d{6})")
_BARE_OFFSET = re.compile(r"[+-]([01]\d|2[0-3]):[0-5]\d", re.ASCII)


def utc_text(instant: float) -> str:
    """Format an instant as `20270318T090000Z`."""
    return compact(UTC.wall(int(instant))) + "Z"


class Duration(Struct, frozen=True, array_like=True):
    """A length of time in seconds: first `wall` on the wall clock, then `exact` of elapsed time.

    Days and weeks are wall time, so `P1D` can last 23 hours across a DST change.
    """

    wall: int = 0
    exact: int = 0

    @property
    def seconds(self) -> int:
        return self.wall + self.exact


def read_duration(text: str) -> Duration:
    match = _DURATION.fullmatch(text.strip().upper()) if len(text) < 40 else None
    if match is None:
        raise Unreadable(f"{quoted(text)} is not a duration")
    weeks, days, hours, minutes, seconds = (int(match[1] + (each or "0")) for each in match.groups()[1:])
    return Duration((weeks * 7 + days) * DAY_SECONDS, hours * 3600 + minutes * 60 + seconds)


def duration_text(seconds: int) -> str:
    hours, rest = divmod(abs(seconds), 3600)
    parts = f"{hours}H" * bool(hours) + f"{rest // 60}M" * bool(rest) + f"{rest % 60}S" * bool(rest % 60)
    return f"{'-' if seconds < 0 else ''}PT{parts or '0S'}"


def zone_and_text(line: Property, text: str) -> tuple[str, str]:
    """Return a line's TZID and one of its values, even from `TZID=GMT+05:30:20270318T100000`, unquoted."""
    tzid, text = line.parameter("TZID"), text.strip()
    if tzid and (match := _REST_OF_TZID.fullmatch(text)):
        return f"{tzid}:{match[1]}", match[2]
    return tzid, text.upper()


def _wall_time(day: str, clock: str) -> datetime | None:
    """Return the time on a day, or None if there is none such. 24:00 and a leap second end the day."""
    try:
        if clock.replace(":", "") in ("T2400", "T240000", "T235960"):
            return datetime.fromisoformat(day) + DAY
        return datetime.fromisoformat(day + clock)
    except (ValueError, OverflowError):
        return None


class DateValue(NamedTuple):
    """A DATE or DATE-TIME in the form that the file gives it. A day or a floating time has the local zone."""

    wall: datetime
    zone: Zone
    form: Form
    tzid: str = ""
    # The second 02:30 of a night when clocks go back can be written only in UTC. This keeps its real zone.
    meant_zone: str = ""

    @property
    def instant(self) -> int:
        return self.zone.instant(self.wall)

    @property
    def clock(self) -> SeriesClock:
        """The clock of a series that starts here."""
        return SeriesClock(self.wall, self.zone, self.form)

    def at(self, wall: datetime) -> "DateValue":
        """Return another wall time in the same zone and form."""
        return DateValue(wall, self.zone, self.form, self.tzid)

    def at_instant(self, instant: int) -> "DateValue":
        """Return an instant in the same zone and form, or in UTC if its wall time would read as another."""
        value = self.at(self.zone.wall(instant))
        if self.form == "zoned" and value.instant != instant:
            return DateValue(UTC.wall(instant), UTC, "zoned", meant_zone=self.zone.name)
        return value

    def at_slot(self, slot: str) -> "DateValue":
        """Return a slot of a series that starts here, in the same zone and form."""
        return self.at_instant(self.clock.instant(slot)) if self.tzid else self.at(self.clock.wall(slot))

    def zone_name(self, instant: int) -> str | None:
        return (self.meant_zone or name_at(self.zone, instant)) if self.form == "zoned" else None

    def due(self) -> Due:
        at = self.instant
        day = self.wall.date().isoformat() if self.form == "day" else None
        return Due(at=at, zone=self.zone_name(at), day=day)

    def timing(self, length: Duration) -> Timing:
        """Return the timing of an event that starts here."""
        start, closing = self.instant, self.wall + timedelta(seconds=length.wall)
        end = max(start, (self.zone.instant(closing) if length.wall else start) + length.exact)
        if self.form != "day":
            return Timing(start=start, end=end, zone=self.zone_name(start))
        first, last = self.wall.date(), closing.date() - DAY
        return Timing(start=start, end=end, first_day=first.isoformat(), last_day=last.isoformat())

    def length_to(self, end: "DateValue") -> Duration:
        """Return the duration from here to `end`: exact for a zoned time, otherwise on the wall clock."""
        if self.form == "zoned":
            return Duration(exact=(end if end.form == "zoned" else self.at(end.wall)).instant - self.instant)
        wall = self.zone.wall(end.instant) if self.form == "floating" and end.form == "zoned" else end.wall
        return Duration(wall=int((wall - self.wall).total_seconds()))

    def line(self, name: str) -> Property:
        """Return this value as a property called `name`."""
        if self.form == "day":
            return Property(name, ";VALUE=DATE", compact(self.wall)[:8])
        if self.tzid:
            tzid = f'"{self.tzid}"' if re.search("[:;,]", self.tzid) else self.tzid
            return Property(name, f";TZID={tzid}", compact(self.wall))
        parameters = f";{MEANT_ZONE}={self.meant_zone}" if self.meant_zone else ""
        return Property(name, parameters, compact(self.wall) + "Z" * (self.form == "zoned"))

    def floating_line(self, name: str) -> Property:
        """Return this zoned value as a time that floats for other programs, and keeps its zone for rcc."""
        return Property(name, f";{MEANT_ZONE}={self.zone.name}", compact(self.wall))

    def slot_of(self, other: "DateValue") -> str:
        """Return the slot that `other` names in a series that starts here.

        Programs often write EXDATE, RECURRENCE-ID and UNTIL in another form than the series' DTSTART.
        """
        if self.form == "day":
            return self.clock.slot(datetime.combine(self._day_meant(other), time()))
        if other.form == "day":
            return self.clock.slot(datetime.combine(other.wall, self.wall.time()))
        if self.form == other.form == "zoned":
            return utc_text(other.instant)
        in_utc = other.form == "zoned" and not other.tzid
        return self.clock.slot(self.zone.wall(other.instant) if in_utc else other.wall)

    def _day_meant(self, other: "DateValue") -> date:
        """Return the day that `other` names in an all-day series.

        A time in UTC stands for its writer's midnight, or for the last minute before it.
        """
        if other.form != "zoned" or other.tzid:
            return other.wall.date()
        closes_day = other.wall.minute == 59
        edge = other.wall.replace(second=0) + timedelta(minutes=closes_day)
        local = self.zone.wall(UTC.instant(edge))
        nearest = local if local.time() == time() else edge + timedelta(hours=11, minutes=59)
        return nearest.date() - DAY * closes_day


class DateCodec:
    """Reads and makes the date values of one file, which may define time zones of its own."""

    def __init__(self, calendars: Sequence[Component], local: Zone) -> None:
        self.local = local
        self.definitions = {
            (read_text(child, "TZID") or "").strip(): child
            for calendar in calendars
            for child in calendar.children
            if child.name == "VTIMEZONE"
        }
        self.guessed: set[str] = set()  # the TZIDs met so far that are neither known nor defined
        self._zones: dict[str, Zone] = {}
        named = calendars[0].value("X-WR-TIMEZONE")
        self.file_zone = named if named and iana_zone(named) else ""  # the zone of times that name none

    def zone(self, tzid: str) -> Zone:
        if tzid not in self._zones:
            zone = resolve_zone(tzid, self.definitions.get(tzid), self.local)
            if zone is None:
                self.guessed.add(tzid)
            self._zones[tzid] = zone or stated_offset(tzid) or self.local
        return self._zones[tzid]

    def parse(self, line: Property, text: str | None = None) -> DateValue:
        """Parse the line's value, or `text` if the line has several values."""
        tzid, text = zone_and_text(line, line.value if text is None else text)
        match = _DATE_VALUE.fullmatch(text)
        wall = match and _wall_time(match[1], match[2] or "")
        if not (match and wall):
            raise Unreadable(f"its {line.name} {quoted(text)} is not a date such as 20270318T100000")
        if not match[2] or (line.parameter("VALUE").upper() == "DATE" and wall.time() == time()):
            return DateValue(wall, self.local, "day")
        if match[3]:
            meant = iana_zone(line.parameter(MEANT_ZONE)) if MEANT_ZONE in line.parameters else None
            return DateValue(wall, UTC, "zoned", meant_zone=meant.name if meant else "")
        tzid = tzid or line.parameter(MEANT_ZONE) or self.file_zone
        return (
            DateValue(wall, self.zone(tzid), "zoned", tzid)
            if tzid
            else DateValue(wall, self.local, "floating")
        )

    def read(self, component: Component, name: str) -> DateValue | None:
        line = component.get(name)
        return self.parse(line) if line and line.value.strip() else None

    def read_all(self, component: Component, name: str) -> Iterator[tuple[DateValue, Duration | None]]:
        """Yield every date in the EXDATE or RDATE lines, with its duration if it is a period."""
        for line in component.all(name):
            for text in filter(str.strip, line.value.split(",")):
                opening, _, closing = text.partition("/")
                start = self.parse(line, opening)
                if not closing:
                    yield start, None
                elif "P" in closing.upper():
                    yield start, read_duration(closing)
                else:
                    yield start, start.length_to(self.parse(line, closing))

    def timestamp(self, component: Component, name: str) -> int | None:
        """Return the instant in a property such as CREATED. A malformed one is None, and spoils nothing."""
        try:
            value = self.read(component, name)
            return value.instant if value else None
        except ValueError:
            return None

    def from_due(self, due: Due, like: DateValue | None) -> DateValue:
        """Convert a time from the caller.

        It keeps the TZID of `like`, the value that it replaces, if the zone is the same.
        """
        if due.day is not None:
            return DateValue(datetime.combine(date.fromisoformat(due.day), time()), self.local, "day")
        if due.zone is None:
            return DateValue(self.local.wall(due.at), self.local, "floating")
        is_known = like and like.tzid and like.tzid not in self.guessed
        if like and is_known and due.zone in (like.zone_name(like.instant), like.zone_name(due.at)):
            return like.at_instant(due.at)
        tzid, zone = due.zone, iana_zone(due.zone)
        if _BARE_OFFSET.fullmatch(due.zone):
            tzid, zone = "UTC" + due.zone.replace(":", ""), stored_zone(due.zone)
        if zone is None:
            raise Refusal("invalid_argument", f"{quoted(due.zone)} is not a time zone.")
        if zone is UTC:
            return DateValue(UTC.wall(due.at), UTC, "zoned")
        self._zones.setdefault(tzid, zone)
        return DateValue(zone.wall(due.at), zone, "zoned", tzid).at_instant(due.at)
