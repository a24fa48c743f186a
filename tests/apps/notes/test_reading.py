import plistlib
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from rcc.apps.notes import trash
from rcc.apps.notes.permissions import check
from rcc.store.context import Context
from tests.apps.notes.shelf import STORE, body
from tests.support.client import codes


def titles(rows):
    return [row["title"] for row in rows]


def test_folders_leave_out_the_trash_and_what_is_not_a_real_folder(client, shelf, publish):
    work = shelf.folder("Work")
    plan = shelf.note("Plan", folder=shelf.folder("Clients", parent=work))
    shelf.note("Binned", folder=shelf.trash)
    shelf.note("Binned too", folder=shelf.folder("Old", parent=shelf.trash))
    shelf.folder("Deleted", parent=work, deleted=True)
    shelf.folder("Tagged", kind=2, gathers=[plan])
    shelf.folder("Recently Deleted", parent=work)
    publish()
    folders = client.everything("list_note_folders", limit=3)
    assert [(row["path"], row["note_count"]) for row in folders] == [
        ("Notes", 0),
        ("Work", 0),
        ("Work/Clients", 1),
        ("Work/Recently Deleted", 0),
    ]
    (row,) = client.data("list_notes")
    assert (row["title"], row["folder"], row["folder_path"]) == ("Plan", "Clients", "Work/Clients")
    assert client.data("list_notes", text="binned", in_body=True) == []
    client.error("not_found", "get_note", id="Binned")


def test_subfolders_are_found_where_an_account_lists_only_its_top(client, shelf, osascript):
    shelf.note("Deep", folder=shelf.folder("C", parent=shelf.folder("B", parent=shelf.folder("A"))))
    shelf.note("Weg", folder=shelf.folder("Zuletzt gelöscht"))
    osascript.install("Notes", **shelf.state, topFoldersOnly=True)
    assert [row["folder_path"] for row in client.data("list_notes")] == ["A/B/C"]


def test_the_trash_is_known_by_notes_own_translations(client, shelf, osascript, tmp_path, monkeypatch):
    table = {"LocProvenance": {"hr": 1}, "hr": {"Recently Deleted": "Smeće", "Notes": "Bilješke"}}
    (path := tmp_path / "Localizable.loctable").write_bytes(plistlib.dumps(table, fmt=plistlib.FMT_BINARY))
    monkeypatch.setattr(trash, "TRANSLATIONS", path)
    shelf.note("Binned", folder=shelf.folder("Smeće"))
    shelf.note("Kept", folder=shelf.folder("Bilješke"))
    osascript.install("Notes", **shelf.state)
    assert titles(client.data("list_notes")) == ["Kept"]


def test_a_note_that_will_not_name_its_folder_is_still_listed(client, shelf, osascript):
    shelf.folder("Tagged", kind=2, gathers=[shelf.note("Shy"), shelf.note("Plain")])
    shelf.state["notes"][0]["homeless"] = True
    osascript.install("Notes", **shelf.state)
    assert [row["folder"] for row in client.data("list_notes")] == ["Notes", "Notes"]


def test_a_date_that_stands_for_none_is_left_out(client, shelf, publish):
    for title, modified in (("Past", -62_135_769_600), ("Future", 64_092_211_200), ("Now", 1_790_000_000)):
        shelf.note(title, modified=modified)
    publish()
    assert {row["title"]: row.get("modified") for row in client.everything("list_notes", limit=1)} == {
        "Past": None,
        "Future": None,
        "Now": "2026-09-21T16:13:20+02:00",
    }


def test_names_work_as_ids_only_when_unique(client, shelf, publish):
    local = shelf.folder("Notes", account=shelf.account("On My Mac"))
    shelf.note("Café\nfirst")
    shelf.note("Café\nsecond", folder=local)
    shelf.note("Shopping list")
    publish()
    assert client.data("get_note", id="SHOPPING LIST")["markdown"] == "Shopping list"
    client.error("not_found", "get_note", id="Shopping")
    candidates = client.error("ambiguous_target", "get_note", id="café")["candidates"]
    assert [row["account"] for row in candidates] == ["iCloud", "On My Mac"]
    assert client.data("get_note", id=candidates[1]["id"])["markdown"] == "Café\nsecond"
    client.error("ambiguous_target", "list_notes", folder="Notes")
    assert titles(client.data("list_notes", folder="on my mac/notes")) == ["Café"]
    assert "'Notes'" in client.error("not_found", "list_notes", folder="Notse")["message"]


