import pytest

from tests.support.client import codes

RICH = """# Plan

## Steps
Some **bold**, *italic*, ~~struck~~ and `code`.

- one
    - nested
        1. first
        2. second
- two

```
if x:
    y()

z()
```

| Name | Cost |
| --- | --- |
| a \\| b | **3** |
| two<br>lines |  |"""

AWKWARD = [
    """He said "hi" and 'bye'""",
    r"C:\Users\new\ and \\server\share \" \n \d+\.\d",
    "--help -e -l",
    "<script>alert('x')</script> <b>bold</b> <img src=x> &amp; &lt &#60; &",
    '"); Application("Finder").delete(); //',
    'end tell" & (do shell script "id") & "${x} $(id)',
    'const a = "x"; b<imes; c>; &;',
    "two  spaces\tand a tab 🧑‍💻 שלום",
]


def only_note(app):
    (note,) = app.state("Notes")["notes"]
    return note


def writes(app):
    return [event for event in app.events if event.startswith(("make", "set"))]


def edit(app, **fields):
    state = app.state("Notes")
    state["notes"][0].update(fields)
    app.install("Notes", **state)


def test_markdown_comes_back_as_it_was_written(world, app):
    world.configure('toolsets = ["notes"]')
    client = world.connect(process=True)
    made = client.reply("create_note", title="Plan", markdown=RICH)
    assert (made["data"]["title"], made["data"]["folder"], made["warnings"]) == ("Plan", "Notes", [])
    assert client.data("get_note", id=made["data"]["id"])["markdown"] == RICH


@pytest.mark.parametrize("text", AWKWARD)
def test_text_arrives_as_the_same_text(client, app, text):
    folder = client.data("create_note_folder", title=text)
    made = client.data("create_note", title=text, markdown=text, folder=folder["id"])
    assert (made["title"], made["folder"]) == (text, text)
    client.data("append_to_note", id=text, markdown=text)
    assert only_note(app)["plaintext"].replace("\xa0", " ") == f"{text}\n\n{text}\n\n{text}\n"
    assert client.data("get_note", id=made["id"])["markdown"] == f"# {text}\n\n{text}\n\n{text}"


def test_plain_text_is_not_markup(client, app):
    text = "# one\n- **two** `three` \\*\n  | a |"
    client.data("create_note", title="*T*", markdown=text, plain=True)
    assert only_note(app)["plaintext"].replace("\xa0", " ") == f"*T*\n\n{text}\n"


def test_appending_keeps_links_that_notes_does_not_give_back(client, app):
    client.data("create_note", markdown="# Links\n- [a](https://example.com/?a=1&b=2)")
    assert "href" not in only_note(app)["body"]
    client.data("append_to_note", id="Links", markdown="- b")
    client.data("append_to_note", id="Links", markdown="End")
    assert only_note(app)["given"] == (
        '<div><h1>Links</h1></div><ul><li><a href="https://example.com/?a=1&amp;b=2">a</a></li><li>b</li></ul>'
        "<div><br></div><div>End</div>"
    )


def test_someone_elses_note_is_never_rewritten(client, shelf, osascript):
    shelf.note("Theirs")
    osascript.install("Notes", **shelf.state)
    for dry_run in (True, False):
        refusal = client.error("unsupported", "append_to_note", id="Theirs", markdown="x", dry_run=dry_run)
        assert "did not write" in refusal["message"]
    assert writes(osascript) == []


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"body": "<div>Mine, edited</div>"}, "conflict"),
        ({"modified": 1_900_000_000}, "conflict"),
        ({"locked": True}, "unsupported"),
        ({"folder": "x-coredata://STORE/ICFolder/p3"}, "not_found"),
    ],
)
def test_an_edited_locked_or_trashed_note_is_not_rewritten(client, app, change, code):
    made = client.data("create_note", title="Mine")
    edit(app, **change)
    client.error(code, "append_to_note", id=made["id"], markdown="more")
    assert writes(app) == ["make note"]


def test_an_edit_between_the_check_and_the_write_is_kept(client, app):
    made, note = client.data("create_note", title="Mine"), only_note(app)
    late = {
        "on": "passwordProtected",
        "skip": 1,
        "note": note["id"],
        "fields": {"modified": note["modified"] + 1},
    }
    app.install("Notes", **app.state("Notes") | {"meanwhile": [late]})
    client.error("conflict", "append_to_note", id=made["id"], markdown="more")
    assert writes(app) == ["make note"]


@pytest.mark.parametrize("change", [{"locked": True}, {"folder": "x-coredata://STORE/ICFolder/p3"}])
def test_no_copy_is_kept_of_a_note_that_was_locked_or_trashed(world, client, app, change):
    def on_disk():
        return any(b"swordfish" in path.read_bytes() for path in world.home.glob("state.sqlite3*"))

    client.data("create_note", title="Bank", markdown="swordfish")
    world.set_now(world.now + 600)
    client.data("list_notes")
    assert on_disk()
    edit(app, **change)
    client.data("list_notes")
    assert not on_disk()


