"""Reads notes and folders from NoteStore.sqlite."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from rcc.apps.databases import APPLE_EPOCH, apple_database
from rcc.apps.notes.formats.document import Marks, NoteTable, TextSpan
from rcc.apps.notes.formats.from_protobuf import Undecodable, read_body, read_table, read_words
from rcc.apps.notes.formats.losses import losses
from rcc.apps.notes.records import Folder, FolderNode, Note, NoteContent, live_folders
from rcc.errors import RccError

PATH = "Library/Group Containers/group.com.apple.notes/NoteStore.sqlite"

_TRASH, _SMART = 1, 2

# Entity numbers differ from one macOS to the next, and their names do not.
_OF_ENTITY = "Z_ENT = (SELECT Z_ENT FROM Z_PRIMARYKEY WHERE Z_NAME = ?)"
_NOTES = f"""
    SELECT Z_PK, ZFOLDER, ZTITLE1, ZCREATIONDATE3, ZMODIFICATIONDATE1, ZISPASSWORDPROTECTED
    FROM ZICCLOUDSYNCINGOBJECT WHERE {_OF_ENTITY} AND NOT ifnull(ZMARKEDFORDELETION, 0)"""
_FOLDERS = f"""
    SELECT Z_PK, ZTITLE2, ZPARENT, ZFOLDERTYPE, ZMARKEDFORDELETION,
        (SELECT ZNAME FROM ZICCLOUDSYNCINGOBJECT WHERE Z_PK = folder.ZOWNER)
    FROM ZICCLOUDSYNCINGOBJECT AS folder WHERE {_OF_ENTITY}"""
_ATTACHMENT = """
    SELECT ZTYPEUTI, ZALTTEXT, ZTITLE, ZURLSTRING, iif(ZTYPEUTI = ?2, ZMERGEABLEDATA1, NULL),
        (SELECT ZFILENAME FROM ZICCLOUDSYNCINGOBJECT WHERE Z_PK = attachment.ZMEDIA)
    FROM ZICCLOUDSYNCINGOBJECT AS attachment WHERE ZIDENTIFIER = ?1"""
_OBJECT = "SELECT * FROM ZICCLOUDSYNCINGOBJECT WHERE Z_PK = ?"
_TABLE = "com.apple.notes.table"


@contextmanager
def open_database() -> Iterator["NoteDatabase"]:
    with apple_database(PATH, app="Notes") as connection:
        yield NoteDatabase(connection)


class NoteDatabase:
    """Implements `NoteSource` on the database. It loads every note's title and dates at once."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection.execute
        self.missed_in_texts = self.missed_in_content = ""
        self._notes: dict[str, Note] = {}
        self._nodes: dict[str, FolderNode] = {}

        stores = self._sql("SELECT Z_UUID FROM Z_METADATA").fetchall()
        if not stores:
            raise RccError("unsupported", "The database of Notes is not set up yet. Open Notes once.")
        prefix = f"x-coredata://{stores[0][0]}"  # the ids that scripting uses
        held = defaultdict(list)
        for key, folder, title, created, modified, locked in self._sql(_NOTES, ("ICNote",)):
            native_id = f"{prefix}/ICNote/p{key}"
            held[folder].append(native_id)
            dates = _instant(created or modified), _instant(modified or created)
            self._notes[native_id] = Note(native_id, title or "", *dates, bool(locked))
        for key, title, parent, kind, deleted, account in self._sql(_FOLDERS, ("ICFolder",)):
            gone = bool(deleted) or kind in (_TRASH, _SMART)
            self._nodes[f"{prefix}/ICFolder/p{key}"] = FolderNode(
                title or "", account or "", parent and f"{prefix}/ICFolder/p{parent}", held[key], gone
            )

    def has_caught_up(self, native_id: str, modified: int) -> bool:
        """Return whether a write that rcc made through scripting has been saved to the database."""
        note = self._notes.get(native_id)
        return note.modified >= modified if note else native_id in self._nodes

    def gone_folders(self) -> dict[str, bool]:
        """Map each folder's native id to whether it is the trash, a smart folder or deleted."""
        return {native_id: node.gone for native_id, node in self._nodes.items()}

    def folders(self) -> list[Folder]:
        return live_folders(self._nodes)

    def notes(self, *, with_text: bool = False) -> list[Note]:
        return list(self._notes.values())

    def texts(self, notes: Iterable[Note]) -> Iterator[tuple[Note, str]]:
        attached, bad = partial(self._attached, []), 0
        for note in notes:
            try:
                yield note, "" if note.locked else read_words(self._body(note), attached)
            except Undecodable:
                bad += 1
                self.missed_in_texts = f"Damaged or undownloaded notes ({bad}) were searched by title alone."
                yield note, ""

    def content(self, native_id: str) -> NoteContent:
        note = self._notes[native_id]
        if note.locked:
            return NoteContent(note)
        files: list[str] = []
        try:
            return NoteContent(note, read_body(self._body(note), partial(self._attached, files)), files)
        except Undecodable:
            raise RccError(
                "unsupported", "This note's text is damaged, or not yet downloaded. Open it in Notes."
            ) from None

    def losses(self, note: Note) -> list[str]:
        """Name what rewriting a readable note through scripting would lose."""
        key, is_shared, seen = _key(note), False, set()
        while key and key not in seen and (row := self._sql(_OBJECT, (key,)).fetchone()):
            seen.add(key)
            is_shared |= bool(dict(row).get("ZSERVERSHAREDATA"))  # of the note, or of a folder above it
            key = row["ZFOLDER"] or row["ZPARENT"]
        return losses(self._body(note)) + ["record of who wrote what, as it is shared"] * is_shared

    def _body(self, note: Note) -> bytes | None:
        row = self._sql("SELECT ZDATA FROM ZICNOTEDATA WHERE ZNOTE = ?", (_key(note),)).fetchone()
        return row[0] if row else None

    def _attached(self, files: list[str], identifier: str) -> TextSpan | NoteTable:
        """Return what to show in place of an attachment. If it is a file, add its name to `files`."""
        row = self._sql(_ATTACHMENT, (identifier, _TABLE)).fetchone()
        kind, inline_text, title, url, table, file = row or [None] * 6
        if kind == _TABLE:
            try:
                return read_table(table, partial(self._attached, files))
            except Undecodable:
                return TextSpan("[a table that could not be read]")
        if inline_text:  # a tag, a mention, or a link to another note
            return TextSpan(inline_text)
        if url:
            return TextSpan(title or url, Marks(link=url))
        if name := file or title:
            files.append(name)
        return TextSpan(f"[attachment: {name}]" if name else "[attachment]")


def _key(note: Note) -> int:
    return int(note.native_id.rpartition("/p")[2])


def _instant(apple_seconds: float | None) -> int:
    return int((apple_seconds or 0) + APPLE_EPOCH)
