"""Defines `rcc import` and `rcc export`."""

import sys
from typing import Any

import typer

from rcc.cli.messages import reword
from rcc.cli.options import Wording
from rcc.cli.phrases import Colors, aside, counted
from rcc.cli.progress import run_with_progress
from rcc.cli.terminal import Line, columns, piece, print_lines
from rcc.cli.tool_commands import PANEL, add_command
from rcc.errors import RccError
from rcc.store.context import Runtime
from rcc.tools.dispatch import ToolResult
from rcc.tools.transfer import export_ics, import_ics

commands = typer.Typer()


def _import(runtime: Runtime, arguments: dict[str, Any]) -> ToolResult:
    if "path" not in arguments:
        raise RccError("invalid_argument", "Name the .ics file to import.")
    return run_with_progress(runtime, import_ics.name, arguments, "Importing")


def _show_import(envelope: dict[str, Any], colors: Colors) -> None:
    data = envelope["data"]
    counts = (f"{value:,} {name.replace('_', ' ')}" for name, value in data.items() if isinstance(value, int))
    heading = ("Dry run: " if envelope.get("dry_run") else "") + (", ".join(counts) or "Nothing was imported")
    lines = [[piece(f"{heading}  ", "bold"), aside(*dict.fromkeys(map(data.get, ("calendar", "list"))))]]
    saved = data.get("added", 0) + data.get("updated", 0)
    lines += _item_lines(data.get("items", []), saved)
    for notice in data.get("notices", ()):
        reason = reword(notice["reason"], {"allow_duplicate": "--allow-duplicate"})
        lines.append([piece(reason, "red" if notice["outcome"] == "failed" else "yellow")])
        lines += _item_lines(notice.get("items", []), notice["count"])
    if saved and (operation := envelope.get("operation_id")):
        lines.append([piece(f"To undo: rcc undo {operation}", "dim")])
    print_lines(lines)


def _item_lines(items: list[dict[str, Any]], count: int) -> list[Line]:
    rows = [
        [
            [piece(f"  {each.get('start') or each.get('due', '')}")],
            [piece(each.get("title", "(no title)"))],
            [aside(f"line {each['line']}", each.get("id"))],
        ]
        for each in items
    ]
    more = [[piece(f"  and {count - len(items):,} more", "dim")]] if count > len(items) else []
    return [*columns(rows, flexible=1), *more]


def _show_export(envelope: dict[str, Any], colors: Colors) -> None:
    data = envelope["data"]
    if "path" in data:
        what = f"{counted(data['events'], 'event')} and {counted(data['reminders'], 'reminder')}"
        print_lines([[piece(f"Exported {what} to {data['path']}")]])
    elif sys.stdout.isatty():
        print_lines([piece(line)] for line in data["text"].splitlines())
    else:
        sys.stdout.buffer.write(data["text"].encode())


add_command(
    commands,
    "import",
    import_ics,
    "Add the events and tasks of an .ics file. Importing it again updates them.",
    ["import term.ics --dry-run", "import term.ics --calendar School"],
    _show_import,
    positional=["path"],
    without=["text"],
    wording={
        "path": Wording("The .ics file.", "FILE"),
        "allow_duplicate": Wording("Also add what another calendar or list already has."),
    },
    call=_import,
    panel=PANEL,
)
add_command(
    commands,
    "export",
    export_ics,
    "Save events and reminders as an .ics file. By default, all of them.",
    ["export backup.ics", "export --calendar Work --window next_week > week.ics"],
    _show_export,
    positional=["path"],
    wording={
        "path": Wording("A new .ics file. Without one, the text is printed.", "FILE"),
        "ids": Wording("Only this event or reminder. Repeat for more.", "ID", "--id"),
    },
    call=lambda runtime, arguments: run_with_progress(runtime, export_ics.name, arguments, "Exporting"),
    panel=PANEL,
)
