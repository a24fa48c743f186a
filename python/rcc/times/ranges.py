"""Works out the range of time that a read covers, from `window`, `from` and `to`."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, get_args

from rcc.errors import RccError
from rcc.times.parse import parse_moment
from rcc.times.zones import DAY, Zone

Window = Literal[
    "today",
    "tomorrow",
    "yesterday",
    "next_7_days",
    "this_week",
    "next_week",
    "last_week",
    "this_month",
    "next_month",
    "last_month",
    "this_weekend",
    "next_weekend",
    "this_year",
    "last_year",
]

MAX_YEARS = 200


@dataclass(frozen=True, slots=True)
class Range:
    """[start, end), and the zone whose days it is counted in."""

    start: int
    end: int
    zone: Zone

    @classmethod
    def of_days(cls, first: date, last: date, zone: Zone) -> "Range":
        return cls(zone.midnight(first), zone.midnight(last + DAY), zone)

    @property
    def first_day(self) -> date:
        return self.zone.day(self.start)

    @property
    def last_day(self) -> date:
        return self.zone.day(max(self.start, self.end - 1))

    def days(self) -> list[date]:
        first = self.first_day
        return [first + DAY * n for n in range((self.last_day - first).days + 1)]

    def echo(self) -> dict[str, str]:
        """Return the range as a reply states it."""
        return {"from": self.zone.iso(self.start), "to": self.zone.iso(self.end)}


def window_range(window: Window, zone: Zone, now: int) -> Range:
    """Return the whole days of a named window. Weeks start on Monday, and `next_7_days` starts today."""
    today = zone.day(now)
    if window.endswith("_year"):
        year = today.year - (window == "last_year")
        return Range.of_days(date(year, 1, 1), date(year, 12, 31), zone)
    if window.endswith("_month"):
        days_on = {"last_month": -1, "this_month": 0, "next_month": 31}[window]
        first = (today.replace(day=1) + DAY * days_on).replace(day=1)
        return Range.of_days(first, (first + DAY * 31).replace(day=1) - DAY, zone)
    offset, length = {
        "today": (0, 1),
        "tomorrow": (1, 1),
        "yesterday": (-1, 1),
        "next_7_days": (0, 7),
        "this_week": (-today.weekday(), 7),
        "last_week": (-7 - today.weekday(), 7),
        "next_week": (7 - today.weekday(), 7),
        "this_weekend": (5 - today.weekday(), 2),
        "next_weekend": (12 - today.weekday(), 2),
    }[window]
    return Range.of_days(today + DAY * offset, today + DAY * (offset + length - 1), zone)


def window_named(text: str) -> Window | None:
    """Return the window of several days that text such as `last week` names, if it names one."""
    name = text.strip().lower().replace(" ", "_")
    return next((each for each in get_args(Window) if each == name and "_" in name), None)


def days_around(before: int, after: int, zone: Zone, now: int) -> Range:
    """Return the whole days from `before` days ago to `after` days from today."""
    today = zone.day(now)
    return Range.of_days(today - DAY * before, today + DAY * after, zone)


def range_start(text: str, *, name: str, zone: Zone, now: int, past: bool = False) -> int:
    moment = parse_moment(text, name=name, zone=zone, now=now, past=past)
    return zone.midnight(moment.day) if moment.at is None else moment.at


def range_end(
    text: str, *, name: str, zone: Zone, now: int, start: int | None = None, past: bool = False
) -> int:
    """Parse the end of a range, and return it as an exclusive instant. A day is included whole.

    A weekday, or a time alone, is counted from the range's `start` if that is given.
    """
    first_day = None if start is None else zone.day(start)
    moment = parse_moment(
        text, name=name, zone=zone, now=now, own_day=first_day, not_before=first_day, past=past
    )
    return zone.midnight(moment.day + DAY) if moment.at is None else moment.at


def open_range(
    start: tuple[str, str | None], end: tuple[str, str | None], zone: Zone, now: int, *, past: bool = False
) -> tuple[int | None, int | None]:
    """Parse a range whose ends are optional. Each comes as the argument's name and its text.

    Either can be a window, and a window as the start alone is that whole window. In a range about the
    `past`, a weekday or a date with no year is the latest one and not the next.
    """
    (start_name, start_text), (end_name, end_text) = start, end
    first = last = None
    if start_text and (window := window_named(start_text)):
        span = window_range(window, zone, now)
        first, last = span.start, span.end
    elif start_text:
        first = range_start(start_text, name=start_name, zone=zone, now=now, past=past)
    if end_text and (window := window_named(end_text)):
        last = window_range(window, zone, now).end
    elif end_text:
        last = range_end(end_text, name=end_name, zone=zone, now=now, start=first, past=past)
    if first is not None and last is not None and last <= first:
        raise RccError("invalid_datetime", f"{end_name} is not after {start_name}. Swap them.")
    return first, last


def resolve_range(
    window: Window | None, start: str | None, end: str | None, default: Range, now: int
) -> Range:
    """Return the range that `window`, or `from` and `to`, give in the zone of `default`.

    `from` alone runs for as many days as the default does; `to` alone starts where the default does.
    """
    zone = default.zone
    if window is not None:
        if start or end:
            raise RccError("invalid_argument", "Give either window or from/to, not both.")
        return window_range(window, zone, now)
    first = range_start(start, name="from", zone=zone, now=now) if start else default.start
    if end:
        last = range_end(end, name="to", zone=zone, now=now, start=first if start else None)
    else:
        last = zone.midnight(zone.day(first) + (default.last_day - default.first_day) + DAY)
    if last <= first:
        advice = "Swap them, or give a day as to, to include it." if start else "Give from too."
        raise RccError(
            "invalid_datetime",
            f"The range ends ({zone.iso(last)}) no later than it starts ({zone.iso(first)}). {advice}",
        )
    if last - first > timedelta(days=MAX_YEARS * 365.25 + 1).total_seconds():
        raise RccError("invalid_argument", f"A range covers at most {MAX_YEARS} years. Narrow from and to.")
    return Range(first, last, zone)
