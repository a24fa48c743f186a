"""Pages of rows, greatest key first. A cursor is a key, which newer rows leave valid."""

import re
from collections.abc import Iterable
from typing import Any
from zlib import crc32

import msgspec

from rcc.errors import RccError
from rcc.replies.rows import Row
from rcc.replies.sizes import DATA_BYTES, shorten, size_of
from rcc.store.context import Context

Key = tuple[int, int]  # usually a date, then something that breaks ties
Page = tuple[list[Row], dict[str, Any]]  # rows and pagination

LATEST: Key = (2**63 - 1, 0)

_CURSOR = re.compile(r"([0-9a-f]{1,8})\.(-?[0-9a-f]{1,16})\.([0-9a-f]{1,15})")


class Pages:
    """`query` is every argument that selects rows. The page holds those with keys less than `before`."""

    def __init__(self, ctx: Context, query: object, cursor: str | None, limit: int) -> None:
        self._ctx, self._limit = ctx, limit
        self._query = crc32(msgspec.json.encode(query))
        self.before = LATEST
        if cursor:
            match = _CURSOR.fullmatch(cursor)
            if not match or int(match[1], 16) != self._query or abs(int(match[2], 16)) > LATEST[0]:
                raise RccError(
                    "invalid_argument",
                    "That is not this query's cursor. Pass next_cursor with the same other arguments.",
                )
            self.before = (int(match[2], 16), int(match[3], 16))

    def take(self, keyed_rows: Iterable[tuple[Key, Row | None]], *, beside: Row | None = None) -> Page:
        """Reads one row past the page at most. A row of None ends the page early, at that key.

        `beside` is whatever else goes in the reply. Like a row, it is cut if it is too long.
        """
        whole = DATA_BYTES - self._fit(beside or {}, DATA_BYTES // 4)
        rows: list[Row] = []
        room, last = whole, self.before
        for key, row in keyed_rows:
            if row is None:
                return rows, self._more(key)
            if len(rows) == self._limit:
                return rows, self._more(last)
            room -= self._fit(row, whole) + 1
            if room < 0 and rows:
                self._ctx.warn("truncated", "The reply was cut to fit 60 KB. The cursor gives the rest.")
                return rows, self._more(last)
            rows.append(row)
            last = key
        return rows, {"has_more": False, "next_cursor": None}

    def _more(self, key: Key) -> dict[str, Any]:
        return {"has_more": True, "next_cursor": f"{self._query:x}.{key[0]:x}.{key[1]:x}"}

    def _fit(self, row: Row, room: int) -> int:
        """Halve its longest field until it fits. Gives its size."""
        while (size := size_of(row)) >= room:
            name = max(row, key=lambda name: size_of(row[name]))
            value, half = row[name], len(row[name]) // 2
            row[name] = shorten(value, half) if isinstance(value, str) else value[:half]
            row["truncated"] = True
            self._ctx.warn("truncated", "A row too long for one reply was cut (truncated).")
        return size
