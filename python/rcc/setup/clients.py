"""Registering with Claude Desktop, Claude Code and launchd, and leaving them again."""

import os
from collections.abc import Iterator
from contextlib import suppress

from rcc.errors import RccError
from rcc.macos import claude_code, claude_desktop, launchd
from rcc.macos.claude_config import Entry, entry_in
from rcc.macos.programs import on_mac
from rcc.settings import Settings
from rcc.setup import registration
from rcc.setup.findings import Finding, Person
from rcc.setup.registration import AGENT, CODE, DESKTOP, made_by_setup, server_entry
from rcc.state.database import open_private

_NOT_OURS = "Its entry was not made by this rcc's setup, so it stays."


def register_desktop(settings: Settings, person: Person) -> Iterator[Finding]:
    present = entry_in(claude_desktop.config_path())
    wanted = server_entry(settings, present)
    if wanted == present:
        yield Finding(DESKTOP, "ok", "Already registered.")
    else:
        yield _edit_desktop(wanted, person, "Registered in")


def unregister_desktop(settings: Settings, person: Person) -> Iterator[Finding]:
    if present := entry_in(claude_desktop.config_path()):
        ours = made_by_setup(settings, present["env"])
        yield _edit_desktop(None, person, "Removed from") if ours else Finding(DESKTOP, "ok", _NOT_OURS)


def _edit_desktop(entry: Entry | None, person: Person, verb: str) -> Finding:
    """Desktop reads its config only at launch, and can write over an edit made while it runs."""
    running: bool | None = None
    if on_mac():
        with suppress(RccError):
            running = claude_desktop.is_running()
    question = "Claude Desktop has to restart for this. Quit it and open it again now?"
    has_quit = running and person.present and person.confirm(question) and claude_desktop.quit_and_wait()
    try:
        backup = claude_desktop.save_entry(entry)
    finally:
        if has_quit:
            claude_desktop.reopen()
    done = f"{verb} {claude_desktop.config_path()}" + (f" (backup: {backup.name})" if backup else "")
    if running and not has_quit:
        fix = "Quit Claude Desktop, run this command again, and then open it."
        return Finding(DESKTOP, "fail", f"{done}, but Desktop is running and may undo that.", fix)
    return Finding(DESKTOP, "ok", f"{done}." + (" Restart it if it is open." if running is None else ""))


def register_code(settings: Settings) -> Iterator[Finding]:
    claude = claude_code.find_claude()
    if claude is None or served_by_plugin():
        yield needs_no_entry(claude)
        return
    present = entry_in(claude_code.config_path())
    wanted = server_entry(settings, present)
    if wanted != present:
        claude_code.save_entry(claude, wanted)
    yield Finding(CODE, "ok", "Already registered." if wanted == present else "Registered for all projects.")


def served_by_plugin() -> bool:
    return entry_in(claude_code.config_path()) is None and claude_code.has_plugin()


def needs_no_entry(claude: str | None) -> Finding:
    absent = "Not installed. If you install it, run `rcc setup`."
    return Finding(CODE, "ok", "Uses rcc's plugin." if claude else absent)


def unregister_code(settings: Settings) -> Iterator[Finding]:
    path = claude_code.config_path()
    if not (present := entry_in(path)):
        return
    if not made_by_setup(settings, present["env"]):
        yield Finding(CODE, "ok", _NOT_OURS)
    elif claude := claude_code.find_claude():
        claude_code.save_entry(claude, None)
        yield Finding(CODE, "ok", "Removed.")
    else:
        fix = "Put `claude` on PATH, and run this command again."
        yield Finding(CODE, "warn", f"rcc is still in {path}, which only Claude Code should edit.", fix)


def load_agent(settings: Settings) -> Iterator[Finding]:
    if "automations" not in settings.config().toolsets:
        yield from unload_agent(settings)
    elif not on_mac():
        yield schedule_hint(settings)
    else:
        wanted = registration.agent_definition(settings)
        os.close(open_private(registration.agent_log(settings)))  # launchd makes no folders
        if launchd.saved_definition() == wanted and launchd.loaded_job():
            yield Finding(AGENT, "ok", "Already loaded.")
        else:
            launchd.load(wanted)
            yield Finding(AGENT, "ok", "Loaded: rules are checked every 15 minutes, and on waking.")


def schedule_hint(settings: Settings) -> Finding:
    line = registration.cron_line(settings)
    return Finding("schedule", "unknown", f"There is no launchd here. To run rules, add to crontab: {line}")


def unload_agent(settings: Settings) -> Iterator[Finding]:
    if not on_mac():
        return
    saved = launchd.saved_definition()
    if saved and not made_by_setup(settings, saved.get("EnvironmentVariables", {})):
        yield Finding(AGENT, "ok", _NOT_OURS)
    elif launchd.plist_path().exists() or launchd.loaded_job():
        launchd.unload()
        yield Finding(AGENT, "ok", "Removed.")
