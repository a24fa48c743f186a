"""Records rcc's own writes to Notes, with the HTML that a later append starts from."""

from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from typing import NamedTuple

from rcc.apps.notes.records import Note
from rcc.apps.notes.scripting import ScriptedNote
from rcc.state.database import StateError
from rcc.store.context import Context

SAVING_SECONDS = 120  # how long Notes may take to save a write to its database
SETTLING_SECONDS = 2  # how far that save may move the note's modification time

_IN_DATABASE = "/IC"  # in the id of a note or folder, unless it is a mail account's


class WrittenNote(NamedTuple):
    """Holds a note's modification time and digest after rcc's write, and the HTML sent, until that is
    dropped.
    """

    modified: int
    digest: str | None
    html: str | None

    def is_unedited(self, found: ScriptedNote) -> bool:
        """Return whether the note is as rcc left it.

        The time must match too, because HTML does not show a link's target or a list made into a checklist.
        """
        return found.digest == self.digest and 0 <= found.modified - self.modified <= SETTLING_SECONDS


def written(ctx: Context, native_id: str) -> WrittenNote | None:
    """Return the record of rcc's last write to a note, if any."""
    query = "SELECT modified, digest, html FROM written_notes WHERE native = ?"
    rows = ctx.database.query(query, (native_id,))
    return WrittenNote(*rows[0]) if rows else None


def ids_written_with(ctx: Context, html: str) -> list[str]:
    return [row[0] for row in ctx.database.query("SELECT native FROM written_notes WHERE html = ?", (html,))]


def remember(ctx: Context, native_id: str, kept: WrittenNote) -> None:
    """Record a write. It only warns if that fails, because the note itself was saved."""
    try:
        ctx.database.query(
            "INSERT OR REPLACE INTO written_notes VALUES (?, ?, ?, ?, ?)", (native_id, ctx.now, *kept)
        )
    except StateError as error:
        ctx.warn("not_recorded", f"It was saved in Notes, but rcc could not keep its copy. {error.message}")


def recent_writes(ctx: Context) -> list[tuple[str, int]]:
    """Return the native id and modification time of each write that Notes may not have saved yet."""
    with suppress(StateError):  # a read still works without rcc's own database
        return ctx.database.query(
            "SELECT native, modified FROM written_notes WHERE at > ?", (ctx.now - SAVING_SECONDS,)
        )
    return []


def wrote_to_mail(ctx: Context) -> bool:
    """Return whether rcc has written to a mail account, whose notes only scripting can find."""
    with suppress(StateError):
        query = "SELECT 1 FROM written_notes WHERE NOT instr(native, ?) LIMIT 1"
        return bool(ctx.database.query(query, (_IN_DATABASE,)))
    return False


def drop_stale_html(ctx: Context, notes: Iterable[Note]) -> None:
    """Erase rcc's copy of each of these notes that has since been locked or edited."""
    seen = {note.native_id: note for note in notes}

    def changed(native_id: str, _: int, modified: int) -> bool:
        note = seen.get(native_id)
        return note is not None and (note.locked or note.modified > modified + SETTLING_SECONDS)

    _drop(ctx, changed)


def drop_removed_html(ctx: Context, live: Container[str]) -> None:
    """Erase rcc's copy of each note that has been trashed or deleted, and so is not in `live`."""
    saved = ctx.now - SAVING_SECONDS
    _drop(ctx, lambda native_id, at, _: native_id not in live and _IN_DATABASE in native_id and at < saved)


def _drop(ctx: Context, useless: Callable[[str, int, int], bool]) -> None:
    with suppress(StateError):
        kept = ctx.database.query("SELECT native, at, modified FROM written_notes WHERE html IS NOT NULL")
        if dropped := [row for row in kept if useless(*row)]:
            for row in dropped:
                ctx.database.query(
                    "UPDATE written_notes SET html = NULL WHERE native = ? AND at = ? AND modified = ?", row
                )
            ctx.database.scrub()
