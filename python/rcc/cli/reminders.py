"""Defines `rcc reminders`."""

from functools import partial
from typing import Any

import typer

from rcc.cli.batches import one_or_many
from rcc.cli.completion import reminder_titles
from rcc.cli.item_views import show_item, show_reminders, show_write
from rcc.cli.options import LIST_NAMES, Wording, choices_of
from rcc.cli.paging import every_page
from rcc.cli.phrases import Colors
from rcc.cli.tool_commands import PANEL, add_command
from rcc.store.context import Runtime
from rcc.times.parse import is_one_moment
from rcc.times.ranges import window_named
from rcc.tools.dispatch import ToolResult
from rcc.tools.reminder_writes import (
    complete_reminder,
    complete_reminders,
    create_reminder,
    delete_reminder,
    delete_reminders,
    update_reminder,
    update_reminders,
)
from rcc.tools.reminders import get_reminder, list_reminders, search_reminders

commands = typer.Typer()
reminders = typer.Typer(help="List, add, edit, complete and delete reminders.")
commands.add_typer(reminders, name="reminders", rich_help_panel=PANEL)

_NAMED = "Its exact title, or its id."
_ONE = {"id": Wording(_NAMED, "REMINDER", complete=reminder_titles)}
_SEVERAL = {
    "id": Wording(f"{_NAMED} Several are one change.", "REMINDER...", complete=reminder_titles, separate=True)
}
_SCOPE = {
    "recurrence_scope": Wording("What moves, if it repeats. Default: this occurrence.", None, "--scope")
}


def _list_or_search(runtime: Runtime, arguments: dict[str, Any]) -> ToolResult:
    if name := arguments.pop("list", None):
        arguments["lists"] = [name, *arguments.get("lists", ())]
    due, named = (
        arguments.get("due_window", ""),
        choices_of(list_reminders.arguments.model_fields["due_window"]),
    )
    if due not in named and (window_named(due) or is_one_moment(due)):
        arguments = {"due_from": due, "due_to": due} | arguments | {"due_window": None}
    searching = "text" in arguments or "search_notes" in arguments
    return every_page(runtime, (search_reminders if searching else list_reminders).name, arguments)


def _show_completion(envelope: dict[str, Any], colors: Colors) -> None:
    show_write("Completed" if envelope["asked"].get("completed", True) else "Reopened", envelope, colors)


add_command(
    reminders,
    "list",
    search_reminders,
    "List reminders, soonest first and undated last.",
    [
        "reminders list",
        "reminders list Tasks",
        "reminders list --due overdue_or_today",
        "reminders list --tag errand",
        "reminders list --parent Offsite",
        "reminders list --search milk --details",
    ],
    show_reminders,
    words="list",
    optional=["text"],
    wording={
        "list": Wording("Only this list.", "LIST", complete=LIST_NAMES),
        "due_window": Wording(
            "Only those due on a day, in a range such as this_week, or as follows.", "WHEN", "--due"
        ),
        "tag": Wording("Only those with this tag.", "TAG"),
        "parent": Wording("Only the subtasks of this reminder.", "REMINDER", complete=reminder_titles),
    },
    ids=True,
    call=_list_or_search,
)
add_command(
    reminders,
    "show",
    get_reminder,
    "Show one reminder in full.",
    ["reminders show 'Buy milk'"],
    show_item,
    words="id",
    wording=_ONE,
)
add_command(
    reminders,
    "add",
    create_reminder,
    "Add a reminder. One that is due at a time rings then.",
    [
        "reminders add Buy milk",
        "reminders add Call the bank --due tomorrow 9:30 --priority high",
        "reminders add Pay rent --due 2027-04-01 --repeat monthly",
    ],
    partial(show_write, "Added"),
    words="title",
)
add_command(
    reminders,
    "edit",
    update_reminder,
    "Change a reminder, or move it to another list.",
    ["reminders edit 'Buy milk' --due today", "reminders edit 'Call the bank' --clear due,priority"],
    partial(show_write, "Changed"),
    words="id",
    wording=_SEVERAL | _SCOPE,
    call=partial(one_or_many, update_reminder, update_reminders),
)
add_command(
    reminders,
    "complete",
    complete_reminder,
    "Tick reminders off. A repeating one moves on to its next date.",
    ["reminders complete 'Buy milk' 'Call the bank'", "reminders complete 'Buy milk' --reopen"],
    _show_completion,
    words="id",
    wording=_SEVERAL,
    call=partial(one_or_many, complete_reminder, complete_reminders),
)
add_command(
    reminders,
    "delete",
    delete_reminder,
    "Delete reminders. Undo brings them back, but on a Mac without tags or nesting.",
    ["reminders delete 'Buy milk'"],
    partial(show_write, "Deleted"),
    words="id",
    wording=_SEVERAL | {"delete_items": Wording("Delete subtasks too.")},
    call=partial(one_or_many, delete_reminder, delete_reminders),
)
