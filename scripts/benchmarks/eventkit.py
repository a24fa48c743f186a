"""What a week's page asks of EventKit. These are counts, so a busy machine does not change them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from benchmarks import seed
from benchmarks.report import Findings, Goal, Table
from benchmarks.session import Envelope, succeeded
from benchmarks.sites import Bench, Site
from rcc.tools.dispatch import run_tool


class Work(NamedTuple):
    objects: int
    lazy_loads: int
    replies: list[Envelope]


def work_of(site: Site, tool: str, calls: Iterable[dict[str, Any]]) -> Work:
    """In a helper of their own, since the stand-in gives its counts as it exits."""
    with site.runtime() as runtime:
        runtime.start_helper()
        replies = [succeeded(tool, run_tool(runtime, tool, arguments).envelope) for arguments in calls]
        succeeded("list_sources", run_tool(runtime, "list_sources", {}).envelope)  # it has started by then
    counts = site.store.stats()
    return Work(counts["occurrences"], counts["lazy_loads"], replies)


def measure(bench: Bench) -> Findings:
    weeks = [seed.week(number) for number in range(2 if bench.pace.quick else 26)]
    rows = []
    for site in bench.sites("swift"):
        cases = {
            "each in a new helper": [work_of(site, "list_events", [week]) for week in weeks],
            "one after another": [work_of(site, "list_events", weeks)],
        }
        for case, works in cases.items():
            returned = [sum(len(reply["data"]) for reply in work.replies) for work in works]
            objects = sum(work.objects for work in works)
            worst = max(work.objects / count for work, count in zip(works, returned, strict=True))
            yield Goal(
                f"EventKit objects for a week, against its rows ({site.name}; {case})",
                objects / sum(returned),
                1.2,
            )
            rows.append(
                [site.name, case, f"{sum(returned):,}", f"{objects:,}", f"{worst:.2f}x" * (len(works) > 1)]
            )
        loads = sum(work.lazy_loads for works in cases.values() for work in works)
        yield Goal(f"Lazy loads for those weeks ({site.name})", loads, 0, "{}")
    if rows:
        yield Table(
            f"First pages of {len(weeks)} weeks", ["Store", "Read", "Rows", "Objects", "Worst week"], rows
        )
