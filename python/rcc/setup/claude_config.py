"""The JSON that both Claude apps keep their MCP servers in."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rcc import NAME
from rcc.errors import RccError
from rcc.setup.files import read_if_present

Entry = dict[str, Any]  # command, args, env


def parse(data: bytes, path: Path, pairs: Callable[[list[tuple[str, Any]]], Any] = dict) -> dict[str, Any]:
    try:
        text = data.decode("utf-8-sig")
        config = json.loads(text, object_pairs_hook=pairs) if text.strip() else {}
        if not isinstance(config, dict):
            raise ValueError("it is not an object")
        if not isinstance(config.get("mcpServers") or {}, dict):
            raise ValueError("mcpServers is not an object")
    except UnicodeDecodeError:
        raise RccError(
            "invalid_argument", f"{path} is not UTF-8 text, so it was left alone. Save it as UTF-8."
        ) from None
    except (ValueError, RecursionError) as error:
        raise RccError(
            "invalid_argument",
            f"{path} does not parse ({error}), so it was left alone. Correct it, and try again.",
        ) from None
    return config


def entry_in(path: Path) -> Entry | None:
    """rcc's own entry, which always has an `env` here."""
    entry = (parse(read_if_present(path), path).get("mcpServers") or {}).get(NAME)
    if not isinstance(entry, dict):
        return None
    return entry if isinstance(entry.get("env"), dict) else entry | {"env": {}}
