"""What rcc remembers of its own writes to Notes."""

from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from typing import NamedTuple

from rcc.apps.notes.records import Note
from rcc.apps.notes.scripting import Scripted
from rcc.state.database import StateError
from rcc.store.context import Context

SAVING_SECONDS = 120  # how long Notes may take to save a write to its database
SETTLING_SECONDS = 2  # how far that save may move the note's stamp

_IN_DATABASE = "/IC"  # in the id of a note or folder, unless it is a mail account's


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


def wrote_to_mail(ctx: Context) -> bool:
    """Whether rcc has given out an id that only scripting can find."""
    with suppress(StateError):
        query = "SELECT 1 FROM written_notes WHERE NOT instr(native, ?) LIMIT 1"
        return bool(ctx.database.query(query, (_IN_DATABASE,)))
    return False


def drop_copies(ctx: Context, notes: Iterable[Note]) -> None:
    """Keep no text of a note that has been locked or edited."""
    seen = {note.native: note for note in notes}

    def changed(native: str, _: int, modified: int) -> bool:
        note = seen.get(native)
        return note is not None and (note.locked or note.modified > modified + SETTLING_SECONDS)

    _drop(ctx, changed)


def drop_absent(ctx: Context, live: Container[str]) -> None:
    """Nor of one that has been trashed or erased."""
    saved = ctx.now - SAVING_SECONDS
    _drop(ctx, lambda native, at, _: native not in live and _IN_DATABASE in native and at < saved)


def _drop(ctx: Context, useless: Callable[[str, int, int], bool]) -> None:
    with suppress(StateError):
        kept = ctx.database.query("SELECT native, at, modified FROM written_notes WHERE html IS NOT NULL")
        if dropped := [row for row in kept if useless(*row)]:
            for row in dropped:
                ctx.database.query(
                    "UPDATE written_notes SET html = NULL WHERE native = ? AND at = ? AND modified = ?", row
                )
            ctx.database.scrub()
