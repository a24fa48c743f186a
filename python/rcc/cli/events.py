"""Defines `rcc events`."""

from functools import partial
from typing import Any

import typer

from rcc.cli.item_views import show_events, show_item, show_write
from rcc.cli.tool_commands import PANEL, add_command, every_page
from rcc.store.context import Runtime
from rcc.tools.dispatch import ToolResult
from rcc.tools.event_writes import create_event, delete_event, update_event
from rcc.tools.events import get_event, list_events, search_events

commands = typer.Typer()
events = typer.Typer(help="List, add, edit and delete events.", no_args_is_help=True)
commands.add_typer(events, name="events", rich_help_panel=PANEL)


def _list_or_search(runtime: Runtime, arguments: dict[str, Any]) -> ToolResult:
    searching = arguments.keys() & {"text", "attendee", "search_notes"}
    return every_page(runtime, (search_events if searching else list_events).name, arguments)


add_command(
    events,
    "list",
    search_events,
    "List events: those of the next 7 days or, in a search, of a year each way.",
    ["events list", "events list this_month --calendar Work", "events list --search dentist"],
    show_events,
    call=_list_or_search,
)
add_command(
    events, "show", get_event, "Show one event in full.", ["events show Lunch --on tomorrow"], show_item
)
add_command(
    events,
    "add",
    create_event,
    "Add an event. With no end it lasts an hour, or the day.",
    [
        "events add Lunch 'tomorrow 12:30' --location Canteen",
        "events add Leave 2027-08-02 2027-08-13 --availability busy",
        "events add Sync 2027-03-08T10:00 2027-03-08T10:30 --repeat FREQ=WEEKLY --alarm 5",
    ],
    partial(show_write, "Added"),
    positional=["title", "start", "end"],
)
add_command(
    events,
    "edit",
    update_event,
    "Change or move an event. A new start alone keeps its length.",
    [
        "events edit Lunch --on tomorrow --start 'tomorrow 13:00' --clear location",
        "events edit Sync --on 2027-03-15 --scope this_and_future --alarm 10",
    ],
    partial(show_write, "Changed"),
)
add_command(
    events,
    "delete",
    delete_event,
    "Delete an event, or part of a series.",
    ["events delete Lunch --on tomorrow", "events delete Sync --on 2027-03-22 --scope this_occurrence"],
    partial(show_write, "Deleted"),
)
