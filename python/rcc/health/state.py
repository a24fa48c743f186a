"""Checks the database and the other files in rcc's home."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rcc.errors import RccError
from rcc.setup.findings import Finding
from rcc.state.database import Database
from rcc.store.context import Context
from rcc.writes.journal import interrupted_operations


def check_state(ctx: Context) -> Iterator[Finding]:
    home, path = ctx.runtime.settings.home, ctx.database.path
    own = [home, *home.glob(f"{path.name}*"), home / "write.lock", home / "queue.lock"]
    if barred := [str(each) for each in own if each.exists() and not os.access(each, os.R_OK | os.W_OK)]:
        theirs = any(Path(each).stat().st_uid != os.getuid() for each in barred)
        command = f"sudo chown {os.getuid()}" if theirs else "chmod u+rwX"
        detail = f"rcc cannot write to {' or '.join(barred)}."
        yield Finding("state", "fail", detail, f"Run `{command} {shlex.join(barred)}`.")
    elif not _is_sound(ctx.database):
        fix = "Quit Claude and move it aside to start afresh, without undo history or rules."
        yield Finding("state", "fail", f"{path} is damaged.", fix)
    elif exposed := [str(each) for each in (home, path) if each.stat().st_mode & 0o077]:
        fix = f"Run `chmod go= {shlex.join(exposed)}`."
        yield Finding("state", "warn", f"{' and '.join(exposed)} can be read by other users.", fix)
    else:
        restriction = (
            " Its config.toml sets read_only, so writes are refused." if ctx.config.read_only else ""
        )
        yield Finding("state", "ok", f"{home}.{restriction}")


def _is_sound(database: Database) -> bool:
    """Return whether SQLite finds the file intact. Raises if the journal, which writes need, is missing."""
    database.query("SELECT 1 FROM operations JOIN entries ON operation = id LIMIT 1")
    return database.query("PRAGMA quick_check(1)") == [("ok",)]


def check_writes(ctx: Context, store_is_readable: bool) -> Iterator[Finding]:
    """Recover interrupted writes if the store can be read, and warn of any whose outcome stays unknown."""
    if store_is_readable and interrupted_operations(ctx.database):
        # Imported late: it loads most of the write path, and is seldom needed.
        from rcc.writes.engine.recovery import recover_interrupted_writes

        with suppress(RccError):  # another write holds the lock
            recover_interrupted_writes(ctx)
    if left := interrupted_operations(ctx.database):
        detail = f"The outcome of {len(left)} is not known: {', '.join(left[:5])}."
        yield Finding("writes", "warn", detail, "`rcc history` says what each was; look for it in the app.")
    else:
        yield Finding("writes", "ok", "None was left unfinished.")
