"""Defines the model that every conversion goes through. As in Notes, it is a flat list of styled lines."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Literal, NamedTuple

LineKind = Literal["text", "heading", "code", "bullet", "number", "check"]

LIST_KINDS = ("bullet", "number", "check")
MONOSPACED = re.compile("courier|menlo|monaco|mono(?!type)", re.IGNORECASE)

_PADDING = re.compile("^[ \xa0]+|[ \xa0]{2,}", re.MULTILINE)


class Marks(NamedTuple):
    link: str = ""
    bold: bool = False
    italic: bool = False
    strike: bool = False
    underline: bool = False
    code: bool = False
    size: float = 0


PLAIN = Marks()


class TextSpan(NamedTuple):
    text: str  # a newline in it is a break inside the line
    marks: Marks = PLAIN


class NoteLine(NamedTuple):
    spans: tuple[TextSpan, ...] = ()
    kind: LineKind = "text"
    level: int = 0  # of a heading, from 1; or how deep the line is in a list, from 0
    quoted: bool = False
    done: bool = False
    number: int | None = None  # of a list item, where the writer chose one

    @property
    def text(self) -> str:
        return text_of(self.spans)


class NoteTable(NamedTuple):
    rows: list[list[tuple[TextSpan, ...]]]

    @property
    def text(self) -> str:
        return "\n".join(" | ".join(map(text_of, row)) for row in self.rows)


Block = NoteLine | NoteTable


def text_of(spans: Iterable[TextSpan]) -> str:
    return "".join(span.text for span in spans)


def letters(blocks: Iterable[Block]) -> str:
    """Return the text without white space, which Notes and HTML do not keep exactly."""
    return "".join("".join(block.text.split()) for block in blocks)


def merged(spans: Iterable[TextSpan]) -> tuple[TextSpan, ...]:
    """Join neighbouring spans that have the same marks, and drop empty ones."""
    groups = groupby((span for span in spans if span.text), lambda span: span.marks)
    return tuple(TextSpan(text_of(group), marks) for marks, group in groups)


def cell_of(blocks: Iterable[Block]) -> tuple[TextSpan, ...]:
    """Join blocks into the content of one table cell."""
    lines = (block.spans if isinstance(block, NoteLine) else (TextSpan(block.text),) for block in blocks)
    return merged([span for spans in lines for span in (TextSpan("\n"), *spans)][1:])


def with_padding(text: str, space: str) -> str:
    """Replace leading and repeated spaces with `space`.

    HTML collapses them, so they are written as no-break spaces and read back as plain ones.
    """
    return _PADDING.sub(lambda run: space * len(run[0]), text)


def infer_style(line: NoteLine) -> NoteLine:
    """Recognize a heading or code by its look: Notes stores scripted ones as large bold text or a font."""
    shown = [span.marks for span in line.spans if span.text.strip()]
    if line.kind == "text" and shown:
        size = min(marks.size for marks in shown)
        if size >= 18 and all(marks.bold for marks in shown):
            line = line._replace(kind="heading", level=1 if size >= 24 else 2)
        elif all(marks.code and not marks.link for marks in shown):
            line = line._replace(kind="code")
    spans = merged(
        TextSpan(text, marks._replace(size=0, bold=marks.bold and line.kind != "heading"))
        for text, marks in line.spans
    )
    return line._replace(spans=tuple(TextSpan(with_padding(text, " "), marks) for text, marks in spans))


def with_numbers(blocks: Iterable[Block]) -> Iterator[tuple[Block, int]]:
    """Yield each block with the number that Notes shows for it, or 0 outside a numbered list."""
    counts: dict[int, int] = {}
    for block in blocks:
        if isinstance(block, NoteLine) and block.kind in LIST_KINDS:
            count = counts.get(block.level, 0) + 1 if block.kind == "number" else 0
            counts = {level: n for level, n in counts.items() if level < block.level} | {block.level: count}
            yield block, count
        else:
            counts = {}
            yield block, 0
