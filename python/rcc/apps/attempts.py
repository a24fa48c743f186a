"""Remembers writes just handed to an app, which may not show them yet, so that no retry repeats one."""

from contextlib import suppress
from zlib import crc32

import msgspec

from rcc.state.database import StateError
from rcc.store.context import Context


class RecentWrite:
    """Tracks one write for `seconds`, storing only a checksum of `what`.

    Call `earlier` and `begin` in one transaction, so that two processes cannot both go ahead.
    """

    def __init__(self, ctx: Context, what: object, *, seconds: int) -> None:
        self._ctx, self._seconds = ctx, seconds
        self._checksum = crc32(msgspec.json.encode(what))

    def earlier(self) -> int | None:
        """Return the mark of the same write if it was begun within `seconds`, and otherwise None."""
        database = self._ctx.database
        database.query("DELETE FROM attempts WHERE expires <= ?", (self._ctx.now,))
        rows = database.query("SELECT mark FROM attempts WHERE checksum = ?", (self._checksum,))
        return int(rows[0][0]) if rows else None

    def begin(self, mark: int = 0) -> None:
        """Record that the write is starting. `mark` is any number that will help to find its result later."""
        values = (self._checksum, self._ctx.now + self._seconds, mark)
        self._ctx.database.query("INSERT OR REPLACE INTO attempts VALUES (?, ?, ?)", values)

    def forget(self) -> None:
        """Allow the same write again at once."""
        with suppress(StateError):  # it expires anyway
            self._ctx.database.query("DELETE FROM attempts WHERE checksum = ?", (self._checksum,))
