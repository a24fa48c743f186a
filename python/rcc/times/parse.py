"""Parses days and times as callers write them. Anything that could mean two things is refused."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from rcc.errors import RccError, quoted
from rcc.times.zones import DAY_SECONDS, UTC, WEEKDAYS, Zone, weekday_name

YEARS = range(1600, 9000)

_RELATIVE_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_UNIT_SECONDS = {"min": 60, "minute": 60, "hour": 3600, "day": DAY_SECONDS, "week": 7 * DAY_SECONDS}
_WEEKDAY = "mon(?:day)?|tue(?:s|sday)?|wed(?:nesday)?|thu(?:rs?|rsday)?|fri(?:day)?|sat(?:urday)?|sun(?:day)?"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = r"""(?: jan(?:uary)? | feb(?:ruary)? | mar(?:ch)? | apr(?:il)? | may | june? | july? | aug(?:ust)?
    | sep(?:t|tember)? | oct(?:ober)? | nov(?:ember)? | dec(?:ember)? )\.?"""
_DAY_OF_MONTH = r"\d\d?(?:st|nd|rd|th)?"
_CLOCK = r"""(?:(?P<noon>noon)
    | (?P<hour>\d\d?) (?::(?P<minute>\d\d) (?::(?P<second>\d\d)(?:[.,]\d{1,9})?)?)?
      (?:\ ?(?P<half>[ap])\.?m\.?)?)"""
_OFFSET = r"z | [+-]\d\d (?:(?:\d\d){1,2} | (?::\d\d){0,2})"
_MOMENT = rf"""(?:
      (?:(?P<check>[a-z]{{3,9}})\.?,?\ )??
      (?: (?P<date>\d{{4}}-\d\d-\d\d|today|tomorrow|yesterday)
        | (?P<month_day>{_DAY_OF_MONTH}\ {_MONTH}|{_MONTH}\ {_DAY_OF_MONTH}) (?:,?\ (?P<year>\d{{4}}))? )
    | (?:(?P<which>this|next|last|on)\ )? (?P<weekday>{_WEEKDAY})\.?
    | (?P<ahead>in\ )? (?P<count>\d{{1,6}}|an?)\ (?P<unit>{"|".join(_UNIT_SECONDS)})s? (?(ahead)|\ ago)
    )?
    (?:(?:^|(?P<iso>t)|,?\ )(?:at\ )? {_CLOCK} \ ?(?P<offset>{_OFFSET})?)?"""
_CLOCK_FIRST = r"(?:at )?(noon|\d\d?:\d\d(?: ?[ap]m)?|\d\d? ?[ap]m),? (?:on )?(.+)"
_LENGTH = r"(?:(\d{1,3}(?:\.\d\d?)?) ?h(?:rs?|ours?)? ?)?(?:(\d{1,5}) ?m(?:ins?|inutes?)?)?"
_SURE_DAYS_AHEAD = 183  # further off, a date with no year may well be the one that has passed
_FLAGS = re.VERBOSE | re.ASCII
_FORMS = "Write 2027-03-18, 2027-03-18T10:00, 18 March, tomorrow 3pm, fri 10:00, now or in 20 minutes."
_SPAN_OR_OFFSET = (
    "can mean a span of time or a UTC offset. "
    "Give the start and the end separately, or write an offset as in 2027-03-18T10:00-05:00."
)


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


def parse_moment(
    text: str,
    *,
    name: str,
    zone: Zone,
    now: int,
    own_day: date | None = None,
    not_before: date | None = None,
    past: bool = False,
) -> Moment:
    """Parse a day or a time, in `zone` unless it has an offset. `name` is the argument's, for messages.

    A time alone is on `own_day`. A weekday, or a date with no year, is the first on or after `not_before`.
    Both default to today. With `past` and no `not_before`, it is the latest one up to today.
    """
    match, today = _match(text), zone.day(now)
    if match is None:
        raise _refuse(name, text, _both_orders(_words(text)) or f"is not a date. {_FORMS}")
    has_clock = bool(match["hour"] or match["noon"])
    if match["unit"] in ("min", "minute", "hour"):
        if has_clock:
            raise _refuse(name, text, "gives two times of day. Give one.")
        at = now - now % 60 + _seconds_ahead(match)
        return Moment(zone.day(at), at)
    day = _day(match, name, text, today, not_before or (None if past else today)) or own_day or today
    if day.year not in YEARS:
        raise _refuse(name, text, f"is outside the years {YEARS[0]} to {YEARS[-1]}.")
    if not has_clock:
        return Moment(day)
    is_iso = (match["date"] or "")[:1].isdigit()
    wall = datetime.combine(day, _time_of_day(match, name, text, is_24_hour=is_iso))
    if match["offset"]:
        offset = _offset_seconds(match["offset"], name, text)
        at = UTC.instant(wall) - offset
        # With the zone's own offset, both readings start at the same time.
        if _reads_as_span(match) and zone.utc_offset(at) != offset:
            raise _refuse(name, text, _SPAN_OR_OFFSET)
        return Moment(day, at, None if match["offset"] == "z" else offset)
    return Moment(day, exact_instant(wall, zone, name=name))


def is_time_alone(text: str) -> bool:
    """Return whether the text is a time of day with no day, such as `9am`."""
    match = _match(text)
    return bool(match and not any(match.group("date", "month_day", "weekday", "unit")))


def is_one_moment(text: str) -> bool:
    """Return whether the text has the form of one day or time. `parse_moment` may still refuse its value."""
    match = _match(text)
    if match is None or _reads_as_span(match):
        return False
    return not match["check"] or weekday_number(match["check"]) is not None


def minutes_in(text: str) -> int | None:
    """Return the minutes in a length such as `45m`, `1h30m` or `1.5 hours`, or None for other text."""
    match = re.fullmatch(_LENGTH, _words(text), re.ASCII)
    if match is None or not any(match.groups()):
        return None
    return round(float(match[1] or 0) * 60) + int(match[2] or 0)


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
    """Parse a time of day such as `17:30` or `5:30 pm`."""
    match = re.fullmatch(_CLOCK, _words(text), _FLAGS)
    if match is None or match["second"]:
        raise _refuse(name, text, "is not a time of day. Write it as 09:00, 17:30 or 5:30 pm.")
    return _time_of_day(match, name, text, is_24_hour=True)


def _words(text: str) -> str:
    return " ".join(text[:80].lower().split())


def _match(text: str) -> re.Match[str] | None:
    words = _words(text)
    if not words or len(text) >= 80:
        return None
    if match := re.fullmatch(_MOMENT, "in 0 min" if words == "now" else words, _FLAGS):
        return match
    clock_first = re.fullmatch(_CLOCK_FIRST, words, re.ASCII)
    return clock_first and re.fullmatch(_MOMENT, f"{clock_first[2]} {clock_first[1]}", _FLAGS)


def _reads_as_span(match: re.Match[str]) -> bool:
    """Return whether the offset is one that a person would take for an end, as in `fri 10:00-11:00`."""
    is_timestamp = match["iso"] or match["second"]
    return not is_timestamp and bool(re.fullmatch(r"-\d\d(:\d\d)?", match["offset"] or ""))


def _day(match: re.Match[str], name: str, text: str, today: date, not_before: date | None) -> date | None:
    """Return the day that was written, or None for a time alone. With no `not_before`, it looks back."""
    if match["unit"]:
        ordinal = today.toordinal() + _seconds_ahead(match) // DAY_SECONDS
        return date.fromordinal(max(1, min(ordinal, date.max.toordinal())))
    if match["weekday"]:
        wanted = weekday_number(match["weekday"]) or 0
        if match["which"] == "next":
            first = today + timedelta((wanted - today.weekday() - 1) % 7 + 1)
        elif match["which"] == "last":
            first = today - timedelta((today.weekday() - wanted - 1) % 7 + 8)
        else:
            first = not_before or today - timedelta(6)
            return first + timedelta((wanted - first.weekday()) % 7)
        raise _refuse(name, text, f"can mean {first} or {first + timedelta(7)}. Write the one that is meant.")
    if not (written := match["date"] or match["month_day"]):
        return None
    try:
        if match["month_day"]:
            day = _day_by_month_name(match, name, text, today, not_before)
        elif written in _RELATIVE_DAYS:
            day = today + timedelta(_RELATIVE_DAYS[written])
        else:
            day = date.fromisoformat(written)
    except ValueError:
        raise _refuse(name, text, "is not a day in the calendar. Check the month and the day.") from None
    if match["check"] and weekday_number(match["check"]) != day.weekday():
        raise _refuse(
            name, text, f"has the wrong weekday: {day} is a {weekday_name(day)}. Check which is meant."
        )
    return day


def _day_by_month_name(
    match: re.Match[str], name: str, text: str, today: date, not_before: date | None
) -> date:
    """Return a day written as `18 March` or `Thu Mar 18, 2027`. Raises ValueError if there is no such day."""
    written = match["month_day"]
    month = next(number for number, each in enumerate(_MONTHS, 1) if each in written)
    day = int(re.sub(r"\D", "", written))
    if match["year"]:
        return date(int(match["year"]), month, day)
    first = not_before or today + timedelta(1)
    days = []
    for year in range(first.year - 8, first.year + 9):  # leap days can be eight years apart
        with suppress(ValueError):
            days.append(date(year, month, day))
    behind, ahead = max(each for each in days if each < first), min(each for each in days if each >= first)
    if not_before is None:
        return behind
    weekday = weekday_number(match["check"] or "")
    if (ahead - first).days <= _SURE_DAYS_AHEAD or weekday == ahead.weekday():
        return ahead
    if weekday == behind.weekday():
        return behind
    raise _refuse(name, text, f"can mean {behind} or {ahead}. Write the one that is meant.")


def _seconds_ahead(match: re.Match[str]) -> int:
    seconds = (int(match["count"]) if match["count"].isdigit() else 1) * _UNIT_SECONDS[match["unit"]]
    return seconds if match["ahead"] else -seconds


def _time_of_day(match: re.Match[str], name: str, text: str, *, is_24_hour: bool) -> time:
    """Return the time that was written. Unless `is_24_hour`, `3:30` is refused, as it can mean 15:30."""
    if match["noon"]:
        return time(12)
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    if minute > 59 or second > 59 or hour not in (range(1, 13) if match["half"] else range(24)):
        raise _refuse(name, text, "has no such time of day. Use 00:00 to 23:59, or 12am to 11:59pm.")
    if match["half"]:
        return time(hour % 12 + (12 if match["half"] == "p" else 0), minute, second)
    if match["minute"] is None and not 1 <= hour <= 11:
        raise _refuse(name, text, f"is not a date. {_FORMS}")
    if match["minute"] is None or (not is_24_hour and match["hour"] in "1234567" and len(match["hour"]) == 1):
        either = f"{hour:02}:{minute:02} or {hour + 12}:{minute:02}"
        raise _refuse(name, text, f"can mean {either}. Write the one that is meant.")
    return time(hour, minute, second)


def _both_orders(words: str) -> str | None:
    """Return the reason to refuse a date such as 03/04/2027, if its day and month can be read either way."""
    match = re.match(r"(\d\d?)[/.-](\d\d?)[/.-](\d{4})\b", words, re.ASCII)
    if match and match[1] != match[2] and all(1 <= int(match[n]) <= 12 for n in (1, 2)):
        one, other = (f"{int(match[n]):02}" for n in (1, 2))
        return f"can mean {match[3]}-{one}-{other} or {match[3]}-{other}-{one}. Write the one that is meant."
    return None


def _offset_seconds(written: str, name: str, text: str) -> int:
    if written == "z":
        return 0
    digits = written[1:].replace(":", "")
    hours, minutes, seconds = (int(digits[at : at + 2] or 0) for at in (0, 2, 4))
    if hours > 18 or minutes > 59 or seconds > 59:
        raise _refuse(name, text, "has no such UTC offset. If that is its end, give it separately.")
    return (hours * 3600 + minutes * 60 + seconds) * (-1 if written[0] == "-" else 1)
