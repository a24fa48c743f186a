"""Answers the calls that write events."""

from msgspec import UNSET
from msgspec.structs import replace

from rcc.folder import disk
from rcc.folder.collection import Collection
from rcc.folder.entries import IndexEntry
from rcc.folder.lookups import event_at, full_record
from rcc.folder.saving import ItemEdit, restore_original, save_new, writable_collection
from rcc.folder.store import Vdir
from rcc.ics import edit_series
from rcc.ics.document import Document
from rcc.ics.events import write_event
from rcc.ics.failures import Refusal
from rcc.ics.fields import write_rule
from rcc.ics.read_series import read_series, series_start
from rcc.wire.calls import CreateEvent, Deleted, DeleteEvent, EventFields, RestoreOccurrence, UpdateEvent
from rcc.wire.records import Event


def _saved_event(store: Vdir, collection: Collection, entry: IndexEntry, slot: str | None = None) -> Event:
    return full_record(store, collection, entry, event_at(entry.event(), slot))


def _open(store: Vdir, call: UpdateEvent | DeleteEvent) -> tuple[ItemEdit, str | None]:
    """Open the event for editing, and return it with the call's slot, or None for the whole event."""
    edit = ItemEdit.open(store, "event", call.id)
    series = read_series(edit.item)
    edit.check_expected(event_at(series, call.slot), call.expect, call.slot)
    if call.slot is None and call.span == "this" and series.recurs:
        raise Refusal("invalid_argument", "One occurrence of a series needs its slot.")
    whole = call.slot is None or (call.span == "future" and edit_series.is_first_slot(series, call.slot))
    return edit, None if whole else call.slot


def create_event(store: Vdir, call: CreateEvent) -> Event:
    fields = call.fields
    if fields.calendar_id is UNSET or (fields.timing is UNSET and call.original is None):
        raise Refusal("invalid_argument", "A new event needs a calendar and a timing.")
    collection = writable_collection(store, fields.calendar_id, "event")
    if call.original is not None:
        entry = restore_original(store, collection, "event", call.original, call.file_name)
        return _saved_event(store, collection, entry)
    item = Document.new_item("event", disk.new_name(), store.local)
    write_event(item.components[0], fields, item.codec)
    write_rule(item.components[0], fields.rule or None, series_start(item))
    return _saved_event(store, collection, save_new(collection, item))


def _restore(store: Vdir, call: UpdateEvent, original: str) -> Event:
    edit = ItemEdit.open(store, "event", call.id)
    series = read_series(edit.item)
    if call.expect is not None:
        edit.check_expected(event_at(series, call.slot), call.expect, call.slot)
    elif call.slot is not None and series.occurrence(call.slot):
        raise Refusal("conflict", "That occurrence is back already.")
    destination = edit.destination(UNSET if call.slot else call.fields.calendar_id)
    return _saved_event(store, destination, edit.restore(original, destination, call.slot), call.slot)


def update_event(store: Vdir, call: UpdateEvent) -> Event:
    if call.original is not None:
        return _restore(store, call, call.original)
    edit, slot = _open(store, call)
    destination = edit.destination(call.fields.calendar_id)
    if slot is None:
        edited = replace(call.fields, calendar_id=UNSET) != EventFields()
        if edited:
            edit_series.change_series(edit.item, call.fields, from_first=call.slot is not None)
        return _saved_event(store, destination, edit.save(destination, edited=edited))
    if call.span == "this":
        if destination is not edit.collection:
            raise Refusal("unsupported", "One occurrence cannot move to another calendar without its series.")
        edit_series.change_occurrence(edit.item, slot, call.fields)
        return _saved_event(store, destination, edit.save(), slot)
    rest = edit_series.split_off(edit.item, slot, disk.new_name())
    edit_series.change_series(rest, call.fields, from_first=True)
    rest.reset_identity(rest.uid)
    entry, _ = edit.save_after(rest, destination, edit.collection)
    return _saved_event(store, destination, entry)


def delete_event(store: Vdir, call: DeleteEvent) -> Deleted:
    edit, slot = _open(store, call)
    if slot is not None:
        remove = edit_series.cancel_occurrence if call.span == "this" else edit_series.end_before
        remove(edit.item, slot)
    if slot is None or not edit.item.components:
        edit.delete()
    else:
        edit.save()
    return Deleted()


def restore_occurrence(store: Vdir, call: RestoreOccurrence) -> Event:
    edit = ItemEdit.open(store, "event", call.id)
    edit_series.restore_occurrence(edit.item, call.slot)
    return _saved_event(store, edit.collection, edit.save(), call.slot)
