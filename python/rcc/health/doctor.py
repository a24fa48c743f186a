"""Runs the checks, in the order in which faults should be fixed. None prompts or changes a calendar."""

from collections.abc import Iterator

from msgspec.structs import replace

from rcc.health import helper, registrations, state
from rcc.settings import Toolset
from rcc.setup.findings import CheckStatus, Finding, attempt, from_message
from rcc.setup.registration import AGENT, CODE, DESKTOP
from rcc.store.context import Context

_APPS: tuple[Toolset, ...] = ("notes", "messages", "fantastical")
_STATUS: dict[bool | None, CheckStatus] = {True: "ok", False: "fail", None: "unknown"}


def examine(ctx: Context) -> Iterator[Finding]:
    """Run every check, except those that depend on one that failed, so that a fault is reported once."""
    settings = ctx.runtime.settings
    stored = list(attempt("state", state.check_state, ctx))
    running = list(attempt("helper", helper.check_helper, ctx))
    yield from running
    yield from attempt("signature", helper.check_signature, settings)
    has_state = stored[0].status != "fail"
    readable = False
    if has_state and running[0].status != "fail":
        access = list(attempt("calendars", helper.check_access, ctx))
        readable = all(each.status != "fail" for each in access)
        yield from access
    yield from attempt(DESKTOP, registrations.check_desktop, settings)
    yield from attempt(CODE, registrations.check_code, settings)
    if "automations" in ctx.config.toolsets:
        yield from attempt(AGENT, registrations.check_agent, settings)
    yield from stored
    if has_state:
        yield from attempt("writes", state.check_writes, ctx, readable)
        yield from _check_toolsets(ctx, "automations", *_APPS)
    yield from registrations.check_notifications()


def verify(ctx: Context) -> Iterator[Finding]:
    """Check that setup is complete, and start rcc as Claude would. A client that lacks rcc fails here."""
    sound = True
    for finding in examine(ctx):
        if finding.name in (DESKTOP, CODE, AGENT) and finding.status == "warn":
            finding = replace(finding, status="fail")
        sound &= finding.status != "fail"
        yield finding
    if sound:
        yield from attempt("start-up", registrations.try_registered_command, ctx.runtime.settings)


def faults_before_setup(ctx: Context) -> list[Finding]:
    """Return the faults in rcc's home. With one, Claude would be given a server that cannot write."""
    return [each for each in attempt("state", state.check_state, ctx) if each.status == "fail"]


def faults_after_setup(ctx: Context) -> Iterator[Finding]:
    """Yield the faults that setup's own steps would miss, so that it never calls a broken rcc ready."""
    if faults := [each for each in attempt("calendars", helper.check_access, ctx) if each.status == "fail"]:
        yield from faults
        return
    # Only warnings: macOS grants these to this terminal and to Claude's server separately.
    for finding in _check_toolsets(ctx, *_APPS):
        if finding.status == "fail":
            yield replace(finding, status="warn")


def _check_toolsets(ctx: Context, *toolsets: Toolset) -> Iterator[Finding]:
    for toolset in toolsets:
        if toolset in ctx.config.toolsets:
            yield from attempt(toolset, _check_toolset, ctx, toolset)


def _check_toolset(ctx: Context, toolset: Toolset) -> Iterator[Finding]:
    """Run the checks that a toolset defines for itself. A toolset that is off is never imported."""
    if toolset == "automations":
        from rcc.automations.health import check
    elif toolset == "notes":
        from rcc.apps.notes.permissions import check
    elif toolset == "messages":
        from rcc.apps.messages.permissions import check
    else:
        from rcc.apps.fantastical.permissions import check
    without = f"To do without it, run `rcc setup --disable {toolset}`."
    for name, passed, text in check(ctx):
        status = _STATUS[passed]
        yield from_message(name, status, text, without) if status == "fail" else Finding(name, status, text)
