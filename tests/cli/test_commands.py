"""What a script relies on, and the commands that write."""

import json
import os
import re
import shlex
import subprocess

import pytest

from rcc.cli import app
from tests.folder.client import Collection, component
from tests.support.world import LAUNCH

folder_only = pytest.mark.helpers("folder")


def data(world, *arguments):
    result = world.run(*arguments, "--json")
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    return json.loads(result.stdout)["data"]


def test_each_write_says_how_to_undo_it_and_that_works(world):
    world.store.put(world.event(world.work, "Sync", "2027-03-01T10:00", rule="FREQ=WEEKLY;COUNT=3"))

    def starts():
        return [each["start_local"][5:16] for each in data(world, "events", "list", "this_month")]

    refused = world.run("events", "edit", "Sync", "--on", "2027-03-08", "--start", "2027-03-08T14:00")
    assert (refused.returncode, "--scope" in refused.stderr) == (2, True)
    locator = re.search(r"\S+@\S+", world.run("agenda", "2027-03-08", "--ids").stdout)[0]
    edited = world.run("events", "edit", locator, "--start", "2027-03-08T14:00", "--scope", "this_occurrence")
    assert "Mon 8 Mar 14:00–15:00" in edited.stdout
    assert starts() == ["03-01T10:00", "03-08T14:00", "03-15T10:00"]
    hint = re.search(r"To undo: rcc (undo (\S+))", edited.stdout)
    assert re.search(rf"{hint[2]} .* changed +Sync +command line", world.run("history").stdout)
    assert world.run(*hint[1].split()).stdout.startswith(f"Undid {hint[2]}")
    assert starts() == ["03-01T10:00", "03-08T10:00", "03-15T10:00"]


@folder_only
def test_what_saved_nothing_does_not_say_that_it_did(world):
    assert world.tasks
    preview = world.run("reminders", "add", "Milk", "--dry-run").stdout
    assert (preview.splitlines()[0], "undo" in preview) == ("Would be added (dry run)", False)
    first, again = (world.run("reminders", "add", "Milk") for _ in range(2))
    assert first.stdout.startswith("Added\n")
    assert (again.stdout.splitlines()[0], "undo" in again.stdout) == ("Nothing was changed", False)
    assert "--allow-duplicate" in again.stderr
    assert len(data(world, "reminders", "list")) == 1


@folder_only
@pytest.mark.parametrize(
    ("group", "names"),
    [
        ("events", "add list show edit delete"),
        ("reminders", "add list show edit complete delete"),
        ("lists", "add list edit delete"),
        ("calendars", "add list"),
    ],
)
def test_the_examples_in_help_run(world, monkeypatch, group, names):
    assert world.work
    world.store.put(world.reminder(world.tasks, "Offsite"))
    monkeypatch.setenv("COLUMNS", "200")
    ran = 0
    for name in names.split():
        for example in re.findall(r"^ *rcc (.+)$", world.run(group, name, "--help").stdout, re.MULTILINE):
            result, ran = world.run(*shlex.split(example)), ran + 1
            assert (result.returncode, bool(result.stdout)) == (0, True), (example, result.stderr)
    assert ran > len(names.split())


@folder_only
def test_pages_are_followed_to_the_end(world):
    world.store.put(
        *(
            world.event(world.work, f"Daily {n}", f"2027-03-01T{10 + 2 * n}:00", rule="FREQ=DAILY")
            for n in range(3)
        ),
        *(world.reminder(world.tasks, f"Task {n}") for n in range(230)),
    )
    year = ("--from", "2027-03-01", "--to", "2028-02-27")  # 52 weeks
    listed = json.loads(world.run("events", "list", *year, "--json").stdout)
    assert len({each["locator"] for each in listed["data"]}) == 3 * 364
    assert (listed["pagination"]["has_more"], listed["warnings"]) == (False, [])
    assert world.run("agenda", *year).stdout.count("●") == 3 * 364
    assert len(data(world, "free", *year)["slots"]) == 4 * 5 * 52
    assert len(world.run("reminders", "list").stdout.splitlines()) == 230
    assert len(data(world, "reminders", "list", "--limit", 7)) == 7


@folder_only
def test_an_hourly_series_is_listed_whole(world):
    lines = ("DTSTART:20270301T000000Z", "SUMMARY:H", "RRULE:FREQ=HOURLY;COUNT=5500")
    Collection(world.store.path / "hourly").write(component(*lines))
    listed = json.loads(
        world.run("events", "list", "--from", "2027-02-28", "--to", "2028-01-01", "--json").stdout
    )
    assert (len({each["locator"] for each in listed["data"]}), listed["warnings"]) == (5500, [])


