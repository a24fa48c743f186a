"""`rcc setup` and `rcc install`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rcc.cli.findings import perform, person_at_terminal
from rcc.cli.output import JsonOption
from rcc.errors import RccError

if TYPE_CHECKING:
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

    def steps() -> Iterator["Finding"]:
        if sum([remove_dev, verify, uninstall, bool(dev or enable or disable)]) > 1:
            raise _misuse("--remove-dev, --verify and --uninstall each stand alone")
        if (keep_state or purge_state or remove_binary) and not uninstall:
            raise _misuse("--keep-state, --purge-state and --remove-binary go with --uninstall")
        if keep_state and purge_state:
            raise _misuse("--keep-state and --purge-state contradict each other")
        if uninstall:
            return _uninstall(purge_state, remove_binary)
        if verify:
            return _verify()
        return _remove_dev() if remove_dev else _set_up(dev, enable or [], disable or [])

    ready = 'Ready. Ask Claude: "What is on my calendar tomorrow?"'
    perform(steps, as_json, "" if uninstall or remove_dev else ready)


def _misuse(rule: str) -> RccError:
    return RccError("invalid_argument", f"{rule}. Nothing was changed.")


def _set_up(dev: bool, enable: list[str], disable: list[str]) -> Iterator["Finding"]:
    from functools import partial

    from rcc.health.doctor import faults_after_setup
    from rcc.setup.dev import create_dev
    from rcc.setup.findings import attempt
    from rcc.setup.package import launcher
    from rcc.setup.registration import refuse_silent_move
    from rcc.setup.steps import set_up
    from rcc.setup.toolsets import switch_toolsets
    from rcc.store.context import Context, Runtime
    from rcc.tools.health import call_tool

    with Runtime("selftest") as runtime:
        # Each of these three refuses before anything has changed.
        launcher()
        runtime.settings.config()
        refuse_silent_move(runtime.settings)
        if enable or disable:
            yield switch_toolsets(runtime.settings, enable, disable)
        finished = True
        for finding in set_up(runtime, person_at_terminal()):
            finished &= finding.status != "fail"
            yield finding
        if finished:
            yield from faults_after_setup(Context(runtime))
        if dev:
            yield from attempt("self-test", lambda: create_dev(Context(runtime), partial(call_tool, runtime)))


def _remove_dev() -> Iterator["Finding"]:
    from rcc.setup.dev import remove_dev
    from rcc.store.context import Context, Runtime

    with Runtime("selftest") as runtime:
        yield from remove_dev(Context(runtime))


def _verify() -> Iterator["Finding"]:
    from rcc.health.doctor import verify
    from rcc.store.context import Context, Runtime

    with Runtime("cli") as runtime:
        yield from verify(Context(runtime))


def _uninstall(purge_state: bool, remove_binary: bool) -> Iterator["Finding"]:
    from rcc.settings import Settings
    from rcc.setup.uninstall import uninstall

    return uninstall(Settings(), person_at_terminal(), purge_state=purge_state, binary=remove_binary)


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

    def steps() -> Iterator["Finding"]:
        from rcc.settings import Settings
        from rcc.setup.install import Wishes, install_and_link

        return install_and_link(Settings(), Wishes(bundle, identity, force), link, person_at_terminal().tell)

    perform(steps, as_json)
