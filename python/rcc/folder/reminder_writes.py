"""Answers the calls that write reminders."""

from msgspec import UNSET
from msgspec.structs import replace

from rcc.folder import disk
from rcc.folder.lookups import full_record
from rcc.folder.saving import ItemEdit, restore_original, save_new, writable_collection
from rcc.folder.store import Vdir
from rcc.ics.document import Document
from rcc.ics.failures import Refusal
from rcc.ics.reminders import advance, completes, read_reminder, single_copy, todo_of, write_reminder
from rcc.wire.calls import CreateReminder, Deleted, DeleteReminder, ReminderFields, UpdateReminder
from rcc.wire.records import Reminder


def create_reminder(store: Vdir, call: CreateReminder) -> Reminder:
    if call.fields.calendar_id is UNSET:
        raise Refusal("invalid_argument", "A new reminder needs a list.")
    collection = writable_collection(store, call.fields.calendar_id, "reminder")
    if call.original is not None:
        entry = restore_original(store, collection, "reminder", call.original, call.file_name)
    else:
        if call.copy_of:
            item = single_copy(ItemEdit.open(store, "reminder", call.copy_of).item, disk.new_name())
        else:
            item = Document.new_item("reminder", disk.new_name(), store.local)
            todo_of(item).set("STATUS", "NEEDS-ACTION")
        write_reminder(item, call.fields)
        entry = save_new(collection, item)
    return full_record(store, collection, entry, entry.reminder())


def update_reminder(store: Vdir, call: UpdateReminder) -> Reminder:
    edit = ItemEdit.open(store, "reminder", call.id)
    before = read_reminder(edit.item)
    edit.check_expected(before, call.expect)
    destination, done = edit.destination(call.fields.calendar_id), None
    if call.original is not None:
        entry = edit.restore(call.original, destination)
        return full_record(store, destination, entry, entry.reminder())
    edited = replace(call.fields, calendar_id=UNSET) != ReminderFields()
    if edited:
        write_reminder(edit.item, call.fields)
        if completes(call.fields) and not before.completed:
            done = advance(edit.item, disk.new_name())
        edit.item.mark_changed(todo_of(edit.item))
    if done:
        _, entry = edit.save_after(done, destination, destination)
    else:
        entry = edit.save(destination, edited=edited)
    return full_record(store, destination, entry, entry.reminder())


def delete_reminder(store: Vdir, call: DeleteReminder) -> Deleted:
    edit = ItemEdit.open(store, "reminder", call.id)
    edit.check_expected(read_reminder(edit.item), call.expect)
    edit.delete()
    return Deleted()
