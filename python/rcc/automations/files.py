"""A rule in a JSON or TOML file."""

import json
import re
import sys
import tomllib
from collections import Counter
from datetime import time
from pathlib import Path
from typing import Any

from rcc.errors import RccError, quoted

MAX_BYTES = 100_000


def read_rule(path: Path) -> dict[str, Any]:
    """Its fields, not yet checked. `-` is standard input."""
    try:
        with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES:,} bytes")
        text = data.decode("utf-8-sig")
        is_json = path.suffix.lower() == ".json" or text.lstrip().startswith("{")
        fields = json.loads(text, object_pairs_hook=_once_each) if is_json else tomllib.loads(text)
        if not isinstance(fields, dict) or not fields:
            raise ValueError("it must hold one rule, as a flat object with name, trigger and so on")
    except OSError as error:
        raise RccError("invalid_argument", f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise RccError("invalid_argument", f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (json.JSONDecodeError, tomllib.TOMLDecodeError) as error:
        raise RccError("invalid_argument", f"{path}: {error}. {_advice(text, str(error))}") from None
    except (ValueError, RecursionError) as error:
        raise RccError("invalid_argument", f"{path}: {error}. Correct the file.") from None
    if isinstance(at := fields.get("at"), time):  # TOML's own `at = 08:00:00`
        fields["at"] = at.isoformat()
    return fields


def _advice(text: str, complaint: str) -> str:
    """The parsers give a line's number alone, and TextEdit's habits cannot be seen in TextEdit."""
    if text.startswith("{\\rtf"):
        return "It is rich text. In TextEdit, choose Format > Make Plain Text, and save it again."
    number = re.search(r"line (\d+)", complaint)
    line = text.split("\n")[int(number[1]) - 1].strip() if number else ""
    if re.search("[“”‘’„]", line):
        return f'{quoted(line)} has curly quotes. Use straight ones: ".'
    where = f"Correct {quoted(line)}" if line else "Correct the file"
    return f'{where}. Text and times go in quotes, as in "08:00"; true and false are in lower case.'


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if twice := [name for name, count in Counter(name for name, _ in pairs).items() if count > 1]:
        raise ValueError(f"{quoted(twice[0])} is given twice")
    return dict(pairs)
