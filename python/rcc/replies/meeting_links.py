"""Finds the link that joins a video meeting, wherever its organizer put it."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from urllib.parse import parse_qsl, quote

from rcc.replies.wrapped_links import wrapped_target
from rcc.wire.records import Event, Item

_SERVICES = (
    r"zoom(?:gov)?\.(?:us|com)/(?:j|my|w|s|wc)/",
    r"meet\.google\.com/",
    r"teams\.(?:microsoft\.(?:com|us)|live\.com|cloud\.microsoft)/(?:l/meetup-join|meet)/",
    r"webex\.com/(?:meet/|join/|wbxmjs/|[\w.-]{1,60}/j\.php)",
    r"facetime\.apple\.com/join",
    r"(?:meet\.jit\.si|8x8\.vc|whereby\.com|chime\.aws|bluejeans\.com|meet\.goto\.com|gotomeet\.me)/",
    r"(?:gotomeeting\.com/join|gotowebinar\.com/join|ringcentral\.com/(?:j|join)|slack\.com/huddle)/",
    r"(?:join\.skype\.com|meet\.lync\.com|discord\.gg|discord\.com/channels|meet\.proton\.me)/",
)
_PASSCODES = {"pwd", "p", "pw", "passcode", "password", "pin"}  # names of query parameters

# These bound the work on one event, whatever its notes hold.
_MAX_TEXT = 1 << 20  # characters
_MAX_LINKS = 1_000
_MAX_WRAPPERS = 5

# A link ends at a space, a bracket, a quote, or the punctuation of Chinese and Japanese, which use no space.
_LINK_CHARACTERS = r"[^\s<>\"')\]`|\\«»\u200b-\u206f\u3000-\u303f\uff00-\uffef]"


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Return the patterns of any link in a text, and of a whole meeting link."""
    service = rf"(?:[a-z0-9-]{{1,63}}\.){{0,4}}(?:{'|'.join(_SERVICES)})"
    return (
        re.compile(rf"(?:https?://|(?<![\w./@-]){service}){_LINK_CHARACTERS}{{1,8000}}", re.I),
        re.compile(rf"(?:https?://)?{service}.{{1,2000}}", re.I),
    )


def meeting_link(item: Item) -> str | None:
    """Return the event's own link, or the first in the URL, location or notes, which must be loaded.

    If the same link comes again with its passcode, that one is returned.
    """
    links = (link for text in (item.url, item.location, item.notes) for link in _links_in(text or ""))
    first = (item.conference_url if isinstance(item, Event) else None) or next(links, None)
    if first is None or _has_passcode(first):
        return first
    return next((each for each in links if _has_passcode(each) and _extends(each, first)), first)


def _links_in(text: str) -> Iterator[str]:
    """Yield the meeting links in plain text or HTML, without the redirects around them."""
    if "/" not in text:
        return
    any_link, meeting = _patterns()
    for match in islice(any_link.finditer(_without_entities(text[:_MAX_TEXT])), _MAX_LINKS):
        link = match[0].rstrip(".,;:!?*")
        for _ in range(_MAX_WRAPPERS):
            if meeting.match(link) or not (target := wrapped_target(link)):
                break
            link = quote(target, safe="%/:?#@!$&'()*+,;=[]")
        if meeting.fullmatch(link):
            yield link


def _without_entities(text: str) -> str:
    """Decode HTML's entities, and remove the line-break hints that it has inside long links.

    An entity must end in a semicolon. `html.unescape` alone would turn `&region=eu` into `®ion=eu`.
    """
    from html import unescape

    return re.sub(
        r"&(?:amp;){0,3}(#?\w{2,8};)", lambda each: unescape(f"&{each[1]}"), re.sub(r"<wbr ?/?>", "", text)
    )


def _parameters(link: str) -> set[tuple[str, str]]:
    return set(parse_qsl(link.partition("?")[2].partition("#")[0]))


def _has_passcode(link: str) -> bool:
    return any(name.lower() in _PASSCODES for name, _ in _parameters(link))


def _extends(link: str, shorter: str) -> bool:
    """Return whether a link is to the same meeting as a shorter one. A company's subdomain is ignored."""

    def address(each: str) -> tuple[list[str], str]:
        host, _, path = each.partition("?")[0].split("://")[-1].partition("/")
        return host.lower().split(".")[-2:], path.rstrip("/")

    return address(link) == address(shorter) and _parameters(link) >= _parameters(shorter)
