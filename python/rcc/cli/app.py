"""Puts the commands together, importing only the group that is asked for."""

from importlib import import_module

from rcc import __version__
from rcc.errors import RccError

# Each module has a `commands` Typer with these names.
_GROUPS = {
    "serve": ("serve", "call", "demo"),
}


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


def _parse_and_run(arguments: list[str]) -> None:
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
    app(arguments, prog_name="rcc")
