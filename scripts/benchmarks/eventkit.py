"""What common jobs ask of EventKit. These are counts, so a busy machine does not change them."""

import random
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from benchmarks import seed
from benchmarks.report import Findings, Goal, Table, ms
from benchmarks.session import Envelope, succeeded
from benchmarks.sites import Bench, Site
from rcc.store.context import Context
from rcc.tools.dispatch import run_tool

PAGE, BATCH, NEW_SERIES = 50, 100, 12

Call = Callable[..., Envelope]


@dataclass
class Work:
    queries: int = 0
    events: int = 0
    reminders: int = 0
    lazy_loads: int = 0

    @property
    def objects(self) -> int:
        return self.events + self.reminders

    @property
    def mac_seconds(self) -> float:
        """Estimate the time on a Mac, from the costs that other EventKit projects have published."""
        return (self.queries + 0.16 * self.events + 0.35 * self.reminders + 0.6 * self.lazy_loads) / 1000


@contextmanager
def counting(site: Site) -> Iterator[tuple[Call, Work]]:
    """Yield a way to call tools, and their work. The stand-in counts as it exits, so that is set last."""
    work = Work()
    with site.runtime() as runtime:
        Context(runtime).read_calendars()  # a tool may not open the store, which would leave the last counts

        def call(tool: str, /, **arguments: Any) -> Envelope:
            return succeeded(tool, run_tool(runtime, tool, arguments).envelope)

        yield call, work
    counts = site.store.stats()
    work.queries, work.lazy_loads = counts["queries"], counts["lazy_loads"]
    work.events, work.reminders = counts["occurrences"] - counts["reminders"], counts["reminders"]


def measure(bench: Bench) -> Findings:
    sites = bench.sites("swift")
    cells: dict[str, list[str]] = {}
    for site in sites:
        for job, work, most in (*_series(site), *_batches(site), *_reads(site)):
            cells.setdefault(job, []).extend([f"{work.queries:,} / {work.objects:,}", ms(work.mac_seconds)])
            if site is sites[0]:  # the allowances do not grow with the store
                yield Goal(f"{job}: EventKit objects ({site.size})", work.objects, most, "{:,.0f}")
        yield from _weeks(site, 1 if bench.pace.quick else 26)
    if sites:
        names = ("Queries / objects", "Mac estimate, ms")
        header = ["Job", *(f"{name} ({site.size})" for site in sites for name in names)]
        yield Table("EventKit's work", header, [[job, *row] for job, row in cells.items()])


# A job's name, its work, and the most objects that it may take. Each leaves the store as it found it.
Jobs = Iterator[tuple[str, Work, float]]


def _once(site: Site, tool: str, /, **arguments: Any) -> tuple[Envelope, Work]:
    with counting(site) as (call, work):
        return call(tool, **arguments), work


def _series(site: Site) -> Jobs:
    first = _once(site, "search_events", text=seed.ENDLESS_TITLE, limit=1)[0]["data"][0]
    edited, work = _once(site, "update_event", id=first["id"], recurrence_scope="all", notes="Agenda")
    yield "Edit an endless weekly series", work, 1_500
    _once(site, "undo", operation_id=edited["operation_id"])

    start = f"{seed.MONDAY + timedelta(8)}T07:00"
    items = [{"title": f"New {n}", "start": start, "recurrence": "FREQ=WEEKLY"} for n in range(NEW_SERIES)]
    made, _ = _once(site, "create_events", items=items)
    _, work = _once(site, "undo", operation_id=made["operation_id"])
    yield f"Undo {NEW_SERIES} new series", work, 1_500 * NEW_SERIES


def _batches(site: Site) -> Jobs:
    titles = [f"Errand {number}" for number in range(BATCH)]
    made, work = _once(site, "create_reminders", items=[{"title": title} for title in titles])
    yield f"Create {BATCH} reminders", work, 1_000
    completed, work = _once(site, "complete_reminders", ids=titles)
    yield f"Complete {BATCH} by title", work, 1_000
    for reply in (completed, made):
        _once(site, "undo", operation_id=reply["operation_id"])


def _reads(site: Site) -> Jobs:
    with counting(site) as (call, work):
        pages = call("list_reminders", completion="any", limit=200)["pagination"]
        while cursor := pages["next_cursor"]:
            pages = call("list_reminders", completion="any", limit=200, cursor=cursor)["pagination"]
    yield "Page through every reminder", work, 1.25 * pages["total"]

    day = seed.MONDAY + timedelta(8)
    span = {"from": str(day), "to": str(day)}
    events = _once(site, "list_events", limit=200, **span)[0]["data"]
    due = _once(site, "list_reminders", due_to=str(day + timedelta(3)))[0]["pagination"]["total"]
    yield "A day's agenda", _once(site, "get_agenda", **span)[1], len(events) + due


def _weeks(site: Site, count: int) -> Iterator[Goal]:
    """Compare a week's first page with one query of the perfect length, which would load as much lazily."""
    chance = random.Random(1)
    cases = {
        "from Monday": [seed.week(number) for number in range(count)],
        "from any day": [seed.seven_days(chance.randrange(-1500, 700)) for _ in range(count)],
    }
    for case, ranges in cases.items():
        with counting(site) as (call, work):
            for each in ranges:
                call("list_events", **each)
        with counting(site) as (call, _):
            least = sum(_fewest(call("list_events", limit=200, **each)) for each in ranges)
        perfect = Work(queries=count, events=least, lazy_loads=work.lazy_loads)
        measured = f"A week's page against one perfect query, by the Mac estimate ({site.size}, {case})"
        yield Goal(measured, work.mac_seconds / perfect.mac_seconds, 1.5)


def _fewest(reply: Envelope) -> int:
    """Count a page's rows, the row after them, and all that start with that one."""
    starts = [row["start"] for row in reply["data"]]
    return bisect_right(starts, starts[PAGE]) if len(starts) > PAGE else len(starts)
