"""A plan: everything that one item's write will do, worked out before anything is saved."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from rcc.errors import Notice
from rcc.store.context import Context
from rcc.times.zones import stored_zone
from rcc.writes.change import AnyChange
from rcc.writes.journal import Journal, JournalEntry

# `advance` completes one occurrence of a repeating reminder; `none` finds nothing to change.
Action = Literal["create", "update", "delete", "complete", "advance", "undo", "none"]
# A plan with more changes than this is a list or a large parent, which one call may not have time for.
_LONG = 20


class Result(Struct, omit_defaults=True):
    """The reply to one item's write. The journal keeps it, so that a retry gets the same one."""

    data: dict[str, Any]
    warnings: tuple[Notice, ...] = ()
    operation: str | None = None  # of the earlier write, where this one only repeats its reply


class Intent(Struct, omit_defaults=True):
    """What a plan is for. The journal keeps it beside the plan's changes."""

    action: Action
    title: str
    zone: str  # the local zone, in which floating times were read
    warnings: tuple[Notice, ...] = ()
    reply_slot: str | None = field(default=None, name="focus")  # the occurrence that the reply shows
    undoes: tuple[str, int] | None = None  # for an undo: the operation and position of its target


@dataclass(slots=True)
class Plan:
    """An intent, and the changes that carry it out, in order.

    The reply shows the main change. Creations come before deletions, so a plan that is cut short loses
    nothing.
    """

    intent: Intent
    changes: list[AnyChange]
    result: Result | None = None  # the reply, if the action is `none`
    if_move_refused: "Plan | None" = None  # what to do instead if the store will not move the item
    copy_losses: str = ""  # without that, what a copy would lose, for the refusal

    @property
    def main(self) -> AnyChange:
        return _main_of(self.changes)

    @property
    def others(self) -> list[AnyChange]:
        main = self.main
        return [each for each in self.changes if each is not main]

    @property
    def is_long(self) -> bool:
        return len(self.changes) > _LONG

    @classmethod
    def of(cls, ctx: Context, action: Action, *changes: AnyChange, reply_slot: str | None = None) -> "Plan":
        return cls(
            Intent(action, _main_of(changes).title()[:200], ctx.zone.name, reply_slot=reply_slot),
            list(changes),
        )


def _main_of(changes: Sequence[AnyChange]) -> AnyChange:
    return next((each for each in changes if each.is_main), changes[0])


def load_plan(ctx: Context, entry: JournalEntry, change_types: object) -> Plan | None:
    """Read an entry's plan from the journal, or return None if it has expired.

    `change_types` is the `Change` class that it holds, or a union of them.
    """
    if entry.intent is None:
        return None
    intent = msgspec.json.decode(entry.intent, type=Intent)
    changes: list[AnyChange] = [
        msgspec.json.decode(body, type=change_types) for body in Journal(ctx.database).changes(entry)
    ]
    if intent.zone != ctx.zone.name:
        for change in changes:
            change.change_local_zone(stored_zone(intent.zone), ctx.zone)
        intent.zone = ctx.zone.name
    return Plan(intent, changes)


def load_result(entry: JournalEntry) -> Result | None:
    """Read an entry's reply from the journal, or return None if it has none."""
    return msgspec.json.decode(entry.result, type=Result) if entry.result else None
