"""Finds the link that joins a video meeting, wherever its organizer put it."""

import re
from functools import cache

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


@cache
def _link() -> re.Pattern[str]:
    host = r"(?:[a-z0-9-]{1,63}\.){0,4}"
    return re.compile(
        rf"(?:https?://|(?<![\w./@-])){host}(?:{'|'.join(_SERVICES)})[^\s<>\"')\]]{{1,2000}}", re.I
    )


def meeting_link(item: Item) -> str | None:
    """Return the event's own link, or the first in the URL, location or notes, which must be loaded."""
    if isinstance(item, Event) and item.conference_url:
        return item.conference_url
    for text in (item.url, item.location, item.notes):
        if text and "/" in text and (match := _link().search(text)):
            return match[0].rstrip(".,;")
    return None
