"""Builds the rows that callers see for messages. Fields that are empty or false are left out."""

import json
import os.path
import sqlite3

from rcc.apps.messages.bodies import edit_history_of, text_of, transcript_of
from rcc.apps.messages.chats import Chats
from rcc.apps.messages.database import IS_REACTION, instant_of
from rcc.apps.messages.people import ME
from rcc.replies.rows import Row, drop_empty
from rcc.replies.sizes import shorten
from rcc.store.context import Context

PREVIEW = 120  # characters
OBJECT = "\ufffc"  # stands in the text for each attachment

_TAPBACKS = ("love", "like", "dislike", "laugh", "emphasis", "question", "emoji", "sticker")
_STICKER, _REMOVALS, _POLL_VOTE = 1000, 3000, 4000
_SCHEDULED = 2
# By item_type and group_action_type.
_EVENTS = {
    (1, 0): "added {other}",
    (1, 1): "removed {other}",
    (2, 0): "renamed the chat to {title}",
    (3, 0): "left the chat",
    (3, 1): "changed the chat's photo",
    (3, 2): "removed the chat's photo",
}


class MessageRows:
    def __init__(self, ctx: Context, chats: Chats) -> None:
        self._zone = ctx.zone
        self._database = chats.database
        self._people = chats.people

    def row(self, message: sqlite3.Row, *, full: bool = False) -> Row:
        row = {"id": message["id"], "sender": self._sender(message), "sent_at": self._time(message["date"])}
        changes = edit_history_of(message)
        if changes.unsent:
            return drop_empty(row | {"unsent": True})
        text, whole = text_of(message["text"], message["attributedBody"])
        parts = max(changes.part_count, message["part_count"] or 0, 2 * text.count(OBJECT) + 1)
        # A deleted part's text would live on in the history.
        versions = [] if changes.versions and self._database.lost_a_part(message["id"]) else changes.versions
        row |= {
            "text" if whole else "partial_text": text,
            "damaged": not whole,
            "subject": message["subject"] and shorten(message["subject"]),
            "transcript": transcript_of(message["attributedBody"]),
            "event": self._event(message),
            "app": self._app(message),
            "attachments": self._attachments(message),
            "reply_to": self._reply_to(message),
            "tapbacks": self._tapbacks(message["guid"], parts),
            "edited": changes.edited,
            "edits": [
                {"part": each.part, "at": each.at and self._zone.iso(each.at), "text": each.text}
                for each in versions
            ],
            "unsent_parts": changes.unsent_parts,
            "part_count": (changes.versions or changes.unsent_parts) and changes.part_count,
            "failed": bool(message["is_from_me"] and message["error"] and not message["is_delivered"]),
            "scheduled": message["schedule_type"] == _SCHEDULED and not message["is_sent"],
            "unread": not (message["is_from_me"] or message["is_read"] or message["item_type"]),
        }
        if full:
            row |= {
                "guid": message["guid"],
                "handle": not message["is_from_me"] and self._database.handle(message["handle_id"]),
                "service": message["service"],
                "delivered_at": self._time(message["date_delivered"]),
                "read_at": self._time(message["date_read"]),
            }
        return drop_empty(row)

    def preview(self, message: sqlite3.Row) -> Row:
        """Return the short row for a chat's last message."""
        sender, sent_at = self._sender(message), self._time(message["date"])
        return drop_empty(
            {"sender": sender, "sent_at": sent_at, "text": shorten(self._gist(message), PREVIEW)}
        )

    def _gist(self, message: sqlite3.Row) -> str:
        """Return a message's text, or else a word in brackets for what it is."""
        if edit_history_of(message).unsent:
            return "[unsent]"
        if words := text_of(message["text"], message["attributedBody"])[0].replace(OBJECT, " ").strip():
            return words
        other = self._event(message) or self._app(message) or (self._attachments(message) and "attachment")
        return f"[{other}]" if other else ""

    def _time(self, date: int | None) -> str | None:
        instant = instant_of(date)
        return self._zone.iso(instant) if instant else None

    def _sender(self, message: sqlite3.Row) -> str:
        return (
            ME if message["is_from_me"] else self._people.label(self._database.handle(message["handle_id"]))
        )

    def _event(self, message: sqlite3.Row) -> str | None:
        """Describe a row that records something happening in the chat, such as a member leaving."""
        if message["associated_message_type"] == _POLL_VOTE:
            return "voted in a poll"
        if not message["item_type"]:
            return None
        event = _EVENTS.get((message["item_type"], message["group_action_type"] or 0), "notice from Messages")
        other = self._people.label(self._database.handle(message["other_handle"]))
        return event.format(other=other, title=shorten(message["group_title"] or "nothing", 200))

    @staticmethod
    def _app(message: sqlite3.Row) -> str | None:
        """Name the iMessage app that made a message. Link previews are left out, as the text has the link."""
        bundle = message["balloon_bundle_id"] or ""
        return None if bundle.endswith("URLBalloonProvider") else bundle.rpartition(":")[2]

    def _attachments(self, message: sqlite3.Row) -> list[Row]:
        rows = []
        for stored, name, mime_type, size in self._database.attachments(message["id"]):
            if (stored or name or "").endswith(".pluginPayloadAttachment"):
                continue
            path = stored and os.path.expanduser(stored)  # noqa: PTH111 - Path's raises on `~nobody`
            missing = not path or not os.path.exists(path)  # noqa: PTH110 - and Path's on a denial
            name = None if path and name and path.endswith(name) else name
            row = {"path": path, "name": name, "type": mime_type, "bytes": size, "not_downloaded": missing}
            rows.append(drop_empty(row))
        return rows

    def _reply_to(self, message: sqlite3.Row) -> Row | None:
        guid = message["thread_originator_guid"]
        found = self._database.messages(f"m.guid = ? AND {self._database.kept}", guid) if guid else []
        return {"id": found[0]["id"], "text": shorten(self._gist(found[0]), 60)} if found else None

    def _tapbacks(self, guid: str, parts: int) -> list[Row]:
        """Return a message's current tapbacks, by replaying the rows that add and remove them."""
        targets = [guid, f"bp:{guid}", *(f"p:{part}/{guid}" for part in range(min(max(parts, 4), 200)))]
        reactions = self._database.messages(
            f"m.associated_message_guid IN (SELECT value FROM json_each(?)) AND {IS_REACTION} "
            f"AND {self._database.kept}",
            json.dumps(targets),
        )
        standing: dict[object, Row] = {}
        for each in sorted(reactions, key=lambda each: (each["date"] or 0, each["id"])):
            kind, sender = each["associated_message_type"], self._sender(each)
            part = max(0, targets.index(each["associated_message_guid"]) - 2)
            name = "sticker" if kind == _STICKER else _TAPBACKS[min(kind % 1000, len(_TAPBACKS) - 1)]
            row = drop_empty(
                {"sender": sender, "kind": each["associated_message_emoji"] or name, "part": part}
            )
            # A person has one tapback on a part, and any number of stickers.
            place = each["id"] if kind == _STICKER else (sender, part)
            if kind < _REMOVALS:
                standing[place] = row
            elif standing.get(place, {}).get("kind") == row["kind"] or row["kind"] == "emoji":
                standing.pop(place, None)
        return list(standing.values())
