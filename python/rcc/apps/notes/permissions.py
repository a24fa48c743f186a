"""What the doctor says of Notes. Nothing here prompts, or launches the app."""

from rcc.apps.notes.database import open_store
from rcc.errors import RccError
from rcc.items.context import Context
from rcc.macos.osascript import find_osascript, responsible_program

Check = tuple[str, bool | None, str]


def check(ctx: Context) -> list[Check]:
    """What was checked; whether it holds, or None if that cannot be known; and the detail or the one fix."""
    return [_database(), _scripting()]


def _database() -> Check:
    try:
        with open_store() as store:
            count = sum(len(folder.notes) for folder in store.folders())
    except RccError as error:
        optional = "Optional: without it rcc reads through scripting, which is slower and shows less."
        return "Notes database", False, f"{optional} {error.message}"
    return "Notes database", True, f"Readable, with {count:,} notes."


def _scripting() -> Check:
    if find_osascript() is None:
        return "Notes scripting", False, "Writing to Notes needs macOS: there is no osascript on PATH."
    return (
        "Notes scripting",
        None,
        f"On first use, macOS asks whether {responsible_program()} may control Notes.",
    )
