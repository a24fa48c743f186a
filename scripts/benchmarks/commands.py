"""The everyday commands as whole processes, beside khal on the same files."""

import shlex
from functools import partial
from pathlib import Path

from benchmarks.report import Findings, Goal, Table, mb
from benchmarks.sites import Bench, Site
from benchmarks.timing import PROGRAMS, output_of, peak_of
from rcc.folder.layout import HOLDS_FILE

KHAL, AGENDA = "khal list today 7d", "rcc agenda next_7_days"
READS = (
    AGENDA,
    "rcc free",
    "rcc briefing",
    "rcc events list",
    "rcc reminders list",
    "rcc history",
    "rcc status",
)
# In this order they leave the store as it was.
WRITES = (
    "rcc events add Lunch 'tomorrow 12:30'",
    "rcc events edit Lunch --on tomorrow --location Canteen",
    "rcc events delete Lunch --on tomorrow",
    "rcc reminders add Milk",
    "rcc reminders complete Milk",
    "rcc undo",
    "rcc reminders edit Milk --priority high",
    "rcc reminders delete Milk",
)


def measure(bench: Bench) -> Findings:
    cells: dict[str, dict[str, str]] = {}
    sites = bench.sites()
    for site in sites:
        lines = [*READS, *WRITES * site.writable]
        if site.kind == "folder" and site.size != "large":  # khal takes minutes to index the large one
            yield _against_khal(bench, site, cells)
            lines.remove(AGENDA)
        for line, cell in _measured(bench, site, lines, 8)[1].items():
            cells.setdefault(line, {})[site.name] = cell
    rows = [[f"`{line}`", *(by_site.get(site.name, "") for site in sites)] for line, by_site in cells.items()]
    yield Table("Commands: ms, and peak MB", ["Command", *(site.name for site in sites)], rows)


def _measured(
    bench: Bench, site: Site, lines: list[str], seconds: float
) -> tuple[list[float], dict[str, str]]:
    commands = {line: [str(PROGRAMS / line.split()[0]), *shlex.split(line)[1:]] for line in lines}
    works = {line: partial(output_of, command, site.environ) for line, command in commands.items()}
    times = bench.pace.in_turns(works, 20, seconds)
    cells = {line: f"{times[line].spread()}, {mb(peak_of(commands[line], site.environ))}" for line in lines}
    return [times[line].p50 for line in lines], cells


def _against_khal(bench: Bench, site: Site, cells: dict[str, dict[str, str]]) -> Goal:
    """khal is given the calendars alone. rcc reads the reminders too."""
    calendars = [
        path.parent for path in site.store.path.glob(f"*/*/{HOLDS_FILE}") if path.read_text() == "event"
    ]
    sections = "".join(f"[[{path.name}]]\npath = {path}\n" for path in calendars)
    config = Path(site.environ["HOME"], ".config/khal/config")
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text(f"[calendars]\n{sections}[locale]\ntimeformat = %H:%M\n")
    (ours, theirs), measured = _measured(bench, site, [AGENDA, KHAL], 10)
    for line, cell in measured.items():
        cells.setdefault(line, {})[site.name] = cell
    files = sum(1 for path in calendars for _ in path.glob("*.ics"))
    return Goal(f"`{AGENDA}`, against `khal list` on {files:,} files", ours / theirs, 0.8)
