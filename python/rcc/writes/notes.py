"""Works out an item's new notes, and keeps a write from erasing text that the caller has not read."""

from rcc.errors import RccError
from rcc.replies.rows import full_row
from rcc.replies.sizes import LIST_NOTES
from rcc.store.context import Context
from rcc.store.fields import ascii_url
from rcc.wire.records import Item
from rcc.writes.arguments import MAX_NOTES_BYTES

_LOCATION_MARK = "\N{ROUND PUSHPIN} "


def require_notes_fit(notes: str) -> None:
    if len(notes.encode()) > MAX_NOTES_BYTES:
        raise RccError("invalid_argument", "notes holds at most 1 MB. Shorten them.")


def with_line(notes: str | None, line: str | None) -> str | None:
    """Return the notes with `line`, if there is one, added on a line of its own."""
    if not (notes and line):
        return notes or line
    notes += line if notes.endswith("\n") else f"\n{line}"
    require_notes_fit(notes)
    return notes


def with_url_line(notes: str | None, old: Item, url: str | None) -> str | None:
    """Return a reminder's new notes, with its new URL on a line in place of the `old` item's.

    The Reminders app never shows EventKit's URL field, but it makes a link of a URL in the notes.
    """
    had_line = any(_is_url(line, old.url) for line in (old.notes or "").split("\n"))
    if _is_url(url, old.url) and not had_line:
        return notes
    lines = notes.split("\n") if notes else []
    replaced = (url if _is_url(line, old.url) else line for line in lines)
    notes = "\n".join(line for line in replaced if line is not None) or None
    return notes if url is None or url in (notes or "").split() else with_line(notes, url)


def location_line(location: str | None) -> str | None:
    return location and _LOCATION_MARK + " ".join(location.split())


def with_location_line(notes: str | None, location: str | None) -> str | None:
    """Return a reminder's notes, with its new location on a line in place of the old one's.

    The Reminders app never shows EventKit's location field, and EventKit drops it. So the old line is known
    by its mark.
    """
    lines, line = notes.split("\n") if notes else [], location_line(location)
    old = max((n for n, each in enumerate(lines) if each.startswith(_LOCATION_MARK)), default=None)
    if old is None:
        return with_line(notes, line)
    lines[old : old + 1] = [line] if line else []
    return "\n".join(lines) or None


def _is_url(text: str | None, url: str | None) -> bool:
    return bool(url) and ascii_url(text and text.strip()) == ascii_url(url)


def require_notes_read(ctx: Context, item: Item, new_notes: str | None) -> None:
    """Raise `conflict` if `new_notes` would replace text that the caller has not seen.

    A server knows what it has shown. Any other process can only tell notes that a list cut short.
    """
    old = item.notes
    if new_notes and new_notes != old:
        ctx.runtime.notes_read.add(new_notes)  # the caller wrote them, so a later item may replace them
    if not (old and new_notes) or old.strip() in new_notes or ctx.runtime.notes_read.has(old):
        return
    end = LIST_NOTES + 50
    stops_at_cut = new_notes.startswith(old[:LIST_NOTES]) and not new_notes.startswith(old[:end])
    if stops_at_cut or ctx.runtime.origin.startswith("server"):
        raise RccError(
            "conflict",
            "It has notes that were not read in full, and notes would replace them, so nothing was written. "
            "Use append_notes to add to them. To replace them, read them in current (if they are cut, with "
            "get_event or get_reminder) and repeat.",
            current=full_row(ctx, item),
        )
