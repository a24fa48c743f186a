"""Defines `rcc reminders`."""

from functools import partial
from typing import Any

import typer

from rcc.cli.item_views import show_item, show_reminders, show_write
from rcc.cli.phrases import Colors
from rcc.cli.tool_commands import PANEL, add_command, every_page
from rcc.store.context import Runtime
from rcc.tools.dispatch import ToolResult
from rcc.tools.reminder_writes import complete_reminder, create_reminder, delete_reminder, update_reminder
from rcc.tools.reminders import get_reminder, list_reminders, search_reminders

commands = typer.Typer()
reminders = typer.Typer(help="List, add, edit, complete and delete reminders.", no_args_is_help=True)
commands.add_typer(reminders, name="reminders", rich_help_panel=PANEL)


def _list_or_search(runtime: Runtime, arguments: dict[str, Any]) -> ToolResult:
    searching = "text" in arguments or "search_notes" in arguments
    return every_page(runtime, (search_reminders if searching else list_reminders).name, arguments)


def _show_completion(envelope: dict[str, Any], colors: Colors) -> None:
    show_write("Completed" if envelope["data"].get("completed") else "Reopened", envelope, colors)


add_command(
    reminders,
    "list",
    search_reminders,
    "List reminders, soonest first and undated last.",
    ["reminders list", "reminders list --due overdue_or_today", "reminders list --search milk --details"],
    show_reminders,
    optional=["text"],
    call=_list_or_search,
)
add_command(
    reminders, "show", get_reminder, "Show one reminder in full.", ["reminders show 'Buy milk'"], show_item
)
add_command(
    reminders,
    "add",
    create_reminder,
    "Add a reminder. One that is due at a time rings then.",
    [
        "reminders add 'Buy milk'",
        "reminders add 'Call the bank' --due 'tomorrow 9:30' --priority high",
        "reminders add 'Pay rent' --due 2027-04-01 --repeat FREQ=MONTHLY",
    ],
    partial(show_write, "Added"),
    positional=["title"],
)
add_command(
    reminders,
    "edit",
    update_reminder,
    "Change a reminder, or move it to another list.",
    ["reminders edit 'Buy milk' --due today", "reminders edit 'Call the bank' --clear due,priority"],
    partial(show_write, "Changed"),
)
add_command(
    reminders,
    "complete",
    complete_reminder,
    "Tick a reminder off. A repeating one moves on to its next date.",
    ["reminders complete 'Buy milk'", "reminders complete 'Buy milk' --reopen"],
    _show_completion,
)
add_command(
    reminders,
    "delete",
    delete_reminder,
    "Delete a reminder. Undo brings it back, but without tags or subtasks.",
    ["reminders delete 'Buy milk'"],
    partial(show_write, "Deleted"),
)
