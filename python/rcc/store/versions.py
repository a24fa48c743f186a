"""Versions and locators."""

from typing import Any
from zlib import crc32

import msgspec

from rcc.wire.records import Event, Item, Reminder

_encode = msgspec.msgpack.Encoder().encode


def row_digest(item: Item) -> int:
    """Of the fields in a row, which every read has. A sync's new identifiers leave it alone."""
    fields: tuple[Any, ...]
    if isinstance(item, Event):
        timing = item.timing
        when = (timing.first_day, timing.last_day) if timing.first_day else timing
        fields = (item.title, item.location, when, item.slot, item.detached, item.status)
    else:
        assert isinstance(item, Reminder)
        due = item.due and (item.due.day or item.due)
        fields = (item.title, due, item.priority, item.completed, item.completed_at, item.repeats)
    return crc32(_encode(fields))


def version(item: Item, calendar: str, revision: int) -> str:
    """`calendar` is its label."""
    return f"{crc32(_encode((calendar, item.modified, revision)), row_digest(item)):08x}"


def locator(short_id: str, slot: str) -> str:
    return f"{short_id}@{slot}"
