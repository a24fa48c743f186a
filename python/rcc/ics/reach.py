"""Estimates what text that cannot be read could hold, so that other dates are not in doubt."""

import re
from collections.abc import Iterable
from datetime import timedelta

from rcc.ics.dates import DateCodec, read_duration
from rcc.ics.document import COMPONENT_NAMES
from rcc.ics.failures import TooLarge
from rcc.ics.recurrence import read_rule
from rcc.ics.series import FIRST_INSTANT, LAST_INSTANT
from rcc.ics.syntax import Component, Property
from rcc.times.intervals import Interval
from rcc.times.zones import DAY, Zone
from rcc.wire.records import Kind

ANY_TIME: Interval = (FIRST_INSTANT, LAST_INSTANT)

_MAX_DATES = 50_000
_UNTIL = re.compile(r"UNTIL=(\d{8}(?:T\d{6}Z?)?)", re.I)
_MOST_DAYS = {"WEEKLY": 7, "MONTHLY": 62, "YEARLY": 8 * 366}  # the 31st, and 29 February, skip periods
_DATE_LINE = re.compile(r"\s*(DTSTART|DTEND|DURATION|RRULE|RDATE|RECURRENCE-ID)", re.I)


def whole_days(start: int, end: int, zone: Zone) -> Interval:
    """Return the days that an event touches, from midnight to midnight."""
    first, last = (min(max(each, FIRST_INSTANT), LAST_INSTANT) for each in (start, max(start, end - 1)))
    return zone.midnight(zone.day(first)), zone.midnight(zone.day(last) + DAY)


def has_broken_dates(component: Component) -> bool:
    """Return whether a line that is not a property looks as if it says when the item is."""
    return any(_DATE_LINE.match(line.value) for line in component.all(""))


def loose_items(lines: Iterable[Property]) -> tuple[set[Kind], list[Component]]:
    """Return the kinds of item that a broken file has, and its events. Raises TooLarge."""
    kinds: set[Kind] = set()
    events: list[Component] = []
    inside, dates = "", 0
    for line in lines:
        name = line.value.strip().upper() if line.name in ("BEGIN", "END") else ""
        if name in ("VTIMEZONE", "VJOURNAL", *COMPONENT_NAMES.values()):
            inside = name if line.name == "BEGIN" else ""
            kinds.update(kind for kind, each in COMPONENT_NAMES.items() if each == name)
            events += [Component(name)] * (inside == "VEVENT")
        elif line.name == "DTSTART" and not inside:  # an event whose BEGIN is lost
            inside = "VEVENT"
            kinds.add("event")
            events.append(Component(inside))
        dates += 1 + line.value.count(",") if _DATE_LINE.match(line.name) else 0
        if dates + len(events) > _MAX_DATES:
            raise TooLarge(_MAX_DATES, "dates")
        if inside == "VEVENT" and _DATE_LINE.match(line.text):
            events[-1].add(line)
    return kinds, events


def possible_days(event: Component, codec: DateCodec) -> Interval:
    """Return the local days between which every occurrence of a VEVENT lies, however it is read."""
    try:
        names = ("DTSTART", "DTEND", "RECURRENCE-ID", "RDATE")
        dates = [each for name in names for each in codec.read_all(event, name)]
        instants = [value.instant + (own.seconds if own else 0) for value, own in dates]
        first = min(value.instant for value, _ in dates)
    except (ValueError, OverflowError):
        return ANY_TIME
    if has_broken_dates(event) or not event.get("DTSTART"):
        return ANY_TIME
    try:
        last = max(instants) + max(
            (read_duration(each.value).seconds for each in event.all("DURATION")), default=0
        )
        last += max((_rule_length(each.value, first, codec) for each in event.all("RRULE")), default=0)
    except (ValueError, OverflowError):
        last = LAST_INSTANT
    if any(each.parameter("RANGE") for each in event.all("RECURRENCE-ID")):
        last = LAST_INSTANT
    return whole_days(first, last, codec.local)


def _rule_length(text: str, first: int, codec: DateCodec) -> int:
    """Return the most seconds from a rule's first occurrence to its last. Raises ValueError if unknown."""
    if until := _UNTIL.search(text):
        last = codec.parse(Property("UNTIL", "", until[1])).instant
        return max(0, whole_days(last, last, codec.local)[1] - first)
    rule = read_rule(text)
    if not rule.count or ";BY" in f";{text.upper()}":
        raise ValueError
    return int(timedelta(_MOST_DAYS.get(rule.frequency, 1) * rule.interval * rule.count).total_seconds())
