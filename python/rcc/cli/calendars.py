"""Defines `rcc calendars` and `rcc lists`."""

from functools import partial

import typer

from rcc.cli.item_views import show_calendars, show_write
from rcc.cli.options import CALENDAR_NAMES, LIST_NAMES, Wording
from rcc.cli.tool_commands import PANEL, add_command
from rcc.tools.calendar_writes import (
    create_calendar,
    create_reminder_list,
    delete_calendar,
    delete_reminder_list,
    update_calendar,
    update_reminder_list,
)
from rcc.tools.calendars import list_calendars, list_reminder_lists

commands = typer.Typer()
calendars = typer.Typer(help="List, add, rename and delete calendars.")
lists = typer.Typer(help="List, add, rename and delete reminder lists.")
commands.add_typer(calendars, name="calendars", rich_help_panel=PANEL)
commands.add_typer(lists, name="lists", rich_help_panel=PANEL)

_THE_CALENDAR = {"calendar": Wording("Its name or id.", "CALENDAR", complete=CALENDAR_NAMES)}
_THE_LIST = {"list": Wording("Its name or id.", "LIST", complete=LIST_NAMES)}

add_command(
    calendars,
    "list",
    list_calendars,
    "List the calendars, with their accounts.",
    ["calendars", "calendars --ids"],
    partial(show_calendars, "There are no calendars. `rcc calendars add TITLE` adds one."),
    ids=True,
)
add_command(
    calendars,
    "add",
    create_calendar,
    "Add a calendar.",
    ["calendars add Side project --color purple"],
    partial(show_write, "Added"),
    words="title",
)
add_command(
    calendars,
    "edit",
    update_calendar,
    "Rename a calendar, or change its colour.",
    ["calendars edit Side project --title Studio"],
    partial(show_write, "Changed"),
    words="calendar",
    wording=_THE_CALENDAR,
)
add_command(
    calendars,
    "delete",
    delete_calendar,
    "Delete a calendar, unless undo could not bring back its events.",
    ["calendars delete Studio --delete-items"],
    partial(show_write, "Deleted"),
    words="calendar",
    wording=_THE_CALENDAR,
)
add_command(
    lists,
    "list",
    list_reminder_lists,
    "List the reminder lists, with how many are open in each.",
    ["lists", "lists --ids"],
    partial(show_calendars, "There are no lists. `rcc lists add TITLE` adds one."),
    ids=True,
)
add_command(
    lists,
    "add",
    create_reminder_list,
    "Add a list.",
    ["lists add Shopping --color green"],
    partial(show_write, "Added"),
    words="title",
)
add_command(
    lists,
    "edit",
    update_reminder_list,
    "Rename a list, or change its colour.",
    ["lists edit Shopping --title Groceries"],
    partial(show_write, "Changed"),
    words="list",
    wording=_THE_LIST,
)
add_command(
    lists,
    "delete",
    delete_reminder_list,
    "Delete a list. Undo brings back its reminders, on a Mac without tags or nesting.",
    ["lists delete Groceries --delete-items"],
    partial(show_write, "Deleted"),
    words="list",
    wording=_THE_LIST,
)