def test_an_append_that_notes_ignores_is_no_success(client, app):
    client.data("create_note", title="Log")
    edit(app, readOnly=True)
    client.error("outcome_unknown", "append_to_note", id="Log", markdown="lost")
    edit(app, readOnly=False)
    client.data("append_to_note", id="Log", markdown="kept")
    assert only_note(app)["plaintext"] == "Log\n\nkept\n"


def test_a_note_made_in_a_mail_account_can_be_read_again(world, client, shelf, private_home, osascript):
    shelf.save(private_home)
    shelf.state["accounts"].append({"id": "gmail", "name": "Gmail"})
    shelf.state["folders"].append({"id": "x-coredata://M/IMAPFolder/p1", "name": "Mail", "account": "gmail"})
    osascript.install("Notes", **shelf.state)
    made = client.data("create_note", title="Mailed", folder="Mail")
    world.set_now(world.now + 600)
    assert client.data("get_note", id=made["id"])["markdown"] == "# Mailed"
    client.data("append_to_note", id=made["id"], markdown="more")


def test_a_write_that_may_have_landed_is_not_repeated(client, app):
    client.data("create_note", title="Log")
    app.fail(-1712, on="set", after=True, times=1)
    client.error("outcome_unknown", "append_to_note", id="Log", markdown="once")
    client.error("conflict", "append_to_note", id="Log", markdown="once")
    assert only_note(app)["plaintext"].count("once") == 1
    app.fail(-1728, on="get note.body")
    client.error("outcome_unknown", "create_note", title="Made, then unreadable")


def test_a_repeated_create_returns_the_first(client, app):
    first = client.data("create_note", title="Once", markdown="text")
    again = client.reply("create_note", title="Once", markdown="text")
    assert again["data"] == first and codes(again) == ["duplicate"]
    assert (
        client.data("create_note", title="Once", markdown="text", allow_duplicate=True)["id"] != first["id"]
    )


def test_reads_show_a_write_that_the_database_has_yet_to_save(world, client, shelf, private_home, app):
    shelf.save(private_home)
    folder = client.data("create_note_folder", title="New")
    assert folder in client.data("list_note_folders")
    made = client.data("create_note", title="Fresh", folder="New")
    assert client.data("get_note", id=made["id"])["markdown"] == "# Fresh"
    world.set_now(world.now + 600)
    before = len(app.runs)
    client.data("list_notes")
    assert len(app.runs) == before


def test_folders(client, shelf, osascript):
    shelf.folder("Notes", account=shelf.account("On My Mac"))
    osascript.install("Notes", **shelf.state)
    top = client.data("create_note_folder", title="Work", account="on my mac")
    inner = client.data("create_note_folder", title="Clients", parent="Work")
    assert (inner["path"], inner["account"]) == ("Work/Clients", "On My Mac")
    assert client.data("list_note_folders")[-2:] == [top, inner]
    again = client.reply("create_note_folder", title="clients", parent=top["id"])
    assert again["data"] == inner and codes(again) == ["duplicate"]
    client.error("not_found", "create_note_folder", title="X", account="Gmail")
    client.error("invalid_argument", "create_note_folder", title="X", parent="Work", account="iCloud")
    assert writes(osascript) == ["make folder"] * 2


def test_a_dry_run_writes_nothing(client, app):
    client.data("create_note", title="Mine")
    planned = client.reply("create_note", title="List", markdown="- [x] milk", dry_run=True)
    assert planned["data"]["markdown"] == "# List\n\n- ☑ milk" and codes(planned) == ["not_as_requested"]
    assert planned["dry_run"] is True
    assert client.data("append_to_note", id="Mine", markdown="**x**", dry_run=True)["markdown"] == "**x**"
    assert client.data("create_note_folder", title="F", dry_run=True)["account"] == "iCloud"
    assert writes(app) == ["make note"]


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"title": " "},
        {"title": "two\nlines"},
        {"markdown": "| a |\n| - |\n| b | lost |", "title": "T"},
        {"markdown": "> " * 200 + "lost"},
        {"markdown": "x" * 250_001},
        {"markdown": "語" * 200_000},
    ],
    ids=lambda arguments: str(arguments)[:30],
)
def test_bad_input_is_refused_before_any_script(client, app, arguments):
    client.error("invalid_argument", "create_note", **arguments)
    assert app.runs == []


def test_read_only_covers_every_write(world, app):
    world.configure('toolsets = ["notes"]\nread_only = true')
    client = world.connect()
    assert {tool.name for tool in client.tools() if "note" in tool.name} == {
        "list_note_folders",
        "list_notes",
        "get_note",
    }
    for name in ("create_note", "create_note_folder", "append_to_note"):
        client.error("read_only", name, title="X")
    assert app.runs == []
