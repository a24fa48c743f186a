"""Names what a note would lose if it were rewritten through scripting. An unknown field counts as a loss."""

import re
from collections.abc import Iterator
from typing import Any

from google.protobuf.unknown_fields import UnknownFieldSet

from rcc.apps.notes.formats.document import NoteLine, TextSpan
from rcc.apps.notes.formats.from_protobuf import parse_body, read_body, runs_of

_UNKNOWN = "formatting that rcc does not know"

# Fields that `schema` does not declare, by number. None marks one that holds nothing of the user's.
_RUN_FIELDS = {8: "superscript or subscript", 10: "text colour", 13: None, 14: "highlighting"}  # 13: a time
_PARAGRAPH_FIELDS = {2: "alignment", 7: "a list's first number", 9: None}  # 9: an identifier
_TYPED = (3, 1)  # a paragraph field and its value, which real databases have on plain typed text

_BODY, _TITLE, _BULLET, _NUMBER = -1, 0, 100, 102
_STYLES = {
    _TITLE: "heading styles",
    1: "heading styles",
    2: "heading styles",
    4: "monostyled text",
    101: "dashed lists",
    103: "checklists",
}
_ATTACHMENTS = {"hashtag": "tags", "mention": "mentions", "link": "links to notes", "table": "tables"}
_SCRIPTED_HEADING_SIZES = {1: 24, 2: 18}  # by level
_ODD_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2029\ufffd]")


def losses(data: bytes | None) -> list[str]:
    """Return what of a note's body `write_html` could not bring back. Raises `Undecodable`."""
    body = parse_body(data)
    lines = read_body(data, lambda _: TextSpan(""))
    found: list[str | None] = []
    number = 0  # of the line in which the run starts
    for text, run in runs_of(body):
        parts = text.split("\n")
        styled = [lines[number + n] for n, part in enumerate(parts) if part.strip()]
        found += _in_text(text, run)
        found += _in_paragraph(run.paragraph, is_first_line=not "".join(parts[number == 0 :]).strip())
        found += (_in_font(run.font, line) for line in styled if isinstance(line, NoteLine))
        number += len(parts) - 1
    return list(dict.fromkeys(filter(None, found)))


def _in_text(text: str, run: Any) -> Iterator[str | None]:
    if run.HasField("attachment") or "\ufffc" in text:
        yield _ATTACHMENTS.get(run.attachment.type.rpartition(".")[2], "attachments")
    if run.underline and not run.link:
        yield "underlining"
    if run.weight > 3:
        yield _UNKNOWN
    if "\u2028" in text:
        yield "line breaks inside a paragraph"
    if _ODD_CHARACTER.search(text):
        yield "characters that HTML cannot hold"
    yield from (_RUN_FIELDS.get(each.field_number, _UNKNOWN) for each in _undeclared(run))


def _in_paragraph(paragraph: Any, *, is_first_line: bool) -> Iterator[str | None]:
    style = paragraph.style if paragraph.HasField("style") else _BODY
    if style not in (_BODY, _BULLET, _NUMBER) and not (style == _TITLE and is_first_line):
        yield _STYLES.get(style, _UNKNOWN)
    elif paragraph.indent and style not in (_BULLET, _NUMBER):
        yield "indentation"
    if paragraph.HasField("check"):
        yield "checklists"
    if paragraph.quote:
        yield "block quotes"
    for each in _undeclared(paragraph):
        if (each.field_number, each.data) != _TYPED:
            yield _PARAGRAPH_FIELDS.get(each.field_number, _UNKNOWN)


def _in_font(font: Any, line: NoteLine) -> str | None:
    """Allow only the fonts that scripting itself gives to headings and code."""
    size = _SCRIPTED_HEADING_SIZES.get(line.level) if line.kind == "heading" else None
    is_usual = font.name in ("", "Courier") or font.name.startswith(".AppleSystemUIFont")
    is_kept = is_usual and font.size in (0, size) and (size or not _undeclared(font))
    return None if is_kept else "fonts or text sizes"


def _undeclared(message: Any) -> list[Any]:
    """Return the fields that `schema` does not declare, except those that are zero, which is the default."""
    fields: Any = UnknownFieldSet(message)
    return [each for each in fields if each.data != 0]
