"""How much each job asks of EventKit, and that what is kept to save work is never out of date."""

from datetime import date, timedelta

import pytest

from rcc.tools.dispatch import run_tool
from tests.support.people import invited

pytestmark = pytest.mark.helpers("swift")

DECADE = {"from": "2027-01-01", "to": "2036-12-31"}


@pytest.fixture
def decade(world):
    first = date(2027, 1, 1)
    days = [first + timedelta(n) for n in range(3650)]
    events = [
        world.event(world.work, "Daily", f"{first}T{8 + n:02}:00", rule="FREQ=DAILY;COUNT=3650")
        for n in range(2)
    ]
    events += [
        world.event(world.work, "Once", f"{days[n % 3650]}T{n % 9 + 9:02}:00", notes="n")
        for n in range(19_600)
    ]
    events += [world.event(world.work, "Month", f"{day}", f"{day + timedelta(30)}") for day in days[:3600:36]]
    world.store.put(*events)


def test_a_first_page_costs_little(world, decade):
    runtime = world.runtime()
    page = run_tool(runtime, "list_events", DECADE | {"limit": 200}).envelope
    assert page["pagination"]["has_more"]
    runtime.close()
    stats = world.store.stats()
    assert 200 <= stats["occurrences"] <= 1000
    assert stats["lazy_loads"] <= 200  # each row's guests, for my_status


def test_guests_are_loaded_only_for_the_rows_of_the_page(world):
    meetings = (
        world.event(world.work, "Review", "2027-03-02T10:00", **invited("declined")) for _ in range(100)
    )
    world.store.put(*meetings)
    runtime = world.runtime()
    rows = run_tool(runtime, "list_events", {"limit": 10}).envelope["data"]
    runtime.close()
    assert ([row["my_status"] for row in rows], world.store.stats()["lazy_loads"]) == (["declined"] * 10, 10)


def test_paging_to_the_end_gives_each_once_in_order(world, decade):
    rows = world.connect().everything("list_events", **DECADE)
    assert len(rows) == len({row.get("locator", row["id"]) for row in rows}) == 27_000
    assert [row["start"] for row in rows] == sorted(row["start"] for row in rows)


def counted(world, tool, **arguments):
    """Call a tool in a helper of its own, and return its reply and the objects that it took."""
    runtime = world.runtime()
    reply = run_tool(runtime, tool, arguments).envelope
    runtime.close()
    assert "error" not in reply and all(
        "item" in each for each in arguments.get("items", ()) and reply["data"]
    )
    return reply, world.store.stats()["occurrences"]


@pytest.fixture
def chores(world):
    """200 open reminders, one due each day from 1 March, and 100 completed long ago."""
    days = (date(2027, 3, 1) + timedelta(n) for n in range(200))
    done = {"completed": True, "completed_at": world.at("2020-01-01")}
    world.store.put(
        *(world.reminder(world.tasks, f"Chore {n}", str(day), id=f"chore-{n}") for n, day in enumerate(days)),
        *(world.reminder(world.tasks, "Done", **done) for _ in range(100)),
    )


@pytest.mark.usefixtures("with_getters")
def test_undoing_new_series_does_not_scan_their_calendar(world):
    world.store.put(world.event(world.work, "Daily", "2020-01-01T15:00", rule="FREQ=DAILY"))
    items = [
        {"title": f"New {n}", "start": "2027-03-02T10:00", "recurrence": "FREQ=WEEKLY"} for n in range(3)
    ]
    counted(world, "create_events", items=items)
    assert counted(world, "undo")[1] <= 150
    assert world.connect().data("search_events", text="New") == []


def test_a_batch_fetches_a_list_once(world, chores):
    titles = [f"Errand {n}" for n in range(10)]
    assert counted(world, "create_reminders", items=[{"title": each} for each in titles])[1] <= 200 + 10 * 2
    reply, objects = counted(world, "complete_reminders", ids=titles)
    assert [each["item"]["completed"] for each in reply["data"]] == [True] * 10
    assert objects <= 210 + 10 * 4


def test_scheduling_looks_up_all_its_titles_in_one_fetch(world, chores):
    world.store.add_calendar("Blocks", default=True)
    tasks = [{"title": f"Chore {n}", "minutes": 30} for n in range(190, 200)]
    reply, objects = counted(world, "schedule_tasks", tasks=tasks)
    assert len(reply["data"]["placed"]) == 10 and objects < 2 * 200


def test_completing_a_repeating_reminder_fetches_only_recent_completions(world, chores):
    world.store.put(world.reminder(world.tasks, "Bins", "2027-03-01", rule="FREQ=WEEKLY"))
    id = counted(world, "get_reminder", id="Bins")[0]["data"]["id"]
    reply, objects = counted(world, "complete_reminder", id=id)
    assert reply["data"]["completed"] and objects <= 20


def test_a_batch_sees_its_own_writes(world, chores):
    rcc = world.connect()
    first, again = rcc.data("create_reminders", items=[{"title": "Milk"}] * 2)
    assert first["item"]["id"] == again["item"]["id"]
    items = [
        {"id": "Milk", "title": "Oat milk"},
        {"id": "Oat milk", "priority": "high"},
        {"id": "Milk", "notes": "x"},
    ]
    results = rcc.data("update_reminders", items=items)
    assert (results[1]["item"]["priority"], results[2]["error"]["code"]) == ("high", "not_found")


def interrupted(world, interruption, tool, **arguments):
    """Run a batch with something done after its first item, and return its results."""

    def progress(done, total):
        if done == 1:
            interruption()

    return run_tool(world.runtime(), tool, arguments, progress=progress).envelope["data"]


