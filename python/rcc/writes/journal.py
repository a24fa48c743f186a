"""Reads and writes the journal's tables. Intents, changes and results pass through here as opaque JSON.

An *operation* is one call to a write tool. It has an *entry* for each item, and an entry has its plan's
changes. An operation with no entry stands for a write that undo does not cover, such as one to a note.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from rcc.state.database import Database
from rcc.state.expiry import is_time_to_erase
from rcc.state.texts import load_texts, store_texts

UNDO_SECONDS = 7 * 86_400
KEY_SECONDS = 30 * 86_400

# open: its saves are under way, or its process died.    failed: nothing was saved.
# partial: some of its saves were made.                  unknown: reading the store could not tell.
EntryStatus = Literal["open", "done", "failed", "partial", "unknown"]
# Must match the partial index's WHERE clause exactly, or SQLite will not use it.
_UNFINISHED = "status IN ('open', 'partial', 'unknown')"


class JournalOperation(NamedTuple):
    id: str
    at: int
    origin: str
    tool: str
    key: str | None  # a digest of the idempotency key
    request: str | None  # a digest of the tool and arguments, which a retry with that key must match
    undoes: str | None  # for an undo: the operation that it reverses


def new_operation_id() -> str:
    return f"op{os.urandom(4).hex()}"


class JournalEntry(NamedTuple):
    operation: str
    position: int  # the item's place in its batch
    at: int
    status: EntryStatus
    action: str
    kind: str
    item: str | None  # a short id
    calendars: str  # a JSON list of native ids
    undone_by: str | None  # an operation's id
    intent: bytes | None  # `plan.Intent` as JSON, until undo expires
    result: bytes | None  # `plan.Result` as JSON

    @property
    def saved_nothing(self) -> bool:
        return self.action == "none" or self.status == "failed"

    def touches(self, accepts: Callable[[str], bool]) -> bool:
        """Return whether `accepts` is true of the native id of any calendar that this entry wrote to."""
        return any(map(accepts, json.loads(self.calendars)))


class Journal:
    def __init__(self, database: Database) -> None:
        self._database = database

    def operation(self, operation: str) -> JournalOperation | None:
        return next(iter(self._operations("WHERE id = ?", operation)), None)

    def operation_with_key(self, key: str) -> JournalOperation | None:
        return next(iter(self._operations("WHERE key = ?", key)), None)

    def interrupted_undo_of(self, operation: str) -> JournalOperation | None:
        """Return an undo of this operation that was only partly saved, if there is one."""
        partial = f"SELECT operation FROM entries WHERE {_UNFINISHED} AND status = 'partial'"
        return next(iter(self._operations(f"WHERE id IN ({partial}) AND undoes = ?", operation)), None)

    def latest_operations(
        self, *, origin: str | None = None, before: str | None = None
    ) -> Iterator[JournalOperation]:
        """Yield operations newest first: those of one `origin` if given, and older than `before` if given."""
        while True:
            rows = self._operations(
                "WHERE rowid < coalesce((SELECT rowid FROM operations WHERE id = ?1), 1 << 62) "
                "AND (?2 IS NULL OR origin = ?2) ORDER BY rowid DESC LIMIT 50",
                before,
                origin,
            )
            if not rows:
                return
            yield from rows
            before = rows[-1].id

    def entries(self, operation: str) -> list[JournalEntry]:
        """Return an operation's entries in the order in which they were written. An undo's run backwards."""
        return self._entries("WHERE operation = ? ORDER BY rowid", operation)

    def entry(self, operation: str, position: int) -> JournalEntry | None:
        return next(iter(self._entries("WHERE operation = ? AND position = ?", operation, position)), None)

    def open_entries(self) -> list[JournalEntry]:
        return self._entries(f"WHERE {_UNFINISHED} AND status = 'open'")

    def latest_completion_of(self, item: str) -> JournalEntry | None:
        """Return the latest entry that completed the reminder with this short id, or may have."""
        completion = "status != 'failed' AND action IN ('complete', 'advance')"
        where = f"WHERE item = ? AND {completion} ORDER BY rowid DESC LIMIT 1"
        return next(iter(self._entries(where, item)), None)

    def items_created_by(self, tool: str, limit: int) -> list[str]:
        """Return the short ids of the latest items that a tool created, newest first."""
        sql = (
            "SELECT item FROM operations JOIN entries ON operation = id "
            "WHERE tool = ? AND action = 'create' AND item NOT NULL ORDER BY entries.rowid DESC LIMIT ?"
        )
        return [item for (item,) in self._database.query(sql, (tool, limit))]

    def latest_update_stands(self, item: str, tool: str) -> bool:
        """Return whether a tool has updated the item with this short id, and its latest is not undone."""
        sql = (
            "SELECT undone_by IS NULL FROM entries JOIN operations ON operation = id WHERE item = ? "
            "AND tool = ? AND action = 'update' AND status = 'done' ORDER BY entries.rowid DESC LIMIT 1"
        )
        return any(stands for (stands,) in self._database.query(sql, (item, tool)))

    def was_undeleted(self, item: str) -> bool:
        """Return whether undo has brought back the item with this short id."""
        return bool(
            self._entries("WHERE item = ? AND action = 'delete' AND undone_by NOT NULL LIMIT 1", item)
        )

    def changes(self, entry: JournalEntry) -> list[bytes]:
        sql = "SELECT body FROM changes WHERE operation = ? AND position = ? ORDER BY number"
        return [load_texts(self._database, body) for (body,) in self._database.query(sql, entry[:2])]

    def open(self, operation: JournalOperation, entry: JournalEntry, changes: Iterable[bytes]) -> None:
        """Record an entry and its changes durably, before the first save. It replaces an attempt that
        failed.
        """
        with self._database.transaction(durable=True) as connection:
            connection.execute(
                "INSERT INTO operations VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING", operation
            )
            connection.execute("DELETE FROM entries WHERE operation = ? AND position = ?", entry[:2])
            connection.execute("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", entry)
            self._put_changes(entry, enumerate(changes))

    def note_write_without_undo(self, at: int, origin: str, tool: str) -> None:
        """Record a write that undo does not cover, so that "undo that" does not take an earlier one."""
        operation = JournalOperation(new_operation_id(), at, origin, tool, None, None, None)
        self._database.query("INSERT INTO operations VALUES (?, ?, ?, ?, ?, ?, ?)", operation)

    def note_step(self, entry: JournalEntry, changes: Iterable[tuple[int, bytes]]) -> None:
        """Record the progress of some changes durably, before a later save. Each comes with its place in
        the plan.
        """
        with self._database.transaction(durable=True) as connection:
            connection.execute(
                "UPDATE entries SET status = 'open' WHERE operation = ? AND position = ?", entry[:2]
            )
            self._put_changes(entry, changes)

    def close(self, entry: JournalEntry, changes: Iterable[bytes], undoes: tuple[str, int] | None) -> None:
        """Record the entry's outcome and, if it is an undo that is done, that its target is undone."""
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE entries SET status = ?, item = ?, calendars = ?, intent = ?, result = ? "
                "WHERE operation = ? AND position = ?",
                (entry.status, entry.item, entry.calendars, entry.intent, entry.result, *entry[:2]),
            )
            self._put_changes(entry, enumerate(changes))
            if undoes and entry.status == "done":
                self._mark_undone(*undoes, by=entry.operation)

    def _mark_undone(self, operation: str, position: int, *, by: str | None) -> None:
        """Mark an entry as undone. If it was itself an undo, its own target is back in force, and so on."""
        sql = "UPDATE entries SET undone_by = ? WHERE operation = ? AND position = ?"
        row = self.operation(operation)
        while row:
            self._database.query(sql, (by, row.id, position))
            by, row = None if by else row.id, self.operation(row.undoes) if row.undoes else None

    def make_latest(self, operation: str, origin: str, at: int) -> None:
        """Make an operation the newest, and this origin's, because a retry is about to continue it."""
        self._database.query(
            "UPDATE operations SET rowid = (SELECT max(rowid) + 1 FROM operations), origin = ?, at = ? "
            "WHERE id = ?",
            (origin, at, operation),
        )

    def release_key(self, operation: str) -> None:
        """Free an operation's idempotency key for another call."""
        self._database.query("UPDATE operations SET key = NULL, request = NULL WHERE id = ?", (operation,))

    def _put_changes(self, entry: JournalEntry, changes: Iterable[tuple[int, bytes]]) -> None:
        for number, body in changes:
            stored = store_texts(self._database, body, entry.at)
            self._database.query(
                "INSERT OR REPLACE INTO changes VALUES (?, ?, ?, ?)", (*entry[:2], number, stored)
            )

    def _operations(self, where: str, *values: object) -> list[JournalOperation]:
        return [
            JournalOperation(*row)
            for row in self._database.query(f"SELECT * FROM operations {where}", values)
        ]

    def _entries(self, where: str, *values: object) -> list[JournalEntry]:
        return [JournalEntry(*row) for row in self._database.query(f"SELECT * FROM entries {where}", values)]


