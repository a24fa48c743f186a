"""Rules as data: what is refused, what an edit keeps, and what a rule can never be made to look at."""

import json

import pytest
from msgspec.structs import replace

from rcc.automations.health import check
from rcc.replies import paging
from rcc.store.context import Context
from rcc.tools.dispatch import run_tool
from tests.support.client import codes

on_folder = pytest.mark.helpers("folder")


@on_folder
def test_a_bad_rule_is_refused_with_its_cause_and_nothing_is_saved(rules, world):
    world.store.add_calendar("Archive", holds=("reminder",), writable=False)
    for code, cause, fields in [
        ("invalid_argument", "does not take min_gap_minutes", {"min_gap_minutes": 5}),
        ("invalid_argument", "does not take lists", {"trigger": "conflicting_events", "lists": ["Archive"]}),
        ("invalid_argument", "completed_reminders alone", {"action": "delete"}),
        ("invalid_argument", "needs lists", {"trigger": "completed_reminders", "lists": []}),
        ("invalid_argument", "not both", {"every_minutes": 30}),
        ("invalid_argument", "either at", {"at": None}),
        ("invalid_argument", "15", {"at": None, "every_minutes": 14}),
        ("invalid_argument", "days goes with at", {"at": None, "every_minutes": 15, "days": ["mon"]}),
        ("invalid_argument", "days", {"days": ["someday"]}),
        ("invalid_argument", "days", {"days": [""]}),
        ("invalid_argument", "not a time zone", {"time_zone": "EST"}),
        ("invalid_argument", "no argument 'script'", {"script": "say hello"}),
        ("invalid_argument", "blank", {"name": "  "}),
        ("invalid_datetime", "no such time of day", {"at": "25:00"}),
        ("not_found", "No calendar is called", {"calendars": ["Nowhere"]}),
        ("not_found", "No calendar is called", {"calendars": [""]}),
        (
            "read_only",
            "read-only",
            {"trigger": "completed_reminders", "lists": "Archive", "action": "delete"},
        ),
    ]:
        rule = {"name": "Rule", "trigger": "agenda", "at": "08:00", **fields}
        assert cause in rules.client.error(code, "create_automation", **rule)["message"], fields
    assert rules.client.data("list_automations") == []


@on_folder
def test_a_rule_reads_back_whole_and_a_repeated_create_adds_nothing(rules, world):
    assert world.work
    fields = {"name": "Rooms", "trigger": "events_without_location", "at": "7:30", "days": "Weekdays"}
    made = rules.client.data("create_automation", **fields, calendars="work")
    assert made == {
        **fields,
        "id": made["id"],
        "enabled": True,
        "time_zone": "Europe/Berlin",
        "at": "07:30",
        "days": ["mon", "tue", "wed", "thu", "fri"],
        "action": "flag",
        "misfire_policy": "run_once",
        "max_matches": 50,
        "days_ahead": 1,
        "calendars": ["Work"],
        "next_run": "2027-03-02T07:30:00+01:00",
    }
    assert codes(rules.client.reply("create_automation", **fields, calendars="Work")) == ["duplicate"]
    rules.client.error("conflict", "create_automation", **fields | {"name": "ROOMS"})
    assert rules.client.reply("create_automation", **fields | {"name": "Other"}, dry_run=True)["dry_run"]
    assert rules.client.data("list_automations") == [made]


@on_folder
def test_an_update_changes_only_what_it_names(rules, world):
    assert world.work
    made = rules.add("back_to_back_events", name="Gaps", days=["mon"], calendars="Work", min_gap_minutes=20)
    reply = rules.client.reply("update_automation", id="gaps", days_ahead=0, calendars=[], name="")
    assert (reply["data"], codes(reply)) == (made | {"days_ahead": 0}, ["kept"])
    changed = rules.client.data(
        "update_automation", id="Gaps", trigger="conflicting_events", every_minutes=60
    )
    assert not {"at", "days", "min_gap_minutes"} & changed.keys()
    assert (changed["calendars"], changed["next_run"]) == (["Work"], "2027-03-01T09:00:00+01:00")
    assert "calendars" not in rules.client.data("update_automation", id="Gaps", clear=["calendars"])
    rules.client.error("invalid_argument", "update_automation", id="Gaps")
    assert rules.client.data("delete_automation", id=made["id"])["deleted"]
    assert [row["status"] for row in rules.log()] == ["removed", "changed", "changed", "changed", "created"]


