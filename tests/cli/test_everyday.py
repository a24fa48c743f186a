"""Commands as people type them."""

import json
import re
import shlex

import pytest

pytestmark = pytest.mark.helpers("folder")


@pytest.fixture
def rcc(world):
    world.add_defaults()

    def run(line, status=0):
        result = world.run(*shlex.split(line))
        assert result.returncode == status, result.stdout + result.stderr
        if "--json" in line:
            return json.loads(result.stdout).get("data")
        return result.stderr if status else result.stdout

    return run


def titles(rows):
    return sorted(each["title"] for each in rows)


def test_with_no_command_it_shows_today(rcc, world):
    world.store.put(world.event(world.work, "Review", "2027-03-01T10:00"))
    assert "Review" in rcc("")
    assert rcc("today --json") == rcc("agenda --json") == rcc("agenda mon --json")
    assert rcc("agenda next week --json")["days"][0]["date"] == "2027-03-08"


@pytest.mark.parametrize("line", ["-h", "events edit -h", "help events add", "call -h", "setup --help"])
def test_help_is_plain_and_fits(rcc, monkeypatch, line):
    monkeypatch.setenv("COLUMNS", "80")
    text = rcc(line)
    assert text.startswith("Usage: rcc ")
    assert not re.search(r"<\w+>|\{[A-Z]+\}|\[\[", text)
    assert max(map(len, text.splitlines())) <= 80


def test_words_need_no_quotes_where_they_have_one_meaning(rcc):
    added = rcc("reminders add Call the bank --due tomorrow 9:30 --repeat weekdays --json")
    assert (added["title"], added["due"][:16]) == ("Call the bank", "2027-03-02T09:30")
    assert added["recurrence"] == "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"
    event = rcc("events add Lunch fri 12:30 2 pm --json")
    assert (event["start_local"][:16], event["end_local"][11:16]) == ("2027-03-05T12:30", "14:00")
    assert rcc("events edit Lunch --on fri --shift -30m --json")["start_local"][11:16] == "12:00"
    assert rcc("events edit Lunch --on fri --start thu --all-day --json")["start_date"] == "2027-03-04"
    assert "where 'pints' belongs" in rcc("reminders add Milk --notes two pints", 2)
    assert "START: 'lunch' is not a date" in rcc("events add Team lunch fri", 2)
    assert "daily, weekdays" in rcc("reminders add Milk --repeat often", 2)
    assert titles(rcc("reminders --json")) == ["Call the bank"]


def test_several_items_are_one_change_or_none(rcc, world):
    world.store.put(*(world.reminder(world.tasks, each) for each in ("Eggs", "Bread", "Oat milk")))
    refused = rcc("reminders complete Eggs milk", 3)
    assert re.search(r"Did you mean:\n  \w+  Oat milk  Tasks\nrcc: Nothing was changed.\n$", refused)
    assert rcc("reminders complete Eggs Bread --idempotency-key k").count("✓") == 2
    assert rcc("reminders complete Eggs Bread --idempotency-key k").startswith("Nothing was changed")
    assert titles(rcc("reminders --json")) == ["Oat milk"]
    rcc("undo")
    rcc("reminders edit Eggs Bread --due fri")
    assert [each.get("due") for each in rcc("reminders --json")] == ["2027-03-05", "2027-03-05", None]


def test_an_unquoted_title_is_not_taken_for_several(rcc, world):
    world.store.put(*(world.reminder(world.tasks, each) for each in ("Call", "Call Sam", "Pay", "Pay Call")))
    assert "Use quotes or ids" in rcc("reminders delete Pay Call", 4)
    rcc("reminders delete Call Sam")
    assert titles(rcc("reminders --json")) == ["Call", "Pay", "Pay Call"]


def test_deleting_a_series_says_so(rcc, world):
    world.store.put(
        world.event(world.work, "Sync", "2027-03-01T10:00", rule="FREQ=WEEKLY"),
        *(world.event(world.work, each, "2027-03-02T10:00") for each in "AB"),
    )
    shown = rcc("events delete Sync --on 2027-03-08 --scope all")
    assert shown.startswith("Deleted the whole series\n")
    assert ("every week" in shown, "Mar" in shown) == (True, False)
    assert rcc("events delete A B --on tomorrow").count("●") == 2
    rcc("undo")
    assert titles(rcc("events --json")) == ["A", "B"]


def test_search_finds_both_kinds_and_shows_a_series_once(rcc, world):
    world.store.put(
        world.event(world.work, "Dentist visit", "2027-01-04T10:00", rule="FREQ=MONTHLY"),
        world.reminder(world.tasks, "Pay the dentist"),
    )
    assert re.fullmatch(
        r"Events\n.* Thu 4 Mar .*\n\nReminders\n.* Pay the dentist .*\n", rcc("search dentist")
    )
    assert titles(rcc("search pay dentist --json")["reminders"]) == ["Pay the dentist"]
    world.configure('toolsets = ["reminders"]')
    assert rcc("search dentist").startswith("Reminders\n")


def test_calendars_and_lists(rcc, world):
    world.store.add_calendar("Holidays", writable=False)
    assert re.search(r"Holidays .*read-only\n.*Work .*default", rcc("calendars"))
    rcc("lists add Weekly shop")
    rcc("reminders add Eggs -l 'Weekly shop'")
    rcc("reminders add Taxes -l Tasks")
    assert titles(rcc("reminders list Weekly shop --json")) == ["Eggs"]
    assert re.search(r"Weekly shop .* 1 open", rcc("lists"))
    assert "To go ahead, add --delete-items." in rcc("lists delete Weekly shop", 2)


def test_a_rule_from_options(rcc):
    assert "--at" in rcc("automations add Late --trigger overdue_reminders", 2)
    rcc("automations add Late --trigger overdue_reminders --at 08:00 --days weekdays")
    assert "mon-fri at 07:30" in rcc("automations edit Late --at 07:30")
    assert "give --trigger" in rcc("automations add Other --at 08:00", 2)
