"""What a message says: the text in its `attributedBody`, and its edits and unsends."""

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
    """A length and that many bytes of UTF-8. If it is damaged: what comes before the damage, and False."""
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
    """The text, and whether it is whole. The blob comes first: it is what Messages shows."""
    if not blob:
        return column or "", True
    at = blob.find(_TEXT)
    text, whole = _string_at(blob, at + len(_TEXT)) if at >= 0 else ("", False)
    return (column, True) if column and not (text and whole) else (text, whole)


def transcript_of(blob: bytes | None) -> str:
    """The words of an audio message."""
    key = _TRANSCRIPT.search(blob or b"")
    return _string_at(key.string, key.end())[0] if key else ""


@dataclass(frozen=True, slots=True)
class Version:
    part: int
    at: int | None
    text: str


@dataclass(frozen=True, slots=True)
class Changes:
    part_count: int = 0
    versions: list[Version] = field(default_factory=list)
    unsent_parts: list[int] = field(default_factory=list)
    edited: bool = False
    unsent: bool = False  # all of it


def changes_of(message: sqlite3.Row) -> Changes:
    """What was taken back is not shown, even where the row still holds it."""
    try:
        summary = plistlib.loads(message["message_summary_info"])
        gone = sorted(map(int, summary.get("rp", ())))
        versions = [
            Version(int(part), instant_of(each["d"]), text_of(None, each["t"])[0])
            for part, history in summary.get("ec", {}).items()
            if int(part) not in gone
            for each in history
        ]
        count = len(summary.get("otr", ())) or message["part_count"] or 1
    except Exception:  # plistlib raises many kinds; without the details, the row's own stamps still tell
        gone, versions, count = [], [], 0
    if gone or versions:
        versions.sort(key=lambda each: each.part)
        return Changes(count, versions, gone, edited=bool(versions), unsent=len(gone) >= count)
    emptied = message["date_edited"] and not message["text"] and not message["attributedBody"]
    unsent = bool(message["date_retracted"] or emptied)
    return Changes(count, edited=bool(message["date_edited"]) and not unsent, unsent=unsent)
