import json
import os
import plistlib
import stat
import subprocess
import sys
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import closing

import pytest
from msgspec import msgpack

from rcc.apps.messages import permissions
from rcc.store.context import Context
from rcc.wire.records import Contact
from tests.support.chat_db import ChatDb, attributed, stored_date
from tests.support.client import codes

ANNA, BEN, MAIL = "+12025550101", "+442079460958", "anna@example.com"

on_folder, on_swift = pytest.mark.helpers("folder"), pytest.mark.helpers("swift")


@pytest.fixture
def db(private_home):
    with closing(ChatDb(private_home)) as made:
        yield made


@pytest.fixture
def client(world):
    world.configure('toolsets = ["messages"]')
    return world.connect()


def texts(rows):
    return [row.get("text") for row in rows]


@on_folder
def test_the_toolsets_cost_nothing_while_off(world):
    assert "toolset is off" in world.connect().error("unsupported", "list_chats")["message"]
    code = (
        "import sys; from rcc.settings import Config; from rcc.tools.catalog import offered_tools;"
        "offered_tools(Config());"
        "print([m for m in sys.modules if m.startswith(('rcc.apps', 'phonenumbers'))])"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


@on_folder
def test_chats_have_participants_a_preview_and_an_unread_count(db, client):
    direct, group = db.chat(ANNA), db.chat(ANNA, BEN, group="chat1", name="Crew")
    db.chat(MAIL)
    db.message(direct, None, "x" * 500)
    db.message(group, BEN, "Lunch?", guid="L", is_read=0)
    db.message(
        group,
        ANNA,
        "Loved “Lunch?”",
        associated_message_type=2000,
        associated_message_guid="p:0/L",
        is_read=0,
    )
    first, second = client.everything("list_chats", limit=1)
    assert first == {
        "guid": group,
        "name": "Crew",
        "is_group": True,
        "participants": [{"handle": ANNA}, {"handle": BEN}],
        "unread": 1,
        "last_message": {"sender": BEN, "sent_at": "2027-02-01T10:02:00+01:00", "text": "Lunch?"},
    }
    assert second["last_message"]["text"] == "x" * 120 + "…"
    assert client.data("list_chats", unread_only=True) == client.data("list_chats", text="crew") == [first]


@on_folder
def test_tapbacks_stand_on_their_message_until_replaced_or_removed(db, client):
    chat = db.chat(ANNA, BEN, MAIL, group="chat1")
    db.message(chat, None, "Done", guid="D")
    for sender, kind, target, emoji in [
        (ANNA, 2001, "p:0/D", None),
        (ANNA, 2000, "p:0/D", None),
        (ANNA, 3001, "p:0/D", None),
        (BEN, 2003, "bp:D", None),
        (BEN, 3003, "bp:D", None),
        (MAIL, 2006, "p:1/D", "🎉"),
    ]:
        reaction = {"associated_message_guid": target, "associated_message_emoji": emoji}
        db.message(chat, sender, "Reacted to “Done”", associated_message_type=kind, **reaction)
    (row,) = client.data("read_chat", chat=chat)
    assert row["tapbacks"] == [{"sender": ANNA, "kind": "love"}, {"sender": MAIL, "kind": "🎉", "part": 1}]
    assert texts(client.data("search_messages", text="done")) == ["Done"]


@on_folder
def test_attachments_replies_and_group_events(db, client, private_home):
    chat = db.chat(ANNA, BEN, group="chat1")
    (photo := private_home / "Library/Messages/a.jpg").write_bytes(b"jpg")
    first = db.message(chat, ANNA, "\ufffc\ufffcLook", guid="P")
    db.attach(first, "~/Library/Messages/a.jpg", transfer_name="a.jpg", mime_type="image/jpeg", total_bytes=3)
    db.attach(first, None, transfer_name="b.mov")
    db.attach(first, "~/x.pluginPayloadAttachment")
    db.message(chat, None, "Nice", thread_originator_guid="P", error=22)
    db.message(chat, ANNA, item_type=1, group_action_type=1, other_handle=db.handle(BEN))
    db.message(chat, ANNA, item_type=2, group_title="{other}")
    renamed, removed, reply, look = client.data("read_chat", chat=chat)
    assert look["attachments"] == [
        {"path": str(photo), "type": "image/jpeg", "bytes": 3},
        {"name": "b.mov", "not_downloaded": True},
    ]
    assert (reply["reply_to"], reply["failed"]) == ({"id": first, "text": "Look"}, True)
    assert (removed["event"], renamed["event"]) == (f"removed {BEN}", "renamed the chat to {other}")


@on_folder
def test_what_was_unsent_or_deleted_is_never_shown(db, client):
    chat = db.chat(ANNA)
    deleted = db.message(chat, ANNA, "secret one", guid="S")
    db.insert("chat_recoverable_message_join", chat_id=1, message_id=deleted, delete_date=1)
    db.message(
        chat, None, "Oh", thread_originator_guid="S", date_edited=5, message_summary_info=b"not a plist"
    )
    db.message(chat, ANNA, date_edited=5)
    db.message(chat, ANNA, "secret two", date_retracted=5)
    rows = client.data("read_chat", chat=chat)
    assert [(row.get("unsent"), row.get("edited")) for row in rows] == [
        (True, None),
        (True, None),
        (None, True),
    ]
    assert "secret" not in json.dumps([rows, client.data("list_chats")])
    assert client.data("search_messages", text="secret") == []


@on_folder
def test_a_part_that_was_unsent_or_deleted_is_never_shown(db, client):
    chat = db.chat(ANNA)
    unsent = plistlib.dumps({"otr": {"0": {}, "1": {}}, "rp": [1]})
    db.message(chat, ANNA, "left", text="left secret", message_summary_info=unsent)
    edited = plistlib.dumps({"ec": {"1": [{"d": 1.0, "t": attributed("secret")}]}})
    rowid = db.message(chat, ANNA, "rest", message_summary_info=edited)
    assert "secret" in json.dumps(client.data("read_chat", chat=chat, limit=1))
    db.insert("recoverable_message_part", chat_id=1, message_id=rowid, part_index=1)
    rows = client.data("read_chat", chat=chat)
    assert texts(rows) == ["rest", "left"] and "secret" not in json.dumps(rows)
    assert client.data("search_messages", text="secret") == []


@on_folder
def test_texts_that_messages_filtered_are_in_their_senders_chat(db, client):
    for handle in (ANNA, f"{ANNA}(smsft)", "55501(smsfp)"):
        db.message(db.chat(handle), handle, handle)
    assert texts(client.data("read_chat", chat=ANNA)) == [f"{ANNA}(smsft)", ANNA]
    assert len(client.data("read_chat", chat="55501")) == 1


@on_folder
def test_search_takes_words_as_text(db, client):
    chat = db.chat(ANNA, BEN, group="chat1", name="Crew")
    db.message(chat, ANNA, "I’ll be at the CAFÉ, 100% sure", text="")
    db.message(chat, ANNA, text="1000 cafes")
    db.message(chat, ANNA, "y" * 40_000 + " Straße")
    for words in ("i'll cafe", "100%", "sure caf\u0065\u0301"):
        (row,) = client.data("search_messages", text=words)
        assert (row["id"], row["chat"], row["chat_name"]) == (1, chat, "Crew")
    assert len(client.data("search_messages", text="cafe", chat="crew")) == 2
    assert len(client.data("search_messages", text="STRASSE")) == 1
    assert client.data("search_messages", text="_") == client.data("search_messages", text="' OR 1 --") == []
    client.error("invalid_argument", "search_messages", text="\ufe0f")
    client.error("invalid_argument", "list_chats", text="\u0301")
    client.error("invalid_argument", "search_messages", text="  ")
    client.error("not_found", "search_messages", text="cafe", chat="nobody")
    client.error("not_found", "search_messages", text="cafe", chat=" ")


@on_folder
def test_pages_lose_and_repeat_nothing(db, client):
    imessage, sms = db.chat(ANNA, service="iMessage"), db.chat(ANNA, service="SMS")
    ids = [
        db.message((imessage, sms)[n % 2], ANNA, f"n{n}", at=f"2027-02-0{1 + n // 5}T09:00")
        for n in range(23)
    ]
    first = client.reply("read_chat", chat="(202) 555-0101", limit=4)
    db.message(sms, ANNA, "new", at="2027-02-09T09:00")
    cursor = first["pagination"]["next_cursor"]
    rest = client.data("read_chat", chat="(202) 555-0101", cursor=cursor)
    assert [row["id"] for row in first["data"] + rest] == ids[::-1]
    assert [row["id"] for row in client.everything("search_messages", text="n1", limit=3)] == [
        *range(20, 10, -1),
        2,
    ]
    for bad in (cursor, "junk"):
        client.error("invalid_argument", "read_chat", chat=sms, cursor=bad)
    query, now, _ = msgpack.decode(urlsafe_b64decode(cursor + "=="))
    past_sqlite = urlsafe_b64encode(msgpack.encode((query, now, (2**64 - 1, 1)))).decode()
    client.error("invalid_argument", "read_chat", chat="(202) 555-0101", cursor=past_sqlite)


@on_folder
def test_ranges_are_local_and_old_dates_count_seconds(db, client):
    chat = db.chat(ANNA)
    db.message(chat, ANNA, "old", date=stored_date("2015-06-01T12:00") // 10**9)
    for at in ("2027-02-09T22:59", "2027-02-09T23:00", "2027-02-10T23:00"):
        db.message(chat, ANNA, at, at=at)
    assert texts(client.data("read_chat", chat=chat, from_="2027-02-10", to="2027-02-10")) == [
        "2027-02-09T23:00"
    ]
    assert len(client.data("read_chat", chat=chat, from_="2027-02-10")) == 2
    assert [row["sent_at"] for row in client.data("read_chat", chat=chat, to="2016-01-01")] == [
        "2015-06-01T14:00:00+02:00"
    ]
    assert client.data("read_chat", chat=chat, to="2014-01-01") == []
    assert len(client.data("read_chat", chat=chat, to="8000-01-01")) == 4
    client.error("invalid_datetime", "read_chat", chat=chat, from_="2027-02-10", to="2027-02-01")


@on_folder
def test_a_date_that_stands_for_none_is_left_out(db, client):
    chat = db.chat(ANNA)
    for date in (0, -63_114_076_800, 9 * 10**11):
        db.message(chat, ANNA, "undated", date=date)
    assert [row.get("sent_at") for row in client.everything("read_chat", chat=chat, limit=1)] == [None] * 3


@on_folder
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_reply_stays_under_48_kb(db, client):
    chat = db.chat(ANNA, *(f"{'x' * 60}{n}@example.com" for n in range(300)), group="chat1")
    for size in (9_000, 9_000, 9_000, 200_000):
        db.message(chat, ANNA, "語" * size)
    assert len(client.result("read_chat", {"chat": chat}).content[0].text.encode()) < 48_000
    assert [row.get("truncated") for row in client.everything("read_chat", chat=chat)] == [
        True,
        None,
        None,
        None,
    ]


@on_folder
def test_a_damaged_body_costs_only_itself(db, client):
    chat, blob = db.chat(ANNA), attributed("héllo " * 30)
    for cut in range(1, 100):
        db.message(chat, ANNA, attributedBody=blob[:cut])
    rows = client.everything("read_chat", chat=chat)
    assert len(rows) == 99
    assert all(row["damaged"] and ("héllo " * 30).startswith(row.get("partial_text", "")) for row in rows)


@on_swift
def test_names_come_from_contacts(world, db, client):
    world.store.set_contacts(
        Contact(name="Anna Müller", phones=("\u202d(202) 555-0101\u202c",), emails=("Anna@Example.com",)),
        Contact(name="Not Ben", phones=("+1 207 946 0958",)),
        Contact(name="Sam", phones=("+12025550102",)),
        Contact(name="Sam", phones=("+12025550103",)),
    )
    for handle in (ANNA, MAIL, BEN):
        db.message(db.chat(handle), handle, handle)
    assert [row["sender"] for row in client.data("read_chat", chat="anna muller")] == ["Anna Müller"] * 2
    assert client.data("read_chat", chat=BEN)[0]["sender"] == BEN
    assert len(client.error("ambiguous_target", "read_chat", chat="Sam")["candidates"]) == 2
    assert client.error("not_found", "read_chat", chat="Anna")["candidates"][0]["name"] == "Anna Müller"

    world.store.set_access(contact="denied")
    reply = client.reply("read_chat", chat=ANNA)
    assert (reply["data"][0]["sender"], codes(reply)) == (ANNA, ["no_contact_names"])


@on_folder
def test_a_database_out_of_reach_never_looks_empty(world, client, private_home):
    assert "Open Messages" in client.error("not_found", "list_chats")["message"]
    with closing(ChatDb(private_home)) as db:
        assert permissions.check(Context(world.runtime()))[0][1] is True
    db.path.write_bytes(b"not a database" * 100)
    client.error("unsupported", "list_chats")
    if os.geteuid() == 0:  # whom no mode keeps out; SQLite cannot open this kind of file either
        db.path.unlink()
        os.mknod(db.path, stat.S_IFSOCK)
    else:
        db.path.chmod(0)
    assert "Full Disk Access" in client.error("permission_denied", "search_messages", text="a")["message"]
    assert permissions.check(Context(world.runtime()))[0][1] is False
