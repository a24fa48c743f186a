"""Defines notes and folders, in the form that both the database and scripting give them."""

from base64 import b32encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import NamedTuple, Protocol

from msgspec import Struct

from rcc.apps.notes.formats.document import Block


def short_id(native_id: str) -> str:
    """Hash a native id to a short one. It is long enough not to collide, so it needs no stored table."""
    return b32encode(blake2b(native_id.encode(), digest_size=10).digest())[:10].decode().lower()


class Folder(Struct, frozen=True):
    native_id: str
    account: str
    path: tuple[str, ...]
    notes: Sequence[str] = ()

    @property
    def id(self) -> str:
        return short_id(self.native_id)


class Note(Struct, frozen=True):
    native_id: str
    title: str
    created: int
    modified: int
    locked: bool

    @property
    def id(self) -> str:
        return short_id(self.native_id)


class NoteContent(NamedTuple):
    note: Note
    blocks: Sequence[Block] = ()
    attachments: Sequence[str] = ()


class NoteSource(Protocol):
    """Reads notes, from the database or by scripting. It never gives a locked note's text."""

    # Warnings about what `texts` and `content` could not read. They are empty if nothing was missed.
    missed_in_texts: str
    missed_in_content: str

    def folders(self) -> list[Folder]:
        """Return every folder outside the trash."""

    def notes(self, *, with_text: bool = False) -> list[Note]:
        """Return every note, trashed ones too. Pass `with_text` if `texts` will be called."""

    def texts(self, notes: Iterable[Note]) -> Iterator[tuple[Note, str]]: ...

    def content(self, native_id: str) -> NoteContent: ...


class FolderNode(NamedTuple):
    """Describes a folder as a source lists it, before its path is known."""

    title: str
    account: str
    parent: str | None
    notes: Sequence[str]
    gone: bool  # the trash, or deleted


def live_folders(nodes: Mapping[str, FolderNode]) -> list[Folder]:
    """Return the folders with their paths, sorted, leaving out those that are gone or are under one that
    is.
    """
    folders = []
    for native_id, node in nodes.items():
        line = {native_id: node}
        above = node
        while (parent := above.parent) and parent in nodes and parent not in line:
            line[parent] = above = nodes[parent]
        if not any(each.gone for each in line.values()):
            path = tuple(each.title for each in reversed(line.values()))
            folders.append(Folder(native_id, node.account, path, node.notes))
    return sorted(folders, key=lambda folder: [part.casefold() for part in (folder.account, *folder.path)])
