"""Registers rcc with Claude Desktop, Claude Code and launchd, and removes it from them."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from rcc import NAME
from rcc.errors import RccError
from rcc.macos.notifications import IF_NONE_APPEARS, notify
from rcc.settings import Settings
from rcc.setup import claude_code, claude_desktop, launchd, registration
from rcc.setup.claude_config import ServerEntry, entry_in
from rcc.setup.findings import Finding, Terminal, failed
from rcc.setup.package import runs_from_a_cache
from rcc.setup.programs import on_mac
from rcc.setup.registration import AGENT, CODE, DESKTOP, made_by_setup, server_entry
from rcc.state.database import open_private

REMOVE_FROM_CODE = f"Run `claude mcp remove --scope user {NAME}`."


def register_desktop(settings: Settings, terminal: Terminal) -> Iterator[Finding]:
    present = entry_in(claude_desktop.config_path())
    wanted = server_entry(settings, present)
    if wanted == present and not claude_desktop.has_byte_order_mark():
        yield Finding(DESKTOP, "ok", "Already registered.")
    else:
        _confirm_replacing(DESKTOP, present, terminal)
        yield _edit_desktop(wanted, terminal, "Registered in")


def _confirm_replacing(client: str, entry: ServerEntry | None, terminal: Terminal) -> None:
    """Raise if the entry under rcc's name is another program's, unless the user agrees to replace it."""
    if entry is None or not registration.runs_a_namesake(entry):
        return
    detail = f"Its entry {NAME} starts {entry['command']}, which is not this rcc."
    if not (terminal.interactive and terminal.confirm(f"{client}: {detail} Replace that entry?")):
        fix = "To replace it, run `rcc setup` in Terminal and agree. To keep both, rename that entry first."
        raise RccError("conflict", f"{detail} It was left as it is.", fix=fix)


def unregister_desktop(settings: Settings, terminal: Terminal) -> Iterator[Finding]:
    if present := entry_in(claude_desktop.config_path()):
        if made_by_setup(settings, present["env"]):
            yield _edit_desktop(None, terminal, "Removed from")
        else:
            yield _foreign_registration(
                DESKTOP, present["env"], f"Delete {NAME} from {claude_desktop.config_path()}."
            )


def _foreign_registration(name: str, variables: Mapping[str, Any], by_hand: str) -> Finding:
    """Report a registration that stays, because setup did not make it for this home."""
    if home := variables.get("RCC_HOME"):
        command = registration.command_with({"RCC_HOME": str(home)}, "setup --uninstall")
        detail = "It runs rcc with another home, so it stays."
        return Finding(name, "unknown", detail, f"To remove it too, run `{command}`.")
    return Finding(name, "warn", "It still starts rcc, by an entry that setup did not make.", by_hand)


def _edit_desktop(entry: ServerEntry | None, terminal: Terminal, verb: str) -> Finding:
    """Save or remove Desktop's entry, offering to quit Desktop first and reopen it after.

    Desktop reads its config only at launch, and can overwrite an edit made while it runs.
    """
    claude_desktop.require_rewritable()
    running: bool | None = None
    if on_mac():
        with suppress(RccError):
            running = claude_desktop.is_running()
    question = "Claude Desktop has to restart for this. Quit it and open it again now?"
    # Quitting the app that this terminal is in would end setup before the edit.
    may_ask = running and terminal.interactive and not claude_desktop.hosts_this_process()
    has_quit = may_ask and terminal.confirm(question) and claude_desktop.quit_and_wait()
    try:
        backup = claude_desktop.save_entry(entry)
    except OSError as error:  # a dotfile manager may keep it read-only
        edit = f"put this in its mcpServers: {json.dumps({NAME: entry})[1:-1]}" if entry else f"delete {NAME}"
        detail = f"Cannot write {claude_desktop.config_path()}: {error.strerror}."
        return Finding(DESKTOP, "fail", detail, f"Make it writable, or {edit}")
    finally:
        if has_quit:
            claude_desktop.reopen()
    done = f"{verb} {claude_desktop.config_path()}" + (f" (backup: {backup.name})" if backup else "")
    if running and not has_quit:
        fix = "Quit Claude Desktop, run this command again in Terminal, and then open Desktop."
        return Finding(DESKTOP, "fail", f"{done}, but Desktop is running and may undo that.", fix)
    return Finding(DESKTOP, "ok", f"{done}." + (" Restart it if it is open." if running is None else ""))


def register_code(settings: Settings, terminal: Terminal) -> Iterator[Finding]:
    if finding := code_needs_no_entry():
        yield finding
        return
    present = entry_in(claude_code.config_path())
    wanted = server_entry(settings, present)
    if wanted == present:
        yield Finding(CODE, "ok", "Already registered.")
    else:
        _confirm_replacing(CODE, present, terminal)
        yield _edit_code(wanted, "Registered for all projects.")


def code_needs_no_entry() -> Finding | None:
    """Return a finding if Claude Code uses the plugin or is not installed, and otherwise None."""
    has_entry = entry_in(claude_code.config_path()) is not None
    if claude_code.has_plugin():
        if has_entry:
            detail = "It has both rcc's plugin and an entry, so it lists every tool twice."
            return Finding(CODE, "warn", detail, REMOVE_FROM_CODE)
        return Finding(CODE, "ok", "Uses rcc's plugin.")
    if has_entry or claude_code.find_claude():
        return None
    return Finding(CODE, "ok", "Not installed. If you install it, run `rcc setup`.")


def unregister_code(settings: Settings) -> Iterator[Finding]:
    if present := entry_in(claude_code.config_path()):
        if made_by_setup(settings, present["env"]):
            yield _edit_code(None, "Removed. Restart it if it is open.")
        else:
            yield _foreign_registration(CODE, present["env"], REMOVE_FROM_CODE)
    if claude_code.has_plugin():
        fix = f"Run `claude plugin uninstall {claude_code.PLUGIN}`."
        yield Finding("Claude Code plugin", "warn", "It still starts rcc.", fix)


def _edit_code(entry: ServerEntry | None, done: str) -> Finding:
    if claude := claude_code.find_claude():
        claude_code.save_entry(claude, entry)
        return Finding(CODE, "ok", done)
    detail = (
        f"rcc's entry in {claude_code.config_path()} stays as it is, since there is no `claude` to edit it."
    )
    return Finding(
        CODE, "warn", detail, f"Put `claude` on PATH and try again, or delete {NAME} from that file."
    )


def load_agent(settings: Settings, terminal: Terminal) -> Iterator[Finding]:
    """Load the LaunchAgent that runs automations, or remove it if that toolset is off."""
    if "automations" not in settings.config().toolsets:
        yield from unload_agent(settings)
    elif not on_mac():
        yield schedule_hint(settings)
    else:
        wanted = registration.agent_definition(settings)
        os.close(open_private(registration.agent_log(settings)))  # launchd makes no folders
        if launchd.saved_definition() == wanted and launchd.is_loaded():
            yield Finding(AGENT, "ok", "Already loaded.")
        else:
            launchd.load(wanted)
            yield Finding(AGENT, "ok", "Loaded: rules are checked every 15 minutes, and on waking.")
            if terminal.interactive:
                yield _try_a_notification()


def _try_a_notification() -> Finding:
    """Post a first notification while the user is watching, since macOS may drop them all in silence."""
    try:
        notify("rcc", "Your rules will report here.")
    except RccError as error:
        return failed("notifications", error, "warn")
    return Finding("notifications", "unknown", "rcc has just sent one, as your rules will.", IF_NONE_APPEARS)


def schedule_hint(settings: Settings) -> Finding:
    """Say how to run automations from cron, on a system without launchd."""
    line = "what `rcc setup` prints" if runs_from_a_cache() else registration.cron_line(settings)
    return Finding("schedule", "unknown", f"There is no launchd here. To run rules, add to crontab: {line}")


def unload_agent(settings: Settings) -> Iterator[Finding]:
    if not on_mac():
        return
    saved = launchd.saved_definition()
    variables = saved.get("EnvironmentVariables", {})
    if saved and not made_by_setup(settings, variables):
        yield _foreign_registration(AGENT, variables, f"Delete {launchd.plist_path()}, and log in again.")
    elif launchd.plist_path().exists() or launchd.is_loaded():
        launchd.unload()
        yield Finding(AGENT, "ok", "Removed.")
