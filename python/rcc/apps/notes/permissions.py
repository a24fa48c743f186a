"""What the doctor checks for Notes. Nothing here prompts, or launches the app."""

from rcc.apps.notes.database import open_store
from rcc.errors import RccError
from rcc.macos.osascript import automation_check
from rcc.store.context import Context


def check(ctx: Context) -> list[tuple[str, bool | None, str]]:
    """Scripting can read too, so lacking the database is no failure."""
    return [("Reading Notes", *_reading()), automation_check("Notes")]


def _reading() -> tuple[bool | None, str]:
    try:
        with open_store() as store:
            count = sum(len(folder.notes) for folder in store.folders())
    except RccError as error:
        return None, f"Through scripting, which is slower and shows less than the database. {error.message}"
    return True, f"From its database, which has {count:,} notes."
