"""Databases, scripting dumps and bodies that came from real Macs."""

import json
import re
import shutil
from datetime import datetime, timedelta, timezone

import pytest
from markdown_it import MarkdownIt

from tests.apps.notes.shelf import STORE, body, native
from tests.support.data import SAMPLE_DATA

DATA = SAMPLE_DATA / "notes"
if not DATA.exists():
    pytest.skip("the real Notes data is not here", allow_module_level=True)
EXPECTED = json.loads((DATA / "expected.json").read_text())


@pytest.fixture(params=EXPECTED["databases"])
def real(request):
    return EXPECTED["databases"][request.param] | {"file": DATA / request.param}


def install_database(real, home):
    (home / STORE).parent.mkdir(parents=True)
    shutil.copyfile(real["file"], home / STORE)


def instant(real, local):
    zone = timezone(timedelta(hours=real["dump_utc_offset_hours"]))
    return datetime.fromisoformat(local).replace(tzinfo=zone).timestamp()


def install_dump(real, osascript):
    folders = [
        {
            "id": path.split("/")[-1],
            "name": path.split("/")[-1],
            "account": "a",
            "parent": ["", *path.split("/")][-2],
        }
        for path in real["read_from_file"]["live_folders"]
    ]
    notes = [
        note
        | {"name": note["title"], "body": note["body_html"]}
        | {name: instant(real, note[f"{name}_local"]) for name in ("created", "modified")}
        for note in real["scripted_notes"]
    ]
    osascript.install("Notes", accounts=[{"id": "a", "name": "On My Mac"}], folders=folders, notes=notes)


def table_of(markdown):
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in re.findall(r"(?m)^\|.*", markdown)]
    assert set(rows.pop(1)) == {"---"}
    return rows


def lines_of(markdown):
    """The note's own lines, without markup, tables, tags or attachments."""
    text = re.sub(r"(?m)^(# |- \[ \] |- |\|.*|#\w+$|\[attachment.*)|\*\*|</?u>|\ufffc", "", markdown)
    return [line for line in text.split("\n") if line]


@pytest.mark.parametrize("path", ["database", "scripting"])
def test_every_note_reads_as_notes_gave_it(client, real, path, private_home, osascript):
    install_database(real, private_home) if path == "database" else install_dump(real, osascript)
    listed = {row["title"]: row for row in client.everything("list_notes")}
    assert sorted(listed) == sorted(note["title"] for note in real["scripted_notes"])
    for want in real["scripted_notes"]:
        note = client.data("get_note", id=want["id"])
        assert listed[want["title"]].items() <= note.items()
        assert [note[name] for name in ("title", "folder", "account")] == [
            want[name] for name in ("title", "folder", "account")
        ]
        for name in ("created", "modified"):
            assert datetime.fromisoformat(note[name]).timestamp() == instant(real, want[f"{name}_local"])
        assert note.get("locked", False) == want["locked"]
        if want["locked"]:
            assert "markdown" not in note
        else:
            assert lines_of(note["markdown"]) == lines_of(want["plaintext"])
    formatted = client.data("get_note", id="This note has special formatting")["markdown"]
    assert table_of(formatted) == real["read_from_file"]["table"]
    assert re.search(r"(?m)^\*\*<u>This .*bold.*</u>\*\*$", formatted)
    assert client.data("list_notes", text="secret", in_body=True) == []
    assert bool(osascript.runs) == (path == "scripting")


def test_both_paths_list_the_same_rows(client, real, private_home, osascript):
    install_dump(real, osascript)
    scripted = client.data("list_notes"), client.data("list_notes", text="folder2", in_body=True)
    install_database(real, private_home)
    assert (client.data("list_notes"), client.data("list_notes", text="folder2", in_body=True)) == scripted


def test_what_only_the_database_knows(client, real, private_home):
    install_database(real, private_home)
    want, store = real["read_from_file"], real["scripted_notes"][0]["id"].split("/")[2]
    folders = client.data("list_note_folders")
    assert [folder["path"] for folder in folders] == want["live_folders"]
    assert len(folders) + 1 == real["upstream_counts"]["folders"]  # which counts the trash
    assert len({folder["account"] for folder in folders}) == real["upstream_counts"].get("accounts", 1)
    for folder in folders:
        titles = {note["title"] for note in real["scripted_notes"] if note["folder"] == folder["title"]}
        assert {row["title"] for row in client.data("list_notes", folder=folder["path"])} == titles
        assert folder["note_count"] == len(titles)
    live = {client.data("get_note", id=native("ICNote", key, store))["id"] for key in want["live_note_pks"]}
    assert live == {row["id"] for row in client.data("list_notes")}
    for key in want["trashed_note_pks"] + want["marked_for_deletion_note_pks"]:
        client.error("not_found", "get_note", id=native("ICNote", key, store))
    assert client.data("get_note", id="This note has tags")["markdown"].split("\n")[-2:] == want["tags"]
    assert (
        "- [ ] Item 1\n- [ ] Item 2\n"
        in client.data("get_note", id="This note has special formatting")["markdown"]
    )
    for text, title in (
        ("#vacation", "This note has tags"),
        ("header 2", "This note has special formatting"),
    ):
        assert [row["title"] for row in client.data("list_notes", text=text, in_body=True)] == [title]
    assert (private_home / STORE).read_bytes() == real["file"].read_bytes()


