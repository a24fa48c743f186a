"""What a part reports, and its Markdown."""

import os
import platform
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

BEGIN, END = "<!-- scripts/benchmark --write replaces from here -->", "<!-- to here -->"


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def markdown(self) -> str:
        lines = (f"| {' | '.join(row)} |" for row in (self.header, *self.rows))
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


def markdown(findings: Iterable[Table | Goal], stores: str) -> str:
    tables, goals = [], []
    for each in findings:
        if isinstance(each, Goal):
            goals.append(each.row())
        else:
            tables.append(each)
    if goals:
        tables.insert(0, Table("Goals", ["Measure", "Result", "At most", "Holds"], goals))
    return "\n\n".join([f"Measured on {_machine()}, {stores}.", *(table.markdown() for table in tables)])


def write_into(page: Path, figures: str) -> None:
    before, rest = page.read_text().split(BEGIN)
    page.write_text(f"{before}{BEGIN}\n\n{figures}\n\n{END}{rest.split(END)[1]}")


def _machine() -> str:
    details = Path("/proc/cpuinfo")
    named = details.exists() and re.search(r"model name\s*: (.*)", details.read_text())
    hardware = f"{os.cpu_count()} cores, {named[1] if named else platform.machine()}"
    memory = f"{psutil.virtual_memory().total / 2**30:.0f} GB"
    return f"{platform.system()} ({hardware}, {memory}) with Python {platform.python_version()}"