def test_a_rule_follows_its_list_through_a_rename_and_never_a_namesake(rules, world):
    world.store.put(rules.done("Mine"))
    rules.add("completed_reminders", name="Tidy", lists="Tasks")
    rules.add("overdue_reminders", name="Other")
    world.store.rename_calendar(world.tasks, "Chores")
    other = world.store.add_calendar("Tasks", holds=("reminder",))
    world.store.put(rules.done("Not mine", list_id=other))
    assert [each["title"] for each in rules.run("Tidy")["found"]] == ["Mine"]
    assert rules.client.data("list_automations")[0]["lists"] == ["Chores"]

    world.store.remove_calendar(world.tasks)
    world.store.rename_calendar(other, "Chores")
    rules.banners.clear()
    failed, fine = rules.tick("2027-03-01T09:00")
    assert (failed["status"], failed["error"]["code"], fine["status"]) == ("failed", "not_found", "done")
    assert [(title, "could not run" in body) for title, body in rules.banners] == [("Tidy", True)]
    listed = rules.client.data("update_automation", id="Tidy", older_than_days=1)
    assert listed["lists_unavailable"] == 1 and "no longer there" in listed["problem"]
    assert [holds for _, holds, _ in check(Context(rules.runtime))] == [True, False]
    assert "problem" not in rules.client.data("update_automation", id="Tidy", lists="Chores")


def test_a_list_that_rcc_deletes_and_makes_again_is_another_list(rules, world):
    assert world.tasks
    rules.client.data("create_reminder_list", title="Shop")
    rules.add("completed_reminders", name="Tidy", lists="Shop")
    rules.client.data("delete_reminder_list", list="Shop")
    rules.client.data("create_reminder_list", title="Shop")
    assert rules.run("Tidy")["status"] == "failed"


def test_hiding_a_list_afterwards_takes_it_out_of_everything(rules, world):
    secret = world.store.add_calendar("Clinic", holds=("reminder",))
    world.store.put(
        world.reminder(secret, "Biopsy", "2027-02-01"), world.reminder(world.tasks, "Bins", "2027-02-01")
    )
    action = rules.staged(rules.done("Scan", list_id=secret), rules.done("Milk"), lists=["Tasks", "Clinic"])
    rules.add("overdue_reminders", name="Late")
    assert rules.run("Late")["matches"] == 2

    world.configure('hidden_calendars = ["Clinic"]')
    rules.banners.clear()
    rules.tick("2027-03-01T09:00")
    assert [row["matches"] for row in rules.log() if "matches" in row] == [1, 1, 1]
    assert [each["count"] for each in rules.pending()] == [1]
    seen = json.dumps([rules.log(), rules.pending(), rules.client.data("list_automations"), rules.banners])
    seen += rules.approve(action).answer()
    assert "Bins" in seen and "Milk" in seen
    assert not [word for word in ("Clinic", "Biopsy", "Scan") if word in seen]
    world.configure()
    assert rules.in_store() == ["Bins", "Biopsy", "Scan"]


@on_folder
def test_read_only_stops_edits_staging_and_approval_but_not_flags(rules, world):
    action = rules.staged(rules.done("First"))
    world.store.put(rules.done("Second"), world.reminder(world.tasks, "Bins", "2027-02-01"))
    rules.add("overdue_reminders")
    world.configure("read_only = true")
    rules.banners.clear()
    assert [(row["status"], row.get("reason")) for row in rules.tick("2027-03-01T09:00")] == [
        ("skipped", "read_only"),
        ("done", None),
    ]
    assert len(rules.banners) == len(rules.pending()) == 1
    rules.client.error("read_only", "update_automation", id="Tidy", enabled=False)
    assert "read_only" in rules.approve(action).answer()
    assert rules.in_store() == ["Bins", "First", "Second"]


