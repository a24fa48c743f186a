"""The Messages tools on a small and a large database. Run it alone, or through scripts/benchmark."""

import os
import random
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from unittest.mock import patch

sys.path.insert(0, str(Path(__file__).parents[2]))

from rcc.items.context import Runtime
from rcc.settings import Settings
from rcc.tools.dispatch import run_tool
from tests.support.chat_db import ChatDb, attributed, stored_date

SIZES = (5_000, 50_000, 500_000)
CHATS = 200
BUSY, QUIET = "+12025550000", "+12025550199"

_WORDS = "lunch see you at the station tomorrow running late ok thanks photo call me when home soon"
_CALLS = {
    "latest page of a busy chat": ("read_chat", {"chat": BUSY}),
    "latest page of a chat long quiet": ("read_chat", {"chat": QUIET}),
    "first page of chats": ("list_chats", {}),
    "search, a common word": ("search_messages", {"text": "station"}),
    "search, a word in the oldest message alone": ("search_messages", {"text": "zanzibar"}),
}


def _fill(home: Path, size: int) -> None:
    """Text only in attributedBody, a third of it beyond ASCII; one row in ten is a tapback."""
    rng, words = random.Random(1), _WORDS.split()
    bodies = [
        attributed(
            " ".join(rng.choices(words, k=rng.randint(2, 20))) + rng.choice(["", "", "", "", " I’m", " 👍"])
        )
        for _ in range(1_000)
    ]
    first = stored_date("2020-01-01T00:00")
    with closing(ChatDb(home)) as db:
        db.sql.execute("BEGIN")
        for number in range(CHATS):
            db.chat(f"+1202555{number:04}")
        for rowid in range(1, size + 1):
            chat = CHATS if rowid <= 100 else rng.choice([1, rng.randrange(1, CHATS)])
            date, reacts = first + rowid * 60 * 10**9, rowid % 10 == 0
            db.insert(
                "message",
                guid=f"G{rowid}",
                attributedBody=attributed("Zanzibar") if rowid == 1 else rng.choice(bodies),
                date=date,
                handle_id=chat,
                is_read=1,
                associated_message_type=2000 * reacts,
                associated_message_guid=f"p:0/G{rowid - 1}" if reacts else None,
            )
            db.insert("chat_message_join", chat_id=chat, message_id=rowid, message_date=date)
        db.sql.execute("COMMIT")


def _milliseconds(runtime: Runtime, tool: str, arguments: dict[str, str]) -> float:
    """Processor time, which other programs disturb less than they do the clock."""
    times: list[float] = []
    while len(times) < 3 or (sum(times) < 500 and len(times) < 31):
        began = time.process_time()
        outcome = run_tool(runtime, tool, arguments)
        times.append((time.process_time() - began) * 1000)
        assert outcome.envelope.get("data"), outcome.envelope
    return median(times)


def run() -> list[tuple[str, str]]:
    results: dict[str, list[float]] = {measure: [] for measure in _CALLS}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, HOME=home):
            _fill(Path(home), size)
            (Path(home) / "config.toml").write_text('toolsets = ["messages"]')
            (Path(home) / "calendars").mkdir()
            with Runtime(
                "cli", Settings({"RCC_HOME": home, "RCC_CALENDARS": f"{home}/calendars"})
            ) as runtime:
                for measure, call in _CALLS.items():
                    results[measure].append(_milliseconds(runtime, *call))
    among = " / ".join(f"{size:,}" for size in SIZES)
    return [
        (f"Messages: {measure}, among {among}", " / ".join(f"{each:,.1f}" for each in times) + " ms")
        for measure, times in results.items()
    ]


if __name__ == "__main__":
    for row in run():
        print(*row, sep=": ")
