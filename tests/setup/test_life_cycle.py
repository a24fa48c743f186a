"""`rcc setup` on a simulated Mac, from nothing to nothing."""

import json
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from rcc import NAME, __version__
from rcc.macos import notifications
from rcc.setup.package import launcher
from rcc.wire.calls import PROTOCOL
from rcc.wire.frames import pack
from tests.support.mac import DEVELOPER_ID

pytestmark = pytest.mark.helpers("swift")

THEIRS = {
    "theme": "dunkel ☾",
    "mcpServers": {"other": {"command": "x", "env": {"KEY": "secret"}}},
    "z": [1.5],
}


def write_desktop_config(mac, data):
    mac.desktop_config.parent.mkdir(parents=True, exist_ok=True)
    mac.desktop_config.write_bytes(data)


def test_a_fresh_mac_works_after_one_command(mac):
    result = mac.succeed("setup")
    assert result.err.count("macOS is asking") == 2
    entry = {"command": str(launcher()), "args": ["serve"], "env": {"RCC_HOME": str(mac.home)}}
    assert mac.entry(mac.desktop_config) == entry
    assert mac.entry(mac.code_config) == {"type": "stdio", **entry}
    assert mac.job["ProgramArguments"] == [entry["command"], "automations", "run"]
    assert mac.job["EnvironmentVariables"] == entry["env"]
    assert [each["Minute"] for each in mac.job["StartCalendarInterval"]] == [0, 15, 30, 45]
    assert Path(mac.job["StandardErrorPath"]).stat().st_mode & 0o777 == 0o600
    assert mac.faults() == {}
    assert [each["title"] for each in json.loads(mac.succeed("call", "list_calendars").out)["data"]] == [
        "Work"
    ]


def test_again_changes_nothing_and_needs_no_terminal(mac):
    mac.succeed("setup")
    before, mac.terminal, mac.desktop_running = mac.files(), False, True
    assert mac.succeed("setup").err == ""
    assert mac.files() == before
    assert {call[0] for call in mac.calls} == {"codesign", "launchctl"}
    assert not mac.ran("--sign") + mac.ran("bootout")


def test_an_upgrade_replaces_the_helper_and_no_registration(mac):
    mac.succeed("setup")
    before = mac.files()
    mac.change_sources()
    mac.store.set_access(event="not_determined", reminder="not_determined")  # as for any ad hoc rebuild
    assert mac.succeed("setup").err.count("macOS is asking") == 2
    changed = {name.rpartition("/")[2] for name, file in mac.files().items() if before.get(name) != file}
    assert changed == {"rcc-helper", "rcc-helper.json"}
    assert mac.faults() == {}


def test_a_helper_on_an_older_protocol_gives_one_instruction(mac):
    mac.succeed("setup")
    mac.protocol, mac.version = PROTOCOL - 1, "0.0.9"
    mac.write_helper(mac.helper)
    hello = mac.user / "hello"
    hello.write_bytes(pack({"id": 1, "changes": 0, "result": {"protocol": PROTOCOL - 1}}))
    mac.helper.write_text(
        re.sub("exec .*", f"exec /bin/cat {shlex.quote(str(hello))}", mac.helper.read_text())
    )
    mac.protocol, mac.version = PROTOCOL, __version__
    assert re.findall("`(.*?)`", mac.rcc("call", "list_events").out) == ["rcc setup"]
    assert {fault["fix"] for fault in mac.faults().values()} == {"Run `rcc setup` in Terminal."}
    mac.succeed("setup")
    assert mac.faults() == {}


def test_denied_access_names_the_pane_and_the_rest_is_still_done(mac):
    mac.store.set_access(reminder="full", prompt="deny")
    result = mac.rcc("setup", "--json")
    assert result.status == 1
    not_ok = {name: check["status"] for name, check in result.checks.items() if check["status"] != "ok"}
    assert not_ok == {"Calendars access": "fail", "notifications": "unknown"}
    assert "Privacy & Security > Calendars" in result.checks["Calendars access"]["fix"]
    assert mac.job
    mac.rcc("setup")
    assert mac.ran("open")[0][1].endswith("?Privacy_Calendars")
    mac.store.set_access(event="full")
    mac.succeed("setup")


def test_with_no_terminal_nothing_prompts_and_it_says_what_is_missing(mac):
    mac.terminal, mac.desktop_running = False, True
    result = mac.rcc("setup", "--json")
    missing = {name: check["fix"] for name, check in result.checks.items() if check["status"] == "fail"}
    assert result.status == 1
    assert list(missing) == ["Calendars access", "Reminders access", "Claude Desktop"]
    assert missing["Calendars access"] == "Run `rcc setup` in Terminal."
    assert mac.desktop_running
    assert "Calendars access" in mac.faults()


