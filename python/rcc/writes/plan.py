"""What one item's write will do, and how that is kept in the journal."""

from dataclasses import dataclass
from typing import Any, Literal

import msgspec
from msgspec import Struct

from rcc.errors import Notice
from rcc.store.context import Context
from rcc.times.zones import stored_zone
from rcc.writes.calendars.changes import CalendarChange
from rcc.writes.change import Change
from rcc.writes.events.changes import EventChange
from rcc.writes.events.occurrences import OccurrenceChange
from rcc.writes.journal import EntryRow, Journal
from rcc.writes.reminders.changes import ReminderChange
from rcc.writes.reminders.flags import FlagChange

# `advance` completes one occurrence of a repeating reminder; `none` finds nothing to change.
Action = Literal["create", "update", "delete", "complete", "advance", "undo", "none"]


class Result(Struct, omit_defaults=True):
    data: dict[str, Any]
    warnings: tuple[Notice, ...] = ()
    operation: str | None = None  # of the earlier write, where this one only repeats its reply


class Intent(Struct, omit_defaults=True):
    action: Action
    title: str
    zone: str  # the local zone, in which floating times were read
    warnings: tuple[Notice, ...] = ()
    focus: str | None = None  # the slot of the occurrence to reply with
    undoes: tuple[str, int] | None = None


@dataclass(slots=True)
class Plan:
    """The first change is the one that the reply shows. Whatever is created comes before any deletion."""

    intent: Intent
    changes: list[Change[Any]]
    result: Result | None = None  # for `none`
    if_move_refused: "Plan | None" = None

    @classmethod
    def of(cls, ctx: Context, action: Action, *changes: Change[Any], focus: str | None = None) -> "Plan":
        state: Any = changes[0].after or changes[0].before
        title = (changes[0].item(state) or state).title
        return cls(Intent(action, title[:200], ctx.zone.name, focus=focus), list(changes))


_decode_change = msgspec.json.Decoder(
    EventChange | OccurrenceChange | ReminderChange | FlagChange | CalendarChange
).decode


def load_plan(ctx: Context, entry: EntryRow) -> Plan | None:
    """None once it has expired."""
    if entry.intent is None:
        return None
    intent = msgspec.json.decode(entry.intent, type=Intent)
    changes: list[Change[Any]] = [_decode_change(body) for body in Journal(ctx.database).changes(entry)]
    if intent.zone != ctx.zone.name:
        for change in changes:
            change.relocate(stored_zone(intent.zone), ctx.zone)
        intent.zone = ctx.zone.name
    return Plan(intent, changes)


def load_result(entry: EntryRow) -> Result | None:
    return msgspec.json.decode(entry.result, type=Result) if entry.result else None
