"""Copies an item from one file into another, so that its times mean the same there."""

from itertools import count

from rcc.ics.dates import MEANT_ZONE, zone_and_text
from rcc.ics.document import ZONED_PROPERTIES, Document, IcsItem
from rcc.ics.syntax import Component, Property
from rcc.ics.text import read_text, write_text
from rcc.ics.zones import well_known_zone


def copy_item(item: IcsItem, target: Document, uid: str) -> IcsItem:
    """Add a copy of the item to `target`, under this UID, and return the copy."""
    renamed = {tzid: _bring_zone(item, tzid, target) for tzid in dict.fromkeys(item.tzids()) if tzid}
    components = [each.copy() for each in item.components]
    for component in components:
        if read_text(component, "UID") != uid:
            write_text(component, "UID", uid)
        for name in ZONED_PROPERTIES:
            if lines := component.all(name):
                component.properties[name] = [_rezoned(line, item, renamed) for line in lines]
    target.calendars[0].children += components
    return IcsItem(target, item.kind, uid, components)


def _bring_zone(item: IcsItem, tzid: str, target: Document) -> str:
    """Copy a zone that only its VTIMEZONE describes, and return its TZID in `target`.

    Outlook gives one name to many such zones. A well-known zone is defined when `target` is rendered.
    """
    definition = item.codec.definitions.get(tzid)
    if definition is None or well_known_zone(tzid):
        return tzid
    names = (tzid if number == 1 else f"{tzid} {number}" for number in count(1))
    present = target.codec.definitions
    name = next(each for each in names if each not in present or _rules(present[each]) == _rules(definition))
    if name not in present:
        present[name] = definition.copy()
        write_text(present[name], "TZID", name)
        target.calendars[0].children.insert(0, present[name])
    return name


def _rules(definition: Component) -> list[list[str]]:
    return [list(each.lines()) for each in definition.children]


def _rezoned(line: Property, item: IcsItem, renamed: dict[str, str]) -> Property:
    """Return a date's line with its zone's new TZID, or with the zone that X-WR-TIMEZONE gave it."""
    tzid, text = zone_and_text(line, line.value)
    if tzid:
        name = renamed[tzid]
        return line if name == tzid else Property(line.name, f'{line.without("TZID")};TZID="{name}"', text)
    file_zone, first = item.codec.file_zone, text.replace("/", ",").partition(",")[0]
    is_floating = "T" in first and not first.endswith("Z") and line.parameter("VALUE").upper() != "DATE"
    if file_zone and is_floating and not line.parameter(MEANT_ZONE):
        return line._replace(parameters=f"{line.parameters};TZID={file_zone}")
    return line
