"""The log of what rules did and what was done to them."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from rcc.errors import Code
from rcc.state.database import Database

# A slot ends as one of `done`, `failed` and `skipped`. Before that it may be `interrupted` or `retrying`.
RunStatus = Literal["running", "done", "failed", "skipped", "interrupted", "retrying"]
Reason = Literal["missed", "gave_up", "read_only", "clock_set_back"]
Delivery = Literal["sent", "failed", "unavailable", "unknown"]

_PAGE = 100


class Tally(Struct, array_like=True):
    """Counts are kept by calendar, so that hiding one later takes its share out."""

    calendars: tuple[str, ...]
    matches: int = 0
    new: int = 0


class Facts(Struct, omit_defaults=True):
    """What is kept for good, so it holds no item text."""

    slot: int | None = None  # None: it was run by hand
    last_slot: int | None = None
    slots: int = 1
    reason: Reason | None = None
    error: Code | None = None
    tallies: list[Tally] | None = None
    incomplete: bool = False
    notification: Delivery | None = None
    action: str | None = None
    operation: str | None = None
    origin: str | None = None


class Found(Struct, array_like=True):
    calendars: tuple[str, ...]
    at: str
    title: str


class Detail(Struct, omit_defaults=True):
    """What is erased after 7 days."""

    found: list[Found] = []
    message: str | None = None
    hiding: str | None = None  # a digest of hidden_calendars then: the message may name one hidden since


class Entry(NamedTuple):
    at: int
    rule: str
    name: str
    kind: Literal["run", "edit", "action"]
    status: str
    facts: Facts
    detail: Detail | None = None
    number: int | None = None


class Log:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, entry: Entry) -> Entry:
        """Add it or, if it has a number, replace it."""
        blobs = [part and msgspec.json.encode(part) for part in (entry.facts, entry.detail)]
        with self._database.transaction() as connection:
            cursor = connection.execute(
                "INSERT OR REPLACE INTO rule_log VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (entry.number, *entry[:5], *blobs),
            )
        return entry._replace(number=cursor.lastrowid)

    def latest(self, rule: str | None = None) -> Iterator[Entry]:
        before: int | None = 1 << 62
        where = "WHERE number < ?1 AND (?2 IS NULL OR rule = ?2)"
        while page := self._select(where, before, rule, limit=_PAGE):
            yield from page
            before = page[-1].number

    def last_run(self, rule: str) -> Entry | None:
        return next(iter(self._select("WHERE rule = ? AND kind = 'run'", rule, limit=1)), None)

    def running(self) -> list[Entry]:
        return self._select("WHERE status = 'running'", limit=-1)

    def _select(self, where: str, *values: object, limit: int) -> list[Entry]:
        sql = f"SELECT * FROM rule_log {where} ORDER BY number DESC LIMIT {limit}"
        decode = msgspec.json.decode
        return [
            Entry(
                at,
                rule,
                name,
                kind,
                status,
                decode(facts, type=Facts),
                detail and decode(detail, type=Detail),
                number,
            )
            for number, at, rule, name, kind, status, facts, detail in self._database.query(sql, values)
        ]