def test_a_batch_follows_a_title_that_another_app_has_moved(world, chores):
    def swap():
        world.store.put(
            world.reminder(world.tasks, "Kept", id="chore-7"), world.reminder(world.tasks, "Chore 7")
        )

    results = interrupted(world, swap, "complete_reminders", ids=["Chore 0", "Chore 7"])
    assert results[1]["item"]["title"] == "Chore 7"
    assert not counted(world, "get_reminder", id="Kept")[0]["data"].get("completed")


def test_a_batch_sees_what_another_rcc_has_added(world, chores):
    def add():
        counted(world, "create_reminder", title="Eggs")

    results = interrupted(world, add, "create_reminders", items=[{"title": "Milk"}, {"title": "Eggs"}])
    assert [each["code"] for each in results[1]["warnings"]] == ["duplicate"]


def test_paging_through_reminders_fetches_them_once(world, chores):
    runtime, arguments, ids = world.runtime(), {"completion": "any", "limit": 40}, []
    while not ids or arguments["cursor"]:
        page = run_tool(runtime, "list_reminders", arguments).envelope
        arguments["cursor"] = page["pagination"]["next_cursor"]
        ids += [row["id"] for row in page["data"]]
    runtime.close()
    assert len(ids) == len(set(ids)) == world.store.stats()["reminders"] == 300


def test_a_later_page_is_live_while_a_notification_is_held(world, chores):
    rcc = world.connect()
    rcc.data("list_reminders", limit=1)
    world.store.touch("chore-0")  # the notification of the next change is held for a second
    cursor = rcc.reply("list_reminders", limit=1)["pagination"]["next_cursor"]
    world.store.remove("chore-1")
    page = rcc.envelope("list_reminders", limit=1, cursor=cursor)
    assert (
        page["error"]["code"] == "cursor_stale" if "error" in page else page["data"][0]["title"] == "Chore 2"
    )


def test_a_days_agenda_fetches_only_the_reminders_due_about_then(world, chores):
    world.store.put(world.event(world.work, "Daily", "2020-01-01T15:00", rule="FREQ=DAILY"))
    assert counted(world, "get_agenda", window="today")[1] <= 1 + 4


@pytest.mark.parametrize("order", ["earliest", "latest"])
@pytest.mark.parametrize("one_per_series", [False, True])
def test_a_search_that_runs_out_of_time_goes_on_by_its_cursor(world, monkeypatch, order, one_per_series):
    world.store.put(
        world.event(world.work, "Other", "2027-01-01T09:00", rule="FREQ=DAILY"),
        world.event(world.work, "Trip", "2026-12-20", "2027-02-10"),
        world.event(world.work, "Trip review", "2027-01-05T00:00", rule="FREQ=WEEKLY"),
        world.event(world.work, "Trip planning", "2027-02-20T10:00", rule="FREQ=MONTHLY"),
    )
    rcc = world.connect()
    search = {"text": "trip", "from": "2027-01-01", "to": "2027-03-31"}
    search |= {"order": order, "one_per_series": one_per_series}
    whole = rcc.data("search_events", **search)
    assert len(whole) == (3 if one_per_series else 16)
    assert rcc.everything("search_events", **search, limit=2) == whole

    monkeypatch.setattr("rcc.replies.scans.SCAN_SECONDS", 0)
    first = rcc.reply("search_events", **search)
    assert first["pagination"]["has_more"] and len(first["data"]) < len(whole)
    assert "Time ran out" in first["warnings"][0]["message"]
    assert rcc.everything("search_events", **search) == whole


@pytest.fixture
def doubled_lunches(world):
    """Three months with a weekly meeting, two copies of a lunch in each month, and a shift over midnight."""
    lunches = (world.event(world.work, "Lunch", f"2027-0{month}-10T12:00") for month in (1, 1, 2, 2, 3, 3))
    shifts = world.event(world.work, "Shift", "2027-01-01T22:00", "2027-01-02T02:00", rule="FREQ=DAILY")
    world.store.put(*lunches, shifts, world.event(world.work, "Sync", "2027-01-05T09:00", rule="FREQ=WEEKLY"))
    return {"from": "2027-01-01", "to": "2027-03-31"}


def in_parts(rcc, tool, asked):
    replies = [rcc.reply(tool, **asked)]
    while rest := replies[-1].get("rest"):
        assert rest["from"] in replies[-1]["warnings"][0]["message"]
        replies.append(rcc.reply(tool, **rest))
    return [each["data"] for each in replies]


@pytest.mark.parametrize("limit", ["none", "time", "events"])
def test_totals_and_duplicates_of_a_long_range_come_in_parts(world, doubled_lunches, monkeypatch, limit):
    rcc = world.connect()
    minutes = rcc.data("summarize_time", **doubled_lunches)["total_minutes"]
    groups = rcc.data("find_duplicates", **doubled_lunches)
    assert (minutes, len(groups)) == ((89 * 4 + 2 + 13 + 3) * 60, 3)

    monkeypatch.setattr("rcc.replies.scans.SCAN_SECONDS", 0)
    if limit == "time":
        monkeypatch.setattr("rcc.planning.gather._RESERVE_SECONDS", 60)
    if limit == "events":
        monkeypatch.setattr("rcc.planning.gather.MAX_EVENTS", 30)
    totals = in_parts(rcc, "summarize_time", doubled_lunches)
    assert (len(totals) > 1) == (limit != "none")
    assert sum(each["total_minutes"] for each in totals) == minutes
    assert [each for part in in_parts(rcc, "find_duplicates", doubled_lunches) for each in part] == groups