def test_a_file_is_named_where_it_stands(client, private_home):
    install_database({"file": DATA / "NoteStore-macOS-15-Seqoia.sqlite"}, private_home)
    note = client.data("get_note", id="This note has an attachment")
    assert note["attachments"] == ["bitcoin.pdf"]
    assert note["markdown"].endswith("\n\n[attachment: bitcoin.pdf]")


def marked(html, tags):
    """The stretches of text inside these tags, as another Markdown reader sees them."""
    inside, text = 0, ""
    for closing, tag, words in re.findall(r"<(/?)(\w+)[^>]*>|([^<]+)", html):
        inside += (-1 if closing else 1) * (tag in tags)
        text += words if inside or words.isspace() else "\n" * bool(words)
    return text


@pytest.mark.parametrize("name", EXPECTED["blobs"])
def test_every_blob(client, shelf, private_home, name):
    want, data = EXPECTED["blobs"][name], (DATA / "blobs" / name).read_bytes()
    if "table" in name:
        shelf.row("ICAttachment", ZIDENTIFIER="T", ZTYPEUTI="com.apple.notes.table", ZMERGEABLEDATA1=data)
        data = body("Blob\n", ("\ufffc", {12: {1: "T"}}), "\n")
    shelf.note("Blob", data=data)
    shelf.save(private_home)
    markdown = client.data("get_note", id="Blob")["markdown"]
    html = MarkdownIt().enable(["table", "strikethrough"]).render(markdown)
    text = re.sub("<[^>]*>", "", html)

    assert text.strip() == want.get("text", text.strip())
    for words in want.get("contains", ()):
        assert words in text
    for mark, tags in (("bold", ("strong", "b")), ("italic", ("em", "i")), ("underline", ("u",))):
        for words in want.get(mark, ()):
            assert words in marked(html, tags)
    for words, address in want.get("links", {}).items():
        assert re.search(f'<a href="{re.escape(address)}">(<\\w+>)*{words}<', html)
    for words in want.get("unchecked_items", ()):
        assert f"- [ ] {words}" in markdown
    for paragraph in want.get("paragraphs", ()):
        quote, style = "> " * paragraph.get("quote", 0), paragraph.get("style")
        marker = {100: "- ", 101: "- ", 102: "1. ", 4: f"```\n{quote}", None: ""}[style]
        assert f"\n{quote}{marker}{paragraph['text']}" in re.sub(r"(?m)^ +", "", markdown)
    if "table" in want:
        assert table_of(markdown) == want["table"]
    if "rows" in want:
        cells = re.findall("<t[hd]>(.*)</t[hd]>", html)
        assert [len(row) for row in table_of(markdown)] == [want["columns"]] * want["rows"]
        assert sorted(re.sub("<[^>]*>", "", cell) for cell in cells) == sorted(want["cells_any_order"])
    if name.startswith("list_indents"):
        for paragraph in want["paragraphs"]:
            assert re.search(
                f"(?m)^( {{2}}| {{4}}){{{paragraph['indent']}}}\\S+ {paragraph['text']}$", markdown
            )
    if name.startswith("text_decorations"):
        assert markdown.split("\n") == [
            "# Title",
            "**Bold body** ",
            "*Italic body*",
            "***Bold italic body*** ",
            "<u>Underlined body</u>",
            "~~Strikethrough body~~",
            "~~<u>Underline strikethrough body</u>~~",
        ]


def test_only_plain_notes_are_appended_to(client, real, private_home, osascript):
    install_database(real, private_home)
    install_dump(real, osascript)
    before = {each["id"]: client.data("get_note", id=each["id"]) for each in real["scripted_notes"]}
    appended = 0
    for id, note in before.items():
        if note.get("locked") or re.search(r"(?m)^(\||- \[|#\w)|\[attachment|<u>", note["markdown"]):
            client.error("unsupported", "append_to_note", id=id, markdown="More")
        else:
            client.data("append_to_note", id=id, markdown="More")
            after = client.data("get_note", id=id)["markdown"]
            assert re.fullmatch(re.escape(note["markdown"].rstrip()) + r"\n\n+More", after)
            appended += 1
    assert 0 < appended < len(before)
