"""Reading another app's database, generated at each size."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.report import Table
from benchmarks.session import Session
from benchmarks.sites import SCALES, Bench
from benchmarks.timing import Times

Calls = dict[str, tuple[str, dict[str, Any]]]
Columns = dict[int, dict[str, Times]]  # by the number of items, smallest first, and then by call


def time_app(
    bench: Bench,
    toolset: str,
    usual: int,
    fill: Callable[[Path, int], None],
    calls: Callable[[Session], Calls],
) -> Columns:
    """The sizes take turns, and the small one is always among them, to show how time grows."""
    counts = sorted({round(usual * SCALES[size]) for size in ("small", *bench.sizes)})
    works = {}
    with ExitStack() as sessions:
        for count in counts:
            environ = bench.home(f'toolsets = ["{toolset}"]')
            fill(Path(environ["HOME"]), count)
            session = sessions.enter_context(Session(environ))
            named = calls(session)
            works |= {f"{count} {name}": partial(_find, session, *call) for name, call in named.items()}
        times = bench.pace.in_turns(works, 20, 5)
    return {count: {name: times[f"{count} {name}"] for name in named} for count in counts}


def app_table(toolset: str, columns: Columns) -> Table:
    rows = [
        [name, *(column[name].median_ms() for column in columns.values())] for name in columns[min(columns)]
    ]
    return Table(
        f"{toolset.title()}, ms",
        ["Call", *(f"{count:,} {toolset}" for count in columns)],
        rows,
        in_manual=False,
    )


def _find(session: Session, tool: str, arguments: dict[str, Any]) -> None:
    if not session.call(tool, **arguments)["data"]:
        raise SystemExit(f"{tool} found nothing")
