"""The door that every interface calls a tool through, and the envelope that comes back."""

import logging
import traceback
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec

from rcc.errors import Code, Notice, RccError
from rcc.replies.sizes import DATA_BYTES, REPLY_BYTES, fit_notes, shorten, size_of, take_fitting
from rcc.store.context import Context, Runtime
from rcc.tools.catalog import find_tool
from rcc.tools.declaration import Reply

MAX_WARNINGS = 12


@dataclass(frozen=True, slots=True)
class ToolResult:
    envelope: dict[str, Any]
    error: Code | None = None

    def text(self) -> str:
        return msgspec.json.encode(self.envelope).decode()


def run_tool(runtime: Runtime, name: str, arguments: Any, **options: Any) -> ToolResult:
    """Never raises. `options` are `Context`'s."""

    def call(ctx: Context) -> Reply:
        tool = find_tool(name, ctx.config)
        ctx.tool = tool.name
        if tool.effect != "reads":
            ctx.require_writable()
        return tool.handler(ctx, tool.arguments.parse(arguments or {}))

    return run(runtime, call, **options)


def run(runtime: Runtime, work: Callable[[Context], Reply], **options: Any) -> ToolResult:
    """Work that is no tool, such as a command's own, in the same envelope."""
    try:
        ctx = Context(runtime, **options)
        return _answer(ctx, _done(ctx, work))
    except RccError as error:
        return failure(error)
    except Exception as error:
        # An exception's own text may quote an item, and logs hold none.
        where = "".join(traceback.format_tb(error.__traceback__))
        logging.getLogger("rcc").error("%s\n%s", type(error).__name__, where)
        return failure(
            RccError("internal", f"rcc failed with {type(error).__name__}. Its stderr says where.")
        )


def _done(ctx: Context, work: Callable[[Context], Reply]) -> Reply:
    try:
        return work(ctx)
    except RccError as error:
        # A failure carries no warnings, and what could not be read must not pass for deleted.
        gaps = [each.message for each in ctx.read_faults()]
        if error.code == "not_found" and gaps:
            error.message += f" Or it could not be read. {' '.join(gaps[:3])}"
        raise


def failure(error: RccError) -> ToolResult:
    shown = error.as_dict()
    shown["message"] = shorten(error.message, 4000)
    room = DATA_BYTES - size_of(shown["message"])
    if isinstance(shown.get("current"), dict):
        fit_notes(shown["current"], room)
    if "candidates" in shown:
        shown["candidates"] = take_fitting(shown["candidates"], room)
    return ToolResult({"error": shown}, error.code)


def _answer(ctx: Context, reply: Reply) -> ToolResult:
    if fault := ctx.ids.fault:
        ctx.warn("ids_not_saved", f"Other rcc processes may not know these ids. {fault.message}")
    envelope = {
        "data": reply.data,
        "warnings": [],
        "as_of": ctx.zone.iso(ctx.now),
        "time_zone": ctx.zone.name,
    }
    envelope |= reply.extra
    if reply.error:
        envelope = {"error": reply.error.as_dict(), **envelope}
    if ctx.warnings:
        envelope["warnings"] = msgspec.to_builtins(_warnings(ctx.warnings, REPLY_BYTES - size_of(envelope)))
    return ToolResult(envelope, reply.error.code if reply.error else None)


def _warnings(notices: list[Notice], room: int) -> list[Notice]:
    if len(notices) <= MAX_WARNINGS and size_of(notices) <= room:
        return notices
    # Many of one kind must not crowd out the only one of another.
    counts = Counter(each.code for each in notices)
    ranked = sorted(notices, key=lambda each: counts[each.code])
    kept = take_fitting(
        [Notice(each.code, shorten(each.message, 600)) for each in ranked[:MAX_WARNINGS]], room - 400
    )
    if rest := ranked[len(kept) :]:
        codes = ", ".join(sorted({each.code for each in rest}))
        kept.append(Notice("truncated", f"{len(rest)} more warnings: {codes}."))
    return kept
