"""Defines `rcc changes`."""

from typing import Any

import typer

from rcc.cli.options import Wording
from rcc.cli.phrases import Colors, aside, bullet, counted, day_and_time, repeat_rule, short_day
from rcc.cli.terminal import Line, columns, piece, print_lines
from rcc.cli.tool_commands import PANEL, add_command
from rcc.tools.changes import list_changes

commands = typer.Typer()

_TIME_KEYS = ("start", "end", "all_day", "due")


def _show_changes(envelope: dict[str, Any], colors: Colors, ids: bool) -> None:
    data, as_of = envelope["data"], envelope["as_of"]
    since = day_and_time(data["since"], as_of)
    rows: list[list[Line]] = []
    for group in ("added", "changed", "removed"):
        if data[group]:
            rows.append([[piece(f"{group.capitalize()} since {since}", "bold")]])
            rows += [row for each in data[group] for row in _rows(each, as_of, colors, ids)]
    print_lines(columns(rows, flexible=1) or [[piece(f"Nothing has changed since {since}.")]])


def _rows(row: dict[str, Any], as_of: str, colors: Colors, ids: bool) -> list[list[Line]]:
    """Return an item's row, and under it a line for each change, where a narrow screen does not cut it."""
    label, was = row.get("calendar") or row.get("list", ""), row.get("was", {})
    series = "occurrences" in row and f"series, {counted(row['occurrences'], 'occurrence')}"
    edits = [
        was.keys() & _TIME_KEYS and f"was {_when(row | was, as_of) or 'undated'}",
        *(_old_value(name, value) for name, value in was.items() if name not in _TIME_KEYS),
        *(f"{name.replace('_', ' ')} edited" for name in row.get("edited", ())),
    ]
    mark = bullet("●" if "calendar" in row else "○", label, colors)
    when, title = piece(f"  {_when(row, as_of)}"), piece(row.get("title", ""))
    return [
        [[when], [mark, title], [aside(label, series, ids and row.get("id"))]],
        *([[piece(f"    {each}", "dim")]] for each in edits if each),
    ]


def _when(row: dict[str, Any], as_of: str) -> str:
    """Format a brief row's start and end, or its due time, as `Wed 3 Mar 10:00-11:00`."""

    def short(time: str) -> str:
        return short_day(time[4:14], as_of) + time[14:] if time[:1].isalpha() else time

    return "\N{EN DASH}".join(short(row[key]) for key in ("start", "end", "due") if row.get(key))


def _old_value(name: str, value: object) -> str:
    if name == "completed":
        return "reopened" if value else "completed"
    if name == "recurrence":
        return f"repeated {repeat_rule(str(value))}" if value else "did not repeat"
    return f"{name} was {value}" if value else f"had no {name}"


add_command(
    commands,
    "changes",
    list_changes,
    "Show what any app or person has added, changed or removed.",
    ["changes", "changes --since friday", "changes next_week --since '3 hours ago'"],
    _show_changes,
    words="window",
    wording={
        "since": Wording("A time in the past. Default: when you last asked.", "WHEN"),
        "limit": Wording("How many, at most 200. Default: 30.", "N"),
    },
    ids=True,
    panel=PANEL,
)
