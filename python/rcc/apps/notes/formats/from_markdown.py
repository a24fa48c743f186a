"""Parses Markdown into a note's lines, keeping line breaks and blank lines where they were written."""

import re
from collections.abc import Iterator

from markdown_it.rules_block.table import escapedSplit
from markdown_it.tree import SyntaxTreeNode

from rcc.apps.notes.formats.dialect import MAX_NESTING, PARSER, spans_of
from rcc.apps.notes.formats.document import Block, LineKind, NoteLine, NoteTable, TextSpan, merged
from rcc.errors import RccError

_NEWLINE = re.compile(r"\r\n?|\n")
_BOX = re.compile(r"\[([ xX])\](?: |$)")


def read_plain(text: str) -> list[Block]:
    return [NoteLine((TextSpan(line),)) for line in _lines(text)]


def read_markdown(markdown: str) -> list[Block]:
    source = _lines(markdown)
    tokens = PARSER.parse("\n".join(source))
    inline = (child for token in tokens for child in token.children or ())
    # Past its limit the parser drops what is left, without a word.
    if any(token.level >= MAX_NESTING - 2 for token in (*tokens, *inline)):
        raise RccError("invalid_argument", "markdown is nested too deeply. Flatten it, or pass plain: true.")
    return list(_blocks(SyntaxTreeNode(tokens).children, NoteLine(), source))


def _lines(text: str) -> list[str]:
    return _NEWLINE.split(text.removeprefix("\ufeff").strip("\r\n"))


def _blocks(nodes: list[SyntaxTreeNode], base: NoteLine, source: list[str]) -> Iterator[Block]:
    """Convert Markdown's block nodes. `base` is an empty line at the current depth of lists and quotes."""
    for index, node in enumerate(nodes):
        start = _start(node)
        if index and not base.level:
            above = start
            while above and not source[above - 1].strip("> \t" if base.quoted else " \t"):
                above -= 1
            yield from [base] * (start - above)
        match node.type:
            case "paragraph":
                yield from (base._replace(spans=spans) for spans in _split(_inline(node)))
            case "heading":
                yield base._replace(spans=_inline(node), kind="heading", level=int(node.tag[1]))
            case "fence" | "code_block":
                for text in node.content.removesuffix("\n").split("\n"):
                    yield base._replace(spans=(TextSpan(text),), kind="code")
            case "blockquote":
                inner = base._replace(quoted=True)
                yield from list(_blocks(node.children, inner, source)) or [inner]
            case "table":
                yield _table(node, source)
            case "hr":
                yield base._replace(spans=(TextSpan(source[start].lstrip("> \t")),))
            case _:
                yield from _items(node, base, source)


def _items(node: SyntaxTreeNode, base: NoteLine, source: list[str]) -> Iterator[Block]:
    for count, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        number = count if node.type == "ordered_list" else None
        if number and item.info != node.children[0].info:
            number = int(item.info)  # 1, 1, 1 counts up; 1, 5, 9 means what it says
        rest, spans = item.children, list[TextSpan]()
        while rest and rest[0].type == "paragraph":
            spans += [TextSpan("\n" if spans else ""), *_inline(rest[0])]
            rest = rest[1:]
        kind: LineKind = "bullet" if number is None else "number"
        line = base._replace(spans=merged(spans), kind=kind, number=number)
        if kind == "bullet" and line.spans and (box := _BOX.match(line.spans[0].text)):
            first = line.spans[0]._replace(text=line.spans[0].text[box.end() :])
            line = line._replace(spans=merged([first, *line.spans[1:]]), kind="check", done=box[1] != " ")
        yield line
        yield from _blocks(rest, base._replace(level=base.level + 1), source)


def _table(node: SyntaxTreeNode, source: list[str]) -> NoteTable:
    rows = [row for section in node.children for row in section.children]
    for row in rows:
        written = escapedSplit(source[_start(row)].lstrip("> \t").removeprefix("|"))
        if any(cell.strip() for cell in written[len(row.children) :]):
            raise RccError(
                "invalid_argument",
                f"The table row on line {_start(row) + 1} of markdown has more cells than its header. "
                "Add a column, or write a | in a cell as \\|.",
            )
    return NoteTable([[_cell(cell) for cell in row.children] for row in rows])


def _cell(node: SyntaxTreeNode) -> tuple[TextSpan, ...]:
    return tuple(
        TextSpan(text if marks.code else text.replace("<br>", "\n"), marks) for text, marks in _inline(node)
    )


def _start(node: SyntaxTreeNode) -> int:
    return node.map[0] if node.map else 0


def _inline(node: SyntaxTreeNode) -> tuple[TextSpan, ...]:
    token = node.children[0].token
    return spans_of(token.children if token else None)


def _split(spans: tuple[TextSpan, ...]) -> Iterator[tuple[TextSpan, ...]]:
    """Split spans into lines at each newline."""
    line: list[TextSpan] = []
    for text, marks in spans:
        *ended, last = text.split("\n")
        for part in ended:
            yield merged([*line, TextSpan(part, marks)])
            line = []
        line.append(TextSpan(last, marks))
    yield merged(line)
