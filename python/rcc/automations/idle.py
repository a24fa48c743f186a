"""The tick that finds nothing due. It runs 96 times a day, so it loads little more than SQLite."""

import sys

import msgspec

from rcc.automations.upkeep import CLOCK_SLACK, tidy
from rcc.errors import RccError
from rcc.settings import Settings
from rcc.state.database import Database

NOTHING_DUE = "No rule is due."

_HAS_WORK = (
    "SELECT 1 WHERE EXISTS (SELECT 1 FROM rules WHERE next_slot <= ?1 "
    "OR (next_slot IS NOT NULL AND scheduled_at > ?1 + ?2)) "
    "OR EXISTS (SELECT 1 FROM rule_log WHERE status = 'running')"
)


def answered_as_idle(now: int, *, as_json: bool) -> bool:
    """False leaves it to the full command, which also reports whatever went wrong here."""
    try:
        if _has_work(now):
            return False
        if as_json:
            _print_envelope(now)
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
        tidy(database, now)
        return bool(database.query(_HAS_WORK, (now, CLOCK_SLACK)))
    finally:
        database.close()


def _print_envelope(now: int) -> None:
    from rcc.times.zones import local_zone

    zone = local_zone()
    envelope = {"data": [], "warnings": [], "as_of": zone.iso(now), "time_zone": zone.name}
    print(msgspec.json.encode(envelope).decode())
