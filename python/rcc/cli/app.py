"""Puts the commands together, importing only the group that is asked for."""

import atexit
import gc
import sys
from importlib import import_module
from io import TextIOWrapper

from rcc import __version__
from rcc.errors import RccError

# Each module has a `commands` Typer with these names.
_GROUPS = {
    "agenda": ("agenda",),
    "free": ("free",),
    "events": ("events",),
    "reminders": ("reminders",),
    "history": ("undo", "history"),
    "briefing": ("briefing",),
    "automations": ("automations",),
    "setup": ("setup", "install"),
    "health": ("doctor", "status", "selftest"),
    "serve": ("serve", "call", "demo"),
}

# These always need the store, so its helper loads while Typer and pydantic do.
_EVERYDAY = frozenset({"agenda", "free", "briefing", "events", "reminders", "undo", "history"})


def run(arguments: list[str]) -> None:
    try:
        if arguments == ["serve"]:  # a client is waiting, and needs no parser
            from rcc.server.main import serve

            serve()
        elif arguments == ["--version"]:
            print(f"rcc {__version__}")
        else:
            _parse_and_run(arguments)
    except RccError as error:
        from rcc.cli.output import exit_with

        exit_with(error)
    except OSError as error:  # such as a full disk under redirected output
        sys.stdout = None  # or flushing it at exit fails again
        sys.exit(f"rcc: {error}")
    except KeyboardInterrupt:  # while importing; once a command runs, Typer does the same
        sys.exit(130)


def _parse_and_run(arguments: list[str]) -> None:
    gc.disable()  # imports make many objects and no garbage
    if arguments and arguments[0] in _EVERYDAY and "--help" not in arguments:
        from rcc.cli.runtime import command_runtime

        atexit.register(command_runtime().close)  # a usage error never reaches the command
    import typer

    app = typer.Typer(
        help="Calendar and Reminders for Claude, and for the command line.",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
    )
    app.callback()(lambda: None)
    wanted = [module for module, names in _GROUPS.items() if arguments and arguments[0] in names]
    for module in wanted or _GROUPS:
        app.add_typer(import_module(f"rcc.cli.{module}").commands)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a title may be in any script, and a terminal may not
    gc.freeze()
    gc.enable()
    app(arguments, prog_name="rcc")