@folder_only
def test_exit_codes_differ_by_kind(world):
    world.store.add_calendar("Holidays", writable=False)
    world.store.put(*(world.reminder(world.tasks, title) for title in ("Twin", "Twin", "One")))
    for status, code, *arguments in [
        (2, "invalid_datetime", "agenda", "2027-02-30"),
        (2, "invalid_argument", "agenda", "2027-03-01", "--to", "tomorrow"),
        (3, "not_found", "events", "list", "-c", "Nowhere"),
        (4, "ambiguous_target", "reminders", "complete", "Twin"),
        (5, "conflict", "reminders", "delete", "One", "--if-match", "00000000"),
        (6, "read_only", "events", "add", "Party", "tomorrow", "-c", "Holidays"),
    ]:
        result = world.run(*arguments, "--json")
        assert (result.returncode, json.loads(result.stdout)["error"]["code"]) == (status, code)
    (world.home / "config.toml").write_text("colour = true")
    result = world.run("agenda")
    assert (result.returncode, result.stdout, "config.toml" in result.stderr) == (2, "", True)


@folder_only
@pytest.mark.parametrize(
    "command", ["agenda", "free", "briefing", "events list", "reminders add Milk", "history", "undo"]
)
def test_no_everyday_command_imports_mcp_or_in_a_pipe_rich(world, command):
    world.store.put(world.event(world.work, "Review", "2027-03-01T10:00"), world.reminder(world.tasks, "Pay"))
    if command == "undo":
        world.run("reminders", "complete", "Pay")
    result = subprocess.run(
        [LAUNCH[0], "-X", "importtime", *LAUNCH[1:], *command.split()], capture_output=True
    )
    imported = set(re.findall(r"\| +(\w+)", result.stderr.decode()))
    assert (result.returncode, "typer" in imported) == (0, True)
    assert not imported & {"mcp", "mcp_types", "rich"}


@folder_only
def test_completion(world):
    world.store.add_calendar("Wor\\$(date)")
    assert world.work

    world.store.put(
        world.reminder(world.tasks, "Call the bank"), world.event(world.work, "Big day", "2027-03-02")
    )

    def offered(line):
        words = {
            "_RCC_COMPLETE": "complete_bash",
            "COMP_WORDS": line.replace(" ", "\n"),
            "COMP_CWORD": str(line.count(" ")),
        }
        return world.run(env=os.environ | words).stdout.splitlines()

    assert offered("rcc agenda next") == ["next_7_days", "next_week", "next_month", "next_weekend"]
    assert offered("rcc events add --calendar W") == ["Work"]
    assert offered("rcc reminders complete C") == ["Call\\ the\\ bank"]
    assert offered("rcc reminders complete 'C") == ["Call the bank"]
    assert offered("rcc events show B") == ["Big\\ day"]
    assert offered("rcc reminders co") == ["complete"]
    operation = world.run("reminders", "add", "Milk").stdout.split()[-1]
    assert offered("rcc undo ") == [operation]


@folder_only
def test_a_reader_that_stops_early_and_a_narrow_encoding_cause_no_traceback(world):
    world.store.put(world.event(world.work, "会議", "2027-03-01T10:00", rule="FREQ=DAILY"))
    command = shlex.join([*LAUNCH, "agenda", "--to", "2031-01-01"]) + " | head -3"
    environ = os.environ | {"PYTHONIOENCODING": "latin-1"}
    result = subprocess.run(command, shell=True, capture_output=True, env=environ)
    assert (len(result.stdout.splitlines()), result.stderr) == (3, b"")


@folder_only
def test_history_has_a_limit_and_tells_what_changed_nothing(world):
    assert world.tasks
    client = world.connect()
    for number in (*range(201), 200):
        client.data("create_reminder", title=f"Task {number}")
    *latest, hint = world.run("history").stdout.splitlines()
    assert (len(latest), "--all" in hint) == (20, True)
    lines = world.run("history", "--all").stdout.splitlines()
    assert len(lines) == 202
    assert [line.split("  ")[-1] for line in lines[:2]] == ["Claude · changed nothing", "Claude"]
    assert "changed nothing" in world.run("automations", "log", "--limit", 1).stdout
    assert len(data(world, "history", "--limit", 3)) == 3


@folder_only
def test_an_unset_shell_variable_selects_nothing(world):
    assert world.tasks
    data(world, "reminders", "add", "Milk")
    for arguments in (
        ["undo", ""],
        ["reminders", "delete", "Milk", "--if-match", ""],
        ["reminders", "add", "Eggs", "--list", ""],
    ):
        result = world.run(*arguments)
        assert (result.returncode, "is empty" in result.stderr) == (2, True)
    assert [each["title"] for each in data(world, "reminders", "list")] == ["Milk"]


@folder_only
def test_a_day_as_the_window(world):
    assert data(world, "agenda", "Thu 2027-03-18")["days"][0]["date"] == "2027-03-18"
    assert "wrong weekday" in world.run("agenda", "Fri 2027-03-18").stderr
    assert "use --from and --to" in world.run("agenda", "2027-03-18T10:00").stderr


def test_ctrl_c_while_a_command_loads_is_no_traceback(monkeypatch):
    def interrupted(name):
        raise KeyboardInterrupt

    monkeypatch.setattr(app, "_import_groups", interrupted)
    monkeypatch.setattr(app.gc, "disable", lambda: None)
    with pytest.raises(SystemExit) as ended:
        app.run(["automations", "list"])
    assert ended.value.code == 130
