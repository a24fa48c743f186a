"""Settings files, which may not exist yet."""

from pathlib import Path

from rcc.atomic import write_file
from rcc.state.database import make_private_dir


def replace_file(path: Path, data: bytes) -> None:
    """Atomic. An existing file keeps its mode, and a new one is private."""
    make_private_dir(path.parent)
    write_file(path, data)


def read_if_present(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""
