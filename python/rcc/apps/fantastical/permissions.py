"""Checks the Fantastical toolset for the doctor, without prompting or launching the app."""

from pathlib import Path

from rcc.errors import RccError
from rcc.macos.osascript import automation_check
from rcc.store.context import Context


def check(ctx: Context) -> list[tuple[str, bool | None, str]]:
    """Return each check's name, whether it passed (None if that is unknown), and its detail."""
    return [
        ("Fantastical", *_installed()),
        automation_check("Fantastical"),
        ("Verifying events", *_reads(ctx)),
    ]


def _installed() -> tuple[bool | None, str]:
    for folder in (Path("/Applications"), Path.home() / "Applications"):
        if found := next(folder.glob("Fantastical*.app"), None):
            return True, str(found)
    return None, "Not in an Applications folder. Install it, unless it is kept elsewhere."


def _reads(ctx: Context) -> tuple[bool, str]:
    try:
        ctx.calendars.require_access("event")
    except RccError as error:
        return False, error.message
    return True, "Calendars can be read back."
