"""Splits rows into pages, for every tool that takes a cursor.

A cursor holds the sort key of the last row sent, not a count, so rows added meanwhile leave it valid.
"""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterable
from typing import Annotated, Generic, NamedTuple, TypeVar
from zlib import crc32

import msgspec

from rcc.errors import Notice, RccError
from rcc.replies.rows import Row
from rcc.replies.sizes import DATA_BYTES, REPLY_LIMIT, cut_to_bytes, fit_notes, size_of, take_fitting
from rcc.store.context import Context

K = TypeVar("K")

_PAGE_FULL = Notice("truncated", f"The reply was cut at {REPLY_LIMIT}. The cursor gives the rest.")
_OUT_OF_TIME = Notice("truncated", "Time ran out before the search was done. The cursor goes on from here.")
PAGE_BREAKS = (_PAGE_FULL, _OUT_OF_TIME)  # warnings that mean nothing to a caller who reads every page

# A cursor's query checksum, the time of its first page, and its key, still encoded.
_Cursor = tuple[int, Annotated[int, msgspec.Meta(ge=0, lt=1 << 37)], msgspec.Raw]


class Page(NamedTuple):
    rows: list[Row]
    pagination: Row


class Pager(Generic[K]):
    """Makes one page of a query's rows. The caller supplies those that follow the key `after`.

    `key_type` is any type that msgspec can decode; a cursor's key is checked against it. `query` is every
    argument that selects or orders the rows. `after` is None on the first page. `now` is when the first page
    was read, so that "today" is the same day on every page.
    """

    def __init__(
        self, ctx: Context, key_type: type[K], query: object, cursor: str | None, limit: int | None = None
    ) -> None:
        self._ctx, self._query = ctx, crc32(msgspec.json.encode(query))
        self.limit, self.now = limit and limit * ctx.page_scale, ctx.now
        self.after: K | None = None
        if not cursor:
            return
        try:
            checksum, self.now, key = msgspec.msgpack.decode(urlsafe_b64decode(cursor + "=="), type=_Cursor)
            self.after = msgspec.msgpack.decode(key, type=key_type)
        except (ValueError, msgspec.DecodeError, RecursionError):
            checksum = None
        if checksum != self._query:
            raise RccError(
                "invalid_argument",
                "That is not a cursor of this query. Pass next_cursor as it was given, with the same other "
                "arguments, or leave it out.",
            )

    def take(
        self, keyed_rows: Iterable[tuple[K, Row | None]], *, beside: Row | None = None, more: bool = False
    ) -> Page:
        """Fill the page until it reaches the limit or the reply's size, reading at most one row too many.

        A source that runs out of time yields None as a row, and the next page starts after its key.
        `beside` is other data that shares the reply; it is cut to a quarter of it.
        `more` says that the source has rows beyond `keyed_rows`.
        """
        room = DATA_BYTES * self._ctx.page_scale - self._fit(beside or {}, DATA_BYTES // 4)
        rows: list[Row] = []
        last = None
        for key, row in keyed_rows:
            if row is None:
                return self._page(rows, key, _OUT_OF_TIME)
            if len(rows) == self.limit:
                return self._page(rows, last)
            room -= 1 + (size_of(row) if rows else self._fit(row, room - 1))
            if room < 0:
                return self._page(rows, last, _PAGE_FULL)
            rows.append(row)
            last = key
        return self._page(rows, last if more else None)

    def _page(self, rows: list[Row], resume_after: K | None, warning: Notice | None = None) -> Page:
        if warning:
            self._ctx.warn(warning.code, warning.message)
        if resume_after is None:
            return Page(rows, {"has_more": False, "next_cursor": None})
        cursor = urlsafe_b64encode(msgspec.msgpack.encode((self._query, self.now, resume_after)))
        return Page(rows, {"has_more": True, "next_cursor": cursor.decode().rstrip("=")})

    def _fit(self, row: Row, room: int) -> int:
        """Cut a row until it fits, starting with its notes, and return its size."""
        fit_notes(row, room)
        if size_of(row) > room:
            row["truncated"] = True
            self._ctx.warn("truncated", "A row too long for one reply was cut (truncated).")
            _halve_longest_fields(row, room)
        return size_of(row)


def _halve_longest_fields(row: Row, room: int) -> None:
    while size_of(row) > room:
        name = max(row, key=lambda name: size_of(row[name]))
        value, half = row[name], size_of(row[name]) // 2
        if isinstance(value, dict):
            _halve_longest_fields(value, half)
        else:
            row[name] = (
                cut_to_bytes(value, half) + "…" if isinstance(value, str) else take_fitting(value, half)
            )
