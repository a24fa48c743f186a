"""Runs system programs, with a time limit and no stdin to wait on."""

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
    """Run a program and capture its output.

    Raises if it cannot start or times out, but not for its status.
    """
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


def retry_for(seconds: float) -> Iterator[None]:
    """Drive a retry loop: yield at once, then four times a second until the time is up."""
    deadline = time.monotonic() + seconds
    yield
    while time.monotonic() < deadline:
        time.sleep(0.25)
        yield


def failure_reason(finished: Finished) -> str:
    """Return the end of a failed program's output, or else its exit status."""
    words = " ".join((finished.stderr or finished.stdout).split())[-300:].rstrip(".")
    return words or f"exit status {finished.returncode}"
