"""Reads and writes setup's own files, and locks out a second install or self-test."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rcc.atomic import write_file
from rcc.errors import RccError
from rcc.state.database import make_private_dir
from rcc.state.lease import lease


def replace_file(path: Path, data: bytes) -> None:
    """Write a file atomically. An existing file keeps its mode, and a new one is private."""
    make_private_dir(path.parent)
    write_file(path, data)


def read_if_present(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""


@contextmanager
def only_one(home: Path, activity: str) -> Iterator[None]:
    """Hold the lock for `activity`, or raise `conflict` if another process has it."""
    with lease(home / f"{activity}.lock") as held:
        if not held:
            raise RccError("conflict", f"Another {activity} is under way. Try again when it ends.")
        yield
