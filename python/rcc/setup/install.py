"""Installs the helper at its fixed path. Until the last rename, the old one stays in place and works."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from zipfile import BadZipFile, ZipFile

from rcc import __version__
from rcc.errors import RccError
from rcc.settings import Settings
from rcc.setup import bundle, package, signing
from rcc.setup.build import build_helper
from rcc.setup.files import only_one
from rcc.setup.findings import Finding
from rcc.setup.installed import BUNDLE_PREFIX, InstalledHelper, is_bundled, is_newer, signed_unit, version_of
from rcc.setup.programs import on_mac
from rcc.setup.signing import AD_HOC, Signature
from rcc.state.database import make_private_dir
from rcc.wire.calls import PROTOCOL

STAGING = ".rcc-staging"


@dataclass(frozen=True, slots=True)
class InstallOptions:
    """The options of `rcc install`."""

    bundle: bool | None = None  # whether to wrap it in an app; None keeps the present form
    identity: str | None = None
    force: bool = False


def install(settings: Settings, options: InstallOptions, tell: Callable[[str], None]) -> list[Finding]:
    """Install the helper unless it is up to date.

    Returns a finding for the helper, followed by a warning if macOS will have to be asked for access again.
    """
    if options.identity and not on_mac():
        raise RccError("unsupported", "Only macOS signs the helper. Leave out --identity.")
    installed = InstalledHelper(settings)
    path = installed.path
    with only_one(settings.home, "install"):
        before = signing.read_signature(signed_unit(path)) if on_mac() and path.exists() else None
        bundled = is_bundled(path) if options.bundle is None else options.bundle
        running = version_of(path)
        same_form = bundled == is_bundled(path)
        as_asked = same_form and _is_signed_as_asked(before, options.identity)
        if running and as_asked and installed.is_current() and not options.force:
            return [Finding("helper", "ok", f"{path} is up to date.")]
        if running and is_newer(running.version, __version__) and not options.force:
            raise RccError(
                "conflict",
                f"The installed helper is {running.version}, newer than this rcc ({__version__}), so it was "
                "not replaced. Upgrade rcc, or go back with `rcc install --force`.",
            )
        staging = path.with_name(STAGING)
        shutil.rmtree(staging, ignore_errors=True)
        make_private_dir(path.parent)
        make_private_dir(staging)
        try:
            new, after = _stage(staging, installed, before, bundled, options, tell)
            _put_in_place(new, installed, prebuilt=_archive_for(options) is not None)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    how = after or "built against the stand-in EventKit, for use through RCC_HELPER"
    same_signer = before and after and after.authority and before.authority == after.authority
    known = same_signer and same_form  # macOS knows an app by its identifier, and a bare program by its path
    findings = [Finding("helper", "ok", f"Installed {path}, {how}.")]
    if on_mac() and not known:
        findings.append(
            Finding("access", "warn", "This helper is new to macOS.", "Run `rcc setup` in Terminal.")
        )
    return findings


def link_command(settings: Settings, folder: Path) -> Finding:
    """Link rcc into `folder` under both its names, replacing only links that rcc made."""
    folder, launcher = folder.expanduser().absolute(), package.launcher()
    installed = InstalledHelper(settings)
    made = installed.receipt().links
    wanted = {folder / name: launcher.with_name(name) for name in package.COMMANDS}
    missing = {link: target for link, target in wanted.items() if link.resolve() != target.resolve()}
    for link in missing:
        if os.path.lexists(link) and not (link.is_symlink() and str(link) in made):
            raise RccError("conflict", f"{link} exists, and rcc did not make it. Remove it, or name another.")
    if missing:
        installed.record(links=tuple({*made, *map(str, missing)}))
        folder.mkdir(parents=True, exist_ok=True)
    for link, target in missing.items():
        link.unlink(missing_ok=True)
        link.symlink_to(target)
    return Finding("link", "ok", f"{' and '.join(map(str, wanted))} run rcc.")


def _is_signed_as_asked(signature: Signature | None, identity: str | None) -> bool:
    if signature is None:
        return True
    if signature.flaw:
        return False
    return not identity or signing.choose_identity(identity, None).name == (signature.authority or AD_HOC)


def _archive_for(options: InstallOptions) -> Path | None:
    """Return the prebuilt archive if it can be installed as it is, without signing it again."""
    return None if options.identity else package.prebuilt_archive()


def _stage(
    staging: Path,
    installed: InstalledHelper,
    before: Signature | None,
    bundled: bool,
    options: InstallOptions,
    tell: Callable[[str], None],
) -> tuple[Path, Signature | None]:
    """Prepare a new helper in `staging`, and return its path and signature.

    Raises unless it runs, speaks this protocol, and is signed so that it may replace the installed one.
    """
    binary, app = staging / "rcc-helper", staging / bundle.APP
    new = app / bundle.EXECUTABLE if bundled else binary
    protected = None if options.force else before
    if archive := _archive_for(options):
        _unpack(archive, new, staging)
    else:
        identity = signing.choose_identity(options.identity, before) if on_mac() else None
        if identity == signing.NO_IDENTITY:
            signing.refuse_ad_hoc_over(protected)  # before the long build
        if archive := package.prebuilt_archive():
            _unpack(archive, binary, staging, only=binary.name)
        elif not options.force and installed.is_current() and version_of(installed.path):
            shutil.copy(installed.path, binary)  # only its wrapping or signature is to change
        else:
            build_helper(binary, tell)
        if bundled:
            bundle.wrap(binary, app)
        if identity:
            if identity != signing.NO_IDENTITY:
                tell(f"Signing as {identity.name}. If the Keychain asks, allow codesign to use the key.")
            signing.sign(signed_unit(new), identity.digest, package.resources() / "rcc-helper.entitlements")
    after = signing.read_signature(signed_unit(new)) if on_mac() else None
    if after and after.flaw:
        raise _unusable(after.flaw)
    if after:
        signing.refuse_another_signer(protected, after)
    version = version_of(new)
    if version is None or version.protocol != PROTOCOL:
        raise _unusable("it speaks another protocol" if version else "it does not run")
    return new, after


def _unpack(archive: Path, executable: Path, folder: Path, only: str | None = None) -> None:
    try:
        with ZipFile(archive) as zipped:
            zipped.extractall(folder, [only] if only else None)
    except BadZipFile:
        raise _unusable("its archive is damaged") from None
    executable.chmod(0o755)


def _unusable(reason: str) -> RccError:
    return RccError(
        "helper_unavailable", f"The new helper was not installed, because {reason}. Install rcc again."
    )


def _put_in_place(new: Path, installed: InstalledHelper, *, prebuilt: bool) -> None:
    """Replace the installed helper by a rename. macOS kills a running program whose file is overwritten."""
    # Writing the receipt first is safe: it names the new binary by digest, so it cannot match the old.
    installed.record(
        source=package.helper_digest(), binary=package.file_digest(new), prebuilt=prebuilt, unanswered=False
    )
    former = installed.bundle_folders()
    if is_bundled(new):
        # A folder cannot be replaced atomically, so each app gets its own, and the fixed path is a link.
        app = signed_unit(new)
        folder = Path(mkdtemp(prefix=BUNDLE_PREFIX, dir=installed.path.parent))
        app.rename(folder / bundle.APP)
        new = app.with_name("link")
        new.symlink_to(Path(folder.name, bundle.APP, bundle.EXECUTABLE))
    new.replace(installed.path)
    for folder in former:
        shutil.rmtree(folder)
