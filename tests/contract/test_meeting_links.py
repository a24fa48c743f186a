"""`meeting_url`, from notes as invitations really carry them."""

from base64 import b64encode
from urllib.parse import quote

import pytest

from rcc.replies.meeting_links import meeting_link
from rcc.wire.records import Item

BARE = "https://acme.zoom.us/j/81234500000"
ZOOM = f"{BARE}?pwd=Qw12Er.1"
TEAMS = (
    "https://teams.microsoft.com/l/meetup-join/19%3ameeting_a%40thread.v2/0?context=%7b%22Tid%22%3a%221%22%7d"
)


def encoded(link):
    return quote(link, safe="")


def safe_link(link):
    return f"https://eur02.safelinks.protection.outlook.com/ap/t-1234abcd/?url={encoded(link)}&data=05"


CASES = {
    safe_link(
        "https://teams.microsoft.com/l/meetup-join/abc"
    ): "https://teams.microsoft.com/l/meetup-join/abc",
    f"Join<{safe_link(TEAMS)}>": TEAMS,
    safe_link(f"https://www.google.com/url?q={encoded(ZOOM)}&sa=D"): ZOOM,
    f'<a href="https://www.google.com/url?q={BARE}?pwd%3DQw12Er.1&amp;sa=D">': ZOOM,
    f"{BARE}, or with the passcode {ZOOM}.": ZOOM,
    f"zoom.us/j/81234500000 {safe_link(ZOOM)}": ZOOM,
    f"{BARE} Last week's was https://acme.zoom.us/j/999?pwd=old": BARE,
    "https://a.webex.com/a/j.php?MTID=1 https://a.webex.com/a/j.php?MTID=2&pwd=x": "https://a.webex.com/a/j.php?MTID=1",
    f"<p>{ZOOM}&amp;from=addon&nbsp;today</p>": f"{ZOOM}&from=addon",
    f"&lt;a href=&quot;{BARE}?pwd&#61;Qw12Er.1&amp;amp;a=b&quot;&gt;": f"{ZOOM}&a=b",
    f"会议：{ZOOM}。密码": ZOOM,
    f"“{ZOOM}”": ZOOM,
    f"**{ZOOM}**": ZOOM,
    f"`{ZOOM}`": ZOOM,
    f"<{ZOOM}|Join>": ZOOM,
    f"{ZOOM}\\nMeeting ID": ZOOM,
    f"{ZOOM}\u200b": ZOOM,
    f"{ZOOM}&region=eu&copy=1": f"{ZOOM}&region=eu&copy=1",
    "https://acme.zoom.us/j/<wbr>81234500000?pwd=<wbr>Qw12Er.1": ZOOM,
    "https://urldefense.proofpoint.com/v2/url"
    "?u=https-3A__acme.zoom.us_j_81234500000-3Fpwd-3DQw12Er.1&d=Dw&e=": ZOOM,
    f"https://urldefense.com/v3/__{ZOOM}__;!!Ab!cd_e$": ZOOM,
    f"https://urldefense.com/v3/__{ZOOM}*a**Ab*success__;KysrIw!!Ab!cd$": f"{ZOOM}+a++b#success",
    f"https://linkprotect.cudasvc.com/url?a={encoded(ZOOM)}&c=E,1,x&typo=1": ZOOM,
    f"https://secure-web.cisco.com/1aB-c/{encoded(ZOOM)}": ZOOM,
    f"https://eu-west-1.protection.sophos.com?d=zoom.us&u={b64encode(ZOOM.encode()).decode()}&i=NW": ZOOM,
    f"https://protect.checkpoint.com/v2/___{ZOOM}___.YzJ1Omx": ZOOM,
    f"https://protect-eu.mimecast.com/r?url={encoded(ZOOM)}&t=1": ZOOM,
    "https://protect-eu.mimecast.com/s/AbCd?domain=acme.zoom.us": None,
    safe_link("https://example.com/agenda"): None,
    safe_link("https://zoom.us.example.com/j/1"): None,
    "https://example.com/?u=aHR0c https://urldefense.com/v3/__https://a/**__;A": None,
}


def test_links_come_out_whole(world):
    world.store.put(
        *(world.event(world.work, str(n), "2027-03-01T10:00", notes=notes) for n, notes in enumerate(CASES))
    )
    rcc = world.connect()
    rows = rcc.data("list_events", include_details=True)
    assert {row["notes"]: row.get("meeting_url") for row in rows} == CASES
    flagged = rcc.data("preview_automation", trigger="events_without_location")["matches"]
    assert len(flagged) == list(CASES.values()).count(None)


@pytest.mark.parametrize(
    "filler",
    ["https://", "https://a/?u=https%3A ", "&amp;", "https://a/v3/__http", "https://a/___http", "a.b-"],
)
def test_only_the_start_of_huge_notes_is_searched(filler):
    padding = filler * (5_000_000 // len(filler))
    assert meeting_link(Item(id="", calendar_id="", notes=f"{BARE} {padding} {ZOOM}")) == BARE
