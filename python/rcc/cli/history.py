"""Defines `rcc undo` and `rcc history`."""

from typing import Any

import typer

from rcc.cli.item_views import show_undo
from rcc.cli.phrases import Colors, aside, day_and_time, items_written, operation_facts
from rcc.cli.terminal import Line, columns, piece, print_lines
from rcc.cli.tool_commands import PANEL, add_command, every_page
from rcc.tools.history import list_operations, undo

commands = typer.Typer()


def _show_history(envelope: dict[str, Any], colors: Colors) -> None:
    rows = [_operation(each, envelope["as_of"]) for each in envelope["data"]]
    if envelope["pagination"]["has_more"]:
        rows.append([[piece("There are earlier ones. Without --limit, all are shown.", "dim")]])
    print_lines(columns(rows, flexible=3, movable=2) or [[piece("rcc has changed nothing yet.")]])


def _operation(operation: dict[str, Any], as_of: str) -> list[Line]:
    what = f"undo {operation['undoes']}" if "undoes" in operation else operation["tool"].replace("_", " ")
    return [
        [piece(operation["operation_id"], "bold" if operation.get("undoable") else "dim")],
        [piece(day_and_time(operation["at"], as_of))],
        [piece(what)],
        [piece(items_written(operation))],
        [aside(*operation_facts(operation))],
    ]


add_command(
    commands,
    "undo",
    undo,
    "Take back a change of the last 7 days. What has changed since is left alone.",
    ["undo", "undo --dry-run"],
    show_undo,
    panel=PANEL,
)
add_command(
    commands,
    "history",
    list_operations,
    "List the changes made through rcc by you, Claude or a rule, newest first.",
    ["history", "history --limit 10"],
    _show_history,
    call=lambda runtime, arguments: every_page(runtime, list_operations.name, arguments),
    panel=PANEL,
)
