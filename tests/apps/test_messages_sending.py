import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from rcc.apps.messages import delivery
from rcc.wire.records import Contact
from tests.support.chat_db import ChatDb
from tests.support.client import codes

ANNA, LONDON, MAINE, MAIL = "+12025550101", "+442079460958", "+12079460958", "anna@example.com"
HOSTILE = [
    '-e "x"',
    '"); Application("Finder").quit(); ("',
    "\\n \\\\ ' `id` $(id)",
    "<script>&amp;</b>\n\u2028👩‍💻",
]

on_folder = pytest.mark.helpers("folder")


class Phone:
    """Messages, which records what it sends with the columns in `outcome`, or not at all."""

    def __init__(self, world, db, osascript):
        self.world, self.db, self.osascript = world, db, osascript
        self.outcome = {"is_sent": 1, "is_delivered": 1}
        self._recorded = 0
        self.install()
        osascript.react("Messages", self._record)
        self.allow(ANNA)
        self.client = world.connect()

    def install(self, **state):
        self.osascript.install("Messages", **{"sent": [], **state})
        self._recorded = 0

    def allow(self, *entries, more="", top=""):
        self.world.configure(
            f'toolsets = ["messages"]\n{top}\n[messages]\nallow = {json.dumps(entries)}\n{more}'
        )

    @property
    def sent(self):
        return self.osascript.state("Messages")["sent"]

    def _record(self, state):
        for each in state["sent"][self._recorded :] if self.outcome is not None else ():
            handle = 0 if ";" in each["to"] else self.db.handle(each["to"])
            columns = {"at": "2027-03-01T07:00", "handle_id": handle, **self.outcome}
            rowid = self.db.message(
                f"any;-;{each['to']}" if handle else each["to"], None, each.get("text", "\ufffc"), **columns
            )
            if file := each.get("file"):
                self.db.attach(
                    rowid, file, transfer_name=Path(file).name, total_bytes=Path(file).stat().st_size
                )
        self._recorded = len(state["sent"])

    def send(self, to=ANNA, text="Hi", **more):
        return self.client.envelope("send_message", to=to, text=text, **more)

    def refuses(self, code, to=ANNA, text="Hi", **more):
        before = list(self.sent)
        error = self.client.error(code, "send_message", to=to, text=text, **more)
        assert self.sent == before
        return error["message"]


@pytest.fixture
def phone(world, osascript, private_home, monkeypatch):
    monkeypatch.setattr(delivery, "WAIT_SECONDS", 0.2)
    with closing(ChatDb(private_home)) as db:
        yield Phone(world, db, osascript)


@on_folder
def test_an_empty_allowlist_sends_nothing(phone, osascript, monkeypatch):
    phone.allow()
    monkeypatch.setenv("RCC_MESSAGES_ALLOW", " , ")
    for to in (ANNA, MAIL, phone.db.chat(ANNA), phone.db.chat(group="chat1")):
        phone.refuses("permission_denied", to)
        phone.refuses("permission_denied", to, dry_run=True)
    assert osascript.runs == []


@on_folder
@pytest.mark.parametrize("region", ["", 'region = "US"', 'region = "gb"'])
def test_the_same_last_digits_are_not_the_same_number(phone, osascript, region):
    phone.allow("+1 207 946 0958", more=region)
    for to in ("+44 20 7946 0958", "+91 20 7946 0958", phone.db.chat(LONDON)):
        phone.refuses("permission_denied", to)
    assert osascript.runs == []
    assert phone.send("+1 (207) 946-0958")["data"] == {
        "status": "delivered",
        "to": [MAINE],
        "service": "iMessage",
    }
    assert phone.sent == [{"to": MAINE, "service": "iMessage", "text": "Hi"}]


@on_folder
def test_only_whole_handles_count(phone, monkeypatch):
    monkeypatch.setenv("RCC_MESSAGES_ALLOW", "Anna@Example.com, +33 6 39 98 12 34")
    for to in (
        "202 555 0101",
        "06 39 98 12 34",
        "55501",
        f"{MAIL},eve@example.com",
        "Eve <anna@example.com>",
    ):
        phone.refuses("invalid_argument", to)
    for to in ("+12025550101 x5", "+1202555OIOI"):
        phone.refuses("not_found", to)
    for to in ("2025550101@example.com", "anna@example.com.evil.test"):
        phone.refuses("permission_denied", to)
    phone.allow(more='region = "FR"')
    assert [phone.send(to)["data"]["to"] for to in ("06 39 98 12 34", "ANNA@example.COM")] == [
        ["+33639981234"],
        [MAIL],
    ]
    phone.allow(ANNA, "*")
    assert "[messages] allow, '*'" in phone.refuses("invalid_argument")
    phone.allow(ANNA, more='region = "UK"')
    assert "region" in phone.refuses("invalid_argument")


