"""Reads a file strictly, for an import. The first fault in it is reported with its line."""

import re
from collections.abc import Iterator
from itertools import islice

from rcc.errors import quoted
from rcc.ics.dates import DateCodec, read_duration, zone_and_text
from rcc.ics.document import ZONED_PROPERTIES, Document, IcsItem
from rcc.ics.failures import Malformed, TooLarge, Unreadable, Unsupported
from rcc.ics.read_series import read_series
from rcc.ics.recurrence import read_rule, slow_rules
from rcc.ics.reminders import read_reminder
from rcc.ics.syntax import Component, Property, content_lines
from rcc.times.zones import Zone

_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*BEGIN[ \t]*:[ \t]*VCALENDAR", re.IGNORECASE)
_UNDECODED = re.compile("[\udc80-\udcff]")


def read_strictly(data: bytes, local: Zone) -> tuple[Document, list[tuple[IcsItem, str]]]:
    """Return the parsed file and its items, each with the reason why rcc cannot work it out, if any.

    Raises Malformed or TooLarge. The message quotes nothing from a file that is not a calendar.
    """
    if not _OPENING.match(data):
        raise Malformed("it does not begin with BEGIN:VCALENDAR, so it is not a calendar in UTF-8", 0)
    slow_rules.begin_request()
    try:
        document = Document.parse(data, local)
    except (Malformed, TooLarge):
        raise
    except Unreadable as reason:
        lines = enumerate(content_lines(data, errors="surrogateescape"))
        faults = (n for n, line in lines if _UNDECODED.search(line.text) or line.text == "VERSION:1.0")
        raise Malformed(str(reason), next(faults, 0)) from None
    for misplaced in document.misplaced():
        raise Malformed("it has an item inside another component", misplaced.position)
    for component in (each for calendar in document.calendars for each in _with_children(calendar)):
        for line in component.all(""):
            raise Malformed(f"{quoted(line.value, 30)} is not a property", _position(data, component, line))
    return document, [(item, _check_item(data, item)) for item in document.items()]


def _with_children(component: Component) -> Iterator[Component]:
    yield component
    for child in component.children:
        yield from _with_children(child)


def _check_item(data: bytes, item: IcsItem) -> str:
    """Return why rcc cannot work out a valid item, if so. Raises Malformed for a broken one."""
    warnings: list[str] = []
    try:
        if item.kind == "event":
            read_series(item, warnings).bounds()
        else:
            read_reminder(item)
    except Unsupported as reason:
        return str(reason)
    except (ValueError, OverflowError) as reason:
        _check_lines(data, item)
        why = str(reason) if isinstance(reason, Unreadable) else "its dates or time zone are not valid"
        raise Malformed(why, item.components[0].position) from None
    if item.codec.guessed:
        _check_lines(data, item)
    return next(iter(warnings), "")


def _check_lines(data: bytes, item: IcsItem) -> None:
    for component in item.components:
        for line in (line for lines in component.properties.values() for line in lines):
            try:
                _check_line(line, item.codec)
            except (ValueError, OverflowError) as reason:
                raise Malformed(str(reason), _position(data, component, line)) from None


def _check_line(line: Property, codec: DateCodec) -> None:
    if not line.value.strip():
        return
    if line.name == "RRULE":
        read_rule(line.value)
    elif line.name == "DURATION":
        read_duration(line.value)
    elif line.name in ZONED_PROPERTIES:
        alone = Component("")
        alone.add(line)
        list(codec.read_all(alone, line.name))
        if (tzid := zone_and_text(line, line.value)[0]) in codec.guessed:
            raise Unreadable(f"its time zone {quoted(tzid)} is neither known nor defined in the file")


def _position(data: bytes, component: Component, line: Property) -> int:
    later = islice(enumerate(content_lines(data)), component.position, None)
    return next((position for position, each in later if each == line), component.position)
