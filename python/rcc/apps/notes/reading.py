"""Lists, searches and reads notes."""

from collections.abc import Iterator, Sequence
from zlib import crc32

from rcc.apps.notes.formats.to_markdown import write_markdown
from rcc.apps.notes.library import Library, folder_row
from rcc.apps.notes.records import Note, NoteSource
from rcc.apps.notes.search import snippet
from rcc.apps.notes.written import drop_stale_html
from rcc.apps.pages import LATEST, Key
from rcc.errors import RccError
from rcc.replies.paging import Page, Pager
from rcc.replies.rows import Row
from rcc.replies.sizes import DATA_BYTES, REPLY_LIMIT, fit_notes
from rcc.text import has_words, sought

MAX_ATTACHMENTS = 50


def list_folders(library: Library[NoteSource], pager: Pager[Key]) -> Page:
    keyed = ((Key(-index, 0), folder) for index, folder in enumerate(library.folders))
    return pager.take((key, folder_row(folder)) for key, folder in keyed if key < (pager.after or LATEST))


def list_notes(
    library: Library[NoteSource], pager: Pager[Key], folder: str | None, words: Sequence[str], in_body: bool
) -> Page:
    """Return a page of the notes that have all the words, latest edit first."""
    within = library.find_folder(folder) if folder else None
    words = sought(words)
    notes = [
        note
        for note in library.notes(with_text=in_body)
        if (within is None or library.folder_of[note.native_id] is within)
        and _key(note) < (pager.after or LATEST)
    ]
    notes.sort(key=_key, reverse=True)
    if not in_body:
        return pager.take((_key(note), library.row(note)) for note in notes if has_words(note.title, words))

    page = pager.take(_body_matches(library, notes, words))
    if locked := sum(note.locked for note in notes):
        library.ctx.warn("locked", f"Locked notes ({locked}) were searched by title alone.")
    if missed := library.source.missed_in_texts:
        library.ctx.warn("incomplete", missed)
    return page


def get_note(library: Library[NoteSource], name: str, start: int) -> Row:
    """Return a note's row, with as much of its Markdown from character `start` as fits in a reply."""
    ctx = library.ctx
    note, blocks, attachments = library.source.content(library.find_note(name))
    drop_stale_html(ctx, [note])
    row = library.row(note, full=True)
    if note.locked:
        ctx.warn("locked", "This note is locked, and rcc never reads a locked note. The user can, in Notes.")
        return row
    if missed := library.source.missed_in_content:
        ctx.warn("incomplete", missed)
    if attachments:
        row["attachments"] = [name[:100] for name in attachments[:MAX_ATTACHMENTS]]
    markdown = write_markdown(blocks)
    if start and start >= len(markdown):
        raise RccError(
            "invalid_argument", f"markdown_from is past the end: the note has {len(markdown)} characters."
        )
    row["notes"] = markdown  # the field that `fit_notes` cuts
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
    return Key(note.modified, crc32(note.native_id.encode()))


def _body_matches(
    library: Library[NoteSource], notes: list[Note], words: Sequence[str]
) -> Iterator[tuple[Key, Row]]:
    for note, text in library.source.texts(notes):
        if has_words(text or note.title, words):
            shown = snippet(text, words)
            yield _key(note), library.row(note) | ({"snippet": shown} if shown else {})
