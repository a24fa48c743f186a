"""Prints replies and errors safely, and maps error codes to exit codes."""

import re
import sys
import textwrap
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from rcc.cli.messages import Spellings, reword, reword_all
from rcc.cli.phrases import aside, day_and_time
from rcc.cli.terminal import UNSAFE, Line, columns, piece, safe, screen_width
from rcc.errors import Code, RccError, quoted

if TYPE_CHECKING:
    from rcc.tools.dispatch import ToolResult

ShowEnvelope = Callable[[dict[str, Any]], None]
FOR_SCRIPTS = "In a script"
JsonOption = Annotated[
    bool, typer.Option("--json", help="Print JSON, as MCP clients get it.", rich_help_panel=FOR_SCRIPTS)
]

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


def print_json(text: str) -> None:
    """Print JSON, escaping the unsafe characters that JSON itself allows unescaped."""
    sys.stdout.buffer.write(UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode() + b"\n")
    sys.stdout.buffer.flush()


def exit_with(error: RccError) -> NoReturn:
    _print_error(error.as_dict() | {"message": reword(error.message, {})})
    sys.exit(EXIT_CODES[error.code])


def report(
    outcome: "ToolResult", as_json: bool, show: ShowEnvelope | None = None, spellings: Spellings | None = None
) -> None:
    """Print a result as JSON, or by `show` with its warnings on stderr. Exits if it is a failure."""
    if as_json or show is None:
        print_json(outcome.text())
    else:
        envelope = reword_all(outcome.envelope, spellings or {})
        if "data" in envelope:
            show(envelope)
        for warning in _warnings(envelope):
            _print_wrapped("Note: ", warning)
        if outcome.error:
            _print_errors(envelope)
    if outcome.error:
        sys.exit(EXIT_CODES[outcome.error])


def _batch_results(data: Any) -> list[dict[str, Any]]:
    """Return the result for each item if `data` is a batch's, and otherwise nothing."""
    if not isinstance(data, list):
        return []
    return [each for each in data if each.keys() <= {"item", "error", "warnings"}]


def _warnings(envelope: dict[str, Any]) -> list[str]:
    """Return the warnings to print. In a batch they are the items' own, without the numbered summaries."""
    data = envelope.get("data")
    results = _batch_results(data.get("items") if isinstance(data, dict) else data)
    own = [(each["item"], warning) for each in results for warning in each.get("warnings", ())]
    summarized = {"partial_failure", *(warning["code"] for _, warning in own)}
    messages = [each["message"] for each in envelope.get("warnings", ()) if each["code"] not in summarized]
    for item, warning in own:
        title = quoted(item.get("title", "(no title)"))
        is_clear = len(results) == 1 or title in warning["message"]
        messages.append(warning["message"] if is_clear else f"{title}: {warning['message']}")
    return list(dict.fromkeys(messages))


def _print_errors(envelope: dict[str, Any]) -> None:
    errors = [each["error"] for each in _batch_results(envelope.get("data")) if "error" in each]
    for error in errors:
        _print_error(error)
    if not any(envelope["error"]["message"].endswith(each["message"][-40:]) for each in errors):
        _print_error(envelope["error"])


def _print_error(error: dict[str, Any]) -> None:
    _print_wrapped("rcc: ", error["message"])
    items = error.get("candidates") or filter(None, [error.get("current")])
    for line in columns([_candidate(each) for each in items], flexible=1):
        print("".join(each.text for each in line), file=sys.stderr)


def _candidate(item: dict[str, Any]) -> list[Line]:
    when = next(filter(None, map(item.get, ("start_local", "start_date", "start", "due"))), "")
    when = re.sub(r"^\D+", "", when)  # a brief row's time starts with its weekday
    return [
        [piece(f"  {item.get('locator') or item.get('id', '')}")],
        [piece(item.get("title", "(no title)"))],
        [aside(when and day_and_time(when, when), *map(item.get, ("source", "calendar", "list")))],
    ]


def _print_wrapped(prefix: str, message: str) -> None:
    """Print a message on stderr. On a screen it is wrapped between words, so that no flag is split."""
    text = prefix + safe(message)
    if width := screen_width(sys.stderr):
        indent = " " * len(prefix)
        text = textwrap.fill(
            text, width, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False
        )
    print(text, file=sys.stderr)
