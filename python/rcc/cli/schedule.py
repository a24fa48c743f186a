"""Defines `rcc schedule`."""

import shlex

import typer

from rcc.cli.options import Wording
from rcc.cli.phrases import Colors, aside, short_day
from rcc.cli.terminal import Line, columns, piece, print_lines
from rcc.cli.tool_commands import PANEL, add_command
from rcc.replies.rows import Row
from rcc.tools.scheduling import schedule_tasks

commands = typer.Typer()


def _show(envelope: Row, colors: Colors) -> None:
    data = envelope["data"]
    placed = [
        [
            [piece(f"  {short_day(row['start'][4:14], envelope['as_of'])}")],
            [piece("all day" if "all_day" in row else f"{row['start'][15:]}–{row['end']}", "green")],
            [piece(row.get("title", ""))],
            [aside(row.get("existing") and "already there")],
        ]
        for row in data["placed"]
    ]
    unplaced = [
        [[piece(f"  {row.get('title', row['task'])}")], [aside(row["message"])]] for row in data["unplaced"]
    ]
    lines: list[Line] = []
    if placed:
        heading = "Would be scheduled (dry run)" if envelope.get("dry_run") else "Scheduled"
        lines += [[piece(heading, "bold")], *columns(placed, flexible=2)]
    if unplaced:
        lines += [[piece("Not scheduled", "red")], *columns(unplaced, flexible=1)]
    if operation := envelope.get("operation_id"):
        lines.append([piece(f"To undo: rcc undo {shlex.quote(operation)}", "dim")])
    print_lines(lines)


add_command(
    commands,
    "schedule",
    schedule_tasks,
    "Block free time for tasks, before each is due.",
    ["schedule 'Write the report 1h30m' 'Inbox 20m' --dry-run", "schedule 'Reading 45m' --window next_week"],
    _show,
    words="tasks",
    wording={
        "tasks": Wording(
            "Each is a title, or a reminder's, and a length such as 45m.", "TASK...", separate=True
        )
    },
    panel=PANEL,
)
