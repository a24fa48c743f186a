"""The lock that every rcc process holds while it writes to a store."""

import fcntl
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rcc.errors import RccError
from rcc.state.database import StateError, open_private


class WriteLock:
    """Orders writes across threads and processes. It is an `flock`, so its holder's death frees it.

    The helper inherits the descriptor. If rcc is killed mid-save, the lock lasts until the helper has gone
    too, so recovery never reads the store while that save may still land.
    """

    def __init__(self, home: Path) -> None:
        self._home = home
        self._threads = threading.Lock()
        self._opening = threading.Lock()
        self._files: dict[str, int] = {}

    def fileno(self, name: str = "write.lock") -> int:
        with self._opening:
            if name not in self._files:
                self._files[name] = open_private(self._home / name)
            return self._files[name]

    @contextmanager
    def held(self, deadline: float) -> Iterator[None]:
        """Hold the lock for the block. Raises `timeout` if it is not free by the deadline."""
        if not self._threads.acquire(timeout=max(0, deadline - time.monotonic())):
            raise _busy()
        try:
            try:
                lock, queue = self.fileno(), self.fileno("queue.lock")
            except OSError as error:
                message = f"Cannot write in {self._home}: {error.strerror}. Nothing was changed."
                raise StateError("read_only", f"{message} Make it writable, or set RCC_HOME.") from None
            # A waiter holds the queue, so a batch cannot take the lock straight back.
            with _flocked(queue, deadline):
                _take(lock, deadline)
            try:
                yield
            finally:
                fcntl.flock(lock, fcntl.LOCK_UN)
        finally:
            self._threads.release()

    def close(self) -> None:
        while self._files:
            os.close(self._files.popitem()[1])


@contextmanager
def _flocked(descriptor: int, deadline: float) -> Iterator[None]:
    _take(descriptor, deadline)
    try:
        yield
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)


def _take(descriptor: int, deadline: float) -> None:
    if not try_flock(descriptor, deadline, pause=0.002):
        raise _busy()


def try_flock(descriptor: int, deadline: float, *, pause: float) -> bool:
    """Try to lock a file until the deadline, at least once, and return whether that worked."""
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        except BlockingIOError:
            if time.monotonic() >= deadline:
                return False
            time.sleep(pause)


def _busy() -> RccError:
    return RccError("timeout", "Another rcc write is taking a long time. Nothing was changed. Try again.")
