"""Several items in one operation, with a result for each."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from rcc.errors import RccError
from rcc.replies.sizes import DATA_BYTES, fit_notes, size_of
from rcc.state.database import StateError
from rcc.store.context import Context
from rcc.writes.plan import Result

MAX_ITEMS = 100
RESERVE_SECONDS = 15.0  # of the call's time, for the item under way and the reply

_FATAL = (
    "timeout",
    "helper_unavailable",
    "permission_denied",
    "permission_not_determined",
    "permission_restricted",
)
_BRIEF = ("id", "locator", "version", "title", "due", "start_local", "start_date", "completed", "deleted")


def run_batch(
    ctx: Context, steps: Sequence[Callable[[], Result]]
) -> tuple[list[dict[str, Any]], RccError | None]:
    """Each step's `{"item"}` or `{"error"}`, and an error if they all failed."""
    results: list[dict[str, Any]] = []
    errors: dict[int, RccError] = {}
    untried: RccError | None = None
    for number, step in enumerate(steps):
        if (
            untried is None
            and number
            and (ctx.cancelled() or time.monotonic() > ctx.deadline - RESERVE_SECONDS)
        ):
            untried = _not_tried("the call ran out of time")
        try:
            if untried:
                raise untried
            result = step()
            warnings = {"warnings": msgspec.to_builtins(list(result.warnings))} if result.warnings else {}
            results.append({"item": result.data} | warnings)
        except RccError as error:
            errors[number] = error
            results.append({"error": error.as_dict()})
            if untried is None and (error.code in _FATAL or isinstance(error, StateError)):
                untried = _not_tried(f"item {number} failed in a way that would recur")
        if len(steps) > 1 and not untried:
            ctx.progress(number + 1, len(steps))
    _summarize_warnings(ctx, results)
    # The error of a lone item is in the reply twice.
    _fit(results, (DATA_BYTES - size_of(ctx.warnings)) // (2 if errors and len(steps) == 1 else 1))
    if len(errors) == len(steps):
        if len(steps) == 1:
            return results, errors[0]
        return results, RccError(
            errors[0].code, f"Every item failed; data says why. The first: {errors[0].message}"
        )
    if errors:
        skipped = [number for number, error in errors.items() if error is untried]
        not_tried = f" Not tried: from item {skipped[0]} on." if skipped else ""
        ctx.warn(
            "partial_failure",
            f"{len(errors)} of {len(steps)} items failed (from 0: {_numbers(list(errors))}).{not_tried}",
        )
    return results, None


def _not_tried(reason: str) -> RccError:
    return RccError("timeout", f"Not tried, as {reason}. Send it again.", not_tried=True)


def _numbers(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers))


def _summarize_warnings(ctx: Context, results: list[dict[str, Any]]) -> None:
    """One for each code, in front. Each item has its own in full."""
    by_code: dict[str, dict[int, str]] = {}
    for number, result in enumerate(results):
        for warning in result.get("warnings", ()):
            by_code.setdefault(warning["code"], {}).setdefault(number, warning["message"])
    for code, messages in by_code.items():
        first = next(iter(messages.values()))
        ctx.warn(
            code,
            first
            if len(results) == 1
            else f"Items {_numbers(list(messages))} (from 0). The first: {first[:300]}",
        )


def _fit(results: list[dict[str, Any]], room: int) -> None:
    """Every item keeps its result, so it is the results that get shorter: notes first, then details."""
    if size_of(results) <= room:
        return
    share = room // len(results) - 12
    for result in results:
        for row in filter(
            None,
            (result.get("item"), result.get("item", {}).get("next"), result.get("error", {}).get("current")),
        ):
            fit_notes(row, share // 2)
    if size_of(results) <= room:
        return
    for result in results:
        result.pop("warnings", None)
        if size_of(result) <= share:
            continue
        if error := result.get("error"):
            result["error"] = {"code": error["code"], "message": _cut(error["message"], share - 60)}
        else:
            result["item"] = _brief(result["item"])


def _brief(row: dict[str, Any]) -> dict[str, Any]:
    brief = {name: value for name, value in row.items() if name in _BRIEF}
    if "title" in row:
        brief["title"] = _cut(row["title"], 100)
    if "next" in row:
        brief["next"] = {
            name: value for name, value in row["next"].items() if name in ("id", "version", "due")
        }
    return brief


def _cut(text: str, room: int) -> str:
    """To `room` bytes of JSON, in which a character takes up to six."""
    text = text[:room]
    while (excess := size_of(text) - room) > 0:
        text = text[: -1 - excess // 6]
    return text
