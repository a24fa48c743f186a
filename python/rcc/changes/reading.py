"""Reads items from the store for a look, loading details only for those that are new or have a new stamp."""

from collections.abc import Sequence
from dataclasses import dataclass

from rcc.changes.snapshot import ItemState, Occurrence, WatchedItem
from rcc.planning.gather import MAX_EVENTS, too_many_events
from rcc.replies.rows import slot_of
from rcc.replies.sizes import shorten
from rcc.state.digests import digest_of
from rcc.store.context import Context
from rcc.store.ids import identity_of
from rcc.store.lookup import read_item
from rcc.times.intervals import Interval
from rcc.wire.calls import FindByExternalId, ScanEvents, ScanReminders
from rcc.wire.records import ALL_PARTS, Event, Item, Kind, Part, Reminder

_DETAILS = tuple(part for part in ALL_PARTS if part != "extras")  # a snapshot does not keep those

_TEXT_LENGTH = 200


@dataclass(slots=True)
class Scanned:
    """Holds the events in the watched range, or the watched reminders, and what could not be read."""

    items: dict[str, list[Item]]  # each item's occurrences, by its native id
    short_ids: dict[str, str]  # likewise
    _faults: dict[str, frozenset[str]]

    def faults_of(self, calendar_id: str) -> frozenset[str]:
        """Return a digest of each `unreadable` warning about the calendar with this native id."""
        return self._faults.get(calendar_id, frozenset())


def scan(ctx: Context, kind: Kind, span: Interval, *, with_details: bool) -> Scanned:
    """Scan every visible calendar. If there are faults, scan each again alone, to learn whose they are.

    `span` is when the events occur, or when the reminders that are not open were completed.
    """
    ids, parts = ctx.calendars.select(kind, None), _DETAILS if with_details else ()
    with ctx.own_warnings() as warnings:
        items = _scan(ctx, kind, ids, span, parts)
    faults = {}
    if warnings:
        items = []
        for id in ids:
            with ctx.own_warnings():
                items += _scan(ctx, kind, (id,), span, parts)
                faults[id] = frozenset(digest_of(each.message)[:8] for each in ctx.unreadable_warnings())
        for notice in warnings:
            ctx.warn(notice.code, notice.message)
    by_id: dict[str, list[Item]] = {}
    for item in items:
        by_id.setdefault(item.id, []).append(item)
    issued = ctx.ids.issue(identity_of(records[0]) for records in by_id.values())
    return Scanned(by_id, {id: each.id for id, each in issued.items()}, faults)


def _scan(
    ctx: Context, kind: Kind, ids: tuple[str, ...], span: Interval, parts: tuple[Part, ...]
) -> list[Item]:
    if kind == "reminder":
        still_open = ScanReminders(calendar_ids=ids, completed=False, parts=parts)
        completed = ScanReminders(calendar_ids=ids, completed=True, completed_in=span, parts=parts)
        # One that is completed between the two scans is in both.
        return [
            *{
                each.id: each for scan in (still_open, completed) for each in ctx.call_helper(scan).items
            }.values()
        ]
    page = ctx.call_helper(
        ScanEvents(calendar_ids=ids, start=span[0], end=span[1], parts=parts, limit=MAX_EVENTS)
    )
    if page.has_more:
        raise too_many_events()
    return [*page.items]


def get(ctx: Context, kind: Kind, native_id: str, slot: str | None = None) -> Item | None:
    """Return an item or an occurrence with its details, or None if it is gone or in a hidden calendar."""
    item = read_item(ctx, kind, native_id, slot)
    return item if item and ctx.calendars.get(item.calendar_id) else None


def find_elsewhere(ctx: Context, item: WatchedItem, taken: set[str]) -> Item | None:
    """Look up an item that the scan lacks, following a sync or a move. `taken` are others' native ids."""
    with ctx.own_warnings():  # the scan has reported the faults that matter
        found = None if item.native_id in taken else get(ctx, item.kind, item.native_id)
        if found or not item.external_id:
            return found
        copies = ctx.call_helper(FindByExternalId(kind=item.kind, external_id=item.external_id))
        calendar = ctx.calendars.with_id(item.state.calendar)
        for copy in sorted(copies, key=lambda each: not calendar or each.calendar_id != calendar.id):
            if copy.id not in taken and ctx.calendars.get(copy.calendar_id):
                return get(ctx, item.kind, copy.id)
    return None


def occurrence_of(item: Item, known: Occurrence | None = None) -> Occurrence:
    """Reduce a record to what the snapshot keeps. It must have its details, unless `known` has."""
    title = shorten(item.title, _TEXT_LENGTH)
    details, rule = (known.details, known.item.rule) if known else (_details(item), item.rule)
    if isinstance(item, Event):
        event = Event(
            id="",
            calendar_id="",
            title=title,
            modified=item.modified,
            rule=rule,
            location=shorten(item.location or "", _TEXT_LENGTH) or None,
            timing=item.timing,
            slot=item.slot,
            detached=item.detached,
            status=item.status,
        )
        return Occurrence(event=event, details=details)
    assert isinstance(item, Reminder)
    reminder = Reminder(
        id="",
        calendar_id="",
        title=title,
        modified=item.modified,
        rule=rule,
        due=item.due,
        priority=item.priority,
        completed=item.completed,
        repeats=item.repeats,
    )
    return Occurrence(reminder=reminder, details=details)


def _details(item: Item) -> dict[str, str]:
    """Digest the fields that rows lack. A guest's answer is theirs to change, so it is left out."""
    values: dict[str, object] = {
        "notes": item.notes,
        "url": item.url,
        "alarms": sorted({(each.at or 0, each.offset or 0) for each in item.alarms}),
    }
    if isinstance(item, Event):
        values["attendees"] = sorted({each.email or each.name or "" for each in item.attendees})
        values["availability"] = item.availability != "busy" and item.availability
    elif isinstance(item, Reminder):
        values |= {"location": item.location, "place_alarm": item.place}
    return {name: digest_of(value)[:8] for name, value in values.items() if value}


class DetailCache:
    """Remembers one item's details by stamp. All the plain occurrences of a series share theirs."""

    def __init__(self, state: ItemState | None) -> None:
        self._known = {self._key(each.item): each for each in (state.occurrences.values() if state else ())}

    def lacks(self, items: Sequence[Item]) -> int:
        """Count the lookups that these occurrences would need."""
        return len({self._key(each) for each in items} - self._known.keys())

    def occurrence(self, ctx: Context, kind: Kind, item: Item, *, has_details: bool) -> Occurrence:
        """Return what the snapshot keeps of a scanned record, looking up its details if they are needed."""
        key = self._key(item)
        if key not in self._known:
            whole = item if has_details else get(ctx, kind, item.id, slot_of(item))
            self._known[key] = occurrence_of(whole or item)
        return occurrence_of(item, self._known[key])

    @staticmethod
    def _key(item: Item) -> tuple[float | None, str | None]:
        return item.modified, item.slot if isinstance(item, Event) and item.detached else None
