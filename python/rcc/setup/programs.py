"""Running the system's own programs, never with a terminal to wait on."""

import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from rcc.errors import RccError

Finished = subprocess.CompletedProcess[str]


def on_mac() -> bool:
    return sys.platform == "darwin"


def run(*command: str | Path, seconds: float = 20, environ: Mapping[str, str] | None = None) -> Finished:
    """Any exit status is the caller's to judge."""
    try:
        return subprocess.run(
            [str(part) for part in command],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
            env=environ,
        )
    except subprocess.TimeoutExpired:
        raise RccError(
            "timeout", f"{command[0]} did not finish in {seconds:.0f} s. Answer any dialog, and try again."
        ) from None
    except OSError as error:
        raise RccError("unsupported", f"Cannot run {command[0]}: {error.strerror}.") from None


def within(seconds: float) -> Iterator[None]:
    """A turn at once, then four a second until the time is up."""
    deadline = time.monotonic() + seconds
    yield
    while time.monotonic() < deadline:
        time.sleep(0.25)
        yield


def complaint(finished: Finished) -> str:
    """Why it failed, in its own last words."""
    words = " ".join((finished.stderr or finished.stdout).split())[-300:].rstrip(".")
    return words or f"exit status {finished.returncode}"
