"""Writes, moves and removes files so that a crash leaves either the old state or the new."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SCRATCH_PREFIX = ".rcc-tmp-"


def scratch_beside(path: Path) -> Path:
    """Return an unused temporary path in the same directory.

    It is hidden and not .ics, so that no reader of a calendar folder takes it for an item or a collection.
    """
    return path.with_name(SCRATCH_PREFIX + os.urandom(8).hex())


def sync_directory(path: Path) -> None:
    with opened_directory(path) as descriptor:
        os.fsync(descriptor)


@contextmanager
def opened_directory(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def write_file(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Replace the file's content in one step, keeping its mode and owner, and following a symbolic link.

    A new file is private. With `durable`, the write is synced to disk before this returns.
    """
    path = path.resolve()
    scratch = scratch_beside(path)
    try:
        with os.fdopen(os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            if path.exists():
                old = path.stat()
                os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
                if os.geteuid() == 0:
                    os.fchown(file.fileno(), old.st_uid, old.st_gid)
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        scratch.replace(path)
    except BaseException:
        scratch.unlink(missing_ok=True)
        raise
    if durable:
        sync_directory(path.parent)


def remove_file(path: Path) -> None:
    path.unlink()
    sync_directory(path.parent)


def move(old: Path, new: Path) -> None:
    old.rename(new)
    for directory in {new.parent, old.parent}:
        sync_directory(directory)
