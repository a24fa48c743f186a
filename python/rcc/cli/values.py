"""Turns what was typed on a command line into a tool's arguments."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic.fields import FieldInfo

from rcc.cli.options import REPEATS, choices_of
from rcc.errors import RccError, quoted
from rcc.times.parse import is_one_moment, minutes_in
from rcc.times.ranges import window_named

# A tool reads "" as not given. In a shell it usually comes from an unset variable, so for these
# arguments it is refused: it must not pick a default or drop a guard.
_SELECTORS = frozenset(
    {"operation_id", "if_match", "idempotency_key", "calendar", "list", "window", "from", "to", "time_zone"}
)

_IN_MINUTES = ("duration_minutes", "buffer_minutes", "alarms", "add_alarms")
_FREQUENCIES = {"day": "DAILY", "week": "WEEKLY", "month": "MONTHLY", "year": "YEARLY"}

_CLOCK = r"(?i)\d\d?:\d\d ?([ap]m)?|\d\d? ?[ap]m|noon"
_BETWEEN_TIMES = r"(?i) (?:to|until) | ?[-\N{EN DASH}] ?| "
# With one of these, the first words of a time make a whole one: `in 20`, `fri at`, `3pm on`, `Thu 18`.
_ENDINGS = ("", " days", " noon", " fri", " March", " 18")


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
        elif name in _IN_MINUTES:
            arguments[name] = list(map(_as_minutes, value)) if isinstance(value, list) else _as_minutes(value)
        if name in _SELECTORS | {"id"} and not all(
            map(str.strip, value if isinstance(value, list) else [value])
        ):
            what = "An item's name" if name == "id" else name
            raise RccError("invalid_argument", f"{what} is empty. Give it a value, or leave it out.")
    if arguments.get("keep_time") is False and not arguments.keys() & {"start", "due"}:
        day = "start" if "start" in fields else "due"
        raise RccError("invalid_argument", f"To drop the time of day, give {day} too, as a day.")
    if rule := arguments.get("recurrence"):
        arguments["recurrence"] = _as_rule(rule)
    if "window" in arguments and arguments["window"] not in choices_of(fields["window"]):
        _read_window(arguments, fields)
    return arguments


def _as_minutes(text: str) -> str:
    minutes = minutes_in(text)
    return text if minutes is None else str(minutes)


def _as_rule(text: str) -> str:
    """Return the RRULE for a word such as `weekly`, or for `every 2 weeks`. A rule is returned as it is."""
    if every := re.fullmatch(rf"every (?:([0-9]+) )?({'|'.join(_FREQUENCIES)})s?", text.lower()):
        return f"FREQ={_FREQUENCIES[every[2]]};INTERVAL={every[1] or 1}"
    if "=" not in text and text.lower() not in REPEATS:
        advice = f"Give {', '.join(REPEATS)}, 'every 2 weeks', or a rule such as 'FREQ=WEEKLY;BYDAY=MO,WE'."
        raise RccError("invalid_argument", f"recurrence cannot be {quoted(text)}. {advice}")
    return REPEATS.get(text.lower(), text)


def _read_window(arguments: dict[str, Any], fields: Mapping[str, FieldInfo]) -> None:
    """Turn a window that the tools do not have into one that they do, or a day into `from` and `to`."""
    window = arguments.pop("window")
    if named := window_named(f"this {window}"):
        arguments["window"] = named
    elif re.search(_CLOCK, window):
        raise RccError(
            "invalid_argument", "WINDOW is a day or a named range. For times, use --from and --to."
        )
    elif not is_one_moment(window):
        advice = "Give a day such as fri, 18 March or 2027-03-18, or a range such as this_week or next_month."
        raise RccError("invalid_argument", f"{quoted(window)} is not a day or a named range. {advice}")
    elif "from" in arguments or "to" in arguments:
        raise RccError("invalid_argument", "Give either a day or --from and --to, not both.")
    else:
        arguments["from"] = arguments["to"] = window
        # Whoever names a Saturday means it. The days apply in other zones too, whose weekend must stay.
        if "working_hours" in fields and "also_in" not in arguments:
            arguments.setdefault("days", ["daily"])


def with_clocks_joined(words: Sequence[str]) -> list[str]:
    """Join the words that make up one time or named range, such as `fri 3 pm` or `in 20 minutes`."""
    joined = list(words[:1])
    for word in words[1:]:
        both = f"{joined[-1]} {word}"
        if word[:1].isalnum() and (window_named(both) or any(is_one_moment(both + end) for end in _ENDINGS)):
            joined[-1] = both
        else:
            joined.append(word)
    return joined


def start_and_end(words: Sequence[str]) -> dict[str, str]:
    """Read an event's times from words such as `fri 10:00`, `fri 10:00-11:00` or `2 Aug to 13 Aug`."""
    text = " ".join(words)
    readings = _readings(text)
    if len(readings) > 1 and tuple(words) not in readings:
        either = " or ".join(quoted(" to ".join(each)) for each in readings)
        raise RccError("invalid_datetime", f"{quoted(text)} can mean {either}. Write the one that is meant.")
    if readings:
        return dict(zip(("start", "end"), words if len(readings) > 1 else readings[0], strict=False))
    for cut in range(1, min(len(words), 20)):
        if _readings(" ".join(words[cut:])) and not is_one_moment(extra := " ".join(words[:cut])):
            advice = "If it is part of the title, put quotes around the title."
            raise RccError("invalid_datetime", f"{quoted(extra)} is not a date. {advice}")
    return {"start": text}  # for the tool to refuse, with the forms that it takes


def _readings(text: str) -> list[tuple[str, ...]]:
    """Return each way to read the text as a start, or else as a start and an end."""
    if is_one_moment(text):
        return [(text,)]
    cuts = ((text[: gap.start()], text[gap.end() :]) for gap in re.finditer(_BETWEEN_TIMES, text[:100]))
    return [pair for pair in cuts if all(map(is_one_moment, pair))]


def refuse_scattered(words: Sequence[str], typed: Sequence[str]) -> None:
    """Raise unless `words` were typed side by side.

    In `add Milk --notes two pints`, the last word belongs to the notes, and must not end up in the title.
    """
    if not any(list(typed[start : start + len(words)]) == list(words) for start in range(len(typed))):
        raise RccError(
            "invalid_argument",
            f"It is unclear where {quoted(words[-1])} belongs. Put quotes around a value of several words.",
        )
