"""Every check, in the order in which their faults should be fixed. None prompts or changes a calendar."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module

from msgspec.structs import replace

from rcc.health import helper, registrations, state
from rcc.items.context import Context
from rcc.setup.findings import Finding, Status, attempt, from_message
from rcc.setup.registration import AGENT, CODE, DESKTOP

_OWN_CHECKS = {
    "automations": "rcc.automations.health",
    "notes": "rcc.apps.notes.permissions",
    "messages": "rcc.apps.messages.permissions",
    "fantastical": "rcc.apps.fantastical.permissions",
}
_STATUS: dict[bool | None, Status] = {True: "ok", False: "fail", None: "unknown"}


def examine(ctx: Context) -> Iterator[Finding]:
    """A check that rests on a failed one is left out, so that each fault is reported once."""
    settings = ctx.runtime.settings
    stored = list(attempt("state", partial(state.check_state, ctx)))
    running = list(attempt("helper", partial(helper.check_helper, ctx)))
    yield from running
    yield from attempt("signature", partial(helper.check_signature, settings))
    has_state = stored[0].status != "fail"
    readable = False
    if has_state and running[0].status != "fail":
        access = list(attempt("calendars", partial(helper.check_access, ctx)))
        readable = all(each.status != "fail" for each in access)
        yield from access
    yield from attempt(DESKTOP, partial(registrations.check_desktop, settings))
    yield from attempt(CODE, partial(registrations.check_code, settings))
    if "automations" in ctx.config.toolsets:
        yield from attempt(AGENT, partial(registrations.check_agent, settings))
    yield from stored
    if has_state:
        yield from attempt("writes", partial(state.check_writes, ctx, readable))
        for toolset, module in _OWN_CHECKS.items():
            if toolset in ctx.config.toolsets:
                yield from attempt(toolset, partial(_toolset_checks, ctx, module))
    yield from registrations.check_notifications()


def verify(ctx: Context) -> Iterator[Finding]:
    """Whether setup has been done in full, so a client that lacks rcc is a failure here."""
    sound = True
    for finding in examine(ctx):
        if finding.name in (DESKTOP, CODE, AGENT) and finding.status == "warn":
            finding = replace(finding, status="fail")
        sound &= finding.status != "fail"
        yield finding
    if sound:
        yield from attempt("start-up", partial(registrations.try_registered_command, ctx.runtime.settings))


def _toolset_checks(ctx: Context, module: str) -> Iterator[Finding]:
    for name, holds, text in import_module(module).check(ctx):
        yield from_message(name, "fail", text) if holds is False else Finding(name, _STATUS[holds], text)
