"""Keeps the log of runs, of edits to automations, and of what became of each pending action."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct, field

from rcc.errors import Code
from rcc.state.database import Database
from rcc.store.ids import Identity

LogKind = Literal["run", "edit", "action"]
# Why a run was skipped, or a schedule started again.
LogReason = Literal["missed", "gave_up", "read_only", "clock_set_back"]
# What became of a notification. `unknown` remains if the process died while sending it.
Delivery = Literal["sent", "failed", "unavailable", "unknown"]

_PAGE_SIZE = 100


class MatchCount(Struct, array_like=True):
    """Counts the matches in these calendars, so that totals can leave out one that is hidden later."""

    calendar_ids: tuple[str, ...]
    matches: int = 0
    new: int = 0


class LogFacts(Struct, omit_defaults=True):
    """Holds the part of an entry that is kept for good. It must therefore contain no item's text."""

    due_at: int | None = field(default=None, name="slot")  # None for a run by hand
    # One `skipped` entry covers `due_count` due times, from `due_at` to `last_due_at`.
    last_due_at: int | None = field(default=None, name="last_slot")
    due_count: int = field(default=1, name="slots")
    reason: LogReason | None = None
    error: Code | None = None
    counts: list[MatchCount] | None = field(default=None, name="tallies")
    incomplete: bool = False  # the store could not read some items
    notification: Delivery | None = None
    action_id: str | None = field(default=None, name="action")
    operation_id: str | None = field(default=None, name="operation")  # the write that an approval made
    origin: str | None = None  # what made an edit: "server" or "cli"


class LoggedMatch(Struct, array_like=True):
    calendar_ids: tuple[str, ...]
    at: str
    title: str
    items: tuple[Identity, ...] = ()  # those in the title, in case one is moved to a hidden calendar


class LogDetail(Struct, omit_defaults=True):
    """Holds the part of an entry that may contain the user's text. `retention` erases it after 7 days."""

    found: list[LoggedMatch] = []
    message: str | None = None  # of the error
    # A digest of `hidden_calendars`. Once that changes the message is withheld, as it may name a hidden one.
    hidden_digest: str | None = field(default=None, name="hiding")


class LogEntry(NamedTuple):
    """Holds a row of the `rule_log` table.

    A run's status is `running`, and then `done`, `failed` or `skipped`. It may instead end as `interrupted`
    or `retrying`, and then the same due time gets another entry.
    """

    at: int
    automation_id: str
    name: str  # the automation's, at the time
    kind: LogKind
    status: str
    facts: LogFacts
    detail: LogDetail | None = None
    number: int | None = None  # the row id; None until it is stored


class AutomationLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, entry: LogEntry) -> LogEntry:
        """Add the entry, or replace it if it has a number. Return it with its number."""
        blobs = [part and msgspec.json.encode(part) for part in (entry.facts, entry.detail)]
        sql = "INSERT OR REPLACE INTO rule_log VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        with self._database.transaction() as connection:
            cursor = connection.execute(sql, (entry.number, *entry[:5], *blobs))
        return entry._replace(number=cursor.lastrowid)

    def newest_first(self, automation_id: str | None = None) -> Iterator[LogEntry]:
        """Yield every entry, or one automation's, reading only as far as the caller goes."""
        before: int | None = 1 << 62
        where = "number < ?1 AND (?2 IS NULL OR rule = ?2)"
        while page := self._select(where, before, automation_id, limit=_PAGE_SIZE):
            yield from page
            before = page[-1].number

    def last_run(self, automation_id: str) -> LogEntry | None:
        return next(iter(self._select("rule = ? AND kind = 'run'", automation_id, limit=1)), None)

    def running(self) -> list[LogEntry]:
        return self._select("status = 'running'")

    def _select(self, where: str, *values: object, limit: int = -1) -> list[LogEntry]:
        sql = f"SELECT * FROM rule_log WHERE {where} ORDER BY number DESC LIMIT {limit}"
        return [
            LogEntry(
                at, id, name, kind, status, _decode_facts(facts), detail and _decode_detail(detail), number
            )
            for number, at, id, name, kind, status, facts, detail in self._database.query(sql, values)
        ]


_decode_facts = msgspec.json.Decoder(LogFacts).decode
_decode_detail = msgspec.json.Decoder(LogDetail).decode
