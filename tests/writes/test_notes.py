"""A write never erases notes that the caller has not read."""

import json

import pytest

from tests.support.client import codes
from tests.support.samples import march, on, weekly_sync


def dentist(world, notes):
    world.store.put(world.event(world.work, "Dentist", "2027-03-02T10:00", notes=notes))
    return {"id": "Dentist", "on": "2027-03-02"}


def test_unread_notes_are_shown_before_they_can_be_replaced(world):
    target, rcc = dentist(world, "Door code 4711"), world.connect()
    (row,) = march(rcc)
    error = rcc.error("conflict", "update_event", notes="Bring the card", if_match=row["version"], **target)
    assert error["current"]["notes"] == "Door code 4711" and "append_notes" in error["message"]
    assert rcc.data("update_event", notes="Bring the card", **target)["notes"] == "Bring the card"


def test_each_item_of_a_batch_is_guarded(world):
    world.store.put(world.reminder(world.tasks, "Pay", notes="IBAN in the letter"))
    world.store.put(world.reminder(world.tasks, "Call"))
    items = [{"id": title, "notes": "Today"} for title in ("Pay", "Call")]
    first, second = world.connect().data("update_reminders", items=items)
    assert (first["error"]["code"], second["item"]["notes"]) == ("conflict", "Today")


def test_notes_that_a_list_cut_cannot_be_written_back(world):
    target, rcc = dentist(world, "".join(f"line {n}\n" for n in range(20_000))), world.connect()
    (row,) = march(rcc, include_details=True)
    written_back = {**target, "notes": row["notes"] + "\nmore"}
    refused = world.run("call", "update_event", json.dumps(written_back))
    assert json.loads(refused.stdout)["error"]["code"] == "conflict"
    rcc.error("conflict", "update_event", **written_back)
    rcc.error("conflict", "update_event", **written_back)  # current was cut too
    read = 0
    while (part := rcc.data("get_event", notes_from=read, **target)).get("notes_truncated"):
        read += len(part["notes"])
    assert rcc.data("update_event", notes="Short", **target)["notes"] == "Short"


def test_a_person_at_a_terminal_can_replace_notes(world):
    target = dentist(world, "Old")
    done = world.run("call", "update_event", json.dumps({**target, "notes": "New"}))
    assert json.loads(done.stdout)["data"]["notes"] == "New"


def test_appending_needs_no_read_and_reaches_every_occurrence(world):
    weekly_sync(world, notes="Agenda")
    rcc = world.connect()
    rcc.data("update_event", locator=on(rcc, 8), append_notes="Budget", recurrence_scope="this_occurrence")
    rcc.data("update_event", locator=on(rcc, 15), append_notes="Room 2", recurrence_scope="all")
    notes = [row["notes"] for row in march(rcc, include_details=True)]
    assert notes == ["Agenda\nRoom 2", "Agenda\nBudget\nRoom 2", *["Agenda\nRoom 2"] * 3]


@pytest.mark.helpers("swift")
def test_a_reminders_url_is_also_a_line_of_its_notes(world):
    world.add_defaults()
    rcc = world.connect()

    def notes(**fields):
        reply = rcc.reply("update_reminder", id="Read", **fields)
        assert codes(reply) == ([] if "append_notes" in fields else ["replaced"])
        return reply["data"].get("notes")

    made = rcc.data("create_reminder", title="Read", notes="Chapter 2", url="https://example.com/a")
    assert made["notes"] == "Chapter 2\nhttps://example.com/a"
    assert notes(append_notes="Soon") == "Chapter 2\nhttps://example.com/a\nSoon"
    assert notes(url="https://example.com/ü") == "Chapter 2\nhttps://example.com/ü\nSoon"
    assert notes(clear=["url"]) == "Chapter 2\nSoon"


@pytest.mark.parametrize("url", ["https://example.com/straße?q=é%20b", "https://bücher.example/a|b"])
def test_a_url_with_other_letters_is_saved_without_a_warning(world, url):
    world.add_defaults()
    rcc = world.connect()
    made = rcc.reply("create_event", title="Fair", start="2027-03-02T10:00", url=url)
    assert made["warnings"] == [] and "%25" not in made["data"]["url"]
    assert codes(rcc.reply("update_event", id=made["data"]["id"], url=url)) == ["unchanged"]