def interrupted_operations(database: Database) -> list[str]:
    """Return the ids of operations that were cut short and are not yet finished, undone or expired."""
    where = f"{_UNFINISHED} AND undone_by IS NULL AND intent NOT NULL"
    return [row[0] for row in database.query(f"SELECT DISTINCT operation FROM entries WHERE {where}")]


def purge_expired_entries(database: Database, now: int) -> None:
    """Erase what undo needs after 7 days, and idempotency keys with their replies after 30."""
    limits = (now - UNDO_SECONDS, now - KEY_SECONDS)
    old_entries = "SELECT operation, position FROM entries WHERE intent IS NOT NULL AND at < ?1"
    old_keys = "SELECT id FROM operations WHERE key IS NOT NULL AND at < ?2"
    ((first_expiry,),) = database.query(
        "SELECT min(expiry) + 1 FROM (SELECT min(at) + ? AS expiry FROM entries WHERE intent IS NOT NULL "
        "UNION ALL SELECT min(at) + ? FROM operations WHERE key IS NOT NULL)",
        (UNDO_SECONDS, KEY_SECONDS),
    )
    if not is_time_to_erase(database, "journal", now, first_expiry):
        return
    with database.transaction() as connection:
        connection.execute(f"DELETE FROM changes WHERE (operation, position) IN ({old_entries})", limits[:1])
        connection.execute("DELETE FROM texts WHERE at < ?1", limits[:1])
        connection.execute(
            "UPDATE entries SET intent = NULL, status = iif(status = 'open', 'unknown', status), "
            "result = iif((SELECT key FROM operations WHERE id = operation) IS NULL, NULL, result) "
            "WHERE intent IS NOT NULL AND at < ?1",
            limits[:1],
        )
        connection.execute(f"UPDATE entries SET result = NULL WHERE operation IN ({old_keys})", limits)
        connection.execute(
            f"UPDATE operations SET key = NULL, request = NULL WHERE id IN ({old_keys})", limits
        )
    database.scrub()
