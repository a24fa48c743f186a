"""A page of 50 events: against a longer range, and against a server that does nothing."""

from datetime import timedelta
from functools import partial
from statistics import mean

from benchmarks import seed
from benchmarks.report import Findings, Goal, Table, ms
from benchmarks.session import BARE, Session
from benchmarks.sites import Bench, Site
from benchmarks.timing import Times

WEEK = seed.week(1)


def measure(bench: Bench) -> Findings:
    rows = []
    for site in bench.sites():
        # Both begin on the same day, so that they return the same rows.
        first = seed.FIRST_DAY if site.writable else seed.MONDAY - timedelta(365)
        ranges = {"month": first + timedelta(30), "decade": first + timedelta(3652)}
        with Session(site.environ) as session:
            works = {
                name: partial(session.call, "list_events", **{"from": str(first), "to": str(last)})
                for name, last in ranges.items()
            }
            times = bench.pace.in_turns(works, 200, 1.5)
        ratio = times["decade"].p50 / times["month"].p50
        yield Goal(f"First page of ten years, against a month's ({site.name})", ratio, 1.5)
        rows.append([site.name, times["month"].median_ms(), times["decade"].median_ms(), ms(site.first_read)])
    yield Table("First pages", ["Store", "A month, ms", "Ten years, ms", "First command ever, ms"], rows)

    for site in bench.sites("swift"):
        count, whole, queries, bare = _week(bench, site)
        measured = f"A week's {count} events, less the stand-in's queries, against the bare server"
        yield Goal(f"{measured} ({site.name})", (whole - queries) / bare, 8)


def _week(bench: Bench, site: Site) -> tuple[int, float, float, float]:
    """Means, because the stand-in gives only a total. That of a lone first call is taken off it."""
    with Session(site.environ) as session:
        count = len(session.call("list_events", **WEEK)["data"])
    warming = site.store.stats()["query_seconds"]
    ours, theirs = Times(), Times()
    with Session(site.environ) as session, Session(site.environ, BARE) as bare:
        session.call("list_events", **WEEK)
        bare.call("repeat", text=session.text)
        for _ in bench.pace.rounds(1000, 2):
            session.call("list_events", **WEEK)
            bare.call("repeat")
            ours.append(session.seconds)
            theirs.append(bare.seconds)
    return count, mean(ours), (site.store.stats()["query_seconds"] - warming) / len(ours), mean(theirs)
