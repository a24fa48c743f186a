"""Provides a command's runtime, so that its helper can start before the command line is parsed."""

from contextlib import suppress
from functools import cache

from rcc.errors import RccError
from rcc.store.context import Runtime


@cache
def command_runtime() -> Runtime:
    """Return this process's one runtime, with its helper starting. Use it in a `with` to close it."""
    runtime = Runtime("cli")
    with suppress(RccError):  # the command reports it, in the form that was asked for
        runtime.start_helper()
    return runtime
