"""The state database and `config.toml`."""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from rcc.state import database
from rcc.store.context import Runtime
from rcc.tools.dispatch import run_tool
from tests.support.client import codes
from tests.support.raw import RawServer
from tests.support.samples import march, weekly_sync
from tests.support.world import LAUNCH

pytestmark = pytest.mark.helpers("folder")

SCRIPTS = sorted(database.MIGRATIONS.glob("*.sql"))


def error_of(world, *arguments):
    return json.loads(world.run("call", *arguments).stdout)["error"]


@pytest.mark.parametrize("version", range(1, len(SCRIPTS)))
def test_each_earlier_format_opens_whole(world, tmp_path, monkeypatch, version):
    weekly_sync(world)
    (earlier := tmp_path / "migrations").mkdir()
    for script in SCRIPTS[:version]:
        shutil.copy(script, earlier)
    with monkeypatch.context() as patch:
        patch.setattr(database, "MIGRATIONS", earlier)
        locator = march(world.connect())[2]["locator"]
    assert world.connect().data("delete_event", locator=locator, recurrence_scope="all")["deleted"]
    with closing(sqlite3.connect(world.home / "state.sqlite3")) as state:
        assert state.execute("PRAGMA user_version").fetchone() == (len(SCRIPTS),)


def test_a_newer_format_is_refused_and_left_as_it_is(world):
    weekly_sync(world)
    world.run("call", "list_events")
    path = world.home / "state.sqlite3"
    with closing(sqlite3.connect(path)) as state:
        state.execute("PRAGMA user_version = 999")
    before = path.read_bytes()
    assert "newer rcc" in error_of(world, "list_events")["message"]
    assert path.read_bytes() == before


def test_a_durable_commit_asks_the_drive_to_flush(tmp_path):
    with closing(database.Database(tmp_path)) as state, state.transaction(durable=True):
        settings = [
            state.query(f"PRAGMA {name}") for name in ("synchronous", "fullfsync", "checkpoint_fullfsync")
        ]
    assert settings == [[(2,)], [(1,)], [(1,)]]


def test_a_damaged_database_is_named_and_left_as_it_is(world):
    world.add_defaults()
    (path := world.home / "state.sqlite3").write_bytes(b"not a database" * 100)
    assert "damaged" in error_of(world, "create_reminder", '{"title": "R"}')["message"]
    assert path.read_bytes() == b"not a database" * 100
    path.unlink()
    assert world.connect().data("list_reminders") == []


def test_reads_outlast_a_database_damaged_under_a_running_server(world):
    weekly_sync(world)
    server = RawServer(world)
    rows = server.call("list_events")["data"]
    with closing(sqlite3.connect(world.home / "state.sqlite3")) as state:
        state.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    with (world.home / "state.sqlite3").open("r+b") as file:
        file.write(b"\xff" * 50_000)
    for _ in range(3):
        reply = server.call("list_events", calendars="Work")
        assert (reply["data"], codes(reply)) == (rows, ["ids_not_saved"])
    assert server.call("get_event", locator=rows[0]["locator"])["data"]["title"] == "Sync"
    error = server.call("create_event", title="E", start="today")["error"]
    assert (error["code"], "damaged" in error["message"]) == ("unsupported", True)
    assert server.call("list_events")["data"] == rows


def test_damage_to_any_page_is_named_and_never_shows_what_is_hidden(world):
    weekly_sync(world)
    world.store.put(world.event(world.store.add_calendar("Secret"), "Party", "2027-03-02"))
    world.configure('hidden_calendars = ["Secret"]')
    assert world.run("call", "create_event", '{"title": "E", "start": "today"}').returncode == 0
    whole = (path := world.home / "state.sqlite3").read_bytes()
    calls = [("list_events", {}), ("list_operations", {}), ("list_automations", {})]
    calls += [("create_event", {"title": "F", "start": "today", "allow_duplicate": True}), ("undo", {})]
    refused = 0
    for start in range(0, len(whole), 4096):
        path.write_bytes(whole[:start] + b"\xff" * 4096 + whole[start + 4096 :])
        with Runtime("cli", clock=lambda: world.now) as runtime:
            for tool, arguments in calls:
                outcome = run_tool(runtime, tool, arguments)
                assert outcome.error != "internal" and "Party" not in outcome.text(), (start, outcome)
                refused += "It is damaged" in outcome.text()
    assert refused > 10


