"""Reads and sets reminders' flags by scripting, because EventKit has no flag. All ids here are native ids."""

import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from rcc.errors import RccError
from rcc.macos.osascript import run_script

PATIENCE_SECONDS = 8.0  # how long the script waits for a new reminder to reach the app
WHY_NO_LIST = "Reminders may hide a list from scripts while it is new, or inside a group."

_SCRIPT = Path(__file__).with_name("flags.js")
_PREFIX = "x-apple-reminder://"
_RESERVE_SECONDS = 5.0  # of the call's time, for what follows the script


def _run(payload: dict[str, object], deadline: float, *, writes: bool) -> Any:
    seconds = deadline - time.monotonic() - _RESERVE_SECONDS
    payload["patience"] = max(0.0, min(PATIENCE_SECONDS, seconds / 2))
    return run_script(_SCRIPT, payload, app="Reminders", seconds=seconds, writes=writes)


def flagged_in(lists: Iterable[str], deadline: float) -> dict[str, list[str]]:
    """Return the ids of each list's flagged reminders, at the cost of one Apple Event a list.

    A list that scripting cannot find, such as one inside a group, is left out. Raises if that is all of them.
    """
    if not (wanted := list(dict.fromkeys(lists))):
        return {}
    answers = zip(wanted, _run({"lists": wanted}, deadline, writes=False), strict=True)
    found = {id: [each.removeprefix(_PREFIX) for each in ids] for id, ids in answers if ids is not None}
    if not found:
        raise RccError("unsupported", f"Scripting cannot find the list that holds these flags. {WHY_NO_LIST}")
    return found


def flags_of(reminders: Sequence[str], deadline: float, *, set_to: bool | None = None) -> list[bool | None]:
    """Return each reminder's flag, after setting it if `set_to` is given. None means the app lacks it so
    far.
    """
    payload: dict[str, object] = {"reminders": [_PREFIX + each for each in reminders], "flagged": set_to}
    return list(_run(payload, deadline, writes=set_to is not None))


def flag_of(reminder: str, deadline: float, *, set_to: bool | None = None) -> bool:
    """Do as `flags_of` for one reminder, but raise `timeout` if the app does not have it yet."""
    (flagged,) = flags_of([reminder], deadline, set_to=set_to)
    if flagged is None:
        raise RccError(
            "timeout", "The Reminders app, which keeps the flag, does not have that reminder yet. Try again."
        )
    return flagged
