"""Compiling the helper from the sources in the package."""

import re
import shutil
import subprocess
from collections import deque
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from rcc.errors import RccError
from rcc.macos.programs import on_mac, run
from rcc.setup.package import swift_package

_PROGRESS = re.compile(r"\[\d+\s*/\s*\d+\]")


def build_helper(destination: Path, tell: Callable[[str], None]) -> None:
    swift = _find_swift()
    tell("Building the helper with Swift. This can take a few minutes.")
    # The package's own folder may be read-only.
    with TemporaryDirectory(prefix="rcc-build-") as scratch:
        command = [swift, "build", "--configuration", "release", "--product", "rcc-helper"]
        command += ["--package-path", str(swift_package()), "--scratch-path", scratch]
        errors: deque[str] = deque(maxlen=3)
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
                elif "error:" in line:
                    errors.append(line.strip().rstrip("."))
            status = build.wait()
        if status:
            raise RccError(
                "helper_unavailable",
                f"Building the helper failed: {'; '.join(errors) or f'exit status {status}'}. "
                "It needs Swift 6, which comes with Xcode 16 or its Command Line Tools: update those.",
            )
        shutil.copy(Path(scratch, "release", "rcc-helper"), destination)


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
