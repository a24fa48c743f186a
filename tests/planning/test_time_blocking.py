import random
import shlex
from datetime import datetime, timedelta
from itertools import combinations
from zoneinfo import ZoneInfo

import pytest

from tests.support.client import codes
from tests.support.samples import march


def blocks(reply):
    return [(row["title"], row["start"][4:]) for row in reply["data"]["placed"]]


def test_tasks_are_placed_by_urgency_with_a_preview_and_one_undo(world):
    world.store.put(
        world.event(world.work, "Stand-up", "2027-03-01T09:00", "2027-03-01T10:00"),
        world.reminder(world.tasks, "Slides", "2027-03-03"),
        world.reminder(world.tasks, "Invoice", "2027-03-03", priority=1),
        world.reminder(world.tasks, "Report", "2027-03-01T12:00"),
        world.reminder(world.tasks, "Thesis", "2027-03-01T13:00"),
        world.reminder(world.tasks, "Tax", "2027-02-26"),
    )
    rcc = world.connect()
    lengths = {"Inbox": 30, "Slides": 60, "Invoice": 20, "Report": 90, "Thesis": 120, "Tax": 10}
    tasks = [{"title": title, "minutes": minutes} for title, minutes in lengths.items()]
    call = {"tasks": [*tasks, {"id": "Nothing", "minutes": 5}], "buffer_minutes": 10}
    preview = rcc.reply("schedule_tasks", dry_run=True, **call)
    assert len(march(rcc)) == 1
    reply = rcc.reply("schedule_tasks", **call)
    times = {"Tax": "10:10", "Report": "10:30", "Invoice": "12:10", "Slides": "12:40", "Inbox": "13:50"}
    assert blocks(reply) == blocks(preview) == [(title, f"2027-03-01 {at}") for title, at in times.items()]
    reasons = {row.get("title", row["task"]): row["reason"] for row in reply["data"]["unplaced"]}
    assert reasons == {"Nothing": "not_found", "Thesis": "no_time_before_due"}
    tax, report = reply["data"]["placed"][:2]
    assert tax["overdue"] and "overdue" not in report
    assert report["task"] == rcc.data("get_reminder", id="Report")["id"]
    assert report["task"] in rcc.data("get_event", id=report["id"])["notes"]
    rcc.data("undo")
    assert len(march(rcc)) == 1


def test_repeating_it_doubles_nothing_and_a_moved_block_stays(world):
    world.add_defaults()
    world.store.put(world.reminder(world.tasks, "Report", "2027-03-05"))
    rcc = world.connect()
    tasks = [{"id": "Report", "minutes": 60}, *[{"title": "Gym", "minutes": 60}] * 2]
    first = rcc.data("schedule_tasks", tasks=tasks)["placed"]
    rcc.data("update_events", ids=[row["id"] for row in first[:2]], set={"shift": "+3w"})
    reply = world.connect().reply("schedule_tasks", tasks=tasks)
    again = reply["data"]["placed"]
    assert codes(reply) == ["after_due"]
    assert {row["id"] for row in again} == {row["id"] for row in first}
    assert all(row["existing"] for row in again) and len(march(rcc)) == 3
    next_week = rcc.reply("schedule_tasks", tasks=tasks[1:2], window="next_week")
    assert blocks(next_week) == [("Gym", "2027-03-08 09:00")]


@pytest.mark.parametrize("seed", range(6))
def test_no_block_overlaps_busy_time_or_passes_its_due(world, seed):
    chance = random.Random(seed)
    zone, day = [
        ("Europe/Berlin", "2027-03-27"),
        ("America/New_York", "2027-11-06"),
        ("Australia/Lord_Howe", "2027-10-02"),
    ][seed % 3]
    world.set_zone(zone)
    world.set_now(f"{day}T{chance.randrange(20):02}:07")

    def some_time():
        return datetime.fromisoformat(day) + timedelta(minutes=15 * chance.randrange(4 * 72))

    private, busy, deadlines = world.store.add_calendar("Private"), [], {}
    for number in range(25):
        start, own_zone = some_time(), chance.choice([zone, "Asia/Kolkata"])
        event = world.event(
            chance.choice([world.work, private]), f"E{number}", start.isoformat(), zone=own_zone
        )
        world.store.put(event)
        busy.append((event.timing.start, event.timing.end))
    world.configure('hidden_calendars = ["Private"]')
    for number in range(15):
        due = some_time()
        text = chance.choice([due.isoformat(), due.date().isoformat()])
        world.store.put(world.reminder(world.tasks, f"T{number}", text))
        deadlines[f"T{number}"] = world.at(text if "T" in text else str(due.date() + timedelta(1)))
    minutes = {title: chance.choice([20, 45, 120, 200]) for title in deadlines}
    rcc, buffer = world.connect(), chance.choice([0, 10])
    tasks = [{"id": title, "minutes": length} for title, length in minutes.items()]
    reply = rcc.data(
        "schedule_tasks", tasks=tasks, working_hours="01:00-13:00", days=["daily"], buffer_minutes=buffer
    )
    made = {
        row["title"]: (world.at(row["start"]), world.at(row["end"]))
        for row in rcc.everything("list_events", window="next_7_days")
        if row["title"] in deadlines
    }
    assert made and sorted([*made, *(row["title"] for row in reply["unplaced"])]) == sorted(deadlines)
    for title, (start, end) in made.items():
        assert world.now <= start and end - start == minutes[title] * 60
        assert end <= deadlines[title] or deadlines[title] <= world.now
        assert all(1 <= datetime.fromtimestamp(at, ZoneInfo(zone)).hour < 13 for at in (start, end - 1))
    pairs = [*combinations(made.values(), 2), *((block, other) for block in made.values() for other in busy)]
    assert all(one[1] + buffer * 60 <= other[0] or other[1] + buffer * 60 <= one[0] for one, other in pairs)


