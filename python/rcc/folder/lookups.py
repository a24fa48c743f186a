"""Answers the calls that read one item."""

from contextlib import suppress
from functools import lru_cache

from msgspec.structs import replace

from rcc.folder import disk
from rcc.folder.collection import Collection
from rcc.folder.entries import IndexEntry
from rcc.folder.scans import occurrences
from rcc.folder.store import Vdir
from rcc.folder.views import R, fingerprint, with_parent, with_parts
from rcc.ics.document import Document, IcsItem
from rcc.ics.failures import Refusal
from rcc.ics.originals import components_at, content_digest
from rcc.ics.series import IcsSeries
from rcc.times.zones import Zone
from rcc.wire.calls import (
    FindByExternalId,
    FindExceptions,
    GetEvent,
    GetExtras,
    GetReminder,
    ItemRef,
    SeriesExceptions,
)
from rcc.wire.records import ALL_PARTS, Event, Extras, Kind, Reminder


def changed_meanwhile() -> Refusal:
    return Refusal("conflict", "The item has just been changed by another program. Read it again.")


def full_record(store: Vdir, collection: Collection, entry: IndexEntry, record: R) -> R:
    """Return a stored record as the caller gets it, with its ids, its fingerprint and every part."""
    ids = {"id": collection.item_id(entry), "calendar_id": collection.id, "external_id": entry.uid}
    ids["fingerprint"] = fingerprint(record)
    return with_parts(with_parent(record, collection), ALL_PARTS, store.own_addresses, None, **ids)


def event_at(content: Event | IcsSeries, slot: str | None) -> Event:
    """Return the occurrence at a slot, or with no slot the event itself."""
    if slot is None:
        return content.first_event if isinstance(content, IcsSeries) else content
    if isinstance(content, IcsSeries) and (event := content.occurrence(slot)):
        return event
    raise Refusal("not_found", "The event has no occurrence at that time, or it was cancelled.")


def parse_item(store: Vdir, collection: Collection, entry: IndexEntry) -> tuple[IcsItem, bytes]:
    """Read the item afresh, and return it with its file's bytes."""
    data = disk.read_file(collection.path(entry))
    for item in Document.parse(data, store.local).items():
        if (item.kind, item.uid) == (entry.kind, entry.uid):
            return item, data
    raise changed_meanwhile()


def whole_fingerprint(item: IcsItem, slot: str | None) -> str:
    """Return the fingerprint that comes with an original: of the item, or of its occurrence at `slot`."""
    return content_digest(components_at(item, slot))


@lru_cache(maxsize=1)
def _items_to_read(data: bytes, local: Zone) -> dict[tuple[Kind, str], IcsItem]:
    """Return a file's items, which must not be edited. An export asks for each of them in turn."""
    return {(item.kind, item.uid): item for item in Document.parse(data, local).items()}


def _read(
    store: Vdir, collection: Collection, entry: IndexEntry, record: R, call: GetEvent | GetReminder
) -> R:
    full = full_record(store, collection, entry, record)
    if not call.with_original:
        return full
    data = disk.read_file(collection.path(entry))
    item = _items_to_read(data, store.local).get((entry.kind, entry.uid))
    if item is None:
        raise changed_meanwhile()
    slot = call.slot if isinstance(call, GetEvent) else None
    return replace(
        full,
        original=_original(item, data),
        fingerprint=whole_fingerprint(item, slot),
        file_name=entry.file,
        has_namesake=len(collection.with_uid(entry.uid)) > 1,
    )


def _original(item: IcsItem, data: bytes) -> str:
    """Return the item's iCalendar text, from which undo can restore it: the file itself, where possible."""
    if len(item.document.contents()) == len(item.components):
        try:
            return data.decode()
        except UnicodeDecodeError:  # folded inside a character
            pass
    return item.extract().document.render(define_zones=False).decode()


def get_event(store: Vdir, call: GetEvent) -> Event:
    collection, entry = store.find("event", call.id)
    return _read(store, collection, entry, event_at(entry.event(), call.slot), call)


def get_reminder(store: Vdir, call: GetReminder) -> Reminder:
    collection, entry = store.find("reminder", call.id)
    return _read(store, collection, entry, entry.reminder(), call)


def get_extras(store: Vdir, call: GetExtras) -> dict[str, Extras]:
    found = {}
    for item_id in call.ids:
        with suppress(Refusal):
            collection, entry = store.find("reminder", item_id)
            found[item_id] = with_parent(entry.reminder(), collection).extras or Extras()
    return found


def find_exceptions(store: Vdir, call: FindExceptions) -> SeriesExceptions:
    """Compare a series with the slots that the caller expects, and return where they differ."""
    collection, entry = store.find("event", call.id)
    series, expected = entry.event(), set(call.slots)
    if not isinstance(series, IcsSeries):
        return SeriesExceptions(cancelled=call.slots)
    seen = {event.slot: event for event in occurrences(series, call.start, call.end) if event.slot}
    elsewhere = {slot: event for slot in expected - seen.keys() if (event := series.occurrence(slot))}
    found = sorted((seen | elsewhere).items())
    return SeriesExceptions(
        cancelled=tuple(slot for slot in call.slots if slot not in seen and slot not in elsewhere),
        detached=tuple(full_record(store, collection, entry, event) for _, event in found if event.detached),
        extra=tuple(
            slot
            for slot, event in found
            if not event.detached and slot not in expected and event.timing.start >= call.start
        ),
    )


def find_by_external_id(store: Vdir, call: FindByExternalId) -> list[ItemRef]:
    collections = list(map(store.rescanned, store.layout.locations))
    for collection in collections:
        store.warn_of_problems(collection, call.kind)
    return [
        ItemRef(id=collection.item_id(entry), calendar_id=collection.id)
        for collection in collections
        for entry in collection.with_uid(call.external_id)
        if entry.kind == call.kind
    ]
