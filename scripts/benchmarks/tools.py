"""Every default tool, over stdio."""

from collections import defaultdict
from typing import Any

from benchmarks import workload
from benchmarks.eventkit import work_of
from benchmarks.report import Findings, Table, mb, ms
from benchmarks.session import BARE, Envelope, Session, bare_seconds, peak
from benchmarks.sites import Bench, Site
from benchmarks.timing import Times


class _Run:
    """A site's rounds, with the bare server returning the same bytes after each call."""

    def __init__(self, bench: Bench, site: Site) -> None:
        self.site = site
        self.times: dict[str, Times] = defaultdict(Times)
        self.bare: dict[str, Times] = defaultdict(Times)
        self.sizes: dict[str, int] = {}
        self.counts: dict[str, str] = {}
        with Session(site.environ) as self._session, Session(site.environ, BARE) as self._bare:
            for self.rounds in bench.pace.rounds(20, 12):
                self._round(self._timed, self.rounds)
            if site.writable:
                workload.self_test(self._timed, self._session.call)
            self.peaks = peak(self._session.server), peak(self._session.helper)
        if site.kind == "swift":
            self._round(self._counted, self.rounds + 1)

    def _round(self, call: workload.Call, number: int) -> None:
        workload.read(call)
        if self.site.writable:
            workload.write(call, number)

    def _timed(self, label: str, /, **arguments: Any) -> Envelope:
        session = self._session
        envelope = session.call(workload.tool_of(label), **arguments)
        if self.rounds:
            self.times[label].append(session.seconds)
            self.bare[label].append(bare_seconds(self._bare, session.text))
            self.sizes[label] = len(session.text.encode())
        return envelope

    def _counted(self, label: str, /, **arguments: Any) -> Envelope:
        work = work_of(self.site, workload.tool_of(label), [arguments])
        self.counts[label] = f"{work.objects:,} / {work.lazy_loads:,}"
        return work.replies[0]


def measure(bench: Bench) -> Findings:
    runs = [_Run(bench, site) for site in bench.sites()]
    for size in dict.fromkeys(run.site.size for run in runs):
        first, *_ = alike = [run for run in runs if run.site.size == size]
        counted = [run for run in alike if run.counts]
        header = ["Tool", "Bytes", "Bare, ms", *(f"{run.site.kind}, ms" for run in alike)]
        rows = [
            [
                *(_code(label), f"{first.sizes[label]:,}", ms(first.bare[label].p50)),
                *(run.times[label].spread() for run in alike),
                *(run.counts.get(label, "") for run in counted),
            ]
            for label in first.times
        ]
        yield Table(f"Tools, {size or 'real'} store", header + ["Objects / lazy loads"] * len(counted), rows)
    rows = [[run.site.name, str(run.rounds), *map(mb, run.peaks)] for run in runs]
    yield Table("Peak memory over those calls", ["Store", "Rounds", "Server, MB", "Helper, MB"], rows)


def _code(label: str) -> str:
    tool = workload.tool_of(label)
    return label.replace(tool, f"`{tool}`", 1)
