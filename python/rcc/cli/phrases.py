"""Formats days, durations and calendars for a person to read."""

import re
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any
from zlib import crc32

from rcc.cli.terminal import Piece, piece
from rcc.replies.rows import Row

Colors = Mapping[str, str]  # #RRGGBB, by a calendar's or list's label

_ORIGINS = {"cli": "command line", "server": "Claude"}
_UNITS = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}
_DAYS = {day[:2].upper(): day for day in ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")}
_SPARE_COLORS = ("blue", "green", "magenta", "cyan", "yellow")


def long_day(day: str) -> str:
    """Format an ISO date or time as `Monday 1 March 2027`."""
    known = date.fromisoformat(day[:10])
    return f"{known:%A} {known.day} {known:%B %Y}"


def short_day(day: str, as_of: str) -> str:
    """Format an ISO date or time as `Mon 1 Mar`, adding the year if it is not that of `as_of`."""
    known = date.fromisoformat(day[:10])
    return f"{known:%a} {known.day} {known:%b}" + (f" {known.year}" if day[:4] != as_of[:4] else "")


def day_and_time(moment: str, as_of: str) -> str:
    return f"{short_day(moment, as_of)} {moment[11:16]}".rstrip()


def until(start: str, end: str, as_of: str) -> str:
    """Format an end to follow its start: a dash and the time, with the day if that differs."""
    return f"–{end[11:16]}" if start[:10] == end[:10] else f" – {day_and_time(end, as_of)}"


def during(span: Row, as_of: str) -> str:
    """Put a reply's range into words: `on Mon 1 Mar`, or `from Mon 1 Mar to Sun 7 Mar`."""
    start, end = span["from"], span["to"]
    if not start[11:16] == end[11:16] == "00:00":
        return f"from {day_and_time(start, as_of)} to {day_and_time(end, as_of)}"
    first, last = (
        short_day(each, as_of) for each in (start, str(date.fromisoformat(end[:10]) - timedelta(1)))
    )
    return f"on {first}" if first == last else f"from {first} to {last}"


def length(minutes: int) -> str:
    """Format a duration as `1 h 30 min`."""
    hours, rest = divmod(minutes, 60)
    return " ".join(f"{number} {unit}" for number, unit in ((hours, "h"), (rest, "min")) if number)


def repeat_rule(rule: str) -> str:
    """Put a simple RRULE into words, such as `every 2 weeks on Mon, Wed`. Return any other as it is."""
    parts = dict(each.partition("=")[::2] for each in rule.split(";"))
    unit, interval = _UNITS.get(parts.pop("FREQ", "")), parts.pop("INTERVAL", "1")
    days = [_DAYS.get(each, "") for each in parts.pop("BYDAY").split(",")] if "BYDAY" in parts else []
    count = parts.pop("COUNT", None)
    if parts or not unit or not all(days):
        return rule
    every = f"every {unit}" if interval == "1" else f"every {interval} {unit}s"
    on = f" on {', '.join(days)}".replace("Mon, Tue, Wed, Thu, Fri", "Mon–Fri") if days else ""
    return every + on + (f", {counted(int(count), 'time')}" if count else "")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def items_written(operation: Mapping[str, Any]) -> str:
    """List the titles of the items in a row of `list_operations`."""
    names = [each.get("title") or each.get("id", "") for each in operation["items"]]
    if (more := operation.get("item_count", 1) - len(names)) > 0:
        names.append(f"and {more} more")
    return ", ".join(filter(None, names))


def operation_facts(operation: Mapping[str, Any]) -> tuple[object, object]:
    """Return who made an operation, and its state unless it is done and can be undone."""
    origin, status = _ORIGINS.get(operation["origin"], operation["origin"]), operation["status"]
    if status != "done" or operation.get("undoable"):
        return origin, status != "done" and status
    unchanged = all(each["action"] == "none" for each in operation["items"])
    return origin, "changed nothing" if unchanged else "can no longer be undone"


def bullet(mark: str, label: str, colors: Colors) -> Piece:
    """Colour `mark` as its calendar. A calendar with no colour gets one derived from its name."""
    color = colors.get(label, "")
    if not re.fullmatch(r"#[0-9a-fA-F]{6}", color):
        color = _SPARE_COLORS[crc32(label.encode()) % len(_SPARE_COLORS)]
    return piece(f"{mark} ", color)


def aside(*parts: object) -> Piece:
    """Join the parts that are not empty or false into dim text."""
    return piece(" · ".join(str(part) for part in parts if part), "dim")


def indent(depth: int) -> Piece:
    """Return the space ahead of a subtask's bullet."""
    return piece("  " * min(depth, 4))


def parent_and_tags(row: Row, depth: int) -> list[str]:
    """Return remarks on a reminder: its parent, unless it is drawn under that, and its tags."""
    parent = [f"under {row.get('parent_title', '(no title)')}"] if row.get("parent") and not depth else []
    return [*parent, " ".join(f"#{each.lstrip('#')}" for each in row.get("tags") or ())]
