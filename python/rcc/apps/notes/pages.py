"""Pages of notes or folders. A cursor is the last row's sort key."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterable
from typing import Any, NamedTuple
from zlib import crc32

import msgspec

from rcc.errors import RccError
from rcc.items.rows import Row
from rcc.items.sizes import DATA_BYTES, size_of

Key = tuple[int, str]


class Page(NamedTuple):
    rows: list[Row]
    pagination: dict[str, Any]


class Pages:
    """`query` is every argument that selects the rows."""

    def __init__(self, query: Any, limit: int, cursor: str | None) -> None:
        self._query, self._limit = crc32(msgspec.json.encode(query)), limit
        self._after: Key | None = None
        if cursor:
            try:
                owner, self._after = msgspec.msgpack.decode(
                    urlsafe_b64decode(cursor + "=="), type=tuple[int, Key]
                )
            except (ValueError, msgspec.DecodeError):
                owner = None
            if owner != self._query:
                raise RccError(
                    "invalid_argument",
                    "That is not a cursor of this query. Pass next_cursor with the same other arguments.",
                )

    def wants(self, key: Key) -> bool:
        return self._after is None or key > self._after

    def take(self, keyed: Iterable[tuple[Key, Row]]) -> Page:
        """Reads no further than one row past the page."""
        rows: list[Row] = []
        room, last = DATA_BYTES, None
        for key, row in keyed:
            room -= size_of(row) + 1
            if len(rows) == self._limit or (rows and room < 0):
                cursor = urlsafe_b64encode(msgspec.msgpack.encode((self._query, last))).decode().rstrip("=")
                return Page(rows, {"has_more": True, "next_cursor": cursor})
            rows.append(row)
            last = key
        return Page(rows, {"has_more": False, "next_cursor": None})
