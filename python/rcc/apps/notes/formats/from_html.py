"""Parses the HTML that Notes gives to scripts."""

import re
from html.parser import HTMLParser
from typing import Any

from rcc.apps.notes.formats.document import (
    MONOSPACED,
    PLAIN,
    Block,
    Marks,
    NoteLine,
    NoteTable,
    TextSpan,
    cell_of,
    infer_style,
)

_MARKS = {
    **dict.fromkeys(("b", "strong"), "bold"),
    **dict.fromkeys(("i", "em"), "italic"),
    **dict.fromkeys(("strike", "s", "del"), "strike"),
    **dict.fromkeys(("tt", "code"), "code"),
    "u": "underline",
}
_HEADINGS = {f"h{level}": min(level, 3) for level in range(1, 7)}
_BLOCKS = {"div", "p", "li", "ul", "ol", "blockquote", "pre", "table", "tr", "td", "th"}
_VOID = {"br", "img", "hr", "meta", "col", "input", "link"}
_SIZE = re.compile(r"font-size:\s*(\d+(?:\.\d+)?)p[xt]")
_TAG = re.compile("(<[^>]*>)")
_ENTITY = re.compile("&(?:amp|lt|gt|quot)")
_OPEN_ENTITY = re.compile(f"{_ENTITY.pattern}(?!;)")


def read_html(html: str) -> list[Block]:
    reader = _Reader()
    reader.feed(_with_semicolons(html))
    reader.close()
    reader.end_line()
    return reader.blocks


def _with_semicolons(html: str) -> str:
    """Add the semicolons that Notes leaves off its entities, so that `&ltimes;` reads as `<imes;`."""
    parts = _TAG.split(html)
    if any(map(_OPEN_ENTITY.search, parts[::2])):
        parts[::2] = [_ENTITY.sub(r"\g<0>;", text) for text in parts[::2]]
    return "".join(parts)


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self._open: list[tuple[str, Marks, NoteLine]] = [("", PLAIN, NoteLine())]
        self._spans: list[TextSpan] = []
        self._line = NoteLine()
        self._tables: list[tuple[NoteTable, list[Block]]] = []  # each with the blocks that came before it
        self._breaks = 0  # those that are waiting to see whether text follows them
        self._after_table = False

    def end_line(self) -> None:
        if self._spans or (self._breaks and not self._after_table):
            self.blocks.append(infer_style(self._line._replace(spans=tuple(self._spans))))
        self._spans, self._breaks = [], 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        _, marks, line = self._open[-1]
        if tag == "br":
            self._breaks += 1
            self._line = self._line if self._spans else line
        elif tag == "img":
            self._add("[attachment]")
        if tag in _VOID:
            return
        if tag in _BLOCKS:
            self.end_line()
            self._after_table = False
        if tag == "table":
            self._tables.append((NoteTable([]), self.blocks))
            self.blocks = []
        elif tag == "tr" and self._tables:
            self._tables[-1][0].rows.append([])
        self._open.append((tag, _marks(tag, dict(attrs), marks), _line(tag, line)))

    def handle_endtag(self, tag: str) -> None:
        if all(tag != name for name, _, _ in reversed(self._open)):
            return
        while (closed := self._open.pop()[0]) != tag:
            self._close(closed)
        self._close(tag)

    def handle_data(self, data: str) -> None:
        tags = {name for name, _, _ in self._open}
        if "pre" not in tags:
            data = data.replace("\n", " " if self._spans and data.strip() else "")
        if data and not tags & {"style", "script", "title"}:
            self._add(data.replace("\u2028", "\n"))

    def _add(self, text: str) -> None:
        _, marks, line = self._open[-1]
        if not self._spans:
            self._line = line
        elif self._breaks:
            self._spans.append(TextSpan("\n" * self._breaks))
        self._breaks = 0
        self._spans.append(TextSpan(text, marks))

    def _close(self, tag: str) -> None:
        if tag in _BLOCKS:
            self.end_line()
        if tag in ("td", "th") and self._tables and (rows := self._tables[-1][0].rows):
            rows[-1].append(cell_of(self.blocks))
            self.blocks = []
        elif tag == "table":
            table, before = self._tables.pop()
            self.blocks, self._after_table = [*before, *self.blocks, table], True


def _marks(tag: str, attributes: dict[str, str | None], marks: Marks) -> Marks:
    """Return the marks that apply inside a tag."""
    changes: dict[str, Any] = {_MARKS[tag]: True} if tag in _MARKS else {}
    style = attributes.get("style") or ""
    if MONOSPACED.search(f"{attributes.get('face')} {style}"):
        changes["code"] = True
    if size := _SIZE.search(style):
        changes["size"] = float(size[1])
    if tag == "a":
        changes["link"] = attributes.get("href") or ""
    return marks._replace(**changes)


def _line(tag: str, line: NoteLine) -> NoteLine:
    """Return the line style that applies inside a tag."""
    if tag in ("ul", "ol"):
        level = line.level + 1 if line.kind in ("bullet", "number") else 0
        return line._replace(kind="bullet" if tag == "ul" else "number", level=level)
    if tag in _HEADINGS and line.kind == "text":
        return line._replace(kind="heading", level=_HEADINGS[tag])
    if tag == "pre":
        return line._replace(kind="code")
    return line._replace(quoted=True) if tag == "blockquote" else line
