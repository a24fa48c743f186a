"""What the passing of time does to the state. The idle tick imports this, so it imports little."""

from rcc.state.database import Database
from rcc.writes.journal import UNDO_SECONDS, purge_expired_entries

# A clock that has gone back further than this was wrong before, and the slots it passed were not real.
CLOCK_SLACK = 86_400

_EXPIRED = "status IN ('pending', 'approved') AND expires_at <= ?1"
_OLD = "detail IS NOT NULL AND at < ?1"


def tidy(database: Database, now: int) -> None:
    purge_expired_entries(database, now)
    if database.query(f"SELECT 1 FROM actions WHERE {_EXPIRED} LIMIT 1", (now,)):
        with database.transaction() as connection:
            connection.execute(
                "INSERT INTO rule_log (at, rule, name, kind, status, facts) SELECT ?1, rule, name, 'action', "
                f"'expired', json_object('action', id) FROM actions WHERE {_EXPIRED}",
                (now,),
            )
            connection.execute(
                f"UPDATE actions SET status = 'expired', closed_at = ?1 WHERE {_EXPIRED}", (now,)
            )
    if database.query(f"SELECT 1 FROM rule_log WHERE {_OLD} LIMIT 1", (now - UNDO_SECONDS,)):
        database.query(f"UPDATE rule_log SET detail = NULL WHERE {_OLD}", (now - UNDO_SECONDS,))
        database.scrub()
