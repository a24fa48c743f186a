"""Reads files, and tells whether they have changed."""

import os
import stat
from pathlib import Path
from time import time_ns

from rcc.atomic import write_file
from rcc.ics.failures import Unreadable

MAX_FILE_MB = 32
MAX_FILE_BYTES = MAX_FILE_MB * 1024 * 1024

Stamp = tuple[int, int, int, int]  # what `stat` says of a file; it differs once the file has changed

_SECOND_NS = 1_000_000_000


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino


def settled_stamp(status: os.stat_result) -> Stamp | None:
    """Return a stamp that any later edit is sure to change, or None if the file is too fresh for that.

    File times advance in ticks, so two writes in one tick can leave the same stamp. Take it before reading.
    """
    tick = _SECOND_NS // 20 if status.st_ctime_ns % _SECOND_NS else 2 * _SECOND_NS
    return stamp_of(status) if time_ns() - status.st_ctime_ns > tick else None


def is_item_file(name: str) -> bool:
    return name[-4:].lower() == ".ics" and name[0] != "."


def display_name(name: str | Path) -> str:
    """Return a file's name as valid text, whatever bytes it has."""
    return os.fsencode(name).decode(errors="replace")


def read_file(path: Path) -> bytes:
    """Return the bytes of a regular file within the size limit, or raise Unreadable."""
    try:
        # O_NONBLOCK, or opening a named pipe would hang.
        with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable("it is not a regular file")
            if status.st_size > MAX_FILE_BYTES:
                raise Unreadable(f"it is larger than the limit of {MAX_FILE_MB} MB. Split it")
            return file.readall()
    except OSError as error:
        raise Unreadable(f"it cannot be opened ({error.strerror})") from None


def read_setting(path: Path) -> str:
    """Return a small file's text without the line break that an editor adds, or "" if there is none."""
    try:
        text = read_file(path).decode("utf-8-sig", errors="replace")
    except Unreadable:
        return ""
    return text[:-1].removesuffix("\r") if text.endswith("\n") else text


def write_setting(path: Path, text: str) -> None:
    """Write text so that `read_setting` returns it exactly."""
    write_file(path, (text + "\n" * text.endswith("\n")).encode())


def new_name() -> str:
    """Return a random name for a UID, a file or a directory."""
    from uuid import uuid4

    return str(uuid4())


def remove_tree(path: Path) -> None:
    from shutil import rmtree

    rmtree(path, ignore_errors=True)
