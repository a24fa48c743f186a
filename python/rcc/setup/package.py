"""Finds what the package ships: the `rcc` command, the Swift sources, and perhaps a prebuilt helper."""

import os
import re
import sys
from hashlib import sha256
from importlib.metadata import distributions
from pathlib import Path

import rcc
from rcc.errors import RccError
from rcc.setup.programs import on_mac

PACKAGE = Path(rcc.__file__).parent
# Zipped, because Homebrew re-signs any bare binary that it finds.
PREBUILT = PACKAGE / "prebuilt" / "rcc-helper.zip"
# One program under two names. The second is for where the first is ambiguous: Qt has an `rcc` too.
COMMANDS = ("rcc", rcc.NAME)


def prebuilt_archive() -> Path | None:
    return PREBUILT if on_mac() and PREBUILT.exists() else None


def helper_sources() -> Path:
    """Return the `helper-swift` folder, in the wheel or in an editable install's checkout."""
    for root in (PACKAGE / "swift", PACKAGE.parent.parent):
        if (root / "helper-swift" / "Sources").is_dir():
            return root / "helper-swift"
    raise RccError("helper_unavailable", "This copy of rcc lacks the helper's sources. Install rcc again.")


def resources() -> Path:
    return helper_sources() / "Resources"


def helper_digest() -> str:
    """Return a digest of what the helper is made from, which tells whether an installed one is outdated."""
    if archive := prebuilt_archive():
        return file_digest(archive)
    root = helper_sources()
    folders = ("Sources", "Resources") if on_mac() else ("Sources", "Resources", "StandIns")
    files = [path for name in folders for path in (root / name).rglob("[!.]*")]
    listing = [(path.relative_to(root).as_posix(), file_digest(path)) for path in files if path.is_file()]
    return sha256(repr(sorted(listing)).encode()).hexdigest()


def file_digest(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()


def runs_from_a_cache() -> bool:
    """Return whether rcc runs from a folder that may be cleared at any time, as under uvx."""
    return any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).parents)


def launcher() -> Path:
    """Return a path to the `rcc` command that survives an upgrade. Raises if there is none."""
    if runs_from_a_cache():
        raise RccError(
            "unsupported",
            "This rcc runs from a cache, as under uvx, and would vanish from under Claude. "
            "Install it with `uv tool install` or `pipx install`, then run `rcc setup`.",
        )
    for distribution in distributions(name=rcc.NAME):
        for file in distribution.files or ():
            if file.parts[-2:] == ("bin", "rcc"):
                return unversioned(Path(os.path.normpath(str(file.locate()))))
    raise RccError("unsupported", "The rcc command is not installed. Install the package, then run it.")


def unversioned(path: Path) -> Path:
    """Turn Homebrew's `Cellar/NAME/VERSION`, which an upgrade deletes, into its lasting `opt/NAME`."""
    return Path(re.sub(r"/Cellar/([^/]+)/[^/]+/", r"/opt/\1/", str(path), count=1))
