"""Compiles the helper from the Swift sources in the package.

It calls `swiftc` itself. The helper has no dependencies, and `swift build` fails on some Macs that have only
the Command Line Tools.
"""

import os
import platform
import re
import shutil
import sys
from collections.abc import Callable
from graphlib import TopologicalSorter
from pathlib import Path
from tempfile import TemporaryDirectory

from rcc.errors import RccError
from rcc.setup.package import helper_sources, resources
from rcc.setup.programs import Finished, on_mac, run

OLDEST_MACOS = "14.0"

_COMPILE_SECONDS = 1800
_REINSTALL_TOOLS = (
    "The Command Line Tools are damaged, or mix two versions. Reinstall them: "
    "`sudo rm -rf /Library/Developer/CommandLineTools`, then `xcode-select --install`."
)
# What the compiler may print, and what to do about it.
_ADVICE = {
    "xcodebuild -license": "Xcode's licence has not been accepted. Run `sudo xcodebuild -license`.",
    "in '-swift-version 6'": "It needs Swift 6, from Xcode 16 or its Command Line Tools: update those.",
    "redefinition of module 'SwiftBridging'": _REINSTALL_TOOLS,
    "SDK is not supported by the compiler": _REINSTALL_TOOLS,
    "invalid active developer path": "Run `xcode-select --install`, then try again.",
}


def build_helper(destination: Path, tell: Callable[[str], None], architecture: str | None = None) -> None:
    """Build the helper at `destination`, for this machine unless a Mac's `architecture` is given."""
    swiftc = _find_swiftc()
    tell("Building the helper with Swift. This can take a few minutes.")
    with TemporaryDirectory(prefix="rcc-build-") as name:
        scratch = Path(name)
        if on_mac():
            options = _mac_options(architecture or platform.machine())
        else:
            options = _compile_stand_ins(swiftc, scratch)
        # Under the library's name, main.swift's import of it does nothing, and one module holds both.
        options += ["-swift-version", "6", "-o", scratch / "rcc-helper"]
        _compile(swiftc, "HelperKit", helper_sources() / "Sources", scratch, options)
        shutil.copy(scratch / "rcc-helper", destination)


def _mac_options(architecture: str) -> list[str | Path]:
    options: list[str | Path] = ["-target", f"{architecture}-apple-macos{OLDEST_MACOS}"]
    # A bare executable has no bundle, so macOS reads its usage descriptions from this section.
    for word in ("-sectcreate", "__TEXT", "__info_plist", str(resources() / "Info.plist")):
        options += ["-Xlinker", word]
    return options


def _compile_stand_ins(swiftc: str, scratch: Path) -> list[str | Path]:
    """Compile the stand-ins for Apple's frameworks as Package.swift does, and return what links them."""
    folders = {folder.name: folder for folder in (helper_sources() / "StandIns").glob("[!.]*/")}
    imports = {name: _imported_modules(folder) & folders.keys() for name, folder in folders.items()}
    for name in TopologicalSorter(imports).static_order():
        options: list[str | Path] = ["-swift-version", "5", "-package-name", "StandIns", "-parse-as-library"]
        options += ["-c", "-emit-module", "-emit-module-path", scratch / f"{name}.swiftmodule", "-I", scratch]
        _compile(swiftc, name, folders[name], scratch, options)
    return ["-I", scratch, *sorted(scratch.glob("*/*.o"))]


def _swift_files(folder: Path) -> list[Path]:
    return sorted(folder.rglob("[!.]*.swift"))


def _imported_modules(folder: Path) -> set[str]:
    text = "\n".join(path.read_text("utf-8") for path in _swift_files(folder))
    return set(re.findall(r"\bimport (\w+)$", text, re.MULTILINE))


def _compile(swiftc: str, module: str, sources: Path, scratch: Path, options: list[str | Path]) -> None:
    """Compile one module, writing only under `scratch`: the package's own folder may be read-only."""
    (scratch / module).mkdir()
    finished = run(
        *(swiftc, "-O", "-wmo", "-num-threads", str(os.cpu_count() or 1), "-module-name", module),
        *("-working-directory", scratch / module, "-module-cache-path", scratch / "cache"),
        *options,
        *_swift_files(sources),
        seconds=_COMPILE_SECONDS,
    )
    if finished.returncode:
        raise _failure(finished)


def _failure(finished: Finished) -> RccError:
    output = f"{finished.stdout}\n{finished.stderr}"
    lines = [line.strip().rstrip(".") for line in output.splitlines() if line.strip()]
    # The first error is the cause of the rest.
    errors = [line for line in lines if "error:" in line] or lines or [f"exit status {finished.returncode}"]
    advice = next(
        (advice for symptom, advice in _ADVICE.items() if symptom in output),
        "Update Xcode or the Command Line Tools. If it persists, send this to rcc's maintainers.",
    )
    return RccError("helper_unavailable", f"Building the helper failed: {errors[0]}.", fix=advice)


def _find_swiftc() -> str:
    if on_mac():
        # Without the developer tools, /usr/bin/swiftc only opens a dialog.
        if not run("/usr/bin/xcode-select", "--print-path").returncode:
            return "/usr/bin/swiftc"
        advice = "Run `xcode-select --install`, then try again."
    elif swiftc := shutil.which("swiftc"):
        return swiftc
    else:
        advice = "Off macOS rcc needs no helper: run `rcc setup`."
    raise RccError(
        "helper_unavailable", "Building the helper needs Swift, which is not installed.", fix=advice
    )


if __name__ == "__main__":  # for the release script: DESTINATION [ARCHITECTURE]
    build_helper(Path(sys.argv[1]), print, *sys.argv[2:])
