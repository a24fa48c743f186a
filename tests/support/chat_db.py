"""A chat.db that tests fill, with the columns and indexes that rcc depends on."""

import sqlite3
import uuid
from datetime import datetime

SCHEMA = """
CREATE TABLE handle (ROWID INTEGER PRIMARY KEY, id, country, service);
CREATE TABLE chat (ROWID INTEGER PRIMARY KEY, guid TEXT UNIQUE, style, chat_identifier, display_name);
CREATE TABLE message (ROWID INTEGER PRIMARY KEY, guid TEXT UNIQUE, text, handle_id DEFAULT 0, subject,
    attributedBody, service, error DEFAULT 0, date INTEGER, date_read, date_delivered, is_delivered DEFAULT 0,
    is_from_me INTEGER DEFAULT 0, is_read INTEGER DEFAULT 0, is_sent DEFAULT 0, item_type INTEGER DEFAULT 0,
    other_handle DEFAULT 0, group_title, group_action_type DEFAULT 0, associated_message_guid TEXT,
    associated_message_type DEFAULT 0, balloon_bundle_id, message_summary_info, thread_originator_guid,
    date_retracted DEFAULT 0, date_edited DEFAULT 0, part_count, associated_message_emoji);
CREATE TABLE attachment (ROWID INTEGER PRIMARY KEY, guid, original_guid, filename, mime_type, transfer_name,
    total_bytes);
CREATE TABLE chat_handle_join (chat_id INTEGER, handle_id INTEGER, UNIQUE (chat_id, handle_id));
CREATE TABLE chat_message_join (chat_id INTEGER, message_id INTEGER, message_date INTEGER,
    PRIMARY KEY (chat_id, message_id));
CREATE TABLE message_attachment_join (message_id INTEGER, attachment_id INTEGER,
    UNIQUE (message_id, attachment_id));
CREATE TABLE chat_recoverable_message_join (chat_id INTEGER, message_id INTEGER, delete_date);
CREATE TABLE recoverable_message_part (chat_id INTEGER, message_id INTEGER, part_index, part_text);
CREATE INDEX by_date ON message (date);
CREATE INDEX by_target ON message (associated_message_guid);
CREATE INDEX unread ON message (is_read, is_from_me, item_type);
CREATE INDEX in_chat ON chat_message_join (chat_id, message_date, message_id);
CREATE INDEX chat_of ON chat_message_join (message_id);
CREATE INDEX trashed ON chat_recoverable_message_join (message_id);
"""


def stored_date(text):
    """From a UTC time."""
    return (int(datetime.fromisoformat(text + "+00:00").timestamp()) - 978_307_200) * 10**9


def attributed(text):
    """A typedstream of an attributed string with one plain run."""
    data = text.encode()
    width = 0 if len(data) < 128 else 2 if len(data) < 32_768 else 4
    length = {0: b"", 2: b"\x81", 4: b"\x82"}[width] + len(data).to_bytes(width or 1, "little")
    return (
        b"\x04\x0bstreamtyped\x81\xe8\x03\x84\x01@\x84\x84\x84\x12NSAttributedString\x00\x84\x84\x08NSObject\x00"
        b"\x85\x92\x84\x84\x84\x08NSString\x01\x94\x84\x01+"
        + length
        + data
        + b"\x86\x84\x02iI\x01\x01\x92\x84"
        b"\x84\x84\x0cNSDictionary\x00\x94\x84\x01i\x01\x92\x84\x96\x96\x1d__kIMMessagePartAttributeName\x86\x92"
        b"\x84\x84\x84\x08NSNumber\x00\x84\x84\x07NSValue\x00\x94\x84\x01*\x84\x99\x99\x00\x86\x86\x86"
    )


class ChatDb:
    """It stays open, as Messages keeps it, so that its rows are in the write-ahead log."""

    def __init__(self, home, template=None):
        self.path = home / "Library/Messages/chat.db"
        self.path.parent.mkdir(parents=True)
        if template:
            self.path.write_bytes(template.read_bytes())
        self.sql = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
        self.sql.executescript(
            "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;" + ("" if template else SCHEMA)
        )
        self._date = stored_date("2027-02-01T09:00")

    def close(self):
        self.sql.close()

    def insert(self, table, **values):
        marks = ", ".join("?" * len(values))
        statement = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})"
        return self.sql.execute(statement, list(values.values())).lastrowid

    def handle(self, handle):
        known = self.sql.execute("SELECT ROWID FROM handle WHERE id = ?", (handle,)).fetchone()
        return known[0] if known else self.insert("handle", id=handle, country="us", service="iMessage")

    def chat(self, *members, name=None, group=None, service="any"):
        """Gives its guid."""
        identifier = group or members[0]
        guid = f"{service};{'+' if group else '-'};{identifier}"
        chat = self.insert(
            "chat", guid=guid, style=43 if group else 45, chat_identifier=identifier, display_name=name
        )
        for member in members:
            self.insert("chat_handle_join", chat_id=chat, handle_id=self.handle(member))
        return guid

    def message(self, chat, sender, body=None, *, at=None, **columns):
        """At `at`, or a minute after the last. A sender of None is the user. Gives its ROWID."""
        self._date = stored_date(at) if at else self._date + 60 * 10**9
        values = {
            "guid": str(uuid.uuid4()),
            "attributedBody": body and attributed(body),
            "date": self._date,
            "service": "iMessage",
            "is_read": 1,
            **({"handle_id": self.handle(sender)} if sender else {"is_from_me": 1}),
            **columns,
        }
        rowid = self.insert("message", **values)
        self.sql.execute(
            "INSERT INTO chat_message_join (chat_id, message_id, message_date) "
            "SELECT ROWID, ?, ? FROM chat WHERE guid = ?",
            (rowid, values["date"], chat),
        )
        return rowid

    def attach(self, message, filename, **columns):
        guid = str(uuid.uuid4())
        attachment = self.insert("attachment", guid=guid, original_guid=guid, filename=filename, **columns)
        self.insert("message_attachment_join", message_id=message, attachment_id=attachment)
