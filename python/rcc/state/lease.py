"""Lets only one process at a time do a job, such as an install or an approval."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rcc.errors import RccError
from rcc.state.database import open_private
from rcc.state.lock import try_flock


@contextmanager
def lease(path: Path, *, wait: float = 0) -> Iterator[bool]:
    """Try to lock the file for the block, waiting up to `wait` seconds, and yield whether that worked.

    It is an `flock`, so a crash frees it at once, and sleep or a changed clock cannot make it expire.
    """
    try:
        descriptor = open_private(path)
    except OSError as error:
        message = f"Cannot write in {path.parent}: {error.strerror}. Make it writable, or set RCC_HOME."
        raise RccError("read_only", message) from None
    try:
        yield try_flock(descriptor, time.monotonic() + wait, pause=0.02)
    finally:
        os.close(descriptor)