def test_no_prompt_appears_while_the_grant_would_go_to_the_terminal(mac):
    mac.responsible = False
    assert mac.rcc("setup").status == 1
    assert "Calendars access" in mac.faults()


def test_without_a_helper_nothing_is_registered(mac):
    mac.developer_tools = False
    assert "xcode-select --install" in mac.rcc("setup").out
    assert (mac.desktop_config.exists(), mac.code_config.exists(), mac.job) == (False, False, None)


def test_only_the_toolsets_in_use_are_asked_for(mac):
    asked = mac.succeed("setup", "--disable", "calendar", "--enable", "messages").err
    assert [pane in asked for pane in ("Calendars", "Reminders", "Contacts")] == [False, True, True]
    mac.succeed("setup", "--disable", "automations")
    assert (mac.job, mac.plist.exists()) == (None, False)


@pytest.mark.parametrize("journey", ["fresh", "bundled upgrade", "uninstall"])
def test_an_interruption_at_any_step_spoils_nothing_and_a_rerun_finishes(mac, journey):
    mac.identities = {DEVELOPER_ID: None}
    mac.store.set_access(event="full", reminder="full")
    write_desktop_config(mac, json.dumps(THEIRS).encode())
    if journey != "fresh":
        mac.succeed("install", "--bundle")
        mac.succeed("setup")
        mac.change_sources()
    start, job = shutil.copytree(mac.user, mac.programs / "start", symlinks=True), mac.job
    command = [
        "setup",
        *(["--uninstall", "--purge-state", "--remove-binary"] if journey == "uninstall" else []),
    ]
    fuse = [0]

    def interruptible(action):
        def act(*arguments, **options):
            fuse[0] -= 1
            if fuse[0] == 0:
                raise KeyboardInterrupt
            return action(*arguments, **options)

        return act

    for module, name in ((subprocess, "Popen"), (os, "replace"), (os, "rename")):
        mac.patch.setattr(module, name, interruptible(getattr(module, name)))
    for step in count(1):
        shutil.rmtree(mac.user)
        shutil.copytree(start, mac.user, symlinks=True)
        mac.job, fuse[0] = job, step
        status = mac.rcc(*command).status
        if fuse[0] > 0:
            break
        assert status != 0
        assert (
            json.loads(mac.desktop_config.read_text())["mcpServers"]["other"] == THEIRS["mcpServers"]["other"]
        )
        if journey == "bundled upgrade" or mac.helper.exists():
            assert mac.signer() == DEVELOPER_ID
        mac.succeed(*command)
        if journey == "uninstall":
            assert (mac.home.exists(), mac.job, mac.entry(mac.code_config)) == (False, None, None)
        else:
            assert mac.faults() == {}
    assert status == 0
    assert step > 5


