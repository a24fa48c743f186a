"""`rcc undo` and `rcc history`"""

from typing import Any

import typer

from rcc.cli.item_views import show_undo
from rcc.cli.phrases import Colors, aside, day_and_time
from rcc.cli.terminal import Line, columns, piece, print_lines
from rcc.cli.tool_commands import PANEL, add_command
from rcc.tools.history import list_operations, undo

commands = typer.Typer()

_ORIGINS = {"cli": "command line", "server": "Claude"}


def _show_history(envelope: dict[str, Any], colors: Colors) -> None:
    rows = [_operation(each, envelope["as_of"]) for each in envelope["data"]]
    if envelope["pagination"]["has_more"]:
        rows.append([[piece("There are earlier ones. --limit shows up to 200.", "dim")]])
    print_lines(columns(rows, flexible=3) or [[piece("rcc has changed nothing yet.")]])


def _operation(operation: dict[str, Any], as_of: str) -> list[Line]:
    items, status = operation["items"], operation["status"]
    names = [each.get("title") or each.get("id", "") for each in items]
    if (more := operation.get("item_count", 1) - len(items)) > 0:
        names.append(f"and {more} more")
    what = f"undo {operation['undoes']}" if "undoes" in operation else operation["tool"].replace("_", " ")
    state = status if status != "done" else not operation.get("undoable") and "nothing to undo"
    return [
        [piece(operation["operation_id"], "bold" if operation.get("undoable") else "dim")],
        [piece(day_and_time(operation["at"], as_of))],
        [piece(what)],
        [piece(", ".join(filter(None, names)))],
        [aside(_ORIGINS.get(operation["origin"], operation["origin"]), state)],
    ]


add_command(
    commands,
    "undo",
    undo,
    "Take back a change of the last 7 days. What has changed since is left alone.",
    ["undo", "undo --dry-run"],
    show_undo,
    positional=["operation_id"],
    panel=PANEL,
)
add_command(
    commands,
    "history",
    list_operations,
    "List the latest changes made through rcc, by you, Claude or a rule.",
    ["history", "history --limit 100"],
    _show_history,
    panel=PANEL,
)
