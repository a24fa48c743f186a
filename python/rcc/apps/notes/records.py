"""Notes and folders, the same from the database as from scripting."""

from base64 import b32encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import NamedTuple, Protocol

from msgspec import Struct

from rcc.apps.notes.formats.document import Block


def short_id(native: str) -> str:
    """Long enough not to collide, so no table is needed to keep it the same in every process."""
    return b32encode(blake2b(native.encode(), digest_size=10).digest())[:10].decode().lower()


class Folder(Struct, frozen=True):
    native: str
    account: str
    path: tuple[str, ...]
    notes: Sequence[str] = ()

    @property
    def id(self) -> str:
        return short_id(self.native)


class Note(Struct, frozen=True):
    native: str
    title: str
    created: int
    modified: int
    locked: bool

    @property
    def id(self) -> str:
        return short_id(self.native)


class Content(NamedTuple):
    note: Note
    blocks: Sequence[Block] = ()
    attachments: Sequence[str] = ()


class Source(Protocol):
    """Neither kind ever gives a locked note's text."""

    def folders(self) -> list[Folder]:
        """Without the trash."""

    def notes(self, *, with_text: bool = False) -> list[Note]:
        """Trashed ones too. `with_text` says that `texts` will be wanted."""

    def texts(self, notes: Iterable[Note]) -> Iterator[tuple[Note, str]]: ...

    def content(self, native: str) -> Content: ...


class Branch(NamedTuple):
    title: str
    account: str
    parent: str | None
    notes: Sequence[str]
    gone: bool  # the trash, or deleted


def live_folders(branches: Mapping[str, Branch]) -> list[Folder]:
    """With their paths. Whatever lies under a folder that is gone is gone too."""
    folders = []
    for native, branch in branches.items():
        line = {native: branch}
        above = branch
        while (parent := above.parent) and parent in branches and parent not in line:
            line[parent] = above = branches[parent]
        if not any(each.gone for each in line.values()):
            path = tuple(each.title for each in reversed(line.values()))
            folders.append(Folder(native, branch.account, path, branch.notes))
    return sorted(folders, key=lambda folder: [part.casefold() for part in (folder.account, *folder.path)])
