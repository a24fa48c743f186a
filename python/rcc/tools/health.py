"""Declares the tools that check whether rcc works on this machine."""

from functools import partial
from typing import Annotated, Any

from pydantic import Field

from rcc.arguments import Arguments
from rcc.errors import RccError
from rcc.store.context import Context, Runtime
from rcc.tools.declaration import Reply, tool
from rcc.tools.dispatch import run_tool


def call_tool(runtime: Runtime, name: str, arguments: dict[str, Any], **options: Any) -> dict[str, Any]:
    """Run a tool and return its envelope, or raise its error.

    Setup and the self-test sit below the tools, so they are handed this function.
    """
    outcome = run_tool(runtime, name, arguments, **options)
    if outcome.error:
        raise RccError(outcome.error, outcome.envelope["error"]["message"])
    return outcome.envelope


class RunPlatformSelftestArgs(Arguments):
    context: Annotated[str, Field(pattern=r"^[\w-]{1,40}$", description="A label for the report")] = "mcp"


@tool("reads")
def get_system_status(ctx: Context, args: Arguments) -> Reply:
    """Check the helper, permissions and setup. Each fault comes with its fix, for the user to apply."""
    from rcc.health.doctor import examine
    from rcc.setup.findings import summary

    return Reply(summary(examine(ctx)))


@tool("adds")
def run_platform_selftest(ctx: Context, args: RunPlatformSelftestArgs) -> Reply:
    """Test real reads and writes, only in the calendar and list made by `rcc setup --dev`."""
    from rcc.health.selftest import run_selftest

    # An origin of its own keeps these writes from becoming what a bare `undo` reverses.
    with Runtime("selftest", ctx.runtime.settings, clock=ctx.runtime.clock) as runtime:
        call = partial(call_tool, runtime, deadline=ctx.deadline)
        return Reply(run_selftest(Context(runtime, deadline=ctx.deadline), call, args.context))
