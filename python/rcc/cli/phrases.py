"""Days, lengths and calendars as a person reads them."""

import re
from collections.abc import Mapping
from datetime import date
from zlib import crc32

from rcc.cli.terminal import Piece, piece

Colors = Mapping[str, str]  # a calendar's or list's label: its #RRGGBB

_SPARE_COLORS = ("blue", "green", "magenta", "cyan", "yellow")


def long_day(day: str) -> str:
    """`Monday 1 March 2027`, from a day or the start of a time."""
    known = date.fromisoformat(day[:10])
    return f"{known:%A} {known.day} {known:%B %Y}"


def short_day(day: str, as_of: str) -> str:
    """`Mon 1 Mar`, with its year if that is not this one."""
    known = date.fromisoformat(day[:10])
    return f"{known:%a} {known.day} {known:%b}" + (f" {known.year}" if day[:4] != as_of[:4] else "")


def day_and_time(moment: str, as_of: str) -> str:
    return f"{short_day(moment, as_of)} {moment[11:16]}".rstrip()


def length(minutes: int) -> str:
    hours, rest = divmod(minutes, 60)
    return " ".join(f"{number} {unit}" for number, unit in ((hours, "h"), (rest, "min")) if number)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def bullet(mark: str, label: str, colors: Colors) -> Piece:
    """In the calendar's colour or, if it has none, one that its name decides."""
    color = colors.get(label, "")
    if not re.fullmatch(r"#[0-9a-fA-F]{6}", color):
        color = _SPARE_COLORS[crc32(label.encode()) % len(_SPARE_COLORS)]
    return piece(f"{mark} ", color)


def aside(*parts: object) -> Piece:
    return piece(" · ".join(str(part) for part in parts if part), "dim")
