"""Text in the form in which searches compare it."""

import re
from collections.abc import Iterable
from unicodedata import normalize

_ACCENTS = re.compile("[\u0300-\u036f\ufe0f]+")


def folded(text: str) -> str:
    """Without case, accents or width, and with the quotes that Apple's keyboards curl made straight."""
    if text.isascii():
        return text.lower()
    straight = text.replace("’", "'").replace("‘", "'").replace("“", '"').replace("”", '"')
    if straight.isascii():
        return straight.lower()
    return normalize("NFC", _ACCENTS.sub("", normalize("NFKD", straight).casefold()))


def sought(words: Iterable[str]) -> list[str]:
    return [folded(word) for word in words]


def has_words(text: str, words: Iterable[str]) -> bool:
    """`words` come from `sought`."""
    return all(map(folded(text).__contains__, words))
