"""Runs JXA scripts. Each is a fixed file given one JSON argument, so users' text never becomes code."""

import errno
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from rcc.errors import Code, RccError

# macOS allows 1 MiB for a command's arguments and environment together.
MAX_ARGUMENT_BYTES = 900_000

# JSON.stringify escapes a surrogate only if it lacks its other half, as in a title that was cut short.
_HALF_A_PAIR = re.compile(rb"(?<!\\)((?:\\\\)*)\\ud[89a-f][0-9a-f]{2}")
_TERMINALS = {"Apple_Terminal": "Terminal", "iTerm.app": "iTerm", "vscode": "Visual Studio Code"}


def responsible_program() -> str:
    """Name the program to which macOS grants rcc's permissions, for use in advice.

    That is the terminal if there is one. Claude Desktop disclaims its servers, so there it is Python.
    """
    terminal = os.environ.get("TERM_PROGRAM")
    if terminal and terminal != "tmux":
        return _TERMINALS.get(terminal, terminal)
    return f"the program that runs rcc ({Path(sys.executable).resolve()}, or the terminal that started it)"


def find_osascript() -> str | None:
    return shutil.which("osascript")


def automation_check(app: str) -> tuple[str, bool | None, str]:
    """Return the doctor's finding on scripting an app. It never passes, because a real test would prompt."""
    if find_osascript() is None:
        return f"Scripting {app}", False, "It needs macOS: there is no osascript on PATH."
    return f"Scripting {app}", None, f"On first use, macOS asks whether {responsible_program()} may."


def run_script(script: Path, payload: object, *, app: str, seconds: float, writes: bool) -> Any:
    """Run a script once, never retrying, and return the decoded JSON that its `run([json])` returned.

    With `writes`, a failure that may have come after the write raises `outcome_unknown`. An error that came
    with a number has it in `details["script_error"]`.
    """
    argument = json.dumps(payload, separators=(",", ":"))
    if len(argument) > MAX_ARGUMENT_BYTES:
        raise _too_long(app, argument)
    if (osascript := find_osascript()) is None:
        raise RccError("unsupported", f"Scripting {app} needs macOS: there is no osascript on PATH.")
    if seconds <= 0:
        raise RccError("timeout", f"This call had no time left to ask {app}. Call again.")
    try:
        done = subprocess.run(
            [osascript, "-l", "JavaScript", "--", str(script), argument],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise _unfinished(app, f"did not answer in {seconds:.0f} s", "timeout", writes) from None
    except OSError as error:
        if error.errno == errno.E2BIG:
            raise _too_long(app, argument) from None
        raise RccError("unsupported", f"Cannot run {osascript}: {error.strerror}.") from None
    if done.returncode != 0:
        # The wording is localised and may quote an item, so only the number is used.
        number = re.search(rb"\((-?\d+)\)\s*\Z", done.stderr)
        if number is None:
            raise _unfinished(app, f"scripting ended with status {done.returncode}", "internal", writes)
        refusal = _advice(int(number[1]), app, writes)
        refusal.details["script_error"] = int(number[1])
        raise refusal
    try:
        return json.loads(_HALF_A_PAIR.sub(rb"\1\\ufffd", done.stdout))
    except ValueError:
        raise _unfinished(app, "gave an answer that rcc cannot read", "internal", writes) from None


def _too_long(app: str, argument: str) -> RccError:
    return RccError(
        "invalid_argument",
        f"That is too much to pass to {app} at once: {len(argument):,} bytes once encoded, where macOS "
        f"takes {MAX_ARGUMENT_BYTES:,}. Use less text.",
    )


def _unfinished(app: str, what: str, code: Code, writes: bool) -> RccError:
    """Return the error for a script that was cut off. A write may still have happened."""
    if writes:  # ending osascript does not cancel what the app has accepted
        return RccError(
            "outcome_unknown",
            f"{app} {what}, and may still have done it. Look in {app} before trying again.",
        )
    return RccError(code, f"{app} {what}. See whether it, or macOS, is showing a dialog, then try again.")


def _advice(number: int, app: str, writes: bool) -> RccError:
    """Turn an Apple Event error number into an error that says what to do."""
    match number:
        case -1743:
            return RccError(
                "permission_denied",
                f"macOS does not let rcc control {app}. In System Settings > Privacy & Security > "
                f"Automation, switch on {app} under {responsible_program()}.",
            )
        case -1744:
            return RccError(
                "permission_not_determined",
                f"macOS has yet to ask whether {responsible_program()} may control {app}. "
                "Try again with the user at the Mac, to answer its question.",
            )
        case -1728 | -1719:
            return RccError("not_found", f"{app} has no such item. It may have just been removed.")
        case -1700 | -1708:
            return RccError("unsupported", f"This version of {app} does not accept that from a script.")
        case -10814:
            return RccError("unsupported", f"{app} is not installed.")
        case -600:
            return RccError("helper_unavailable", f"{app} is not running. Open it, then try again.")
        case -609:
            return _unfinished(app, "quit before it answered", "helper_unavailable", writes)
        case -1712:
            return _unfinished(app, "did not answer in time", "timeout", writes)
    return _unfinished(app, f"failed with error {number}", "internal", writes)
