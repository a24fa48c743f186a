"""Every default tool, over stdio."""

from collections import defaultdict
from typing import Any

from benchmarks import workload
from benchmarks.eventkit import counting
from benchmarks.report import Findings, ms, timed_table
from benchmarks.session import Envelope, Session
from benchmarks.sites import Bench, Site
from benchmarks.timing import Times

_IN_THE_MANUAL = (
    "`get_agenda`, a day",
    "`list_events`, a week",
    "`search_events`, no match in two years",
    "`find_free_time`, a week",
    "`list_reminders`",
    "`create_event`",
    "`update_event`, a series",
    f"`create_reminders`, {workload.BATCH}",
)


class _Run:
    """A site's timed rounds."""

    def __init__(self, bench: Bench, site: Site) -> None:
        self.times: dict[str, Times] = defaultdict(Times)
        self.sizes: dict[str, int] = {}
        with Session(site.environ) as self._session:
            self._session.call("get_agenda")  # the helper's start is not timed
            for self.rounds in bench.pace.rounds(20, 6, warm_up=site.size != "large"):
                _round(site, self._timed, self.rounds)
            if site.writable and site.size != "large":
                workload.self_test(self._timed, self._session.call)

    def _timed(self, label: str, /, **arguments: Any) -> Envelope:
        session = self._session
        envelope = session.call(workload.tool_of(label), **arguments)
        if self.rounds:
            self.times[label].append(session.seconds)
            self.sizes[label] = len(session.text.encode())
        return envelope


def measure(bench: Bench) -> Findings:
    sites = bench.sites()
    runs = [_Run(bench, site) for site in sites]
    counted = bench.sites("swift")[:1]
    estimates = [_mac_estimates(site) for site in counted]
    rows = [
        (
            [_code(label), f"{size:,}", *(each.get(label, "") for each in estimates)],
            [run.times[label].p50 if label in run.times else None for run in runs],
        )
        for label, size in runs[0].sizes.items()
    ]
    header = ["Tool", "Bytes", *(f"Mac estimate ({site.size})" for site in counted)]
    yield timed_table("Tools, ms", header + [site.name for site in sites], rows, _IN_THE_MANUAL)


def _round(site: Site, call: workload.Call, number: int) -> None:
    workload.read(call)
    if site.writable:
        workload.write(call, number)


def _mac_estimates(site: Site) -> dict[str, str]:
    """Run a further round, with each call in a new helper, and return its estimated time in EventKit."""
    estimates = {}

    def counted(label: str, /, **arguments: Any) -> Envelope:
        with counting(site) as (call, work):
            envelope = call(workload.tool_of(label), **arguments)
        estimates[label] = ms(work.mac_seconds) if work.mac_seconds else "0"
        return envelope

    _round(site, counted, 99)
    return estimates


def _code(label: str) -> str:
    tool = workload.tool_of(label)
    return label.replace(tool, f"`{tool}`", 1)
