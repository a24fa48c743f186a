"""Decides which files may be sent, and copies them to where Messages can read them."""

import os
import shutil
import stat
import uuid
from pathlib import Path

from rcc.errors import RccError, quoted
from rcc.settings import Settings

MAX_BYTES = 100_000_000

_OUTBOX = "Library/Messages/Attachments/rcc"


def sendable_file(settings: Settings, text: str) -> Path:
    """Return an attachment's path with links resolved. Raises unless it is a file that may be sent."""
    given = Path.home() / text[2:] if text.startswith("~/") else Path(text)
    if not given.is_absolute():
        raise RccError(
            "invalid_argument", f"attachment {quoted(text)} is not a full path. Start with / or ~/."
        )
    try:
        for path in (Path(os.path.normpath(given)), Path(os.path.realpath(given))):
            if place := _protected_place(settings, path):
                raise RccError(
                    "permission_denied",
                    f"rcc sends nothing from {place}, where private data is kept. Nothing was sent.",
                )
        status = path.stat()
    except OSError as error:
        raise RccError("not_found", f"Cannot read attachment {quoted(text)}: {error.strerror}.") from None
    if not stat.S_ISREG(status.st_mode):
        raise RccError(
            "invalid_argument", f"attachment {quoted(text)} is not a file. Compress a folder first."
        )
    if status.st_size > MAX_BYTES:
        raise RccError("invalid_argument", f"attachment {quoted(text)} is larger than Messages' 100 MB.")
    return path


def _protected_place(settings: Settings, path: Path) -> str | None:
    """Name the private place that a path is in, for an error message, or return None."""
    home = Path.home()
    own = [settings.home, settings.folder, Path(__file__).parents[2]]
    if any(_is_within(path, folder) for folder in own if folder):
        return "its own folders"
    if _is_within(path, home / "Library"):
        return "~/Library"
    if _is_within(path, Path("/dev/fd")):  # on a Mac these are not links, and one is rcc's database
        return "its own open files"
    # Dotfile managers keep the real ~/.ssh elsewhere, and link to it.
    linked = (each.resolve() for each in home.glob(".*") if each.is_symlink() and each.exists())
    if any(_is_within(path, each) for each in linked if not home.resolve().is_relative_to(each)):
        return "what a hidden folder or file links to"
    below = next(
        (path.relative_to(each) for each in (home, home.resolve()) if path.is_relative_to(each)), path
    )
    return "a hidden folder or file" if any(part.startswith(".") for part in below.parts) else None


def _is_within(path: Path, folder: Path) -> bool:
    """Return whether a path is under a folder, by name or by file identity.

    A Mac's paths ignore case, and its home folders can be reached by two paths.
    """
    if Path(str(path).casefold()).is_relative_to(str(folder).casefold()):
        return True
    return folder.exists() and any(each.exists() and each.samefile(folder) for each in path.parents)


def stage(path: Path) -> Path:
    """Copy a file into Messages' own folder, and return the copy.

    Messages is sandboxed: given a file from elsewhere, it reports success and sends nothing.
    """
    folder = Path.home() / _OUTBOX / str(uuid.uuid4())
    try:
        folder.mkdir(mode=0o700, parents=True)
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NOFOLLOW)) as source:
            (copy := folder / path.name).touch(mode=0o600)
            with copy.open("wb") as target:
                shutil.copyfileobj(source, target)
    except OSError as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise RccError(
            "permission_denied",
            f"Cannot copy the attachment to ~/{_OUTBOX}: {error.strerror}. Nothing was sent. "
            "`rcc doctor` checks Full Disk Access.",
        ) from None
    return copy
