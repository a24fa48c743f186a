"""Describes a task as the event that blocks time for it, and finds the blocks that tasks already have."""

from dataclasses import dataclass
from datetime import date, datetime

from rcc.planning.blocks import Need
from rcc.replies.rows import Row
from rcc.store.context import Context
from rcc.store.lookup import fetch_event
from rcc.text import exact_key
from rcc.times.intervals import Interval
from rcc.times.ranges import Range
from rcc.times.zones import DAY, utc_iso
from rcc.wire.records import Event, Reminder
from rcc.writes.arguments import CreateEventArgs
from rcc.writes.journal import Journal

_FOR = "Time for the reminder "
_PLANNED = "First planned for "
_REMEMBERED = 300  # of the latest blocks, each of which costs a look-up


@dataclass(frozen=True, slots=True)
class Task:
    """Something that needs time: a reminder, or just a title."""

    title: str
    minutes: int
    reminder: Reminder | None = None
    reminder_id: str | None = None

    def need(self, ctx: Context) -> Need:
        """Return its length and urgency. One that is due on a day can take all of that day."""
        due = self.reminder and self.reminder.due
        deadline = (
            (ctx.zone.midnight(date.fromisoformat(due.day) + DAY) if due.day else due.at) if due else None
        )
        return Need(self.minutes * 60, deadline, self.reminder.priority if self.reminder else 0)

    def names(self) -> Row:
        return {"task": self.reminder_id or self.title, "title": self.title}

    def mark(self) -> str:
        """Return the text by which its block's notes name its reminder, and which occurrence of that."""
        due = self.reminder.due if self.reminder and self.reminder.repeats else None
        return f"({self.reminder_id}, due {due.day or utc_iso(due.at)})" if due else f"({self.reminder_id})"

    def block_arguments(self, ctx: Context, block: Interval, calendar: str | None) -> CreateEventArgs:
        start, end = map(ctx.zone.iso, block)
        notes = f"{_FOR}{self.title} {self.mark()}" if self.reminder else f"{_PLANNED}{start}"
        fields = {
            "title": self.title[:1000],
            "start": start,
            "end": end,
            "calendar": calendar,
            "notes": notes,
        }
        # The placing was done before the write lock was taken, so the write looks once more.
        return CreateEventArgs.parse(fields | {"if_free": True, "allow_duplicate": True})

    def has_block(self, event: Event, asked: Range) -> bool:
        """Return whether this block is for this task, wherever the user has moved it.

        A title can be given again for another week, so its block counts only if it is, or was, in the range.
        """
        notes = event.notes or ""
        if self.reminder:
            return self.mark() in notes
        if _FOR in notes or exact_key(event.title) != exact_key(self.title):
            return False
        return any(asked.start <= at < asked.end for at in (event.timing.start, *_first_planned(notes)))


def upcoming_blocks(ctx: Context) -> list[Event]:
    """Return the blocks that this tool has made and that are not over, as they are now."""
    short_ids = Journal(ctx.database).items_created_by(ctx.tool, _REMEMBERED)
    events = (fetch_event(ctx, each) for each in short_ids)
    return [each for each in events if each and each.timing.end > ctx.now]


def _first_planned(notes: str) -> list[int]:
    try:
        return [int(datetime.fromisoformat(notes.partition(_PLANNED)[2][:25]).timestamp())]
    except ValueError:  # the user has rewritten the notes
        return []
