"""Chooses where to read notes from, resolves the names of notes and folders, and builds their rows."""

from collections.abc import Callable
from typing import Generic, TypeVar

from rcc.apps.ambiguity import only_match
from rcc.apps.databases import REAL_DATES
from rcc.apps.notes.database import open_database
from rcc.apps.notes.records import Folder, Note, NoteSource, short_id
from rcc.apps.notes.scripting import NotesApp
from rcc.apps.notes.written import drop_removed_html, drop_stale_html, recent_writes, wrote_to_mail
from rcc.errors import RccError, quoted
from rcc.replies.rows import Row
from rcc.store.context import Context
from rcc.text import matching, suggestion

S = TypeVar("S", bound=NoteSource, covariant=True)
T = TypeVar("T")

_SOURCE_FAILURES = ("unsupported", "permission_denied", "permission_not_determined", "timeout")

MAX_TITLE = 1000  # a title is a first line, which can be the whole note


class Library(Generic[S]):
    """Gives one call its view of the notes and folders in a source, without the trash."""

    def __init__(self, ctx: Context, source: S) -> None:
        self.ctx = ctx
        self.source = source
        self.folders = source.folders()
        self.folder_of = {native_id: folder for folder in self.folders for native_id in folder.notes}
        self._several_accounts = len({folder.account for folder in self.folders}) > 1
        drop_removed_html(ctx, self.folder_of)

    def notes(self, *, with_text: bool = False) -> list[Note]:
        notes = self.source.notes(with_text=with_text)
        drop_stale_html(self.ctx, notes)
        return [note for note in notes if note.native_id in self.folder_of]

    def find_folder(self, name: str) -> Folder:
        """Return the one folder that has this id, title or path."""
        found = [folder for folder in self.folders if name in (folder.id, folder.native_id)]
        found = found or matching(name, self.folders, _names)
        if not found:
            near = suggestion(name, ("/".join(folder.path) for folder in self.folders))
            raise RccError(
                "not_found", f"Notes has no folder {quoted(name)}.{near} list_note_folders shows them all."
            )
        return only_match(found, f"folders are called {quoted(name)}. Pass one's id.", folder_row)

    def find_note(self, name: str) -> str:
        """Return the native id of the one note that has this id or title."""
        if name in self.folder_of:
            return name
        if by_short_id := next((each for each in self.folder_of if short_id(each) == name), None):
            return by_short_id
        found = matching(name, self.notes(), lambda note: (note.title,))
        if not found:
            raise RccError(
                "not_found",
                f"No note outside the trash has the id or title {quoted(name)}. Search with list_notes.",
            )
        return only_match(found, f"notes are titled {quoted(name)}. Pass one's id.", self.row).native_id

    def row(self, note: Note, *, full: bool = False) -> Row:
        row = {
            "id": note.id,
            "title": note.title[:MAX_TITLE],
            **self.place(self.folder_of[note.native_id], full),
        }
        for name in ("created", "modified") if full else ("modified",):
            if (instant := getattr(note, name)) in REAL_DATES:
                row[name] = self.ctx.zone.iso(instant)
        return row | {"locked": True} if note.locked else row

    def place(self, folder: Folder, full: bool) -> Row:
        """Return the fields of a note's row that say where it is."""
        row: Row = {"folder": folder.path[-1]}
        if len(folder.path) > 1:
            row["folder_path"] = "/".join(folder.path)
        if full or self._several_accounts:
            row["account"] = folder.account
        return row


def folder_row(folder: Folder) -> Row:
    return {
        "id": folder.id,
        "title": folder.path[-1],
        "path": "/".join(folder.path),
        "account": folder.account,
        "note_count": len(folder.notes),
    }


def read(ctx: Context, work: Callable[[Library[NoteSource]], T]) -> T:
    """Run `work` on the database if it is readable and has rcc's latest writes, and otherwise on the app."""
    gone: dict[str, bool] = {}
    refusal = None
    try:
        with open_database() as store:
            gone = store.gone_folders()
            if all(store.has_caught_up(*write) for write in recent_writes(ctx)):
                return work(Library(ctx, store))
    except RccError as error:
        opened = bool(gone)
        elsewhere = error.code == "not_found" and wrote_to_mail(ctx)
        if opened and error.code not in _SOURCE_FAILURES and not elsewhere:
            raise
        refusal = error
    try:
        return work(Library(ctx, NotesApp(ctx.deadline, gone)))
    except RccError as error:
        if refusal and error.code in _SOURCE_FAILURES:
            error.message += f" The database could not be used instead: {refusal.message}"
        raise


def scripted_library(ctx: Context) -> Library[NotesApp]:
    """Return the library as the app has it. Writes use this, because the database may be seconds behind."""
    try:
        with open_database() as store:
            gone = store.gone_folders()
    except RccError:
        gone = {}
    return Library(ctx, NotesApp(ctx.deadline, gone))


def _names(folder: Folder) -> tuple[str, ...]:
    path = "/".join(folder.path)
    return folder.path[-1], path, f"{folder.account}/{path}"
