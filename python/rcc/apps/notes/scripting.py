"""Reads and writes notes by scripting the Notes app."""

import time
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from rcc.apps.notes.formats.document import with_padding
from rcc.apps.notes.formats.from_html import read_html
from rcc.apps.notes.records import Folder, FolderNode, Note, NoteContent, live_folders
from rcc.apps.notes.trash import is_trash_name
from rcc.errors import RccError
from rcc.macos.osascript import run_script

SCRIPTS = Path(__file__).with_name("scripts")


class ScriptedNote(Struct):
    """Describes a note as a script returns it. `content` is HTML from `note.js`, and plain text from
    `notes.js`.
    """

    id: str
    title: str
    created: int
    modified: int
    locked: bool
    content: str
    attachments: tuple[str, ...] = ()

    @property
    def note(self) -> Note:
        return Note(self.id, with_padding(self.title, " "), self.created, self.modified, self.locked)

    @property
    def digest(self) -> str:
        return sha256(self.content.encode(errors="replace")).hexdigest()


class _ScriptedFolder(Struct):
    id: str
    name: str
    account: str
    notes: list[str]
    children: list[str]


class NotesApp:
    """Implements `NoteSource` by scripting the app, and makes every write.

    `gone` is `NoteDatabase.gone_folders`, or empty. For a folder not in it, the trash is known by its name.
    """

    missed_in_texts = "Searched through scripting, which does not see tables or tags."
    missed_in_content = "Read through scripting, which drops link targets, checkboxes and tags."

    def __init__(self, deadline: float, gone: Mapping[str, bool]) -> None:
        self._deadline = deadline
        self._gone = gone
        self._texts: dict[str, str] = {}

    def folders(self) -> list[Folder]:
        found = msgspec.convert(self._run("folders.js"), list[_ScriptedFolder])
        parents = {child: folder.id for folder in found for child in folder.children}
        nodes = {}
        for folder in found:
            native_id, parent = folder.id, parents.get(folder.id)
            if (gone := self._gone.get(native_id)) is None:
                gone = parent is None and is_trash_name(folder.name)
            nodes[native_id] = FolderNode(folder.name, folder.account, parent, folder.notes, gone)
        return live_folders(nodes)

    def default_folder(self) -> str:
        return str(self._run("default_folder.js"))

    def notes(self, *, with_text: bool = False) -> list[Note]:
        if (answer := self._run("notes.js", withText=with_text)) is None:
            raise RccError("conflict", "The notes kept changing while they were read. Try again in a moment.")
        found = msgspec.convert(answer, list[ScriptedNote])
        self._texts = {each.id: each.content.replace("\ufffc", "") for each in found}
        return [each.note for each in found]

    def texts(self, notes: Iterable[Note]) -> Iterator[tuple[Note, str]]:
        return ((note, self._texts[note.native_id]) for note in notes)

    def content(self, native_id: str) -> NoteContent:
        found = self.read(native_id)
        return NoteContent(found.note, read_html(found.content), found.attachments)

    def read(self, native_id: str) -> ScriptedNote:
        return msgspec.convert(self._run("note.js", id=native_id), ScriptedNote)

    def create(self, folder: Folder, html: str) -> ScriptedNote:
        answer = self._run("note.js", writes=True, folder=folder.native_id, html=html)
        return msgspec.convert(answer, ScriptedNote)

    def rewrite(self, note: Note, html: str) -> ScriptedNote | None:
        """Replace a note's body. Returns None, writing nothing, if the note has changed since it was read."""
        answer = self._run("note.js", writes=True, id=note.native_id, modified=note.modified, html=html)
        return None if answer is None else msgspec.convert(answer, ScriptedNote)

    def create_folder(self, title: str, account: str, parent: Folder | None) -> str:
        place = {"parent": parent.native_id} if parent else {"account": account}
        return str(self._run("create_folder.js", writes=True, title=title, **place))

    def _run(self, script: str, *, writes: bool = False, **payload: object) -> Any:
        seconds = self._deadline - time.monotonic()
        return run_script(SCRIPTS / script, payload, app="Notes", seconds=seconds, writes=writes)
