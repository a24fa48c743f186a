"""Puts the commands together, importing only the group that is asked for."""

import atexit
import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout, suppress
from io import StringIO, TextIOWrapper
from types import ModuleType

from rcc import __version__
from rcc.errors import RccError

# These commands always need the store, so the helper is started before the slow imports.
_EVERYDAY = frozenset(
    {
        "today",
        "agenda",
        "free",
        "schedule",
        "search",
        "events",
        "reminders",
        "calendars",
        "lists",
        "duplicates",
        "undo",
        "history",
        "import",
        "export",
        "changes",
        "briefing",
    }
)
_COMPLETING = "_RCC_COMPLETE"  # set by a shell that asks for completions, with no arguments

_EPILOG = """Examples:
rcc agenda tomorrow
rcc events add Lunch fri 12:30 --location Canteen
rcc reminders add Call the bank --due tomorrow 9:30
rcc events add --help
rcc --version"""


def run(arguments: list[str]) -> None:
    """Run a command line, and exit with the code for its error if it fails."""
    try:
        if arguments == ["serve"]:  # a client is waiting, and needs no parser
            from rcc.server.main import serve

            serve()
        elif arguments == ["--version"]:
            print(f"rcc {__version__}")
        elif arguments[:1] == ["help"]:
            _parse_and_run([*arguments[1:], "--help"])
        else:
            _parse_and_run(arguments if arguments or _COMPLETING in os.environ else ["today"])
    except RccError as error:
        from rcc.cli.output import exit_with

        exit_with(error)
    except OSError as error:  # such as a full disk under redirected output
        sys.stdout = None  # otherwise flushing it at exit fails again
        sys.exit(f"rcc: {error}")
    except KeyboardInterrupt:  # while importing; once a command runs, Typer does the same
        sys.exit(130)


def _parse_and_run(arguments: list[str]) -> None:
    gc.disable()  # imports make many objects and no garbage
    command = arguments[0] if arguments else None
    if command in _EVERYDAY and {"-h", "--help"}.isdisjoint(arguments):
        from rcc.cli.runtime import command_runtime

        atexit.register(command_runtime().close)  # a usage error never reaches the command
    import typer

    from rcc.cli.help import HELP_FLAGS, Group, use_plain_help

    app = typer.Typer(
        cls=Group,
        help="Calendar and Reminders for Claude, and for the command line. With no command it shows today.",
        epilog=_EPILOG,
        context_settings={"help_option_names": HELP_FLAGS, "max_content_width": 100},
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    app.callback()(lambda: None)  # otherwise Typer takes a lone command for the whole program
    # Help, completion and a misspelt command need every group.
    for group in list(_import_groups(command)) or _import_groups(None):
        app.add_typer(group.commands)
    use_plain_help(app)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # the terminal's encoding may lack a title's characters
    gc.freeze()
    gc.enable()
    if os.environ.get(_COMPLETING) == "complete_bash":
        _complete_for_bash(lambda: app([], prog_name="rcc"))
    else:
        app(arguments, prog_name="rcc")


def _complete_for_bash(print_offers: Callable[[], object]) -> None:
    from rcc.cli.completion import quoted_for_bash

    with redirect_stdout(StringIO()) as offers, suppress(SystemExit):
        print_offers()
    print(quoted_for_bash(offers.getvalue()), end="")


def _import_groups(command: str | None) -> Iterator[ModuleType]:
    """Import the module that defines `command`, or all of them for None. Each has a `commands` Typer."""
    if command in (None, "today", "agenda"):
        from rcc.cli import agenda

        yield agenda
    if command in (None, "free"):
        from rcc.cli import free

        yield free
    if command in (None, "schedule"):
        from rcc.cli import schedule

        yield schedule
    if command in (None, "search"):
        from rcc.cli import search

        yield search
    if command in (None, "events"):
        from rcc.cli import events

        yield events
    if command in (None, "reminders"):
        from rcc.cli import reminders

        yield reminders
    if command in (None, "calendars", "lists"):
        from rcc.cli import calendars

        yield calendars
    if command in (None, "changes"):
        from rcc.cli import changes

        yield changes
    if command in (None, "import", "export"):
        from rcc.cli import transfer

        yield transfer
    if command in (None, "duplicates"):
        from rcc.cli import duplicates

        yield duplicates
    if command in (None, "undo", "history"):
        from rcc.cli import history

        yield history
    if command in (None, "briefing"):
        from rcc.cli import briefing

        yield briefing
    if command in (None, "automations"):
        from rcc.cli import automations

        yield automations
    if command in (None, "setup", "install"):
        from rcc.cli import setup

        yield setup
    if command in (None, "doctor", "status", "selftest"):
        from rcc.cli import health

        yield health
    if command in (None, "serve", "call", "demo"):
        from rcc.cli import serve

        yield serve
