"""Claude Desktop: its config file, and the running app."""

import json
import time
from hashlib import sha256
from pathlib import Path

from platformdirs import user_config_path

from rcc import NAME
from rcc.macos.claude_config import Entry, parse
from rcc.macos.files import read_if_present, replace_file
from rcc.macos.osascript import run_script
from rcc.macos.programs import on_mac, run

BUNDLE_IDENTIFIER = "com.anthropic.claudefordesktop"
QUIT_SECONDS = 20.0


def config_path() -> Path:
    folder = Path.home() / "Library" / "Application Support" if on_mac() else user_config_path()
    return folder / "Claude" / "claude_desktop_config.json"


def save_entry(entry: Entry | None) -> Path | None:
    """Set or remove rcc's entry and keep all else. Gives the backup, if there was a file to copy."""
    path = config_path()
    before = read_if_present(path)
    config = parse(before, path)
    servers = config["mcpServers"] = config.get("mcpServers") or {}
    if entry is None:
        servers.pop(NAME, None)
    else:
        servers[NAME] = entry
    backup = None
    if before:  # named by its content, so that no backup ever replaces a different one
        backup = path.with_name(f"{path.name}.rcc-{sha256(before).hexdigest()[:8]}.bak")
        replace_file(backup, before)
    text = json.dumps(config, indent=2, ensure_ascii=False) + "\n"
    replace_file(path, text.encode(errors="backslashreplace"))
    return backup


def is_running() -> bool:
    return _running(terminate=False)


def quit_and_wait() -> bool:
    """Ask it to quit, as its menu would. False if it stays."""
    deadline = time.monotonic() + QUIT_SECONDS
    _running(terminate=True)
    while is_running():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.25)
    return True


def reopen() -> None:
    run("/usr/bin/open", "-b", BUNDLE_IDENTIFIER)


def _running(*, terminate: bool) -> bool:
    script = Path(__file__).with_name("running_app.js")
    request = {"identifier": BUNDLE_IDENTIFIER, "terminate": terminate}
    return bool(run_script(script, request, app="Claude", seconds=10, writes=False))
