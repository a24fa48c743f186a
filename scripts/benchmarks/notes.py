"""The tools that read Notes."""

import random
from pathlib import Path

from benchmarks.apps import Calls, app_table, time_app
from benchmarks.report import Findings, Goal
from benchmarks.session import Session
from benchmarks.sites import Bench
from tests.apps.notes.shelf import Shelf, body

USUAL = 2_000
SCRIPTED_SECONDS = 0.2  # for each note, as other projects report it
BODY_SEARCH = "`list_notes`, a search of every body"
WORDS = "the plan meeting café budget don’t review travel recipe project call Zürich notes with and".split()  # noqa: SIM905


def measure(bench: Bench) -> Findings:
    columns = time_app(bench, "notes", USUAL, _fill, _calls)
    yield app_table("notes", columns)
    if USUAL in columns:
        ratio = columns[USUAL][BODY_SEARCH].p50 / (USUAL * SCRIPTED_SECONDS)
        yield Goal(
            f"Searching {USUAL:,} notes, against scripting's reported 0.2 s a note", ratio, 0.01, "{:.4f}x"
        )


def _calls(session: Session) -> Calls:
    search = {"text": "needle", "in_body": True}
    (oldest,) = session.call("list_notes", **search)["data"]
    return {
        "`list_note_folders`": ("list_note_folders", {}),
        "`list_notes`": ("list_notes", {}),
        "`list_notes`, a search of titles": ("list_notes", {"text": "note 199"}),
        BODY_SEARCH: ("list_notes", search),
        "`get_note`": ("get_note", {"id": oldest["id"]}),
    }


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
