"""Defines `rcc schedule`."""

import shlex
from typing import Any

import typer

from rcc.cli.completion import reminder_titles
from rcc.cli.messages import reword
from rcc.cli.options import Wording
from rcc.cli.phrases import Colors, aside, short_day
from rcc.cli.terminal import Line, columns, piece, print_lines
from rcc.cli.tool_commands import PANEL, add_command
from rcc.replies.rows import Row
from rcc.store.context import Runtime
from rcc.tools.dispatch import ToolResult, run_tool
from rcc.tools.scheduling import schedule_tasks, title_and_minutes

commands = typer.Typer()

_SPELLINGS = {"working_hours": "--hours", "days": "--days"}


def _schedule(runtime: Runtime, arguments: dict[str, Any]) -> ToolResult:
    """Call the tool. Where no task is in quotes, each runs up to its length: `Inbox 20m Read a book 1h`."""
    tasks = arguments["tasks"]
    if not any(word.startswith("{") or (" " in word and title_and_minutes(word)) for word in tasks):
        words, tasks = tasks, []
        for word in words:
            if tasks and not title_and_minutes(tasks[-1]):
                tasks[-1] += f" {word}"
            else:
                tasks.append(word)
    return run_tool(runtime, schedule_tasks.name, arguments | {"tasks": tasks})


def _why_not(row: Row) -> str:
    choices = (
        " ".join(filter(None, map(each.get, ("id", "list", "due")))) for each in row.get("candidates", ())
    )
    return f"{reword(row['message'], _SPELLINGS)} {', '.join(choices)}".strip()


def _show(envelope: Row, colors: Colors) -> None:
    data = envelope["data"]
    placed = [
        [
            [piece(f"  {short_day(row['start'][4:14], envelope['as_of'])}")],
            [piece("all day" if "all_day" in row else f"{row['start'][15:]}–{row['end']}", "green")],
            [piece(row.get("title", ""))],
            [aside(row.get("overdue") and "overdue", row.get("existing") and "already there")],
        ]
        for row in data["placed"]
    ]
    unplaced = [
        [[piece(f"  {row.get('title', row['task'])}")], [aside(_why_not(row))]] for row in data["unplaced"]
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
            "Each is a title, or a reminder's, and a length such as 45m.",
            "TASK...",
            complete=reminder_titles,
            separate=True,
        )
    },
    call=_schedule,
    panel=PANEL,
)
