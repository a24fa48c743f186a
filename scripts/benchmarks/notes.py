"""Notes read from its database, timed as a client sees it: a real server, over stdio."""

import os
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from mcp import StdioServerParameters

from tests.apps.notes.shelf import Shelf, body
from tests.support.client import Client, connected

SCRIPTED_SECONDS_A_NOTE = 0.2  # as reported for reading notes one at a time; not measured here
SIZES = (2_000, 20_000)
REPEATS = 7
WORDS = "the plan meeting café budget don’t review travel recipe project call Zürich notes with and".split()  # noqa: SIM905


def _fill(home: Path, count: int) -> None:
    """Notes of about 2 KB in 20 folders. Every tenth has a tag, and the oldest alone has the word sought."""
    chance, shelf = random.Random(1), Shelf()
    folders = [shelf.folder(f"Folder {number}") for number in range(20)]
    shelf.row("ICAttachment", ZIDENTIFIER="tag", ZALTTEXT="#work")
    for number in range(count):
        lines = [(" ".join(chance.choices(WORDS, k=15)) + "\n", {5: int(line == 3)}) for line in range(20)]
        tag = [("\ufffc", {12: {1: "tag"}})] * (number % 10 == 0)
        data = body(f"Note {number}\n", *lines, *tag, "needle" * (number == 0))
        shelf.note(f"Note {number}", folder=chance.choice(folders), data=data)
    shelf.save(home)


def _median(client: Client, tool: str, **arguments: object) -> float:
    seconds = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        assert client.data(tool, **arguments)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def _rows(client: Client, count: int) -> list[tuple[str, str]]:
    search = _median(client, "list_notes", text="needle", in_body=True)
    faster = count * SCRIPTED_SECONDS_A_NOTE / search
    oldest = client.data("list_notes", text="needle", in_body=True)[0]["id"]
    others = {
        "title search": _median(client, "list_notes", text="note 1999"),
        "first page": _median(client, "list_notes"),
        "one note by id": _median(client, "get_note", id=oldest),
    }
    return [
        (
            f"Notes: body search, {count:,} notes",
            f"{search * 1000:,.0f} ms ({faster:,.0f} times faster than 0.2 s a note)",
        ),
        *(
            (f"Notes: {name}, {count:,} notes", f"{seconds * 1000:,.0f} ms")
            for name, seconds in others.items()
        ),
    ]


def run() -> list[tuple[str, str]]:
    rows = []
    for count in SIZES:
        with tempfile.TemporaryDirectory() as directory:
            home = Path(directory)
            _fill(home, count)
            (home / "config.toml").write_text('toolsets = ["notes"]')
            environ = {"PATH": os.defpath, "TZ": "UTC", "HOME": directory, "RCC_HOME": directory}
            environ["RCC_CALENDARS"] = directory
            server = StdioServerParameters(command=sys.executable, args=["-m", "rcc", "serve"], env=environ)
            with connected(server, "auto") as client:
                rows += _rows(client, count)
    return rows


if __name__ == "__main__":
    for measure, result in run():
        print(f"{measure:<40}{result}")
