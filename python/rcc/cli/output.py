"""Prints replies and errors safely, and maps error codes to exit codes."""

import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from rcc.errors import Code, RccError

if TYPE_CHECKING:
    from rcc.tools.dispatch import ToolResult

ShowEnvelope = Callable[[dict[str, Any]], None]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the reply as JSON, as MCP clients get it.")]

EXIT_CODES: dict[Code, int] = {
    "internal": 1,
    "invalid_argument": 2,
    "invalid_datetime": 2,
    "not_found": 3,
    "ambiguous_target": 4,
    "conflict": 5,
    "cursor_stale": 5,
    "read_only": 6,
    "unsupported": 6,
    "permission_denied": 7,
    "permission_not_determined": 7,
    "permission_restricted": 7,
    "helper_unavailable": 8,
    "timeout": 9,
    "outcome_unknown": 10,
}

# Controls, line separators, and the marks that reverse the direction of what follows.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def safe(text: object) -> str:
    """Return text as one line, without characters that could control a terminal."""
    return _UNSAFE.sub(lambda match: " " if match[0].isspace() else "\ufffd", str(text))


def print_json(text: str) -> None:
    """Print JSON, escaping the unsafe characters that JSON itself allows unescaped."""
    sys.stdout.buffer.write(_UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode() + b"\n")
    sys.stdout.buffer.flush()


def exit_with(error: RccError) -> NoReturn:
    _print_error(error.as_dict())
    sys.exit(EXIT_CODES[error.code])


def report(outcome: "ToolResult", as_json: bool, show: ShowEnvelope | None = None) -> None:
    """Print a result as JSON, or by `show` with its warnings on stderr. Exits if it is a failure."""
    envelope = outcome.envelope
    if as_json or show is None:
        print_json(outcome.text())
    else:
        if "data" in envelope:
            show(envelope)
        for warning in envelope.get("warnings", ()):
            print(f"Note: {safe(warning['message'])}", file=sys.stderr)
        if outcome.error:
            _print_error(envelope["error"])
    if outcome.error:
        sys.exit(EXIT_CODES[outcome.error])


def _print_error(error: dict[str, Any]) -> None:
    print(f"rcc: {safe(error['message'])}", file=sys.stderr)
    for candidate in error.get("candidates", ()):
        about = map(candidate.get, ("title", "source", "calendar", "list", "start", "due"))
        line = "  ".join([candidate["id"], *filter(None, about)])
        print(f"  {safe(line)}", file=sys.stderr)
