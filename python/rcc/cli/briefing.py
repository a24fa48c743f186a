"""Defines `rcc briefing`, which Claude Code's plugin runs at start-up."""

import sys
import time
from dataclasses import replace

import typer

from rcc.cli.output import JsonOption, report
from rcc.cli.runtime import command_runtime
from rcc.cli.terminal import safe
from rcc.cli.tool_commands import PANEL
from rcc.planning.briefing import briefing_text, is_morning
from rcc.replies.sizes import shorten
from rcc.store.context import Runtime
from rcc.tools.dispatch import ToolResult, run_tool

commands = typer.Typer()

SECONDS = 3.0  # Claude Code waits for this command as it starts

_NOT_BUILT = (
    "rcc's helper is not built yet, so the user's calendars and reminders cannot be read. If they ask about "
    "those, tell them to run `rcc setup` in Terminal, which builds it and asks for access."
)


@commands.command(rich_help_panel=PANEL, epilog="Examples:\n\nrcc briefing\n\nrcc briefing --json")
def briefing(as_json: JsonOption = False) -> None:
    """Print today in brief, for Claude to read. It never prompts, and without --json it never fails."""
    with command_runtime() as runtime:
        outcome = run_tool(runtime, "get_agenda", {}, deadline=time.monotonic() + SECONDS)
    if outcome.error and not as_json:
        print(_unavailable(runtime, outcome))
    elif outcome.error:
        report(outcome, as_json)
    else:
        envelope = outcome.envelope
        morning = is_morning(envelope["as_of"], runtime.settings.config().briefing.morning)
        text = briefing_text(envelope, morning=morning)
        if as_json:
            data = envelope["data"] | {"morning": morning, "text": text}
            report(replace(outcome, envelope=envelope | {"data": data}), as_json)
        else:
            sys.stdout.buffer.write(f"{text}\n".encode())


def _unavailable(runtime: Runtime, outcome: ToolResult) -> str:
    """Tell Claude why there is no briefing, so that it does not take the day to be empty."""
    settings = runtime.settings
    uses_installed = settings.folder is None and settings.named_helper in (None, settings.installed_helper)
    if outcome.error == "helper_unavailable" and uses_installed and not settings.installed_helper.exists():
        return _NOT_BUILT
    cause = shorten(safe(outcome.envelope["error"]["message"]), 600)
    return f"The user's calendar could not be read, so do not take today to be free. {cause}"
