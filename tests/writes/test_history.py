"""`list_operations` says when each write was made, and what it changed."""

import pytest

from tests.support.samples import weekly_sync


@pytest.fixture
def rcc(world):
    weekly_sync(world)
    world.store.put(
        world.event(world.work, "Once", "2027-03-02T10:00", notes="word " * 40),
        world.reminder(world.tasks, "Milk"),
        world.reminder(world.tasks, "Pills", "2027-03-01", rule="FREQ=DAILY"),
    )
    return world.connect()


def test_each_kind_of_write_says_what_it_changed(rcc):
    def edit(tool, **arguments):
        rcc.data(tool, **arguments)
        (item,) = rcc.data("list_operations", limit=1)[0]["items"]
        if "changed" not in item:
            return item.get("start") or item.get("due")
        return {name: (each["from"], each["to"]) for name, each in item["changed"].items()}

    once, sync = {"id": "Once", "on": "2027-03-02"}, {"id": "Sync", "on": "2027-03-08"}
    days = ("Tue 2027-03-02 10:00", "Wed 2027-03-03 10:00")
    assert edit("update_event", **once, shift="+1d", location="4B") == {
        "start": days,
        "location": (None, "4B"),
    }
    assert edit("undo") == {"start": days[::-1], "location": ("4B", None)}
    old, new = edit("update_event", **once, append_notes="Bring keys")["notes"]
    assert (old[0], "keys" in old, new.endswith("Bring keys"), len(new) < 62) == ("…", False, True, True)
    assert edit("delete_event", **once) == days[0]
    assert edit("update_event", **sync, title="Weekly", recurrence_scope="this_and_future")["title"] == (
        "Sync",
        "Weekly",
    )
    assert edit("create_reminder", title="Call", due="2027-03-05") == "Fri 2027-03-05"
    assert edit("complete_reminder", id="Milk") == {"completed": (False, True)}
    assert edit("complete_reminder", id="Pills") == {"due": ("Mon 2027-03-01", "Tue 2027-03-02")}
    assert edit("update_reminder_list", list="Tasks", title="Jobs") == {"title": ("Tasks", "Jobs")}


def test_since_and_until(world, rcc):
    for day in "123":
        world.set_now(f"2027-03-0{day}T12:00")
        rcc.data("create_reminder", title=day)

    def titles(**arguments):
        return [row["items"][0]["title"] for row in rcc.everything("list_operations", limit=1, **arguments)]

    assert titles(since="yesterday") == titles(since="tuesday") == ["3", "2"]
    assert titles(since="yesterday", until="yesterday") == ["2"]
    assert titles(since="2027-03-03T12:01") == []
    rcc.error("invalid_datetime", "list_operations", since="a while")
