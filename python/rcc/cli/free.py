"""Defines `rcc free`."""

from dataclasses import replace
from typing import Any

import typer

from rcc.cli.phrases import Colors, aside, length, short_day, until
from rcc.cli.terminal import Line, columns, piece, print_lines
from rcc.cli.tool_commands import PANEL, add_command
from rcc.store.context import Runtime
from rcc.tools.dispatch import ToolResult, run_tool
from rcc.tools.planning import find_free_time

commands = typer.Typer()

_REASONS = {"all_day": "all-day, not marked busy", "marked_free": "marked free"}


def _every_slot(runtime: Runtime, arguments: dict[str, Any]) -> ToolResult:
    """Call `find_free_time` until the range is covered, and merge the replies. A limit means one call."""
    if "limit" in arguments:
        outcome = run_tool(runtime, find_free_time.name, arguments)
        if "rest" in outcome.envelope:  # the view says so, without the tool's advice on paging
            kept = [each for each in outcome.envelope["warnings"] if each["code"] != "truncated"]
            return replace(outcome, envelope=outcome.envelope | {"warnings": kept})
        return outcome
    outcome = first = run_tool(runtime, find_free_time.name, arguments | {"limit": 200})
    data = first.envelope.get("data", {})
    while rest := outcome.envelope.get("rest"):
        outcome = run_tool(runtime, find_free_time.name, arguments | {"limit": 200, "window": None} | rest)
        if outcome.error:
            return outcome
        page = outcome.envelope["data"]
        data["slots"] += page["slots"]
        data["ignored"] += [each for each in page["ignored"] if each not in data["ignored"]]
        if more := data.get("more_ignored", 0) + page.get("more_ignored", 0):
            data["more_ignored"] = more
    if outcome is first:
        return outcome
    span = outcome.envelope["range"] | {"from": first.envelope["range"]["from"]}
    return replace(outcome, envelope=outcome.envelope | {"data": data, "range": span})


def _show(envelope: dict[str, Any], colors: Colors) -> None:
    data, as_of = envelope["data"], envelope["as_of"]
    zone = envelope["time_zone"]
    home = data.get("working_hours_zone")
    days = len(data["days"]) < 7 and ", ".join(data["days"])
    hours = aside(data["working_hours"], days, home or zone, home and f"shown in {zone}")
    rows: list[list[Line]] = [[[piece("Free  " if data["slots"] else "No gap found  ", "bold"), hours]]]
    day = None
    for slot in data["slots"]:
        start, end = slot["start_local"], slot["end_local"]
        rows.append(
            [
                [piece("  " + ("" if start[:10] == day else short_day(start, as_of)))],
                [piece(start[11:16] + until(start, end, as_of), "green")],
                [piece(length(slot["minutes"]))],
                [aside(*(f"{other} {there}" for other, there in slot.get("also_in", {}).items()))],
            ]
        )
        day = start[:10]
    if "rest" in envelope:
        rows.append([[piece("There are more. Without --limit, all are shown.", "dim")]])
    ignored = [
        [
            [piece(f"  {short_day(each['date'], as_of)}")],
            [piece(each.get("title", "(no title)"))],
            [
                aside(
                    _REASONS.get(each["reason"], each["reason"]),
                    each["calendar"],
                    "occurrences" in each and "repeats",
                )
            ],
        ]
        for each in data["ignored"]
    ]
    if more := data.get("more_ignored"):
        ignored.append([[piece(f"  and {more} more", "dim")]])
    heading = [[], [piece("Not counted as busy", "bold")]] if ignored else []
    print_lines([*columns(rows, flexible=2), *heading, *columns(ignored, flexible=1)])


add_command(
    commands,
    "free",
    find_free_time,
    "Find free time in working hours, across all calendars.",
    [
        "free",
        "free next_week --minutes 90 --buffer 15",
        "free tomorrow --also-in 'America/New_York 08:00-17:00'",
        "free --days sat,sun --hours 10:00-20:00",
    ],
    _show,
    words="window",
    call=_every_slot,
    panel=PANEL,
)
