"""Each fault that the doctor knows is provoked, and the fix that it prints is applied."""

import json
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from rcc import NAME, __version__
from rcc.setup import grants, package
from tests.support.mac import DEVELOPER_ID, sign
from tests.support.world import LAUNCH

on_mac = pytest.mark.helpers("swift")


def edit_entry(config, **changes):
    data = json.loads(config.read_text())
    data["mcpServers"][NAME] |= changes
    config.write_text(json.dumps(data))


def add_byte_order_mark(mac):
    mac.desktop_config.write_text(mac.desktop_config.read_text(), "utf-8-sig")


def lose_the_log(mac):
    shutil.rmtree(mac.home / "logs")
    mac.last_exit = 78


def newer_helper(mac):
    mac.version = "9.0.0"
    mac.succeed("install", "--force")
    mac.version = __version__


def the_fault(mac, name, status):
    faults = mac.faults()
    assert {name: check["status"] for name, check in faults.items()} == {name: status}
    assert mac.rcc("status").status == (status == "fail")
    return faults[name]


def fault(name, status, provoke):
    return pytest.param(name, status, provoke, id=name)


@on_mac
@pytest.mark.parametrize(
    ("name", "status", "provoke"),
    [
        fault("helper", "fail", lambda mac: mac.helper.unlink()),
        fault("helper", "fail", lambda mac: mac.helper.chmod(0o644)),
        fault("helper", "warn", lambda mac: mac.change_sources()),
        fault("helper", "warn", newer_helper),
        fault(
            "Keychain", "warn", lambda mac: mac.identities.update({DEVELOPER_ID: "CSSMERR_TP_CERT_EXPIRED"})
        ),
        fault("Calendars access", "fail", lambda mac: mac.store.set_access(event="not_determined")),
        fault("Reminders access", "fail", lambda mac: mac.store.set_access(reminder="not_determined")),
        fault("Claude Desktop", "warn", lambda mac: mac.desktop_config.unlink()),
        fault("Claude Desktop", "fail", lambda mac: edit_entry(mac.desktop_config, command="/gone/rcc")),
        fault("Claude Desktop", "fail", lambda mac: edit_entry(mac.desktop_config, command="rcc")),
        fault("Claude Desktop", "warn", lambda mac: edit_entry(mac.desktop_config, args=[])),
        fault("Claude Desktop", "fail", add_byte_order_mark),
        fault("Claude Code", "warn", lambda mac: mac.code_config.unlink()),
        fault("Claude Code", "warn", lambda mac: mac.enable_plugin()),
        fault("Claude Code", "fail", lambda mac: edit_entry(mac.code_config, command="/gone/rcc")),
        fault("LaunchAgent", "fail", lambda mac: setattr(mac, "job", None)),
        fault("LaunchAgent", "fail", lambda mac: mac.plist.write_text("<plist><dict")),
        fault("state", "warn", lambda mac: mac.home.chmod(0o755)),
    ],
)
def test_the_command_that_it_prints_clears_the_fault(mac, name, status, provoke):
    mac.identities = {DEVELOPER_ID: None}
    mac.succeed("setup")
    provoke(mac)
    (command,) = re.findall("`(.*?)`", the_fault(mac, name, status)["fix"])
    program, *arguments = shlex.split(command)
    if program == "rcc":
        mac.succeed(*arguments)
    elif program == "claude":
        subprocess.run([str(mac.programs / program), *arguments], check=True, capture_output=True)
    else:
        subprocess.run([f"/bin/{program}", *arguments], check=True)
    assert mac.faults() == {}


def switch(name, broken, sound):
    return lambda mac: setattr(mac, name, broken), lambda mac: setattr(mac, name, sound)


def access(state):
    return lambda mac: mac.store.set_access(event=state), lambda mac: mac.store.set_access(event="full")


def file(path, text):
    return lambda mac: path(mac).write_text(text), lambda mac: path(mac).unlink()


@on_mac
@pytest.mark.parametrize(
    ("name", "status", "advice", "actions"),
    [
        ("Calendars access", "fail", "Privacy & Security > Calendars", access("denied")),
        ("Calendars access", "fail", "give rcc-helper full access", access("write_only")),
        ("Calendars access", "fail", "administrator", access("restricted")),
        (
            "Calendars access",
            "fail",
            "off and on again",
            (lambda mac: mac.store.remove_calendar(mac.work), lambda mac: mac.store.add_calendar("Work")),
        ),
        (
            "Reminders access",
            "fail",
            "again",
            (lambda mac: mac.store.set_faults(reminders_fetch_nil=True), lambda mac: mac.store.set_faults()),
        ),
        ("responsible process", "fail", "rcc install --force", switch("responsible", False, True)),
        ("Keychain", "warn", "security unlock-keychain", switch("keychain_locked", True, False)),
        ("LaunchAgent", "warn", "launchd.log", switch("last_exit", 8, 0)),
        ("state", "fail", "move it aside", file(lambda mac: mac.home / "state.sqlite3", "junk" * 99)),
        (
            "calendars",
            "fail",
            "correct or remove the entry",
            (
                lambda mac: (mac.home / "config.toml").write_text('hidden_calendars = ["Gone"]'),
                lambda mac: (mac.home / "config.toml").write_text("hidden_calendars = []"),
            ),
        ),
        (
            "notifications",
            "warn",
            "PATH",
            (
                lambda mac: (mac.programs / "osascript").unlink(),
                lambda mac: (mac.programs / "osascript").touch(0o755),
            ),
        ),
    ],
)
def test_doing_what_it_says_clears_the_fault(mac, name, status, advice, actions):
    provoke, mend = actions
    mac.identities = {DEVELOPER_ID: None}
    mac.succeed("setup")
    provoke(mac)
    assert advice in the_fault(mac, name, status)["fix"]
    mend(mac)
    assert mac.faults() == {}


