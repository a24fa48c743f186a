"""Stores the long strings of a JSON document apart from it, so that many copies take the room of one.

A string is cut into pieces at lines that are chosen by their content. An edit then makes one new piece, and
the rest are shared with the text from before it.
"""

import re
import zlib
from collections.abc import Iterator
from hashlib import blake2b

from rcc.state.database import Database

_LONG_BYTES = 2048
_LINES_PER_PIECE = 256  # on average
_MARK = b"\0"  # stands either side of a piece's digest. JSON never holds this byte
_NEWLINE = rb"\n"  # as JSON writes it
_STRING = rb'"(?:[^"\\]++|\\.)*+"'


def store_texts(database: Database, document: bytes, at: int) -> bytes:
    """Return the document with references in place of its long strings, which are kept as from `at`."""

    def reference(piece: bytes) -> bytes:
        digest = blake2b(piece, digest_size=16).hexdigest().encode()
        if not database.query("UPDATE texts SET at = max(at, ?) WHERE digest = ? RETURNING 1", (at, digest)):
            database.query("INSERT INTO texts VALUES (?, ?, ?)", (digest, at, zlib.compress(piece)))
        return _MARK + digest + _MARK

    def stored(string: re.Match[bytes]) -> bytes:
        return b"".join(map(reference, _pieces(string[0]))) if len(string[0]) > _LONG_BYTES else string[0]

    return re.sub(_STRING, stored, document) if len(document) > _LONG_BYTES else document


def load_texts(database: Database, document: bytes) -> bytes:
    """Return the document as it was before `store_texts`."""
    parts = document.split(_MARK)
    for place in range(1, len(parts), 2):
        ((body,),) = database.query("SELECT body FROM texts WHERE digest = ?", (parts[place],))
        parts[place] = zlib.decompress(body)
    return b"".join(parts)


def _pieces(string: bytes) -> Iterator[bytes]:
    start = end = 0
    for line in string.split(_NEWLINE):
        end += len(line) + len(_NEWLINE)
        is_boundary = end - start > _LONG_BYTES and zlib.crc32(line) % _LINES_PER_PIECE == 0
        if is_boundary or end > len(string):
            yield string[start:end]
            start = end
