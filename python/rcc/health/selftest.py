"""Real writes through the real tools, in the self-test's own calendar and list, and the helper's probe."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import msgspec

from rcc.errors import RccError
from rcc.health.trials import Trials
from rcc.setup.dev import CallTool, find_dev
from rcc.setup.exclusion import only_one
from rcc.setup.files import replace_file
from rcc.setup.findings import Finding, attempt, summary
from rcc.setup.grants import needed_kinds
from rcc.store.calendars import NOUN
from rcc.store.context import Context
from rcc.wire.calls import Observation, Probe
from rcc.wire.records import Calendar, Kind


def run_selftest(ctx: Context, call: CallTool, context: str) -> dict[str, Any]:
    """`context` names where it was started from. The report is also saved, since launchd shows none."""
    home = ctx.runtime.settings.home
    with only_one(home, "self-test"):
        places = _dev_places(ctx)
        findings: list[Finding] = []
        for kind, calendar in places.items():
            trials = Trials(call, kind, ctx.calendars.short_id(calendar), ctx.zone.day(ctx.now))
            findings += trials.run()
        observations: list[Observation] = []
        if len(places) == len(NOUN):
            findings += attempt("probe", partial(_probe, ctx, places, observations))
    report = summary(findings) | {
        "context": context,
        "store": ctx.greeting().store,
        "observed": {each.name: each.observed for each in observations},
    }
    replace_file(home / "logs" / f"selftest-{context}.json", msgspec.json.encode(report))
    return report


def _dev_places(ctx: Context) -> dict[Kind, Calendar]:
    places = {}
    for kind in needed_kinds(ctx.config):
        if not (found := find_dev(ctx, kind)):
            raise RccError(
                "not_found",
                f"The self-test writes only in a {NOUN[kind]} of its own, which is not there. "
                "Run `rcc setup --dev` in Terminal.",
            )
        places[kind] = found
    if not places:
        raise RccError("unsupported", "There is nothing to test. Run `rcc setup --enable calendar`.")
    return places


def _probe(ctx: Context, places: dict[Kind, Calendar], observations: list[Observation]) -> Iterator[Finding]:
    """A difference is no failure of this Mac: it is the stand-in that has to follow."""
    probe = Probe(calendar_id=places["event"].id, list_id=places["reminder"].id)
    with ctx.runtime.write_lock.held(ctx.deadline):
        observations += ctx.call_helper(probe, seconds=max(1, ctx.deadline - time.monotonic()))
    different = [each for each in observations if each.observed not in each.assumed]
    for each in different:
        detail = f"EventKit gave {each.observed!r}; the stand-in plays only {', '.join(each.assumed)}."
        yield Finding(each.name, "warn", detail, "Send `rcc selftest --json` to rcc's maintainers.")
    if observations:
        same = len(observations) - len(different)
        yield Finding("probe", "ok", f"{same} of {len(observations)} EventKit behaviours are as assumed.")
