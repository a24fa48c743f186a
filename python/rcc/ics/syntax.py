"""Parses and renders iCalendar's components and content lines.

Values stay as they were written until someone asks, so that an edit changes only its own lines. `icalendar`
would write every value anew, and turns the `\\N` of `C:\\New` into a line break.
"""

import re
from array import array
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from sys import intern
from typing import NamedTuple

from rcc.errors import quoted
from rcc.ics.failures import Malformed, TooLarge, Unreadable

CRLF = b"\r\n"

# These bound a parse's memory and time, which a file's size alone does not.
_MAX_DEPTH, _MAX_LINES, _MAX_COMPONENTS, _MAX_LISTED_DATES = 20, 1_500_000, 200_000, 500_000
_LINE_BYTES = 75

_BREAKS = re.compile(rb"[\r\n]{2,}|\r")
_LINE_ENDING = re.compile(rb"\r*+\n|\r")
_PHYSICAL_LINE = re.compile(rb"([^\r\n]*+)(?:\r*+\n|\r|$)")
_LINE = re.compile(r'([\w.-]++)[ \t]*+((?:;(?:[^":]++|"[^"]*+")*+)?):(.*)', re.ASCII)
_PARAMETER = re.compile(r';\s*+([\w-]++)\s*+=((?:[^";]++|"[^"]*+")*+)')

# Parameters that say how to read a value, or hold a copy of it, and so must not outlast it.
_ABOUT_THE_VALUE = ("VALUE", "TZID", "RELATED", "ENCODING", "CHARSET", "ALTREP", "X-RCC-EXACT")


class Property(NamedTuple):
    """One content line. `parameters` is verbatim, with its leading `;`. A malformed line has no `name`."""

    name: str
    parameters: str
    value: str

    @property
    def text(self) -> str:
        return f"{self.name}{self.parameters}:{self.value}" if self.name else self.value

    def parameter(self, name: str) -> str:
        for key, value in _PARAMETER.findall(self.parameters):
            if key.upper() == name:
                return str(value).strip().strip('"')
        return ""

    def without(self, *names: str) -> str:
        """Return the parameter text without these parameters."""
        return _PARAMETER.sub(lambda each: "" if each[1].upper() in names else each[0], self.parameters)


class Component:
    """A BEGIN to END block, with its properties and the components inside it."""

    __slots__ = ("children", "name", "position", "properties")

    def __init__(self, name: str, **values: str) -> None:
        self.name = name
        self.properties = {key: [Property(key, "", value)] for key, value in values.items()}
        self.children: list[Component] = []
        self.position = 0  # if it was parsed: how many content lines come before its BEGIN

    def all(self, name: str) -> Sequence[Property]:
        return self.properties.get(name, ())

    def get(self, name: str) -> Property | None:
        found = self.properties.get(name)
        return found[0] if found else None

    def value(self, name: str) -> str:
        found = self.properties.get(name)
        return found[0].value.strip() if found else ""

    def keyword(self, name: str) -> str:
        return self.value(name).upper()

    def number(self, name: str) -> int:
        value = self.value(name)
        return int(value) if value.isdecimal() and len(value) < 19 else 0

    def add(self, line: Property) -> None:
        self.properties.setdefault(line.name, []).append(line)

    def put(self, line: Property) -> None:
        """Replace every property of this name with `line`, keeping parameters such as LANGUAGE."""
        if (old := self.get(line.name)) and old.parameters:
            own = (key.upper() for key, _ in _PARAMETER.findall(line.parameters))
            line = line._replace(parameters=old.without(*_ABOUT_THE_VALUE, *own) + line.parameters)
        self.properties[line.name] = [line]

    def set(self, name: str, value: str) -> None:
        self.put(Property(name, "", value))

    def remove(self, *names: str) -> None:
        for name in names:
            self.properties.pop(name, None)

    def copy(self) -> "Component":
        clone = Component(self.name)
        clone.properties = {name: list(lines) for name, lines in self.properties.items()}
        clone.children = [child.copy() for child in self.children]
        return clone

    def lines(self) -> Iterator[str]:
        yield f"BEGIN:{self.name}"
        for lines in self.properties.values():
            yield from (line.text for line in lines)
        for child in self.children:
            yield from child.lines()
        yield f"END:{self.name}"


