"""Works out how Claude and launchd should start rcc, and compares that with what they have saved."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rcc.errors import RccError
from rcc.settings import Settings
from rcc.setup import claude_code, claude_desktop, launchd
from rcc.setup.claude_config import ServerEntry, entry_in
from rcc.setup.package import launcher
from rcc.setup.programs import on_mac

DESKTOP, CODE, AGENT = "Claude Desktop", "Claude Code", "LaunchAgent"

_PATH_VARIABLES = ("RCC_HOME", "RCC_CALENDARS", "RCC_HELPER")


def environment(settings: Settings) -> dict[str, str]:
    """Return the variables to register, since neither Claude nor launchd passes on a shell's."""
    paths = (settings.home, settings.named_folder, settings.named_helper)
    return {name: str(path) for name, path in zip(_PATH_VARIABLES, paths, strict=True) if path}


def server_entry(settings: Settings, present: ServerEntry | None) -> ServerEntry:
    """Return the MCP server entry for rcc, keeping whatever the user added to the `present` one."""
    present = present or {"env": {}}
    theirs = {name: value for name, value in present["env"].items() if name not in _PATH_VARIABLES}
    return present | {"command": str(launcher()), "args": ["serve"], "env": theirs | environment(settings)}


def agent_log(settings: Settings) -> Path:
    return settings.home / "logs" / "launchd.log"


def agent_definition(settings: Settings) -> dict[str, Any]:
    return launchd.definition(_automations_command(), environment(settings), agent_log(settings))


def cron_line(settings: Settings) -> str:
    variables = [f"{name}={shlex.quote(value)}" for name, value in environment(settings).items()]
    return " ".join(["*/15 * * * *", *variables, shlex.join(_automations_command())]).replace("%", r"\%")


def made_by_setup(settings: Settings, variables: Mapping[str, Any]) -> bool:
    """Return whether setup made a registration for this home. Setup always sets RCC_HOME in one."""
    return variables.get("RCC_HOME") == str(settings.home)


def runs_a_namesake(entry: ServerEntry) -> bool:
    """Return whether an entry that setup did not make starts some other installed program called rcc."""
    command = Path(str(entry.get("command")))
    if "RCC_HOME" in entry["env"] or command.name != "rcc" or not command.is_absolute():
        return False
    return command.is_file() and not command.samefile(launcher())


def differing_variables(settings: Settings, variables: Mapping[str, Any]) -> dict[str, str]:
    """Return the paths that a registration sets, and that this shell leaves at another default."""
    here = environment(settings)
    return {
        name: str(variables[name])
        for name in _PATH_VARIABLES
        if variables.get(name) and variables[name] != here.get(name) and name not in settings.environ
    }


def command_with(variables: Mapping[str, str], command: str) -> str:
    """Return the shell line that runs an rcc command with these variables."""
    return " ".join([*(f"{name}={shlex.quote(value)}" for name, value in variables.items()), "rcc", command])


def refuse_silent_move(settings: Settings) -> None:
    """Raise if setup would drop a registered path only because this shell does not set it.

    Another home would lose hidden calendars and `read_only`, and another store would misplace writes.
    """
    for owner, variables in _registered_variables():
        if differing := differing_variables(settings, variables):
            raise RccError(
                "conflict",
                f"{owner} runs rcc with {' and '.join(differing)} set, and this shell does not, "
                f"so nothing was changed. To keep that, run `{command_with(differing, 'setup')}`; "
                f"to go back to the default, `{command_with(dict.fromkeys(differing, ''), 'setup')}`.",
            )


def _registered_variables() -> Iterator[tuple[str, Mapping[str, Any]]]:
    for owner, path in ((DESKTOP, claude_desktop.config_path()), (CODE, claude_code.config_path())):
        with suppress(RccError, OSError):  # its own step reports that
            if entry := entry_in(path):
                yield owner, entry["env"]
    if on_mac():
        yield f"The {AGENT}", launchd.saved_definition().get("EnvironmentVariables", {})


def _automations_command() -> list[str]:
    return [str(launcher()), "automations", "run"]