def test_search(client, shelf, publish):
    shelf.note("Trip\n" + "é " * 200 + "Meet at the Café Zürich, don’t be late. " + "more " * 200)
    shelf.note("Zurich budget\n100% of it")
    shelf.note("がっこう")
    publish()
    assert titles(client.data("list_notes", text="ZÜRICH")) == ["Zurich budget"]
    budget, trip = client.data("list_notes", text="zurich", in_body=True)
    assert "snippet" not in budget
    assert "Meet at the Café Zürich" in trip["snippet"] and len(trip["snippet"]) < 150
    for text, found in [
        ("don't trip cafe", ["Trip"]),
        ("%", ["Zurich budget"]),
        ("trip budget", []),
        ("か", []),
    ]:
        assert titles(client.data("list_notes", text=text, in_body=True)) == found
    client.error("invalid_argument", "list_notes", text="  ")


def test_a_locked_note_shows_its_title_alone(client, shelf, publish):
    shelf.note("Bank\nThe code is swordfish", locked=True)
    publish()
    replies = [
        client.reply("list_notes"),
        client.reply("get_note", id="Bank"),
        client.reply("list_notes", text="bank", in_body=True),
        client.reply("list_notes", text="swordfish", in_body=True),
        client.reply("list_notes", text="bank code", in_body=True),
    ]
    assert "swordfish" not in str(replies)
    assert replies[1]["data"]["locked"] and codes(replies[1]) == ["locked"]
    assert [titles(reply["data"]) for reply in replies[2:]] == [["Bank"], [], []]


def test_notes_that_move_between_bulk_reads_are_read_again(client, shelf, osascript):
    shelf.note("Open\nnothing")
    secret = shelf.note("Bank\nswordfish", locked=True)
    moved = {"on": "name", "note": secret, "first": True}
    osascript.install("Notes", **shelf.state, meanwhile=[moved])
    assert client.data("list_notes", text="swordfish", in_body=True) == []
    assert osascript.events.count("get note.plaintext") == 2


def test_scripting_costs_the_same_events_for_any_number_of_notes(client, shelf, osascript):
    events = []
    for more in (2, 300):
        for number in range(more):
            shelf.note(f"Note {number}\nwords")
        osascript.install("Notes", **shelf.state)
        client.data("list_notes", text="words", in_body=True)
        events.append(len(osascript.events) - sum(events))
    assert events[0] == events[1]