def parse(data: bytes) -> list[Component]:
    """Return the file's VCALENDARs, or raise Unreadable."""
    top = Component("")
    stack, components, dates = [top], 0, 0
    for position, line in enumerate(content_lines(data)):
        current = stack[-1]
        if current is top and (line.name, line.value.strip().upper()) != ("BEGIN", "VCALENDAR"):
            raise Malformed(f"it has {quoted(line.text, 20)} where BEGIN:VCALENDAR belongs", position)
        if line.name == "BEGIN":
            if len(stack) > _MAX_DEPTH:
                raise Malformed(f"its components nest more than {_MAX_DEPTH} deep", position)
            if (components := components + 1) > _MAX_COMPONENTS:
                raise TooLarge(_MAX_COMPONENTS, "components")
            stack.append(Component(line.value.strip().upper()))
            stack[-1].position = position
            current.children.append(stack[-1])
        elif line.name != "END":
            if (
                line.name in ("EXDATE", "RDATE")
                and (dates := dates + line.value.count(",")) > _MAX_LISTED_DATES
            ):
                raise TooLarge(_MAX_LISTED_DATES, "listed dates")
            current.add(line)
        elif line.value.strip().upper() == current.name:
            stack.pop()
        else:
            expected = quoted(f"END:{current.name}")
            raise Malformed(f"it has {quoted(line.text, 30)} where {expected} belongs", position)
    if len(stack) > 1:
        raise Malformed(f"it is cut short, with no {quoted('END:' + stack[-1].name)}", stack[-1].position)
    if not top.children:
        raise Unreadable("it is empty")
    return top.children


def content_lines(data: bytes, errors: str = "strict") -> Iterator[Property]:
    """Yield the file's unfolded lines. `errors` is as in `bytes.decode`."""
    if max(data.count(b"\n"), data.count(b"\r")) > _MAX_LINES:
        raise TooLarge(_MAX_LINES, "lines")
    # Bytes are unfolded first, as many programs fold in the middle of a character.
    data = data.replace(b"\r\n", b"\n")
    if b"\r" in data or b"\n\n" in data:
        data = _BREAKS.sub(b"\n", data)
    try:
        text = data.replace(b"\n ", b"").replace(b"\n\t", b"").decode("utf-8-sig", errors)
    except UnicodeDecodeError:
        raise Unreadable("it is not UTF-8 text. Save it again as UTF-8") from None
    # Names and parameters recur, so sharing them, and holding no list of lines, halves the memory.
    for found in re.finditer(".+", text.strip()):
        match = _LINE.match(found[0])
        yield (
            Property(intern(match[1].upper()), intern(match[2]), match[3])
            if match
            else Property("", "", found[0])
        )


def line_numbers(data: bytes) -> Sequence[int]:
    """Return, for each content line, the number that an editor shows beside its start."""
    numbers = array("I")
    for number, line in enumerate(_PHYSICAL_LINE.finditer(data.removeprefix(BOM_UTF8)), 1):
        if line[1].strip() and not (numbers and line[1][:1] in b" \t"):
            numbers.append(number)
    return numbers


def line_ending(data: bytes) -> bytes:
    """Return the ending of the file's first line: CRLF, LF or CR."""
    match = _LINE_ENDING.search(data)
    return match[0][-2:] if match else CRLF


def render(calendars: Sequence[Component], ending: bytes = CRLF) -> bytes:
    return b"".join(_folded(line.encode(), ending) for calendar in calendars for line in calendar.lines())


def _folded(line: bytes, ending: bytes) -> bytes:
    pieces = []
    start, end = 0, _LINE_BYTES
    while end < len(line):
        while line[end] & 0xC0 == 0x80:  # inside a character
            end -= 1
        pieces.append(line[start:end])
        start, end = end, end + _LINE_BYTES - 1
    return (ending + b" ").join([*pieces, line[start:]]) + ending
