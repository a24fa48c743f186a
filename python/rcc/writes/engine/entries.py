"""Builds a plan's journal entry, and closes it."""

import json

from msgspec.json import encode

from rcc.store.context import Context
from rcc.store.lookup import is_in_hidden_calendar
from rcc.writes.calendars.changes import CalendarChange
from rcc.writes.events.changes import EventChange
from rcc.writes.events.occurrences import OccurrenceChange
from rcc.writes.journal import EntryStatus, Journal, JournalEntry
from rcc.writes.plan import Plan, Result, load_plan
from rcc.writes.reminders.changes import ReminderChange
from rcc.writes.reminders.flags import FlagChange

# Every kind of change that the journal can hold, for `load_plan`.
CHANGE_TYPES = EventChange | OccurrenceChange | ReminderChange | FlagChange | CalendarChange


def entry_for(
    operation: str, position: int, at: int, plan: Plan, status: EntryStatus, result: Result | None
) -> JournalEntry:
    """Return the journal row that describes a plan as it now stands."""
    return JournalEntry(
        operation=operation,
        position=position,
        at=at,
        status=status,
        action=plan.intent.action,
        kind=plan.main.kind,
        item=plan.main.id,
        calendars=json.dumps(sorted({each for change in plan.changes for each in change.calendar_ids()})),
        undone_by=None,
        intent=encode(plan.intent),
        result=encode(result) if result else None,
    )


def is_hidden(ctx: Context, entry: JournalEntry) -> bool:
    """Return whether an entry wrote to a hidden calendar, or its item has since been moved to one."""
    if entry.touches(ctx.calendars.is_or_was_hidden):
        return True
    known = ctx.ids.identity(entry.item) if entry.item and ctx.calendars.hidden else None
    if known is None or not is_in_hidden_calendar(ctx, known):
        return False
    # An item that rcc deleted was not moved. What the hidden calendar holds is another copy of it.
    plan = load_plan(ctx, entry, CHANGE_TYPES) if entry.status == "done" and not entry.undone_by else None
    return not plan or isinstance(plan.changes[0], OccurrenceChange) or plan.changes[0].after is not None


def close_entry(
    ctx: Context, entry: JournalEntry, plan: Plan, status: EntryStatus, result: Result | None = None
) -> None:
    """Record how an entry ended, with the state that was read back for each change."""
    closed = entry_for(entry.operation, entry.position, entry.at, plan, status, result)
    Journal(ctx.database).close(closed, map(encode, plan.changes), plan.intent.undoes)
