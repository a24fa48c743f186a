"""The saved rules, and how far each has got."""

import os
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from rcc.automations.rules import Rule
from rcc.automations.schedule import Schedule
from rcc.errors import RccError, quoted
from rcc.state.database import Database
from rcc.text import exact_key, suggestion

_decode = msgspec.json.Decoder(Rule).decode


class Saved(NamedTuple):
    id: str
    rule: Rule
    anchor: int
    next_slot: int | None
    scheduled_at: int
    attempts: int = 0  # at `next_slot`

    @classmethod
    def starting(cls, rule: Rule, now: int, id: str | None = None) -> "Saved":
        """Its first slot is the next to come. Intervals count from midnight, so hourly is on the hour."""
        anchor = rule.zone.midnight(rule.zone.day(now))
        next_slot = Schedule(rule, anchor).after(now) if rule.enabled else None
        return cls(id or f"r{os.urandom(3).hex()}", rule, anchor, next_slot, now)

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.rule, self.anchor)


class Book:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Saved]:
        return self._select("ORDER BY rowid")

    def get(self, id: str) -> Saved | None:
        return next(iter(self._select("WHERE id = ?", id)), None)

    def due(self, now: int) -> list[Saved]:
        """One that is being tried again comes last, in case it is what ended the process."""
        return self._select("WHERE next_slot <= ? ORDER BY attempts, next_slot, rowid", now)

    def called(self, name: str) -> Saved | None:
        wanted = exact_key(" ".join(name.split()))
        return next((each for each in self.all() if exact_key(each.rule.name) == wanted), None)

    def find(self, name: str) -> Saved:
        """By id or by name."""
        if saved := self.get(name.strip().lower()) or self.called(name):
            return saved
        advice = suggestion(name, [each.rule.name for each in self.all()])
        advice = advice or " list_automations, or `rcc automations list`, shows them all."
        raise RccError("not_found", f"There is no rule {quoted(name)}.{advice}")

    def put(self, saved: Saved) -> None:
        self._database.query(
            "INSERT INTO rules VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (id) DO UPDATE "
            "SET body = ?2, anchor = ?3, next_slot = ?4, scheduled_at = ?5, attempts = ?6",
            (saved.id, msgspec.json.encode(saved.rule), *saved[2:]),
        )

    def pass_slot(self, saved: Saved, slot: int, now: int) -> None:
        self.put(saved._replace(next_slot=saved.schedule.after(slot), scheduled_at=now, attempts=0))

    def remove(self, id: str) -> None:
        self._database.query("DELETE FROM rules WHERE id = ?", (id,))

    def announced(self, id: str) -> frozenset[str]:
        return frozenset(
            key for (key,) in self._database.query("SELECT key FROM announced WHERE rule = ?", (id,))
        )

    def note_announced(self, id: str, added: Iterable[str], dropped: Iterable[str] = ()) -> None:
        with self._database.transaction() as connection:
            connection.executemany(
                "DELETE FROM announced WHERE rule = ? AND key = ?", ((id, key) for key in dropped)
            )
            connection.executemany(
                "INSERT OR IGNORE INTO announced SELECT id, ? FROM rules WHERE id = ?",
                ((key, id) for key in added),
            )

    def _select(self, rest: str, *values: object) -> list[Saved]:
        rows = self._database.query(f"SELECT * FROM rules {rest}", values)
        return [Saved(id, _decode(body), *others) for id, body, *others in rows]
