"""Reading a reminder's parent, tags, flag and links."""

import json

import pytest
from msgspec.structs import replace

from rcc.tools.dispatch import run_tool
from tests.support.client import codes
from tests.support.samples import offsite

pytestmark = pytest.mark.usefixtures("with_getters")
on_swift, on_folder = pytest.mark.helpers("swift"), pytest.mark.helpers("folder")


def titles(rows):
    return [row["title"] for row in rows]


def test_one_small_call_answers_by_parent_or_by_tag(rcc, world):
    offsite(world)
    world.store.put(*(world.reminder(world.tasks, f"Other {n}", tags=("errands",)) for n in range(120)))
    parent = rcc.data("get_reminder", id="Offsite")
    assert not parent.keys() & {"parent", "tags", "links", "flagged"}
    for name in ("offsite", parent["id"]):
        reply = rcc.reply("list_reminders", parent=name, brief=True)
        assert [(row["title"], row["parent"], row.get("tags")) for row in reply["data"]] == [
            ("Book hall", parent["id"], ["errand", "work"]),
            ("Order food", parent["id"], None),
        ]
        assert reply["warnings"] == [] and len(json.dumps(reply)) < 1000
    assert len(rcc.data("list_reminders", parent="Offsite", completion="any")) == 3
    assert rcc.data("list_reminders", parent="Milk") == []
    for tag in ("errand", "#Errand", " ERRAND "):
        reply = rcc.reply("list_reminders", tag=tag, limit=1)
        assert (titles(reply["data"]), reply["pagination"]["total"]) == (["Milk"], 2)
    (hall,) = rcc.data("search_reminders", text="hall", tag="work", parent="Offsite")
    assert hall["parent_title"] == "Offsite" and "links" not in hall
    assert rcc.data("get_reminder", id=hall["id"])["links"] == ["https://example.com/hall"]
    assert rcc.error("not_found", "list_reminders", parent="Off")["candidates"][0]["id"] == parent["id"]


def test_a_write_keeps_them_and_they_are_no_part_of_a_conflict(rcc, world):
    records = offsite(world)
    rcc.data("list_reminders")
    world.store.put(replace(records["Book hall"], extras=replace(records["Book hall"].extras, tags=("new",))))
    saved = rcc.data("update_reminder", id="Book hall", priority="high")
    assert (saved["tags"], saved["parent_title"]) == (["new"], "Offsite")
    rcc.reply("undo")
    assert rcc.data("get_reminder", id="Book hall")["tags"] == ["new"]


def test_the_agenda_and_the_command_line_nest_subtasks(rcc, world):
    offsite(world)
    days = rcc.data("get_agenda", window="next_7_days")["days"]
    assert [titles(day["reminders"]) for day in days[1:3]] == [
        ["Milk", "Offsite", "Book hall"],
        ["Order food"],
    ]
    assert (
        days[1]["reminders"][2]["parent"]
        == days[1]["reminders"][1]["id"]
        == days[2]["reminders"][0]["parent"]
    )

    def indents(*command):
        lines = [line for line in world.run(*command).stdout.splitlines() if "○" in line]
        first = lines[0].index("○")
        return [(line.index("○") - first, " ".join(line.partition("○")[2].split())) for line in lines]

    top = [(0, "Milk Tasks · #errand"), (0, "Offsite Tasks"), (2, "Book hall Tasks · #errand #work")]
    assert indents("reminders", "list") == [*top, (2, "Order food Tasks")]
    assert indents("agenda", "next_7_days") == [*top, (0, "Order food Tasks · under Offsite")]
    assert indents("reminders", "list", "--tag", "work") == [
        (0, "Book hall Tasks · under Offsite · #errand #work")
    ]
    assert "links: https://example.com/hall" in world.run("reminders", "show", "Book hall").stdout


def test_duplicates_are_under_one_parent_and_the_copy_kept_loses_nothing(rcc, world):
    offsite(world)
    world.store.put(
        world.reminder(world.tasks, "Order food", "2027-03-03"),
        world.reminder(world.tasks, "Milk", "2027-03-02T08:00", created=1.0),
        world.reminder(world.tasks, "Offsite", "2027-03-02T12:00", tags=("team",)),
    )
    milk, parents = rcc.data("find_duplicates", kind="reminder")
    assert (milk["differs"], milk["keep"]) == (["tags"], rcc.data("list_reminders", tag="errand")[0]["id"])
    assert parents["differs"] == ["tags", "subtasks"] and "keep" not in parents


