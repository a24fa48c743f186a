"""Runs the self-test: real writes in its own calendar and list, then the helper's probe of EventKit."""

import time
from collections.abc import Iterator
from typing import Any

import msgspec

from rcc.errors import RccError
from rcc.health.trials import Trials
from rcc.setup.dev import CallTool, find_dev
from rcc.setup.files import only_one, replace_file
from rcc.setup.findings import Finding, attempt, summary
from rcc.setup.grants import needed_kinds
from rcc.store.calendars import NOUN
from rcc.store.context import Context
from rcc.wire.calls import Observation, Probe
from rcc.wire.records import Calendar, Kind


def run_selftest(ctx: Context, call: CallTool, context: str) -> dict[str, Any]:
    """Run the self-test and return its report, which is also saved, since launchd shows no output.

    `context` labels the report with where the run was started.
    """
    home = ctx.runtime.settings.home
    with only_one(home, "self-test"):
        calendars = _dev_calendars(ctx)
        findings: list[Finding] = []
        for kind, calendar in calendars.items():
            trials = Trials(call, kind, ctx.calendars.short_id(calendar), ctx.zone.day(ctx.now))
            findings += trials.run()
        observations: list[Observation] = []
        if len(calendars) == len(NOUN):
            findings += attempt("probe", _probe, ctx, calendars, observations)
    report = summary(findings) | {
        "context": context,
        "store": ctx.greeting().store,
        "observed": {each.name: each.observed for each in observations},
    }
    replace_file(home / "logs" / f"selftest-{context}.json", msgspec.json.encode(report))
    return report


def _dev_calendars(ctx: Context) -> dict[Kind, Calendar]:
    calendars = {}
    for kind in needed_kinds(ctx.config):
        if not (found := find_dev(ctx, kind)):
            raise RccError(
                "not_found",
                f"The self-test writes only in a {NOUN[kind]} of its own, which is not there. "
                "Run `rcc setup --dev` in Terminal.",
            )
        calendars[kind] = found
    if not calendars:
        raise RccError("unsupported", "There is nothing to test. Run `rcc setup --enable calendar`.")
    return calendars


def _probe(
    ctx: Context, calendars: dict[Kind, Calendar], observations: list[Observation]
) -> Iterator[Finding]:
    """Compare this Mac's EventKit with the stand-in that rcc is tested on, adding to `observations`.

    A difference is only a warning: it is the stand-in that has to change.
    """
    probe = Probe(calendar_id=calendars["event"].id, list_id=calendars["reminder"].id)
    with ctx.runtime.write_lock.held(ctx.deadline):
        observations += ctx.call_helper(probe, seconds=max(1, ctx.deadline - time.monotonic()))
    different = [each for each in observations if each.observed not in each.assumed]
    for each in different:
        detail = f"EventKit gave {each.observed!r}; rcc is tested only with {', '.join(each.assumed)}."
        yield Finding(each.name, "warn", detail, "Send `rcc selftest --json` to rcc's maintainers.")
    if observations:
        same = len(observations) - len(different)
        yield Finding("probe", "ok", f"{same} of {len(observations)} EventKit behaviours are as assumed.")
