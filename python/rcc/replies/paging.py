"""Pages of rows, and the cursors between them."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast
from zlib import crc32

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from rcc.errors import RccError
from rcc.replies.rows import Row, RowBuilder, slot_of
from rcc.replies.sizes import DATA_BYTES, fit_notes, size_of, take_fitting
from rcc.store.context import Context
from rcc.times.zones import Zone
from rcc.wire.calls import Call, EventPage, ReminderPage, ScanEvents, ScanKey, ScanReminders
from rcc.wire.records import ALL_PARTS, Event, Item, Reminder

LIST_NOTES = 10_000  # characters of each item's notes in a list


class _Cursor(Struct, array_like=True):
    query: int
    now: int  # when the first page was read, so that "today" stays the same day
    process: str
    epoch: int
    at: int | None
    id: str
    slot: str | None


@dataclass(frozen=True, slots=True)
class Page:
    rows: list[Row]
    pagination: dict[str, Any]


class Pager:
    """One page of a query. `query` is every argument that selects or orders its rows."""

    def __init__(self, ctx: Context, query: Any, cursor: str | None) -> None:
        self._ctx = ctx
        self._query = crc32(msgspec.json.encode(query))
        self._cursor = _decode(cursor) if cursor else None
        if self._cursor and self._cursor.query != self._query:
            raise RccError(
                "invalid_argument",
                "This cursor belongs to another query. Pass it with the same other arguments.",
            )
        self.now = self._cursor.now if self._cursor else ctx.now

    def read(
        self,
        scan: ScanEvents | ScanReminders,
        *,
        limit: int,
        full: bool,
        zone: Zone | None = None,
        more_fields: Callable[[Sequence[Item]], list[Row]] | None = None,
    ) -> Page:
        ctx, runtime = self._ctx, self._ctx.runtime
        scan = replace(scan, limit=limit, after=self._after())
        if full:
            scan = replace(scan, parts=ALL_PARTS, notes_limit=LIST_NOTES)
        result = ctx.call_helper(cast(Call[EventPage | ReminderPage], scan))
        epoch = runtime.helper.epoch
        if self._cursor and self._cursor.process == runtime.token and self._cursor.epoch != epoch:
            raise _stale()
        maker = RowBuilder(ctx, result.items, zone)
        rows = [maker.row(item, full=full) for item in result.items]
        if more_fields:
            rows = [row | more for row, more in zip(rows, more_fields(result.items), strict=True)]
        rows = _fitting(rows)
        items = result.items[: len(rows)]
        for item in items:
            maker.mark_seen(item, full=full)
        if any("notes_truncated" in row for row in rows):
            ctx.warn(
                "truncated",
                "Long notes were cut (notes_truncated). get_event or get_reminder reads them whole.",
            )
        if len(rows) < len(result.items):
            ctx.warn(
                "truncated", f"The reply was cut at 60 KB, after {len(rows)} rows. The cursor gives the rest."
            )
        elif not result.has_more or not items:
            return Page(rows, {"has_more": False, "next_cursor": None})
        last = items[-1]
        cursor = _Cursor(
            self._query, self.now, runtime.token, epoch, _sort_time(last), maker.id(last), slot_of(last)
        )
        text = urlsafe_b64encode(msgspec.msgpack.encode(cursor)).decode().rstrip("=")
        return Page(rows, {"has_more": True, "next_cursor": text})

    def _after(self) -> ScanKey | None:
        if self._cursor is None:
            return None
        identity = self._ctx.ids.identity(self._cursor.id)
        if identity is None:
            raise _stale()
        return ScanKey(at=self._cursor.at, id=identity.native_id, slot=self._cursor.slot)


def _fitting(rows: list[Row]) -> list[Row]:
    if size_of(rows) <= DATA_BYTES:
        return rows
    fit_notes(rows[0], DATA_BYTES)
    return rows[:1] + take_fitting(rows[1:], DATA_BYTES - size_of(rows[0]))


def _sort_time(item: Item) -> int | None:
    if isinstance(item, Event):
        return item.timing.start
    return item.due.at if isinstance(item, Reminder) and item.due else None


def _decode(text: str) -> _Cursor:
    try:
        cursor = msgspec.msgpack.decode(urlsafe_b64decode(text[:400] + "=="), type=_Cursor)
        if not 0 <= cursor.now < 1 << 37 or abs(cursor.at or 0) >= 1 << 38:
            raise ValueError
    except (ValueError, msgspec.DecodeError):
        raise RccError(
            "invalid_argument", "That is not a cursor. Pass next_cursor as it was given, or leave it out."
        ) from None
    return cursor


def _stale() -> RccError:
    return RccError("cursor_stale", "The calendars changed since that page. Start again without the cursor.")
