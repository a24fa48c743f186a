"""Keeps two installs, or two self-tests, from running at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rcc.errors import RccError
from rcc.state.lease import lease


@contextmanager
def only_one(home: Path, activity: str) -> Iterator[None]:
    with lease(home / f"{activity}.lock") as held:
        if not held:
            raise RccError("conflict", f"Another {activity} is under way. Try again when it ends.")
        yield
