"""Reads the target out of a link that a redirect or a mail gateway has wrapped. No link is ever fetched."""

import re
from base64 import urlsafe_b64decode
from itertools import islice
from string import ascii_lowercase, ascii_uppercase, digits
from urllib.parse import unquote

_BASE64_DIGITS = ascii_uppercase + ascii_lowercase + digits + "-_"


def wrapped_target(link: str) -> str | None:
    """Return the link that is written inside this one, or None if there is none."""
    if found := re.match(r"\w+://[^/]+/v3/__(http.+?)__;([\w-]*)", link):  # Proofpoint, version 3
        return _with_characters_restored(found[1], _from_base64(found[2]))
    if found := re.search(r"[?&]u=(https?-3A__[^&]+)", link):  # Proofpoint, version 2
        return unquote(found[1].replace("-", "%").replace("_", "/"))
    if found := re.match(r"\w+://[^_]+/___(http.+?)___\.", link):  # Check Point
        return found[1]
    # Safe Links, Google, Barracuda, Cisco and most others percent-encode it in a parameter or the path.
    if found := re.search(r"(?<=.)https?(?::|%3A|%253A)[^&]+", link, re.I):
        return unquote(found[0])
    if found := re.search(
        r"[=/](aHR0c[\w+/-]+)", unquote(link)
    ):  # Sophos; this is how "http" starts in base64
        return _from_base64(found[1])
    return None


def _from_base64(encoded: str) -> str:
    try:
        return urlsafe_b64decode(encoded + "==").decode()
    except ValueError:
        return ""


def _with_characters_restored(link: str, removed: str) -> str:
    """Put back the characters that Proofpoint removed: `*` stands for one, `**A` for two, `**B` for three."""
    rest = iter(removed)
    restored = re.sub(
        r"\*(?:\*([A-Za-z0-9_-]))?",
        lambda run: "".join(islice(rest, _BASE64_DIGITS.index(run[1]) + 2 if run[1] else 1)),
        link,
    )
    return re.sub(r"^(https?:)/(?!/)", r"\1//", restored)  # it may have left a single slash
