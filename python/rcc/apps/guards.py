"""Makes the last check, and the last record, before an app is told to write."""

from contextlib import suppress

from rcc.errors import RccError
from rcc.store.context import Context
from rcc.writes.journal import Journal


def begin_app_write(ctx: Context) -> None:
    """Record a write that has no undo, or raise if the call was cancelled or `read_only` switched on.

    Reading from an app can take many seconds, so either may have happened since the call began.
    """
    ctx.require_writes_enabled()
    if ctx.cancelled():
        raise RccError("timeout", "The call was cancelled before the app was told to do this.")
    with suppress(RccError):  # where the state cannot be written, undo cannot run either
        Journal(ctx.database).note_write_without_undo(ctx.now, ctx.runtime.origin, ctx.tool)
