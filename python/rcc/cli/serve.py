"""Defines `rcc serve`, `rcc call` and `rcc demo`."""

import json
import sys
from typing import Annotated

import typer

from rcc.cli.output import report
from rcc.errors import RccError

commands = typer.Typer()

MAX_ARGUMENT_BYTES = 16 * 1024 * 1024


@commands.command(rich_help_panel="For programs")
def serve() -> None:
    """Run the MCP server on stdin and stdout."""
    from rcc.server.main import serve

    serve()


@commands.command(
    rich_help_panel="For programs", epilog="""Example:\nrcc call list_events '{"window": "today"}'"""
)
def call(
    tool: Annotated[str, typer.Argument(help="The tool's name.")],
    arguments: Annotated[
        str, typer.Argument(metavar="JSON", help="A JSON object, or - to read it from stdin.")
    ] = "{}",
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = True,
) -> None:
    """Call one MCP tool and print its reply as JSON."""
    from rcc.cli.runtime import terminal_runtime

    with terminal_runtime() as runtime:
        from rcc.tools.dispatch import failure, run_tool

        try:
            outcome = run_tool(runtime, tool, _json_object(arguments))
        except RccError as error:
            outcome = failure(error)
    report(outcome, as_json)


def _json_object(argument: str) -> object:
    text = sys.stdin.buffer.read(MAX_ARGUMENT_BYTES + 1) if argument == "-" else argument
    try:
        if len(text) > MAX_ARGUMENT_BYTES:
            raise ValueError(f"it is larger than {MAX_ARGUMENT_BYTES >> 20} MB")
        if not isinstance(given := json.loads(text), dict):
            raise ValueError("it is another kind of value")
    except (ValueError, RecursionError, MemoryError) as error:
        reason = str(error) or "it does not fit in memory"
        raise RccError("invalid_argument", f"The arguments must be one JSON object: {reason}.") from None
    return given


@commands.command(rich_help_panel="Setting up")
def demo() -> None:
    """Watch a real MCP client and server work on sample calendars. Yours are not touched."""
    from rcc.cli.demo import run_demo

    run_demo()
