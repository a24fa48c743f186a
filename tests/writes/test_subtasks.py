"""Deleting and moving a reminder that has subtasks."""

import pytest
from msgspec.structs import replace

from rcc.store.context import Context
from rcc.store.lookup import fetch_reminder
from tests.support.client import codes
from tests.support.samples import offsite

on_swift = pytest.mark.helpers("swift")

SUBTASKS = ("Book hall", "Order food", "Pick a date")
NESTED = {"Offsite": None, "Milk": None} | dict.fromkeys(SUBTASKS, "Offsite")
FLAT = dict.fromkeys(NESTED)


@pytest.fixture
def rcc(world):
    offsite(world)
    world.store.add_calendar("Later", holds=("reminder",))
    return world.connect()


def parents(rcc, name="Tasks"):
    rows = rcc.everything("list_reminders", completion="any", lists=[name])
    assert len(rows) == len({row["title"] for row in rows})
    return {row["title"]: row.get("parent_title") for row in rows}


def said(reply):
    return " ".join(warning["message"] for warning in reply["warnings"])


def test_a_parent_goes_only_with_consent_and_undo_brings_its_subtasks_back(rcc, world):
    for dry_run in (True, False):
        message = rcc.error("invalid_argument", "delete_reminder", id="Offsite", dry_run=dry_run)["message"]
        assert all(word in message for word in ("3 subtasks", "delete_items", *SUBTASKS))
    assert "3 subtasks" in said(rcc.reply("delete_reminder", id="Offsite", delete_items=True, dry_run=True))
    assert parents(rcc) == NESTED

    assert rcc.data("delete_reminder", id="Offsite", delete_items=True)["title"] == "Offsite"
    assert parents(rcc) == {"Milk": None}
    assert rcc.data("list_operations")[0]["items"][0]["title"] == "Offsite"
    undone = rcc.reply("undo")
    assert undone["data"]["items"][0]["item"]["title"] == "Offsite"
    assert parents(rcc) == (FLAT if world.on_eventkit else NESTED)
    assert rcc.data("get_reminder", id="Order food")["notes"] == "No nuts"
    if world.on_eventkit:
        assert all(words in said(undone) for words in ("no longer nested", "'errand'", "example.com/hall"))
    else:
        assert undone["warnings"] == []
        assert rcc.data("get_reminder", id="Book hall")["tags"] == ["errand", "work"]


def test_a_subtask_goes_alone(rcc):
    rcc.reply("delete_reminder", id="Book hall")
    assert parents(rcc).keys() == NESTED.keys() - {"Book hall"}


@pytest.mark.parametrize("place", [0, 1, 3])
def test_a_batch_that_names_every_subtask_needs_no_consent(rcc, place):
    done = rcc.data("list_reminders", completion="completed")[0]["id"]
    ids = ["Book hall", "Order food", done]
    ids.insert(place, "Offsite")
    for dry_run in (True, False):
        results = rcc.data("delete_reminders", ids=ids, dry_run=dry_run)
        assert [each["item"]["would_delete" if dry_run else "deleted"] for each in results] == [True] * 4
    assert parents(rcc) == {"Milk": None}
    assert "partial_failure" not in codes(rcc.reply("undo"))
    assert parents(rcc).keys() == NESTED.keys()


def test_a_batch_refuses_a_parent_whose_subtasks_it_does_not_name(rcc, world):
    refused, _ = rcc.data("delete_reminders", ids=["Offsite", "Book hall"])
    assert "2 subtasks" in refused["error"]["message"] and "Book hall" not in refused["error"]["message"]
    command = ("reminders", "delete", "Offsite", "Milk")
    assert "--delete-items" in world.run(*command).stderr and len(parents(rcc)) == 4
    assert world.run(*command, "--delete-items").returncode == 0
    assert parents(rcc) == {}


