"""Edits Claude Desktop's config file, and quits and reopens the app."""

import json
import os
from codecs import BOM_UTF8
from collections import Counter
from hashlib import sha256
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from rcc import NAME
from rcc.errors import quoted
from rcc.macos.osascript import run_script
from rcc.setup.claude_config import ServerEntry, parse
from rcc.setup.files import read_if_present, replace_file
from rcc.setup.programs import on_mac, retry_for, run

BUNDLE_IDENTIFIER = "com.anthropic.claudefordesktop"
QUIT_SECONDS = 20.0


def config_path() -> Path:
    folder = Path.home() / "Library" / "Application Support" if on_mac() else user_config_path()
    return folder / "Claude" / "claude_desktop_config.json"


def has_byte_order_mark() -> bool:
    """Return whether the config starts with a BOM, which makes Desktop load none of its servers."""
    return read_if_present(config_path()).startswith(BOM_UTF8)


def require_rewritable() -> None:
    """Raise unless the config can be parsed and written back without loss."""
    parse(read_if_present(config_path()), config_path(), _without_repeats)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a JSON object, refusing repeated keys.

    Pasting a second mcpServers block is a common slip, and writing the file back would drop the first.
    """
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f"one object has {quoted(key)} {count} times")
    return dict(pairs)


def save_entry(entry: ServerEntry | None) -> Path | None:
    """Set or remove rcc's entry and keep all else. Returns the backup's path, if there was a file."""
    path = config_path()
    before = read_if_present(path)
    config = parse(before, path, _without_repeats)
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
    """Ask Desktop to quit, as its menu would, and return whether it did."""
    _running(terminate=True)
    return not all(is_running() for _ in retry_for(QUIT_SECONDS))


def hosts_this_process() -> bool:
    """Return whether Desktop started this process. An app's shells inherit this variable from it."""
    return os.environ.get("__CFBundleIdentifier") == BUNDLE_IDENTIFIER  # noqa: SIM112


def reopen() -> None:
    run("/usr/bin/open", "-b", BUNDLE_IDENTIFIER)


def _running(*, terminate: bool) -> bool:
    script = Path(__file__).with_name("running_app.js")
    request = {"identifier": BUNDLE_IDENTIFIER, "terminate": terminate}
    return bool(run_script(script, request, app="Claude", seconds=10, writes=False))
