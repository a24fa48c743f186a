"""Opens the SQLite databases of Apple's apps, read-only."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from rcc.errors import RccError
from rcc.macos.osascript import responsible_program

APPLE_EPOCH = 978_307_200  # 2001-01-01 UTC, which their dates count from
REAL_DATES = range(1, 1 << 35)  # in Unix seconds; Apple's apps put the year 1 or 4001 for no date

_DENIED = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_AUTH, sqlite3.SQLITE_PERM)


@contextmanager
def apple_database(under_home: str, *, app: str) -> Iterator[sqlite3.Connection]:
    """Open one consistent snapshot of a database, whose rows have named columns.

    Raises `not_found` if there is no such file, `permission_denied` without Full Disk Access, and
    `unsupported` or `timeout` for any other failure of SQLite, including one inside the block.
    """
    path = Path.home() / under_home
    try:
        path.stat()
        # Not `immutable`, which would miss what is still in the write-ahead log.
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, isolation_level=None)) as database:
            database.row_factory = sqlite3.Row
            database.text_factory = lambda data: data.decode(errors="replace")
            database.execute("BEGIN")
            database.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchall()
            yield database
    except (FileNotFoundError, NotADirectoryError):
        raise RccError(
            "not_found", f"{app} has no database at ~/{under_home}. Open {app} on this Mac once, and sign in."
        ) from None
    except PermissionError:
        raise _needs_full_disk_access(app) from None
    except sqlite3.DatabaseError as error:
        primary = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if primary in _DENIED:
            raise _needs_full_disk_access(app) from None
        if primary == sqlite3.SQLITE_BUSY:
            raise RccError("timeout", f"{app} is keeping its database busy. Try again.") from None
        raise RccError("unsupported", f"rcc cannot read the database of {app}: {error}.") from None


def _needs_full_disk_access(app: str) -> RccError:
    return RccError(
        "permission_denied",
        f"Reading {app} needs Full Disk Access. In System Settings > Privacy & Security > Full Disk Access, "
        f"add {responsible_program()}, then quit and reopen the app that rcc runs in.",
    )
