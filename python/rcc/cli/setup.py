"""Defines `rcc setup` and `rcc install`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from rcc.cli.findings import perform, user_terminal
from rcc.cli.output import JsonOption
from rcc.errors import RccError
from rcc.settings import Settings
from rcc.setup.findings import Finding

commands = typer.Typer()


def _flag(name: str, text: str) -> Any:
    return typer.Option(name, help=text)


def _toolsets(name: str, text: str) -> Any:
    return typer.Option(name, metavar="TOOLSET", help=text)


@commands.command(rich_help_panel="Setting up")
def setup(
    dev: Annotated[bool, _flag("--dev", "Also make the self-test's calendar and list.")] = False,
    remove_dev: Annotated[bool, _flag("--remove-dev", "Only remove those two, if empty.")] = False,
    verify: Annotated[bool, _flag("--verify", "Only check, starting rcc as Claude would.")] = False,
    enable: Annotated[
        list[str] | None, _toolsets("--enable", "Switch on notes, messages, fantastical or another.")
    ] = None,
    disable: Annotated[list[str] | None, _toolsets("--disable", "Switch a toolset off.")] = None,
    uninstall: Annotated[bool, _flag("--uninstall", "Leave Claude and launchd. Calendars stay.")] = False,
    keep_state: Annotated[bool, _flag("--keep-state", "Keep settings, rules and history (default).")] = False,
    purge_state: Annotated[bool, _flag("--purge-state", "Delete settings, rules and history too.")] = False,
    remove_binary: Annotated[bool, _flag("--remove-binary", "Delete the helper too.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Install the helper, ask for access, and register with Claude and launchd. Safe to repeat."""

    def steps() -> Iterator[Finding]:
        from rcc.cli import setup_modes
        from rcc.setup.uninstall import uninstall as remove

        if sum([remove_dev, verify, uninstall, bool(dev or enable or disable)]) > 1:
            raise _misuse("--remove-dev, --verify and --uninstall each stand alone")
        if (keep_state or purge_state or remove_binary) and not uninstall:
            raise _misuse("--keep-state, --purge-state and --remove-binary go with --uninstall")
        if keep_state and purge_state:
            raise _misuse("--keep-state and --purge-state contradict each other")
        if uninstall:
            return remove(Settings(), user_terminal(), purge_state=purge_state, binary=remove_binary)
        if verify:
            return setup_modes.verify()
        if remove_dev:
            return setup_modes.remove_dev()
        return setup_modes.set_up(user_terminal(), dev, enable or [], disable or [])

    ready = 'Ready. Ask Claude: "What is on my calendar tomorrow?"'
    perform(steps, as_json, "" if uninstall or remove_dev else ready)


def _misuse(rule: str) -> RccError:
    return RccError("invalid_argument", f"{rule}. Nothing was changed.")


@commands.command(rich_help_panel="Setting up")
def install(
    link: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also link the rcc command into this folder.")
    ] = None,
    bundle: Annotated[
        bool | None,
        typer.Option(help="Wrap the helper in an app, for a Mac that shows no prompt. Updates keep this."),
    ] = None,
    identity: Annotated[
        str | None, typer.Option(metavar="NAME", help="Sign with this Keychain identity, or - for ad hoc.")
    ] = None,
    force: Annotated[
        bool, _flag("--force", "Install again, even over a newer helper or another signer's.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Install or update the helper alone. `rcc setup` does this too."""

    def steps() -> Iterator[Finding]:
        from rcc.setup.install import InstallOptions, install, link_command

        yield from install(Settings(), InstallOptions(bundle, identity, force), user_terminal().tell)
        if link:
            yield link_command(Settings(), link)

    perform(steps, as_json)
