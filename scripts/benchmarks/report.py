"""What a part reports, and its Markdown."""

import os
import platform
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

BEGIN, END = "<!-- scripts/benchmark --write replaces from here -->", "<!-- to here -->"


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    excerpt: Sequence[Sequence[str]] | None = None  # what the manual has, in place of many rows
    in_manual: bool = True  # otherwise its goals stand for it there

    def markdown(self, *, short: bool) -> str:
        rows = self.excerpt if short and self.excerpt else self.rows
        lines = (f"| {' | '.join(row)} |" for row in (self.header, *rows))
        return "\n".join([f"### {self.title}\n", next(lines), "|---" * len(self.header) + "|", *lines])


class Goal(NamedTuple):
    measure: str
    value: float
    most: float
    form: str = "{:.2f}x"

    def row(self) -> list[str]:
        holds = "yes" if self.value <= self.most else "**no**"
        return [self.measure, self.form.format(self.value), self.form.format(self.most), holds]


Findings = Iterator[Table | Goal]


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{2 if seconds < 0.001 else 1 if seconds < 0.1 else 0}f}"


def mb(size: int) -> str:
    return f"{size / 1e6:,.1f}"


def timed_table(
    title: str,
    header: Sequence[str],
    rows: Sequence[tuple[list[str], list[float | None]]],
    kept: Container[str],
) -> Table:
    """Return a table whose rows are some leading cells and then times, or None where none was taken.

    Its excerpt has the rows whose first cell is in `kept`, the slowest in each column, and the medians.
    """
    lines = [[*cells, *("" if each is None else ms(each) for each in seconds)] for cells, seconds in rows]
    columns = list(zip(*(seconds for _, seconds in rows), strict=True))
    slowest = {column.index(max(filter(None, column))) for column in columns}
    excerpt = [line for number, line in enumerate(lines) if number in slowest or line[0] in kept]
    blanks = [""] * (len(rows[0][0]) - 1)
    medians = [
        f"The median of all {len(rows)}",
        *blanks,
        *(ms(median(filter(None, column))) for column in columns),
    ]
    return Table(title, header, lines, [*excerpt, medians])


def markdown(findings: Sequence[Table | Goal], stores: str, *, short: bool = False) -> str:
    """Return the goals and the tables. The `short` form has excerpts, and each goal's worst case alone."""
    tables = [each for each in findings if isinstance(each, Table) and (each.in_manual or not short)]
    goals = [each for each in findings if isinstance(each, Goal)]
    if goals:
        rows = [each.row() for each in (_worst_cases(goals) if short else goals)]
        tables.insert(0, Table("Goals", ["Measure", "Result", "At most", "Holds"], rows))
    heading = f"Measured on {_machine()}, {stores}."
    return "\n\n".join([heading, *(table.markdown(short=short) for table in tables)])


def _worst_cases(goals: Iterable[Goal]) -> list[Goal]:
    """Keep the worst of the goals whose measures differ only in a closing parenthesis."""
    cases: dict[str, list[Goal]] = {}
    for goal in goals:
        cases.setdefault(re.sub(r" \([^(]*\)$", "", goal.measure), []).append(goal)
    return [max(each, key=lambda goal: goal.value - goal.most) for each in cases.values()]


def write_into(page: Path, figures: str) -> None:
    before, rest = page.read_text().split(BEGIN)
    page.write_text(f"{before}{BEGIN}\n\n{figures}\n\n{END}{rest.split(END)[1]}")


def _machine() -> str:
    details = Path("/proc/cpuinfo")
    named = details.exists() and re.search(r"model name\s*: (.*)", details.read_text())
    hardware = f"{os.cpu_count()} cores, {named[1] if named else platform.machine()}"
    memory = f"{psutil.virtual_memory().total / 2**30:.0f} GB"
    return f"{platform.system()} ({hardware}, {memory}) with Python {platform.python_version()}"