@pytest.mark.helpers("folder", "swift")
@pytest.mark.parametrize("used_before", [False, True])
def test_a_read_only_home_allows_reads_and_refuses_writes(world, used_before):
    launch = LAUNCH
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("root ignores modes")
        launch = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", *LAUNCH]

    def call(*arguments):
        done = subprocess.run([*launch, "call", *arguments], capture_output=True, timeout=60)
        assert done.stderr == b""
        return json.loads(done.stdout)

    world.add_defaults()
    if used_before:
        call("create_reminder", '{"title": "R"}')
    weekly_sync(world)
    for path in (*world.home.rglob("*"), world.home):
        path.chmod(0o500)
    world.callback(subprocess.run, ["chmod", "-R", "u+w", world.home])
    reply = call("list_events", '{"calendars": "Work"}')
    assert ([row["title"] for row in reply["data"]], codes(reply)) == (["Sync"], ["ids_not_saved"])
    error = call("create_event", '{"title": "E", "start": "today"}')["error"]
    assert (error["code"], "RCC_HOME" in error["message"]) == ("read_only", True)
    assert call("list_events")["data"] == reply["data"]


def test_many_first_starts_at_once(world, monkeypatch):
    monkeypatch.delenv("RCC_CALENDARS")
    monkeypatch.setenv("RCC_HOME", str(world.directory / "new" / "home"))
    commands = ([*LAUNCH, "call", "create_reminder", json.dumps({"title": f"r{n}"})] for n in range(8))
    started = [subprocess.Popen(command, stdout=subprocess.PIPE) for command in commands]
    replies = [json.loads(each.communicate(timeout=90)[0]) for each in started]
    made = {reply["data"]["id"] for reply in replies}
    assert ({row["id"] for row in world.connect().data("list_reminders")}, len(made)) == (made, 8)


def test_a_locked_database_does_not_stop_reads(world):
    world.add_defaults()
    rcc = world.connect()
    march(rcc)
    weekly_sync(world)
    with closing(sqlite3.connect(world.home / "state.sqlite3", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        row = march(rcc)[0]
    assert rcc.data("delete_event", locator=row["locator"], recurrence_scope="all")["id"] == row["id"]


def test_a_colliding_id_is_lengthened(world, monkeypatch):
    monkeypatch.setattr("rcc.store.ids.ID_LENGTH", 1)
    world.store.put(*(world.reminder(world.tasks, f"r{n}") for n in range(60)))
    rcc = world.connect()
    rows = rcc.everything("list_reminders")
    assert len({row["id"] for row in rows}) == 60
    assert all(rcc.data("get_reminder", id=row["id"])["title"] == row["title"] for row in rows)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (b"readonly = true", "readonly"),
        (b"read_only = 'yes'", "read_only"),
        (b"toolsets = ['mail']", "mail"),
        (b"working_hours = '9 to 5'", "9 to 5"),
        (b"[messages]\nalow = []", "alow"),
        (b"read_only true", "line 1"),
        ("read_only = true".encode("utf-16"), "UTF-8"),
        (b"#" * 1_000_001, "1,000,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_config_stops_everything_and_names_the_cause(world, text, named):
    (world.home / "config.toml").write_bytes(text)
    assert named in error_of(world, "list_events")["message"]
    served = world.run("serve")
    assert (served.returncode, served.stdout, named in served.stderr) == (2, "", True)


def test_a_config_that_is_a_broken_link_is_not_taken_for_none(world):
    (path := world.home / "config.toml").unlink()
    path.symlink_to("unmounted/config.toml")
    assert "Cannot read" in error_of(world, "list_events")["message"]


@pytest.mark.parametrize(("name", "value"), [("RCC_HOME", "~no-such-user/rcc"), ("TZ", "Mars/Olympus")])
def test_a_bad_variable_is_named(world, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    done = world.run("call", "list_events")
    assert (done.returncode, name in done.stdout + done.stderr) == (2, True)


def test_a_config_as_people_save_it(world):
    (world.home / "config.toml").write_bytes(
        b'\xef\xbb\xbf\r\n\r\nread_only = true\r\ntoolsets = "Reminders"\r\n'
    )
    assert error_of(world, "create_reminder")["code"] == "read_only"
    assert "calendar toolset is off" in error_of(world, "list_events")["message"]


def test_the_first_run_has_a_calendar_and_a_list(world, monkeypatch):
    monkeypatch.delenv("RCC_CALENDARS")
    rcc = world.connect()
    assert rcc.data("create_event", title="E", start="today")["calendar"] == "Calendar"
    assert rcc.data("create_reminder", title="R")["list"] == "Reminders"


def test_the_demo_leaves_the_users_own_calendars_alone(world):
    shown = world.run("demo")
    assert shown.returncode == 0, shown.stderr
    before, after = shown.stdout.split("How does today look now?")
    assert "15:00–15:45" in before and "16:00–16:45" in after and "Pay the rent" not in after
    assert [path.name for path in world.home.iterdir()] == ["config.toml"]
    assert list(world.store.path.iterdir()) == []


def test_the_demo_ends_quietly_when_its_reader_leaves(world):
    demo = subprocess.Popen([*LAUNCH, "demo"], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    demo.stdout.close()
    with demo:
        assert demo.stderr.read() == b""


def test_migrations_are_numbered_without_a_gap_or_a_repeat():
    numbers = sorted(int(path.name[:2]) for path in database.MIGRATIONS.glob("*.sql"))
    assert numbers == list(range(1, len(numbers) + 1))