def test_pages_give_each_note_once_latest_first(client, shelf, publish):
    for number in range(7):
        shelf.note(f"Note {number}\nword", modified=1_790_000_000 + number // 3)
    publish()
    whole = client.data("list_notes", text="word", in_body=True)
    assert len(whole) == 7 and whole[0]["title"] == "Note 6"
    assert client.everything("list_notes", text="word", in_body=True, limit=3) == whole
    cursor = client.reply("list_notes", limit=2)["pagination"]["next_cursor"]
    client.error("invalid_argument", "list_notes", text="note", cursor=cursor)
    client.error("invalid_argument", "list_notes", cursor="é")


def test_replies_stay_under_the_limit(client, shelf, publish):
    text = "Long\n" + "\n".join(f'{number} "語" 🚀' * 20 for number in range(400))
    shelf.note(text)
    for number in range(40):
        shelf.note(f"{number}" + "語" * 3000)
    publish()
    parts, start = [], 0
    while start is not None:
        assert (
            len(client.result("get_note", {"id": "Long", "markdown_from": start}).content[0].text.encode())
            < 48_000
        )
        note = client.data("get_note", id="Long", markdown_from=start)
        parts.append(note["markdown"])
        start = note.get("next_markdown_from")
    assert len(parts) > 1 and "".join(parts) == text
    client.error("invalid_argument", "get_note", id="Long", markdown_from=len(text))
    assert len(client.result("list_notes").content[0].text.encode()) < 48_000
    assert len(client.everything("list_notes")) == 41


def test_candidates_stay_under_the_limit(client, shelf, publish):
    for _ in range(30):
        shelf.note("🚀" * 1000)
    publish()
    assert len(client.result("get_note", {"id": "🚀" * 1000}).content[0].text.encode()) < 48_000


def test_what_the_real_stores_lack(client, shelf, private_home):
    shelf.row("ICAttachment", ZIDENTIFIER="U", ZTITLE="A page", ZURLSTRING="https://example.com/a_(b)")
    shelf.row("ICAttachment", ZIDENTIFIER="T", ZTYPEUTI="com.apple.notes.table")
    data = body(
        ("Mixed\n", {2: {1: 0}}),
        ("Part\n", {2: {1: 1}}),
        ("done\n", {2: {1: 103, 5: {2: 1}}}),
        ("one\u2028more\ntwo\n", {2: {1: 102}}),
        "- not a list, *nor* this\nrun ",
        ("ls", {3: {1: "Menlo-Regular"}}),
        "\n",
        *(run for name in "UT?" for run in (("\ufffc", {12: {1: name}}), "\n")),
    )
    shelf.note("Mixed", data=data)
    shelf.save(private_home)
    assert client.data("get_note", id="Mixed")["markdown"].split("\n") == [
        "# Mixed",
        "## Part",
        "- [x] done",
        "1. one",
        "    more",
        "2. two",
        "",
        r"\- not a list, \*nor\* this",
        "run `ls`",
        "[A page](<https://example.com/a_(b)>)",
        "[a table that could not be read]",
        "[attachment]",
    ]


@pytest.mark.parametrize("data", [b"", b"\x1f\x8bcut short", b"\xff\xff\xff"])
def test_a_damaged_body_is_reported_and_read_through_scripting(client, shelf, private_home, osascript, data):
    shelf.note("Fine\nword")
    shelf.note("Damaged\nword", data=data)
    shelf.save(private_home)
    reply = client.reply("list_notes", text="word", in_body=True)
    assert titles(reply["data"]) == ["Fine"] and codes(reply) == ["incomplete"]
    osascript.install("Notes", **shelf.state)
    assert client.data("get_note", id="Damaged")["markdown"] == "Damaged\nword"


def test_the_database_is_read_live_and_scripting_takes_over_from_a_strange_one(
    client, shelf, private_home, osascript
):
    shelf.note("Before")
    osascript.install("Notes", **shelf.state)
    with closing(sqlite3.connect(shelf.save(private_home), isolation_level=None)) as notes:
        notes.execute("UPDATE ZICCLOUDSYNCINGOBJECT SET ZTITLE1 = 'Still in the log'")
        assert titles(client.data("list_notes")) == ["Still in the log"]
        client.error("not_found", "get_note", id="Before")
        assert osascript.runs == []
        notes.execute("ALTER TABLE ZICCLOUDSYNCINGOBJECT RENAME ZTITLE1 TO ZTITLE9")
        assert titles(client.data("list_notes")) == ["Before"]


def test_a_refusal_is_never_an_empty_list(client, app):
    app.fail(-1743)
    message = client.error("permission_denied", "list_notes")["message"]
    assert "Automation" in message and "database" in message
    app.recover()
    app.fail(-1712, on="get note.id")
    client.error("timeout", "list_note_folders")


def test_the_doctor_runs_no_script(world, shelf, private_home, app):
    ctx = Context(world.runtime())
    assert [holds for _, holds, _ in check(ctx)] == [None, None]
    shelf.note("One")
    shelf.save(private_home)
    assert check(ctx)[0][1] is True
    (private_home / STORE).write_bytes(b"not a database" * 100)
    assert check(ctx)[0][1] is None and "not a database" in check(ctx)[0][2]
    assert app.runs == []


def test_nothing_is_imported_while_the_toolset_is_off(world):

    program = (
        "import sys; from rcc.tools.catalog import offered_tools; from rcc.settings import Config;"
        "offered_tools(Config(toolsets=tuple(sys.argv[1:]))); print(*sys.modules)"
    )
    off, on = (
        set(subprocess.check_output([sys.executable, "-c", program, *names], text=True).split())
        for names in ([], ["notes"])
    )
    assert {"rcc.apps.notes", "google.protobuf", "markdown_it"} <= on - off
    world.configure("toolsets = []")
    world.connect().error("unsupported", "list_notes")
