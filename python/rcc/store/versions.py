"""An item's version, which changes when the item does, and an occurrence's locator."""

from zlib import crc32

import msgspec

from rcc.store.fields import FIELDS, kind_of
from rcc.wire.records import Item

_encode = msgspec.msgpack.Encoder().encode
# A sync can change a calendar's native id, so a version takes in the calendar's label instead.
_DIGESTED = {
    kind: [field for field in fields if field.in_rows and field.name != "calendar_id"]
    for kind, fields in FIELDS.items()
}


def row_digest(item: Item) -> int:
    """Return a digest of the fields that every read loads."""
    return crc32(_encode([field.value(item) for field in _DIGESTED[kind_of(item)]]))


def version(item: Item, calendar_label: str, revision: int) -> str:
    """Return the `version` of a row. The modification stamp stands for the fields that rows lack."""
    return f"{crc32(_encode((calendar_label, item.modified, revision)), row_digest(item)):08x}"


def locator(short_id: str, slot: str) -> str:
    return f"{short_id}@{slot}"
