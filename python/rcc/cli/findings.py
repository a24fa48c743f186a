"""Prints findings and sets the exit status, for setup, install, doctor, status and selftest."""

import os
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any

import typer

from rcc.cli.output import ShowEnvelope, report
from rcc.cli.terminal import safe
from rcc.errors import RccError
from rcc.setup.findings import Finding, Terminal, failed, summary
from rcc.setup.programs import on_mac
from rcc.times.zones import local_zone
from rcc.tools.dispatch import ToolResult, failure

_MARKS = {"ok": ("ok", "green"), "unknown": ("?", None), "warn": ("warn", "yellow"), "fail": ("FAIL", "red")}


def show_finding(name: str, status: str, detail: str, fix: str = "") -> None:
    mark, color = _MARKS[status]
    typer.echo(f"{typer.style(f'{mark:<5}', fg=color)} {safe(name)}: {safe(detail)}")
    if fix:
        typer.echo(f"      Fix: {safe(fix)}")


def show_checks(envelope: dict[str, Any]) -> None:
    for check in envelope["data"]["checks"]:
        show_finding(**check)


def conclude(outcome: ToolResult, as_json: bool, show: ShowEnvelope) -> None:
    """Print a report of checks, and exit with 1 if any failed."""
    report(outcome, as_json, show)
    if not outcome.envelope["data"]["ok"]:
        sys.exit(1)


def perform(steps: Callable[[], Iterable[Finding]], as_json: bool, success: str = "") -> None:
    """Run `steps`, then print `success` or exit with 1.

    Each finding is printed as it comes, since a step can take minutes or wait for the user.
    """
    found = []

    def note(finding: Finding) -> None:
        found.append(finding)
        if not as_json:
            show_finding(finding.name, finding.status, finding.detail, finding.fix)

    try:
        refuse_sudo()
        for finding in steps():
            note(finding)
    except OSError as error:
        note(failed("files", error))
    except RccError as error:
        report(failure(error), as_json, show_checks)
    zone, data = local_zone(), summary(found)
    envelope = {"data": data, "warnings": [], "as_of": zone.iso(int(time.time())), "time_zone": zone.name}
    ending = success if data["ok"] else "Not finished. Apply each fix above."
    conclude(ToolResult(envelope), as_json, lambda _: typer.echo(ending, nl=bool(ending)))


def refuse_sudo() -> None:
    if on_mac() and os.geteuid() == 0 and "SUDO_USER" in os.environ:
        raise RccError("unsupported", "Under sudo, rcc's files and grants would be root's. Run it without.")


def user_terminal() -> Terminal:
    def tell(line: str) -> None:
        typer.echo(f"      {safe(line)}", err=True)

    return Terminal(has_terminal(), tell, lambda question: typer.confirm(question, default=True, err=True))


def has_terminal() -> bool:
    return os.isatty(0)
