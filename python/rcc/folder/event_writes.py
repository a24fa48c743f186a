"""The calls that write events."""

from msgspec import UNSET
from msgspec.structs import replace

from rcc.folder import disk
from rcc.folder.lookups import event_at, present
from rcc.folder.saving import Draft, check_expected, put_back, save_new, writable_shelf
from rcc.folder.shelf import Shelf
from rcc.folder.store import Store
from rcc.folder.summary import Head
from rcc.ics import edit_series
from rcc.ics.document import Document
from rcc.ics.events import write_event
from rcc.ics.failures import Refusal
from rcc.ics.fields import write_rule
from rcc.ics.read_series import read_series, series_start
from rcc.wire.calls import CreateEvent, Deleted, DeleteEvent, EventFields, RestoreOccurrence, UpdateEvent
from rcc.wire.records import Event


def _answer(store: Store, shelf: Shelf, head: Head, slot: str | None = None) -> Event:
    return present(store, shelf, head, event_at(head.event(), slot))


def _open(store: Store, call: UpdateEvent | DeleteEvent) -> tuple[Draft, str | None]:
    """The event, and the slot from which the call applies unless that is the whole event."""
    draft = Draft.open(store, "event", call.id)
    series = read_series(draft.item)
    check_expected(event_at(series, call.slot), call.expect)
    if call.slot is None and call.span == "this" and series.recurs:
        raise Refusal("invalid_argument", "One occurrence of a series needs its slot.")
    whole = call.slot is None or (call.span == "future" and edit_series.opens_series(series, call.slot))
    return draft, None if whole else call.slot


def create_event(store: Store, call: CreateEvent) -> Event:
    fields = call.fields
    if fields.calendar_id is UNSET or (fields.timing is UNSET and call.original is None):
        raise Refusal("invalid_argument", "A new event needs a calendar and a timing.")
    shelf = writable_shelf(store, fields.calendar_id, "event")
    if call.original is not None:
        return _answer(store, shelf, put_back(store, shelf, "event", call.original))
    item = Document.new_item("event", disk.new_name(), store.local)
    write_event(item.components[0], fields, item.clock)
    write_rule(item.components[0], fields.rule or None, series_start(item))
    return _answer(store, shelf, save_new(shelf, item))


def update_event(store: Store, call: UpdateEvent) -> Event:
    draft, slot = _open(store, call)
    destination = draft.destination(call.fields.calendar_id)
    if slot is None:
        edited = replace(call.fields, calendar_id=UNSET) != EventFields()
        if edited:
            edit_series.change_series(draft.item, call.fields, from_first=call.slot is not None)
        return _answer(store, destination, draft.save(destination, edited=edited))
    if call.span == "this":
        if destination is not draft.shelf:
            raise Refusal("unsupported", "One occurrence cannot move to another calendar without its series.")
        edit_series.change_occurrence(draft.item, slot, call.fields)
        return _answer(store, destination, draft.save(), slot)
    rest = edit_series.split_off(draft.item, slot, disk.new_name())
    edit_series.change_series(rest, call.fields, from_first=True)
    rest.become_new(rest.uid)
    head, _ = draft.save_after(rest, destination, draft.shelf)
    return _answer(store, destination, head)


def delete_event(store: Store, call: DeleteEvent) -> Deleted:
    draft, slot = _open(store, call)
    if slot is not None:
        remove = edit_series.cancel_occurrence if call.span == "this" else edit_series.end_before
        remove(draft.item, slot)
    if slot is None or not draft.item.components:
        draft.delete()
    else:
        draft.save()
    return Deleted()


def restore_occurrence(store: Store, call: RestoreOccurrence) -> Event:
    draft = Draft.open(store, "event", call.id)
    edit_series.restore_occurrence(draft.item, call.slot)
    return _answer(store, draft.shelf, draft.save(), call.slot)
