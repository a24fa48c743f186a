"""Turns events and reminders into the rows that callers see. Fields that are empty or false are left out."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any

from rcc.replies.meeting_links import meeting_link
from rcc.replies.sizes import shorten, take_fitting
from rcc.store.context import Context
from rcc.store.fields import fields_of
from rcc.store.ids import Identity, IssuedId, identity_of
from rcc.store.last_seen import view_of
from rcc.store.lookup import is_previewed
from rcc.store.versions import locator, version
from rcc.times.rules import format_rule
from rcc.times.slots import slot_iso
from rcc.times.zones import Zone, stored_zone, utc_iso, weekday_name
from rcc.wire.records import Alarm, Event, Item, Person, Place, Reminder

Row = dict[str, Any]

MAX_ATTENDEES, ATTENDEES_BYTES = 100, 20_000
MAX_ALARMS = 50
MAX_TAGS, MAX_LINKS = 20, 5
LABEL_LENGTH = 60  # of a tag, and of a parent's title


def is_overdue(reminder: Reminder, now: int, zone: Zone) -> bool:
    """Return whether an open reminder is past its due. One that is due on a day is overdue once that day
    ends.
    """
    due = reminder.due
    if due is None or reminder.completed:
        return False
    return zone.day(now).isoformat() > due.day if due.day else now > due.at


def priority_name(priority: int) -> str | None:
    return None if not priority else "high" if priority < 5 else "medium" if priority == 5 else "low"


def drop_empty(row: Row) -> Row:
    return {name: value for name, value in row.items() if value}


def slot_of(item: Item) -> str | None:
    return item.slot if isinstance(item, Event) else None


def _identities(item: Item) -> Iterator[Identity]:
    """Yield the identity of each thing that the item's row names by id."""
    if isinstance(item, Reminder) and (parent := item.parent):
        yield Identity("reminder", parent.id, parent.external_id, item.calendar_id)
    if item.id:
        yield identity_of(item)


