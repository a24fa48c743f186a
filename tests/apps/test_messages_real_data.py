"""Real blobs and a real database, whose answers were recorded elsewhere."""

import json
from contextlib import closing
from datetime import datetime

import pytest

from tests.support.chat_db import ChatDb
from tests.support.data import SAMPLE_DATA

DATA = SAMPLE_DATA / "messages"
ANNA = "+12025550101"

pytestmark = [
    pytest.mark.skipif(not DATA.exists(), reason="the Messages data set is absent"),
    pytest.mark.helpers("folder"),
]


@pytest.fixture
def expected():
    return json.loads((DATA / "expected.json").read_text())


@pytest.fixture
def db(private_home):
    with closing(ChatDb(private_home, DATA / "chat-test.db")) as made:
        yield made


@pytest.fixture
def client(world):
    world.configure('toolsets = ["messages"]')
    return world.connect()


def is_at(shown, nanoseconds):
    return datetime.fromisoformat(shown).timestamp() == nanoseconds // 10**9 + 978_307_200


def test_every_attributed_body_is_read_and_found(db, client, expected):
    chat = db.chat(ANNA)
    ids = {
        name: db.message(chat, ANNA, attributedBody=(DATA / "typedstream" / name).read_bytes())
        for name in expected["typedstream"]
    }
    rows = {row["id"]: row for row in client.everything("read_chat", chat=chat)}
    assert len(rows) == 33
    for name, answer in expected["typedstream"].items():
        row = rows[ids[name]]
        if answer["text"] is None:
            assert row["damaged"] and "text" not in row
            assert row["partial_text"].rstrip() == answer["salvageable_text_prefix"]
            continue
        assert (row.get("text", ""), row.get("damaged")) == (answer["text"], None), name
        if words := " ".join(answer["text"].upper().split()[-3:]):
            assert ids[name] in [each["id"] for each in client.data("search_messages", text=words)], name
    assert [row["transcript"] for row in rows.values() if "transcript" in row] == ["This is a test"]
    assert [row["id"] for row in client.data("search_messages", text="this is a test")] == [
        ids["Transcription.bin"]
    ]
    assert client.data("search_messages", text="NSString") == []


def test_every_edit_and_unsend(db, client, expected):
    chat = db.chat(ANNA)
    for name, answer in expected["summary_info"].items():
        summary = (DATA / "summary_info" / name).read_bytes()
        db.message(chat, ANNA, "what is left", message_summary_info=summary, date_edited=1)
        (row,) = client.data("read_chat", chat=chat, limit=1)
        if all(part["status"] == "unsent" for part in answer["parts"]):
            assert row["unsent"] and "text" not in row
            continue
        assert row["part_count"] == len(answer["parts"]), name
        for number, part in enumerate(answer["parts"]):
            history = [each for each in row.get("edits", []) if each["part"] == number]
            status = (
                "unsent" if number in row.get("unsent_parts", []) else "edited" if history else "original"
            )
            assert status == part["status"], name
            for shown, version in zip(history, part["history"], strict=True):
                assert shown["text"] == version["text"] and is_at(shown["at"], version["date_ns"]), name


def test_the_real_database(db, client, expected):
    before = db.path.read_bytes()
    attachments = 0
    for answer in expected["chat-test.db"]["messages"]:
        (row,) = client.data("search_messages", text=answer["text"].replace("’", "'"), include_details=True)
        assert (row["id"], row["guid"], row["text"]) == (answer["rowid"], answer["guid"], answer["text"])
        assert is_at(row["sent_at"], answer["date_ns"])
        assert (row["sender"] == "me") == answer["is_from_me"]
        attachments += len(row.get("attachments", []))
    counts = expected["chat-test.db"]["row_counts"]
    assert attachments == counts["message_attachment_join"]
    assert len(client.data("list_chats")) == counts["chat"]
    assert db.path.read_bytes() == before
