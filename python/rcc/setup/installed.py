"""Inspects the installed helper, and keeps the receipt that says where it came from."""

import re
from pathlib import Path

import msgspec
from msgspec import Struct

from rcc.errors import RccError
from rcc.settings import Settings
from rcc.setup.bundle import APP
from rcc.setup.files import read_if_present, replace_file
from rcc.setup.package import file_digest, helper_digest
from rcc.setup.programs import run

BUNDLE_PREFIX = "rcc-helper-app-"


class InstallReceipt(Struct, frozen=True, omit_defaults=True):
    source: str = ""  # `helper_digest` of the package that it came from
    binary: str = ""  # `file_digest` of the installed executable
    prebuilt: bool = False
    unanswered: bool = False  # setup asked macOS for a prompt, and no answer came
    links: tuple[str, ...] = ()


class HelperVersion(Struct, frozen=True):
    """What `rcc-helper --version` prints."""

    version: str
    protocol: int


class InstalledHelper:
    def __init__(self, settings: Settings) -> None:
        self.path = settings.installed_helper
        self.receipt_path = self.path.with_name("rcc-helper.json")

    def receipt(self) -> InstallReceipt:
        try:
            return msgspec.json.decode(read_if_present(self.receipt_path), type=InstallReceipt)
        except msgspec.DecodeError:
            return InstallReceipt()

    def record(self, **changes: object) -> None:
        """Change these fields of the receipt."""
        receipt = msgspec.structs.replace(self.receipt(), **changes)
        replace_file(self.receipt_path, msgspec.json.encode(receipt))

    def is_current(self) -> bool:
        """Return whether the helper came from this package's sources, and has not changed since."""
        receipt = self.receipt()
        return (
            self.path.is_file()
            and receipt.source == helper_digest()
            and receipt.binary == file_digest(self.path)
        )

    def bundle_folders(self) -> list[Path]:
        return list(self.path.parent.glob(f"{BUNDLE_PREFIX}*"))


def signed_unit(helper: Path) -> Path:
    """Return the path that codesign needs: the app if the helper is in one, or else the executable."""
    real = helper.resolve()
    return next((folder for folder in real.parents if folder.name == APP), real)


def is_bundled(helper: Path) -> bool:
    return signed_unit(helper).name == APP


def version_of(helper: Path) -> HelperVersion | None:
    """Ask a helper for its version. Returns None if it does not run."""
    try:
        return msgspec.json.decode(run(helper, "--version").stdout, type=HelperVersion)
    except (RccError, msgspec.DecodeError):
        return None


def is_newer(version: str, than: str) -> bool:
    ours, theirs = ([int(number) for number in re.findall(r"\d+", each)[:3]] for each in (version, than))
    return ours > theirs
