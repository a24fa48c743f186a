"""Registers rcc with Claude Code. Its config is read directly, but changed only through `claude mcp`."""

import os
import shutil
from pathlib import Path

from rcc import NAME
from rcc.errors import RccError
from rcc.setup.claude_config import ServerEntry, entry_in, parse
from rcc.setup.files import read_if_present
from rcc.setup.programs import failure_reason, run

PLUGIN = f"rcc@{NAME}"


def find_claude() -> str | None:
    """Find the `claude` command on PATH or where its installers put it, which a server's PATH lacks."""
    folders = [*os.get_exec_path(), Path.home() / ".local" / "bin", Path.home() / ".claude" / "local"]
    return shutil.which("claude", path=os.pathsep.join(map(str, folders)))


def config_path() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"


def has_plugin() -> bool:
    """Return whether rcc's plugin is enabled. It starts the server itself, and so needs no entry."""
    path = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "settings.json"
    plugins = parse(read_if_present(path), path).get("enabledPlugins")
    return isinstance(plugins, dict) and bool(plugins.get(PLUGIN))


def save_entry(claude: str, entry: ServerEntry | None) -> None:
    """Set or remove rcc's entry, for all of the user's projects."""
    if entry_in(config_path()) is not None:
        _mcp(claude, "remove", "--scope", "user", NAME)
    if entry is not None:
        variables = [part for name, value in entry["env"].items() for part in ("--env", f"{name}={value}")]
        # --env takes any number of values, so another option must come between it and the name.
        options = [*variables, "--transport", "stdio", "--scope", "user"]
        _mcp(claude, "add", *options, NAME, "--", entry["command"], *entry["args"])


def _mcp(claude: str, *arguments: str) -> None:
    finished = run(claude, "mcp", *arguments, seconds=60)
    if finished.returncode:
        raise RccError(
            "unsupported",
            f"`claude mcp {arguments[0]}` failed: {failure_reason(finished)}.",
            fix="Run `claude doctor`.",
        )
