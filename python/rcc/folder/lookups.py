"""Reads about one item."""

from msgspec.structs import replace

from rcc.folder import disk
from rcc.folder.scans import occurrences
from rcc.folder.shelf import Shelf
from rcc.folder.store import Store
from rcc.folder.summary import Head
from rcc.folder.views import R, in_full
from rcc.ics.document import Document, Item
from rcc.ics.failures import Refusal
from rcc.ics.series import Series
from rcc.wire.calls import FindByExternalId, FindExceptions, GetEvent, GetReminder, ItemRef, SeriesExceptions
from rcc.wire.records import Event, Reminder


def changed_meanwhile() -> Refusal:
    return Refusal("conflict", "The item has just been changed by another program. Read it again.")


def present(store: Store, shelf: Shelf, head: Head, record: R) -> R:
    item_id = shelf.item_id(head)
    return in_full(record, store.own_addresses, id=item_id, calendar_id=shelf.id, external_id=head.uid)


def event_at(content: Event | Series, slot: str | None) -> Event:
    if slot is None:
        return content.itself if isinstance(content, Series) else content
    if isinstance(content, Series) and (event := content.occurrence(slot)):
        return event
    raise Refusal("not_found", "The event has no occurrence at that time, or it was cancelled.")


def parse_item(store: Store, shelf: Shelf, head: Head) -> tuple[Item, bytes]:
    """The item from its file, and the file's bytes."""
    data = disk.read_file(shelf.path(head))
    for item in Document.parse(data, store.local).items():
        if (item.kind, item.uid) == (head.kind, head.uid):
            return item, data
    raise changed_meanwhile()


def _original(store: Store, shelf: Shelf, head: Head) -> str:
    item, data = parse_item(store, shelf, head)
    if len(item.document.contents()) == len(item.components):
        try:
            return data.decode()
        except UnicodeDecodeError:  # folded inside a character
            pass
    return item.alone().document.render().decode()


def get_event(store: Store, call: GetEvent) -> Event:
    shelf, head = store.find("event", call.id)
    event = present(store, shelf, head, event_at(head.event(), call.slot))
    return replace(event, original=_original(store, shelf, head)) if call.with_original else event


def get_reminder(store: Store, call: GetReminder) -> Reminder:
    shelf, head = store.find("reminder", call.id)
    reminder = present(store, shelf, head, head.reminder())
    return replace(reminder, original=_original(store, shelf, head)) if call.with_original else reminder


def find_exceptions(store: Store, call: FindExceptions) -> SeriesExceptions:
    shelf, head = store.find("event", call.id)
    series, expected = head.event(), set(call.slots)
    if not isinstance(series, Series):
        return SeriesExceptions(cancelled=call.slots)
    seen = {event.slot: event for event in occurrences(series, call.start, call.end) if event.slot}
    elsewhere = {slot: event for slot in expected - seen.keys() if (event := series.occurrence(slot))}
    found = sorted((seen | elsewhere).items())
    return SeriesExceptions(
        cancelled=tuple(slot for slot in call.slots if slot not in seen and slot not in elsewhere),
        detached=tuple(present(store, shelf, head, event) for _, event in found if event.detached),
        extra=tuple(
            slot
            for slot, event in found
            if not event.detached and slot not in expected and event.timing.start >= call.start
        ),
    )


def find_by_external_id(store: Store, call: FindByExternalId) -> list[ItemRef]:
    return [
        ItemRef(id=shelf.item_id(head), calendar_id=shelf.id)
        for shelf in map(store.swept, store.layout.entries)
        for head in shelf.with_uid(call.external_id)
        if head.kind == call.kind
    ]
