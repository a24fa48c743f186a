"""Lays out coloured text in columns. Rich is loaded only for colour, or to measure wide characters."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TextIO

# Controls, line separators, and the marks that reverse the direction of what follows.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

_NARROWEST = 12  # cells that a title keeps on any screen
_READABLE = 28  # cells that a title should keep where it can

# What the views draw with. Each is one cell wide.
_OWN_MARKS = str.maketrans(dict.fromkeys("●○✓·–…", " "))


class Piece(NamedTuple):
    """A run of text in one Rich style. Make one with `piece`, which makes the text safe to print."""

    text: str
    style: str


Line = list[Piece]


def safe(text: object) -> str:
    """Return text as one line, without characters that could control a terminal."""
    return UNSAFE.sub(lambda match: " " if match[0].isspace() else "\ufffd", str(text))


def piece(text: object, style: str = "") -> Piece:
    return Piece(safe(text), style)


def width_of(line: Line) -> int:
    text = "".join(each.text for each in line).translate(_OWN_MARKS)
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def fitted(line: Line, width: int) -> Line:
    """Cut a line to `width` cells with an ellipsis, never inside a wide character."""
    if width_of(line) <= width:
        return line
    from rich.cells import set_cell_size

    kept: Line = []
    for each in line:
        room = width - 1 - width_of(kept)
        if width_of([each]) > room:
            return [*kept, Piece(set_cell_size(each.text, max(room, 0)).rstrip() + "…", each.style)]
        kept.append(each)
    return kept


def screen_width(stream: TextIO | None = None) -> int | None:
    """Return the terminal's width, or None for a file or a pipe, where nothing is cut."""
    return shutil.get_terminal_size().columns if (stream or sys.stdout).isatty() else None


def columns(rows: Sequence[Sequence[Line]], *, flexible: int, movable: int | None = None) -> list[Line]:
    """Align rows of cells in columns. A row of one cell, such as a heading, is left as it is.

    On a screen, never in a pipe, the `flexible` column is cut to fit. If that would make it unreadable, the
    `movable` column joins the last one. A row that is too long for the columns gives up its alignment. If
    its last cell still does not fit, that goes on a line of its own, since it may be what says "canceled".
    """
    table = [row for row in rows if len(row) > 1]
    widths = [max(map(width_of, column)) for column in zip(*table, strict=True)]
    screen = screen_width()
    if table and screen:
        room = screen - sum(width + 2 for width in widths[:-1] if width) + widths[flexible]
        if movable is not None and widths[movable] and room < min(widths[flexible], _READABLE):
            return columns([_moved(row, movable) for row in rows], flexible=flexible)
        widths[flexible] = min(
            widths[flexible], max(_NARROWEST, min(room, _READABLE), room - min(widths[-1], room // 3))
        )
    elif table:
        widths[flexible] = min(widths[flexible], 60)  # a longer one pushes only its own row along
    longest = widths[flexible] if table else 0
    if table and screen:
        widths[flexible] = _best_width(
            [(width_of(row[flexible]), width_of(row[-1])) for row in table], longest, room
        )
    lines = []
    for row in rows:
        line = _aligned(row, widths, screen)
        if (
            screen
            and len(row) > 1
            and (width_of(row[flexible]) > widths[flexible] or width_of(line + row[-1]) > screen)
        ):
            line = _aligned(row, _with_width(widths, flexible, min(width_of(row[flexible]), longest)), screen)
        if screen and len(row) > 1 and width_of(row[-1]) and width_of(line + row[-1]) > screen:
            line = _aligned(row, _with_width(widths, flexible, max(room, widths[flexible])), screen)
            indent = sum(width + 2 for width in widths[:flexible] if width) + 2
            lines.append(_trimmed(line))
            line = [Piece(" " * max(4, min(indent, screen - width_of(row[-1]))), "")]
        line = _trimmed(line + row[-1])
        lines.append(fitted(line, screen) if screen and len(row) > 1 else line)
    return lines


def _best_width(rows: list[tuple[int, int]], longest: int, room: int) -> int:
    """Return the width for the flexible column at which most rows line up and fit on one line.

    Each row is the widths of its flexible and last cells, which share `room`. Cells are cut to `longest`.
    """
    rows = [(min(own, longest), last) for own, last in rows]
    widths = sorted({own for own, _ in rows}, reverse=True)
    return max(widths, key=lambda width: sum(own <= width <= room - last for own, last in rows))


def _aligned(row: Sequence[Line], widths: Sequence[int], screen: int | None) -> Line:
    """Join all but the last of a row's cells, each padded to its width and, on a screen, cut to it."""
    line: Line = []
    for whole, width in zip(row[:-1], widths, strict=False):
        cell = fitted(whole, width) if screen else whole
        if width:
            line += [*cell, Piece(" " * max(2, width - width_of(cell) + 2), "")]
    return line


def _with_width(widths: list[int], column: int, width: int) -> list[int]:
    return [*widths[:column], width, *widths[column + 1 :]]


def _moved(row: Sequence[Line], column: int) -> Sequence[Line]:
    if len(row) == 1 or not row[column]:
        return row
    return [*row[:column], [], *row[column + 1 : -1], [*row[column], Piece(" · ", "dim"), *row[-1]]]


def _trimmed(line: Line) -> Line:
    while line and not line[-1].text.strip():
        line.pop()
    return line


def in_color() -> bool:
    return not os.environ.get("NO_COLOR") and bool(sys.stdout.isatty() or os.environ.get("FORCE_COLOR"))


def print_lines(lines: Iterable[Line]) -> None:
    if not in_color():
        sys.stdout.write("".join("".join(each.text for each in line) + "\n" for line in lines))
    else:
        from rich.console import Console
        from rich.segment import Segment, Segments
        from rich.style import Style

        segments = (
            Segment(text, Style.parse(style) if style else None)
            for line in lines
            for text, style in [*line, ("\n", "")]
        )
        Console(soft_wrap=True).print(Segments(segments), end="")
    sys.stdout.flush()
