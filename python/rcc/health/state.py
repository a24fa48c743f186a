"""What rcc keeps in its home."""

import shlex
from collections.abc import Iterator
from contextlib import suppress

from rcc.errors import RccError
from rcc.items.context import Context
from rcc.setup.findings import Finding


def check_state(ctx: Context) -> Iterator[Finding]:
    home, path = ctx.runtime.settings.home, ctx.database.path
    if ctx.database.query("PRAGMA quick_check(1)") != [("ok",)]:
        fix = "Move it aside to start afresh, without undo history or rules."
        yield Finding("state", "fail", f"{path} is damaged.", fix)
    elif exposed := [str(each) for each in (home, path) if each.stat().st_mode & 0o077]:
        fix = f"Run `chmod go= {shlex.join(exposed)}`."
        yield Finding("state", "warn", f"{' and '.join(exposed)} can be read by other users.", fix)
    else:
        yield Finding("state", "ok", f"{home}{', read-only' if ctx.config.read_only else ''}.")


def check_writes(ctx: Context) -> Iterator[Finding]:
    from rcc.writes.journal import unsettled
    from rcc.writes.settling import settle_open_entries

    if unsettled(ctx.database):
        with suppress(RccError):  # without the store, they stay as they are
            settle_open_entries(ctx)
    if left := unsettled(ctx.database):
        detail = f"The outcome of {len(left)} is not known: {', '.join(left[:5])}."
        yield Finding("writes", "warn", detail, "`rcc history` says what each was; look for it in the app.")
    else:
        yield Finding("writes", "ok", "None is unsettled.")
