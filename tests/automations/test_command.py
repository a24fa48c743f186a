"""`rcc automations`, as real processes."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from rcc.automations.files import read_fields
from rcc.errors import RccError
from rcc.tools.automations import CreateAutomationArgs

pytestmark = pytest.mark.helpers("folder")

TOML = 'name = "Räume"\ntrigger = "events_without_location"\nat = "08:30"\ndays = ["mon", "tue"]\n'
RULE = {"name": "Räume", "trigger": "events_without_location", "at": "08:30", "days": ["mon", "tue"]}


def test_from_a_file_to_a_notification_and_the_log(rules, world, osascript, tmp_path):
    title = 'Say "hi" $(date) \\'
    world.store.put(world.event(world.work, title, "2027-03-01T10:00"))
    (tmp_path / "rule.toml").write_text(TOML)
    assert "next Mon 1 Mar 08:30" in rules.cli("add", tmp_path / "rule.toml")
    assert rules.cli("show", "räume", "--json")["data"].items() >= RULE.items()
    assert "days                  mon, tue" in rules.cli("show", "Räume")
    world.set_now("2027-03-01T08:30")
    assert f"Mon 1 Mar 10:00  {title}" in rules.terminal("automations", "run").until()
    assert osascript.state("StandardAdditions")["notifications"] == [
        {"title": "Räume", "body": f"1 event has no location\nToday 10:00 {title}"}
    ]
    rules.client.data("create_event", title="Lunch", start="2027-03-01T12:00")
    rules.cli("disable", "Räume")
    assert "disabled" in rules.cli("list")
    assert "next Tue 2 Mar 08:30" in rules.cli("enable", "Räume")
    id = rules.cli("remove", "Räume", "--json")["data"]["id"]
    log = rules.cli("log")
    assert "1 found · notified" in log and "create event  Lunch" in log
    statuses = [row["status"] for row in rules.cli("log", "--rule", id, "--json")["data"]]
    assert statuses == ["removed", "enabled", "disabled", "done", "created"]


def test_a_failing_rule_fails_the_command_and_stderr_names_no_item(rules, world):
    gone = world.store.add_calendar("Gone")
    world.store.put(world.event(world.work, "Standup", "2027-03-01T10:00"))
    broken = rules.add(name="Broken", calendars="Gone")["id"]
    rules.add(name="Fine")
    world.store.remove_calendar(gone)
    world.set_now("2027-03-01T09:00")
    done = world.run("automations", "run")
    assert done.returncode == 3 and "not_found" in done.stdout and "1 found" in done.stdout
    assert "no longer there" in rules.cli("log")
    assert done.stderr == f"rcc: Failed: {broken}. `rcc automations log` says why.\n"


def test_a_dry_run_and_a_preview_change_nothing(rules, world, osascript):
    def state():
        with closing(sqlite3.connect(world.home / "state.sqlite3")) as connection:
            return [line for line in connection.iterdump() if not line.startswith('INSERT INTO "ids"')]

    world.store.put(rules.done("Old"), world.reminder(world.tasks, "Bins", "2027-02-01"))
    rules.add("completed_reminders", name="Tidy", action="delete", lists="Tasks")
    rules.add("overdue_reminders", every_minutes=15)
    world.set_now("2027-03-01T09:00")
    before = state()
    shown = rules.cli("run", "--dry-run")
    assert "Old" in shown and "Bins" in shown and "skipped" in shown
    assert rules.cli("run", "--dry-run", "--rule", "Tidy", "--json")["data"][0]["new"] == 1
    preview = rules.client.data("preview_automation", id="Tidy")
    assert (preview["would_stage"], preview["next_runs"][0]) == (1, "2027-03-02T09:00:00+01:00")
    assert (state(), osascript.runs) == (before, [])
    rules.cli("run", "--rule", "Tidy")
    assert "To review: rcc automations approve p" in rules.cli("pending")
    assert rules.client.data("list_automations")[0]["next_run"] == "2027-03-01T09:00:00+01:00"


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_an_idle_tick_starts_no_helper_and_loads_no_framework(rules, world, options):
    world.set_now("2200-01-01T00:00")  # so that nothing is due by the real clock
    rules.add()
    world.runtime().database.query("UPDATE rules SET scheduled_at = 0")
    command = [sys.executable, "-X", "importtime", "-m", "rcc", "automations", "run", *options]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "sqlite3" in imported
    assert not imported & {"mcp", "pydantic", "typer", "subprocess", "rcc.helper.supervisor"}
    if options:
        idle, full = json.loads(done.stdout), rules.cli("run", "--dry-run", "--json")
        assert idle | {"as_of": full["as_of"], "dry_run": True} == full
    else:
        assert done.stdout == ""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("rule.toml", "\ufeff\r\n" + TOML.replace("\n", "\r\n\r\n")),
        ("RULE.TOML", TOML.replace('"08:30"', "08:30:00").replace('["mon", "tue"]', '"Monday, TUE"')),
        ("rule.json", "\ufeff" + json.dumps(RULE | {"trigger": "Events_Without_Location", "lists": None})),
        ("rule.txt", "\n" + json.dumps(RULE, ensure_ascii=False)),
    ],
)
def test_a_file_as_people_save_it(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert CreateAutomationArgs.parse(read_fields(tmp_path / name)).given() == RULE


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (TOML.encode("utf-16"), "'utf-8' codec can't decode"),
        (b'{"at": "08:00", "at": "09:00"}', "'at' is given twice"),
        (b'{"name": "A",}', "line 1"),
        (b"", "one rule"),
        (b" " * 100_001, "larger than 100,000 bytes"),
        (b'{"a":' * 15_000, "recursion"),
        ("name = “A”".encode(), "line 1, column 8.*straight quotes"),
        (b'name = "A"\r\nenabled = False\r\n', "line 2, column 11"),
        (b"{\\rtf1\\ansi name}", "line 1 column 2.*not rich text"),
        (b'["line 99"]\n["line 99"]', "Cannot declare .* twice"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, data, cause):
    (tmp_path / "rule").write_bytes(data)
    with pytest.raises(RccError, match=cause):
        read_fields(tmp_path / "rule")


@pytest.mark.helpers("folder")
def test_what_a_tick_prints_for_cron_holds_no_item_text(rules, world):
    world.store.put(world.event(world.work, "Biopsy", "2027-03-01T10:00"))
    rules.add(name="Day")
    world.set_now("2027-03-01T09:00")
    printed = rules.cli("run")
    assert "1 found" in printed and "Biopsy" not in printed
    assert "Biopsy" in rules.cli("log")


@pytest.mark.helpers("folder")
def test_a_broken_config_does_not_silence_a_rule_unseen(rules, world, osascript):
    assert world.work
    rules.add(name="Day")
    world.configure("read_only = maybe")
    for when in ("09:00", "09:15"):
        world.set_now(f"2027-03-01T{when}")
        assert "config.toml" in rules.cli("run", code=2)
        assert len(osascript.state("StandardAdditions")["notifications"]) == 1
    world.configure()
    assert [row["status"] for row in rules.tick("2027-03-01T09:30")] == ["done"]
    world.configure("read_only = maybe")
    world.set_now("2027-03-02T09:00")
    rules.cli("run", code=2)
    assert len(osascript.state("StandardAdditions")["notifications"]) == 2


@pytest.mark.helpers("folder")
def test_rule_names_complete(rules, world, monkeypatch):
    rules.add(name="Rooms"), rules.add(name="R$(x)")
    words = {"_RCC_COMPLETE": "complete_bash", "COMP_WORDS": "rcc automations show R", "COMP_CWORD": "3"}
    for name, value in words.items():
        monkeypatch.setenv(name, value)
    assert world.run().stdout.split() == ["Rooms"]


@pytest.mark.helpers("folder")
def test_an_unknown_rule_points_to_the_listing(rules):
    for command in ("remove", "show", "disable"):
        assert rules.cli(command, "nope", code=3).endswith("'nope'. `rcc automations list` shows them all.\n")
