"""Wraps the helper in a windowless app, for a Mac that shows no access prompt for a bare executable."""

import plistlib
import shutil
import sys
from pathlib import Path

from rcc.setup.package import resources

APP = "rcc-helper.app"
EXECUTABLE = Path("Contents", "MacOS", "rcc-helper")


def wrap(binary: Path, app: Path) -> None:
    """Make an unsigned app at `app` that holds a copy of `binary`."""
    contents = app / "Contents"
    (app / EXECUTABLE).parent.mkdir(parents=True)
    (contents / "Resources").mkdir()
    shutil.copy(binary, app / EXECUTABLE)
    shutil.copyfile(Path(__file__).with_name("rcc.icns"), contents / "Resources" / "rcc.icns")
    info = plistlib.loads((resources() / "Info.plist").read_bytes())
    info |= {"CFBundlePackageType": "APPL", "CFBundleIconFile": "rcc", "LSUIElement": True}
    (contents / "Info.plist").write_bytes(plistlib.dumps(info))


if __name__ == "__main__":  # for the release script
    wrap(Path(sys.argv[1]), Path(sys.argv[2]))
