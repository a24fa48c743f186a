"""Lets a command that changes one item take several, as one operation with one undo."""

from dataclasses import replace
from typing import Any

from rcc.errors import RccError, quoted
from rcc.state.digests import digest_of
from rcc.store.context import Context, Runtime
from rcc.tools.declaration import Reply, Tool
from rcc.tools.dispatch import ToolResult, run, run_tool
from rcc.tools.writing import OPTIONS
from rcc.writes.journal import Journal


def one_or_many(one: Tool, many: Tool, runtime: Runtime, arguments: dict[str, Any]) -> ToolResult:
    """Run `one` for a single item or `many` for several. `arguments["id"]` is the words that were typed.

    `Call the bank` may be one title or three. So nothing is written until a dry run has shown that exactly
    one of those readings finds all its items.
    """
    words = arguments["id"]
    single = arguments | {"id": " ".join(words)}
    if len(words) == 1:
        return run_tool(runtime, one.name, single)
    batch = _batch_arguments(many, arguments)
    if earlier := _tool_used_with(runtime, arguments.get("idempotency_key")):  # the titles may be gone by now
        return run_tool(runtime, *((one.name, single) if earlier == one.name else (many.name, batch)))
    as_one = run_tool(runtime, one.name, single | {"dry_run": True})
    trial = run_tool(runtime, many.name, batch | {"dry_run": True})
    errors = [each["error"] for each in trial.envelope.get("data", ()) if "error" in each]
    missing = sum(each["code"] == "not_found" for each in errors)
    if as_one.error != "not_found" and missing:
        return run_tool(runtime, one.name, single)
    if not as_one.error:
        message = f"{quoted(single['id'])} is one title, and so is each of its words. Use quotes or ids."
        raise RccError("ambiguous_target", message)
    if missing == len(words) and ("candidates" in as_one.envelope["error"] or not _any_candidates(errors)):
        return as_one
    if "if_match" in arguments:
        raise RccError("invalid_argument", "if_match is one item's version. Name one item.")
    if not (arguments.get("notify_guests") or arguments.get("dry_run")):
        errors += _fail_meetings(trial)
    if errors:
        return _refusal(trial, words)
    return _with_first_error(_named(run_tool(runtime, many.name, batch), words))


def _tool_used_with(runtime: Runtime, key: str | None) -> str | None:
    """Return the tool of the earlier write that has this idempotency key, if there is one."""

    def read(ctx: Context) -> Reply:
        earlier = Journal(ctx.database).operation_with_key(digest_of(key))
        return Reply(earlier and earlier.tool)

    return run(runtime, read).envelope.get("data") if key else None


def _fail_meetings(trial: ToolResult) -> list[dict[str, Any]]:
    """Fail each item of a dry run that has guests, as the real call would, and return the errors."""
    errors = []
    for result in trial.envelope.get("data", ()):
        if guests := next(
            (each for each in result.get("warnings", ()) if each["code"] == "has_guests"), None
        ):
            result.clear()
            result["error"] = {"code": "invalid_argument", "message": guests["message"]}
            errors.append(result["error"])
    return errors


def _any_candidates(errors: list[dict[str, Any]]) -> bool:
    return any("candidates" in each for each in errors)


def _batch_arguments(many: Tool, arguments: dict[str, Any]) -> dict[str, Any]:
    names = list(dict.fromkeys(arguments["id"]))
    options = {name: value for name, value in arguments.items() if name in OPTIONS}
    shared = {name: value for name, value in arguments.items() if name not in (*OPTIONS, "id", "if_match")}
    options["brief"] = False  # the views draw full rows
    takes = many.arguments.model_fields.keys()
    if "set" in takes:
        return options | {"ids": names, "set": shared}
    if shared.keys() <= takes:
        return options | shared | {"ids": names}
    return options | {"items": [shared | {"id": name} for name in names]}


def _named(outcome: ToolResult, words: list[str]) -> ToolResult:
    """Start each item's error with the name that was typed, unless it has it already."""
    results = outcome.envelope.get("data", ())
    if len(results) == len(words):  # a batch drops a name that another covers
        for word, result in zip(words, results, strict=True):
            if "error" in result and quoted(word) not in result["error"]["message"]:
                result["error"]["message"] = f"{quoted(word)}: {result['error']['message']}"
    return outcome


def _refusal(trial: ToolResult, words: list[str]) -> ToolResult:
    """Turn a dry run in which some items failed into a failure that has only those."""
    failed = [each for each in _named(trial, words).envelope["data"] if "error" in each]
    code = failed[0]["error"]["code"]
    error = {"code": code, "message": "Nothing was changed."}
    envelope = {name: trial.envelope[name] for name in ("as_of", "time_zone")}
    return ToolResult({"error": error, "data": failed, "warnings": [], **envelope}, code)


def _with_first_error(outcome: ToolResult) -> ToolResult:
    """Make a batch that was saved only in part a failure, so that a script notices."""
    failed = [each["error"] for each in outcome.envelope.get("data", ()) if "error" in each]
    if outcome.error or not failed:
        return outcome
    error = {"code": failed[0]["code"], "message": f"{len(failed)} of them could not be changed."}
    return replace(outcome, envelope={"error": error, **outcome.envelope}, error=failed[0]["code"])
