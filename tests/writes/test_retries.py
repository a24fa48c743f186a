"""Repeats, stale views and races."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from tests.support.client import codes
from tests.support.samples import march, on, seen, weekly_sync


@pytest.fixture
def rcc(world):
    return world.connect()


def test_a_key_replays_the_first_reply_for_thirty_days(world, rcc):
    world.add_defaults()
    call = {"title": "E", "start": "2027-04-20T10:00", "allow_duplicate": True, "idempotency_key": "k"}
    first = rcc.reply("create_event", **call)
    assert "different call" in rcc.error("conflict", "create_event", **call | {"title": "F"})["message"]
    world.set_now(world.now + 29 * 86_400)
    again = world.connect().reply("create_event", **call)
    assert (again["data"], again["operation_id"], codes(again)) == (
        first["data"],
        first["operation_id"],
        ["replayed"],
    )
    assert len(march(rcc)) == 1
    world.set_now(world.now + 2 * 86_400)
    rcc.reply("create_event", **call)
    assert len(march(rcc)) == 2


def test_neither_a_dry_run_nor_a_refusal_uses_up_a_key(world, rcc):
    world.add_defaults()
    rcc.reply("create_reminder", title="R", idempotency_key="k", dry_run=True)
    rcc.error("not_found", "create_reminder", title="R", list="Nope", idempotency_key="k")
    assert (
        rcc.data("list_operations"),
        codes(rcc.reply("create_reminder", title="R", idempotency_key="k")),
    ) == ([], [])
    first = rcc.data("delete_reminder", id="R", idempotency_key="d")
    assert rcc.data("delete_reminder", id="R", idempotency_key="d") == first


def test_what_exists_is_not_created_again(world, rcc):
    world.add_defaults()
    for tool, call, other in (
        ("create_event", {"title": "E", "start": "2027-03-02"}, {"end": "2027-03-03"}),
        ("create_reminder", {"title": "R", "due": "2027-03-02T10:00"}, {"due": "2027-03-02"}),
    ):
        first = rcc.data(tool, **call)
        again = rcc.reply(tool, **call)
        assert (again["data"], codes(again)) == (first, ["duplicate"])
        assert rcc.data(tool, **call, allow_duplicate=True)["id"] != first["id"]
        assert codes(rcc.reply(tool, **call | other)) == []
    rcc.reply("complete_reminder", id=rcc.data("create_reminder", title="S")["id"])
    assert codes(rcc.reply("create_reminder", title="S")) == []


def test_a_write_from_a_stale_view_is_refused(world, rcc):
    event = world.event(world.work, "E", "2027-03-02T10:00")
    world.store.put(event)
    (row,) = march(rcc)
    world.store.put(replace(event, timing=world.timing("2027-03-02T15:00")))
    current = rcc.error("conflict", "update_event", id=row["id"], title="F")["current"]
    assert current["start_local"] == "2027-03-02T15:00:00+01:00"
    rcc.error("conflict", "delete_event", id=row["id"], if_match=row["version"])
    assert rcc.data("update_event", id=row["id"], title="F", if_match=current["version"])["title"] == "F"
    assert rcc.data("update_event", id=row["id"], title="G")["title"] == "G"


def test_a_new_stamp_counts_only_against_a_field_never_shown(world, rcc):
    first, second, third = (world.reminder(world.tasks, title, notes="old") for title in "abc")
    world.store.put(first, second, third)
    rcc.data("list_reminders")
    rcc.data("get_reminder", id="c")
    for reminder in (first, second, third):
        world.store.touch(reminder.id)
    rcc.reply("update_reminder", id="a", priority="high")
    rcc.error("conflict", "update_reminder", id="b", notes="new")
    rcc.reply("update_reminder", id="c", notes="new")
    world.store.put(replace(third, notes="theirs"))
    rcc.data("list_reminders")
    rcc.error("conflict", "update_reminder", id="c", notes="newer")


def test_editing_one_occurrence_leaves_the_view_of_the_others_good(world, rcc):
    weekly_sync(world)
    first, second = on(rcc, 8), on(rcc, 15)
    for locator in (first, second):
        rcc.reply("update_event", locator=locator, recurrence_scope="this_occurrence", notes="n")


def test_a_batch_has_a_result_for_each_item_and_reports_progress(world, rcc):
    world.add_defaults()
    items = [
        {"title": "a"},
        {"title": "b", "due": "soon"},
        {"titel": "c"},
        "nonsense",
        {"title": "a"},
        {"title": "d", "dry_run": True},
    ]
    progress = []

    async def note(done, total, message):
        progress.append((done, total))

    world.connect(process=True).result(
        "create_reminders", {"items": items, "idempotency_key": "k"}, progress_callback=note
    )
    assert progress == [(done, 6) for done in range(1, 7)]
    reply = rcc.reply("create_reminders", items=items, idempotency_key="k")
    outcomes = [each["item"]["title"] if "item" in each else each["error"]["code"] for each in reply["data"]]
    assert outcomes == ["a", "invalid_datetime", "invalid_argument", "invalid_argument", "a", "d"]
    assert set(codes(reply)) == {"replayed", "duplicate", "partial_failure"}
    assert [row["title"] for row in seen(rcc)] == ["a"]
    failed = rcc.envelope("complete_reminders", ids=["x", "y"])
    assert (failed["error"]["code"], len(failed["data"])) == ("not_found", 2)
    assert "100" in rcc.error("invalid_argument", "complete_reminders", ids=["x"] * 101)["message"]


def test_a_full_batch_fits_a_reply_and_is_undone_whole(world, rcc):
    world.add_defaults()
    items = [
        {"title": f"{n} " + "é" * 300, "start": "2027-03-02T10:00", "notes": "n" * 5000} for n in range(100)
    ]
    (block,) = rcc.result("create_events", {"items": items}).content
    assert len(block.text.encode()) <= 48_000
    rows = march(rcc)
    deleted = rcc.data("delete_events", items=[{"id": row["id"], "if_match": row["version"]} for row in rows])
    assert (sum(each["item"]["deleted"] for each in deleted), march(rcc)) == (100, [])
    rcc.reply("undo")
    assert {row["id"] for row in march(rcc)} == {row["id"] for row in rows}
    rcc.reply("undo")
    assert march(rcc) == []


@pytest.mark.helpers("swift")
def test_a_batch_stops_in_time_and_its_key_finishes_it(world, rcc, monkeypatch):
    world.add_defaults()
    call = {"items": [{"title": f"r{n}"} for n in range(10)], "idempotency_key": "k"}
    world.store.set_faults(save_seconds=0.3)
    with monkeypatch.context() as patch:
        patch.setattr("rcc.writes.engine.batch.RESERVE_SECONDS", 54.0)
        reply = rcc.reply("create_reminders", **call)
    saved = sum("item" in each for each in reply["data"])
    assert 0 < saved == len(seen(rcc)) < 10
    assert all(each["error"]["not_tried"] for each in reply["data"][saved:])
    assert f"Not tried: from item {saved} on" in reply["warnings"][-1]["message"]
    world.store.set_faults()
    assert rcc.reply("create_reminders", **call)["operation_id"] == reply["operation_id"]
    assert len(seen(rcc)) == 10


def test_two_servers_writing_at_once_lose_nothing(world):
    world.add_defaults()
    servers = [world.connect(process=True) for _ in range(2)]

    def write(number):
        servers[number].reply("create_reminders", items=[{"title": f"{number}-{n}"} for n in range(100)])
        for n in range(100, 200):
            servers[number].reply("create_reminder", title=f"{number}-{n}")

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, (0, 1)))
    rows = servers[0].everything("list_reminders")
    assert sorted(row["title"] for row in rows) == sorted(
        f"{number}-{n}" for number in (0, 1) for n in range(200)
    )


def test_of_two_racing_with_one_version_exactly_one_wins(world):
    world.store.put(world.reminder(world.tasks, "R"))
    servers = [world.connect(process=True) for _ in range(2)]
    with ThreadPoolExecutor() as pool:
        for turn in range(15):
            version = servers[0].data("get_reminder", id="R")["version"]
            calls = [
                pool.submit(each.envelope, "update_reminder", id="R", notes=f"{turn}-{n}", if_match=version)
                for n, each in enumerate(servers)
            ]
            loser, winner = sorted((call.result() for call in calls), key=lambda reply: "data" in reply)
            assert loser["error"]["code"] == "conflict"
            assert servers[1].data("get_reminder", id="R")["notes"] == winner["data"]["notes"]


def test_awkward_batches_fit_a_reply(world, rcc):
    def size(tool, **arguments):
        (block,) = rcc.result(tool, arguments).content
        return len(block.text.encode())

    long = [
        world.reminder(world.tasks, f"{n}" + '"' * 900, "2027-03-01T09:00", rule="FREQ=DAILY")
        for n in range(100)
    ]
    world.store.put(world.reminder(world.tasks, "R", notes="n" * 50_000), *long)
    assert size("update_reminders", items=[{"id": "R", "title": "S", "if_match": "old"}]) <= 48_000
    assert size("create_reminders", items=[{"title": "x", "\\" * 80: 1, "due": "\\" * 80}] * 100) <= 48_000
    done = rcc.data("complete_reminders", ids=[each.title for each in long])
    assert {each["item"]["next"]["due"] for each in done} == {"2027-03-02T09:00:00+01:00"}
    assert len(json.dumps(done, separators=(",", ":"))) <= 45_000


def test_an_open_entry_that_cannot_be_read_stops_no_write(world, rcc):
    world.add_defaults()
    rcc.reply("create_reminder", title="a")
    database = world.runtime().database
    database.query("UPDATE entries SET status = 'open'")
    database.query("""UPDATE changes SET body = CAST('{"type": "FromAnotherRelease"}' AS BLOB)""")
    rcc.reply("create_reminder", title="b")
    assert [row["status"] for row in rcc.data("list_operations")] == ["done", "unknown"]
