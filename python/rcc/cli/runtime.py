"""Provides the runtime that a command works with."""

import sys
from contextlib import suppress
from functools import cache

from rcc.errors import RccError
from rcc.store.context import Runtime


def terminal_runtime() -> Runtime:
    """Return a new runtime that tells a person at a terminal while a large folder is being indexed."""
    runtime = Runtime("cli")
    if sys.stderr.isatty():
        runtime.helper.show_indexing = _show_indexing
    return runtime


@cache
def command_runtime() -> Runtime:
    """Return this process's one runtime, with its helper starting. Use it in a `with` to close it."""
    runtime = terminal_runtime()
    with suppress(RccError):  # the command reports it, in the form that was asked for
        runtime.start_helper()
    return runtime


def _show_indexing(count: int | None) -> None:
    line = "" if count is None else f"Indexing the folder: {count:,} items read"
    print(f"\r{line:50}\r", end="", file=sys.stderr, flush=True)
