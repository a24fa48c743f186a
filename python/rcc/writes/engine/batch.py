"""Runs several items' writes in one call, and reports a result for each."""

import time
from collections.abc import Callable, Sequence

import msgspec

from rcc.errors import RccError
from rcc.replies.rows import Row, drop_empty
from rcc.replies.sizes import DATA_BYTES, cut_to_bytes, fit_notes, size_of
from rcc.state.database import StateError
from rcc.store.context import Context
from rcc.writes.plan import Result

MAX_ITEMS = 100
_RESULTS_SHOWN, _FAILURES_SHOWN = 5, 30  # of a batch that is longer than that
RESERVE_SECONDS = 15.0  # no item starts this near the deadline, which leaves time for one item and the reply

# Every later item would fail in the same way.
_FATAL_CODES = (
    "timeout",
    "helper_unavailable",
    "permission_denied",
    "permission_not_determined",
    "permission_restricted",
)
_ESSENTIAL_FIELDS = (
    "id",
    "locator",
    "version",
    "title",
    "due",
    "start_local",
    "start_date",
    "completed",
    "deleted",
    "would_delete",
)


def is_out_of_time(ctx: Context) -> bool:
    return ctx.cancelled() or time.monotonic() > ctx.deadline - RESERVE_SECONDS


def would_recur(error: RccError) -> bool:
    return error.code in _FATAL_CODES or isinstance(error, StateError)


def run_batch(ctx: Context, steps: Sequence[Callable[[], Result]]) -> tuple[list[Row], RccError | None]:
    """Run the steps, and return an `{"item"}` or `{"error"}` for each, and an error if all failed."""
    results: list[Row] = []
    errors: list[tuple[int, RccError]] = []
    skip: RccError | None = None  # once set, it is the result of every remaining item
    for number, step in enumerate(steps):
        if number and not skip and is_out_of_time(ctx):
            skip = _not_tried("the call ran out of time")
        try:
            if skip:
                raise skip
            result = step()
            warnings = {"warnings": msgspec.to_builtins(list(result.warnings))} if result.warnings else {}
            results.append({"item": result.data} | warnings)
        except RccError as error:
            errors.append((number, error))
            results.append({"error": error.as_dict()})
            if not skip and would_recur(error):
                skip = _not_tried(f"item {number} failed in a way that would recur")
        if len(steps) > 1 and not skip:
            ctx.progress(number + 1, len(steps))
    _summarize_warnings(ctx, results)
    # The error of a lone item is in the reply twice.
    _shrink_to_fit(results, (DATA_BYTES - size_of(ctx.warnings)) // (2 if errors and len(steps) == 1 else 1))
    if len(errors) == len(steps):
        first = errors[0][1]
        every = RccError(first.code, f"Every item failed; data says why. The first: {first.message}")
        return results, first if len(steps) == 1 else every
    if errors:
        failed = ", ".join(str(number) for number, _ in errors)
        skipped = next(
            (f" Not tried: from item {number} on." for number, error in errors if error is skip), ""
        )
        ctx.warn(
            "partial_failure", f"{len(errors)} of {len(steps)} items failed (from 0: {failed}).{skipped}"
        )
    return results, None


def run_long_batch(ctx: Context, steps: Sequence[Callable[[], Result]]) -> tuple[Row, RccError | None]:
    """Run more steps than a reply can list. Return counts with the first results, and what stopped it."""
    done, failed, stop = 0, 0, None
    results: list[Row] = []
    for step in steps:
        if done and is_out_of_time(ctx):
            break
        try:
            result = step()
        except RccError as error:
            if would_recur(error):
                stop = error
                break
            failed += 1
            results += [{"error": error.as_dict()}] if failed <= _FAILURES_SHOWN else []
        else:
            done += 1
            results += [{"item": result.data}] if done <= _RESULTS_SHOWN else []
            for notice in result.warnings if len(ctx.warnings) < MAX_ITEMS else ():
                ctx.warn(notice.code, notice.message)
        ctx.progress(done + failed, len(steps))
    _shrink_to_fit(results, DATA_BYTES // 2)
    counts = {"done": done, "failed": failed, "remaining": len(steps) - done - failed}
    if failed and not (done or stop):
        stop = RccError(
            results[0]["error"]["code"], f"Every item failed. The first: {results[0]['error']['message']}"
        )
    elif failed:
        ctx.warn("partial_failure", f"{failed:,} of {len(steps):,} items failed.")
    return drop_empty(counts) | {"items": results}, stop


def _not_tried(reason: str) -> RccError:
    return RccError("timeout", f"Not tried, as {reason}. Send it again.", not_tried=True)


def _summarize_warnings(ctx: Context, results: list[Row]) -> None:
    """Give the call a warning for each distinct loss, and one for each other code that any item has.

    The items keep their own in full.
    """
    by_code: dict[str, dict[int, str]] = {}
    losses: dict[str, None] = {}
    for number, result in enumerate(results):
        for warning in result.get("warnings", ()):
            if warning["code"] == "not_restored":
                losses[warning["message"]] = None
            else:
                by_code.setdefault(warning["code"], {}).setdefault(number, warning["message"])
    room = DATA_BYTES // 2
    for shown, message in enumerate(losses):
        if (room := room - size_of(message) - 40) < 0:
            ctx.warn("not_restored", f"{len(losses) - shown} more such losses do not fit in this reply.")
            break
        ctx.warn("not_restored", message)
    for code, messages in by_code.items():
        first, numbers = next(iter(messages.values())), ", ".join(map(str, messages))
        ctx.warn(code, first if len(results) == 1 else f"Items {numbers} (from 0). The first: {first[:300]}")


def _shrink_to_fit(results: list[Row], room: int) -> None:
    """Shorten the results until they fit in `room` bytes: first their notes, then their details."""
    if size_of(results) <= room:
        return
    share = room // len(results) - 12
    for result in results:
        item = result.get("item", {})
        for row in (item, item.get("next", {}), result.get("error", {}).get("current", {})):
            fit_notes(row, share // 2)
    if size_of(results) <= room:
        return
    for result in results:
        result.pop("warnings", None)
        if size_of(result) <= share:
            continue
        if error := result.get("error"):
            result["error"] = {"code": error["code"], "message": cut_to_bytes(error["message"], share - 60)}
        else:
            result["item"] = _essentials(result["item"])


def _essentials(row: Row) -> Row:
    kept = {name: value for name, value in row.items() if name in _ESSENTIAL_FIELDS}
    if "title" in row:
        kept["title"] = cut_to_bytes(row["title"], 100)
    if "next" in row:
        kept["next"] = {
            name: value for name, value in row["next"].items() if name in ("id", "version", "due")
        }
    return kept
