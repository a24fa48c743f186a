"""Runs the steps of `rcc setup`. Each checks before it acts, so a second run finishes what was left."""

import time
from collections.abc import Iterator

from rcc.setup import clients
from rcc.setup.findings import Finding, Terminal, attempt
from rcc.setup.grants import obtain_grants
from rcc.setup.install import InstallOptions, install
from rcc.setup.registration import AGENT, CODE, DESKTOP
from rcc.store.context import Context, Runtime

_WAIT_FOR_A_PERSON_SECONDS = 86_400


def set_up(runtime: Runtime, terminal: Terminal) -> Iterator[Finding]:
    """Provide the helper, ask for access, and register with Claude and launchd."""
    settings = runtime.settings
    (helper,) = attempt("helper", _provide_helper, runtime, terminal)
    yield helper
    if helper.status == "fail":  # Claude would be given a server that cannot work
        return
    if settings.folder is None:
        patient = Context(runtime, deadline=time.monotonic() + _WAIT_FOR_A_PERSON_SECONDS)
        yield from attempt("access", obtain_grants, patient, terminal)
    yield from attempt(DESKTOP, clients.register_desktop, settings, terminal)
    yield from attempt(CODE, clients.register_code, settings, terminal)
    yield from attempt(AGENT, clients.load_agent, settings, terminal)


def _provide_helper(runtime: Runtime, terminal: Terminal) -> Iterator[Finding]:
    """Install the Swift helper or, if the environment names another helper, check that it starts."""
    settings = runtime.settings
    if settings.folder is None and settings.named_helper is None:
        yield install(settings, InstallOptions(), terminal.tell)[0]  # the next step asks for access
        return
    Context(runtime).greeting()
    used = f"the folder {settings.folder}" if settings.folder else f"{settings.named_helper}, from RCC_HELPER"
    yield Finding("helper", "ok", f"Using {used}.")
