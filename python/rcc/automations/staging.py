"""Keeps *pending actions*: batches of reminders that a run has staged for deletion, until the user decides.

Only ids and digests are stored. A reminder's text is read from the store each time that it is shown.
"""

import os
from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from rcc.automations.log import AutomationLog, LogEntry, LogFacts
from rcc.automations.matches import stable_id
from rcc.automations.scope import may_show
from rcc.errors import RccError, quoted
from rcc.state.digests import digest_of
from rcc.store.context import Context
from rcc.times.zones import DAY_SECONDS, UTC, Zone
from rcc.wire.records import Reminder
from rcc.writes.compare import in_local_zone

_EXPIRY_SECONDS = 7 * DAY_SECONDS
_REJECTION_SECONDS = 7 * DAY_SECONDS  # for this long, scheduled runs do not stage a rejected reminder again

# `pending` and `approved` are open. `approved` means that the deleting has begun and not finished.
ActionStatus = Literal["pending", "approved", "done", "rejected", "expired", "cancelled"]
# What became of a staged reminder. All but `deleted` mean that rcc left it alone.
DeletionOutcome = Literal["deleted", "changed", "gone", "has_subtasks"]

_IS_OPEN = "status IN ('pending', 'approved') AND expires_at > ?1"
_WHY_CLOSED: dict[ActionStatus, str] = {
    "done": "has already been approved and carried out",
    "rejected": "was rejected",
    "expired": "has expired",
    "cancelled": "was cancelled when its rule was changed or removed",
}

# Digests are stored, so this list and its order must never change.
_DIGEST_FIELDS = (
    *("calendar_id", "title", "location", "notes", "url", "alarms", "rule"),
    *("due", "start", "priority", "completed", "completed_at", "place"),
)


class PendingAction(NamedTuple):
    """Holds a row of the `actions` table."""

    id: str
    automation_id: str
    name: str  # the automation's, when it staged this
    staged_at: int
    expires_at: int
    status: ActionStatus
    closed_at: int | None = None


class StagedReminder(NamedTuple):
    """Holds a row of the `staged` table: one reminder of a pending action, as it was when it was staged."""

    position: int  # in the action, and in the operation that deletes it
    short_id: str
    calendar_id: str
    stable_id: str
    digest: str  # from `content_digest`
    outcome: DeletionOutcome | None = None


def content_digest(reminder: Reminder, local_zone: Zone) -> str:
    """Return a digest that changes when the reminder is edited.

    It ignores ids and modification times, which a sync changes, and the local zone, which travel changes.
    """
    neutral = in_local_zone(replace(reminder, calendar_id=""), local_zone, UTC)
    alarms = sorted(set(neutral.alarms), key=repr)
    return digest_of(
        [alarms if name == "alarms" else getattr(neutral, name) or None for name in _DIGEST_FIELDS]
    )


class ActionStore:
    """Reads and writes the `actions` and `staged` tables."""

    def __init__(self, ctx: Context) -> None:
        self._ctx, self._database = ctx, ctx.database

    def get(self, id: str) -> PendingAction | None:
        return next(iter(self._select("id = ?", id)), None)

    def open_for(self, automation_id: str) -> list[PendingAction]:
        return self._select(f"{_IS_OPEN} AND rule = ?2", self._ctx.now, automation_id)

    def visible(self) -> list[PendingAction]:
        """Return the open actions, except those whose reminders are all in hidden lists."""
        return [each for each in self._select(_IS_OPEN, self._ctx.now) if self.visible_reminders(each.id)]

    def require_open(self, id: str) -> PendingAction:
        """Return the action. Raise `not_found` if it is unknown or hidden, and `conflict` if closed."""
        action = self.get(id.strip().lower())
        if action is None or not self.visible_reminders(action.id):
            message = f"There is no pending action {quoted(id)}. `rcc automations pending` lists them."
            raise RccError("not_found", message)
        expired = action.status not in _WHY_CLOSED and action.expires_at <= self._ctx.now
        if why := _WHY_CLOSED.get("expired" if expired else action.status):
            advice = f"To stage its matches again: `rcc automations run --rule {action.automation_id}`."
            raise RccError("conflict", f"{action.id} {why}. {advice}")
        return action

    def reminders(self, action_id: str) -> list[StagedReminder]:
        rows = self._database.query("SELECT * FROM staged WHERE action = ? ORDER BY position", (action_id,))
        return [StagedReminder(*row[1:]) for row in rows]

    def visible_reminders(self, action_id: str) -> list[StagedReminder]:
        return [each for each in self.reminders(action_id) if may_show(self._ctx, each.calendar_id)]

    def already_staged(self, *, include_rejected: bool) -> set[tuple[str, str]]:
        """Return the list's current native id and the stable id of each reminder in any open action.

        `include_rejected` adds the reminders that were rejected in the last 7 days.
        """
        rows = self._database.query(
            "SELECT calendar, mark FROM staged WHERE action IN (SELECT id FROM actions "
            f"WHERE ({_IS_OPEN}) OR (?2 AND status = 'rejected' AND closed_at > ?1 - ?3))",
            (self._ctx.now, include_rejected, _REJECTION_SECONDS),
        )
        lists = {list_id: self._ctx.calendars.successor_of(list_id) for list_id in {row[0] for row in rows}}
        return {(current.id, id) for list_id, id in rows if (current := lists[list_id])}

    def stage(self, automation_id: str, name: str, reminders: Sequence[Reminder]) -> str:
        """Store a new pending action and return its id. The reminders must have been read in full."""
        ctx, id = self._ctx, f"p{os.urandom(4).hex()}"
        action = PendingAction(id, automation_id, name, ctx.now, ctx.now + _EXPIRY_SECONDS, "pending")
        rows = [
            (
                id,
                position,
                ctx.ids.short_id(each),
                each.calendar_id,
                stable_id(each),
                content_digest(each, ctx.zone),
            )
            for position, each in enumerate(reminders)
        ]
        with self._database.transaction() as connection:
            connection.execute("INSERT INTO actions VALUES (?, ?, ?, ?, ?, ?, ?)", action)
            connection.executemany("INSERT INTO staged VALUES (?, ?, ?, ?, ?, ?, NULL)", rows)
        return id

    def set_outcome(self, action_id: str, position: int, outcome: DeletionOutcome) -> None:
        sql = "UPDATE staged SET outcome = ? WHERE action = ? AND position = ?"
        self._database.query(sql, (outcome, action_id, position))

    def set_status(
        self, action: PendingAction, status: ActionStatus, operation_id: str | None = None
    ) -> None:
        """Change the action's status, and log the change."""
        now, facts = self._ctx.now, LogFacts(action_id=action.id, operation_id=operation_id)
        entry = LogEntry(now, action.automation_id, action.name, "action", status, facts)
        sql = "UPDATE actions SET status = ?, closed_at = ? WHERE id = ?"
        with self._database.transaction():
            self._database.query(sql, (status, now if status in _WHY_CLOSED else None, action.id))
            AutomationLog(self._database).put(entry)

    def reject(self, id: str) -> PendingAction:
        action = self.require_open(id)  # may call the helper, so it is done once before the transaction
        with self._database.transaction():
            self.set_status(self.require_open(action.id), "rejected")
        return action._replace(status="rejected")

    def _select(self, where: str, *values: object) -> list[PendingAction]:
        rows = self._database.query(f"SELECT * FROM actions WHERE {where} ORDER BY rowid", values)
        return [PendingAction(*row) for row in rows]
