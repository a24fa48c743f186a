"""Time zones, and the conversions between instants and wall times."""

import os
import re
from datetime import date, datetime, timedelta
from functools import lru_cache

import whenever
from whenever import Instant, OffsetDateTime, PlainDateTime, TimeDelta

from rcc.errors import RccError, quoted

DAY = timedelta(days=1)
DAY_SECONDS = 86_400
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_LOCALTIME = "/etc/localtime"
_OFFSET = re.compile(r"([+-])(\d\d):(\d\d)")
_FIRST, _LAST = Instant.MIN.timestamp(), Instant.MAX.timestamp()


class Zone:
    """An IANA zone, or a bare offset such as `+05:30`, which some stored events have."""

    __slots__ = ("_offset", "name")

    def __init__(self, name: str) -> None:
        self.name = name
        self._offset = None
        if match := _OFFSET.fullmatch(name):
            sign = -1 if match[1] == "-" else 1
            self._offset = TimeDelta(minutes=sign * (int(match[2]) * 60 + int(match[3])))

    def __repr__(self) -> str:
        return f"Zone({self.name!r})"

    def _at(self, instant: int) -> OffsetDateTime:
        exact = Instant.from_timestamp(instant)
        if self._offset is not None:
            return exact.to_fixed_offset(self._offset)
        return exact.to_tz(self.name).to_fixed_offset()

    def _clamped(self, instant: int) -> OffsetDateTime:
        """Like `_at`, but kept within the years 1 to 9999, which some programs write for "never"."""
        try:
            return self._at(instant)
        except (ValueError, OverflowError):
            return self._at(min(max(instant, _FIRST + DAY_SECONDS), _LAST - DAY_SECONDS))

    def iso(self, instant: int) -> str:
        """Format an instant as `2027-03-18T10:00:00+01:00`."""
        return self._clamped(instant).format_iso()

    def wall(self, instant: int) -> datetime:
        return self._at(instant).to_plain().to_stdlib()

    def day(self, instant: int) -> date:
        return self._clamped(instant).date().to_stdlib()

    def instant(self, wall: datetime) -> int:
        """Return a wall time's instant by RFC 5545: a skipped time moves forward, and a repeated one is the
        first.
        """
        plain = PlainDateTime(wall)
        if self._offset is not None:
            return plain.assume_fixed_offset(self._offset).timestamp()
        return plain.assume_tz(self.name, disambiguation="compatible").timestamp()

    def instants(self, wall: datetime) -> list[int]:
        """Return every instant that reads as this wall time: none in a DST gap, two in a repeated hour."""
        if self._offset is not None:
            return [self.instant(wall)]
        plain = PlainDateTime(wall)
        earlier = plain.assume_tz(self.name, disambiguation="earlier")
        if earlier.to_plain() != plain:
            return []
        return sorted({earlier.timestamp(), plain.assume_tz(self.name, disambiguation="later").timestamp()})

    def utc_offset(self, instant: int) -> int:
        """Return the zone's offset from UTC at an instant, in seconds."""
        return UTC.instant(self.wall(instant)) - instant

    def midnight(self, day: date) -> int:
        return self.instant(datetime(day.year, day.month, day.day))


@lru_cache(maxsize=256)
def stored_zone(name: str) -> Zone:
    """Return the zone of something in a store, whose name a helper has already checked."""
    return Zone(name)


UTC = stored_zone("UTC")


def named_zone(name: str) -> Zone:
    """Return the zone that a caller names. Abbreviations are refused: `EST` is not New York in July."""
    text = name.strip()
    if text.upper() in ("UTC", "GMT", "Z"):
        return UTC
    if "/" in text and len(text) < 64:
        try:
            return stored_zone(Instant.from_timestamp(0).to_tz(text).tz_id or text)
        except ValueError:
            pass
    from difflib import get_close_matches

    by_city = {
        zone.rpartition("/")[2].lower(): zone
        for zone in sorted(whenever.available_timezones())
        if "/" in zone
    }
    city = text[-40:].rpartition("/")[2].lower().replace(" ", "_")
    near = get_close_matches(city, by_city, 1, 0.85)
    example = by_city[near[0]] if near else "Europe/Berlin"
    raise RccError(
        "invalid_argument", f"{quoted(name)} is not a time zone. Use an IANA name such as {example}."
    )


def local_zone() -> Zone:
    """Return the zone in `TZ`, or else the system's. It is read each time, as a laptop can change zone."""
    try:
        whenever.reset_system_tz()
        name = Instant.from_timestamp(0).to_tz(whenever.SYSTEM_TZ).tz_id or _linked_zone_name()
    except ValueError:
        name = None
    if name is None:
        raise RccError(
            "invalid_argument",
            "The local time zone has no IANA name. Set TZ to one, such as TZ=Europe/Berlin.",
        )
    return stored_zone(name)


def _linked_zone_name() -> str | None:
    """Return the name in the path of the local zone's file. Raises `ValueError` if no zone has that name.

    `whenever` drops the name when that file differs from Python's own tables, as it does under conda.
    """
    path = os.environ.get("TZ", _LOCALTIME).removeprefix(":")
    match = path.startswith("/") and re.fullmatch(r".*/zoneinfo(?:\.default)?/(.+)", os.path.realpath(path))
    return Instant.from_timestamp(0).to_tz(match[1]).tz_id if match else None


def utc_iso(instant: int) -> str:
    """Format an instant as `2027-03-18T09:00:00Z`."""
    return Instant.from_timestamp(min(max(instant, _FIRST), _LAST)).format_iso()


def weekday_name(day: date) -> str:
    return WEEKDAYS[day.weekday()]
