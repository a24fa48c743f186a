"""A long session: whether memory grows, and whether anything runs between calls."""

import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import count, islice

import psutil

from benchmarks import seed
from benchmarks.report import Findings, Goal, Table, mb
from benchmarks.session import Session, resident
from benchmarks.sites import Bench, Site

# Each read of a folder looks at every file, so thousands of the usual one would take minutes.
_SIZES = {"swift": "usual", "folder": "small", "real": ""}


def measure(bench: Bench) -> Findings:
    early, late, pause = (20, 40, 0.2) if bench.pace.quick else (1_000, 5_000, 5)
    sites = [bench.site(kind, bench.sizes[0] if bench.pace.quick else _SIZES[kind]) for kind in bench.kinds]
    with ExitStack() as stack, ThreadPoolExecutor() as threads:
        sessions = [stack.enter_context(Session(site.environ)) for site in sites]
        sizes = list(threads.map(partial(_soak, early, late), sites, sessions))
        time.sleep(pause / 10)
        processes = [each for session in sessions for each in (session.server, session.helper)]
        before = sum(map(_processor_seconds, processes))
        time.sleep(pause)
        idle = sum(map(_processor_seconds, processes)) - before
    rows = []
    for site, (then, now) in zip(sites, sizes, strict=True):
        yield Goal(f"Memory after {late:,} calls, against {early:,} ({site.name})", sum(now) / sum(then), 1.1)
        rows.append([site.name, *(f"{mb(a)} → {mb(b)}" for a, b in zip(then, now, strict=True))])
    yield Goal(f"Processor time in {pause} idle seconds after that", round(idle * 1000), 0, "{} ms")
    yield Table(
        f"Memory after {early:,} and {late:,} calls",
        ["Store", "Server, MB", "Helper, MB"],
        rows,
        in_manual=False,
    )


def _soak(early: int, late: int, site: Site, session: Session) -> list[tuple[int, int]]:
    calls, sizes = _mixed_calls(site, session), []
    for more in (early, late - early):
        for _ in islice(calls, more):
            pass
        sizes.append((resident(session.server), resident(session.helper)))
    return sizes


def _mixed_calls(site: Site, session: Session) -> Iterator[object]:
    """Over weeks from all ten years, so that whatever is kept for each item shown has time to pile up."""
    chance, call = random.Random(1), session.call
    for number in count():
        week = seed.week(chance.randrange(-seed.WEEKS_BACK, seed.WEEKS - seed.WEEKS_BACK))
        yield (listed := call("list_events", **week))
        for row in listed["data"][:1]:
            yield call("get_event", id=row["id"])
        yield call("get_agenda", **week)
        yield call("search_events", text="review", include_details=True, **week)
        yield call("find_free_time", duration_minutes=30, **seed.week(chance.randrange(1, 50)))
        yield call("list_reminders")
        yield call("list_calendars")
        if site.writable:
            yield (made := call("create_reminder", title=f"Passing {number}"))
            yield call("update_reminder", id=made["data"]["id"], due="tomorrow")
            yield call("delete_reminder", id=made["data"]["id"])


def _processor_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system