@pytest.mark.parametrize("encode", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_desktops_config_keeps_all_else_and_is_backed_up(mac, encode):
    original = encode(json.dumps(THEIRS, indent=4, ensure_ascii=False))
    write_desktop_config(mac, original)
    mac.succeed("setup")
    (backup,) = mac.desktop_config.parent.glob("*.bak")
    assert (backup.read_bytes(), backup.stat().st_mode & 0o777) == (original, 0o600)
    assert mac.entry(mac.desktop_config)
    mac.succeed("setup", "--uninstall")
    assert list(json.loads(mac.desktop_config.read_bytes()).items()) == list(THEIRS.items())


def test_a_linked_config_stays_a_link_and_the_users_variables_stay(mac):
    real = mac.user / "dotfiles.json"
    real.write_text(json.dumps({"mcpServers": {NAME: {"command": "/gone", "env": {"TZ": "Asia/Tokyo"}}}}))
    mac.desktop_config.parent.mkdir(parents=True)
    mac.desktop_config.symlink_to(real)
    mac.succeed("setup")
    assert mac.desktop_config.is_symlink()
    assert mac.entry(real)["env"] == {"TZ": "Asia/Tokyo", "RCC_HOME": str(mac.home)}


@pytest.mark.parametrize("data", [b"", b" \r\n", b"\xef\xbb\xbf", b'{"mcpServers": null}'])
def test_an_empty_config_is_as_good_as_none(mac, data):
    write_desktop_config(mac, data)
    mac.succeed("setup")
    assert mac.faults() == {}


def test_a_config_that_cannot_be_written_gets_the_text_to_paste(mac):
    mac.desktop_config.parent.mkdir(parents=True)
    mac.desktop_config.symlink_to(mac.user / "unmounted" / "config.json")
    fix = mac.rcc("setup", "--json").checks["Claude Desktop"]["fix"]
    mac.desktop_config.unlink()
    mac.desktop_config.write_text('{"mcpServers": {' + fix.partition("mcpServers: ")[2] + "}}")
    assert mac.faults() == {}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"mcpServers": {},}', "line 1 column"),
        ("{“mcpServers”: {}}".encode(), "line 1 column 2"),
        (b"[]", "not an object"),
        (b'{"mcpServers": ["a"]}', "mcpServers is not an object"),
        (b'{"mcpServers": {"a": {}}, "mcpServers": {"b": {}}}', "'mcpServers' 2 times"),
        (b'{"a": "\xe9"}', "not UTF-8"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_config_that_does_not_parse_is_left_alone(mac, data, cause):
    write_desktop_config(mac, data)
    mac.desktop_running = True
    result = mac.rcc("setup")
    assert result.status == 1
    assert re.search(f"{re.escape(str(mac.desktop_config))} .*{cause}", result.out)
    assert [path.read_bytes() for path in mac.desktop_config.parent.iterdir()] == [data]
    assert [Path(call[-2]).name for call in mac.ran("osascript")] == ["notification.js"]
    assert mac.job


def test_desktop_is_edited_after_it_has_quit_and_then_reopened(mac):
    mac.desktop_running = True
    assert "Quit it and open it again" in mac.succeed("setup").err
    assert json.loads(mac.desktop_config.read_text())["savedOnQuitting"]
    assert mac.entry(mac.desktop_config)
    assert mac.ran("open", "com.anthropic.claudefordesktop")


@pytest.mark.parametrize("typed", ["n\n", "y\n"])
def test_a_desktop_that_stays_open_is_reported(mac, typed):
    mac.desktop_running, mac.desktop_quits = True, typed == "n\n"
    result = mac.rcc("setup", typed=typed)
    assert (result.status, mac.desktop_running, mac.ran("open")) == (1, True, [])
    assert "Quit Claude Desktop" in result.out


def test_claude_code_gets_no_second_server_beside_the_plugin(mac):
    mac.enable_plugin()
    mac.succeed("setup")
    assert (mac.ran("claude"), mac.faults()) == ([], {})


def test_the_first_setup_sends_a_notification_and_says_what_to_do_if_none_appears(mac):
    check = mac.succeed("setup", "--json").checks["notifications"]
    assert len(mac.ran(str(notifications.SCRIPT))) == 1
    assert "open Script Editor, run `display notification" in check["fix"]
    assert mac.rcc("doctor", "--json").checks["notifications"]["fix"] == check["fix"]
    assert "notifications" not in mac.succeed("setup", "--json").checks


@pytest.mark.parametrize("client", ["Claude Desktop", "Claude Code"])
def test_another_programs_entry_is_replaced_only_if_the_user_agrees(mac, client):
    (theirs := mac.programs / "rcc").touch(0o755)
    config = mac.desktop_config if client == "Claude Desktop" else mac.code_config
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text(
        before := json.dumps({"mcpServers": {NAME: {"command": str(theirs), "args": ["serve"]}}})
    )
    for mac.terminal, typed in ((False, "y\n"), (True, "n\n")):
        check = mac.rcc("setup", "--json", typed=typed).checks[client]
        assert (check["status"], str(theirs) in check["detail"], config.read_text()) == ("fail", True, before)
    assert "Replace that entry?" in mac.succeed("setup").err
    assert mac.entry(config)["command"] == str(launcher())


def test_a_launch_agent_that_is_not_allowed_names_the_pane(mac):
    mac.background_allowed = False
    assert "Login Items" in mac.rcc("setup", "--json").checks["LaunchAgent"]["fix"]


def test_launchd_is_given_the_seconds_that_an_old_job_takes_to_go(mac):
    mac.succeed("setup")
    mac.job_lingers = 5.5
    mac.plist.unlink()
    mac.succeed("setup")
    verbs = [call[1] for call in mac.ran("launchctl") if call[1] != "print"]
    assert (verbs[:3], bool(mac.job)) == (["bootout", "enable", "bootstrap"], True)
    mac.succeed("setup", "--uninstall")
    assert (mac.seconds >= mac.job_gone_at, mac.plist.exists()) == (True, False)


def test_desktop_is_not_quit_from_its_own_terminal(mac, monkeypatch):
    mac.desktop_running = True
    monkeypatch.setenv("__CFBundleIdentifier", "com.anthropic.claudefordesktop")
    assert "in Terminal" in mac.rcc("setup", "--json").checks["Claude Desktop"]["fix"]
    assert (mac.desktop_running, mac.ran("open")) == (True, [])


def drop_the_journal(mac):
    with closing(sqlite3.connect(mac.home / "state.sqlite3")) as state:
        state.execute("DROP TABLE entries")


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("state", lambda mac: (mac.home / "state.sqlite3").write_text("junk" * 99)),
        ("state", drop_the_journal),
        ("calendars", lambda mac: (mac.home / "config.toml").write_text('hidden_calendars = ["Gone"]')),
        ("Calendars access", lambda mac: mac.store.remove_calendar(mac.work)),
    ],
)
def test_setup_does_not_call_a_broken_rcc_ready(mac, name, spoil):
    mac.succeed("setup")
    spoil(mac)
    result = mac.rcc("setup")
    assert (result.status, "Ready" in result.out) == (1, False)
    assert re.search(f"FAIL  {name}: .*\n +Fix: ", result.out)


