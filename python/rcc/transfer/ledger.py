"""Remembers which item each imported UID became, and how it then was. EventKit cannot keep a UID itself."""

from typing import NamedTuple

from rcc.state.database import Database
from rcc.state.digests import digest_of
from rcc.wire.records import Kind

_REVISIONS_KEPT = 20


class Imported(NamedTuple):
    """One revision of an imported item."""

    item: str  # a short id
    state: str  # a digest of what the store held
    source: str  # a digest of what the file held
    sequence: int
    stamp: int


def uid_digest(kind: Kind, uid: str) -> str:
    return digest_of([kind, uid])


class Ledger:
    def __init__(self, database: Database) -> None:
        self._database = database

    def revisions(self, kind: Kind, uid: str) -> list[Imported]:
        """Return what was imported under this UID, latest first."""
        sql = "SELECT item, state, source, sequence, stamp FROM imports WHERE uid = ? ORDER BY rowid DESC"
        return [Imported(*row) for row in self._database.query(sql, (uid_digest(kind, uid),))]

    def uid_digests(self, item: str) -> set[str]:
        return {row[0] for row in self._database.query("SELECT uid FROM imports WHERE item = ?", (item,))}

    def add(self, kind: Kind, uid: str, revision: Imported) -> None:
        key = uid_digest(kind, uid)
        with self._database.transaction() as connection:
            connection.execute("INSERT OR REPLACE INTO imports VALUES (?, ?, ?, ?, ?, ?)", (key, *revision))
            connection.execute(
                "DELETE FROM imports WHERE rowid IN "
                "(SELECT rowid FROM imports WHERE uid = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                (key, _REVISIONS_KEPT),
            )