@on_mac
@pytest.mark.parametrize(
    ("seal", "saying"),
    [
        ({"hash": "0"}, "does not match"),
        ({"entitled": False}, "entitlement"),
        ({"bound": False}, "Info.plist"),
    ],
)
def test_a_bad_signature_is_mended_by_setup(mac, seal, saying):
    mac.succeed("setup")
    sign(mac.helper, None, **seal)
    faults = mac.faults()
    assert saying in faults["signature"]["detail"]
    assert {fault["fix"] for fault in faults.values()} == {"Run `rcc setup` in Terminal."}
    mac.succeed("setup")
    assert mac.faults() == {}


@on_mac
def test_a_launch_agent_that_cannot_start_gets_a_fix_for_its_cause(mac):
    mac.succeed("setup")
    lose_the_log(mac)
    assert the_fault(mac, "LaunchAgent", "warn")["fix"] == "Run `rcc setup`."
    mac.succeed("setup")
    assert (mac.home / "logs" / "launchd.log").exists()
    (mac.user / "Documents").mkdir()
    mac.patch.setattr(package, "PACKAGE", package.PACKAGE.rename(mac.user / "Documents" / "rcc"))
    assert "out of ~/Documents" in the_fault(mac, "LaunchAgent", "warn")["fix"]


@on_mac
def test_claude_codes_entry_is_checked_where_its_command_is_not_on_path(mac):
    mac.succeed("setup")
    (mac.programs / "claude").unlink()
    edit_entry(mac.code_config, command="/gone/rcc")
    the_fault(mac, "Claude Code", "fail")
    assert "Put `claude` on PATH" in mac.rcc("setup").out


@on_mac
def test_from_a_cache_it_judges_the_installed_rcc_and_setup_changes_nothing(mac):
    mac.succeed("setup")
    (mac.programs / "CACHEDIR.TAG").touch()
    mac.patch.setattr(sys, "prefix", str(mac.programs / "archive-v0" / "abc"))
    before = mac.files()
    assert mac.faults() == {}
    assert "uv tool install" in mac.rcc("setup", "--enable", "notes").err
    assert mac.files() == before


@on_mac
def test_a_broken_desktop_config_is_named(mac):
    mac.succeed("setup")
    mac.desktop_config.write_text("{,}")
    assert "line 1 column 2" in the_fault(mac, "Claude Desktop", "fail")["detail"]
    mac.desktop_config.write_text("{}")
    mac.succeed("setup")
    assert mac.faults() == {}


@on_mac
def test_it_suggests_the_bundle_when_no_prompt_appeared(mac, monkeypatch):
    mac.store.set_access(reminder="full", prompt="never")
    with monkeypatch.context() as patch:
        patch.setattr(grants, "PROMPT_SECONDS", 0.3)
        assert "rcc install --bundle" in mac.rcc("setup").out
    assert (
        the_fault(mac, "Calendars access", "fail")["fix"] == "Run `rcc install --bundle`, then `rcc setup`."
    )
    mac.succeed("install", "--bundle")
    mac.store.set_access(prompt="grant")
    mac.succeed("setup")
    assert mac.faults() == {}


@on_mac
def test_before_setup_it_works_and_neither_prompts_nor_changes_anything(mac):
    faults = mac.faults()
    assert list(faults) == ["helper", "Claude Desktop", "Claude Code", "LaunchAgent"]
    assert all("rcc setup" in fault["fix"] for fault in faults.values())
    assert mac.rcc("status").out.startswith(f"rcc {__version__} needs attention.\nFAIL  helper:")
    mac.succeed("install")
    for _ in range(2):
        assert "has not been asked for yet" in mac.faults()["Calendars access"]["detail"]
    assert {call[0] for call in mac.calls} == {"codesign", "launchctl"}
    assert not mac.desktop_config.exists()


@on_mac
def test_it_can_send_a_test_notification(mac):
    mac.succeed("setup")
    mac.succeed("doctor", "--notify")
    assert "Notifications work" in mac.ran("osascript")[0][-1]


