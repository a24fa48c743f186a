"""Digests that stand in for values in the database, so that it need not hold their text."""

from hashlib import blake2b
from typing import Any

import msgspec


def digest_of(value: Any) -> str:
    return blake2b(msgspec.json.encode(value, order="sorted"), digest_size=16).hexdigest()
