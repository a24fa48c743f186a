"""The journal's tables. What is in the blobs is `plan`'s affair."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from rcc.state.database import Database

UNDO_SECONDS = 7 * 86_400
KEY_SECONDS = 30 * 86_400

# `partial`: some of its saves happened. `unknown`: looking at the store could not tell.
Status = Literal["open", "done", "failed", "partial", "unknown"]
_UNSETTLED = "status IN ('open', 'partial', 'unknown')"  # SQLite uses a partial index only for its own words


class OperationRow(NamedTuple):
    id: str
    at: int
    origin: str
    tool: str
    key: str | None  # digests both, so that neither holds text
    request: str | None
    undoes: str | None


class EntryRow(NamedTuple):
    operation: str
    position: int
    at: int
    status: Status
    action: str
    kind: str
    item: str | None
    calendars: str  # a JSON list of native identifiers
    undone_by: str | None
    intent: bytes | None
    result: bytes | None

    def touches(self, is_one: Callable[[str], bool]) -> bool:
        return any(map(is_one, json.loads(self.calendars)))


class Journal:
    def __init__(self, database: Database) -> None:
        self._database = database

    def operation(self, operation: str) -> OperationRow | None:
        return next(iter(self._operations("WHERE id = ?", operation)), None)

    def operation_with_key(self, key: str) -> OperationRow | None:
        return next(iter(self._operations("WHERE key = ?", key)), None)

    def interrupted_undo_of(self, operation: str) -> OperationRow | None:
        partial = f"SELECT operation FROM entries WHERE {_UNSETTLED} AND status = 'partial'"
        return next(iter(self._operations(f"WHERE id IN ({partial}) AND undoes = ?", operation)), None)

    def latest_operations(
        self, *, origin: str | None = None, before: str | None = None
    ) -> Iterator[OperationRow]:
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

    def entries(self, operation: str) -> list[EntryRow]:
        """In the order in which they were written. An undo writes its positions backwards."""
        return self._entries("WHERE operation = ? ORDER BY rowid", operation)

    def entry(self, operation: str, position: int) -> EntryRow | None:
        return next(iter(self._entries("WHERE operation = ? AND position = ?", operation, position)), None)

    def open_entries(self) -> list[EntryRow]:
        return self._entries(f"WHERE {_UNSETTLED} AND status = 'open'")

    def latest_completion_of(self, item: str) -> EntryRow | None:
        completion = "status != 'failed' AND action IN ('complete', 'advance')"
        where = f"WHERE item = ? AND {completion} ORDER BY rowid DESC LIMIT 1"
        return next(iter(self._entries(where, item)), None)

    def changes(self, entry: EntryRow) -> list[bytes]:
        sql = "SELECT body FROM changes WHERE operation = ? AND position = ? ORDER BY number"
        return [body for (body,) in self._database.query(sql, entry[:2])]

    def open(self, operation: OperationRow, entry: EntryRow, changes: Iterable[bytes]) -> None:
        """On disk before the first save. It replaces an earlier attempt that failed."""
        with self._database.transaction(durable=True) as connection:
            connection.execute(
                "INSERT INTO operations VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING", operation
            )
            connection.execute("DELETE FROM entries WHERE operation = ? AND position = ?", entry[:2])
            connection.execute("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", entry)
            self._put_changes(entry, enumerate(changes))

    def note_step(self, entry: EntryRow, changes: Iterable[tuple[int, bytes]]) -> None:
        """Before each later save."""
        with self._database.transaction(durable=True) as connection:
            connection.execute(
                "UPDATE entries SET status = 'open' WHERE operation = ? AND position = ?", entry[:2]
            )
            self._put_changes(entry, changes)

    def close(self, entry: EntryRow, changes: Iterable[bytes], undoes: tuple[str, int] | None) -> None:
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
        """Undoing an undo puts its target back in force, and so on down the line."""
        sql = "UPDATE entries SET undone_by = ? WHERE operation = ? AND position = ?"
        row = self.operation(operation)
        while row:
            self._database.query(sql, (by, row.id, position))
            by, row = None if by else row.id, self.operation(row.undoes) if row.undoes else None

    def bring_forward(self, operation: str, origin: str, at: int) -> None:
        self._database.query(
            "UPDATE operations SET rowid = (SELECT max(rowid) + 1 FROM operations), origin = ?, at = ? "
            "WHERE id = ?",
            (origin, at, operation),
        )

    def release_key(self, operation: str) -> None:
        self._database.query("UPDATE operations SET key = NULL, request = NULL WHERE id = ?", (operation,))

    def _put_changes(self, entry: EntryRow, changes: Iterable[tuple[int, bytes]]) -> None:
        for number, body in changes:
            self._database.query(
                "INSERT OR REPLACE INTO changes VALUES (?, ?, ?, ?)", (*entry[:2], number, body)
            )

    def _operations(self, where: str, *values: object) -> list[OperationRow]:
        return [
            OperationRow(*row) for row in self._database.query(f"SELECT * FROM operations {where}", values)
        ]

    def _entries(self, where: str, *values: object) -> list[EntryRow]:
        return [EntryRow(*row) for row in self._database.query(f"SELECT * FROM entries {where}", values)]


def interrupted_operations(database: Database) -> list[str]:
    """Operations, still within reach of undo, that were cut short and that nobody has finished or undone."""
    sql = (
        f"SELECT DISTINCT operation FROM entries WHERE {_UNSETTLED} AND undone_by IS NULL AND intent NOT NULL"
    )
    return [operation for (operation,) in database.query(sql)]


def purge_expired_entries(database: Database, now: int) -> None:
    """Prior states go after 7 days. A reply stays for 30 if a key can still ask for it again."""
    limits = (now - UNDO_SECONDS, now - KEY_SECONDS)
    old_entries = "SELECT operation, position FROM entries WHERE intent IS NOT NULL AND at < ?1"
    old_keys = "SELECT id FROM operations WHERE key IS NOT NULL AND at < ?2"
    if not database.query(f"SELECT 1 WHERE EXISTS ({old_entries}) OR EXISTS ({old_keys})", limits):
        return
    with database.transaction() as connection:
        connection.execute(f"DELETE FROM changes WHERE (operation, position) IN ({old_entries})", limits[:1])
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
