"""Creates notes and folders, and appends to notes.

Nothing here deletes. Nor does it write back HTML that Notes gave out, which lacks links and checklists.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

from rcc.apps.guards import begin_app_write
from rcc.apps.notes.adopting import NotProven, lossless_blocks
from rcc.apps.notes.formats.document import LIST_KINDS, Block, NoteLine, TextSpan, letters, with_numbers
from rcc.apps.notes.formats.from_html import read_html
from rcc.apps.notes.formats.to_html import BLANK, write_html
from rcc.apps.notes.formats.to_markdown import write_markdown
from rcc.apps.notes.library import MAX_TITLE, Library, folder_row, scripted_library
from rcc.apps.notes.records import Folder
from rcc.apps.notes.scripting import NotesApp, ScriptedNote
from rcc.apps.notes.written import WrittenNote, drop_stale_html, ids_written_with, remember, written
from rcc.errors import RccError, quoted
from rcc.macos.osascript import MAX_ARGUMENT_BYTES
from rcc.replies.rows import Row
from rcc.store.context import Context
from rcc.text import exact_key, matching

MAX_HTML_BYTES = MAX_ARGUMENT_BYTES - 1000
PREVIEW_CHARACTERS = 5000

_INSTEAD = "Nothing was changed. Create a new note, or ask the user to add the text in Notes."


def create_note(
    ctx: Context,
    title: str | None,
    body: list[Block],
    folder: str | None,
    *,
    allow_duplicate: bool,
    dry_run: bool,
) -> Row:
    """Create a note and return its row. An unedited one that rcc made alike in that folder is returned
    instead.
    """
    blocks = _titled(title, body)
    html = _within_limit(_html(ctx, blocks))
    with _writing(ctx, dry_run) as library:
        place = library.find_folder(folder or library.source.default_folder())
        if not allow_duplicate and (duplicate := _find_duplicate(library, place, html)):
            ctx.warn("duplicate", "This note exists already. allow_duplicate: true makes another.")
            return library.row(duplicate.note, full=True)
        if dry_run:
            return {
                "title": blocks[0].text[:MAX_TITLE],
                **library.place(place, True),
                **_preview(read_html(html)),
            }
        begin_app_write(ctx)
        saved = library.source.create(place, html)
        library.folder_of[saved.id] = place
        return _saved(library, saved, html)


def append_to_note(ctx: Context, name: str, blocks: list[Block], *, dry_run: bool) -> Row:
    """Append to a note by rewriting it whole. Raises unless that is sure to lose nothing."""
    if not any(block.text.strip() for block in blocks):
        raise RccError("invalid_argument", "markdown is blank. Give the text to add.")
    addition = _within_limit(_html(ctx, blocks))
    with _writing(ctx, dry_run) as library:
        found = library.source.read(library.find_note(name))
        before = _html_before(ctx, found, blocks)
        if continued := _as_continuation(before, blocks):
            addition = write_html(continued)
        html = _within_limit(_joined(before, addition, blocks[0]))
        if dry_run:
            return library.row(found.note, full=True) | _preview(blocks if continued else read_html(addition))
        begin_app_write(ctx)
        if (saved := library.source.rewrite(found.note, html)) is None:
            raise RccError("conflict", f"{quoted(found.title)} was edited just now. Nothing was changed.")
        if saved.digest == found.digest:
            raise RccError(
                "outcome_unknown",
                f"Notes raised no error, but {quoted(found.title)} reads as it did before. It may be shared "
                "read-only. Look at it before trying again.",
            )
        return _saved(library, saved, html)


def create_folder(ctx: Context, title: str, parent: str | None, account: str | None, *, dry_run: bool) -> Row:
    """Create a folder and return its row, or return the row of the one that already has this path."""
    title = _one_line(title)
    with _writing(ctx, dry_run) as library:
        above = library.find_folder(parent) if parent else None
        account = _account(library, account, above)
        path = (*(above.path if above else ()), title)
        for folder in library.folders:
            if folder.account == account and [*map(exact_key, folder.path)] == [*map(exact_key, path)]:
                ctx.warn("duplicate", "This folder exists already.")
                return folder_row(folder)
        if dry_run:
            return {"title": title, "path": "/".join(path), "account": account}
        begin_app_write(ctx)
        native_id = library.source.create_folder(title, account, above)
        remember(ctx, native_id, WrittenNote(0, None, None))
        return folder_row(Folder(native_id, account, path))


@contextmanager
def _writing(ctx: Context, dry_run: bool) -> Iterator[Library[NotesApp]]:
    with nullcontext() if dry_run else ctx.runtime.write_lock.held(ctx.deadline):
        yield scripted_library(ctx)


def _one_line(title: str) -> str:
    if len(lines := title.strip().splitlines()) != 1:
        raise RccError("invalid_argument", "title must be one line of text, and not blank.")
    return lines[0]


def _titled(title: str | None, body: list[Block]) -> list[Block]:
    """Put the title at the top of the body, unless it is there, because Notes takes the first line as the
    title.
    """
    while body and isinstance(body[0], NoteLine) and not body[0].text.strip():
        body = body[1:]
    first = body[0] if body else None
    if title is None:
        if not isinstance(first, NoteLine):
            raise RccError("invalid_argument", "Give a title, or markdown that starts with a line of text.")
        return body
    heading = NoteLine((TextSpan(_one_line(title)),), "heading", 1)
    if isinstance(first, NoteLine) and first.kind == "heading" and first.text == heading.text:
        return [first._replace(level=1), *body[1:]]
    return [heading, NoteLine(), *body] if body else [heading]


def _html(ctx: Context, blocks: Sequence[Block]) -> str:
    if any(isinstance(block, NoteLine) and block.kind == "check" for block in blocks):
        ctx.warn("not_as_requested", "Notes lets no script make a checklist, so items are marked ☐ or ☑.")
    return write_html(blocks)


def _within_limit(html: str) -> str:
    if (size := len(json.dumps(html))) > MAX_HTML_BYTES:
        raise RccError(
            "invalid_argument",
            f"The note would be {size:,} bytes of encoded HTML, and a script can be given "
            f"{MAX_HTML_BYTES:,}. Nothing was changed. Put the rest in another note.",
        )
    return html


def _joined(html: str, addition: str, first: Block) -> str:
    """Append HTML. List items continue a list that ends the note; anything else follows a blank line."""
    if isinstance(first, NoteLine) and first.kind in LIST_KINDS:
        for tag in ("ul", "ol"):
            if html.endswith(f"</{tag}>") and addition.startswith(f"<{tag}>"):
                return html.removesuffix(f"</{tag}>") + addition.removeprefix(f"<{tag}>")
    return html.removesuffix(BLANK) + BLANK + addition


def _as_continuation(html: str, blocks: Sequence[Block]) -> list[Block] | None:
    """Return the blocks numbered from 1, if they count on from a numbered list that ends the note.

    A list in Notes always starts at 1, so on their own they would be written as text.
    """
    first = blocks[0]
    if not (isinstance(first, NoteLine) and first.number and html.endswith("</ol>")):
        return None
    lines = with_numbers(read_html(html))
    outermost = [number for line, number in lines if isinstance(line, NoteLine) and not line.level]
    return _lowered(blocks, first.number - 1) if outermost[-1:] == [first.number - 1] else None


def _lowered(blocks: Sequence[Block], by: int) -> list[Block]:
    """Lower the numbers of the list that the blocks start with."""
    lowered = list(blocks)
    for index, line in enumerate(blocks):
        if not isinstance(line, NoteLine) or line.kind not in LIST_KINDS or not (line.level or line.number):
            break
        if line.number and not line.level:
            lowered[index] = line._replace(number=line.number - by)
    return lowered


def _preview(blocks: Sequence[Block]) -> Row:
    markdown = write_markdown(blocks)
    cut = {"markdown_truncated": True} if len(markdown) > PREVIEW_CHARACTERS else {}
    return {"markdown": markdown[:PREVIEW_CHARACTERS], **cut}


def _find_duplicate(library: Library[NotesApp], folder: Folder, html: str) -> ScriptedNote | None:
    for native_id in ids_written_with(library.ctx, html):
        if library.folder_of.get(native_id) is folder:
            found, kept = library.source.read(native_id), written(library.ctx, native_id)
            if kept and kept.is_unedited(found):
                return found
    return None


def _html_before(ctx: Context, found: ScriptedNote, addition: Sequence[Block]) -> str:
    """Return HTML for all that a note holds: rcc's own copy if that is current, or else from the database."""
    drop_stale_html(ctx, [found.note])
    title, kept = quoted(found.title), written(ctx, found.id)
    if found.locked:
        raise RccError("unsupported", f"{title} is locked. {_INSTEAD}")
    if kept and kept.html is not None and kept.is_unedited(found):
        return kept.html
    try:
        blocks = lossless_blocks(found)
    except NotProven as reason:
        history = f"{title} has been edited since rcc wrote it" if kept else f"rcc did not write {title}"
        raise RccError(
            reason.code or ("conflict" if kept else "unsupported"),
            f"{history}, and Notes can append only by rewriting a whole note. "
            f"Rewriting it {reason} {_INSTEAD}",
        ) from None
    # As after an append whose outcome was unknown. An item's number was saved as text or as part of a list.
    if _ends_with(blocks, read_html(write_html(addition))) or _ends_with(blocks, addition):
        raise RccError("conflict", f"{title} already ends with this text. Nothing was changed.")
    return write_html(blocks)


def _ends_with(blocks: Sequence[Block], last: Sequence[Block]) -> bool:
    lines, wanted = ([text for each in part if (text := letters([each]))] for part in (blocks, last))
    return lines[-len(wanted) :] == wanted


def _saved(library: Library[NotesApp], saved: ScriptedNote, html: str) -> Row:
    """Record a write, warn if Notes changed the text, and return the note's row."""
    remember(library.ctx, saved.id, WrittenNote(saved.modified, saved.digest, html))
    if letters(read_html(saved.content)) != letters(read_html(html)):
        library.ctx.warn("not_as_requested", "Saved, but Notes changed the text. get_note shows it.")
    return library.row(saved.note, full=True)


def _account(library: Library[NotesApp], name: str | None, parent: Folder | None) -> str:
    if name is None:
        return (parent or library.find_folder(library.source.default_folder())).account
    accounts = sorted({folder.account for folder in library.folders})
    if not (found := matching(name, accounts, lambda account: (account,))):
        raise RccError("not_found", f"Notes has no account {quoted(name)}. It has {', '.join(accounts)}.")
    if parent and parent.account not in found:
        raise RccError(
            "invalid_argument", f"parent is in {parent.account}, not {found[0]}. Leave account out."
        )
    return found[0]
