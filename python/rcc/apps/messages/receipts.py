"""What became of a message, by the database. A script that ends well proves nothing."""

import sqlite3
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from unicodedata import normalize

from rcc.apps.messages.bodies import changes_of, text_of
from rcc.apps.messages.chats import Chats
from rcc.apps.messages.database import ChatDatabase, chat_database, date_of
from rcc.apps.messages.handles import canonical
from rcc.apps.messages.recipients import Recipient
from rcc.errors import RccError
from rcc.items.context import Context

Status = Literal["failed", "unconfirmed", "sent", "delivered"]
WORST_FIRST: tuple[Status, ...] = ("failed", "unconfirmed", "sent", "delivered")

WAIT_SECONDS = 5.0
DELIVERY_SECONDS = 1.5  # SMS and groups may never be marked delivered
REPEAT_SECONDS = 120
_POLL_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class Receipt:
    status: Status
    message: sqlite3.Row | None = None


class Receipts:
    """Made before sending, so that no older row is taken for the new one."""

    def __init__(self, ctx: Context, recipient: Recipient) -> None:
        self._ctx, self._recipient = ctx, recipient
        self._newest: int | None = None
        try:
            with chat_database() as database:
                self._newest = database.execute("SELECT max(ROWID) FROM message").fetchone()[0] or 0
        except RccError as error:
            ctx.warn("unconfirmed", f"rcc cannot see what becomes of a message. {error.message}")

    def just_sent(self, content: str | Path) -> Receipt | None:
        """The same thing, sent to the same recipient a moment ago."""
        receipt = self._look(content, "m.date > ?", date_of(self._ctx.now - REPEAT_SECONDS), sized=True)
        return receipt if receipt.message and receipt.status != "failed" else None

    def await_outcome(self, content: str | Path) -> Receipt:
        until = min(time.monotonic() + WAIT_SECONDS, self._ctx.deadline)
        while True:
            receipt = self._look(content, "m.ROWID > ?", self._newest)
            if receipt.status == "sent":
                until = min(until, time.monotonic() + DELIVERY_SECONDS)
            if receipt.status in ("delivered", "failed") or self._newest is None or time.monotonic() >= until:
                return receipt
            time.sleep(_POLL_SECONDS)

    def _look(self, content: str | Path, since: str, value: int | None, *, sized: bool = False) -> Receipt:
        try:
            with chat_database() as database:
                own = database.messages(f"{since} AND +m.is_from_me = 1 AND {database.listed}", value)
                for message in sorted(own, key=lambda each: -each["id"]):
                    if _holds(database, message, content, sized) and self._reached(database, message):
                        return Receipt(_status(message), message)
        except RccError:
            pass  # it may have gone out, so this is no failure to send
        return Receipt("unconfirmed")

    def _reached(self, database: ChatDatabase, message: sqlite3.Row) -> bool:
        chats = Chats(self._ctx, database).of_message(message["id"])
        if self._recipient.group:
            return any(chat.guid == self._recipient.group for chat in chats)
        members = [each for chat in chats for each in chat.members] or [
            database.handle(message["handle_id"]) or ""
        ]
        return not any(chat.is_group for chat in chats) and any(
            canonical(each) in self._recipient.handles for each in members
        )


def _holds(database: ChatDatabase, message: sqlite3.Row, content: str | Path, sized: bool) -> bool:
    """`sized` tells two files of one name apart. Messages may shrink a file that it has just been given."""
    if isinstance(content, Path):
        files = database.attachments(message["id"])
        size = content.stat().st_size if sized else None
        return any(
            _same(each["transfer_name"] or "", content.name) and size in (None, each["total_bytes"])
            for each in files
        )
    text = text_of(message["text"], message["attributedBody"])[0]
    return _same(text, content) and not changes_of(message).unsent


def _same(stored: str, sent: str) -> bool:
    return normalize("NFC", stored).split() == normalize("NFC", sent).split()


def _status(message: sqlite3.Row) -> Status:
    if message["error"]:
        return "failed"
    return "delivered" if message["is_delivered"] else "sent" if message["is_sent"] else "unconfirmed"
