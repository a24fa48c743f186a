"""The tools that read Messages."""

import random
from contextlib import closing
from pathlib import Path

from benchmarks.apps import Calls, app_table, time_app
from benchmarks.report import Findings, Goal
from benchmarks.sites import Bench
from tests.support.chat_db import ChatDb, attributed, stored_date

CHATS = 200
BUSY, QUIET = "+12025550000", "+12025550199"

_WORDS = "lunch see you at the station tomorrow running late ok thanks photo call me when home soon"
_PAGE, _SEARCH = "`read_chat`, a busy one", "`search_messages`, a word in the oldest alone"
_CALLS: Calls = {
    "`list_chats`": ("list_chats", {}),
    _PAGE: ("read_chat", {"chat": BUSY}),
    "`read_chat`, one long quiet": ("read_chat", {"chat": QUIET}),
    "`search_messages`, a common word": ("search_messages", {"text": "station"}),
    _SEARCH: ("search_messages", {"text": "zanzibar"}),
}


def measure(bench: Bench) -> Findings:
    columns = time_app(bench, "messages", 50_000, _fill, lambda session: _CALLS)
    yield app_table("messages", columns)
    few, many = min(columns), max(columns)
    for name, most in ((_PAGE, 1.2), (_SEARCH, many / few)):
        ratio = columns[many][name].p50 / columns[few][name].p50
        yield Goal(f"{name}, among {many:,} messages against {few:,}", ratio, most)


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
