"""Times a tick with nothing due, a run of each trigger, and an approval."""

import sys
from functools import partial
from unittest.mock import patch

from benchmarks.report import Findings, Goal, Table, ms
from benchmarks.session import Session, succeeded
from benchmarks.sites import Bench, Site
from benchmarks.timing import RCC, output_of, seconds_of
from rcc.automations import approval, runner
from rcc.automations.triggers import TRIGGERS
from rcc.store.context import Context, Runtime
from rcc.tools.dispatch import run_tool

_BASELINE, _TICK = '`python -c "import sqlite3, msgspec"`', "`rcc automations run`"
_COMMANDS = {
    _BASELINE: [sys.executable, "-c", "import sqlite3, msgspec"],
    _TICK: [RCC, "automations", "run"],
}
_YEARLY = {"every_minutes": 366 * 24 * 60}


def measure(bench: Bench) -> Findings:
    environ = bench.home()
    with Session(environ) as session:
        session.call("create_automation", name="Idle", trigger="agenda", **_YEARLY)
    works = {name: partial(output_of, command, environ) for name, command in _COMMANDS.items()}
    times = bench.pace.in_turns(works, 40, 3)
    yield Goal(f"An idle tick, against {_BASELINE}", times[_TICK].p50 / times[_BASELINE].p50, 2)

    if sites := bench.sites("swift", "folder"):
        columns = [_time_triggers(bench, site) for site in sites]
        rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
        yield Table(
            "Rules, with the helper running, ms",
            ["Trigger", *(site.name for site in sites)],
            rows,
            in_manual=False,
        )


def _time_triggers(bench: Bench, site: Site) -> dict[str, str]:
    """Time each trigger, and an approval, in this process, where notifications can be suppressed."""
    with site.runtime() as runtime, patch.object(runner, "notify"):
        staging = {"lists": "Tasks", "action": "delete", "max_matches": 20}
        for trigger in TRIGGERS:
            own = staging if trigger == "completed_reminders" else {}
            _call(runtime, "create_automation", name=trigger, trigger=trigger, **_YEARLY, **own)
        action = _run(runtime, "completed_reminders")
        times = bench.pace.in_turns({trigger: partial(_run, runtime, trigger) for trigger in TRIGGERS}, 20, 2)
        pending, shown = approval.review(Context(runtime), action)
        each = seconds_of(partial(approval.carry_out, Context(runtime), pending, shown)) / len(shown)
    return {f"`{name}`": taken.median_ms() for name, taken in times.items()} | {
        "Approval, each reminder": ms(each)
    }


def _call(runtime: Runtime, tool: str, **arguments: object) -> None:
    succeeded(tool, run_tool(runtime, tool, arguments).envelope)


def _run(runtime: Runtime, rule: str) -> str | None:
    """Run an automation, and return the id of the action that it staged, if any."""
    entry = runner.run_now(Context(runtime), rule)
    if entry.status == "failed":
        raise SystemExit(f"The rule {rule} failed: {entry.facts}")
    return entry.facts.action_id
