"""Writes a note as Markdown, line for line, escaping text only where it would otherwise read as markup."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from rcc.apps.notes.formats.dialect import PARSER, escaped, escaped_opening, spans_of
from rcc.apps.notes.formats.document import (
    LIST_KINDS,
    PLAIN,
    Block,
    Marks,
    NoteLine,
    NoteTable,
    TextSpan,
    merged,
    text_of,
    with_numbers,
)

_NESTING = ("link", "bold", "italic", "strike")
_MARKERS = {"bold": ("**", "**"), "italic": ("*", "*"), "strike": ("~~", "~~")}
_TAGS = {"bold": ("<b>", "</b>"), "italic": ("<i>", "</i>"), "strike": ("<s>", "</s>")}
_MAYBE_MARKUP = re.compile(r"[*_`~<\\]|\]\(")
_OPENS_BLOCK = re.compile(
    r"[ \t]*(?:(?:[-+*]|#{1,6}|\d{1,9}[.)])(?:[ \t]|$)|>|```|~~~"
    r"|(?=[^-]*-)(?=[^|]*\|)[-|: ]++$)"  # the rule under a table's header
)
_OPENS_WITH_ESCAPE = re.compile(r"[ \t]*\d*\\+[-+#|:.)]")
_DASHES_UNDER_A_BAR = re.compile(r"^(?=.*\|).*\n[ \t]*(?=[-:][-: ]*$)", re.MULTILINE)  # a table of one column
_INDENT = "    "


def write_markdown(blocks: Iterable[Block]) -> str:
    lines: list[str] = []
    above = ""
    for (shape, quoted), group in groupby(
        with_numbers(_with_whole_code(list(blocks))), lambda at: _shape(at[0])
    ):
        # Markdown would run these into what follows them.
        if shape != "blank" and (
            above in ("list", "table", "quote") or (above == "text" and shape == "table")
        ):
            lines.append("")
        written = "\n".join(_group(shape, list(group))).split("\n")
        lines += [f"> {line}".rstrip(" ") for line in written] if quoted else written
        above = "quote" if quoted and shape != "blank" else shape
    return "\n".join(lines).strip("\n")


def _shape(block: Block) -> tuple[str, bool]:
    """Return the kind of Markdown block that a block belongs in, and whether it is quoted."""
    if isinstance(block, NoteTable):
        return "table", False
    if block.kind in LIST_KINDS:
        return "list", block.quoted
    if block.kind != "code" and not block.text.strip():
        return "blank", block.quoted
    return block.kind, block.quoted


def _with_whole_code(blocks: list[Block]) -> Iterator[Block]:
    """Mark blank lines between lines of code as code. They have no font to show it by."""
    waiting: list[NoteLine] = []
    above = None
    for block in blocks:
        if isinstance(block, NoteLine) and block.kind not in LIST_KINDS and not block.text.strip():
            waiting.append(block)
            continue
        shape = _shape(block)
        inside = shape == above and shape[0] == "code"
        yield from (line._replace(kind="code", quoted=shape[1]) if inside else NoteLine() for line in waiting)
        yield block
        waiting, above = [], shape


def _group(shape: str, group: list[tuple[Block, int]]) -> Iterator[str]:
    """Write consecutive blocks that have the same shape."""
    if shape == "code":
        code = "\n".join(block.text for block, _ in group)
        fence = _backticks(code, 3)
        yield from (fence, code, fence)
        return
    if shape == "text":
        text = _paragraph([block.spans for block, _ in group if isinstance(block, NoteLine)])
        yield _DASHES_UNDER_A_BAR.sub(r"\g<0>\\", text)
        return
    parents: list[int] = []
    for block, position in group:
        if isinstance(block, NoteTable):
            yield _table(block)
        elif shape == "list":
            # Notes can skip a level, or start indented. A full step there would read as code.
            parents = [*(level for level in parents if level < block.level), block.level]
            yield _item(block, position, "  " * bool(parents[0]) + _INDENT * (len(parents) - 1))
        elif shape == "heading":
            yield f"{'#' * block.level} {_inline(block.spans, opens=False)}"
        else:
            yield ""


def _paragraph(lines: list[tuple[TextSpan, ...]]) -> str:
    """Write lines of text, escaping markup that forms only across lines, as from one backtick on each of
    two.
    """
    written = "\n".join(map(_inline, lines))
    if len(lines) == 1 or not any(_MAYBE_MARKUP.search(text_of(line)) for line in lines):
        return written
    whole = [span for line in lines for span in (TextSpan("\n"), *line)][1:]
    return written if _reads_as(written, map(_underlined, whole)) else _inline(whole)


def _item(line: NoteLine, position: int, indent: str) -> str:
    number = line.number or position
    marker = {"number": f"{number}. ", "check": "- [x] " if line.done else "- [ ] "}.get(line.kind, "- ")
    return indent + marker + _inline(line.spans).replace("\n", "\n" + indent + _INDENT)


def _table(table: NoteTable) -> str:
    width = max(map(len, table.rows), default=0)
    rows = [
        [_inline(cell, opens=False).replace("|", "\\|").replace("\n", "<br>") for cell in row]
        + [""] * (width - len(row))
        for row in table.rows
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in [*rows[:1], ["---"] * width, *rows[1:]] if row)


def _inline(spans: Sequence[TextSpan], *, opens: bool = True) -> str:
    """Write spans in the plainest way that parses back to them. `opens` says that they start a line."""
    spans = merged(map(_underlined, spans))
    text = text_of(spans)
    risky = any(
        _OPENS_WITH_ESCAPE.match(line) or (opens and _OPENS_BLOCK.match(line)) for line in text.split("\n")
    )
    if not risky and all(span.marks == PLAIN for span in spans) and not _MAYBE_MARKUP.search(text):
        return text
    for escape in (True,) if risky else (False, True):
        written = _nested(spans, _NESTING, _MARKERS, escape)
        written = escaped_opening(written) if risky else written
        if _reads_as(written, spans):
            return written
    # Asterisks cannot mark every stretch: one that ends in punctuation inside a word, for example.
    return _nested(spans, _NESTING, _TAGS, escape=True)


def _underlined(span: TextSpan) -> TextSpan:
    """Write an underline as `<u>`, because Markdown has none."""
    text, marks = span
    if marks.underline and text.strip() and not marks.link and not marks.code:
        text = _around(text, "<u>", "</u>")
    return TextSpan(text, marks._replace(underline=False))


def _reads_as(markdown: str, spans: Iterable[TextSpan]) -> bool:
    return _visible(spans_of(PARSER.parseInline(markdown)[0].children)) == _visible(spans)


def _visible(spans: Iterable[TextSpan]) -> list[tuple[str, Marks]]:
    return list(merged(TextSpan("".join(text.split()), marks) for text, marks in spans))


def _nested(
    spans: Iterable[TextSpan], order: Sequence[str], markers: dict[str, tuple[str, str]], escape: bool
) -> str:
    """Write spans with their markers, nesting the marks in `order`, outermost first."""
    if not order:
        return "".join(
            _code(text) if marks.code else escaped(text) if escape else text for text, marks in spans
        )
    parts = []
    for value, group in groupby(spans, lambda span: getattr(span.marks, order[0])):
        text = _nested(group, order[1:], markers, escape)
        if value and text.strip():
            text = _around(text, *(markers.get(order[0]) or ("[", f"]({_address(value)})")))
        parts.append(text)
    return "".join(parts)


def _around(text: str, before: str, after: str) -> str:
    """Put markers around text, inside any outer spaces, because a marker must touch a word."""
    core = text.strip()
    return text.replace(core, before + core + after, 1)


def _address(link: str) -> str:
    return "<" + re.sub(r"[<>\\]", r"\\\g<0>", link) + ">" if re.search(r"[\s()<>\\]", link) else link


def _code(text: str) -> str:
    if not text.strip():
        return text
    ticks, pad = _backticks(text, 1), " " if "`" in text else ""
    return _around(text, ticks + pad, pad + ticks)


def _backticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
