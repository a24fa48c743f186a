"""A command's runtime, whose helper can start before the command line has been parsed."""

from contextlib import suppress
from functools import cache

from rcc.errors import RccError
from rcc.store.context import Runtime


@cache
def command_runtime() -> Runtime:
    """The one for this process, with its helper already loading. Close it by using it in a `with`."""
    runtime = Runtime("cli")
    with suppress(RccError):  # the command reports it, in the form that was asked for
        runtime.start_helper()
    return runtime
