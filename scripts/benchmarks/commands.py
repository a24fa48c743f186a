"""The everyday commands as whole processes, beside khal on the same files."""

import shlex
from functools import partial
from pathlib import Path

from benchmarks import workload
from benchmarks.report import Findings, Goal, timed_table
from benchmarks.sites import Bench, Site
from benchmarks.timing import PROGRAMS, output_of
from rcc.folder.layout import HOLDS_FILE

KHAL, AGENDA = "khal list today 7d", "rcc agenda next_7_days"
READS = (
    AGENDA,
    "rcc free",
    "rcc briefing",
    "rcc events list",
    "rcc reminders list",
    "rcc search review",
    "rcc duplicates next_week",
    "rcc changes",
    "rcc export --window tomorrow",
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
    "rcc calendars add Trips",
    "rcc calendars edit Trips --color red",
    "rcc calendars delete Trips",
    "rcc schedule 'Taxes 30m' --hours 06:00-08:00 --dry-run",
    "rcc import ~/term.ics --dry-run",
)
_IN_THE_MANUAL = {f"`{line}`" for line in (AGENDA, "rcc briefing", WRITES[0], "rcc reminders add Milk")}


def measure(bench: Bench) -> Findings:
    sites, columns = bench.sites(), []
    for site in sites:
        if site.kind == "folder" and site.size != "large":  # khal takes minutes to index the large one
            yield _against_khal(bench, site)
        if site.writable:
            Path(site.environ["HOME"], "term.ics").write_text(workload.ics_text("Term"))
        columns.append(_medians(bench, site, [*READS, *WRITES * site.writable], 6))
    rows = [([f"`{line}`"], [column[line] for column in columns]) for line in columns[0]]
    yield timed_table("Commands, ms", ["Command", *(site.name for site in sites)], rows, _IN_THE_MANUAL)


def _medians(bench: Bench, site: Site, lines: list[str], seconds: float) -> dict[str, float]:
    commands = {line: [str(PROGRAMS / line.split()[0]), *shlex.split(line)[1:]] for line in lines}
    works = {line: partial(output_of, command, site.environ) for line, command in commands.items()}
    times = bench.pace.in_turns(works, 20, seconds, warm_up=site.size != "large")
    return {line: each.p50 for line, each in times.items()}


def _against_khal(bench: Bench, site: Site) -> Goal:
    """khal is given the calendars alone. rcc reads the reminders too."""
    calendars = [
        path.parent for path in site.store.path.glob(f"*/*/{HOLDS_FILE}") if path.read_text() == "event"
    ]
    sections = "".join(f"[[{path.name}]]\npath = {path}\n" for path in calendars)
    config = Path(site.environ["HOME"], ".config/khal/config")
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text(f"[calendars]\n{sections}[locale]\ntimeformat = %H:%M\n")
    ours, theirs = _medians(bench, site, [AGENDA, KHAL], 6).values()
    files = sum(1 for path in calendars for _ in path.glob("*.ics"))
    return Goal(f"`{AGENDA}`, against `khal list` on {files:,} files", ours / theirs, 0.45)
