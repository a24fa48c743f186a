"""Removes what has expired from the state database. The idle tick imports this, so it must import little."""

from rcc.state.database import Database
from rcc.state.expiry import is_time_to_erase
from rcc.writes.journal import UNDO_SECONDS, purge_expired_entries

_EXPIRED = "status IN ('pending', 'approved') AND expires_at <= ?1"
_OLD_DETAILS = "detail IS NOT NULL AND at < ?1"


def purge_expired(database: Database, now: int) -> None:
    """Expire old undo data, pending actions and log details.

    Each step reads before it writes, so that the usual call takes no write lock.
    """
    purge_expired_entries(database, now)
    ((first_expiry,),) = database.query(
        "SELECT min(expiry) FROM (SELECT min(at) + ? AS expiry FROM rule_log WHERE detail IS NOT NULL "
        "UNION ALL SELECT min(expires_at) FROM actions WHERE status IN ('pending', 'approved'))",
        (UNDO_SECONDS,),
    )
    if not is_time_to_erase(database, "automations", now, first_expiry):
        return
    if database.query(f"SELECT 1 FROM actions WHERE {_EXPIRED} LIMIT 1", (now,)):
        with database.transaction():
            database.query(
                "INSERT INTO rule_log (at, rule, name, kind, status, facts) SELECT ?1, rule, name, 'action', "
                f"'expired', json_object('action', id) FROM actions WHERE {_EXPIRED}",
                (now,),
            )
            database.query(f"UPDATE actions SET status = 'expired', closed_at = ?1 WHERE {_EXPIRED}", (now,))
    if database.query(f"SELECT 1 FROM rule_log WHERE {_OLD_DETAILS} LIMIT 1", (now - UNDO_SECONDS,)):
        database.query(f"UPDATE rule_log SET detail = NULL WHERE {_OLD_DETAILS}", (now - UNDO_SECONDS,))
        database.scrub()
