"""Parses days and times as callers write them. Anything that could mean two things is refused."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from rcc.errors import RccError, quoted
from rcc.times.zones import UTC, WEEKDAYS, Zone, weekday_name

YEARS = range(1600, 9000)

_RELATIVE_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_MOMENT = re.compile(
    r"""(?:(?P<weekday>[a-z]{3,9})\.?,?\s+)??
        (?P<day>\d{4}-\d\d-\d\d|today|tomorrow|yesterday)
        (?:(?:t|\s+)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d{1,9})?)?
           \s?(?P<offset>z|[+-]\d\d(?:\d\d|(?::\d\d){0,2}))?)?""",
    re.VERBOSE | re.ASCII,
)
_CLOCK = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)", re.ASCII)


@dataclass(frozen=True, slots=True)
class Moment:
    """A day, or an instant together with the day that was written."""

    day: date
    at: int | None = None
    offset: int | None = None  # in seconds, if it was written as a number


def _refuse(name: str, text: str, reason: str) -> RccError:
    return RccError("invalid_datetime", f"{name}: {quoted(text)} {reason}")


def weekday_number(text: str) -> int | None:
    """Return 0 for Monday to 6 for Sunday, from an English name or its first two or more letters."""
    start = text.strip().lower()
    matches = (n for n, name in enumerate(WEEKDAYS) if len(start) >= 2 and name.lower().startswith(start))
    return next(matches, None)


def parse_moment(text: str, *, name: str, zone: Zone, now: int) -> Moment:
    """Parse a day or a time, in `zone` unless it has an offset. `name` is the argument's, for messages."""
    match = _MOMENT.fullmatch(text.strip().lower()) if len(text) < 80 else None
    if match is None:
        raise _refuse(
            name, text, "is not a date. Write 2027-03-18 for a day, or 2027-03-18T10:00 for a time."
        )
    day = _day(match["day"], name, text, zone.day(now))
    if match["weekday"] and weekday_number(match["weekday"]) != day.weekday():
        raise _refuse(
            name, text, f"has the wrong weekday: {day} is a {weekday_name(day)}. Check which is meant."
        )
    if match["hour"] is None:
        return Moment(day)
    try:
        wall = datetime.combine(
            day, time(int(match["hour"]), int(match["minute"]), int(match["second"] or 0))
        )
    except ValueError:
        raise _refuse(name, text, "has no such time of day. Use 00:00 to 23:59.") from None
    if match["offset"]:
        offset = _offset_seconds(match["offset"], name, text)
        return Moment(day, UTC.instant(wall) - offset, None if match["offset"] == "z" else offset)
    return Moment(day, exact_instant(wall, zone, name=name))


def require_offset_in_season(moment: Moment, zone: Zone, *, name: str) -> None:
    """Refuse an offset that `zone` has at another time of the year, since either time could be meant."""
    at, offset = moment.at, moment.offset
    if at is None or offset is None or zone.utc_offset(at) == offset:
        return
    if offset in (zone.utc_offset(at + months * 30 * 86_400) for months in range(-9, 10)):
        written = UTC.wall(at + offset)
        raise RccError(
            "invalid_datetime",
            f"{name}: {zone.name} has another offset on {moment.day}, so this could be {written:%H:%M} "
            f"or {zone.wall(at):%H:%M} there. Give the one that is meant, without an offset.",
        )


def exact_instant(wall: datetime, zone: Zone, *, name: str) -> int:
    """Return the instant that a wall time names. Raises if a DST change skips it or repeats it."""
    instants = zone.instants(wall)
    if len(instants) == 1:
        return instants[0]
    text = wall.isoformat(timespec="minutes")
    if instants:
        either = " or ".join(map(zone.iso, instants))
        raise _refuse(name, text, f"happens twice in {zone.name}, as clocks go back. Write {either}.")
    later = zone.iso(zone.instant(wall))
    raise _refuse(
        name, text, f"does not exist in {zone.name}, as clocks go forward. Use another, such as {later}."
    )


def parse_clock(text: str, *, name: str) -> time:
    match = _CLOCK.fullmatch(text.strip())
    if match is None:
        raise _refuse(name, text, "is not a time of day. Write it as 09:00 or 17:30.")
    return time(int(match[1]), int(match[2]))


def _day(written: str, name: str, text: str, today: date) -> date:
    if written in _RELATIVE_DAYS:
        return today + timedelta(days=_RELATIVE_DAYS[written])
    try:
        day = date.fromisoformat(written)
    except ValueError:
        raise _refuse(name, text, "is not a day in the calendar. Check the month and the day.") from None
    if day.year not in YEARS:
        raise _refuse(name, text, f"is outside the years {YEARS[0]} to {YEARS[-1]}.")
    return day


def _offset_seconds(written: str, name: str, text: str) -> int:
    if written == "z":
        return 0
    digits = written[1:].replace(":", "")
    hours, minutes, seconds = (int(digits[at : at + 2] or 0) for at in (0, 2, 4))
    if hours > 18 or minutes > 59 or seconds > 59:
        raise _refuse(name, text, "has no such UTC offset.")
    return (hours * 3600 + minutes * 60 + seconds) * (-1 if written[0] == "-" else 1)
