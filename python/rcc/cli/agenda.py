"""Defines `rcc today` and `rcc agenda`."""

from typing import Any

import typer

from rcc.cli.day_view import show_agenda
from rcc.cli.tool_commands import PANEL, add_command
from rcc.store.context import Context, Runtime
from rcc.tools.catalog import find_tool
from rcc.tools.declaration import Reply
from rcc.tools.dispatch import ToolResult, run
from rcc.tools.planning import GetAgendaArgs, agenda_reply, get_agenda

commands = typer.Typer()


def _whole_agenda(runtime: Runtime, arguments: dict[str, Any]) -> ToolResult:
    """Run `get_agenda` without the size limit that a reply to a model has."""

    def read(ctx: Context) -> Reply:
        find_tool(get_agenda.name, ctx.config)
        return agenda_reply(ctx, GetAgendaArgs.parse(arguments), whole=True)

    return run(runtime, read)


add_command(
    commands,
    "today",
    get_agenda,
    "Show today, and what is overdue.",
    ["today", "today --calendar Work"],
    show_agenda,
    without=["window", "from", "to"],
    ids=True,
    call=_whole_agenda,
    panel=PANEL,
)
add_command(
    commands,
    "agenda",
    get_agenda,
    "Show a day or a week, with clashes and free time.",
    [
        "agenda fri",
        "agenda next week",
        "agenda next_7_days --ids",
        "agenda --from 2027-03-18 --to 2027-03-19 --calendar Work",
    ],
    show_agenda,
    words="window",
    ids=True,
    call=_whole_agenda,
    panel=PANEL,
)
