"""Opens chat.db and reads its `message` table, whichever columns this macOS gives it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from rcc.apps.databases import APPLE_EPOCH, REAL_DATES, apple_database

PATH = "Library/Messages/chat.db"
NANOSECONDS = 1_000_000_000

IS_REACTION = "(m.associated_message_type = 1000 OR m.associated_message_type BETWEEN 2000 AND 3999)"

_COLUMNS = (
    "guid text attributedBody subject handle_id other_handle is_from_me service date date_read "
    "date_delivered date_edited date_retracted is_read is_sent is_delivered error item_type group_title "
    "group_action_type message_summary_info part_count thread_originator_guid balloon_bundle_id "
    "schedule_type associated_message_guid associated_message_type associated_message_emoji"
)


def instant_of(date: float | None) -> int | None:
    """Convert a chat.db date to Unix seconds, or None if unset. Old rows count seconds, new ones
    nanoseconds.
    """
    if not date:
        return None
    instant = APPLE_EPOCH + int(date // NANOSECONDS if abs(date) >= 10**12 else date)
    return instant if instant in REAL_DATES else None


def date_of(instant: int) -> int:
    """Convert Unix seconds to a chat.db date."""
    return max(0, min((instant - APPLE_EPOCH) * NANOSECONDS, 2**63 - 1))


class ChatDatabase:
    """Wraps a connection to chat.db, with pieces of SQL about `message m` that suit its schema.

    `columns` selects a message. `kept` excludes deleted messages, and `listed` excludes reactions too.
    """

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.execute = connection.execute
        present = {row["name"] for row in self.execute("PRAGMA table_info(message)")}
        self.columns = "m.ROWID AS id, " + ", ".join(
            f"m.{name}" if name in present else f"NULL AS {name}" for name in _COLUMNS.split()
        )
        has_trash = self.execute("PRAGMA table_info(chat_recoverable_message_join)").fetchall()
        self.kept = (
            "NOT EXISTS (SELECT 1 FROM chat_recoverable_message_join WHERE message_id = m.ROWID)"
            if has_trash
            else "1"
        )
        self._has_deleted_parts = bool(self.execute("PRAGMA table_info(recoverable_message_part)").fetchall())
        self.listed = f"{self.kept} AND {IS_REACTION} IS NOT 1"

    def messages(self, where: str, *values: object) -> list[sqlite3.Row]:
        """Return the messages that meet an SQL condition on `message m`."""
        return self.execute(f"SELECT {self.columns} FROM message m WHERE {where}", values).fetchall()

    def handle(self, rowid: int | None) -> str | None:
        row = self.execute("SELECT id FROM handle WHERE ROWID = ?", (rowid,)).fetchone()
        return row[0] if row else None

    def lost_a_part(self, message_id: int) -> bool:
        """Return whether the user has deleted a part of the message."""
        query = "SELECT 1 FROM recoverable_message_part WHERE message_id = ?"
        return self._has_deleted_parts and self.execute(query, (message_id,)).fetchone() is not None

    def attachments(self, message_id: int) -> list[sqlite3.Row]:
        return self.execute(
            "SELECT a.filename, a.transfer_name, a.mime_type, a.total_bytes FROM message_attachment_join j "
            "JOIN attachment a ON a.ROWID = j.attachment_id WHERE j.message_id = ? ORDER BY j.ROWID",
            (message_id,),
        ).fetchall()


@contextmanager
def chat_database() -> Iterator[ChatDatabase]:
    with apple_database(PATH, app="Messages") as connection:
        yield ChatDatabase(connection)
