"""Defines the order in which notes, chats and messages are paged: greatest key first."""

from typing import Annotated, NamedTuple

from msgspec import Meta

_SqlInteger = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]


class Key(NamedTuple):
    rank: _SqlInteger  # usually a date
    tie_breaker: _SqlInteger


LATEST = Key(2**63 - 1, 0)  # where the first page starts
