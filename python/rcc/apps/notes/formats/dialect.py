"""Defines the dialect of Markdown that notes are read and written in, in which plain text stays as it is.

HTML and entities are not interpreted, and a backslash is an escape only where it could hold back
markup. So `\\\\server\\share`, `\\d+\\.` and `&amp;` arrive as they were written.
"""

import re
from collections.abc import Iterable

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from rcc.apps.notes.formats.document import PLAIN, TextSpan, merged

MAX_NESTING = 60

_INLINE = r"[*_`~\[\]<>]"
_OPENING = r"[-+#|:]"
_BEFORE_INLINE = re.compile(rf"(?<!\\)(\\*+)({_INLINE})")
_BEFORE_OPENING = re.compile(
    rf"^([ \t]*+(?=\\*+{_OPENING})|[ \t]*+\d{{1,9}}(?=\\*+[.)]))(\\*+)(.)", re.MULTILINE
)
_BACKSLASHES = re.compile(r"\\+")
_MARKS = {"strong_open": "bold", "em_open": "italic", "s_open": "strike"}


def escaped(text: str) -> str:
    """Escape each character that could be inline markup."""
    return _BEFORE_INLINE.sub(r"\1\1\\\2", text)


def escaped_opening(text: str) -> str:
    """Escape the start of each line, so that none begins a list, heading or table."""
    return _BEFORE_OPENING.sub(r"\1\2\2\\\3", text)


def _backslashes(state: StateInline, silent: bool) -> bool:
    """Parse a run of backslashes, as escapes only before markup. This replaces markdown-it's own rule."""
    run = _BACKSLASHES.match(state.src, state.pos, state.posMax)
    if run is None:
        return False
    text, end = run[0], run.end()
    opening = _BEFORE_OPENING.match(state.src, state.src.rfind("\n", 0, state.pos) + 1)
    if end < state.posMax and (re.match(_INLINE, state.src[end]) or (opening and opening.end(2) == end)):
        pairs, odd = divmod(len(text), 2)
        text, end = "\\" * pairs + state.src[end : end + odd], end + odd
    if not silent:
        state.push("text_special", "", 0).content = text
    state.pos = end
    return True


PARSER = MarkdownIt("js-default", {"maxNesting": MAX_NESTING}).disable(["entity", "reference", "lheading"])
PARSER.inline.ruler.at("escape", _backslashes)
# The default would rewrite an address that the user gave: percent-encoded, and in Punycode.
PARSER.normalizeLink = PARSER.normalizeLinkText = str  # type: ignore[method-assign, assignment]


def spans_of(tokens: Iterable[Token] | None) -> tuple[TextSpan, ...]:
    """Convert markdown-it's inline tokens to spans."""
    spans: list[TextSpan] = []
    stack = [PLAIN]
    for token in tokens or ():
        marks = stack[-1]
        if token.type in _MARKS:
            stack.append(marks._replace(**{_MARKS[token.type]: True}))  # type: ignore[arg-type]
        elif token.type == "link_open":
            stack.append(marks._replace(link=str(token.attrs["href"])))
        elif token.nesting < 0:
            stack.pop()
        elif token.type == "image":
            address = str(token.attrs["src"])
            spans.append(TextSpan(token.content or address, marks._replace(link=address)))
        elif token.type in ("softbreak", "hardbreak"):
            spans.append(TextSpan("\n", marks))
        else:
            spans.append(TextSpan(token.content, marks._replace(code=token.type == "code_inline")))
    return merged(spans)
