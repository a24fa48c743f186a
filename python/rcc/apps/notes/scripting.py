"""Reading and writing through the Notes app."""

import time
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from rcc.apps.notes.formats.document import with_padding
from rcc.apps.notes.formats.from_html import read_html
from rcc.apps.notes.records import Branch, Content, Folder, Note, live_folders
from rcc.apps.notes.trash import is_trash_name
from rcc.errors import RccError
from rcc.macos.osascript import run_script

SCRIPTS = Path(__file__).with_name("scripts")


class Scripted(Struct):
    """A note as a script gives it. `content` is HTML from `note.js`, and plain text from `notes.js`."""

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


class App:
    """`gone` is what the database says of each folder, where it can be read: whether it is the trash."""

    def __init__(self, deadline: float, gone: Mapping[str, bool]) -> None:
        self._deadline = deadline
        self._gone = gone
        self._texts: dict[str, str] = {}

    def folders(self) -> list[Folder]:
        found = self._run("folders.js")
        parents = {child: folder["id"] for folder in found for child in folder["children"]}
        branches = {}
        for folder in found:
            native, parent = folder["id"], parents.get(folder["id"])
            if (gone := self._gone.get(native)) is None:
                gone = parent is None and is_trash_name(folder["name"])
            branches[native] = Branch(folder["name"], folder["account"], parent, folder["notes"], gone)
        return live_folders(branches)

    def default_folder(self) -> str:
        return str(self._run("default_folder.js"))

    def notes(self, *, with_text: bool = False) -> list[Note]:
        if (answer := self._run("notes.js", withText=with_text)) is None:
            raise RccError("conflict", "The notes kept changing while they were read. Try again in a moment.")
        found = msgspec.convert(answer, list[Scripted])
        self._texts = {each.id: each.content.replace("\ufffc", "") for each in found}
        return [each.note for each in found]

    def texts(self, notes: Iterable[Note]) -> Iterator[tuple[Note, str]]:
        return ((note, self._texts[note.native]) for note in notes)

    def content(self, native: str) -> Content:
        found = self.read(native)
        return Content(found.note, read_html(found.content), found.attachments)

    def read(self, native: str) -> Scripted:
        return msgspec.convert(self._run("note.js", id=native), Scripted)

    def create(self, folder: Folder, html: str) -> Scripted:
        return msgspec.convert(self._run("note.js", writes=True, folder=folder.native, html=html), Scripted)

    def rewrite(self, note: Note, html: str) -> Scripted | None:
        """None, with nothing written, if the note has changed since it was read."""
        answer = self._run("note.js", writes=True, id=note.native, modified=note.modified, html=html)
        return None if answer is None else msgspec.convert(answer, Scripted)

    def create_folder(self, title: str, account: str, parent: Folder | None) -> str:
        place = {"parent": parent.native} if parent else {"account": account}
        return str(self._run("create_folder.js", writes=True, title=title, **place))

    def _run(self, script: str, *, writes: bool = False, **payload: Any) -> Any:
        seconds = self._deadline - time.monotonic()
        return run_script(SCRIPTS / script, payload, app="Notes", seconds=seconds, writes=writes)