def test_enabling_a_toolset_says_what_it_still_needs(mac):
    check = mac.succeed("setup", "--enable", "messages", "--json").checks["Messages database"]
    assert (check["status"], "sign in" in check["fix"]) == ("warn", True)


def test_uninstall_keeps_state_and_helper_unless_told(mac):
    mac.succeed("install", "--bundle", "--link", mac.user / "bin")
    mac.succeed("setup", "--enable", "notes")
    mac.succeed("call", "create_reminder", '{"title": "Milk"}')
    mac.succeed("setup", "--uninstall", "--keep-state")
    assert [mac.job, mac.entry(mac.desktop_config), mac.entry(mac.code_config)] == [None] * 3
    assert "notes" in (mac.home / "config.toml").read_text()
    assert mac.helper.exists()
    for _ in range(2):
        mac.succeed("setup", "--uninstall", "--purge-state", "--remove-binary")
    assert [path for path in (mac.home, mac.plist, mac.user / "bin" / "rcc") if os.path.lexists(path)] == []
    mac.succeed("setup")
    assert "Milk" in mac.succeed("call", "list_reminders").out


def test_uninstall_leaves_what_another_setup_or_the_user_made(mac, monkeypatch):
    mac.succeed("setup")
    write_desktop_config(mac, json.dumps({"mcpServers": {NAME: {"command": "/by/hand"}}}).encode())
    before = mac.files()
    monkeypatch.setenv("RCC_HOME", str(mac.user / "elsewhere"))
    checks = mac.succeed("setup", "--uninstall", "--purge-state", "--remove-binary", "--json").checks
    assert mac.files() == before
    assert mac.job
    assert str(mac.desktop_config) in checks["Claude Desktop"]["fix"]
    command = checks["LaunchAgent"]["fix"].split("`")[1]
    assert shlex.split(command) == [f"RCC_HOME={mac.home}", "rcc", "setup", "--uninstall"]


@pytest.mark.parametrize(
    "leave",
    [
        lambda mac: mac.enable_plugin(),
        lambda mac: (mac.programs / "claude").unlink(),
        lambda mac: write_desktop_config(mac, json.dumps({"mcpServers": {NAME: {"command": "x"}}}).encode()),
    ],
    ids=["the plugin", "no claude command", "an entry made by hand"],
)
def test_a_purge_never_unhides_a_calendar_for_what_still_starts_rcc(mac, leave):
    mac.succeed("setup")
    leave(mac)
    config = mac.home / "config.toml"
    config.write_text('hidden_calendars = ["Work"]')
    result = mac.rcc("setup", "--uninstall", "--purge-state", "--json")
    assert (result.status, config.exists()) == (1, True)
    assert [check["fix"] for check in result.checks.values() if check["status"] == "warn"]
    config.write_text('working_hours = "08:00-16:00"')
    mac.succeed("setup", "--uninstall", "--purge-state")
    assert not config.exists()


def test_settings_are_not_purged_while_claude_could_still_start_rcc(mac):
    mac.succeed("setup", "--enable", "notes")
    write_desktop_config(mac, mac.desktop_config.read_bytes() + b"}")
    assert mac.rcc("setup", "--uninstall", "--purge-state").status == 1
    assert (mac.home / "config.toml").exists()
