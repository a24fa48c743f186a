"""Defines `rcc today` and `rcc agenda`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import typer

from rcc.arguments import Name
from rcc.cli.day_view import show_agenda
from rcc.cli.options import Wording
from rcc.cli.phrases import Colors
from rcc.cli.terminal import piece, print_lines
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


class _AgendaCommandArgs(GetAgendaArgs):
    html: Name | None = None


def _read_or_save(runtime: Runtime, arguments: dict[str, Any]) -> ToolResult:
    """Read the whole agenda and, with `--html`, save it as a page."""
    if "html" not in arguments:
        return _whole_agenda(runtime, arguments)
    from rcc.tools.view import ShowAgendaArgs, view_reply
    from rcc.view.saving import save_page

    def read(ctx: Context) -> Reply:
        find_tool(get_agenda.name, ctx.config)
        return view_reply(ctx, ShowAgendaArgs.parse(arguments), whole=True)

    path = Path(os.path.expanduser(arguments.pop("html")))  # noqa: PTH111 - Path's raises on `~nobody`
    outcome = run(runtime, read)
    if not outcome.error:
        save_page(path, outcome.text())
    return outcome


def _show(envelope: dict[str, Any], colors: Colors, *, ids: bool) -> None:
    if "html" in envelope["asked"]:
        print_lines([[piece(f"Saved {envelope['asked']['html']}")]])
    else:
        show_agenda(envelope, colors, ids=ids)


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
    replace(get_agenda, arguments=_AgendaCommandArgs),
    "Show a day or a week, with clashes and free time.",
    [
        "agenda fri",
        "agenda next week",
        "agenda next_7_days --ids",
        "agenda --from 2027-03-18 --to 2027-03-19 --calendar Work",
        "agenda this_week --html week.html",
    ],
    _show,
    words="window",
    wording={"html": Wording("Save it as a web page, to open or print.", "FILE")},
    ids=True,
    call=_read_or_save,
    panel=PANEL,
)
