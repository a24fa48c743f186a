"""Keeps two installs, or two self-tests, from running at once."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rcc.errors import RccError
from rcc.state.database import make_private_dir, open_private


@contextmanager
def only_one(home: Path, activity: str) -> Iterator[None]:
    make_private_dir(home)
    lock = open_private(home / f"{activity}.lock")
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise RccError("conflict", f"Another {activity} is under way. Try again when it ends.") from None
        yield
    finally:
        os.close(lock)
