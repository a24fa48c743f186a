"""Defines `rcc duplicates`."""

import shlex

import typer

from rcc.cli.options import Wording
from rcc.cli.phrases import Colors, aside
from rcc.cli.terminal import Line, columns, piece, print_lines
from rcc.cli.tool_commands import PANEL, add_command
from rcc.replies.rows import Row
from rcc.tools.duplicates import find_duplicates

commands = typer.Typer()


def _show(envelope: Row, colors: Colors) -> None:
    groups, removable = envelope["data"], envelope.get("removable", [])
    rows: list[list[Line]] = []
    for group in groups:
        first = group["items"][0]
        differs = "differs" in group and f"they differ in {', '.join(group['differs'])}"
        when = first.get("start") or first.get("due")
        rows.append([[piece(f"{first.get('title', '(no title)')}  ", "bold"), aside(when, differs)]])
        for item in group["items"]:
            verdict = (
                "keep" if item["id"] == group.get("keep") else "spare" if item["id"] in removable else "check"
            )
            about = aside(item.get("calendar") or item.get("list"), "recurrence" in item and "repeats")
            rows.append([[piece(f"    {verdict}")], [piece(item["id"])], [about]])
    lines = columns(rows, flexible=2, movable=0) or [[piece("No duplicates were found.")]]
    if envelope["pagination"]["has_more"]:
        lines.append([piece(f"These are {len(groups)} of {envelope['pagination']['total']} groups.", "dim")])
    print_lines(lines)
    if removable:
        noun, scope = ("reminders", []) if "list" in groups[0]["items"][0] else ("events", ["--scope", "all"])
        # Not wrapped, so that it can be pasted.
        print(f"To delete the spare ones: {shlex.join(['rcc', noun, 'delete', *removable, *scope])}")


add_command(
    commands,
    "duplicates",
    find_duplicates,
    "Find events or reminders that are there twice, and which copy to keep.",
    ["duplicates", "duplicates this_month --across-calendars", "duplicates --kind reminder"],
    _show,
    words="window",
    wording={"limit": Wording("How many groups, at most 200. Default: 25.", "N")},
    panel=PANEL,
)
