"""The calls that write reminders."""

from msgspec import UNSET
from msgspec.structs import replace

from rcc.folder import disk
from rcc.folder.lookups import present
from rcc.folder.saving import Draft, check_expected, put_back, save_new, writable_shelf
from rcc.folder.store import Store
from rcc.ics.document import Document
from rcc.ics.failures import Refusal
from rcc.ics.reminders import advance, completes, read_reminder, todo_of, write_reminder
from rcc.wire.calls import CreateReminder, Deleted, DeleteReminder, ReminderFields, UpdateReminder
from rcc.wire.records import Reminder


def create_reminder(store: Store, call: CreateReminder) -> Reminder:
    if call.fields.calendar_id is UNSET:
        raise Refusal("invalid_argument", "A new reminder needs a list.")
    shelf = writable_shelf(store, call.fields.calendar_id, "reminder")
    if call.original is not None:
        head = put_back(store, shelf, "reminder", call.original)
    else:
        item = Document.new_item("reminder", disk.new_name(), store.local)
        todo_of(item).set("STATUS", "NEEDS-ACTION")
        write_reminder(item, call.fields)
        head = save_new(shelf, item)
    return present(store, shelf, head, head.reminder())


def update_reminder(store: Store, call: UpdateReminder) -> Reminder:
    draft = Draft.open(store, "reminder", call.id)
    before = read_reminder(draft.item)
    check_expected(before, call.expect)
    destination, done = draft.destination(call.fields.calendar_id), None
    edited = replace(call.fields, calendar_id=UNSET) != ReminderFields()
    if edited:
        write_reminder(draft.item, call.fields)
        if completes(call.fields) and not before.completed:
            done = advance(draft.item, disk.new_name())
        draft.item.mark_changed(todo_of(draft.item))
    if done:
        _, head = draft.save_after(done, destination, destination)
    else:
        head = draft.save(destination, edited=edited)
    return present(store, destination, head, head.reminder())


def delete_reminder(store: Store, call: DeleteReminder) -> Deleted:
    draft = Draft.open(store, "reminder", call.id)
    check_expected(read_reminder(draft.item), call.expect)
    draft.delete()
    return Deleted()
