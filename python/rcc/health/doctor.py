"""Every check, in the order in which their faults should be fixed. None prompts or changes a calendar."""

from collections.abc import Iterable, Iterator
from functools import partial
from importlib import import_module

from msgspec.structs import replace

from rcc.health import helper, registrations, state
from rcc.setup.findings import Finding, Status, attempt, from_message
from rcc.setup.registration import AGENT, CODE, DESKTOP
from rcc.store.context import Context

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
        yield from _check_toolsets(ctx, _OWN_CHECKS)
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


def faults_after_setup(ctx: Context) -> Iterator[Finding]:
    """What none of setup's steps would notice, so that it never calls a broken rcc ready."""
    for name, check in (("state", state.check_state), ("calendars", helper.check_access)):
        if faults := [each for each in attempt(name, partial(check, ctx)) if each.status == "fail"]:
            yield from faults
            return
    # Only warnings: macOS grants these to this terminal and to Claude's server separately.
    for finding in _check_toolsets(ctx, (each for each in _OWN_CHECKS if each != "automations")):
        if finding.status == "fail":
            yield replace(finding, status="warn")


def _check_toolsets(ctx: Context, toolsets: Iterable[str]) -> Iterator[Finding]:
    for toolset in toolsets:
        if toolset in ctx.config.toolsets:
            yield from attempt(toolset, partial(_own_checks, ctx, toolset))


def _own_checks(ctx: Context, toolset: str) -> Iterator[Finding]:
    without = f"To do without it, run `rcc setup --disable {toolset}`."
    for name, holds, text in import_module(_OWN_CHECKS[toolset]).check(ctx):
        status = _STATUS[holds]
        yield from_message(name, status, text, without) if status == "fail" else Finding(name, status, text)
