"""Turns what was typed on a command line into a tool's arguments."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic.fields import FieldInfo

from rcc.cli.options import REPEATS, choices_of
from rcc.errors import RccError, quoted

# A tool reads "" as not given. In a shell it usually comes from an unset variable, so for these
# arguments it is refused: it must not pick a default or drop a guard.
_SELECTORS = frozenset(
    {"operation_id", "if_match", "idempotency_key", "calendar", "list", "window", "from", "to", "time_zone"}
)

_CLOCK = r"(?i)\d\d?:\d\d ?([ap]m)?|\d\d? ?[ap]m|noon"
_NAMES_A_DAY = r"(?i)^\d|\d-\d|^in |\b(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?\b"


def tool_arguments(given: Mapping[str, Any], fields: Mapping[str, FieldInfo]) -> dict[str, Any]:
    """Turn parsed options into a tool's arguments.

    Values stay text for the tool to validate, so that every interface refuses the same things.
    """
    arguments = {name: value for name, value in given.items() if value is not None}
    for name, value in arguments.items():
        choices = choices_of(fields[name])
        if isinstance(value, list) and (choices or name == "except_dates"):
            arguments[name] = [word.strip() for each in value for word in each.split(",")]
        elif isinstance(value, str) and (choice := re.sub("[ -]", "_", value.lower())) in choices:
            arguments[name] = choice
        if name in _SELECTORS | {"id"} and not all(
            map(str.strip, value if isinstance(value, list) else [value])
        ):
            what = "An item's name" if name == "id" else name
            raise RccError("invalid_argument", f"{what} is empty. Give it a value, or leave it out.")
    if arguments.get("keep_time") is False and not arguments.keys() & {"start", "due"}:
        day = "start" if "start" in fields else "due"
        raise RccError("invalid_argument", f"To drop the time of day, give {day} too, as a day.")
    if rule := arguments.get("recurrence"):
        if "=" not in rule and rule.lower() not in REPEATS:
            advice = f"Give {', '.join(REPEATS)}, or a rule such as 'FREQ=WEEKLY;INTERVAL=2'."
            raise RccError("invalid_argument", f"recurrence cannot be {quoted(rule)}. {advice}")
        arguments["recurrence"] = REPEATS.get(rule.lower(), rule)
    window = arguments.get("window", "")
    if re.search(_CLOCK, window):
        raise RccError(
            "invalid_argument", "WINDOW is a day or a named range. For times, use --from and --to."
        )
    if re.search(_NAMES_A_DAY, window):
        if "from" in arguments or "to" in arguments:
            raise RccError("invalid_argument", "Give either a day or --from and --to, not both.")
        arguments["from"] = arguments["to"] = arguments.pop("window")
    return arguments


def with_clocks_joined(words: Sequence[str]) -> list[str]:
    """Join each time of day to the day before it, and `am` or `pm` to its hour."""
    joined: list[str] = []
    for word in words:
        follows_a_day = joined and not re.search(_CLOCK, joined[-1])
        if (follows_a_day and re.fullmatch(_CLOCK, word)) or (joined and word.lower() in ("am", "pm")):
            joined[-1] += f" {word}"
        else:
            joined.append(word)
    return joined


def refuse_scattered(words: Sequence[str], typed: Sequence[str]) -> None:
    """Raise unless `words` were typed side by side.

    In `add Milk --notes two pints`, the last word belongs to the notes, and must not end up in the title.
    """
    if not any(list(typed[start : start + len(words)]) == list(words) for start in range(len(typed))):
        raise RccError(
            "invalid_argument",
            f"It is unclear where {quoted(words[-1])} belongs. Put quotes around a value of several words.",
        )