@on_folder
def test_every_member_of_a_group_is_checked(phone):
    group = phone.db.chat(ANNA, LONDON, group="chat1", name="Crew")
    members = [{"handle": ANNA}, {"handle": LONDON}]
    phone.install(chats=[{"id": group, "participants": [*members, {"handle": MAINE}]}])
    assert LONDON in phone.refuses("permission_denied", "Crew")
    phone.refuses("permission_denied", phone.db.chat(group="nobody"))
    phone.allow(ANNA, LONDON)
    assert "other recipients" in phone.refuses("permission_denied", "Crew")
    phone.install(chats=[])
    phone.refuses("not_found", "Crew")
    phone.install(chats=[{"id": group, "participants": members}])
    assert phone.send("Crew")["data"] == {"status": "delivered", "to": [ANNA, LONDON], "name": "Crew"}
    assert phone.sent == [{"to": group, "text": "Hi"}]


@on_folder
def test_a_handle_is_never_taken_for_a_name(phone):
    phone.db.chat(LONDON, MAINE, group="chat1", name=ANNA)
    phone.install(aliases={ANNA: LONDON})
    phone.refuses("permission_denied")
    phone.install()
    assert phone.send()["data"]["to"] == [ANNA]


@pytest.mark.helpers("swift")
def test_a_contact_is_sent_to_at_their_one_allowed_handle(world, phone):
    world.store.set_contacts(Contact(name="Anna", phones=("202-555-0101",), emails=(MAIL,)))
    phone.db.chat(ANNA)
    assert phone.send("anna")["data"] == {
        "status": "delivered",
        "to": [ANNA],
        "name": "Anna",
        "service": "iMessage",
    }
    phone.allow(ANNA, MAIL)
    phone.refuses("ambiguous_target", "anna")
    phone.allow(LONDON)
    phone.refuses("permission_denied", "anna")


@on_folder
def test_text_arrives_as_the_same_text(phone):
    assert {phone.send(text=text)["data"]["status"] for text in HOSTILE} == {"delivered"}
    assert [each["text"] for each in phone.sent] == HOSTILE
    phone.refuses("invalid_argument", text=" ")
    phone.refuses("invalid_argument", text="x" * 10_001)


@on_folder
@pytest.mark.parametrize(
    ("outcome", "status", "is_error"),
    [
        ({"is_sent": 1}, "sent", False),
        ({"error": 22}, "failed", True),
        ({"error": 4, "is_sent": 1, "is_delivered": 1}, "delivered", False),
        ({}, "unconfirmed", False),
        (None, "unconfirmed", False),
    ],
)
def test_the_status_comes_from_the_database(phone, outcome, status, is_error):
    phone.db.message(phone.db.chat(ANNA), None, "Hi", is_sent=1, is_delivered=1)
    phone.outcome = outcome
    reply = phone.send()
    assert (reply["data"]["status"], "error" in reply, len(phone.sent)) == (status, is_error, 1)


@on_folder
def test_a_send_is_never_repeated_unasked(phone, osascript):
    osascript.fail(-1712, on="send", after=True)
    assert phone.send()["data"]["status"] == "delivered"
    assert (codes(phone.send()), len(phone.sent)) == (["duplicate"], 1)
    phone.outcome = None
    reply = phone.send(allow_duplicate=True)
    assert (reply["error"]["code"], reply["data"]["status"], len(phone.sent)) == (
        "outcome_unknown",
        "unconfirmed",
        2,
    )


@on_folder
@pytest.mark.parametrize("readable", [True, False])
def test_a_retry_sends_nothing_though_messages_shows_no_trace(world, phone, readable):
    phone.outcome = None
    if not readable:
        phone.db.path.rename(phone.db.path.with_name("elsewhere"))
    assert "duplicate" not in codes(phone.send(text="swordfish", dry_run=True))
    first, again = phone.send(text="swordfish"), phone.send(text="swordfish")
    assert "duplicate" not in codes(first) and "duplicate" in codes(again)
    assert (again["data"]["status"], len(phone.sent)) == ("unconfirmed", 1)
    assert not any(b"swordfish" in path.read_bytes() for path in world.home.glob("state.sqlite3*"))
    world.set_now(world.now + 121)
    phone.send(text="swordfish")
    assert len(phone.sent) == 2


@on_folder
def test_two_servers_given_the_same_message_send_it_once(world, phone, osascript):
    clients = [world.connect(process=True) for _ in range(2)]
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda client: client.reply("send_message", to=ANNA, text="Hi"), clients))
    assert sorted("duplicate" in codes(reply) for reply in replies) == [False, True]
    assert osascript.events.count("send") == 1


@on_folder
def test_what_did_not_go_out_can_be_sent_again(phone, osascript, private_home):
    osascript.fail(-1743, times=1)
    phone.refuses("permission_denied")
    phone.outcome = {"error": 22}
    assert phone.send()["data"]["status"] == "failed"
    phone.outcome = {"is_delivered": 1}
    assert (phone.send()["data"]["status"], len(phone.sent)) == ("delivered", 2)
    for stamp, content in enumerate(("draft", "final")):
        (file := private_home / "a.txt").write_text(content)
        os.utime(file, (stamp, stamp))
        phone.send(text=None, attachment=str(file))
    assert [Path(each["file"]).read_text() for each in phone.sent[2:]] == ["draft", "final"]


