"""What the installed package carries: the `rcc` command, the Swift sources, and perhaps a signed helper."""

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


def prebuilt_archive() -> Path | None:
    return PREBUILT if on_mac() and PREBUILT.exists() else None


def swift_package() -> Path:
    """In a wheel, or else in the checkout that an editable install runs from."""
    for root in (PACKAGE / "swift", PACKAGE.parent.parent):
        if (root / "Package.swift").exists():
            return root
    raise RccError("helper_unavailable", "This copy of rcc lacks the helper's sources. Install rcc again.")


def resources() -> Path:
    return swift_package() / "helper-swift" / "Resources"


def helper_digest() -> str:
    """Changes exactly when the package would give another helper."""
    if archive := prebuilt_archive():
        return file_digest(archive)
    root = swift_package()
    folders = ("Sources", "Resources") if on_mac() else ("Sources", "Resources", "StandIns")
    files = [path for name in folders for path in (root / "helper-swift" / name).rglob("[!.]*")]
    listing = [
        (path.relative_to(root).as_posix(), file_digest(path))
        for path in (root / "Package.swift", *files)
        if path.is_file()
    ]
    return sha256(repr(sorted(listing)).encode()).hexdigest()


def file_digest(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()


def runs_from_a_cache() -> bool:
    return any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).parents)


def launcher() -> Path:
    """The `rcc` command, at a path that an upgrade of the package keeps."""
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
    """Homebrew deletes `Cellar/NAME/VERSION` on an upgrade, and points `opt/NAME` at the new one."""
    return Path(re.sub(r"/Cellar/([^/]+)/[^/]+/", r"/opt/\1/", str(path), count=1))
