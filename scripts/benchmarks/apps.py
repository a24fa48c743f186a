"""Reading another app's database, generated at each size."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.report import Table
from benchmarks.session import Session
from benchmarks.sites import SCALES, Bench

Calls = dict[str, tuple[str, dict[str, Any]]]


def app_table(
    bench: Bench,
    toolset: str,
    usual: int,
    fill: Callable[[Path, int], None],
    calls: Callable[[Session], Calls],
) -> Table:
    columns = {}
    for size in bench.sizes:
        count, environ = round(usual * SCALES[size]), bench.home(f'toolsets = ["{toolset}"]')
        fill(Path(environ["HOME"]), count)
        with Session(environ) as session:
            works = {name: partial(_find, session, *call) for name, call in calls(session).items()}
            columns[f"{count:,} {toolset}"] = times = bench.pace.in_turns(works, 20, 4)
    rows = [[name, *(column[name].spread() for column in columns.values())] for name in times]
    return Table(f"{toolset.title()}, ms", ["Call", *columns], rows)


def _find(session: Session, tool: str, arguments: dict[str, Any]) -> None:
    if not session.call(tool, **arguments)["data"]:
        raise SystemExit(f"{tool} found nothing")
