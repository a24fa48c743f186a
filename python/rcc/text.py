"""Compare text as a person types it with text as it is stored.

There are three strengths. `exact_key` ignores only how the same text was typed, `folded` is for searches,
and `loose_key` is the fallback for a name that has no exact match.

The Swift helper implements `folded` in Reading/Folding.swift, and `find_word` in SearchTerms.swift. Both
languages are tested against tests/text_folding.json.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from typing import Literal, TypeVar

from rcc.errors import quoted

T = TypeVar("T")

# The equivalences that Unicode's decompositions and categories do not give.
_PUNCTUATION = {**dict.fromkeys("‘’‚‛ʼ´′", "'"), **dict.fromkeys("“”„‟«»", '"'), "−": "-", "…": "..."}
_LETTERS = {"æ": "ae", "œ": "oe", "þ": "th", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h"}

_DASH_NOT_BETWEEN_DIGITS = re.compile("-(?:(?<![0-9]-)|(?![0-9]))")
_NON_ASCII = re.compile(r"[^\x00-\x7f][^a-zA-Z]*")  # up to the next ASCII letter, so as to match seldom
_RUN_OF_MARKS = re.compile(r"([^\x00-\x7f\w]{30})")  # symbols match too, which does no harm


def exact_key(name: str) -> str:
    """Return a key that ignores case, Unicode form, invisible characters and kinds of quote, dash and space.

    Accents and emoji still count. Texts with the same key also have the same words once `folded`, so a
    search for a title's words finds every exact match.
    """
    if not name.isascii():
        name = "".join(_plain_punctuation(each) for each in name if not _is_invisible(each))
        name = _normalize("NFC", _normalize("NFD", name).casefold())
    return " ".join(name.casefold().split())


def folded(text: str) -> str:
    """Return the text in the form that searches compare.

    Case, accents, width and invisible characters are dropped, quotes are made straight, and letters such
    as ø and æ become ASCII. Dashes are dropped so that "standup" finds "Stand-up", except between digits,
    so that "1-1" does not find "211". Vowel signs and voicing marks are letters, and stay.
    """
    text = _folded_with_dashes(text)
    return _DASH_NOT_BETWEEN_DIGITS.sub("", text) if "-" in text else text


def _folded_with_dashes(text: str) -> str:
    if not text.isascii():
        text = _NON_ASCII.sub(lambda run: "".join(map(_fold_character, run[0])), text)
        text = _normalize("NFC", text)  # recomposing keeps a search for か from finding が
    return text.lower()


def loose_key(name: str) -> str:
    """Return a key that ignores all that `folded` does and emoji too, and treats a space as a dash."""
    kept = (each for each in folded(name) if unicodedata.category(each) not in ("So", "Sk", "Cf", "Cn"))
    return _DASH_NOT_BETWEEN_DIGITS.sub("", "-".join("".join(kept).split()))


def matching(name: str, candidates: Sequence[T], names_of: Callable[[T], Iterable[str]]) -> list[T]:
    """Return the candidates that match `name` by `exact_key` or, if none does, by `loose_key`.

    Part of a name never matches.
    """
    for key in (exact_key, loose_key):
        if wanted := key(name):
            found = [each for each in candidates if any(key(known) == wanted for known in names_of(each))]
            if found:
                return found
    return []


def sought(words: Iterable[str]) -> list[str]:
    """Fold the words of a search once, for `has_words` and `find_word`."""
    return [_folded_with_dashes(word) for word in words]


def has_words(text: str, words: Iterable[str]) -> bool:
    """Return whether the text contains all the words, which must come from `sought`."""
    plain = folded(text)
    return all(find_word(plain, word) >= 0 for word in words)


def find_word(plain: str, word: str) -> int:
    """Return where a word from `sought` is in a `folded` text, or -1.

    Its dashes also stand for spaces, but only from the start of a word: "check-in" finds "Check in", and
    "e-mail" does not find "the mail".
    """
    if "-" not in word:
        return plain.find(word)
    found = _spellings(word).search(plain)
    return found.start() if found else -1


@lru_cache(maxsize=256)
def _spellings(word: str) -> re.Pattern[str]:
    pieces = [re.escape(each) for each in _DASH_NOT_BETWEEN_DIGITS.split(word) if each]
    return re.compile(f"{''.join(pieces)}|(?<![a-z0-9]){' '.join(pieces)}")


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return ` Did you mean 'X'?` for the closest known name, or "" if none is close."""
    from difflib import get_close_matches

    by_key = {each.casefold(): each for each in known}
    near = get_close_matches(name[:100].casefold(), by_key, 1, 0.6)
    return f" Did you mean {by_key[near[0]]!r}?" if near else ""


def suggestion_or_choices(name: str, known: Iterable[str]) -> str:
    titles = sorted(set(known))
    return suggestion(name, titles) or f" There are: {', '.join(map(quoted, titles[:20])) or 'none'}."


@cache
def _fold_character(character: str) -> str:
    parts = unicodedata.normalize("NFKD", _plain_punctuation(character))
    caseless = parts.lower().upper().lower()  # going through capitals turns ß into ss and a dotless i into i
    kept = (each for each in caseless if not _is_accent(each) and not _is_invisible(each))
    return "".join(_LETTERS.get(each) or _plain_punctuation(each) for each in kept)


def _plain_punctuation(character: str) -> str:
    return "-" if unicodedata.category(character) == "Pd" else _PUNCTUATION.get(character, character)


def _is_accent(character: str) -> bool:
    """Return whether this is a mark that people leave out when they type.

    Combining classes from 200 are accents, and 10 to 36 are the optional points of Hebrew, Arabic and
    Syriac. The other classes hold the vowel signs, tone marks and voicing marks that spelling requires.
    """
    combining_class = unicodedata.combining(character)
    return combining_class >= 200 or 10 <= combining_class <= 36 or unicodedata.category(character) == "Me"


@cache
def _is_invisible(character: str) -> bool:
    if unicodedata.category(character) == "Cf":
        return not "\U000e0020" <= character <= "\U000e007f"  # these tags spell out flag emoji
    return "VARIATION SELECTOR" in unicodedata.name(character, "")


def _normalize(form: Literal["NFC", "NFD"], text: str) -> str:
    """Normalize a long run of marks in pieces, because sorting a whole run takes quadratic time."""
    if unicodedata.is_normalized(form, text):
        return text
    return "".join(unicodedata.normalize(form, piece) for piece in _RUN_OF_MARKS.split(text))
