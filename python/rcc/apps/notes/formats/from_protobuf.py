"""Decodes a note's body and tables from the protobuf messages in NoteStore.sqlite."""

import zlib
from collections.abc import Callable, Iterator
from typing import Any

from google.protobuf.message import DecodeError

from rcc.apps.notes.formats.document import (
    LIST_KINDS,
    MONOSPACED,
    Block,
    LineKind,
    Marks,
    NoteLine,
    NoteTable,
    TextSpan,
    cell_of,
    infer_style,
)
from rcc.apps.notes.formats.schema import NoteFile, TableFile

Attached = Callable[[str], TextSpan | NoteTable]  # what stands for the attachment with this identifier

_PLACEHOLDER = "\ufffc"
_GZIP = b"\x1f\x8b"
_HEADINGS = {0: 1, 1: 2, 2: 3}
_KINDS: dict[int, LineKind] = {4: "code", 100: "bullet", 101: "bullet", 102: "number", 103: "check"}


class Undecodable(Exception):
    """Says that data is damaged, not downloaded yet, or in a form that rcc does not know."""


def parse_body(data: bytes | None) -> Any:
    """Return a note's `Text` message."""
    return _parse(NoteFile, data).text


def read_body(data: bytes | None, attached: Attached) -> list[Block]:
    return _blocks(parse_body(data), attached)


def read_words(data: bytes | None, attached: Attached) -> str:
    """Return a note's plain text, for searching. It skips the styles, which take most of the time to
    decode.
    """
    body = parse_body(data)
    first, *rest = body.string.decode(errors="replace").split(_PLACEHOLDER)
    if not rest:
        return str(first)
    inserts = (attached(run.attachment.id).text for run in body.runs if run.HasField("attachment"))
    return "".join([first, *(next(inserts, "") + part for part in rest)])


def read_table(data: bytes | None, attached: Attached) -> NoteTable:
    try:
        return _table(_parse(TableFile, data).graph, attached)
    except (LookupError, StopIteration):
        raise Undecodable from None


def _parse(file: Any, data: bytes | None) -> Any:
    data = data or b""
    try:
        version = file.FromString(zlib.decompress(data, wbits=31) if data[:2] == _GZIP else data).version
    except (zlib.error, DecodeError):
        raise Undecodable from None
    if not version.ListFields():
        raise Undecodable
    return version


def _blocks(body: Any, attached: Attached) -> list[Block]:
    blocks: list[Block] = []
    spans: list[TextSpan] = []
    paragraph, after_table = None, False

    def end_line() -> None:
        blocks.append(infer_style(_styled(tuple(spans), paragraph)))
        spans.clear()

    for text, run in runs_of(body):
        marks = _marks(run)
        for index, part in enumerate(text.split("\n")):
            if index:
                if spans or not after_table:
                    paragraph = run.paragraph
                    end_line()
                after_table = False
            if not part:
                continue
            paragraph = run.paragraph
            if _PLACEHOLDER not in part or not run.HasField("attachment"):
                spans.append(TextSpan(part.replace("\u2028", "\n"), marks))
            elif isinstance(insert := attached(run.attachment.id), TextSpan):
                spans.append(insert)
            else:
                if spans:
                    end_line()
                blocks.append(insert)
                after_table = True
    if spans:
        end_line()
    return blocks


def runs_of(body: Any) -> Iterator[tuple[str, Any]]:
    """Yield each attribute run with its text.

    Lengths count UTF-16 units. A run that ends inside a character gets the whole character.
    """
    units = body.string.decode(errors="replace").encode("utf-16-be")
    start = total = 0
    for run in body.runs:
        total += 2 * run.length
        end = total + 2 if total < len(units) and 0xDC <= units[total] <= 0xDF else total
        yield units[start:end].decode("utf-16-be"), run
        start = end
    if start < len(units):
        yield units[start:].decode("utf-16-be"), body.runs.add()


def _marks(run: Any) -> Marks:
    return Marks(
        link=run.link,
        bold=run.weight in (1, 3),
        italic=run.weight in (2, 3),
        strike=bool(run.strike),
        underline=bool(run.underline),
        code=bool(MONOSPACED.search(run.font.name)),
        size=run.font.size,
    )


def _styled(spans: tuple[TextSpan, ...], paragraph: Any) -> NoteLine:
    style = paragraph.style if paragraph.HasField("style") else -1
    quoted = bool(paragraph.quote)
    if style in _HEADINGS:
        return NoteLine(spans, "heading", _HEADINGS[style], quoted)
    kind = _KINDS.get(style, "text")
    level = max(0, paragraph.indent) if kind in LIST_KINDS else 0
    return NoteLine(spans, kind, level, quoted, bool(paragraph.check.done))


def _table(graph: Any, attached: Attached) -> NoteTable:
    """Rebuild a table's cells from the graph of objects in which Notes stores it for merging."""
    objects = graph.objects
    maps = [each.map for each in objects if each.HasField("map")]
    root = next(each for each in maps if graph.types[each.type] == "com.apple.notes.ICTable")
    parts = {graph.keys[entry.key]: objects[entry.value.object] for entry in root.entries}

    def uuid(reference: Any) -> Any:
        return graph.uuids[objects[reference.object].map.entries[0].value.number]

    def places(name: str) -> tuple[int, dict[bytes, int]]:
        """Return the count of rows or columns, and each one's index by UUID or alias. Deleted ones have
        none.
        """
        ordering = parts[name].set.ordering
        place = {member.uuid: index for index, member in enumerate(ordering.array.members)}
        aliases = {
            uuid(e.value): place[uuid(e.key)] for e in ordering.aliases.entries if uuid(e.key) in place
        }
        return len(place), place | aliases

    (height, row_at), (width, column_at) = places("crRows"), places("crColumns")
    rows: list[list[tuple[TextSpan, ...]]] = [[()] * width for _ in range(height)]
    for column in parts["cellColumns"].dictionary.entries:
        for cell in objects[column.value.object].dictionary.entries:
            y, x = row_at.get(uuid(cell.key)), column_at.get(uuid(column.key))
            if y is not None and x is not None:
                rows[y][x] = cell_of(_blocks(objects[cell.value.object].text, attached))
    if any(e.value.string == "CRTableColumnDirectionRightToLeft" for each in maps for e in each.entries):
        rows = [row[::-1] for row in rows]
    return NoteTable(rows)
