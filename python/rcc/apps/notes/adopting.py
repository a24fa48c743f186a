"""Rebuilds the HTML of a note that rcc has no copy of, if Notes' database proves that none of it is lost."""

from rcc.apps.notes.database import open_database
from rcc.apps.notes.formats.document import Block, letters
from rcc.apps.notes.formats.from_html import read_html
from rcc.apps.notes.scripting import ScriptedNote
from rcc.errors import Code, RccError


class NotProven(Exception):
    """Says why a note cannot be rewritten, in words that follow "Rewriting it"."""

    def __init__(self, reason: str, code: Code | None = None) -> None:
        super().__init__(reason)
        self.code = code


def lossless_blocks(found: ScriptedNote) -> list[Block]:
    """Return a note's whole content. Raises `NotProven` unless writing that back would keep all of it."""
    unchecked = "could lose links, checklists, tags and attachments, and rcc cannot check for those"
    try:
        with open_database() as store:
            if not any(note.native_id == found.id for note in store.notes()):
                raise NotProven(f"{unchecked}: it is in a mail account, or Notes has not saved it yet.")
            note, blocks, _ = store.content(found.id)
            lost = [] if note.locked else store.losses(note)
    except RccError as error:
        raise NotProven(f"{unchecked}. {error.message}") from None
    if found.attachments and not lost:
        lost = ["attachments"]
    if lost:
        raise NotProven(f"would lose its {', '.join(lost)}.")
    # The database can be seconds behind the app, and then it proves nothing.
    if note.modified != found.modified or letters(blocks) != letters(read_html(found.content)):
        raise NotProven("could lose an edit that Notes has not saved yet. Try again in a minute.", "conflict")
    return list(blocks)
