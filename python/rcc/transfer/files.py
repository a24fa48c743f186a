"""Reads and creates the .ics files that callers name, and refuses any other path."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rcc import atomic
from rcc.errors import RccError, quoted
from rcc.store.context import Context

MAX_FILE_MB = 32


def read_file(ctx: Context, text: str) -> bytes:
    with _explained(text, "read"):
        path = _resolved(ctx, text)
        if ctx.config.hidden_calendars and _is_in_store(ctx, path):
            raise _refused(text, "is among the calendars' own files. Use an export of its calendar")
        if path.exists() and not path.is_file():
            raise _refused(text, "is not a file")
        with path.open("rb") as file:
            data = file.read((MAX_FILE_MB << 20) + 1)
    if len(data) > MAX_FILE_MB << 20:
        raise _refused(text, f"is over the limit of {MAX_FILE_MB} MB. Split it")
    return data


def new_path(ctx: Context, text: str) -> Path:
    """Return the path of a file that is to be created, or raise if it cannot be."""
    with _explained(text, "write"):
        path = _resolved(ctx, text)
        if _is_in_store(ctx, path):
            raise _refused(text, "is among the calendars' own files, where each item would show twice")
        if os.path.lexists(Path(text).expanduser()):
            raise FileExistsError
        path.parent.stat()
    return path


def create_file(path: Path, data: bytes) -> None:
    """Write a new file that only the user can read. It never replaces another."""
    with _explained(str(path), "write"):
        path.touch(mode=0o600, exist_ok=False)
        try:
            atomic.write_file(path, data)
        except BaseException:
            path.unlink()
            raise


def _resolved(ctx: Context, text: str) -> Path:
    path = Path(text).expanduser()
    if not path.is_absolute() and ctx.runtime.origin != "cli":  # a server's folder could be any
        raise _refused(text, "is relative. Begin it with / or ~/")
    if any(each.suffix.lower() != ".ics" for each in (path, path.resolve())):
        raise _refused(text, "must end in .ics, and so must any file that it links to")
    return path.resolve()


def _is_in_store(ctx: Context, path: Path) -> bool:
    """Return whether the path is in the store's folder, or in an account or collection linked from there."""
    folder = ctx.runtime.settings.folder or Path.home() / "Library" / "Calendars"
    places = [
        folder,
        *(each for pattern in ("*", "*/*") for each in folder.glob(pattern) if each.is_symlink()),
    ]
    # Comparing files, and not names, also holds on a disk that ignores letter case.
    return any(
        place.exists() and each.exists() and each.samefile(place)
        for place in places
        for each in (path, *path.parents)
    )


def _refused(text: str, why: str) -> RccError:
    return RccError("invalid_argument", f"{quoted(text, 200)} {why}.")


@contextmanager
def _explained(text: str, verb: str) -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        message = f"{quoted(text, 200)} exists, and an export never replaces a file. Choose another name."
        raise RccError("conflict", message) from None
    except OSError as error:
        raise RccError(
            "not_found" if isinstance(error, FileNotFoundError) else "invalid_argument",
            f"Cannot {verb} {quoted(text, 200)}: {error.strerror}.",
        ) from None
    except RuntimeError:  # pathlib's error for an unknown ~user, or a loop of links
        raise _refused(text, "leads nowhere") from None
