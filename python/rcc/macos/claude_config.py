"""The JSON that both Claude apps keep their MCP servers in."""

import json
from pathlib import Path
from typing import Any

from rcc import NAME
from rcc.errors import RccError
from rcc.macos.files import read_if_present

Entry = dict[str, Any]  # command, args, env


def parse(data: bytes, path: Path) -> dict[str, Any]:
    try:
        config = json.loads(data) if data.strip() else {}
        if not isinstance(config, dict):
            raise ValueError("it is not an object")
        if not isinstance(config.get("mcpServers") or {}, dict):
            raise ValueError("mcpServers is not an object")
    except (ValueError, RecursionError) as error:
        raise RccError(
            "invalid_argument",
            f"{path} does not parse ({error}), so it was left alone. Correct it, then run `rcc setup`.",
        ) from None
    return config


def entry_in(path: Path) -> Entry | None:
    """rcc's own entry, which always has an `env` here."""
    entry = (parse(read_if_present(path), path).get("mcpServers") or {}).get(NAME)
    if not isinstance(entry, dict):
        return None
    return entry if isinstance(entry.get("env"), dict) else entry | {"env": {}}
