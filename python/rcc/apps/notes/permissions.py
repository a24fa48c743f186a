"""Checks the Notes toolset for the doctor, without prompting or launching the app."""

from rcc.apps.notes.database import open_database
from rcc.errors import RccError
from rcc.macos.osascript import automation_check
from rcc.store.context import Context


def check(ctx: Context) -> list[tuple[str, bool | None, str]]:
    """Return each check's name, result and detail. Scripting can read too, so the database is optional."""
    return [("Reading Notes", *_reading()), automation_check("Notes")]


def _reading() -> tuple[bool | None, str]:
    try:
        with open_database() as store:
            count = sum(len(folder.notes) for folder in store.folders())
    except RccError as error:
        return None, f"Through scripting, which is slower and shows less than the database. {error.message}"
    return True, f"From its database, which has {count:,} notes."
