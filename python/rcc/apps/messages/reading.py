"""Lists chats, and reads or searches their messages."""

import heapq
import sqlite3
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import groupby

from rcc.apps.messages.bodies import edit_history_of, text_of, transcript_of
from rcc.apps.messages.chats import Chat, Chats
from rcc.apps.messages.database import ChatDatabase, date_of, instant_of
from rcc.apps.messages.rows import MessageRows
from rcc.apps.pages import LATEST, Key
from rcc.errors import RccError, quoted
from rcc.replies.rows import Row
from rcc.store.context import Context
from rcc.text import has_words, sought

# A scanned row is the date that orders it, then these columns: enough to tell whether the message matches.
_SCANNED = "m.ROWID, m.date, m.text, m.attributedBody, m.subject"
Scanned = tuple[int, int, int | None, str | None, bytes | None, str | None]

OpenInterval = tuple[int | None, int | None]  # None is an open end

_SECONDS_TO_ANSWER = 5  # kept back from the deadline, to build the reply


def _scan(database: ChatDatabase, chat: Chat | None, before: Key) -> Iterator[Scanned]:
    """Scan one chat, or all, newest first. It walks an index, so a page's cost does not grow with history."""
    if chat is None:
        rows = database.execute(
            f"SELECT m.date, {_SCANNED} FROM message m WHERE (m.date, m.ROWID) < (?, ?) "
            "ORDER BY m.date DESC, m.ROWID DESC",
            before,
        )
    else:
        rows = database.execute(
            f"SELECT j.message_date, {_SCANNED} FROM chat_message_join j "
            "CROSS JOIN message m ON m.ROWID = j.message_id "
            "WHERE j.chat_id = ? AND (j.message_date, j.message_id) < (?, ?) "
            "ORDER BY j.message_date DESC, j.message_id DESC",
            (chat.id, *before),
        )
    rows.row_factory = None
    return rows


def _merged(database: ChatDatabase, chats: Iterable[Chat], before: Key) -> Iterator[Scanned]:
    """Scan several chats as one, newest first, giving a message that is in two of them once."""
    scans = [_scan(database, chat, before) for chat in chats]
    merged = heapq.merge(*scans, key=lambda row: row[:2], reverse=True)
    return (next(same) for _, same in groupby(merged, lambda row: row[1]))


def _listed(database: ChatDatabase, rowid: int) -> sqlite3.Row | None:
    """Return a whole message, or None if it is deleted or is a reaction."""
    return next(iter(database.messages(f"m.ROWID = ? AND {database.listed}", rowid)), None)


def newest_messages(database: ChatDatabase, chats: Iterable[Chat]) -> Iterator[sqlite3.Row]:
    return filter(None, (_listed(database, row[1]) for row in _merged(database, chats, LATEST)))


def list_chats(
    ctx: Context, database: ChatDatabase, before: Key, words: Sequence[str], unread_only: bool
) -> Iterator[tuple[Key, Row]]:
    """Yield the key and row of each matching chat below `before`, latest first."""
    chats = Chats(ctx, database)
    rows = MessageRows(ctx, chats)
    unread = dict(
        database.execute(
            "SELECT j.chat_id, count(*) FROM message m "
            "CROSS JOIN chat_message_join j ON j.message_id = m.ROWID "
            f"WHERE m.is_read = 0 AND m.is_from_me = 0 AND m.item_type = 0 AND {database.listed} GROUP BY 1"
        )
    )
    wanted = sought(words)
    for date, rowid in database.execute(
        "SELECT (SELECT max(message_date) FROM chat_message_join WHERE chat_id = c.ROWID) AS latest, c.ROWID "
        "FROM chat c WHERE (latest, c.ROWID) < (?, ?) ORDER BY 1 DESC, 2 DESC",
        before,
    ):
        if unread_only and rowid not in unread:
            continue
        (chat,) = chats.where("c.ROWID = ?", rowid)
        if wanted:
            names = " ".join([chat.title, *chat.members, *map(chats.people.label, chat.members)])
            if not has_words(names, wanted):
                continue
        if last := next(newest_messages(database, [chat]), None):
            count = {"unread": unread[rowid]} if rowid in unread else {}
            yield Key(date, rowid), chats.row(chat) | count | {"last_message": rows.preview(last)}


class MessageReader:
    """Reads the messages of the conversation that `chat` names, or of every chat if that is None."""

    def __init__(self, ctx: Context, database: ChatDatabase, chat: str | None) -> None:
        self._ctx, self._database = ctx, database
        self._chats = Chats(ctx, database)
        self._builder = MessageRows(ctx, self._chats)
        self._conversation = None if chat is None else self._chats.find(chat)
        if self._conversation and not self._conversation.chats:
            raise RccError("not_found", f"There is no chat with {quoted(chat)}. See list_chats.")

    def chat_row(self) -> Row | None:
        """Describe the conversation, if there is one. For several chats, list each participant once."""
        if (found := self._conversation) is None:
            return None
        if len(found.chats) == 1:
            return self._chats.row(found.chats[0])
        handles = dict.fromkeys(handle for chat in found.chats for handle in chat.members)
        return {"participants": [self._chats.people.row(each) for each in handles]}

    def _row(self, message: sqlite3.Row, full: bool) -> Row:
        row = self._builder.row(message, full=full)
        if self._conversation is None:
            for chat in self._chats.of_message(message["id"])[:1]:
                row["chat"] = chat.guid
                if (name := self._chats.name(chat)) not in (row["sender"], *chat.members):
                    row["chat_name"] = name
        return row

    def rows(
        self, before: Key, words: Sequence[str], bounds: OpenInterval, *, full: bool
    ) -> Generator[tuple[Key, Row | None], None, None]:
        """Yield each match below `before` with its key, newest first. A row of None means time ran out."""
        words = sought(words)
        ctx, database, (start, end) = self._ctx, self._database, bounds
        if end is not None:
            before = min(before, Key(date_of(end), 0))
        scan = (
            _merged(database, self._conversation.chats, before)
            if self._conversation
            else _scan(database, None, before)
        )
        for count, (place, rowid, date, text, blob, subject) in enumerate(scan, 1):
            if count % 4096 == 0 and (
                time.monotonic() > ctx.deadline - _SECONDS_TO_ANSWER or ctx.cancelled()
            ):
                yield Key(place, rowid + 1), None
                return
            if start is not None and (instant_of(place) or start) < start:
                return
            if bounds != (None, None):
                sent = instant_of(date) or 0
                if (start is not None and sent < start) or (end is not None and sent >= end):
                    continue
            if words and not has_words(
                f"{text_of(text, blob)[0]}\n{subject or ''}\n{transcript_of(blob)}", words
            ):
                continue
            message = _listed(database, rowid)
            if message and not (words and edit_history_of(message).unsent):
                yield Key(place, rowid), self._row(message, full)
