"""What a week's page asks of EventKit. These are counts, so a busy machine does not change them."""

import random
from bisect import bisect_right
from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

from benchmarks import seed
from benchmarks.report import Findings, Goal, Table
from benchmarks.session import Envelope, succeeded
from benchmarks.sites import Bench, Site
from rcc.store.context import Context
from rcc.tools.dispatch import run_tool

PAGE = 50


class Work(NamedTuple):
    objects: int
    lazy_loads: int
    replies: list[Envelope]


def work_of(site: Site, tool: str, calls: Iterable[dict[str, Any]]) -> Work:
    """In a helper of their own, since the stand-in gives its counts as it exits."""
    with site.runtime() as runtime:
        Context(runtime).greeting()  # a tool may not start it
        replies = [succeeded(tool, run_tool(runtime, tool, arguments).envelope) for arguments in calls]
    counts = site.store.stats()
    return Work(counts["occurrences"], counts["lazy_loads"], replies)


def measure(bench: Bench) -> Findings:
    count, chance = 1 if bench.pace.quick else 26, random.Random(1)
    weeks = [seed.week(number) for number in range(count)]
    scattered = [seed.seven_days(chance.randrange(-1500, 1500)) for _ in range(count)]
    # Each inner list is read by one helper.
    cases = {
        "weeks in a row": [weeks],
        "each week in a new helper": [[week] for week in weeks],
        "7 days from random dates": [scattered],
    }
    rows = []
    for site in bench.sites("swift"):
        loads = shown = 0
        for case, groups in cases.items():
            works = [work_of(site, "list_events", group) for group in groups]
            returned = sum(len(reply["data"]) for work in works for reply in work.replies)
            objects, least = sum(work.objects for work in works), _least(site, chain(*groups))
            loads += sum(work.lazy_loads for work in works)
            shown += returned
            yield Goal(f"EventKit objects, against rows ({site.name}; {case})", objects / returned, 1.2)
            rows.append([site.name, case, *(f"{each / count:.1f}" for each in (returned, least, objects))])
        # A row needs its guests, for my_status, and nothing else that loads lazily.
        yield Goal(f"Lazy loads, against rows ({site.name})", loads / shown, 1)
    if rows:
        header = ["Store", "Read", "Rows", "Fewest objects possible", "Objects"]
        yield Table(f"EventKit's work for a week's first page, mean of {count}", header, rows)


def _least(site: Site, ranges: Iterable[dict[str, str]]) -> int:
    """What one query of the perfect length would bring: a row past the page, and all that tie with it."""
    replies = work_of(site, "list_events", [each | {"limit": 200} for each in ranges]).replies
    starts = ([row["start"] for row in reply["data"]] for reply in replies)
    return sum(bisect_right(each, each[PAGE]) if len(each) > PAGE else len(each) for each in starts)