@pytest.mark.helpers("folder")
def test_the_command_takes_titles_with_lengths(world):
    world.add_defaults()
    printed = world.run("schedule", "Write the report 1h30m", "Thesis 9h").stdout
    assert "09:00–10:30  Write the report" in printed and "rcc undo op" in printed
    assert "It needs 540 minutes" in printed
    assert "'Inbox' has no length" in world.run("schedule", "Inbox", "Read 1h").stderr
    printed = world.run(*shlex.split("schedule Print 3D 45 min Mow the lawn 1.5h --window sat")).stdout
    assert "Sat 6 Mar  09:00–09:45  Print 3D\n  Sat 6 Mar  09:45–11:15  Mow the lawn\n" in printed


def test_a_title_that_two_reminders_have_is_not_placed_without_their_dues(world):
    world.add_defaults()
    world.store.put(*(world.reminder(world.tasks, "Report", due) for due in ("2027-03-02", "2027-03-09")))
    data = world.connect().data("schedule_tasks", tasks=["Report 1h"])
    assert (data["placed"], data["unplaced"][0]["reason"]) == ([], "ambiguous_target")
    assert sorted(each["due"] for each in data["unplaced"][0]["candidates"]) == [
        "Tue 2027-03-02",
        "Tue 2027-03-09",
    ]


@pytest.mark.helpers("folder")
def test_an_overdue_task_never_makes_another_late(world):
    world.add_defaults()
    dues = {"Tax": "2027-02-26", "Report": "2027-03-01T10:00"}
    world.store.put(*(world.reminder(world.tasks, title, due) for title, due in dues.items()))
    rcc, tasks = world.connect(), ["Inbox 1h", "Tax 1h", "Report 1h"]
    times = {"Report": "09:00", "Tax": "10:00", "Inbox": "11:00"}
    expected = [(title, f"2027-03-01 {at}") for title, at in times.items()]
    assert blocks(rcc.reply("schedule_tasks", tasks=tasks)) == expected
    again = rcc.reply("schedule_tasks", tasks=tasks)
    assert (blocks(again), codes(again)) == (expected, [])


@pytest.mark.helpers("folder")
def test_it_says_where_the_result_is_not_what_was_asked(world):
    world.add_defaults()
    world.store.put(world.reminder(world.tasks, "Write the report", "2027-03-05"))
    rcc = world.connect()

    def why_not(task, **arguments):
        return rcc.data("schedule_tasks", tasks=[task], **arguments)["unplaced"][0]["message"]

    assert why_not("Write the report 1h", window="next_week") == "It is due before that range starts."
    assert why_not("Mow 1h", **{"from": "sat", "to": "sat"}).startswith("No working hours are left in that")
    assert codes(rcc.reply("schedule_tasks", tasks=["Write report 1h"])) == ["not_found"]
    assert codes(rcc.reply("schedule_tasks", tasks=["Write the report 1h"])) == []
    assert codes(rcc.reply("schedule_tasks", tasks=["Write the report 2h"])) == ["unchanged"]


@pytest.mark.helpers("swift")
def test_a_task_is_not_placed_without_its_due_when_reminders_fail_to_load(world):
    world.store.put(world.reminder(world.tasks, "Report", "2027-03-01T12:00"))
    world.add_defaults()
    world.store.set_faults(reminders_fetch_nil=True)
    rcc = world.connect()
    rcc.error("internal", "schedule_tasks", tasks=["Report 1h"])
    assert march(rcc) == []


@pytest.mark.helpers("swift")
def test_without_access_to_reminders_a_title_is_placed_with_a_warning(world):
    world.add_defaults()
    world.store.set_access(reminder="denied")
    reply = world.connect().reply("schedule_tasks", tasks=["Report 1h"])
    assert (blocks(reply), codes(reply)) == ([("Report", "2027-03-01 09:00")], ["permission_denied"])


def test_a_retry_with_its_key_gives_the_operation_to_undo(world):
    world.add_defaults()
    call = {"tasks": ["Report 1h"], "idempotency_key": "once"}
    first, again = (world.connect().reply("schedule_tasks", **call) for _ in range(2))
    assert (again["operation_id"], blocks(again)) == (first["operation_id"], blocks(first))
    assert codes(again) == ["replayed"]
