"""Writes lately handed to an app that may show no trace of them yet, so that a retry is not a second one."""

from contextlib import suppress
from zlib import crc32

import msgspec

from rcc.state.database import StateError
from rcc.store.context import Context


class Attempt:
    """Only a checksum of `what` is stored. Call `earlier` and `begin` in one transaction."""

    def __init__(self, ctx: Context, what: object, *, seconds: int) -> None:
        self._ctx, self._seconds = ctx, seconds
        self._checksum = crc32(msgspec.json.encode(what))

    def earlier(self) -> int | None:
        """The mark that the same write began with, if that was within `seconds`."""
        database = self._ctx.database
        database.query("DELETE FROM attempts WHERE expires <= ?", (self._ctx.now,))
        rows = database.query("SELECT mark FROM attempts WHERE checksum = ?", (self._checksum,))
        return int(rows[0][0]) if rows else None

    def begin(self, mark: int = 0) -> None:
        values = (self._checksum, self._ctx.now + self._seconds, mark)
        self._ctx.database.query("INSERT OR REPLACE INTO attempts VALUES (?, ?, ?)", values)

    def forget(self) -> None:
        with suppress(StateError):  # it expires anyway
            self._ctx.database.query("DELETE FROM attempts WHERE checksum = ?", (self._checksum,))
