"""Runs a tool for as long as it takes, with a progress bar on a terminal."""

import signal
import sys
from contextlib import ExitStack
from threading import Event
from typing import TYPE_CHECKING, Any

from rcc.errors import RccError
from rcc.store.context import Runtime
from rcc.tools.dispatch import ToolResult, run_tool
from rcc.writes.engine.batch import MAX_ITEMS

if TYPE_CHECKING:
    from rich.progress import Progress


def run_with_progress(runtime: Runtime, tool: str, arguments: dict[str, Any], label: str) -> ToolResult:
    """Run the tool with no time limit. In a long run, Ctrl-C stops it between two items."""
    interrupted = Event()
    bar: Progress | None = None

    def interrupt(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a second one does not wait

    def show(done: int, total: int) -> None:
        nonlocal bar
        if total <= MAX_ITEMS:
            return
        if bar is None:
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, interrupt))
            bar = stack.enter_context(_new_bar())
            bar.add_task(label)
        bar.update(bar.task_ids[0], completed=done, total=total)

    with ExitStack() as stack:
        outcome = run_tool(
            runtime, tool, arguments, progress=show, cancelled=interrupted.is_set, unhurried=True
        )
    if not outcome.error and outcome.envelope["data"].get("remaining"):  # a script must not go on
        error = RccError("timeout", "Stopped before the end.")
        return ToolResult({"error": error.as_dict(), **outcome.envelope}, error.code)
    return outcome


def _new_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    return Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
        disable=not sys.stderr.isatty(),
    )
