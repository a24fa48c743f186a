"""The user's notes for one call: which source to ask, what names mean, and the rows that callers see."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from rcc.apps.databases import REAL_DATES
from rcc.apps.notes.database import open_store
from rcc.apps.notes.records import Folder, Note, Source, short_id
from rcc.apps.notes.scripting import App
from rcc.apps.notes.written import drop_absent, drop_copies, recent_writes, wrote_to_mail
from rcc.errors import RccError, quoted
from rcc.replies.rows import Row
from rcc.store.context import Context
from rcc.text import matching, suggestion

S = TypeVar("S", bound=Source, covariant=True)
T = TypeVar("T")

_SOURCE_FAILURES = ("unsupported", "permission_denied", "permission_not_determined", "timeout")

MAX_CANDIDATES = 10
MAX_TITLE = 1000  # a title is a first line, which can be the whole note


class Library(Generic[S]):
    def __init__(self, ctx: Context, source: S) -> None:
        self.ctx = ctx
        self.source = source
        self.folders = source.folders()
        self.folder_of = {native: folder for folder in self.folders for native in folder.notes}
        self._several_accounts = len({folder.account for folder in self.folders}) > 1
        drop_absent(ctx, self.folder_of)

    def notes(self, *, with_text: bool = False) -> list[Note]:
        notes = self.source.notes(with_text=with_text)
        drop_copies(self.ctx, notes)
        return [note for note in notes if note.native in self.folder_of]

    def find_folder(self, name: str) -> Folder:
        found = [folder for folder in self.folders if name in (folder.id, folder.native)]
        found = found or matching(name, self.folders, _names)
        if not found:
            near = suggestion(name, ("/".join(folder.path) for folder in self.folders))
            raise RccError(
                "not_found", f"Notes has no folder {quoted(name)}.{near} list_note_folders shows them all."
            )
        return _only(found, f"folders are called {quoted(name)}", folder_row)

    def find_note(self, name: str) -> str:
        """Its native id."""
        if name in self.folder_of:
            return name
        if native := next((native for native in self.folder_of if short_id(native) == name), None):
            return native
        found = matching(name, self.notes(), lambda note: (note.title,))
        if not found:
            raise RccError(
                "not_found",
                f"No note outside the trash has the id or title {quoted(name)}. Search with list_notes.",
            )
        return _only(found, f"notes are titled {quoted(name)}", self.row).native

    def row(self, note: Note, *, full: bool = False) -> Row:
        row = {
            "id": note.id,
            "title": note.title[:MAX_TITLE],
            **self.place(self.folder_of[note.native], full),
        }
        for name in ("created", "modified") if full else ("modified",):
            if (instant := getattr(note, name)) in REAL_DATES:
                row[name] = self.ctx.zone.iso(instant)
        return row | {"locked": True} if note.locked else row

    def place(self, folder: Folder, full: bool) -> Row:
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


def read(ctx: Context, work: Callable[[Library[Source]], T]) -> T:
    """From the database if it can answer, and otherwise through scripting."""
    gone: dict[str, bool] = {}
    refusal = None
    try:
        with open_store() as store:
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
        return work(Library(ctx, App(ctx.deadline, gone)))
    except RccError as error:
        if refusal and error.code in _SOURCE_FAILURES:
            error.message += f" The database could not be used instead: {refusal.message}"
        raise


def scripted(ctx: Context) -> Library[App]:
    """For a write, which must not go by a database that may be seconds behind."""
    try:
        with open_store() as store:
            gone = store.gone_folders()
    except RccError:
        gone = {}
    return Library(ctx, App(ctx.deadline, gone))


def _names(folder: Folder) -> tuple[str, ...]:
    path = "/".join(folder.path)
    return folder.path[-1], path, f"{folder.account}/{path}"


def _only(found: Sequence[T], what: str, row: Callable[[T], Row]) -> T:
    if len(found) > 1:
        raise RccError(
            "ambiguous_target",
            f"{len(found)} {what}. Pass one candidate's id.",
            candidates=[row(each) for each in found[:MAX_CANDIDATES]],
        )
    return found[0]
