"""Digests that stand in for values in the database, so that it need not hold their text."""

from hashlib import blake2b
from typing import Any

import msgspec


def digest_of(value: Any) -> str:
    """Return a digest of any JSON value. Digests are stored, so the method must never change."""
    return blake2b(msgspec.json.encode(value, order="sorted"), digest_size=16).hexdigest()
