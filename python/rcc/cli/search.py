"""Defines `rcc search`, which looks among events and reminders at once."""

from dataclasses import replace
from typing import Any

import typer

from rcc.cli.item_views import item_lines
from rcc.cli.options import Wording
from rcc.cli.paging import every_page
from rcc.cli.phrases import Colors, during
from rcc.cli.terminal import Line, piece, print_lines
from rcc.cli.tool_commands import PANEL, add_command
from rcc.replies.rows import Row
from rcc.store.context import Runtime
from rcc.tools.dispatch import ToolResult
from rcc.tools.events import search_events

commands = typer.Typer()

_FOR_REMINDERS_TOO = {"text", "search_notes", "include_details"}


def _search(runtime: Runtime, arguments: dict[str, Any]) -> ToolResult:
    """Search both kinds, or only events if an option applies only to those.

    If one kind cannot be read, the reason is a warning beside the other's results.
    """
    toolsets = runtime.settings.config().toolsets
    with_reminders = "reminders" in toolsets and arguments.keys() <= _FOR_REMINDERS_TOO
    kinds = ["events"] * ("calendar" in toolsets or not with_reminders) + ["reminders"] * with_reminders
    if arguments.get("order") == "latest":  # `_one_per_series` expects the earliest first
        arguments["one_per_series"] = True
    outcomes = {kind: every_page(runtime, f"search_{kind}", arguments) for kind in kinds}
    found = {kind: each.envelope for kind, each in outcomes.items() if not each.error}
    if not found:
        return outcomes[kinds[0]]
    warnings = [
        notice
        for each in outcomes.values()
        for notice in ([each.envelope["error"]] if each.error else each.envelope["warnings"])
    ]
    first = outcomes[next(iter(found))]
    data = {kind: envelope["data"] for kind, envelope in found.items()}
    return replace(first, envelope=first.envelope | {"data": data, "warnings": warnings})


def _show(envelope: Row, colors: Colors, *, ids: bool) -> None:
    data, as_of = envelope["data"], envelope["as_of"]
    sections = {
        "Events": _one_per_series(data.get("events", []), as_of),
        "Reminders": data.get("reminders", []),
    }
    lines: list[Line] = []
    for heading, items in sections.items():
        if items:
            lines += [[], [piece(heading, "bold")], *item_lines(items, as_of, colors, ids=ids)]
    print_lines(lines[1:] or [[piece(each)] for each in _nothing_found(envelope)])


def _nothing_found(envelope: Row) -> list[str]:
    if any(each["code"] == "unreadable" for each in envelope["warnings"]):
        return ["Nothing was found in what could be read."]
    lines = ["No open reminder matches."] if "reminders" in envelope["data"] else []
    if "events" in envelope["data"]:
        lines.insert(0, f"No event matches {during(envelope['range'], envelope['as_of'])}.")
        if not envelope["asked"].keys() & {"from", "to", "order"}:
            lines.append("To look further back, add --order latest.")
    return lines


def _one_per_series(events: list[Row], as_of: str) -> list[Row]:
    """Keep each series' first occurrence from today on or, if all are past, its last."""
    chosen: dict[str, Row] = {}
    for event in events:
        kept = chosen.get(event["id"])
        if kept is None or (kept.get("start_local") or kept["end_date"]) < as_of[:10]:
            chosen[event["id"]] = event
    return [event for event in events if chosen[event["id"]] is event]


add_command(
    commands,
    "search",
    search_events,
    "Find events and open reminders by their words. It looks a year each way, and shows a series once. "
    "With a range, a calendar or a guest it finds only events.",
    ["search dentist", "search design review --from today", "search --attendee priya"],
    _show,
    words="text",
    without=["window", "limit"],
    wording={"text": Wording("Words that must all be in the title, or in an event's location.", "WORDS")},
    ids=True,
    call=_search,
    panel=PANEL,
)
