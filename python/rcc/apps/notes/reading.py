"""Listing, searching and reading notes."""

from collections.abc import Iterator, Sequence
from zlib import crc32

from rcc.apps.notes.database import Store
from rcc.apps.notes.formats.to_markdown import write_markdown
from rcc.apps.notes.library import Library, folder_row
from rcc.apps.notes.records import Note, Source
from rcc.apps.notes.scripting import App
from rcc.apps.notes.search import snippet
from rcc.apps.notes.written import drop_copies
from rcc.apps.pages import LATEST, Key
from rcc.errors import RccError
from rcc.replies.paging import Page, Pager
from rcc.replies.rows import Row
from rcc.replies.sizes import DATA_BYTES, REPLY_LIMIT, fit_notes
from rcc.text import has_words, sought

MAX_ATTACHMENTS = 50


def list_folders(library: Library[Source], pager: Pager[Key]) -> Page:
    keyed = ((Key(-index, 0), folder) for index, folder in enumerate(library.folders))
    return pager.take((key, folder_row(folder)) for key, folder in keyed if key < (pager.after or LATEST))


def list_notes(
    library: Library[Source], pager: Pager[Key], folder: str | None, words: Sequence[str], in_body: bool
) -> Page:
    within = library.find_folder(folder) if folder else None
    words = sought(words)
    notes = [
        note
        for note in library.notes(with_text=in_body)
        if (within is None or library.folder_of[note.native] is within)
        and _key(note) < (pager.after or LATEST)
    ]
    notes.sort(key=_key, reverse=True)
    if not in_body:
        return pager.take((_key(note), library.row(note)) for note in notes if has_words(note.title, words))

    page = pager.take(_body_matches(library, notes, words))
    if locked := sum(note.locked for note in notes):
        library.ctx.warn("locked", f"Locked notes ({locked}) were searched by title alone.")
    if isinstance(library.source, Store) and (damaged := library.source.undecodable):
        library.ctx.warn(
            "incomplete", f"Damaged or undownloaded notes ({damaged}) were searched by title alone."
        )
    if isinstance(library.source, App):
        library.ctx.warn("incomplete", "Searched through scripting, which does not see tables or tags.")
    return page


def get_note(library: Library[Source], name: str, start: int) -> Row:
    ctx = library.ctx
    note, blocks, attachments = library.source.content(library.find_note(name))
    drop_copies(ctx, [note])
    row = library.row(note, full=True)
    if note.locked:
        ctx.warn("locked", "This note is locked, and rcc never reads a locked note. The user can, in Notes.")
        return row
    if isinstance(library.source, App):
        ctx.warn("incomplete", "Read through scripting, which drops link targets, checkboxes and tags.")
    if attachments:
        row["attachments"] = [name[:100] for name in attachments[:MAX_ATTACHMENTS]]
    markdown = write_markdown(blocks)
    if start and start >= len(markdown):
        raise RccError(
            "invalid_argument", f"markdown_from is past the end: the note has {len(markdown)} characters."
        )
    row["notes"] = markdown
    rest = fit_notes(row, DATA_BYTES, start)
    row["markdown"] = row.pop("notes", "")
    if row.pop("notes_truncated", False):
        row["next_markdown_from"] = rest
        ctx.warn(
            "truncated",
            f"The note was cut at {REPLY_LIMIT}. Call again with markdown_from: {rest} to read on.",
        )
    return row


def _key(note: Note) -> Key:
    return Key(note.modified, crc32(note.native.encode()))


def _body_matches(
    library: Library[Source], notes: list[Note], words: Sequence[str]
) -> Iterator[tuple[Key, Row]]:
    for note, text in library.source.texts(notes):
        if has_words(text or note.title, words):
            shown = snippet(text, words)
            yield _key(note), library.row(note) | ({"snippet": shown} if shown else {})
