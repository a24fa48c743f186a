"""Times the everyday commands as whole processes on a vdir, beside `khal list`. Both are indexed first.

.venv/bin/python scripts/benchmarks/agenda.py [FILES] [RUNS]
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

PROGRAMS = Path(sys.executable).parent
YEAR = f'{{"from": "{date.today() - timedelta(days=365)}", "to": "today", "group_by": "title"}}'
COMMANDS = {
    "khal list today 7d": ["khal", "list", "today", "7d"],
    "rcc agenda next_7_days": ["rcc", "agenda", "next_7_days"],
    "rcc free": ["rcc", "free"],
    "rcc events list": ["rcc", "events", "list"],
    "rcc reminders list": ["rcc", "reminders", "list"],
    "rcc briefing": ["rcc", "briefing"],
    "summarize_time, a year": ["rcc", "call", "summarize_time", YEAR],
}


def seed(collection: Path, files: int) -> None:
    """Over two years around today. One in a hundred is a weekly series."""
    rng = random.Random(1)
    for number in range(files):
        day, hour = date.today() + timedelta(days=rng.randint(-365, 365)), rng.randint(7, 17)
        lines = [
            *("BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:benchmark", "BEGIN:VEVENT"),
            *(f"UID:event-{number}", "DTSTAMP:20260101T000000Z", f"SUMMARY:Meeting {number}"),
            *(f"DTSTART:{day:%Y%m%d}T{hour:02}0000Z", f"DTEND:{day:%Y%m%d}T{hour:02}4500Z"),
            *(["RRULE:FREQ=WEEKLY;COUNT=40"] if number % 100 == 0 else []),
            *("END:VEVENT", "END:VCALENDAR", ""),
        ]
        (collection / f"{number}.ics").write_text("\r\n".join(lines))


def main(files: int = 5000, runs: int = 15) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        collection, config = home / "calendars/work", home / ".config/khal/config"
        collection.mkdir(parents=True)
        config.parent.mkdir(parents=True)
        config.write_text(f"[calendars]\n[[work]]\npath = {collection}\n[locale]\ntimeformat = %H:%M\n")
        seed(collection, files)
        time.sleep(3)  # neither trusts its index of a file that has only just been written
        environ = {"HOME": scratch, "PATH": os.environ["PATH"], "TZ": "Europe/Berlin"}
        environ["RCC_CALENDARS"] = str(collection.parent)
        seconds: dict[str, list[float]] = {name: [] for name in COMMANDS}
        for _ in range(runs + 1):  # in turns, so that noise falls on all alike
            for name, (program, *arguments) in COMMANDS.items():
                started = time.perf_counter()
                subprocess.run([PROGRAMS / program, *arguments], env=environ, capture_output=True, check=True)
                seconds[name].append(time.perf_counter() - started)
    medians = {name: statistics.median(taken[1:]) for name, taken in seconds.items()}
    for name, median in medians.items():
        print(f"{name:26}{median * 1000:7.0f} ms  {median / medians['khal list today 7d']:.2f}x")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
