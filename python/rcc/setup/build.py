"""Compiles the helper from the Swift sources in the package."""

import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from rcc.errors import RccError
from rcc.setup.package import swift_package
from rcc.setup.programs import on_mac, run

_PROGRESS = re.compile(r"\[\d+\s*/\s*\d+\]")


def build_helper(destination: Path, tell: Callable[[str], None]) -> None:
    """Build the helper and copy it to `destination`, passing progress lines to `tell`."""
    swift = _find_swift()
    tell("Building the helper with Swift. This can take a few minutes.")
    # The package's own folder may be read-only.
    with TemporaryDirectory(prefix="rcc-build-") as scratch:
        command = [swift, "build", "--configuration", "release", "--product", "rcc-helper"]
        command += ["--package-path", str(swift_package()), "--scratch-path", scratch]
        said: list[str] = []
        with subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as build:
            for line in build.stdout or ():
                if _PROGRESS.match(line):
                    tell(line.strip())
                elif line.strip():
                    said.append(line.strip().rstrip("."))
            status = build.wait()
        if status:
            raise _failure(status, said)
        shutil.copy(Path(scratch, "release", "rcc-helper"), destination)


def _failure(status: int, said: list[str]) -> RccError:
    if any("xcodebuild -license" in line for line in said):
        return RccError(
            "helper_unavailable", "Xcode's licence has not been accepted. Run `sudo xcodebuild -license`."
        )
    errors = [line for line in said if "error:" in line] or said or [f"exit status {status}"]
    return RccError(
        "helper_unavailable",
        f"Building the helper failed: {'; '.join(errors[-3:])}. "
        "It needs Swift 6, which comes with Xcode 16 or its Command Line Tools: update those.",
    )


def _find_swift() -> str:
    if on_mac():
        # Without the developer tools, /usr/bin/swift only opens a dialog.
        if not run("/usr/bin/xcode-select", "--print-path").returncode:
            return "/usr/bin/swift"
        advice = "Run `xcode-select --install`, then try again."
    elif swift := shutil.which("swift"):
        return swift
    else:
        advice = "Off macOS rcc needs no helper: run `rcc setup`."
    raise RccError("helper_unavailable", f"Building the helper needs Swift, which is not installed. {advice}")
