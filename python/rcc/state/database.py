"""The state database. Its version is the number of files in `migrations/` applied to it."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from rcc.errors import RccError

MIGRATIONS = Path(__file__).with_name("migrations")
BUSY_SECONDS = 5.0

# Every format has these, and so they tell rcc's database from another program's.
_OWN_TABLES = {"ids", "hidden"}
_OUT_OF_REACH = ("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PERM", "SQLITE_FULL", "SQLITE_IOERR")
_FAULTS = (sqlite3.Error, OSError, UnicodeDecodeError)


class StateError(RccError):
    """The database is locked, full, damaged, out of reach, or another program's."""


def make_private_dir(path: Path) -> None:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)


def open_private(path: Path) -> int:
    """Return a descriptor of a file that only the user can read, making it and its folder if need be."""
    make_private_dir(path.parent)
    return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)


class Database:
    """The SQLite database in rcc's home. It opens on first use, with a connection for each thread."""

    def __init__(self, home: Path) -> None:
        self.path = home / "state.sqlite3"
        self._local = threading.local()
        self._opening = threading.Lock()

    def query(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        """Run one statement, in this thread's transaction if there is one."""
        try:
            return self._connection().execute(sql, values).fetchall()
        except _FAULTS as error:
            raise self._explain(error) from error

    @contextmanager
    def transaction(
        self, *, durable: bool = False, wait: float = BUSY_SECONDS
    ) -> Iterator[sqlite3.Connection]:
        """Run a block as one transaction, or as part of the one that is open.

        With `durable` it survives a power cut too, at the cost of a sync. `wait` is how long to wait for a
        lock.
        """
        try:
            connection = self._connection()
            if connection.in_transaction:
                yield connection
                return
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            connection.execute(f"PRAGMA busy_timeout = {int(wait * 1000)}")
            try:
                with connection:
                    connection.execute("BEGIN IMMEDIATE")
                    yield connection
            finally:
                connection.execute(f"PRAGMA busy_timeout = {int(BUSY_SECONDS * 1000)}")
        except _FAULTS as error:
            raise self._explain(error) from error

    def scrub(self) -> None:
        """Empty the write-ahead log, which still holds what has been deleted."""
        self.query("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        if connection := self._local.__dict__.pop("connection", None):
            connection.close()

    def require_own(self) -> None:
        """Raise unless rcc made the file, or it is absent or blank. This never changes it.

        A Swift program that is also called reminder-calendar-control keeps its database at the same path.
        """
        try:
            foreign = self.path.exists() and _is_foreign(self.path)
        except _FAULTS as error:
            raise self._explain(error) from error
        if foreign:
            raise StateError(
                "unsupported",
                f"{self.path} is another program's database, so rcc leaves it as it is. "
                "A Swift program that is also called reminder-calendar-control keeps one there.",
                fix="To keep that program, set RCC_HOME to another folder and run `rcc setup`. "
                "Otherwise quit Claude, move the state.sqlite3 files aside, and run `rcc setup`.",
            )

    def _connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._local, "connection", None)
        if connection is None:
            with self._opening:
                connection = self._local.connection = self._open()
        return connection

    def _open(self) -> sqlite3.Connection:
        # Closing any descriptor of a file drops SQLite's locks on it, so only a new one is touched.
        if not self.path.exists():
            os.close(open_private(self.path))
        self.require_own()
        connection = sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None)
        try:
            # On macOS a plain fsync leaves the data in the drive's cache, where a power cut loses it.
            connection.executescript("PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON")
            self._migrate(connection)
            connection.executescript(
                "PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL"
            )
        except BaseException:
            connection.close()
            raise
        return connection

    def _migrate(self, connection: sqlite3.Connection) -> None:
        scripts = sorted(path for path in MIGRATIONS.iterdir() if path.suffix == ".sql")
        if self._version(connection, len(scripts)) == len(scripts):
            return
        _use_wal(connection)
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            # Read again under the lock: another process may have got here first.
            for script in scripts[self._version(connection, len(scripts)) :]:
                for statement in script.read_text("utf-8").split(";\n"):
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(scripts)}")

    def _version(self, connection: sqlite3.Connection, latest: int) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > latest:
            raise RccError(
                "unsupported",
                f"{self.path} was written by a newer rcc (format {version}; this one reads up to {latest}). "
                "It was left as it is.",
                fix="Upgrade rcc.",
            )
        return version

    def _explain(self, error: Exception) -> StateError:
        """Return an error that says what is wrong with the database, and how to fix it."""
        name = getattr(error, "sqlite_errorname", "")
        if isinstance(error, sqlite3.ProgrammingError | sqlite3.IntegrityError):
            return StateError("internal", f"rcc misused its state database: {error}.")
        if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            return StateError(
                "timeout", f"{self.path} is locked by another program.", fix="Close it, and try again."
            )
        # SQLite's text can quote a damaged row, which may be an item's.
        cause = error.strerror if isinstance(error, OSError) else name or "unreadable text"
        failed = f"Cannot use the state database {self.path} ({cause})."
        if isinstance(error, OSError) or name.startswith(_OUT_OF_REACH):
            advice = "Check that its folder is writable and the disk is not full, or set RCC_HOME."
            return StateError("read_only", failed, fix=advice)
        advice = "Quit Claude and move it aside to start afresh, without undo history or rules."
        return StateError("unsupported", f"{failed} It is damaged.", fix=advice)


def _is_foreign(path: Path) -> bool:
    # A connection that may write would fold a log or journal that a crash left into the file. With neither,
    # it is the one that leaves no files behind.
    if Path(f"{path.resolve()}-wal").exists():
        access = "mode=ro"
    elif Path(f"{path.resolve()}-journal").exists():
        access = "immutable=1"  # SQLite refuses mode=ro until the journal is rolled back
    else:
        access = "mode=rw"
    address = f"{path.absolute().as_uri()}?{access}"
    with closing(sqlite3.connect(address, uri=True, timeout=BUSY_SECONDS)) as connection:
        connection.execute("BEGIN")  # so that both reads fall on one side of another process's migration
        try:
            names = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
        except sqlite3.DatabaseError as error:
            if access == "immutable=1" and error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
                return False  # the very first commit was cut short, and rolling it back leaves a blank file
            raise
        (version,) = connection.execute("PRAGMA user_version").fetchone()
    return bool(names or version) and not names >= _OWN_TABLES


def _use_wal(connection: sqlite3.Connection) -> None:
    # This switch does not wait for a lock by itself, and two processes may both be the first.
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
