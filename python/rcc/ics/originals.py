"""Compares an item with an earlier copy of itself, its *original*, and puts that copy back."""

from collections.abc import Iterable, Iterator
from hashlib import blake2b

from rcc.ics.document import IcsItem, latest_revision
from rcc.ics.read_series import overrides_by_slot, read_series, series_start
from rcc.ics.syntax import Component, Property, parse

# These say which item and revision a component is, and not what it holds. A sync can change or add them.
_STAMPS = ("DTSTAMP", "LAST-MODIFIED", "SEQUENCE", "CREATED", "UID")
# Every property that rcc writes. It only ever copies any other.
_WRITTEN = frozenset(
    """ACTION COMPLETED DESCRIPTION DTEND DTSTART DUE DURATION EXDATE GEO LOCATION PERCENT-COMPLETE PRIORITY
    RDATE RECURRENCE-ID RRULE STATUS SUMMARY TRANSP TRIGGER URL X-APPLE-PROXIMITY X-APPLE-STRUCTURED-LOCATION
    X-MICROSOFT-CDO-BUSYSTATUS""".split()  # noqa: SIM905 (a list would take a line for each)
).union(_STAMPS)


def content_digest(components: Iterable[Component]) -> str:
    """Return a digest of all that these components hold, apart from their stamps and the order of things."""

    def parts(component: Component) -> list[object]:
        lines = (
            (name, sorted(line.parameters.split(";")), line.value)
            for name, lines in component.properties.items()
            if name not in _STAMPS
            for line in lines
        )
        return [component.name, sorted(lines), content_digest(component.children)]

    return blake2b(ascii(sorted(map(parts, components))).encode(), digest_size=16).hexdigest()


def components_at(item: IcsItem, slot: str | None) -> list[Component]:
    """Return an occurrence's own components, of which a plain one has none, or with no slot the item's."""
    return item.components if slot is None else overrides_by_slot(item, series_start(item)).get(slot, [])


def foreign_lines(text: str) -> set[Property]:
    """Return the properties of an item's text that rcc never writes."""
    items = (child for calendar in parse(text.encode()) for child in calendar.children)
    lines = _lines(item for item in items if item.name != "VTIMEZONE")
    return {line for line in lines if line.name not in _WRITTEN}


def has_foreign_lines(text: str, originals: Iterable[str]) -> bool:
    """Return whether `text` has a property that rcc neither writes nor could have copied from `originals`."""
    return bool(foreign_lines(text).difference(*map(foreign_lines, originals)))


def put_back(item: IcsItem, original: IcsItem, slot: str | None) -> None:
    """Make the item, or its occurrence at `slot`, as it is in `original`. The rest of its file stays.

    Stamps move forward, or a sync would take the result for an old revision and discard it.
    """
    current, restored = components_at(item, slot), []
    by_id = _by_recurrence_id(current)
    sequence = max(each.number("SEQUENCE") for each in item.components)
    for recurrence_id, revisions in _by_recurrence_id(components_at(original, slot)).items():
        present = by_id.get(recurrence_id, [])
        if content_digest(present) == content_digest(revisions):
            restored += present
            continue
        latest = latest_revision(revisions) or revisions[0]
        latest.set("SEQUENCE", str(max(sequence, latest.number("SEQUENCE"))))
        if (newer := latest_revision(present)) and (stamp := newer.get("LAST-MODIFIED")):
            latest.put(stamp)
        item.mark_changed(latest)
        restored += revisions
    _replace(item, current, restored)
    master = latest_revision(item.masters)
    uncancelled = slot is not None and _uncancel(item, original, slot)
    if master and (uncancelled or len(restored) != len(current)):
        item.mark_changed(master)
    if content_digest(item.components) == content_digest(original.components):
        _put_back_zones(item, original)


def _lines(components: Iterable[Component]) -> Iterator[Property]:
    for component in components:
        yield from (line for lines in component.properties.values() for line in lines)
        yield from _lines(component.children)


def _by_recurrence_id(components: Iterable[Component]) -> dict[str, list[Component]]:
    found: dict[str, list[Component]] = {}
    for each in components:
        found.setdefault(each.value("RECURRENCE-ID"), []).append(each)
    return found


def _parent(item: IcsItem) -> Component:
    return next(each for each in item.document.calendars if item.components[0] in each.children)


def _replace(item: IcsItem, old: list[Component], new: list[Component]) -> None:
    """Put the `new` components where the first of the `old` is, or else after the rest of the item."""
    parent = _parent(item)
    places = {child: place for place, child in enumerate(parent.children)}
    after_item = max(places.get(each, 0) for each in item.components) + 1
    place = min((places[each] for each in old if each in places), default=after_item)
    item.drop(old)
    parent.children[place:place] = new
    item.components += new


def _uncancel(item: IcsItem, original: IcsItem, slot: str) -> bool:
    """Take the slot out of the EXDATEs, if it was not among the original's. Return whether any changed."""
    master, start = latest_revision(item.masters), series_start(item)
    if master is None or slot in read_series(original).cancelled:
        return False
    old, kept = list(master.all("EXDATE")), []
    for line in old:
        values = [
            value
            for value in line.value.split(",")
            if not value.strip() or start.slot_of(item.codec.parse(line._replace(value=value))) != slot
        ]
        kept += [line._replace(value=",".join(values))] if values else []
    master.properties["EXDATE"] = kept
    return kept != old


def _put_back_zones(item: IcsItem, original: IcsItem) -> None:
    """Undo what saves did to the VTIMEZONEs, except those that another item of the file uses."""
    own = set(item.components)
    others = _lines(each for each in item.document.contents() if each not in own)
    in_use = {line.parameter("TZID") for line in others if line.parameters}
    present, wanted = item.codec.definitions, original.codec.definitions
    for tzid in sorted((present.keys() | wanted.keys()) - in_use):
        now, then = present.get(tzid), wanted.get(tzid)
        if now and then and list(now.lines()) == list(then.lines()):
            continue
        for calendar in item.document.calendars:
            calendar.children = [each for each in calendar.children if each is not now]
        if then:
            _parent(item).children.insert(0, then)