def test_an_export_has_them(rcc, world):
    parent = offsite(world)["Offsite"]
    lines = rcc.data("export_ics", ids=[rcc.data("get_reminder", id="Book hall")["id"]])["text"].splitlines()
    assert {f"RELATED-TO:{parent.id}", "CATEGORIES:errand,work", "ATTACH:https://example.com/hall"} <= {
        *lines
    }


@on_swift
def test_flags_are_read_without_scripting(world, osascript):
    world.store.put(world.reminder(world.tasks, "Rent", flagged=True), world.reminder(world.tasks, "Milk"))
    rcc = world.connect()
    assert titles(rcc.data("list_reminders", flagged=True)) == ["Rent"]
    assert titles(rcc.data("list_reminders", flagged=False)) == ["Milk"]
    for asked in (False, True):
        reply = rcc.reply("list_reminders", include_flagged=asked)
        assert {row["title"]: row.get("flagged", "no") for row in reply["data"]} == {
            "Rent": True,
            "Milk": "no",
        }
        assert reply["warnings"] == []
    assert "flagged" not in rcc.data("update_reminder", id="Rent", flagged=False, dry_run=True)


@on_swift
def test_without_the_getters_they_are_unknown(rcc, world):
    offsite(world)
    world.store.set_behaviours(undocumented_members="absent")
    for tool, arguments, first in [
        ("list_reminders", {"brief": True}, lambda data: data[0]),
        ("get_agenda", {"window": "tomorrow"}, lambda data: data["days"][0]["reminders"][0]),
        ("get_reminder", {"id": "Book hall"}, lambda data: data),
    ]:
        reply = rcc.reply(tool, **arguments)
        row = first(reply["data"])
        assert (row["parent"], row["tags"], codes(reply)) == (None, None, ["extras_unknown"])
    assert row["links"] is None
    for by in ({"tag": "errand"}, {"parent": "Offsite"}):
        assert "unknown" in rcc.error("unsupported", "list_reminders", **by)["message"]
    assert "unknown" in world.run("reminders", "list").stderr


@on_swift
def test_a_parent_keeps_its_id_through_a_sync(rcc, world):
    offsite(world)
    parent = rcc.data("get_reminder", id="Book hall")["parent"]
    world.store.resync()
    assert titles(rcc.data("list_reminders", parent=parent)) == ["Book hall", "Order food"]


@on_swift
@pytest.mark.parametrize(
    ("tool", "arguments", "loads"),
    [
        ("list_reminders", {"limit": 10}, 10),
        ("get_agenda", {}, 5),
        ("list_reminders", {"priority": ["high"], "tag": "a"}, 0),
    ],
)
def test_they_are_loaded_only_for_rows_that_are_shown_or_filtered(world, tool, arguments, loads):
    world.store.put(*(world.reminder(world.tasks, "Late", "2027-01-05", tags=("a",)) for _ in range(200)))
    runtime = world.runtime()
    assert not run_tool(runtime, tool, arguments).error
    runtime.close()
    assert world.store.stats()["lazy_loads"] == loads


@on_folder
def test_files_as_other_programs_write_them(world):
    todos = {
        "top": "CATEGORIES:Home\\, garden, #Café\nCATEGORIES;LANGUAGE=en:#Café,,b",
        "plain": "RELATED-TO:top\nATTACH;ENCODING=BASE64;VALUE=BINARY:aGk=\nATTACH:https://b.example/",
        "deep": "related-to;reltype=SIBLING:top\nRELATED-TO;RELTYPE=parent: plain",
        "orphan": "RELATED-TO:missing",
        "itself": "RELATED-TO:itself",
        "hen": "RELATED-TO:egg",
        "egg": "RELATED-TO:hen",
    }
    for uid, lines in todos.items():
        text = f"BEGIN:VCALENDAR\nBEGIN:VTODO\nUID:{uid}\nSUMMARY:{uid}\n{lines}\nEND:VTODO\nEND:VCALENDAR\n"
        (world.store.path / world.tasks / f"{uid}.ics").write_text(text)
    rcc = world.connect()
    rows = {row["title"]: row for row in rcc.data("list_reminders", include_details=True)}
    parents = {title: row["parent_title"] for title, row in rows.items() if "parent" in row}
    assert parents == {"plain": "top", "deep": "plain", "hen": "egg", "egg": "hen"}
    assert rows["top"]["tags"] == ["Home, garden", "#Café", "b"]
    assert rows["plain"]["links"] == ["https://b.example/"]
    assert titles(rcc.data("list_reminders", tag="cafe")) == ["top"]
    assert world.run("reminders", "list").stdout.count("○") == len(todos)
    for name in ("top", "hen"):
        rcc.reply("delete_reminder", id=name, delete_items=True)
    assert titles(rcc.data("list_reminders")) == ["itself", "orphan"]