@on_mac
def test_a_rule_that_has_not_run_is_reported_until_launchd_runs_it(mac):
    mac.succeed("setup")
    rule = '{"name": "Day", "every_minutes": 15, "trigger": "agenda", "action": "flag"}'
    mac.succeed("call", "create_automation", rule)
    tomorrow = time.time() + 86_400
    mac.patch.setattr(time, "time", lambda: tomorrow)
    assert "rcc setup" in the_fault(mac, "rules", "fail")["fix"]
    mac.succeed(*mac.job["ProgramArguments"][1:])
    assert mac.faults() == {}


@on_mac
def test_an_enabled_toolset_brings_its_own_checks(mac):
    mac.succeed("setup", "--enable", "messages")
    assert the_fault(mac, "Messages database", "fail")["fix"]
    mac.succeed("setup", "--disable", "messages")
    assert mac.faults() == {}


@pytest.mark.skipif("sys.platform == 'darwin'", reason="it would ask the real launchd")
@pytest.mark.usefixtures("without_claude_code")
class TestAsAClient:
    def test_the_tool_and_the_command_agree_and_name_nothing_hidden(self, world):
        world.store.add_calendar("Therapy")
        assert world.work and world.tasks
        world.configure('hidden_calendars = ["Therapy"]\nread_only = true')
        command = world.run("doctor", "--json")
        report = world.connect().data("get_system_status")
        assert (command.returncode, json.loads(command.stdout)["data"]) == (0, report)
        assert "Read from 1 calendar." in command.stdout
        assert "config.toml sets read_only" in command.stdout
        assert "Therapy" not in command.stdout

    @pytest.mark.helpers("folder")
    def test_a_broken_config_is_named_with_its_fix(self, world):
        world.configure("read_onyl = true")
        result = world.run("doctor")
        assert result.returncode == 2
        assert re.search("config.toml.*read_onyl.*Correct the file", result.stderr)

    @pytest.mark.helpers("folder")
    def test_every_toolset_has_its_rows_and_every_failure_a_way_out(self, world):
        world.add_defaults()
        assert world.run("setup", "--enable", "notes,messages,fantastical").returncode == 0
        result = world.run("doctor", "--notify", "--json")
        checks = {each["name"]: each for each in json.loads(result.stdout)["data"]["checks"]}
        assert {"rules", "Reading Notes", "Messages database", "Fantastical"} <= set(checks)
        for app in ("Notes", "Messages", "Fantastical"):
            command = checks[f"Scripting {app}"]["fix"].split("`")[1]
            assert world.run(*command.split()[1:]).returncode == 0
        assert world.run("doctor").returncode == 0

    @pytest.mark.helpers("folder")
    def test_a_newer_state_database_is_named_and_left_as_it_is(self, world):
        world.run("doctor")
        with closing(sqlite3.connect(world.home / "state.sqlite3")) as database:
            database.execute("PRAGMA user_version = 99")
        before = (world.home / "state.sqlite3").read_bytes()
        for command in ("doctor", "setup"):
            result = world.run(command)
            assert (result.returncode, "Upgrade rcc." in result.stdout) == (1, True)
        assert (world.home / "state.sqlite3").read_bytes() == before

    @pytest.mark.helpers("folder")
    @pytest.mark.parametrize("name", [".", "state.sqlite3", "write.lock"])
    def test_what_it_cannot_write_to_is_a_failure(self, world, name):
        # No mode keeps root out until it gives up that power.
        as_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.geteuid() == 0 else []
        if as_user and not shutil.which("setpriv"):
            pytest.skip("root, and setpriv is not installed")

        def status():
            return subprocess.run([*as_user, *LAUNCH, "status"], capture_output=True, text=True)

        assert world.add_defaults() and status().returncode == 0
        (world.home / name).chmod(0o500)
        result = status()
        assert result.returncode == 1
        subprocess.run(shlex.split(re.findall("`(chmod .*)`", result.stdout)[0]), check=True)
        assert status().returncode == 0

    @pytest.mark.helpers("swift")
    @pytest.mark.parametrize("event", ["denied", "full"])
    def test_the_first_status_after_a_grant_sees_it(self, world, event):
        assert world.work and world.tasks
        world.store.set_access(event=event, reminder="denied")
        rcc = world.connect()

        def failed():
            return [each for each in rcc.data("get_system_status")["checks"] if each["status"] == "fail"]

        assert failed()
        world.store.set_access(event="full", reminder="full")
        assert failed() == []

    @pytest.mark.helpers("swift")
    def test_a_write_that_was_cut_short_is_reported_until_the_store_can_settle_it(self, world):
        assert world.work and world.tasks
        world.store.set_faults(seconds_after_save=60)
        with subprocess.Popen([*LAUNCH, "call", "create_reminder", '{"title": "Milk"}']) as writer:
            reader = world.connect()
            while not reader.data("list_reminders"):
                assert writer.poll() is None
            writer.kill()
        world.store.set_faults()

        def writes():
            return next(
                each for each in reader.data("get_system_status")["checks"] if each["name"] == "writes"
            )

        world.store.set_access(reminder="denied")
        assert writes()["status"] == "warn"
        world.store.set_access(reminder="full")
        assert writes()["status"] == "ok"
        assert len(reader.data("list_reminders")) == 1
