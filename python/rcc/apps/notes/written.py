"""What rcc remembers of its own writes to Notes."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from rcc.apps.notes.records import Note
from rcc.apps.notes.scripting import Scripted
from rcc.items.context import Context
from rcc.state.database import StateError

SAVING_SECONDS = 120  # how long Notes may take to save a write to its database
ERASED_SECONDS = 86_400  # a note this old that is nowhere to be found is not merely unsaved
SETTLING_SECONDS = 2  # how far that save may move the note's stamp


class Written(NamedTuple):
    modified: int
    digest: str | None
    html: str | None

    def is_still(self, found: Scripted) -> bool:
        """The stamp counts too: HTML does not show a link's target, or a list made into a checklist."""
        return found.digest == self.digest and 0 <= found.modified - self.modified <= SETTLING_SECONDS


def written(ctx: Context, native: str) -> Written | None:
    rows = ctx.database.query("SELECT modified, digest, html FROM written_notes WHERE native = ?", (native,))
    return Written(*rows[0]) if rows else None


def written_as(ctx: Context, html: str) -> list[str]:
    return [row[0] for row in ctx.database.query("SELECT native FROM written_notes WHERE html = ?", (html,))]


def remember(ctx: Context, native: str, kept: Written) -> None:
    try:
        ctx.database.query(
            "INSERT OR REPLACE INTO written_notes VALUES (?, ?, ?, ?, ?)", (native, ctx.now, *kept)
        )
    except StateError as error:
        ctx.warn("not_recorded", f"It was saved in Notes, but rcc cannot append to it. {error.message}")


def recent_writes(ctx: Context) -> list[tuple[str, int]]:
    with suppress(StateError):  # a read need not fail for that
        return ctx.database.query(
            "SELECT native, modified FROM written_notes WHERE at > ?", (ctx.now - SAVING_SECONDS,)
        )
    return []


def drop_copies(ctx: Context, notes: Iterable[Note], *, complete: bool = False) -> None:
    """Keep no text of a note that has been locked or edited or, if these are all there are, erased."""
    with suppress(StateError):
        kept = ctx.database.query("SELECT native, at, modified FROM written_notes WHERE html IS NOT NULL")
        seen = {note.native: note for note in notes} if kept else {}
        dropped = False
        for native, at, modified in kept:
            if note := seen.get(native):
                useless = note.locked or note.modified > modified + SETTLING_SECONDS
            else:  # a mail account's notes are never in the database
                useless = complete and "/ICNote/" in native and at < ctx.now - ERASED_SECONDS
            if useless:
                ctx.database.query(
                    "UPDATE written_notes SET html = NULL WHERE native = ? AND modified = ?",
                    (native, modified),
                )
                dropped = True
        if dropped:
            ctx.database.scrub()
