"""Reads an automation from a JSON or TOML file, for `rcc automations add`."""

import json
import sys
import tomllib
from collections import Counter
from datetime import time
from pathlib import Path
from typing import Any

from rcc.errors import RccError, quoted

MAX_BYTES = 100_000

_EXPECTED = "It must be plain UTF-8 text (not rich text), in JSON or TOML, with straight quotes."


def read_fields(path: Path) -> dict[str, Any]:
    """Return the fields in the file, unchecked. The path `-` is standard input."""
    try:
        with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise RccError("invalid_argument", f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise RccError("invalid_argument", f"{path} is larger than {MAX_BYTES:,} bytes, the limit.")
    try:
        text = data.decode("utf-8-sig")
        is_json = path.suffix.lower() == ".json" or text.lstrip().startswith("{")
        fields = json.loads(text, object_pairs_hook=_refuse_repeats) if is_json else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise RccError("invalid_argument", f"{path}: {error}. {_EXPECTED}") from None
    if not isinstance(fields, dict) or not fields:
        raise RccError("invalid_argument", f"{path} must hold one rule, with name, trigger and so on.")
    if isinstance(at := fields.get("at"), time):  # TOML reads an unquoted 08:00:00 as a time
        fields["at"] = at.isoformat()
    return fields


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a JSON object. Left to itself, `json` silently keeps the last of two values for a key."""
    if twice := [name for name, count in Counter(name for name, _ in pairs).items() if count > 1]:
        raise RccError("invalid_argument", f"{quoted(twice[0])} is given twice in the file. Remove one.")
    return dict(pairs)
