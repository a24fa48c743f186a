"""Carries out the modes of `rcc setup`. It is a module apart so that `rcc --help` need not load it."""

from collections.abc import Iterator
from functools import partial

from rcc.cli.runtime import terminal_runtime
from rcc.health import doctor
from rcc.setup import dev, steps
from rcc.setup.findings import Finding, Terminal, attempt
from rcc.setup.package import launcher
from rcc.setup.registration import refuse_silent_move
from rcc.setup.toolsets import switch_toolsets
from rcc.store.context import Context, Runtime
from rcc.tools.health import call_tool


def set_up(terminal: Terminal, with_dev: bool, enable: list[str], disable: list[str]) -> Iterator[Finding]:
    """Switch toolsets, run setup's steps, and check the result."""
    with Runtime("selftest") as runtime:
        # Each of these can refuse, and does so before anything has changed.
        launcher()
        runtime.settings.config()
        refuse_silent_move(runtime.settings)
        if faults := doctor.faults_before_setup(Context(runtime)):
            yield from faults
            return
        if enable or disable:
            yield switch_toolsets(runtime.settings, enable, disable)
        finished = True
        for finding in steps.set_up(runtime, terminal):
            finished &= finding.status != "fail"
            yield finding
        if finished:
            yield from doctor.faults_after_setup(Context(runtime))
        if with_dev:
            yield from attempt("self-test", dev.create_dev, Context(runtime), partial(call_tool, runtime))


def remove_dev() -> Iterator[Finding]:
    with Runtime("selftest") as runtime:
        yield from dev.remove_dev(Context(runtime))


def verify() -> Iterator[Finding]:
    with terminal_runtime() as runtime:
        yield from doctor.verify(Context(runtime))
