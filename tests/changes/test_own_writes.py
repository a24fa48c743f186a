"""After rcc's own writes and undos, `list_changes` equals the difference between two listings."""

import random
import time
from datetime import date, timedelta

import pytest


@pytest.fixture(autouse=True)
def near_the_real_time(world):
    """The helpers date a completion by the real clock."""
    world.set_now(int(time.time()) - 86_400)


def in_days(count):
    return (date.today() + timedelta(days=count)).isoformat()


def test_a_reminder_that_was_added_completed_and_deleted_is_no_change(changes):
    client, since = changes.client, changes.reply()["as_of"]
    milk = client.data("create_reminder", title="Milk")["id"]
    changes()
    client.reply("complete_reminder", id=milk)
    assert changes(since=since) == {"added": [{"title": "Milk", "list": "Tasks", "completed": True}]}
    client.reply("delete_reminder", id=milk)
    assert changes(since=since) == {}


def test_a_completed_reminder_is_followed_through_a_deletion_and_its_undo(world, changes):
    world.store.put(world.reminder(world.tasks, "Milk"))
    client, while_open = changes.client, changes.reply()["as_of"]
    milk = client.data("complete_reminder", id="Milk")["id"]
    while_done = changes.reply()["as_of"]
    client.reply("delete_reminder", id=milk)
    assert changes(since=while_open) == {"removed": [{"title": "Milk", "list": "Tasks"}]}
    assert changes(since=while_done) == {}
    once_gone = changes.reply()["as_of"]
    client.reply("undo")
    assert changes(since=while_open)["changed"][0]["was"] == {"completed": False}
    assert changes(since=once_gone) == {}
    client.reply("undo")
    assert changes(since=while_open) == {}
    assert changes(since=while_done)["changed"][0]["was"] == {"completed": True}


def test_a_new_reminder_is_not_a_cleared_one_reopened(world, changes):
    world.store.put(world.reminder(world.tasks, "Milk"))
    changes()
    milk = changes.client.data("complete_reminder", id="Milk")["id"]
    since = changes.reply()["as_of"]
    changes.client.reply("delete_reminder", id=milk)
    changes.client.reply("create_reminder", title="Milk")
    assert changes.titles(since=since) == {"added": ["Milk"]}


def listing(client):
    """Each item's compared fields, by its id. A series is there as its first occurrence."""
    rows = client.everything("list_events", from_=in_days(0), to=in_days(20), one_per_series=True)
    rows += client.everything("list_reminders", completion="any")
    names = ("title", "start_local", "due", "completed", "calendar", "list", "locator")
    return {row["id"]: {name: row.get(name) for name in names} for row in rows}


def difference(listings):
    """The groups and titles from the first listing to the last. A reminder counts while it is open."""
    before, after = listings[0], listings[-1]
    for id in before.keys() | after.keys():
        old, new = before.get(id), after.get(id)
        states = (old, new) if old else (each.get(id) for each in listings)
        if old != new and any(each and not each["completed"] for each in states):
            yield "changed" if old and new else "added" if new else "removed", (new or old)["title"]


def write(client, chance, items, title):
    """Make one write at random, or undo the latest."""
    day, id = in_days(chance.randint(2, 12)), chance.choice([*items, None])
    start = f"{day}T{chance.randint(8, 20):02}:{chance.randrange(60):02}"
    if chance.random() < 0.25:
        client.envelope("undo")  # there may be nothing to undo
    elif id is None or len(items) < 3:
        if chance.random() < 0.6:
            client.reply("create_reminder", title=title, due=chance.choice([day, None]))
        else:
            rule = chance.choice(["FREQ=WEEKLY", "FREQ=DAILY;COUNT=3", None])
            client.reply("create_event", title=title, start=start, recurrence=rule)
    elif items[id]["list"]:
        done = ("complete", {"completed": not items[id]["completed"]})
        edits = [done, done, ("delete", {}), ("update", {"title": title}), ("update", {"due": day})]
        verb, fields = chance.choice(edits)
        client.reply(f"{verb}_reminder", id=id, **fields)
    else:
        edits = [{"title": title}, {"start": start}, {"calendar": "Home"}]
        verb, fields = chance.choice([("delete", {}), *(("update", each) for each in edits)])
        client.reply(f"{verb}_event", id=items[id]["locator"] or id, recurrence_scope="all", **fields)


@pytest.mark.parametrize("seed", range(2))
def test_the_answer_is_the_difference_between_two_listings(world, changes, seed):
    world.store.add_calendar("Home")
    chance, client, compared = random.Random(seed), changes.client, 0
    times, listings = [changes.reply()["as_of"]], [listing(client)]
    for turn in range(20):
        for step in range(chance.randint(1, 3)):
            write(client, chance, listing(client), f"Item {turn}.{step}")
        times.append(changes.reply()["as_of"])
        listings.append(listing(client))
        for start in {turn, max(turn - 2, 0), chance.randint(0, turn)}:
            answer = changes.titles(since=times[start])
            found = sorted((group, title) for group, titles in answer.items() for title in titles)
            assert found == sorted(difference(listings[start:])), (turn, start)
            compared += len(found)
    assert compared > 20