class RowBuilder:
    """Builds rows for some items of one kind, with their times in `zone`. It issues all their ids at once."""

    def __init__(self, ctx: Context, items: Iterable[Item], zone: Zone | None = None) -> None:
        self._ctx = ctx
        self._zone = zone or ctx.zone
        self._issued = ctx.ids.issue(each for item in items for each in _identities(item))

    def id(self, item: Item) -> str:
        return self._issued[item.id].id

    def target(self, item: Item) -> Row:
        """Return the argument that names the item to a write tool: its `locator` or its `id`."""
        slot = slot_of(item)
        return {"locator": locator(self.id(item), slot)} if slot else {"id": self.id(item)}

    def mark_seen(self, item: Item, *, full: bool = False) -> None:
        """Record that the reply shows this item, so that the stale-write guard can compare with that."""
        if self._ctx.rehearsing or is_previewed(self._ctx, self.id(item), slot_of(item)):
            return
        calendar = self._ctx.calendars.label(item.calendar_id)
        view = view_of(item, calendar, details=full and not item.notes_cut)
        self._ctx.runtime.last_seen.remember(self.id(item), slot_of(item), view)

    def row(self, item: Item, *, full: bool = False) -> Row:
        """Return the item's row, with its details if `full`. One that is not saved yet has no id or
        version.
        """
        calendar = self._ctx.calendars.label(item.calendar_id)
        issued = self._issued.get(item.id)
        row: Row = {"id": issued.id, "version": version(item, calendar, issued.revision)} if issued else {}
        if item.title:
            row["title"] = shorten(item.title)
        if isinstance(item, Event):
            row["calendar"] = calendar
            self._add_event(row, item, issued)
        elif isinstance(item, Reminder):
            row["list"] = calendar
            self._add_reminder(row, item)
            row |= self.extras(item, full=full)
        if full:
            row |= drop_empty(self._details(item))
        return row

    def _add_event(self, row: Row, event: Event, issued: IssuedId | None) -> None:
        timing, zone = event.timing, self._zone
        row["start"], row["end"] = utc_iso(timing.start), utc_iso(timing.end)
        if timing.first_day:
            first, last = timing.first_day, timing.last_day
            row["all_day"], row["start_date"], row["end_date"] = True, first, last
        else:
            row["start_local"], row["end_local"] = zone.iso(timing.start), zone.iso(timing.end)
            first, last = row["start_local"][:10], zone.iso(max(timing.start, timing.end - 1))[:10]
            if timing.zone:
                row["time_zone"] = timing.zone
        row["weekday"] = weekday_name(date.fromisoformat(first))
        if event.location:
            row["location"] = shorten(event.location)
        if first != last:
            row["spans_multiple_days"] = True
        if event.status:
            row["status"] = event.status
        if event.my_status not in (None, "accepted"):
            row["my_status"] = event.my_status
        if event.role != "own":
            row["role"] = event.role
        if event.slot:
            if issued:
                row["locator"] = locator(issued.id, event.slot)
            row["part_of_series"], row["occurrence_date"] = True, slot_iso(event.slot)
            row["is_recurring"] = not event.detached
            if event.detached:
                row["is_detached"] = True

    def _add_reminder(self, row: Row, reminder: Reminder) -> None:
        if due := reminder.due:
            row["due"] = due.day or self._zone.iso(due.at)
            row["granularity"] = "date" if due.day else "datetime"
            row["weekday"] = weekday_name(date.fromisoformat(row["due"][:10]))
            if is_overdue(reminder, self._ctx.now, self._ctx.zone):
                row["overdue"] = True
        if reminder.priority:
            row["priority"] = priority_name(reminder.priority)
        if reminder.completed:
            row["completed"] = True
            if reminder.completed_at is not None:
                row["completed_at"] = self._zone.iso(reminder.completed_at)
        if reminder.repeats:
            row["is_recurring"] = True

    def extras(self, reminder: Reminder, *, full: bool = False) -> Row:
        """Return the fields of a reminder's parent, tags and flag and, if `full`, its links.

        One that is unknown is null, except the flag, which is null only for a caller that asks for it.
        """
        extras, row = reminder.extras, Row()
        if extras is None:
            return row
        if parent := extras.parent:
            row["parent"], row["parent_title"] = (
                self._issued[parent.id].id,
                shorten(parent.title, LABEL_LENGTH),
            )
        if extras.tags:
            row["tags"] = [shorten(each, LABEL_LENGTH) for each in extras.tags[:MAX_TAGS]]
            row["tags_omitted"] = len(extras.tags[MAX_TAGS:])
        row["flagged"] = extras.flagged
        if full:
            links = extras.links
            row["links"], row["links_omitted"] = list(map(shorten, links[:MAX_LINKS])), len(links[MAX_LINKS:])
        shown = ("parent", "tags", "links") if full else ("parent", "tags")
        return drop_empty(row) | {name: None for name in extras.unknown if name in shown}

    def _details(self, item: Item) -> Row:
        alarms = sorted(item.alarms, key=lambda alarm: (alarm.at or 0, alarm.offset or 0))
        details: Row = {field.name: getattr(item, field.name) for field in fields_of(item) if field.verbatim}
        for name, value in details.items():
            if isinstance(value, str) and name != "notes":  # notes are cut to fit the reply as a whole
                details[name] = shorten(value)
        details |= {
            "notes_truncated": item.notes_cut,
            "alarms": [self._alarm(alarm) for alarm in alarms[:MAX_ALARMS]],
            "alarms_omitted": len(alarms[MAX_ALARMS:]),
            "recurrence": item.rule and format_rule(item.rule),
        }
        if isinstance(item, Event):
            details |= self._event_details(item)
        elif isinstance(item, Reminder) and item.place:
            details["place_alarm"] = _place(item.place)
        for name, stamp in (("created", item.created), ("modified", item.modified)):
            details[name] = stamp is not None and utc_iso(int(stamp))
        return details

    def _event_details(self, event: Event) -> Row:
        timing = event.timing
        attendees = take_fitting(
            [_person(person) for person in event.attendees[:MAX_ATTENDEES]], ATTENDEES_BYTES
        )
        details: Row = {
            "attendees": attendees,
            "attendees_omitted": len(event.attendees) - len(attendees),
            "organizer": event.organizer and _person(event.organizer),
            "my_status": event.my_status,
            "meeting_url": meeting_link(event),
        }
        if timing.zone and (own := stored_zone(timing.zone)).iso(timing.start) != self._zone.iso(
            timing.start
        ):
            details |= {"start_in_time_zone": own.iso(timing.start), "end_in_time_zone": own.iso(timing.end)}
        return details

    def _alarm(self, alarm: Alarm) -> str | float:
        if alarm.at is not None:
            return self._zone.iso(alarm.at)
        minutes = -(alarm.offset or 0) / 60
        return int(minutes) if minutes.is_integer() else round(minutes, 2)


def full_row(ctx: Context, item: Item, *, remember: bool = True) -> Row:
    """Return one item's row with its details and, if `remember`, record that the caller has seen it."""
    rows = RowBuilder(ctx, [item])
    if remember:
        rows.mark_seen(item, full=True)
    return rows.row(item, full=True)


def unsaved_row(ctx: Context, item: Item) -> Row:
    """Return the full row of a state that the store does not hold, which therefore has no version."""
    row = full_row(ctx, item, remember=False)
    row.pop("version", None)
    return row


def _person(person: Person) -> Row:
    row = {
        "name": person.name and shorten(person.name, 100),
        "email": person.email and shorten(person.email, 254),
        "status": person.status != "unknown" and person.status,
        "optional": person.optional,
        "is_resource": person.is_resource,
        "is_me": person.is_me,
    }
    return drop_empty(row)


def _place(place: Place) -> Row:
    row: Row = {"title": shorten(place.title), "trigger": place.proximity}
    if geo := place.geo:
        row |= {"latitude": geo.latitude, "longitude": geo.longitude}
        if geo.radius:
            row["radius_meters"] = geo.radius
    return row
