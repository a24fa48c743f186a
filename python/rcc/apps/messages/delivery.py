"""Finds out from chat.db what became of a sent message, since the script succeeds even if sending fails."""

import sqlite3
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from unicodedata import normalize

from rcc.apps.messages.bodies import edit_history_of, text_of
from rcc.apps.messages.chats import Chats
from rcc.apps.messages.database import ChatDatabase, chat_database
from rcc.apps.messages.handles import canonical
from rcc.apps.messages.recipients import Recipient
from rcc.errors import RccError
from rcc.store.context import Context

DeliveryStatus = Literal["failed", "unconfirmed", "sent", "delivered"]
WORST_FIRST: tuple[DeliveryStatus, ...] = ("failed", "unconfirmed", "sent", "delivered")

WAIT_SECONDS = 5.0
DELIVERY_SECONDS = 1.5  # SMS and groups may never be marked delivered
_POLL_SECONDS = 0.1
_NO_DATABASE = 2**63 - 1  # no row is newer


@dataclass(frozen=True, slots=True)
class SendResult:
    status: DeliveryStatus
    message: sqlite3.Row | None = None


class DeliveryWatcher:
    """Finds a sent message in chat.db. Create it before sending, so that no older row is taken for it."""

    def __init__(self, ctx: Context, recipient: Recipient) -> None:
        self._ctx, self._recipient = ctx, recipient
        self.newest: int = _NO_DATABASE
        try:
            with chat_database() as database:
                self.newest = database.execute("SELECT max(ROWID) FROM message").fetchone()[0] or 0
        except RccError as error:
            ctx.warn("unconfirmed", f"rcc cannot see what becomes of a message. {error.message}")

    def await_delivery(self, content: str | Path) -> SendResult:
        """Poll until the text or file is delivered or has failed, or time is up, and return its status."""
        until = min(time.monotonic() + WAIT_SECONDS, self._ctx.deadline)
        while True:
            delivery = self.find(content, self.newest)
            if delivery.status == "sent":
                until = min(until, time.monotonic() + DELIVERY_SECONDS)
            settled = delivery.status in ("delivered", "failed") or self.newest == _NO_DATABASE
            if settled or time.monotonic() >= until:
                return delivery
            time.sleep(_POLL_SECONDS)

    def find(self, content: str | Path, after: int) -> SendResult:
        """Return the status of the latest such message to the recipient, among the rows past the ROWID
        `after`.
        """
        try:
            with chat_database() as database:
                own = database.messages(f"m.ROWID > ? AND +m.is_from_me = 1 AND {database.listed}", after)
                for message in sorted(own, key=lambda each: -each["id"]):
                    if _holds(database, message, content) and self._reached(database, message):
                        return SendResult(_status(message), message)
        except RccError:
            pass  # it may have gone out, so this is no failure to send
        return SendResult("unconfirmed")

    def _reached(self, database: ChatDatabase, message: sqlite3.Row) -> bool:
        """Return whether a message is addressed to the recipient."""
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
    """Return whether a message has this text, or a file of this name."""
    if isinstance(content, Path):
        files = database.attachments(message["id"])
        return any(_same(each["transfer_name"] or "", content.name) for each in files)
    text = text_of(message["text"], message["attributedBody"])[0]
    return _same(text, content) and not edit_history_of(message).unsent


def _same(stored: str, sent: str) -> bool:
    return normalize("NFC", stored).split() == normalize("NFC", sent).split()


def _status(message: sqlite3.Row) -> DeliveryStatus:
    if message["is_delivered"]:  # if it has an error too, that is from an earlier try
        return "delivered"
    return "failed" if message["error"] else "sent" if message["is_sent"] else "unconfirmed"
