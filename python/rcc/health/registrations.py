"""Checks that Claude and launchd would start this rcc."""

import os
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from rcc.macos.notifications import IF_NONE_APPEARS
from rcc.macos.osascript import find_osascript
from rcc.settings import Settings
from rcc.setup import claude_code, claude_desktop, launchd, package, registration
from rcc.setup.claude_config import entry_in
from rcc.setup.clients import code_needs_no_entry, schedule_hint
from rcc.setup.findings import Finding
from rcc.setup.programs import failure_reason, on_mac, run
from rcc.setup.registration import AGENT, CODE, DESKTOP

_BARE_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"
_GUARDED_FOLDERS = ("Desktop", "Documents", "Downloads")


def check_desktop(settings: Settings) -> Iterator[Finding]:
    path = claude_desktop.config_path()
    if claude_desktop.has_byte_order_mark():
        detail = f"{path} starts with a byte-order mark, so Desktop cannot read it."
        yield Finding(DESKTOP, "fail", detail, "Run `rcc setup`.")
    else:
        yield _client_finding(settings, DESKTOP, path)


def check_code(settings: Settings) -> Iterator[Finding]:
    yield code_needs_no_entry() or _client_finding(settings, CODE, claude_code.config_path())


def _client_finding(settings: Settings, name: str, path: Path) -> Finding:
    """Check a client's entry. A missing one only warns, since the user may use just the other client."""
    entry = entry_in(path)
    if entry is None:
        return Finding(name, "warn", f"rcc is not in {path}.", "Run `rcc setup`.")
    command = str(entry.get("command"))
    current = package.runs_from_a_cache() or entry == registration.server_entry(settings, entry)
    return _fault(settings, name, command, entry["env"], current) or Finding(name, "ok", f"Runs {command}.")


def _fault(
    settings: Settings, name: str, command: str, variables: Mapping[str, Any], current: bool
) -> Finding | None:
    """Return what is wrong with a registered command, if anything. `current`: setup would not change it."""
    differing = registration.differing_variables(settings, variables)
    fix = f"Run `{registration.command_with(differing, 'setup')}`."
    if not Path(command).is_absolute() and name != CODE:
        return Finding(name, "fail", f"It runs {command}, but has no shell's PATH to find it by.", fix)
    if Path(command).is_absolute() and not os.access(command, os.X_OK):
        return Finding(name, "fail", f"It runs {command}, which is gone.", fix)
    if differing:
        doctor = registration.command_with(differing, "doctor")
        detail = f"It runs rcc with {' and '.join(differing)} set, and this shell does not."
        return Finding(name, "warn", detail, f"To check what it sees, run `{doctor}`.")
    if not current:
        return Finding(name, "warn", f"It runs {command}, but differs from what `rcc setup` registers.", fix)
    return None


def check_agent(settings: Settings) -> Iterator[Finding]:
    if not on_mac():
        yield schedule_hint(settings)
        return
    saved, last_exit = launchd.saved_definition(), launchd.last_exit_status()
    if not saved or last_exit is None:
        yield Finding(AGENT, "fail", "It is not loaded, so no rule runs.", "Run `rcc setup`.")
        return
    command = str((saved.get("ProgramArguments") or [""])[0])
    current = package.runs_from_a_cache() or saved == registration.agent_definition(settings)
    if fault := _fault(settings, AGENT, command, saved.get("EnvironmentVariables", {}), current):
        yield fault
    elif last_exit:
        yield Finding(AGENT, "warn", f"Its last run exited with {last_exit}.", _agent_fix(settings))
    else:
        yield Finding(AGENT, "ok", "Loaded.")


def _agent_fix(settings: Settings) -> str:
    for name in _GUARDED_FOLDERS:
        if any(path.is_relative_to(Path.home() / name) for path in (package.PACKAGE, settings.home)):
            return f"macOS keeps background jobs out of ~/{name}. Put rcc elsewhere, and run `rcc setup`."
    log = registration.agent_log(settings)
    return f"See why: `tail {shlex.quote(str(log))}`." if log.exists() else "Run `rcc setup`."


def check_notifications() -> Iterator[Finding]:
    if on_mac() and find_osascript():
        detail = "macOS does not say whether they are muted. `rcc doctor --notify` sends one."
        yield Finding("notifications", "unknown", detail, IF_NONE_APPEARS)
    elif on_mac():
        yield Finding("notifications", "warn", "There is no osascript on PATH.", "Add /usr/bin to PATH.")


def try_registered_command(settings: Settings) -> Iterator[Finding]:
    """Start rcc as Claude and launchd do: by its registered path, with none of this shell's settings."""
    inherited = {name: value for name, value in settings.environ.items() if not name.startswith("RCC_")}
    entry = entry_in(claude_desktop.config_path()) or registration.server_entry(settings, None)
    environ = inherited | {"PATH": _BARE_PATH} | {name: str(value) for name, value in entry["env"].items()}
    # With no input the server loads in full and exits. A call alone would not load MCP.
    finished = run(entry["command"], "serve", seconds=60, environ=environ)
    if not finished.returncode:
        finished = run(entry["command"], "call", "get_system_status", seconds=60, environ=environ)
    try:
        report = msgspec.json.decode(finished.stdout)["data"]
    except (msgspec.DecodeError, KeyError):
        detail = f"{entry['command']} does not start: {failure_reason(finished)}."
        fix = "Correct what it names, or else install rcc again and run `rcc setup`."
        yield Finding("start-up", "fail", detail, fix)
        return
    for check in report["checks"]:
        if check["status"] == "fail":
            yield Finding(**check | {"name": f"{check['name']}, without this shell's settings"})
    if report["ok"]:
        yield Finding("start-up", "ok", f"{entry['command']} starts and reads without this shell's settings.")
