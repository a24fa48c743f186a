"""Setup as a real process, on what does not need a Mac."""

import json
import re
import sys
import tomllib
from pathlib import Path

import pytest

from rcc import NAME
from rcc.atomic import scratch_beside
from rcc.errors import RccError
from rcc.settings import Settings
from rcc.setup import claude_desktop, package, uninstall
from rcc.setup.toolsets import switch_toolsets

pytestmark = pytest.mark.usefixtures("without_claude_code")
off_mac = pytest.mark.skipif(sys.platform == "darwin", reason="it would load a real LaunchAgent")


def registered():
    return json.loads(claude_desktop.config_path().read_text())["mcpServers"][NAME]


@off_mac
@pytest.mark.helpers("folder")
def test_what_is_registered_serves_the_same_folder(world, monkeypatch):
    world.store.put(world.reminder(world.tasks, "Milk"))
    assert world.run("setup").returncode == 0
    verified = world.run("setup", "--verify")
    assert (verified.returncode, "start-up" in verified.stdout) == (0, True), verified.stdout
    entry = registered()
    assert sorted(entry["env"]) == ["RCC_CALENDARS", "RCC_HOME"]
    for name, value in entry["env"].items():
        monkeypatch.setenv(name, value)
    client = world.connect(process=True, command=[entry["command"]])
    assert [row["title"] for row in client.data("list_reminders")] == ["Milk"]


@off_mac
@pytest.mark.helpers("folder")
@pytest.mark.parametrize("variable", ["RCC_CALENDARS", "RCC_HOME"])
def test_a_shell_that_lacks_a_variable_does_not_move_claude_elsewhere(world, monkeypatch, variable):
    world.run("setup")
    before = registered()
    monkeypatch.delenv(variable)
    refused = world.run("setup", "--enable", "notes")
    assert (refused.returncode, registered()) == (5, before)
    assert f"{variable}={before['env'][variable]} rcc setup" in refused.stderr
    monkeypatch.setenv(variable, "")
    assert world.run("setup").returncode == 0
    assert registered() != before


@off_mac
@pytest.mark.helpers("folder")
def test_a_purge_leaves_calendars_and_the_users_files_and_no_more(world, monkeypatch):
    monkeypatch.delenv("RCC_CALENDARS")
    theirs = [
        world.home / name for name in ("bin/script", "cache/pip/x", "uv.lock", "logs/mine.log", "notes.txt")
    ]
    for path in theirs:
        path.parent.mkdir(exist_ok=True, parents=True)
        path.touch()
    event = '{"title": "Tea", "start": "tomorrow"}'
    rule = '{"name": "r", "every_minutes": 15, "trigger": "agenda", "action": "flag"}'
    for command in (
        ["setup", "--dev"],
        ["selftest"],
        ["call", "create_event", event],
        ["call", "create_automation", rule],
        ["automations", "run"],
    ):
        done = world.run(*command)
        assert done.returncode == 0, done.stdout + done.stderr
    for folder in (world.home, world.home / "logs", world.home / "bin"):
        scratch_beside(folder / "cut short").touch()
    calendars = [path for path in (world.home / "calendars").rglob("*") if path.is_file()]
    assert any(path.suffix == ".ics" for path in calendars)
    removal = world.run("setup", "--uninstall", "--purge-state", "--remove-binary")
    assert (removal.returncode, "helper: None was installed." in removal.stdout) == (0, True)
    assert {path for path in world.home.rglob("*") if path.is_file()} == {*theirs, *calendars}


def test_a_purge_knows_every_lock_that_the_source_names():
    source = "".join(
        path.read_text() for path in package.PACKAGE.rglob("*.py") if path.name != "uninstall.py"
    )
    names = re.findall(r'"([\w-]+)\.lock"', source) + re.findall(r'only_one\([\w.]+, "([\w-]+)"', source)
    assert {f"{name}.lock" for name in names} == {name for name in uninstall._STATE if name.endswith(".lock")}


@off_mac
@pytest.mark.helpers("folder")
def test_verify_starts_the_server_with_the_variables_that_the_user_added(world):
    assert world.add_defaults() and world.run("setup").returncode == 0
    (world.directory / "mcp.py").write_text("raise ImportError('half an upgrade')")
    entry = registered()
    entry["env"]["PYTHONPATH"] = str(world.directory)
    claude_desktop.save_entry(entry)
    verified = world.run("setup", "--verify")
    assert (verified.returncode, "half an upgrade" in verified.stdout) == (1, True)


@pytest.mark.helpers("folder")
@pytest.mark.parametrize(
    "flags",
    [
        "--purge-state",
        "--uninstall --keep-state --purge-state",
        "--uninstall --dev",
        "--verify --enable notes",
        "--enable note",
        "--enable notes --disable notes",
    ],
)
def test_a_mistaken_command_changes_nothing(world, flags):
    before = (world.home / "config.toml").read_bytes()
    refused = world.run("setup", *flags.split(), "--json")
    assert (refused.returncode, json.loads(refused.stdout)["error"]["code"]) == (2, "invalid_argument")
    assert (world.home / "config.toml").read_bytes() == before
    assert not claude_desktop.config_path().exists()


CONFIGS = {
    "a list": '# mine\ntoolsets = [\n  "Calendar", # work\n  "reminders",\n]\n'
    '\n[messages]\nregion = "DE" # home\n',
    "no key": '# mine\n[messages]\nregion = "DE" # home\n',
    "one name": '# mine\ntoolsets = "calendar"\n[messages]\nregion = "DE" # home',
}


@pytest.mark.parametrize("encode", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
@pytest.mark.parametrize("shape", CONFIGS)
def test_switching_toolsets_keeps_comments_and_other_keys(tmp_path, shape, encode):
    settings = Settings({"RCC_HOME": str(tmp_path)})
    settings.config_path.write_bytes(encode(CONFIGS[shape]))
    switch_toolsets(settings, ["Notes, messages", "notes"], ["reminders", "automations"])
    text = settings.config_path.read_text()
    assert settings.config().toolsets == ("calendar", "notes", "messages")
    assert tomllib.loads(text)["messages"] == {"region": "DE"}
    assert text.count("#") == CONFIGS[shape].count("#")


def test_a_homebrew_path_loses_its_version():
    keg = Path("/opt/homebrew/Cellar/reminder-calendar-control/0.1.0_1/libexec/bin/rcc")
    assert package.unversioned(keg) == Path("/opt/homebrew/opt/reminder-calendar-control/libexec/bin/rcc")


def test_a_copy_in_a_cache_is_not_registered(tmp_path, monkeypatch):
    (tmp_path / "CACHEDIR.TAG").touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "archive-v0" / "abc"))
    with pytest.raises(RccError, match="uv tool install"):
        package.launcher()
