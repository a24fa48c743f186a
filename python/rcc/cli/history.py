"""Defines `rcc undo` and `rcc history`."""

from collections.abc import Iterator
from typing import Any

import typer

from rcc.cli.item_views import show_undo
from rcc.cli.options import Wording
from rcc.cli.paging import every_page
from rcc.cli.phrases import Colors, aside, day_and_time, items_written, operation_facts
from rcc.cli.progress import run_with_progress
from rcc.cli.terminal import Line, columns, piece, print_lines
from rcc.cli.tool_commands import PANEL, add_command
from rcc.store.context import Runtime
from rcc.tools.dispatch import ToolResult, run_tool
from rcc.tools.history import list_operations, undo

commands = typer.Typer()

_VERBS = {
    "create": "added",
    "update": "changed",
    "delete": "deleted",
    "complete": "completed",
    "schedule": "scheduled",
    "undo": "undid",
    "import": "imported",
}


def _latest_or_all(runtime: Runtime, arguments: dict[str, Any]) -> ToolResult:
    read = every_page if arguments.pop("all", False) else run_tool
    return read(runtime, list_operations.name, arguments)


def _show_history(envelope: dict[str, Any], colors: Colors) -> None:
    rows: list[list[Line]] = []
    for operation in envelope["data"]:
        rows += [_operation(operation, envelope["as_of"]), *([line] for line in _edits(operation))]
    if envelope["pagination"]["has_more"]:
        rows.append([[piece("There are earlier ones. --all shows them.", "dim")]])
    nothing = "rcc has changed nothing yet."
    if envelope["asked"].keys() & {"since", "until"}:
        nothing = "rcc changed nothing in that time."
    print_lines(columns(rows, flexible=3, movable=2) or [[piece(nothing)]])


def _operation(operation: dict[str, Any], as_of: str) -> list[Line]:
    tool = operation["tool"]
    what = _VERBS.get(tool.partition("_")[0]) or tool.replace("_", " ")
    if what == "completed" and any(_was_reopened(each) for each in operation["items"]):
        what = "reopened"
    holder = next((noun for noun in ("calendar", "list") if tool.endswith(noun)), None)
    return [
        [piece(operation["operation_id"], "bold" if operation.get("undoable") else "dim")],
        [piece(day_and_time(operation["at"], as_of))],
        [piece(what)],
        [piece(items_written(operation))],
        [aside(holder, operation.get("undoes"), *operation_facts(operation))],
    ]


def _was_reopened(item: dict[str, Any]) -> bool:
    return item.get("changed", {}).get("completed", {}).get("to") is False


def _edits(operation: dict[str, Any]) -> Iterator[Line]:
    """Yield a line for each field that changed. In a batch it names the item."""
    for item in operation["items"]:
        title = f"{item.get('title', '')}, " if "item_count" in operation else ""
        for name, edit in item.get("changed", {}).items():
            label = piece(f"    {title}{name.replace('_', ' ')}: ", "dim")
            yield [label, piece(_value(edit["from"])), piece(" → ", "dim"), piece(_value(edit["to"]))]


def _value(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return "(none)" if value is None else str(value["title"] if isinstance(value, dict) else value)


add_command(
    commands,
    "undo",
    undo,
    "Take back a change of the last 7 days. What has changed since is left alone.",
    ["undo", "undo --dry-run"],
    show_undo,
    positional=["operation_id"],
    call=lambda runtime, arguments: run_with_progress(runtime, undo.name, arguments, "Undoing"),
    panel=PANEL,
)
add_command(
    commands,
    "history",
    list_operations,
    "List the latest changes by you, Claude or a rule.",
    ["history", "history --limit 5", "history --since yesterday", "history --all"],
    _show_history,
    wording={"limit": Wording("How many, at most 200. Default: 20.", "N")},
    switches={"all": "List every change."},
    call=_latest_or_all,
    panel=PANEL,
)
