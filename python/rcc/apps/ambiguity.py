"""Refuses a name that matches several things, so that rcc never guesses which was meant."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from rcc.errors import RccError
from rcc.replies.rows import Row

MAX_CANDIDATES = 10

T = TypeVar("T")


def only_match(found: Sequence[T], problem: str, row: Callable[[T], Row]) -> T:
    """Return the one match. If there are several, raise `ambiguous_target` with their count and `problem`."""
    if len(found) > 1:
        candidates = [row(each) for each in found[:MAX_CANDIDATES]]
        raise RccError("ambiguous_target", f"{len(found)} {problem}", candidates=candidates)
    return found[0]
