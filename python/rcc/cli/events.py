"""Defines `rcc events`."""

from functools import partial
from typing import Any

import typer

from rcc.cli.batches import one_or_many
from rcc.cli.by_title import by_id_or_title
from rcc.cli.completion import event_titles
from rcc.cli.item_views import show_events, show_item, show_write
from rcc.cli.options import Wording
from rcc.cli.paging import every_page
from rcc.cli.tool_commands import PANEL, add_command
from rcc.cli.values import start_and_end
from rcc.errors import RccError
from rcc.store.context import Runtime
from rcc.tools.dispatch import ToolResult, run_tool
from rcc.tools.event_writes import create_event, delete_event, delete_events, update_event, update_events
from rcc.tools.events import get_event, list_events, search_events

commands = typer.Typer()
events = typer.Typer(help="List, add, edit and delete events.")
commands.add_typer(events, name="events", rich_help_panel=PANEL)

_NAMED = "Its exact title, or its id."
_ON = {"on": Wording("Its day, if several events or occurrences have that title.", "WHEN")}
_LENGTH = {
    "duration_minutes": Wording(
        "How long it lasts: minutes, or a length such as 1h30m.", "N", "--minutes --duration -m"
    )
}
_ONE = _ON | {"id": Wording(_NAMED, "EVENT", complete=event_titles)}
_SEVERAL = _ON | {
    "id": Wording(f"{_NAMED} Several are one change.", "EVENT...", complete=event_titles, separate=True)
}
_TIMES = Wording(
    "2027-03-18, 18 March, tomorrow, fri 10:00-11:30 or 3pm. "
    "A day makes it all-day, and END is then its last day.",
    "START [END]",
    separate=True,
)


def _add(runtime: Runtime, arguments: dict[str, Any]) -> ToolResult:
    times = start_and_end(arguments["start"])
    if "end" in times and "end" in arguments:
        raise RccError("invalid_argument", "The end is given twice. Leave out --end.")
    return run_tool(runtime, create_event.name, arguments | times)


def _list_or_search(runtime: Runtime, arguments: dict[str, Any]) -> ToolResult:
    searching = arguments.keys() & {"text", "attendee", "search_notes"}
    return every_page(runtime, (search_events if searching else list_events).name, arguments)


add_command(
    events,
    "list",
    search_events,
    "List events. By default those of the next 7 days or, in a search, of a year each way.",
    ["events list", "events list this_month --calendar Work", "events list --search dentist"],
    show_events,
    words="window",
    ids=True,
    call=_list_or_search,
)
add_command(
    events,
    "show",
    get_event,
    "Show one event in full.",
    ["events show Lunch --on tomorrow"],
    show_item,
    words="id",
    wording=_ONE,
    call=partial(by_id_or_title, lambda runtime, arguments: run_tool(runtime, get_event.name, arguments)),
)
add_command(
    events,
    "add",
    create_event,
    "Add an event. With no end it lasts an hour, or the day.",
    [
        "events add Lunch tomorrow 12:30 --location Canteen",
        "events add Leave 2027-08-02 2027-08-13 --availability busy",
        "events add Sync 2027-03-08 10:00-10:30 --repeat weekly --alarm 5",
        "events add 'Code review' fri 3pm --minutes 45 --if-free",
    ],
    partial(show_write, "Added"),
    positional=["title"],
    words="start",
    wording=_LENGTH | {"start": _TIMES},
    call=_add,
)
add_command(
    events,
    "edit",
    update_event,
    "Change or move an event. A new start alone keeps its length.",
    [
        "events edit Lunch --on tomorrow --start 13:00 --clear location",
        "events edit Code review --on fri --shift -30m",
        "events edit Sync --on 2027-03-15 --scope this_and_future --alarm 10",
    ],
    partial(show_write, "Changed"),
    words="id",
    wording=_LENGTH | _SEVERAL,
    call=partial(by_id_or_title, partial(one_or_many, update_event, update_events)),
)
add_command(
    events,
    "delete",
    delete_event,
    "Delete events, or part of a series.",
    ["events delete Lunch --on tomorrow", "events delete Sync --on 2027-03-22 --scope this_occurrence"],
    partial(show_write, "Deleted"),
    words="id",
    wording=_SEVERAL,
    call=partial(by_id_or_title, partial(one_or_many, delete_event, delete_events)),
)