@on_folder
def test_the_service_is_the_one_last_used(phone):
    phone.db.message(phone.db.chat(ANNA), ANNA, "Hey", service="RCS")
    assert "Text Message Forwarding" in phone.refuses("unsupported")
    phone.install(
        accounts=[{}, {"service": "iMessage", "enabled": True}, {"service": "SMS", "enabled": True}]
    )
    phone.client.data("send_message", to=ANNA, text="one")
    phone.client.data("send_message", to=ANNA, text="two", service="iMessage")
    assert [each["service"] for each in phone.sent] == ["SMS", "iMessage"]


@on_folder
def test_a_handle_needs_no_database(phone):
    phone.outcome = None
    phone.db.path.rename(phone.db.path.with_name("elsewhere"))
    assert (phone.send()["data"]["status"], len(phone.sent)) == ("unconfirmed", 1)


@on_folder
def test_dry_run_read_only_and_a_denial_send_nothing(phone, osascript, private_home):
    (file := private_home / "a.txt").write_text("a")
    assert phone.send(attachment="~/a.txt", dry_run=True)["data"]["attachment"] == str(file)
    phone.allow(ANNA, top="read_only = true")
    assert "send_message" not in [tool.name for tool in phone.client.tools()]
    phone.refuses("read_only")
    assert osascript.runs == []
    phone.allow(ANNA)
    osascript.fail(-1743)
    assert "Automation" in phone.refuses("permission_denied", attachment=str(file))
    assert list(private_home.glob("Library/Messages/Attachments/rcc/*")) == []


@on_folder
def test_read_only_stops_the_text_that_follows_a_file(phone, private_home, monkeypatch):
    (private_home / "a.txt").write_text("a")
    record = phone.db.attach

    def record_and_restrict(*arguments, **columns):
        record(*arguments, **columns)
        phone.allow(ANNA, top="read_only = true")

    monkeypatch.setattr(phone.db, "attach", record_and_restrict)
    reply = phone.send(attachment="~/a.txt")
    assert (reply["error"]["code"], len(phone.sent)) == ("read_only", 1)
    assert reply["data"]["parts"] == {"attachment": "delivered", "text": "failed"}


@on_folder
def test_an_attachment_is_sent_from_a_copy_that_messages_can_read(phone, private_home):
    (file := private_home / '-a "b".pdf').write_bytes(b"pdf")
    assert phone.send(attachment=str(file))["data"]["parts"] == {
        "attachment": "delivered",
        "text": "delivered",
    }
    copy = Path(phone.sent[0]["file"])
    assert copy.is_relative_to(private_home / "Library/Messages/Attachments")
    assert (copy.name, copy.read_bytes(), phone.sent[1]["text"]) == (file.name, b"pdf", "Hi")

    phone.outcome = {"error": 25}
    reply = phone.send(attachment=str(file), allow_duplicate=True)
    assert (reply["data"]["status"], len(phone.sent)) == ("failed", 3)


@on_folder
def test_private_files_are_refused(world, phone, osascript, private_home):
    private = [private_home / name for name in (".ssh/id", "work/.git/config", ".netrc", "Library/Mail/a")]
    for number, path in enumerate([*private, world.home / "notes.txt", world.directory / "store/a.txt"]):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("private")
        (link := private_home / f"link{number}.txt").symlink_to(path)
        (folder := private_home / f"folder{number}").symlink_to(path.parent)
        for spelling in (path, link, folder / path.name):
            phone.refuses("permission_denied", attachment=str(spelling))
    (keys := private_home / "dotfiles/gnupg").mkdir(parents=True)
    (private_home / ".gnupg").symlink_to(keys)
    (private_home / ".netrc2").symlink_to(keys.parent / "netrc")
    for path in (keys / "key", keys.parent / "netrc"):
        path.write_text("private")
        phone.refuses("permission_denied", attachment=str(path))
    with (private_home / "open.txt").open("w") as file:
        phone.refuses("permission_denied", attachment=f"/dev/fd/{file.fileno()}")
    (private_home / ".home").symlink_to(private_home)
    assert "error" not in phone.send(attachment="~/open.txt", dry_run=True)
    for spelling in ("~/library/Mail/a", "~/work/../Library/Mail/a"):
        phone.refuses("permission_denied", attachment=spelling)
    with (private_home / "big").open("wb") as big:
        big.truncate(100_000_001)
    for spelling in ("a.txt", "~/work", "~/big"):
        phone.refuses("invalid_argument", attachment=spelling)
    phone.refuses("not_found", attachment="~/absent")
    assert osascript.runs == []


@on_folder
def test_over_stdio_what_is_sent_can_be_read(world, phone):
    phone.db.chat(ANNA)
    client = world.connect(process=True)
    assert client.data("send_message", to=ANNA, text=HOSTILE[1])["status"] == "delivered"
    assert [(row["sender"], row["text"]) for row in client.data("read_chat", chat=ANNA)] == [
        ("me", HOSTILE[1])
    ]
