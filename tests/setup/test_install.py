"""`rcc install` on a simulated Mac."""

import os
import platform
import plistlib
from itertools import pairwise
from pathlib import Path

import pytest

from rcc import NAME, __version__
from rcc.setup import package
from rcc.setup.files import only_one
from tests.support.mac import DEVELOPER_ID, OTHER_TEAM

pytestmark = pytest.mark.helpers("swift")

DEVELOPMENT = "Apple Development: jo@example.com (CCCCCCCCCC)"


def refused(mac, *arguments, saying):
    before = mac.helper.read_bytes()
    result = mac.rcc("install", *arguments)
    assert result.status != 0
    assert saying in result.err
    assert mac.helper.read_bytes() == before
    assert sorted(path.name for path in mac.helper.parent.iterdir()) == ["rcc-helper", "rcc-helper.json"]


def test_it_builds_and_signs_ad_hoc(mac):
    result = mac.succeed("install")
    assert "Building the helper" in result.err
    assert "signed ad hoc" in result.out
    assert "rcc setup" in result.out
    assert mac.ran("--sign", "-", "runtime", "org.reminder-calendar-control.helper")
    assert os.access(mac.helper, os.X_OK)
    assert [path.stat().st_mode & 0o777 for path in (mac.home, mac.helper.parent)] == [0o700, 0o700]


@pytest.mark.parametrize("architecture", ["arm64", "x86_64"])
def test_one_call_of_the_compiler_builds_for_macos_14_with_the_usage_descriptions(mac, architecture):
    mac.patch.setattr(platform, "machine", lambda: architecture)
    mac.succeed("install")
    (call,) = mac.ran("swiftc", "-O", "-wmo", str(mac.sources / "main.swift"))
    pairs = list(pairwise(call))
    assert {("-target", f"{architecture}-apple-macos14.0"), ("-swift-version", "6")} <= set(pairs)
    plist = str(mac.sources.with_name("Resources") / "Info.plist")
    linked = [word for option, word in pairs if option == "-Xlinker"]
    assert linked == ["-sectcreate", "__TEXT", "__info_plist", plist]


@pytest.mark.parametrize(
    ("output", "fix"),
    [
        ("<unknown>:0: error: invalid value '6' in '-swift-version 6'", "It needs Swift 6"),
        ("You have not agreed to the license. Run 'sudo xcodebuild -license'.", "Xcode's licence"),
        (
            "module.modulemap:13:8: error: redefinition of module 'SwiftBridging'",
            "The Command Line Tools are",
        ),
        (
            "error: failed to build 'Swift'; this SDK is not supported by the compiler",
            "The Command Line Tools are",
        ),
        ("xcrun: error: invalid active developer path (/Library/Developer)", "Run `xcode-select --install`"),
        ("Store.swift:1:1: error: It broke. Badly", "Update Xcode"),
    ],
)
def test_a_failed_build_gives_its_first_error_and_the_fix_for_it(mac, output, fix):
    mac.compiler_error = output + ("\nerror: and so did this" if "error:" in output else "")
    check = mac.rcc("setup", "--json").checks["helper"]
    assert check["detail"] == f"Building the helper failed: {output.rstrip('.')}."
    assert check["fix"].startswith(fix)


def test_an_unchanged_helper_is_neither_rebuilt_nor_signed_again(mac):
    mac.succeed("install")
    before = mac.files()
    mac.identities[DEVELOPER_ID] = None
    (mac.sources / ".DS_Store").write_text("from Finder")
    os.utime(mac.sources / "main.swift", (1, 1))
    assert "up to date" in mac.succeed("install").out
    assert not mac.ran("swiftc") + mac.ran("--sign")
    assert mac.files() == before


def test_an_update_is_a_rename_that_leaves_a_running_helper_its_file(mac):
    mac.succeed("install")
    with mac.helper.open("rb") as running:
        old = mac.helper.read_bytes()
        mac.change_sources()
        mac.succeed("install")
        assert running.read() == old != mac.helper.read_bytes()


@pytest.mark.parametrize(
    ("identities", "signer"),
    [
        ({DEVELOPMENT: None, DEVELOPER_ID: None}, DEVELOPER_ID),
        ({DEVELOPER_ID: "CSSMERR_TP_CERT_EXPIRED", DEVELOPMENT: None}, DEVELOPMENT),
        ({DEVELOPER_ID: "CSSMERR_TP_NOT_TRUSTED", "rcc": "CSSMERR_TP_NOT_TRUSTED"}, "rcc"),
        ({"gdb-cert": None, "iPhone Distribution: Example Ltd (AAAAAAAAAA)": None}, None),
    ],
)
def test_it_signs_with_the_best_identity(mac, identities, signer):
    mac.identities = identities
    mac.succeed("install")
    assert mac.signer() == signer


def test_an_update_keeps_its_signer_and_so_its_grants(mac):
    mac.identities = {"mine": None, DEVELOPER_ID: None}
    mac.succeed("install", "--identity", "mine")
    mac.change_sources()
    assert "rcc setup" not in mac.succeed("install").out
    assert mac.signer() == "mine"


