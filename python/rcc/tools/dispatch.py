"""Runs a tool for any interface, and wraps its reply or error in the envelope that clients get."""

import logging
import traceback
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec

from rcc.errors import Code, Notice, RccError
from rcc.replies.sizes import DATA_BYTES, REPLY_BYTES, fit_notes, shorten, size_of, take_fitting
from rcc.settings import KeptRestrictions
from rcc.store.context import Context, Runtime
from rcc.tools.catalog import find_tool
from rcc.tools.declaration import Reply

MAX_WARNINGS = 12


@dataclass(frozen=True, slots=True)
class ToolResult:
    """The envelope, with the error's code if the call failed."""

    envelope: dict[str, Any]
    error: Code | None = None

    def text(self) -> str:
        return msgspec.json.encode(self.envelope).decode()


def run_tool(runtime: Runtime, name: str, arguments: Any, **options: Any) -> ToolResult:
    """Validate `arguments` and run the named tool. Never raises. `options` go to `Context`."""

    def call(ctx: Context) -> Reply:
        tool = find_tool(name, ctx.config)
        ctx.tool = tool.name
        if tool.writes:
            ctx.require_writes_enabled()
        return tool.handler(ctx, tool.arguments.parse(arguments or {}))

    return run(runtime, call, **options)


def run(runtime: Runtime, work: Callable[[Context], Reply], **options: Any) -> ToolResult:
    """Run `work` in a new context and wrap its reply. Commands use this for work that is not a tool."""
    try:
        ctx = Context(runtime, **options)
        result = _envelope(ctx, _run_work(ctx, work))
    except RccError as error:
        result = failure(error)
    except Exception as error:
        # Log the traceback without the message, which may quote the user's data.
        where = "".join(traceback.format_tb(error.__traceback__))
        logging.getLogger("rcc").error("%s\n%s", type(error).__name__, where)
        message = f"rcc failed with {type(error).__name__}. Its stderr says where."
        return failure(RccError("internal", message))
    runtime.notes_read.add_from(result.envelope)
    return result


def _run_work(ctx: Context, work: Callable[[Context], Reply]) -> Reply:
    kept = _kept_restrictions(ctx)
    try:
        reply = work(ctx)
    except RccError as error:
        if kept:
            error.message += f" {kept}"
        # An error reply has no warnings, so without this an unreadable item would look deleted.
        gaps = [each.message for each in ctx.unreadable_warnings()]
        if error.code == "not_found" and gaps:
            error.message += f" Or it could not be read. {' '.join(gaps[:3])}"
        raise
    if kept:
        ctx.warn("restrictions_kept", kept)
    return reply


def _kept_restrictions(ctx: Context) -> str | None:
    """Return a message that says how to lift the restrictions, if they outlast the file that set them."""
    if not isinstance(ctx.config, KeptRestrictions):
        return None
    return (
        f"{ctx.runtime.settings.config_path} is missing or empty, so its last read_only and hidden_calendars "
        "still apply. To lift them, the user can save it with any setting, such as `read_only = false`."
    )


def failure(error: RccError) -> ToolResult:
    """Wrap an error in an envelope, cut to the size limit of a reply."""
    shown = error.as_dict()
    shown["message"] = shorten(error.message, 4000)
    room = DATA_BYTES - size_of(shown["message"])
    if isinstance(shown.get("current"), dict):
        fit_notes(shown["current"], room)
    if "candidates" in shown:
        shown["candidates"] = take_fitting(shown["candidates"], room)
    return ToolResult({"error": shown}, error.code)


def _envelope(ctx: Context, reply: Reply) -> ToolResult:
    if fault := ctx.ids.fault:
        ctx.warn("ids_not_saved", f"Other rcc processes may not know these ids. {fault.message}")
    # `data` is last, so that a client which cuts a reply short still shows what is missing and how to go on.
    envelope: dict[str, Any] = {"warnings": [], "as_of": ctx.zone.iso(ctx.now), "time_zone": ctx.zone.name}
    envelope |= reply.extra | {"data": reply.data}
    if reply.error:
        envelope = {"error": reply.error.as_dict(), **envelope}
    if ctx.warnings:
        envelope["warnings"] = msgspec.to_builtins(
            _fit_warnings(ctx.warnings, REPLY_BYTES * ctx.page_scale - size_of(envelope))
        )
    return ToolResult(envelope, reply.error.code if reply.error else None)


def _fit_warnings(notices: list[Notice], room: int) -> list[Notice]:
    """Keep the warnings that fit in `room` bytes, and add one that counts the rest."""
    if len(notices) <= MAX_WARNINGS and size_of(notices) <= room:
        return notices
    # Rare codes go first, so that many warnings of one kind do not crowd out another kind.
    counts = Counter(each.code for each in notices)
    ranked = sorted(notices, key=lambda each: counts[each.code])
    kept = take_fitting(
        [Notice(each.code, shorten(each.message, 600)) for each in ranked[:MAX_WARNINGS]], room - 400
    )
    if rest := ranked[len(kept) :]:
        codes = ", ".join(sorted({each.code for each in rest}))
        kept.append(Notice("truncated", f"{len(rest)} more warnings: {codes}."))
    return kept
