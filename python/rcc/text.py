"""Matching what a person calls something to what it is called."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from rcc.errors import quoted

T = TypeVar("T")


def exact_key(name: str) -> str:
    """Without case, Unicode form or outer space."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold()).strip()


def loose_key(name: str) -> str:
    """Also without accents and emoji. Vowel signs and voicing marks of other scripts are letters."""
    kept = (
        character
        for character in unicodedata.normalize("NFKD", name.casefold())
        if unicodedata.category(character) not in ("So", "Sk", "Cf", "Me", "Cn")
        and not "\u0300" <= character <= "\u036f"
        and not "\ufe00" <= character <= "\ufe0f"
    )
    return "/".join(" ".join(part.split()) for part in "".join(kept).split("/"))


def matching(name: str, candidates: Sequence[T], names_of: Callable[[T], Iterable[str]]) -> list[T]:
    """Those called `name` exactly or, failing that, loosely. Never by prefix."""
    for key in (exact_key, loose_key):
        if wanted := key(name):
            found = [each for each in candidates if any(key(known) == wanted for known in names_of(each))]
            if found:
                return found
    return []


def suggestion(name: str, known: Iterable[str]) -> str:
    """` Did you mean 'X'?`, or nothing."""
    from difflib import get_close_matches

    by_key = {each.casefold(): each for each in known}
    near = get_close_matches(name[:100].casefold(), by_key, 1, 0.6)
    return f" Did you mean {by_key[near[0]]!r}?" if near else ""


def suggestion_or_choices(name: str, known: Iterable[str]) -> str:
    titles = sorted(set(known))
    return suggestion(name, titles) or f" There are: {', '.join(map(quoted, titles[:20])) or 'none'}."


_ACCENTS = re.compile("[\u0300-\u036f\ufe0f]+")


def folded(text: str) -> str:
    """Without case, accents or width, and with the quotes that Apple's keyboards curl made straight."""
    if text.isascii():
        return text.lower()
    straight = text.replace("’", "'").replace("‘", "'").replace("“", '"').replace("”", '"')
    if straight.isascii():
        return straight.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", straight).casefold()))


def sought(words: Iterable[str]) -> list[str]:
    return [folded(word) for word in words]


def has_words(text: str, words: Iterable[str]) -> bool:
    """`words` come from `sought`."""
    return all(map(folded(text).__contains__, words))
