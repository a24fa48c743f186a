"""Keeps automations in the state database, with when each is next due and what it has announced."""

import os
from collections.abc import Iterable, Set
from typing import NamedTuple

import msgspec

from rcc.automations.definition import Automation
from rcc.automations.log import LogEntry, LogFacts, LogKind
from rcc.automations.schedule import Schedule
from rcc.errors import RccError, quoted
from rcc.state.database import Database
from rcc.text import exact_key, suggestion

_decode = msgspec.json.Decoder(Automation).decode


class StoredAutomation(NamedTuple):
    """Holds a row of the `rules` table: an automation, and how far its schedule has got."""

    id: str
    automation: Automation
    anchor: int  # the instant from which `every_minutes` counts
    due_at: int | None  # the `next_slot` column: the first due time not yet dealt with; None if disabled
    scheduled_at: int  # when `due_at` was set, which reveals a clock that has gone back since
    attempts: int = 0  # how many runs have been started for `due_at`

    @classmethod
    def scheduled(cls, automation: Automation, now: int, id: str | None = None) -> "StoredAutomation":
        """Start the automation's schedule at `now`, under `id` or a new random one.

        Intervals count from the last midnight, so that an hourly automation runs on the hour.
        """
        anchor = automation.zone.midnight(automation.zone.day(now))
        due_at = Schedule(automation, anchor).after(now) if automation.enabled else None
        return cls(id or f"r{os.urandom(3).hex()}", automation, anchor, due_at, now)

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.automation, self.anchor)

    def edited(self, automation: Automation, now: int) -> "StoredAutomation":
        """Return this row with a new definition. The schedule starts again only if the edit changed it."""
        if automation.has_same_schedule(self.automation):
            return self._replace(automation=automation)
        return self.scheduled(automation, now, self.id)

    def log_entry(self, now: int, kind: LogKind, status: str, facts: LogFacts) -> LogEntry:
        return LogEntry(now, self.id, self.automation.name, kind, status, facts)


class AutomationStore:
    """Reads and writes the `rules` and `announced` tables."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[StoredAutomation]:
        return self._select("ORDER BY rowid")

    def get(self, id: str) -> StoredAutomation | None:
        return next(iter(self._select("WHERE id = ?", id)), None)

    def due(self, now: int) -> list[StoredAutomation]:
        """Return those that are due. Retries come last, in case one of them is what killed the last tick."""
        return self._select("WHERE next_slot <= ? ORDER BY attempts, next_slot, rowid", now)

    def named(self, name: str) -> StoredAutomation | None:
        wanted = exact_key(" ".join(name.split()))
        return next((each for each in self.all() if exact_key(each.automation.name) == wanted), None)

    def find(self, id_or_name: str) -> StoredAutomation:
        """Return the automation that a caller means, or raise `not_found`."""
        if stored := self.get(id_or_name.strip().lower()) or self.named(id_or_name):
            return stored
        advice = suggestion(id_or_name, [each.automation.name for each in self.all()])
        advice = advice or " list_automations shows them all."
        raise RccError("not_found", f"There is no rule {quoted(id_or_name)}.{advice}")

    def put(self, stored: StoredAutomation) -> None:
        self._database.query(
            "INSERT INTO rules VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (id) DO UPDATE "
            "SET body = ?2, anchor = ?3, next_slot = ?4, scheduled_at = ?5, attempts = ?6",
            (stored.id, msgspec.json.encode(stored.automation), *stored[2:]),
        )

    def advance(self, stored: StoredAutomation, past: int, now: int) -> None:
        """Make the automation due at its first due time after `past`."""
        self.put(stored._replace(due_at=stored.schedule.after(past), scheduled_at=now, attempts=0))

    def remove(self, id: str) -> None:
        self._database.query("DELETE FROM rules WHERE id = ?", (id,))

    def announced(self, id: str) -> set[str]:
        """Return the keys of the matches and failures that the user has already been notified of."""
        return {key for (key,) in self._database.query("SELECT key FROM announced WHERE rule = ?", (id,))}

    def mark_announced(self, id: str, keys: Iterable[str]) -> None:
        sql = "INSERT OR IGNORE INTO announced SELECT id, ? FROM rules WHERE id = ?"  # it may be removed
        with self._database.transaction() as connection:
            connection.executemany(sql, ((key, id) for key in keys))

    def forget_announced(self, id: str, *, keep: Set[str] = frozenset()) -> None:
        sql = "DELETE FROM announced WHERE rule = ? AND key = ?"
        with self._database.transaction() as connection:
            connection.executemany(sql, ((id, key) for key in self.announced(id) - keep))

    def _select(self, clauses: str, *values: object) -> list[StoredAutomation]:
        rows = self._database.query(f"SELECT * FROM rules {clauses}", values)
        return [StoredAutomation(id, _decode(body), *others) for id, body, *others in rows]
