"""Defines `rcc doctor`, `rcc status` and `rcc selftest`."""

import time
from typing import Annotated, Any

import typer

from rcc.cli.findings import conclude, refuse_sudo, show_checks, show_finding
from rcc.cli.output import JsonOption, ShowEnvelope
from rcc.cli.runtime import terminal_runtime
from rcc.cli.terminal import safe
from rcc.errors import RccError
from rcc.tools.dispatch import run_tool

commands = typer.Typer()

SELFTEST_SECONDS = 600  # no client is waiting


@commands.command(rich_help_panel="Setting up")
def doctor(
    notify: Annotated[bool, typer.Option("--notify", help="Also send a test notification.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Check everything that rcc needs, and give the fix for each fault. It never prompts."""
    if notify:
        from rcc.macos.notifications import notify as send

        try:
            send("rcc", "Notifications work.")
        except RccError as error:  # the report is still wanted
            typer.echo(f"No notification was sent. {safe(error.message)}", err=True)
    _call("get_system_status", {}, as_json, show_checks)


@commands.command(rich_help_panel="Setting up")
def status(as_json: JsonOption = False) -> None:
    """The doctor's verdict in a line, with only what needs attention."""
    _call("get_system_status", {}, as_json, _show_faults)


@commands.command(rich_help_panel="Setting up")
def selftest(
    context: Annotated[
        str, typer.Option(metavar="NAME", help="A label for the report: what started this run.")
    ] = "terminal",
    as_json: JsonOption = False,
) -> None:
    """Test real reads and writes, only in the calendar and list made by `rcc setup --dev`."""
    deadline = time.monotonic() + SELFTEST_SECONDS
    _call("run_platform_selftest", {"context": context}, as_json, show_checks, deadline=deadline)


def _call(tool: str, arguments: dict[str, Any], as_json: bool, show: ShowEnvelope, **options: Any) -> None:
    refuse_sudo()
    with terminal_runtime() as runtime:
        outcome = run_tool(runtime, tool, arguments, **options)
    conclude(outcome, as_json, show)


def _show_faults(envelope: dict[str, Any]) -> None:
    data = envelope["data"]
    typer.echo(f"rcc {data['version']} {'works' if data['ok'] else 'needs attention'}.")
    for check in data["checks"]:
        if check["status"] in ("warn", "fail"):
            show_finding(**check)
