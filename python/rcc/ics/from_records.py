"""Writes records as iCalendar items, for a store that has no text of its own to export."""

from collections.abc import Iterable
from time import time
from typing import Any

from rcc.ics.dates import utc_text
from rcc.ics.document import Document, IcsItem
from rcc.ics.events import match_series, write_event, write_guests_and_status
from rcc.ics.fields import write_rule
from rcc.ics.read_series import series_start
from rcc.ics.reminders import write_extras, write_reminder
from rcc.ics.syntax import Component
from rcc.ics.text import write_text
from rcc.times.zones import Zone
from rcc.wire.calls import EventFields, Fields, ReminderFields
from rcc.wire.records import Event, Item, Reminder


def event_item(
    master: Event, cancelled: Iterable[str], detached: Iterable[Event], added: Iterable[str], local: Zone
) -> IcsItem:
    """Return an event with its exceptions. `cancelled` and `added` are slots."""
    item = IcsItem(Document.empty(local), "event", master.external_id or master.id, [])
    component = _add_event(item, master)
    start = series_start(item)
    write_rule(component, master.rule, start)
    for name, slots in (("EXDATE", cancelled), ("RDATE", added)):
        for slot in slots:
            component.add(start.at_slot(slot).line(name))
    for occurrence in detached:
        override = _add_event(item, occurrence)
        match_series(override, component, item.codec)
        override.put(start.at_slot(occurrence.slot or "").line("RECURRENCE-ID"))
    return item


def reminder_item(reminder: Reminder, local: Zone) -> IcsItem:
    item = IcsItem(Document.empty(local), "reminder", reminder.external_id or reminder.id, [])
    _add_component(item, "VTODO", reminder).set("STATUS", "NEEDS-ACTION")
    write_reminder(item, ReminderFields(**_values(reminder, ReminderFields)))
    if reminder.extras:
        write_extras(item.components[0], reminder.extras)
    return item


def _add_event(item: IcsItem, event: Event) -> Component:
    component = _add_component(item, "VEVENT", event)
    write_event(component, EventFields(**_values(event, EventFields)), item.codec)
    write_guests_and_status(component, event)
    return component


def _add_component(item: IcsItem, name: str, record: Item) -> Component:
    component = Component(name, DTSTAMP=utc_text(record.modified or time()))
    write_text(component, "UID", item.uid)
    for stamp, instant in (("CREATED", record.created), ("LAST-MODIFIED", record.modified)):
        if instant is not None:
            component.set(stamp, utc_text(instant))
    item.add(component)
    return component


def _values(record: Item, fields: type[Fields]) -> dict[str, Any]:
    return {name: value for name in fields.__struct_fields__ if (value := getattr(record, name))}
