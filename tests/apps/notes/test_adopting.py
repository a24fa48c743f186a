"""Appending to a note that was written elsewhere."""

import sqlite3
import struct
from contextlib import closing

import pytest

from tests.apps.notes.shelf import STORE, body, message, varint

TITLE = ("Trip\n", {2: {1: 0, 3: 1, 9: b"an identifier"}, 13: 1_790_000_000})


@pytest.fixture
def theirs(shelf, private_home, osascript):
    """Publishes a note with these runs in the database, and its text in the app."""

    def publish(*runs, **in_app):
        runs = [TITLE, *((run, {}) if isinstance(run, str) else run for run in runs)]
        shelf.note("".join(text for text, _ in runs), data=body(*runs))
        shelf.state["notes"][0] |= in_app
        osascript.install("Notes", **shelf.state)
        return shelf.save(private_home)

    return publish


def given(osascript):
    return osascript.state("Notes")["notes"][0].get("given")


def font(size):
    return varint(2 << 3 | 5) + struct.pack("<f", size)


def test_a_note_that_would_lose_nothing_is_rebuilt_with_its_links(client, theirs, osascript):
    theirs(
        *("See <b> & ", ("the map", {9: "https://example.com/?a=1&b=2"}), (" 😀 now", {5: 3}), "\n\n"),
        *(("Pack\n", {3: font(18), 5: 1}), ("socks\n", {2: {1: 100}}), ("red\n", {2: {1: 102, 4: 1}})),
        ("hat\n", {2: {1: 100}, 7: 1}),
    )
    assert client.data("append_to_note", id="Trip", markdown="- map", dry_run=True)["markdown"] == "- map"
    assert given(osascript) is None
    assert client.reply("append_to_note", id="Trip", markdown="- map")["warnings"] == []
    client.data("append_to_note", id="Trip", markdown="End")  # before the database has caught up
    assert given(osascript) == (
        "<div><h1>Trip</h1></div><div>See &lt;b&gt; &amp; "
        '<a href="https://example.com/?a=1&amp;b=2">the map</a>'
        "<b><i> 😀 now</i></b></div><div><br></div><div><h2>Pack</h2></div>"
        "<ul><li>socks</li><ol><li>red</li></ol>"
        "<li><strike>hat</strike></li><li>map</li></ul><div><br></div><div>End</div>"
    )


@pytest.mark.parametrize(
    ("run", "named"),
    [
        (("milk\n", {2: {1: 103, 5: {2: 0}}}), "checklists"),
        (("\ufffc", {12: {1: "a", 2: "com.apple.notes.inlinetextattachment.hashtag"}}), "tags"),
        (("\ufffc", {12: {1: "a", 2: "com.apple.notes.table"}}), "tables"),
        (("\ufffc", {12: {1: "a", 2: "public.jpeg"}}), "attachments"),
        (("Again\n", {2: {1: 0}}), "heading styles"),
        (("x\n", {2: {1: 101}}), "dashed lists"),
        (("x\n", {2: {2: 1}}), "alignment"),
        (("x\n", {2: {4: 1}}), "indentation"),
        (("x\n", {2: {8: 1}}), "block quotes"),
        (("x", {6: 1, 14: 2}), "underlining, highlighting"),
        (("x", {10: message((1, 1))}), "text colour"),
        (("x", {3: {1: "Papyrus"}}), "fonts or text sizes"),
        (("x", {3: font(30), 5: 1}), "fonts or text sizes"),
        (("x\u2028y", {}), "line breaks inside a paragraph"),
        (("x", {31: 1}), "formatting that rcc does not know"),
    ],
)
def test_what_would_be_lost_is_named(client, theirs, osascript, run, named):
    theirs(run)
    refusal = client.error("unsupported", "append_to_note", id="Trip", markdown="more")
    assert f"would lose its {named}." in refusal["message"]
    assert given(osascript) is None


@pytest.mark.parametrize("in_app", [{"modified": 1_795_000_000}, {"body": "<div>Trip</div><div>newer</div>"}])
def test_a_database_that_is_behind_the_app_proves_nothing(client, theirs, osascript, in_app):
    theirs("older", **in_app)
    assert "not saved yet" in client.error("conflict", "append_to_note", id="Trip", markdown="x")["message"]
    assert given(osascript) is None


def test_a_note_in_a_shared_folder_is_not_rewritten(client, theirs, shelf, private_home):
    theirs("ours")
    with closing(sqlite3.connect(private_home / STORE)) as database, database:
        database.execute("ALTER TABLE ZICCLOUDSYNCINGOBJECT ADD ZSERVERSHAREDATA")
        database.execute(
            "UPDATE ZICCLOUDSYNCINGOBJECT SET ZSERVERSHAREDATA = 'x' WHERE Z_PK = ?", (shelf.inbox,)
        )
    assert "shared" in client.error("unsupported", "append_to_note", id="Trip", markdown="x")["message"]


def test_text_that_already_ends_the_note_is_not_added_again(client, theirs):
    theirs("\nBook the train\n")
    client.error("conflict", "append_to_note", id="Trip", markdown="Book the train")
    client.data("append_to_note", id="Trip", markdown="train")


STEPS = (("a\n", {2: {1: 102}}), ("b\n", {2: {1: 102}}), ("under b\n", {2: {1: 102, 4: 1}}))


def test_items_that_count_on_continue_a_numbered_list(client, theirs, osascript):
    theirs(*STEPS)
    more = "3. c\n    1. under c\n4. d\n\nThen\n\n1. again"
    assert client.data("append_to_note", id="Trip", markdown=more, dry_run=True)["markdown"] == more
    client.data("append_to_note", id="Trip", markdown=more)
    client.data("append_to_note", id="Trip", markdown="2. and again")
    client.data("append_to_note", id="Trip", markdown="9. apart")
    assert given(osascript) == (
        "<div><h1>Trip</h1></div><ol><li>a</li><li>b</li><ol><li>under b</li></ol>"
        "<li>c</li><ol><li>under c</li></ol><li>d</li></ol><div><br></div><div>Then</div><div><br></div>"
        "<ol><li>again</li><li>and again</li></ol><div><br></div><div>9. apart</div>"
    )


def test_a_numbered_item_that_already_ends_the_note_is_not_added_again(client, theirs):
    theirs(*STEPS[:2])
    client.error("conflict", "append_to_note", id="Trip", markdown="2. b")
