"""Loads and unloads the LaunchAgent that runs automations."""

import os
import plistlib
import re
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

from rcc.errors import RccError
from rcc.setup.files import read_if_present, replace_file
from rcc.setup.programs import Finished, failure_reason, retry_for, run

LABEL = "org.reminder-calendar-control.automations"

# bootout returns before the job has gone, and its label can stay taken for five seconds more.
SETTLE_SECONDS = 10.0


def plist_path() -> Path:
    return Path.home() / "Library" / "LaunchAgents" / f"{LABEL}.plist"


def definition(command: list[str], environment: dict[str, str], log: Path) -> dict[str, Any]:
    """Return the contents of the LaunchAgent's property list."""
    return {
        "Label": LABEL,
        "ProgramArguments": command,
        "EnvironmentVariables": environment,
        # A StartInterval that falls during sleep is skipped; these run once on waking.
        "StartCalendarInterval": [{"Minute": minute} for minute in range(0, 60, 15)],
        "RunAtLoad": True,
        "StandardErrorPath": str(log),
        "Umask": 0o077,
    }


def saved_definition() -> dict[str, Any]:
    """Read the saved property list. It is empty if the file is missing or damaged."""
    try:
        saved = plistlib.loads(read_if_present(plist_path()))
    except (ValueError, ExpatError):
        return {}
    return saved if isinstance(saved, dict) else {}


def last_exit_status() -> int | None:
    """Return how the job's last run ended: 0 if it has not run yet, and None if it is not loaded."""
    printed = _launchctl("print", _service())
    if printed.returncode:
        return None
    last_exit = re.search(r"last exit code = (\d+)", printed.stdout)
    return int(last_exit[1]) if last_exit else 0


def is_loaded() -> bool:
    return last_exit_status() is not None


def load(wanted: dict[str, Any]) -> None:
    """Save this definition and load it, in place of any job that is loaded."""
    _launchctl("bootout", _service())
    replace_file(plist_path(), plistlib.dumps(wanted))
    plist_path().chmod(0o644)  # launchd refuses one that others can write
    _launchctl("enable", _service())
    for _ in retry_for(SETTLE_SECONDS):
        loaded = _launchctl("bootstrap", _domain(), plist_path())
        if not loaded.returncode:
            return
    raise RccError(
        "unsupported",
        f"launchd refused the LaunchAgent: {failure_reason(loaded)}. Log in at the Mac's screen, "
        "allow rcc in System Settings > General > Login Items, and run `rcc setup` again.",
    )


def unload() -> None:
    stopped = _launchctl("bootout", _service())
    if all(is_loaded() for _ in retry_for(SETTLE_SECONDS)):
        raise RccError("unsupported", f"launchd kept the LaunchAgent: {failure_reason(stopped)}. Try again.")
    plist_path().unlink(missing_ok=True)


def _domain() -> str:
    return f"gui/{os.getuid()}"


def _service() -> str:
    return f"{_domain()}/{LABEL}"


def _launchctl(*arguments: str | Path) -> Finished:
    return run("/bin/launchctl", *arguments, seconds=30)
