"""Erases a snapshot that has lapsed. The idle tick imports this, so it must import little."""

from rcc.state.database import Database

KEEP_DAYS = 30  # how long a past state lasts, and a snapshot that nobody uses
KEEP_SECONDS = KEEP_DAYS * 86_400


def last_look(database: Database) -> float | None:
    """Return when rcc last looked, or None if there is no snapshot."""
    rows = database.query("SELECT looked_at FROM snapshot")
    return rows[0][0] if rows else None


def erase_lapsed_snapshot(database: Database, now: int) -> None:
    """Erase the snapshot if nobody has used it for 30 days, or if the clock was wrong at the last look."""
    lapsed = "SELECT 1 FROM snapshot WHERE used_at <= ?1 - ?2 OR looked_at > ?1 + 86400"
    if database.query(lapsed, (now, KEEP_SECONDS)):
        with database.transaction():
            database.query("DELETE FROM snapshot")
            database.query("DELETE FROM snapshot_items")
        database.scrub()
