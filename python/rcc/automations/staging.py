"""Deletions that wait for a person. Only ids and digests are kept; text is read from the store each time."""

import os
from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from rcc.automations.log import Entry, Facts, Log
from rcc.automations.matches import mark_of
from rcc.automations.scope import may_show
from rcc.errors import RccError, quoted
from rcc.state.digests import digest_of
from rcc.store.context import Context
from rcc.times.zones import UTC
from rcc.wire.records import Reminder
from rcc.writes.compare import REMINDER_FIELDS, in_local_zone

EXPIRY_SECONDS = 7 * 86_400
REST_SECONDS = 7 * 86_400  # what was rejected is not staged again before this, unless the rule is run by hand

# `approved` has been begun and not finished. `cancelled`: its rule was changed or removed.
Status = Literal["pending", "approved", "done", "rejected", "expired", "cancelled"]
Outcome = Literal["deleted", "changed", "gone"]

_OPEN = "status IN ('pending', 'approved') AND expires_at > ?1"
_CLOSED: dict[Status, str] = {
    "done": "has already been approved and carried out",
    "rejected": "was rejected",
    "expired": "has expired",
    "cancelled": "was cancelled when its rule was changed or removed",
}


class Pending(NamedTuple):
    id: str
    rule: str
    name: str
    staged_at: int
    expires_at: int
    status: Status
    closed_at: int | None = None


class Staged(NamedTuple):
    position: int
    item: str
    calendar: str
    mark: str
    digest: str
    outcome: Outcome | None = None


def content_digest(ctx: Context, reminder: Reminder) -> str:
    """The same after a sync, which changes stamps and identifiers, and after a change of local zone."""
    plain = in_local_zone(replace(reminder, calendar_id=""), ctx.zone, UTC)
    alarms = sorted(set(plain.alarms), key=repr)
    return digest_of(
        [alarms if name == "alarms" else getattr(plain, name) or None for name in REMINDER_FIELDS]
    )


class Actions:
    def __init__(self, ctx: Context) -> None:
        self._ctx, self._database = ctx, ctx.database

    def get(self, id: str) -> Pending | None:
        return next(iter(self._select("id = ?", id)), None)

    def open(self) -> list[Pending]:
        return self._select(_OPEN, self._ctx.now)

    def require_open(self, name: str) -> Pending:
        action = self.get(name.strip().lower())
        if action is None or not self.visible_items(action.id):
            message = f"There is no pending action {quoted(name)}. `rcc automations pending` lists them."
            raise RccError("not_found", message)
        lapsed = action.status not in _CLOSED and action.expires_at <= self._ctx.now
        if why := _CLOSED.get("expired" if lapsed else action.status):
            raise RccError(
                "conflict", f"{action.id} {why}. `rcc automations run --rule {action.rule}` stages afresh."
            )
        return action

    def items(self, action: str) -> list[Staged]:
        rows = self._database.query("SELECT * FROM staged WHERE action = ? ORDER BY position", (action,))
        return [Staged(*row[1:]) for row in rows]

    def visible_items(self, action: str) -> list[Staged]:
        return [each for each in self.items(action) if may_show(self._ctx, each.calendar)]

    def spoken_for(self, *, with_rejected: bool) -> set[tuple[str, str]]:
        """The list and mark of each reminder that waits in any rule's action, also from before a sync."""
        rows = self._database.query(
            "SELECT calendar, mark FROM staged WHERE action IN (SELECT id FROM actions "
            f"WHERE ({_OPEN}) OR (?2 AND status = 'rejected' AND closed_at > ?1 - ?3))",
            (self._ctx.now, with_rejected, REST_SECONDS),
        )
        homes = {native: self._ctx.calendars.successor_of(native) for native in {row[0] for row in rows}}
        return {(home.id, mark) for native, mark in rows if (home := homes[native])}

    def waiting_count(self, rule: str) -> int:
        return sum(len(self.items(action.id)) for action in self.open() if action.rule == rule)

    def stage(self, rule: str, name: str, reminders: Sequence[Reminder]) -> Pending:
        """The reminders must have been read with every part."""
        ctx = self._ctx
        action = Pending(f"p{os.urandom(4).hex()}", rule, name, ctx.now, ctx.now + EXPIRY_SECONDS, "pending")
        items = [
            Staged(position, ctx.ids.of(each).id, each.calendar_id, mark_of(each), content_digest(ctx, each))
            for position, each in enumerate(reminders)
        ]
        with self._database.transaction() as connection:
            connection.execute("INSERT INTO actions VALUES (?, ?, ?, ?, ?, ?, ?)", action)
            connection.executemany(
                "INSERT INTO staged VALUES (?, ?, ?, ?, ?, ?, ?)", [(action.id, *each) for each in items]
            )
        return action

    def note_outcome(self, action: str, position: int, outcome: Outcome) -> None:
        sql = "UPDATE staged SET outcome = ? WHERE action = ? AND position = ?"
        self._database.query(sql, (outcome, action, position))

    def move_to(self, action: Pending, status: Status, operation: str | None = None) -> None:
        now = self._ctx.now
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE actions SET status = ?, closed_at = ? WHERE id = ?",
                (status, now if status in _CLOSED else None, action.id),
            )
            facts = Facts(action=action.id, operation=operation)
            Log(self._database).put(Entry(now, action.rule, action.name, "action", status, facts))

    def reject(self, name: str) -> Pending:
        action = self.require_open(name)
        with self._database.transaction():
            self.move_to(self.require_open(action.id), "rejected")
        return action._replace(status="rejected")

    def cancel_all_of(self, rule: str) -> int:
        cancelled = [action for action in self.open() if action.rule == rule]
        for action in cancelled:
            self.move_to(action, "cancelled")
        return len(cancelled)

    def _select(self, where: str, *values: object) -> list[Pending]:
        return [
            Pending(*row)
            for row in self._database.query(f"SELECT * FROM actions WHERE {where} ORDER BY rowid", values)
        ]
