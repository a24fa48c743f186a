"""Builds an agenda's short rows, whose times leave out the date of the day that they are listed under."""

from datetime import date, datetime

from rcc.planning.busy import why_not_busy
from rcc.planning.conflicts import Conflict
from rcc.planning.meetings import Meeting
from rcc.replies.brief import LOCATION_LENGTH, TITLE_LENGTH
from rcc.replies.nesting import nested
from rcc.replies.rows import Row, RowBuilder, drop_empty, is_overdue, priority_name
from rcc.replies.sizes import shorten
from rcc.store.context import Context
from rcc.times.zones import DAY, Zone
from rcc.wire.records import Item, Reminder

CONFLICT_EVENTS = 10


def clock_text(instant: int, day: date | None, zone: Zone) -> str:
    """Format an instant as `10:00`, adding the date if it is not `day` and the offset if the hour repeats."""
    text = zone.iso(instant)
    wall = datetime.fromisoformat(text[:19])
    shown = text[11:16] if wall.date() == day else text[:16]
    return shown + text[19:] if len(zone.instants(wall)) > 1 else shown


def clock_span(start: int, end: int, day: date, zone: Zone) -> Row:
    """Return `start` and `end` as clock times. An end at the midnight that closes `day` is `24:00`."""
    until = "24:00" if start < end == zone.midnight(day + DAY) else clock_text(end, day, zone)
    return {"start": clock_text(start, day, zone), "end": until}


def meeting_times(meeting: Meeting, day: date, zone: Zone) -> Row:
    """Return a meeting's clock times or, if it is all-day, that flag and any dates beyond one day."""
    timing = meeting.event.timing
    if not meeting.all_day:
        return clock_span(meeting.start, meeting.end, day, zone)
    if timing.first_day == timing.last_day:
        return {"all_day": True}
    return {"all_day": True, "start_date": timing.first_day, "end_date": timing.last_day}


class AgendaRows:
    """Builds rows for the given meetings and reminders, issuing their short ids in one go."""

    needs_notes = False  # whether events must be read with their notes

    def __init__(self, ctx: Context, zone: Zone, meetings: list[Meeting], reminders: list[Reminder]) -> None:
        self._ctx, self._zone = ctx, zone
        self._events = RowBuilder(ctx, (copy for meeting in meetings for copy in meeting.copies))
        self._reminders = RowBuilder(ctx, reminders)

    def meeting(self, meeting: Meeting, day: date, *, in_conflict: bool) -> Row:
        event, label = meeting.event, self._ctx.calendars.label
        return drop_empty(
            {
                **self._named(self._events, event),
                "calendar": label(event.calendar_id),
                **meeting_times(meeting, day, self._zone),
                "location": shorten(event.location or "", LOCATION_LENGTH),
                "status": event.status,
                "my_status": event.my_status in ("pending", "tentative") and event.my_status,
                # Shown only if unusual: a busy all-day event, or a free timed one.
                "availability": (meeting.busy if meeting.all_day else why_not_busy(event))
                and event.availability,
                "conflict": in_conflict,
                "also_in": [
                    {"calendar": label(copy.calendar_id), **self._events.target(copy)}
                    for copy in meeting.copies[1:]
                ],
            }
        )

    def reminder(self, reminder: Reminder, day: date | None) -> Row:
        """Return a reminder's row. Listed under its own `day`, one with no due time has no `due`."""
        due = reminder.due
        assert due
        return drop_empty(
            {
                **self._named(self._reminders, reminder),
                "list": self._ctx.calendars.label(reminder.calendar_id),
                "due": (not day and due.day) if due.day else clock_text(due.at, day, self._zone),
                "overdue": day and is_overdue(reminder, self._ctx.now, self._ctx.zone),
                "priority": priority_name(reminder.priority),
                "is_recurring": reminder.repeats,
            }
        ) | self._reminders.extras(reminder)

    def reminders(self, reminders: list[Reminder], day: date | None) -> list[Row]:
        """Return the rows of reminders, with each subtask after its parent."""
        return [row for _, row in nested([self.reminder(each, day) for each in reminders])]

    def conflict(self, conflict: Conflict, day: date) -> Row:
        named = conflict.meetings[:CONFLICT_EVENTS]
        return drop_empty(
            {
                "date": day.isoformat(),
                **clock_span(conflict.start, conflict.end, day, self._zone),
                "events": [self._named(self._events, each.event) for each in named],
                "more_events": len(conflict.meetings) - len(named),
            }
        )

    def mark_seen(self, meetings: list[Meeting], reminders: list[Reminder]) -> None:
        """Record that the caller was shown these items, for the stale-write guard."""
        for meeting in meetings:
            for copy in meeting.copies:
                self._events.mark_seen(copy)
        for reminder in reminders:
            self._reminders.mark_seen(reminder)

    @staticmethod
    def _named(rows: RowBuilder, item: Item) -> Row:
        return drop_empty({**rows.target(item), "title": shorten(item.title, TITLE_LENGTH)})
