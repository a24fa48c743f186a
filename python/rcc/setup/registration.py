"""How Claude and launchd are told to start rcc, and whether what they hold says so."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rcc.errors import RccError
from rcc.settings import Settings
from rcc.setup import claude_code, claude_desktop, launchd
from rcc.setup.claude_config import Entry, entry_in
from rcc.setup.package import launcher
from rcc.setup.programs import on_mac

DESKTOP, CODE, AGENT = "Claude Desktop", "Claude Code", "LaunchAgent"

_PLACES = ("RCC_HOME", "RCC_CALENDARS", "RCC_HELPER")


def environment(settings: Settings) -> dict[str, str]:
    """Neither Claude nor launchd passes on a shell's variables."""
    paths = (settings.home, settings.named_folder, settings.named_helper)
    return {name: str(path) for name, path in zip(_PLACES, paths, strict=True) if path}


def server_entry(settings: Settings, present: Entry | None) -> Entry:
    """What the user added to the present entry stays."""
    present = present or {"env": {}}
    theirs = {name: value for name, value in present["env"].items() if name not in _PLACES}
    return present | {"command": str(launcher()), "args": ["serve"], "env": theirs | environment(settings)}


def agent_log(settings: Settings) -> Path:
    return settings.home / "logs" / "launchd.log"


def agent_definition(settings: Settings) -> dict[str, Any]:
    return launchd.definition(_tick(), environment(settings), agent_log(settings))


def cron_line(settings: Settings) -> str:
    variables = [f"{name}={shlex.quote(value)}" for name, value in environment(settings).items()]
    return " ".join(["*/15 * * * *", *variables, shlex.join(_tick())]).replace("%", r"\%")


def made_by_setup(settings: Settings, variables: Mapping[str, Any]) -> bool:
    """Setup always names the home, which also tells this rcc's registrations from another's."""
    return variables.get("RCC_HOME") == str(settings.home)


def other_places(settings: Settings, variables: Mapping[str, Any]) -> dict[str, str]:
    """Where a registration points that this shell neither agrees with nor mentions."""
    here = environment(settings)
    return {
        name: str(variables[name])
        for name in _PLACES
        if variables.get(name) and variables[name] != here.get(name) and name not in settings.environ
    }


def command_with(places: Mapping[str, str], command: str) -> str:
    return " ".join([*(f"{name}={shlex.quote(value)}" for name, value in places.items()), "rcc", command])


def refuse_silent_move(settings: Settings) -> None:
    """Another home would drop hidden calendars and `read_only`; another store would misplace writes."""
    for owner, variables in _registered_variables():
        if places := other_places(settings, variables):
            raise RccError(
                "conflict",
                f"{owner} runs rcc with {' and '.join(places)} set, and this shell does not, so nothing was "
                f"changed. To keep that, run `{command_with(places, 'setup')}`; to go back to the default, "
                f"`{command_with(dict.fromkeys(places, ''), 'setup')}`.",
            )


def _registered_variables() -> Iterator[tuple[str, Mapping[str, Any]]]:
    for owner, path in ((DESKTOP, claude_desktop.config_path()), (CODE, claude_code.config_path())):
        with suppress(RccError, OSError):  # its own step reports that
            if entry := entry_in(path):
                yield owner, entry["env"]
    if on_mac():
        yield f"The {AGENT}", launchd.saved_definition().get("EnvironmentVariables", {})


def _tick() -> list[str]:
    return [str(launcher()), "automations", "run"]
