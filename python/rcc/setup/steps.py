"""`rcc setup`. Each step looks before it acts, so running it again finishes what was left."""

import time
from collections.abc import Iterator

from rcc.setup import clients
from rcc.setup.findings import Finding, Person, attempt
from rcc.setup.grants import obtain_grants
from rcc.setup.install import Wishes, install
from rcc.setup.registration import AGENT, CODE, DESKTOP
from rcc.store.context import Context, Runtime

_WAIT_FOR_A_PERSON_SECONDS = 86_400


def set_up(runtime: Runtime, person: Person) -> Iterator[Finding]:
    settings = runtime.settings
    (helper,) = attempt("helper", lambda: [_provide_helper(runtime, person)])
    yield helper
    if helper.status == "fail":  # Claude would be given a server that cannot work
        return
    if settings.folder is None:
        patient = Context(runtime, deadline=time.monotonic() + _WAIT_FOR_A_PERSON_SECONDS)
        yield from attempt("access", lambda: obtain_grants(patient, person))
    yield from attempt(DESKTOP, lambda: clients.register_desktop(settings, person))
    yield from attempt(CODE, lambda: clients.register_code(settings))
    yield from attempt(AGENT, lambda: clients.load_agent(settings))


def _provide_helper(runtime: Runtime, person: Person) -> Finding:
    settings = runtime.settings
    if settings.folder is None and settings.named_helper is None:
        return install(settings, Wishes(), person.tell).finding
    Context(runtime).greeting()
    using = (
        f"the folder {settings.folder}" if settings.folder else f"{settings.named_helper}, from RCC_HELPER"
    )
    return Finding("helper", "ok", f"Using {using}.")
