"""What became of a message, by the database. A script that ends well proves nothing."""

import sqlite3
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from unicodedata import normalize

from rcc.apps.messages.bodies import changes_of, text_of
from rcc.apps.messages.chats import Chats
from rcc.apps.messages.database import ChatDatabase, chat_database
from rcc.apps.messages.handles import canonical
from rcc.apps.messages.recipients import Recipient
from rcc.errors import RccError
from rcc.store.context import Context

Status = Literal["failed", "unconfirmed", "sent", "delivered"]
WORST_FIRST: tuple[Status, ...] = ("failed", "unconfirmed", "sent", "delivered")

WAIT_SECONDS = 5.0
DELIVERY_SECONDS = 1.5  # SMS and groups may never be marked delivered
_POLL_SECONDS = 0.1
_NO_DATABASE = 2**63 - 1  # no row is newer


@dataclass(frozen=True, slots=True)
class Receipt:
    status: Status
    message: sqlite3.Row | None = None


class Receipts:
    """Made before sending, so that no older row is taken for the new one."""

    def __init__(self, ctx: Context, recipient: Recipient) -> None:
        self._ctx, self._recipient = ctx, recipient
        self.newest: int = _NO_DATABASE
        try:
            with chat_database() as database:
                self.newest = database.execute("SELECT max(ROWID) FROM message").fetchone()[0] or 0
        except RccError as error:
            ctx.warn("unconfirmed", f"rcc cannot see what becomes of a message. {error.message}")

    def await_outcome(self, content: str | Path) -> Receipt:
        until = min(time.monotonic() + WAIT_SECONDS, self._ctx.deadline)
        while True:
            receipt = self.look(content, self.newest)
            if receipt.status == "sent":
                until = min(until, time.monotonic() + DELIVERY_SECONDS)
            settled = receipt.status in ("delivered", "failed") or self.newest == _NO_DATABASE
            if settled or time.monotonic() >= until:
                return receipt
            time.sleep(_POLL_SECONDS)

    def look(self, content: str | Path, after: int) -> Receipt:
        try:
            with chat_database() as database:
                own = database.messages(f"m.ROWID > ? AND +m.is_from_me = 1 AND {database.listed}", after)
                for message in sorted(own, key=lambda each: -each["id"]):
                    if _holds(database, message, content) and self._reached(database, message):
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


def _holds(database: ChatDatabase, message: sqlite3.Row, content: str | Path) -> bool:
    if isinstance(content, Path):
        files = database.attachments(message["id"])
        return any(_same(each["transfer_name"] or "", content.name) for each in files)
    text = text_of(message["text"], message["attributedBody"])[0]
    return _same(text, content) and not changes_of(message).unsent


def _same(stored: str, sent: str) -> bool:
    return normalize("NFC", stored).split() == normalize("NFC", sent).split()


def _status(message: sqlite3.Row) -> Status:
    if message["is_delivered"]:  # an error beside it is an earlier try's
        return "delivered"
    return "failed" if message["error"] else "sent" if message["is_sent"] else "unconfirmed"
