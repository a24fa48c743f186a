"""Makes the last check before an app is told to write."""

from rcc.errors import RccError
from rcc.store.context import Context


def require_still_wanted(ctx: Context) -> None:
    """Raise if the call has been cancelled, or `read_only` switched on, since it began.

    Reading from an app can take many seconds, and the write that follows has no undo.
    """
    ctx.require_writes_enabled()
    if ctx.cancelled():
        raise RccError("timeout", "The call was cancelled before the app was told to do this.")
