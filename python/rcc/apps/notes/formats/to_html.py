"""Writes HTML in the few tags that Notes accepts. Anything that it has no tag for is written as text."""

from collections.abc import Iterable
from html import escape

from rcc.apps.notes.formats.document import (
    LIST_KINDS,
    Block,
    NoteLine,
    NoteTable,
    TextSpan,
    with_numbers,
    with_padding,
)

BLANK = "<div><br></div>"

_TAGS = {"code": "tt", "strike": "strike", "italic": "i", "bold": "b"}
_TAB = '<span style="white-space:pre">\t</span>'
_INDENT = "    "


def write_html(blocks: Iterable[Block]) -> str:
    parts: list[str] = []
    lists: list[str] = []

    def close_lists(depth: int) -> None:
        while len(lists) > depth:
            parts.append(f"</{lists.pop()}>")

    spelled_out = False  # once one item's number is text, so is the rest of its list
    for block, position in with_numbers(blocks):
        if not isinstance(block, NoteLine) or block.kind not in LIST_KINDS:
            spelled_out = False
        elif not (spelled_out := spelled_out or block.quoted or block.number not in (None, position)):
            tag = "ol" if block.kind == "number" else "ul"
            close_lists(block.level + 1)
            if lists[block.level :] != [tag]:
                close_lists(block.level)
            while len(lists) <= block.level:
                lists.append(tag)
                parts.append(f"<{tag}>")
            parts.append(f"<li>{_inline([TextSpan(_box(block)), *block.spans])}</li>")
            continue
        close_lists(0)
        parts.append(_table(block) if isinstance(block, NoteTable) else _line(block))
    close_lists(0)
    return "".join(parts)


def _box(line: NoteLine) -> str:
    return "" if line.kind != "check" else "☑ " if line.done else "☐ "


def _line(line: NoteLine) -> str:
    prefix = "> " if line.quoted else ""
    if line.kind != "heading":
        prefix += _INDENT * line.level
        prefix += {"bullet": "• ", "number": f"{line.number}. "}.get(line.kind, _box(line))
    content = _inline([TextSpan(prefix), *line.spans])
    tag = {"heading": f"h{min(line.level, 3)}", "code": "tt"}.get(line.kind)
    return f"<div><{tag}>{content}</{tag}></div>" if tag else f"<div>{content}</div>"


def _table(table: NoteTable) -> str:
    rows = ("".join(f"<td><div>{_inline(cell)}</div></td>" for cell in row) for row in table.rows)
    return f"<div><table><tbody>{''.join(f'<tr>{row}</tr>' for row in rows)}</tbody></table></div>"


def _inline(spans: Iterable[TextSpan]) -> str:
    spans = [span for span in spans if span.text]
    padded = with_padding("".join(span.text for span in spans), "\xa0")
    parts, start = [], 0
    for text, marks in spans:
        html = escape(padded[start : start + len(text)], quote=False)
        html = html.replace("\xa0", "&nbsp;").replace("\t", _TAB).replace("\n", "<br>")
        start += len(text)
        for mark, tag in _TAGS.items():
            html = f"<{tag}>{html}</{tag}>" if getattr(marks, mark) else html
        parts.append(f'<a href="{escape(marks.link)}">{html}</a>' if marks.link else html)
    return "".join(parts) or "<br>"