@on_folder
def test_with_the_toolset_off_nothing_runs(rules, world):
    rules.add()
    world.configure('toolsets = ["calendar", "reminders"]')
    world.set_now("2027-03-01T09:00")
    assert codes(rules.cli("run", "--json")) == ["toolset_off"]
    assert "toolset is off" in rules.cli("run", "--rule", "agenda", code=6)
    assert [row["kind"] for row in rules.log()] == ["edit"]


@on_folder
def test_the_doctor_notices_that_nothing_starts_the_rules(rules, world):
    assert world.work
    rules.add()
    world.set_now("2027-03-01T12:00")
    assert "was due at 2027-03-01T09:00:00+01:00, and has not run" in world.run("doctor", "--json").stdout


@pytest.mark.helpers("swift")
def test_a_rule_follows_its_calendars_through_full_syncs(rules, world):
    other = world.store.add_calendar("Work", account="Google")
    world.store.put(
        world.event(world.work, "Mine", "2027-03-01T10:00", external_id="invitation"),
        world.event(other, "Theirs", "2027-03-01T12:00", external_id="invitation"),
        world.reminder(world.tasks, "Bins", "2027-02-01"),
    )
    rules.add(name="Day", calendars="iCloud/Work", lists="Tasks")
    for title in ("Chores", "Jobs"):
        world.store.resync()
        sightings = rules.runtime.database.query("SELECT * FROM sightings")
        assert rules.client.data("preview_automation", id="Day")["count"] == 2
        assert rules.runtime.database.query("SELECT * FROM sightings") == sightings
        assert [each["title"] for each in rules.run("Day")["found"]] == ["Mine", "Bins (overdue)"]
        world.store.rename_calendar(world.tasks, title)
        assert rules.run("Day")["matches"] == 2
    (listed,) = rules.client.data("list_automations")
    assert (listed["calendars"], listed["lists"], "problem" in listed) == (["iCloud/Work"], ["Jobs"], False)

    world.configure('hidden_calendars = ["Jobs"]')
    world.store.resync()
    assert rules.run("Day")["status"] == "failed"


@pytest.mark.helpers("swift")
def test_a_full_sync_stages_nothing_twice(rules, world):
    action = rules.staged(rules.done("Old"))
    world.store.resync()
    again = rules.run("Tidy")
    assert (again["matches"], again["new"], [each["id"] for each in rules.pending()]) == (1, 0, [action])


@pytest.mark.parametrize("heir", ["was there before", "has another name", "has few of its items"])
def test_a_list_that_took_over_its_items_is_not_the_rules_list(rules, world, heir):
    def new_list():
        return world.store.add_calendar("Keep", holds=("reminder",))

    items = [rules.done(f"R{n}", external_id=f"r{n}") for n in range(3)]
    world.store.put(*items)
    keep = new_list() if heir == "was there before" else None
    rules.add("completed_reminders", name="Tidy", lists="Tasks", action="delete")
    keep = keep or new_list()
    world.store.put(*(replace(each, calendar_id=keep) for each in items[: 1 if "few" in heir else 3]))
    world.store.remove_calendar(world.tasks)
    if heir != "has another name":
        world.store.rename_calendar(keep, "Tasks")
    assert (rules.run("Tidy")["status"], rules.pending()) == ("failed", [])


@on_folder
def test_a_long_list_comes_in_pages(rules, monkeypatch):
    made = [rules.add(name=f"Rule {n}")["id"] for n in range(5)]
    monkeypatch.setattr(paging, "DATA_BYTES", 600)

    def page(after=None):
        cursor = {"cursor": after["pagination"]["next_cursor"]} if after else {}
        return run_tool(rules.runtime, "list_automations", cursor).envelope

    pages = [page()]
    while pages[-1]["pagination"]["has_more"]:
        pages.append(page(pages[-1]))
    assert len(pages) > 1 and [row["id"] for each in pages for row in each["data"]] == made
    rules.client.data("delete_automation", id=pages[0]["data"][-1]["id"])
    assert page(pages[0])["error"]["code"] == "cursor_stale"
