"""Saves the agenda page as a file."""

from pathlib import Path

from rcc.atomic import write_file
from rcc.errors import RccError, quoted
from rcc.view.page import saved_page

_MARK = b'<meta name="generator" content="rcc agenda">'  # near the top of page.html


def save_page(path: Path, reply_json: str) -> None:
    """Write the page with a reply inside. Raises rather than replace a file that is not an agenda page."""
    name = quoted(str(path), 300)
    if path.suffix.lower() not in (".html", ".htm"):
        raise RccError("invalid_argument", f"{name} does not end in .html, so a browser would not draw it.")
    try:
        if path.exists() and not _is_replaceable(path):
            raise RccError("conflict", f"{name} exists and is not an agenda page. Choose another name.")
        write_file(path, saved_page(reply_json).encode())
    except OSError as error:
        raise RccError("invalid_argument", f"Cannot write {name}: {error.strerror}.") from None


def _is_replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(1000)
    return not start or _MARK in start
