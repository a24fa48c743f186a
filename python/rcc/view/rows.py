"""Adds to an agenda what the page needs to draw it and to act on it."""

from bisect import bisect_left
from datetime import date

from rcc.planning.agenda_rows import AgendaRows
from rcc.planning.meetings import Meeting
from rcc.replies.meeting_links import meeting_link
from rcc.replies.rows import Row, drop_empty
from rcc.replies.sizes import MAX_LINE
from rcc.times.zones import DAY, UTC, Zone
from rcc.wire.records import Item, Reminder
from rcc.writes.guards import current_version


class ViewRows(AgendaRows):
    """Builds rows with their `color`, a meeting's `link`, and a writable reminder's `version`.

    The page offers to tick off only a reminder with a version, which it passes as `if_match`. Otherwise an
    old page could complete the next occurrence of a repeating one.
    """

    needs_notes = True

    def meeting(self, meeting: Meeting, day: date, *, in_conflict: bool) -> Row:
        link = next(filter(None, map(_https_link, meeting.copies)), None)
        row = super().meeting(meeting, day, in_conflict=in_conflict)
        return row | drop_empty({"color": self._color(meeting.event), "link": link})

    def reminder(self, reminder: Reminder, day: date | None) -> Row:
        ctx = self._ctx
        reminder_list = ctx.calendars.get(reminder.calendar_id)
        writable = reminder_list and reminder_list.writable and not ctx.config.read_only
        added = {"color": self._color(reminder), "version": writable and current_version(ctx, reminder)}
        return super().reminder(reminder, day) | drop_empty(added)

    def _color(self, item: Item) -> str | None:
        calendar = self._ctx.calendars.get(item.calendar_id)
        return calendar.color if calendar else None


class PageOnlyRows(ViewRows):
    """Builds rows that the model never sees, so they must not satisfy its stale-write guard."""

    def mark_seen(self, meetings: list[Meeting], reminders: list[Reminder]) -> None:
        pass


def clock_change(day: date, zone: Zone) -> Row | None:
    """Return the times that the clocks change `from` and `to` on a day, and by how many `minutes`."""
    instants = range(zone.midnight(day) - 1, zone.midnight(day + DAY))
    before, after = zone.utc_offset(instants[0]), zone.utc_offset(instants[-1])
    if before == after:
        return None
    at = instants[bisect_left(instants, True, key=lambda each: zone.utc_offset(each) == after)]
    return {
        "from": f"{UTC.wall(at + before):%H:%M}",
        "to": f"{zone.wall(at):%H:%M}",
        "minutes": (after - before) // 60,
    }


def _https_link(event: Item) -> str | None:
    """Return the link that joins a meeting, if it is https. One written with no scheme is taken to be."""
    link = meeting_link(event)
    if link and ":" not in link.partition("/")[0]:
        link = f"https://{link}"
    return link if link and link.lower().startswith("https://") and len(link) <= MAX_LINE else None