@on_swift
@pytest.mark.parametrize("good_saves", [0, 2, 3])
def test_a_deletion_that_is_cut_short_loses_no_subtask(rcc, world, good_saves):
    world.store.set_faults(crash="after_save", good_saves=good_saves)
    reply = rcc.envelope("delete_reminder", id="Offsite", delete_items=True)
    world.store.set_faults()
    assert len(parents(rcc)) == 4 - good_saves
    rcc.reply("undo", operation_id=reply.get("error", reply)["operation_id"])
    assert parents(rcc).keys() == NESTED.keys()


@on_swift
def test_unknown_subtasks_are_not_taken_for_none(rcc, world):
    world.store.set_behaviours(undocumented_members="absent")
    assert "unknown" in rcc.error("invalid_argument", "delete_reminder", id="Offsite")["message"]
    assert "unknown" in rcc.error("unsupported", "update_reminder", id="Offsite", list="Later")["message"]
    rcc.reply("delete_reminder", id="Milk", delete_items=True)
    assert "cannot see a reminder's nesting, tags, flag" in said(rcc.reply("undo"))
    rcc.reply("create_reminder", title="Alone", list="Later")
    rcc.reply("delete_reminder", id="Alone")


def test_subtasks_follow_a_parent_that_moves(rcc, world):
    move = {"id": "Offsite", "list": "Later"}
    if world.on_eventkit:
        message = rcc.error("unsupported", "update_reminder", **move)["message"]
        assert all(words in message for words in ("copy_and_delete", "3 subtasks", "no longer nested"))
        assert parents(rcc) == NESTED
    reply = rcc.reply("update_reminder", **move, copy_and_delete=world.on_eventkit)
    assert (reply["data"]["title"], reply["data"]["list"]) == ("Offsite", "Later") and "3 subtasks" in said(
        reply
    )
    expected = FLAT if world.on_eventkit else NESTED
    assert parents(rcc) == {"Milk": None} and parents(rcc, "Later") | {"Milk": None} == expected
    assert rcc.data("undo")["items"][0]["item"]["title"] == "Offsite"
    assert (parents(rcc), parents(rcc, "Later")) == (expected, {})


def test_a_subtask_that_moves_alone_leaves_its_parent(rcc, world):
    for dry_run in (True, False):
        reply = rcc.reply("update_reminder", id="Order food", list="Later", dry_run=dry_run)
        assert codes(reply) == ["unnested"] and "parent" not in reply["data"]
    assert ("no longer nested" in said(rcc.reply("undo"))) == world.on_eventkit
    assert parents(rcc)["Order food"] == (None if world.on_eventkit else "Offsite")


@on_swift
def test_a_move_to_another_account_needs_consent_to_lose_tags(rcc, world):
    world.store.add_calendar("Office", holds=("reminder",), account="Exchange")
    assert "'errand'" in rcc.error("unsupported", "update_reminder", id="Milk", list="Office")["message"]
    assert rcc.data("update_reminder", id="Milk", list="Office", copy_and_delete=True)["list"] == "Office"


@on_swift
def test_a_move_to_another_account_needs_consent_where_its_losses_are_unknown(rcc, world):
    world.store.add_calendar("Office", holds=("reminder",), account="Exchange")
    world.store.set_behaviours(undocumented_members="absent")
    assert "unknown" in rcc.error("unsupported", "update_reminder", id="Milk", list="Office")["message"]
    assert rcc.data("update_reminder", id="Milk", list="Office", copy_and_delete=True)["list"] == "Office"


@on_swift
@pytest.mark.parametrize("added", ["1 subtask", "a tag"])
def test_undoing_a_creation_spares_what_was_added_in_the_app(rcc, world, added):
    made = fetch_reminder(Context(world.runtime()), rcc.data("create_reminder", title="Trip")["id"])
    made = replace(made, id=made.external_id)
    if added == "a tag":
        world.store.put(replace(made, extras=replace(made.extras, tags=("travel",))))
    else:
        world.store.put(world.reminder(world.tasks, "Pack", under=made))
    assert added in rcc.error("conflict", "undo")["message"]
    assert "Trip" in parents(rcc)
