"""Decodes a message's text from its `attributedBody`, and its history of edits and unsends."""

import plistlib
import re
import sqlite3
from dataclasses import dataclass, field

from rcc.apps.messages.database import instant_of

# The blob is a typedstream. Its first string, the text, follows the first mention of the type `+`.
_TEXT = b"\x84\x01+"
_END = b"\x86"
_TRANSCRIPT = re.compile(rb"\x14IMAudioTranscription\x86\x92\x84[\x92-\xff]{2}")
_LENGTH_WIDTHS = {0x81: 2, 0x82: 4}


def _string_at(blob: bytes, at: int) -> tuple[str, bool]:
    """Read a length-prefixed UTF-8 string. Returns the text up to any damage, and whether it is whole."""
    if at >= len(blob):
        return "", False
    length, start = blob[at], at + 1
    if width := _LENGTH_WIDTHS.get(length):
        length, start = int.from_bytes(blob[start : start + width], "little"), start + width
    data = blob[start : start + length]
    try:
        return data.decode(), blob.startswith(_END, start + length)
    except UnicodeDecodeError as error:
        return data[: error.start].decode(), False


def text_of(column: str | None, blob: bytes | None) -> tuple[str, bool]:
    """Return a message's text and whether it is whole, preferring the blob, which is what Messages shows."""
    if not blob:
        return column or "", True
    at = blob.find(_TEXT)
    text, whole = _string_at(blob, at + len(_TEXT)) if at >= 0 else ("", False)
    return (column, True) if column and not (text and whole) else (text, whole)


def transcript_of(blob: bytes | None) -> str:
    """Return the transcript of an audio message, or "" if there is none."""
    key = _TRANSCRIPT.search(blob or b"")
    return _string_at(key.string, key.end())[0] if key else ""


@dataclass(frozen=True, slots=True)
class PartVersion:
    """Describes the text that one part of a message had at one time."""

    part: int
    at: int | None
    text: str


@dataclass(frozen=True, slots=True)
class EditHistory:
    part_count: int = 0
    versions: list[PartVersion] = field(default_factory=list)
    unsent_parts: list[int] = field(default_factory=list)
    edited: bool = False
    unsent: bool = False  # the whole message, not only some parts


def edit_history_of(message: sqlite3.Row) -> EditHistory:
    """Return a message's edits and unsends, leaving out unsent text even where the row still holds it."""
    try:
        summary = plistlib.loads(message["message_summary_info"])
        gone = sorted(map(int, summary.get("rp", ())))
        versions = [
            PartVersion(int(part), instant_of(each["d"]), text_of(None, each["t"])[0])
            for part, history in summary.get("ec", {}).items()
            if int(part) not in gone
            for each in history
        ]
        count = len(summary.get("otr", ())) or message["part_count"] or 1
    except Exception:  # plistlib raises many kinds; fall back on the row's own dates
        gone, versions, count = [], [], 0
    if gone or versions:
        versions.sort(key=lambda each: each.part)
        return EditHistory(count, versions, gone, edited=bool(versions), unsent=len(gone) >= count)
    emptied = message["date_edited"] and not message["text"] and not message["attributedBody"]
    unsent = bool(message["date_retracted"] or emptied)
    return EditHistory(count, edited=bool(message["date_edited"]) and not unsent, unsent=unsent)
