"""Reads the JSON in which Claude Desktop and Claude Code list their MCP servers."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rcc import NAME
from rcc.errors import RccError
from rcc.setup.files import read_if_present

ServerEntry = dict[str, Any]  # command, args, env


def parse(data: bytes, path: Path, pairs: Callable[[list[tuple[str, Any]]], Any] = dict) -> dict[str, Any]:
    """Parse a config, or raise an error that names `path`. `pairs` is json's `object_pairs_hook`."""
    try:
        text = data.decode("utf-8-sig")
        config = json.loads(text, object_pairs_hook=pairs) if text.strip() else {}
        if not isinstance(config, dict):
            raise ValueError("it is not an object")
        if not isinstance(config.get("mcpServers") or {}, dict):
            raise ValueError("mcpServers is not an object")
    except UnicodeDecodeError:
        raise RccError(
            "invalid_argument", f"{path} is not UTF-8 text, so it was left alone.", fix="Save it as UTF-8."
        ) from None
    except (ValueError, RecursionError) as error:
        raise RccError(
            "invalid_argument",
            f"{path} does not parse ({error}), so it was left alone.",
            fix="Correct it, and try again.",
        ) from None
    return config


def entry_in(path: Path) -> ServerEntry | None:
    """Return rcc's entry in a config file, with an empty `env` if it has none."""
    entry = (parse(read_if_present(path), path).get("mcpServers") or {}).get(NAME)
    if not isinstance(entry, dict):
        return None
    return entry if isinstance(entry.get("env"), dict) else entry | {"env": {}}
