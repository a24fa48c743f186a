"""The door that every interface calls a tool through, and the envelope that comes back."""

import logging
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec

from rcc.errors import Code, RccError
from rcc.items.context import Context, Runtime
from rcc.items.sizes import DATA_BYTES, fit_notes
from rcc.tools.catalog import find_tool
from rcc.tools.declaration import Reply

MAX_WARNINGS = 12


@dataclass(frozen=True, slots=True)
class Outcome:
    envelope: dict[str, Any]
    error: Code | None = None

    def text(self) -> str:
        return msgspec.json.encode(self.envelope).decode()


def run_tool(runtime: Runtime, name: str, arguments: Any, **options: Any) -> Outcome:
    """Never raises. `options` are `Context`'s."""

    def call(ctx: Context) -> Reply:
        tool = find_tool(name, ctx.config)
        if tool.effect != "reads":
            ctx.require_writable()
        return tool.handler(ctx, tool.arguments.parse(arguments or {}))

    return run(runtime, call, **options)


def run(runtime: Runtime, work: Callable[[Context], Reply], **options: Any) -> Outcome:
    """Work that is no tool, such as a command's own, in the same envelope."""
    try:
        ctx = Context(runtime, **options)
        return _answer(ctx, work(ctx))
    except RccError as error:
        return failure(error)
    except Exception as error:
        # An exception's own text may quote an item, and logs hold none.
        where = "".join(traceback.format_tb(error.__traceback__))
        logging.getLogger("rcc").error("%s\n%s", type(error).__name__, where)
        return failure(
            RccError("internal", f"rcc failed with {type(error).__name__}. Its stderr says where.")
        )


def failure(error: RccError) -> Outcome:
    if isinstance(current := error.details.get("current"), dict):
        fit_notes(current, DATA_BYTES)
    return Outcome({"error": error.as_dict()}, error.code)


def _answer(ctx: Context, reply: Reply) -> Outcome:
    warnings: list[Any] = msgspec.to_builtins(ctx.warnings)
    if len(warnings) > MAX_WARNINGS:
        codes = ", ".join(sorted({each["code"] for each in warnings[MAX_WARNINGS:]}))
        warnings[MAX_WARNINGS:] = [
            {"code": "truncated", "message": f"{len(warnings) - MAX_WARNINGS} more warnings: {codes}."}
        ]
    envelope = {
        "data": reply.data,
        "warnings": warnings,
        "as_of": ctx.zone.iso(ctx.now),
        "time_zone": ctx.zone.name,
    }
    envelope |= reply.extra
    if reply.error:
        return Outcome({"error": reply.error.as_dict(), **envelope}, reply.error.code)
    return Outcome(envelope)
