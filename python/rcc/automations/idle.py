"""Ends a tick quickly when nothing is due. This runs 96 times a day, so it imports little beyond SQLite."""

import sys

import msgspec

from rcc.automations.retention import purge_expired
from rcc.changes.retention import erase_lapsed_snapshot
from rcc.errors import RccError
from rcc.settings import Settings
from rcc.state.database import Database

NOTHING_DUE = "No rule is due."

# If the clock goes back further than this, it must have been wrong before, and schedules start again.
MAX_CLOCK_SETBACK = 86_400

# There is work if an automation is due, if the clock went back that far, if a run never finished, or if
# there is a snapshot to keep fresh.
_HAS_WORK = (
    "SELECT 1 WHERE EXISTS (SELECT 1 FROM rules WHERE next_slot <= ?1 "
    "OR (next_slot IS NOT NULL AND scheduled_at > ?1 + ?2)) "
    "OR EXISTS (SELECT 1 FROM rule_log WHERE status = 'running') OR EXISTS (SELECT 1 FROM snapshot)"
)


def answered_as_idle(now: int, *, as_json: bool) -> bool:
    """Answer `rcc automations run` and return True, if it has nothing to do.

    Return False if there is work, or on an error. The full command then runs, and reports that error.
    """
    try:
        if _has_work(now):
            return False
        if as_json:
            _print_empty_reply(now)
    except (RccError, OSError):
        return False
    if not as_json and sys.stdout.isatty():  # cron mails whatever is printed
        print(NOTHING_DUE)
    return True


def _has_work(now: int) -> bool:
    database = Database(Settings().home)
    if not database.path.exists():
        return False
    try:
        purge_expired(database, now)
        erase_lapsed_snapshot(database, now)
        return bool(database.query(_HAS_WORK, (now, MAX_CLOCK_SETBACK)))
    finally:
        database.close()


def _print_empty_reply(now: int) -> None:
    from rcc.times.zones import local_zone

    zone = local_zone()
    envelope = {"data": [], "warnings": [], "as_of": zone.iso(now), "time_zone": zone.name}
    print(msgspec.json.encode(envelope).decode())
