"""The wheel and the sdist, and the linters of what cannot run here."""

import os
import plistlib
import re
import shutil
import subprocess
import sys
import tarfile
from importlib.metadata import Distribution
from pathlib import Path
from zipfile import ZipFile

import pytest
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

from rcc import NAME, __version__
from rcc.setup import package
from rcc.setup.installed import HelperVersion, version_of
from rcc.setup.signing import HELPER_IDENTIFIER
from rcc.wire.calls import PROTOCOL

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    """A wheel, built from the sdist as pip would, far from the checkout."""
    folder = tmp_path_factory.mktemp("a wheel")
    (sdist,) = SdistBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with tarfile.open(sdist) as archive:
        archive.extractall(folder, filter="data")
    (wheel,) = WheelBuilder(sdist.removesuffix(".tar.gz")).build(directory=str(folder), versions=["standard"])
    with ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


def listing(folder):
    return {
        path.relative_to(folder)
        for path in folder.rglob("[!.]*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def test_the_wheel_carries_the_whole_package_and_the_helpers_sources(unpacked, monkeypatch):
    swift = {path for path in listing(ROOT / "helper-swift") if path.parts[0] != "Tests"}
    assert listing(unpacked / "rcc") == {
        *listing(ROOT / "python" / "rcc"),
        *(Path("swift", "helper-swift", path) for path in swift),
    }
    from_checkout = package.helper_digest()
    monkeypatch.setattr(package, "PACKAGE", unpacked / "rcc")
    assert package.helper_digest() == from_checkout


def test_the_wheel_installs_one_program_under_two_names(unpacked):
    (wheel,) = Distribution.discover(path=[str(unpacked)])
    commands = {each.name: each.value for each in wheel.entry_points}
    assert commands == dict.fromkeys(("rcc", NAME), "rcc.__main__:main")
    assert set(commands) == set(package.COMMANDS)


@pytest.mark.parametrize(
    ("system", "machine", "held_back"),
    [("darwin", "x86_64", True), ("darwin", "arm64", False), ("linux", "x86_64", False)],
)
def test_only_an_intel_mac_keeps_to_the_last_cryptography_with_a_wheel(unpacked, system, machine, held_back):
    def applying(lines):
        found = [Requirement(line) for line in lines if line.startswith("cryptography")]
        there = {"sys_platform": system, "platform_machine": machine}
        return [each.specifier for each in found if each.marker.evaluate(there)]

    (wheel,) = Distribution.discover(path=[str(unpacked)])
    limits = [("48.0.1" in each, "49.0.0" in each) for each in applying(wheel.requires)]
    assert limits == ([(True, False)] if held_back else [])
    (pinned,) = applying((ROOT / "constraints.txt").read_text().splitlines())
    assert ("48.0.1" in pinned) == held_back


@pytest.mark.skipif(not os.environ.get("RCC_TEST_WHEEL"), reason="a whole Swift build; set RCC_TEST_WHEEL=1")
def test_the_wheel_builds_a_helper_that_runs(unpacked, tmp_path):
    home = tmp_path / "rcc home"
    environ = {**os.environ, "PYTHONPATH": str(unpacked), "RCC_HOME": str(home)}
    before = listing(unpacked)
    for expected in ("Installed", "up to date"):
        done = subprocess.run(
            [sys.executable, "-P", "-m", "rcc", "install"], env=environ, capture_output=True, text=True
        )
        assert expected in done.stdout, done.stdout + done.stderr
    assert version_of(home / "bin" / "rcc-helper") == HelperVersion(__version__, PROTOCOL)
    assert listing(unpacked) == before


def test_the_helper_and_the_package_agree_on_who_they_are(swift_helper):
    """`rcc install` judges a downgrade by the package's version, before it builds."""
    info = plistlib.loads((package.resources() / "Info.plist").read_bytes())
    assert version_of(swift_helper) == HelperVersion(__version__, PROTOCOL)
    assert info["CFBundleVersion"] == info["CFBundleShortVersionString"] == __version__
    (in_release,) = re.findall(
        "^IDENTIFIER=(.*)", (ROOT / "scripts" / "release.sh").read_text(), re.MULTILINE
    )
    assert info["CFBundleIdentifier"] == HELPER_IDENTIFIER == in_release


@pytest.mark.parametrize(
    ("linter", "files"),
    [
        ("shellcheck", "scripts/*.sh"),
        ("shellcheck", ".github/*.sh"),
        ("actionlint", ".github/workflows/*.yml"),
        ("ruby -c", "packaging/homebrew/*.rb.in"),
    ],
)
def test_linters_pass(linter, files):
    program, *options = linter.split()
    paths = list(ROOT.glob(files))
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    assert paths
    done = subprocess.run([program, *options, *paths], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
