"""One UID in two calendars of an account is two items, though EventKit gives both one identifier."""

import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

from rcc.state.database import MIGRATIONS
from tests.support.samples import march, weekly_sync

pytestmark = pytest.mark.helpers("swift")


@pytest.fixture
def rcc(world):
    sync = weekly_sync(world)
    world.store.put(replace(sync, rule=None, slot="20270308T090000Z", detached=True, title="Own"))
    world.store.copy("sync", world.store.add_calendar("Family"))
    return world.connect()


def rows(rcc, calendar):
    return [(row["locator"], row["title"], row["start"]) for row in march(rcc, calendars=[calendar])]


@pytest.mark.parametrize("members", ["present", "absent"])
@pytest.mark.parametrize(("named", "other"), [("Work", "Family"), ("Family", "Work")])
def test_a_write_and_its_undo_reach_only_the_copy_named(world, rcc, members, named, other):
    world.store.set_behaviours(undocumented_members=members)
    before, untouched = rows(rcc, named), rows(rcc, other)
    assert {rcc.data("get_event", locator=row[0])["calendar"] for row in before} == {named}
    for scope in ("this_occurrence", "this_and_future", "all"):
        for tool, fields in (("update_event", {"title": "New"}), ("delete_event", {})):
            rcc.reply(tool, locator=before[1][0], recurrence_scope=scope, **fields)
            assert (rows(rcc, named) != before, rows(rcc, other)) == (True, untouched)
            rcc.reply("undo")
            assert (rows(rcc, named), rows(rcc, other)) == (before, untouched)


def test_the_id_of_a_deleted_copy_does_not_pass_to_the_other(world, rcc):
    target = {"locator": rows(rcc, "Family")[0][0], "recurrence_scope": "all"}
    rcc.error("unsupported", "update_event", **target, calendar="Work")
    rcc.reply("delete_event", **target)
    rcc.error("not_found", "delete_event", **target)
    assert len(rows(rcc, "Work")) == 5


def test_an_id_from_before_calendars_were_part_of_it_stays_the_same(world, rcc):
    before = rows(rcc, "Work")
    (script,) = MIGRATIONS.glob("*_event_ids.sql")
    with closing(sqlite3.connect(world.home / "state.sqlite3")) as database:
        database.execute("UPDATE ids SET native = substr(native, length(calendar) + 2) WHERE kind = 'event'")
        database.executescript(script.read_text())
    assert rows(world.connect(), "Work") == before
    assert rows(rcc, "Family")[0][0] != before[0][0]