def test_wrapping_the_helper_makes_it_new_to_macos(mac):
    mac.identities = {DEVELOPER_ID: None}
    assert "If the Keychain asks" in mac.succeed("install").err
    assert "rcc setup" in mac.succeed("install", "--bundle").out


def test_naming_an_identity_signs_again_without_building(mac):
    mac.succeed("install")
    mac.identities["rcc"] = None
    refused(mac, "--identity", "rc", saying="It has: 'rcc'")
    mac.succeed("install", "--identity", "rcc")
    assert (mac.signer(), mac.ran("swiftc")) == ("rcc", [])


def test_a_downgrade_needs_force(mac):
    mac.version = "10.0.0"
    mac.succeed("install")
    mac.version = __version__
    mac.change_sources()
    refused(mac, saying="is 10.0.0, newer than this rcc")
    mac.succeed("install", "--force")
    assert "10.0.0" not in mac.helper.read_text()


@pytest.mark.parametrize(
    ("identities", "signer", "saying"),
    [
        ({}, None, "would be signed ad hoc"),
        ({OTHER_TEAM: None}, OTHER_TEAM, "team AAAAAAAAAA, and this one by team BBBBBBBBBB"),
        ({"rcc": None}, "rcc", "by no team"),
    ],
)
def test_another_signer_needs_force(mac, identities, signer, saying):
    mac.identities = {DEVELOPER_ID: None}
    mac.succeed("install")
    mac.identities = identities
    mac.change_sources()
    refused(mac, saying=saying)
    mac.succeed("install", "--force")
    assert mac.signer() == signer


def test_a_prebuilt_helper_is_taken_as_signed_and_needs_no_tools(mac):
    mac.developer_tools = False
    mac.ship_prebuilt(DEVELOPER_ID)
    for form in ("--no-bundle", "--bundle"):
        mac.succeed("install", form)
        assert mac.signer() == DEVELOPER_ID
        assert not mac.ran("--sign")


def test_a_bad_prebuilt_helper_replaces_nothing(mac):
    mac.ship_prebuilt(DEVELOPER_ID)
    mac.succeed("install")
    mac.ship_prebuilt(OTHER_TEAM)
    refused(mac, saying="team BBBBBBBBBB")
    mac.ship_prebuilt(DEVELOPER_ID, tampered=True)
    refused(mac, "--force", saying="does not match its signature")
    package.PREBUILT.write_bytes(package.PREBUILT.read_bytes()[:200])
    refused(mac, saying="archive is damaged")


@pytest.mark.parametrize(
    ("fault", "value", "saying"),
    [
        ("developer_tools", False, "xcode-select --install"),
        ("compiler_error", "error: no such module 'EventKit'", "no such module 'EventKit'. Update Xcode"),
        ("keychain_locked", True, "security unlock-keychain"),
        ("protocol", 99, "another protocol"),
    ],
)
def test_a_failed_update_keeps_the_old_helper(mac, fault, value, saying):
    mac.identities = {DEVELOPER_ID: None}
    mac.succeed("install")
    mac.change_sources()
    setattr(mac, fault, value)
    refused(mac, saying=saying)


def test_a_bundle_is_a_windowless_app_with_an_icon_and_survives_updates(mac):
    mac.succeed("install")
    mac.succeed("install", "--bundle")
    assert not mac.ran("swiftc")
    mac.change_sources()
    mac.succeed("install")
    (app,) = mac.home.rglob("*.app")
    info = plistlib.loads((app / "Contents" / "Info.plist").read_bytes())
    assert mac.helper.resolve() == app / "Contents" / "MacOS" / info["CFBundleExecutable"]
    assert info["LSUIElement"]
    assert "NSCalendarsFullAccessUsageDescription" in info
    assert (app / "Contents" / "Resources" / f"{info['CFBundleIconFile']}.icns").read_bytes()[:4] == b"icns"
    assert mac.ran("--sign")[0][-1].endswith("rcc-helper.app")
    mac.succeed("install", "--no-bundle")
    assert not mac.helper.is_symlink()
    assert not list(mac.home.rglob("*.app"))


def test_a_link_never_replaces_another_program(mac):
    folder = mac.user / "my bin"
    mac.succeed("install", "--link", folder)
    mac.succeed("install", "--link", folder)
    assert (folder / "rcc").readlink() == package.launcher()
    assert (folder / NAME).readlink() == package.launcher().with_name(NAME)
    (folder / "rcc").unlink()
    (folder / "rcc").write_text("Qt's resource compiler")
    refused(mac, "--link", folder, saying="rcc did not make it")
    mac.succeed("setup", "--uninstall", "--remove-binary")
    assert [path.read_text() for path in folder.iterdir()] == ["Qt's resource compiler"]


def test_two_installs_do_not_overlap(mac):
    mac.succeed("install")
    with only_one(mac.home, "install"):
        refused(mac, "--force", saying="Another install is under way")


def test_sudo_is_refused(mac, monkeypatch):
    monkeypatch.setenv("SUDO_USER", "jo")
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    for command in ("install", "setup", "doctor"):
        assert "sudo" in mac.rcc(command).err
    assert list(Path(mac.user).iterdir()) == []
