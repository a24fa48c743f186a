"""Commands as people type them."""

import json
import re
import shlex

import pytest

from rcc.cli.values import start_and_end
from rcc.wire.records import Person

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
    assert "'lunch' is not a date. If it is part of the title" in rcc("events add Team lunch fri", 2)
    assert "daily, weekdays" in rcc("reminders add Milk --repeat often", 2)
    assert titles(rcc("reminders --json")) == ["Call the bank"]


def test_several_events_wait_for_consent_to_notify_ones_guests(rcc, world):
    people = {"organizer": Person(email="me@example.com", is_me=True), "attendees": (Person(name="Ana"),)}
    world.store.put(
        world.event(world.work, "Gym", "2027-03-02T08:00"),
        world.event(world.work, "Review", "2027-03-02T10:00", **people),
    )
    refused = rcc("events delete Gym Review --on tomorrow", 2)
    assert "--notify-guests" in refused
    assert titles(rcc("events list --json")) == ["Gym", "Review"]
    rcc("events delete Gym Review --on tomorrow --notify-guests")
    assert rcc("events list --json") == []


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


@pytest.mark.parametrize(
    ("typed", "times"),
    [
        ("fri 10:00-11:00", ["fri 10:00", "11:00"]),
        ("'fri 10:00\N{EN DASH}11:00'", ["fri 10:00", "11:00"]),
        ("18 March at 2 pm to 3pm", ["18 March at 2 pm", "3pm"]),
        ("March 18 March 20", ["March 18", "March 20"]),
        ("fri 22:00 sat 06:00", ["fri 22:00", "sat 06:00"]),
        ("22:00 'tomorrow 06:00'", ["22:00", "tomorrow 06:00"]),
        ("today tomorrow", ["today", "tomorrow"]),
        ("Thu 2027-03-18", ["Thu 2027-03-18"]),
        ("3pm tomorrow", ["3pm tomorrow"]),
        ("2027-03-18T10:00-05:00", ["2027-03-18T10:00-05:00"]),
    ],
)
def test_where_a_start_ends_and_an_end_begins(typed, times):
    assert list(start_and_end(shlex.split(typed)).values()) == times


def test_times_and_lengths_as_people_type_them(rcc):
    event = rcc("events add Call fri 10:00-11:30 --alarm 1h --repeat 'every 2 weeks' --json")
    assert (event["start_local"][:16], event["end_local"][11:16]) == ("2027-03-05T10:00", "11:30")
    assert (event["alarms"], event["recurrence"]) == ([60], "FREQ=WEEKLY;INTERVAL=2")
    assert "'22:00 to tomorrow 06:00' or" in rcc("events add Shift 22:00 tomorrow 06:00", 2)
    assert rcc("reminders add Check the oven --due in 20 minutes --json")["due"][:16] == "2027-03-01T08:20"
    assert rcc("reminders add --due Thu 18 Mar at 3 pm Tax --json")["due"][:16] == "2027-03-18T15:00"
    assert titles(rcc("reminders --due this week --json")) == ["Check the oven"]
    assert titles(rcc("reminders --due 18 March --json")) == ["Tax"]
    assert rcc("events list weekend") == "No events from Sat 6 Mar to Sun 7 Mar.\n"
    assert "Sat 6 Mar  09:00\N{EN DASH}17:00" in rcc("free sat --minutes 2h")


def test_a_title_needs_its_day_only_if_it_could_mean_another_event(rcc, world):
    events = [("Hair cut", "03-20"), ("Dentist", "02-01"), ("Dentist", "04-01"), ("Exam", "02-02")]
    world.store.put(*(world.event(world.work, title, f"2027-{day}T10:00") for title, day in events))
    assert rcc("events edit hair cut --start fri --json")["start_local"][:16] == "2027-03-05T10:00"
    assert re.search(r"2 events are titled.*\n.*Thu 1 Apr.*\n.*Mon 1 Feb", rcc("events delete Dentist", 4))
    assert re.search(r"Did you mean:\n.*Exam", rcc("events delete Exam", 3))
    assert re.search(r"Did you mean:\n.*Hair cut", rcc("events delete Hair", 3))
    assert rcc("events show Dentist --on 1 April --json")["start_local"][:10] == "2027-04-01"
    assert len(rcc("events list this_year --json")) == 4


def test_a_title_alone_names_a_whole_series_and_never_a_part(rcc, world):
    world.store.put(world.event(world.work, "Gym", "2027-01-05T18:00", rule="FREQ=WEEKLY"))
    assert rcc("events show Gym --json")["start_local"][:16] == "2027-03-02T18:00"
    for scope in ("", "--scope this_occurrence", "--scope this_and_future"):
        assert "This event repeats" in rcc(f"events delete Gym {scope}", 2)
    rcc("events edit Gym --start 19:00 --scope all")
    assert rcc("events show Gym --on 2027-01-05 --json")["start_local"][11:16] == "19:00"


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("tomorrow", "Did you mean 'agenda tomorrow'?"),
        ("add Milk", "Did you mean 'events add' or 'reminders add'?"),
        ("done Milk", "Did you mean 'reminders complete'?"),
        ("agenda next friday", "WINDOW: 'next friday' can mean"),
        ("agenda --from 'next friday'", "--from: 'next friday' can mean"),
        ("free --hours 9-12", "--hours: '9-12' is not a span of hours such as 09:00-17:00.\n"),
    ],
)
def test_a_near_miss_says_what_to_type(rcc, line, said):
    assert said in rcc(line, status=2)


def test_a_search_that_finds_nothing_says_how_to_look_further_back(world, rcc):
    world.store.put(world.event(world.work, "Passport office", "2024-05-02T10:00"))
    assert "To look further back, add --order latest." in rcc("search passport")
    assert "Passport office" in rcc("search passport --order latest")
