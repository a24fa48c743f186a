"""Signs the helper: reads signatures, picks an identity from the Keychain, and runs codesign.

macOS ties Calendar access to the helper's signer, so a change of signer is refused unless forced.
rcc stores nothing in the Keychain.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from rcc.errors import RccError, quoted
from rcc.setup.programs import failure_reason, run

CODESIGN = "/usr/bin/codesign"
HELPER_IDENTIFIER = "org.reminder-calendar-control.helper"
AD_HOC = "-"
SELF_SIGNED = "rcc"

_CALENDARS_ENTITLEMENT = "com.apple.security.personal-information.calendars"
_PREFERRED = ("Developer ID Application:", "Apple Development:", "Mac Developer:")
_IDENTITY_LINE = re.compile(r'^\s*\d+\) ([0-9A-F]{40}) "(.*)"(?: \((\w+)\))?$', re.MULTILINE)


@dataclass(frozen=True, slots=True)
class SigningIdentity:
    digest: str  # codesign refuses a name that two certificates share
    name: str


NO_IDENTITY = SigningIdentity(AD_HOC, AD_HOC)


@dataclass(frozen=True, slots=True)
class Signature:
    authority: str | None  # the certificate's name; None is ad hoc
    team: str | None
    flaw: str | None  # why macOS would show no prompt for it, or not run it

    def __str__(self) -> str:
        return f"signed by {self.authority}" if self.authority else "signed ad hoc"


def read_signature(path: Path) -> Signature:
    shown = run(CODESIGN, "--display", "--verbose=4", path)
    if shown.returncode:
        return Signature(None, None, "it is not signed")
    # The first Authority is the signer's own; its issuers follow.
    fields = dict(reversed(re.findall(r"^(\w+)=(.*)$", shown.stderr, re.MULTILINE)))
    team = fields.get("TeamIdentifier")
    return Signature(
        fields.get("Authority"), None if team == "not set" else team, _find_flaw(path, shown.stderr)
    )


def _find_flaw(path: Path, description: str) -> str | None:
    if run(CODESIGN, "--verify", "--strict", path).returncode:
        return "it does not match its signature"
    if "Info.plist=not bound" in description:
        return "its signature does not cover its Info.plist"
    if _CALENDARS_ENTITLEMENT not in run(CODESIGN, "--display", "--entitlements", "-", "--xml", path).stdout:
        return "it lacks the entitlement to ask for Calendar"
    return None


def sign(path: Path, identity: str, entitlements: Path) -> None:
    """Sign for use on this Mac only, and so without a timestamp, which would need the network."""
    signed = run(
        *(CODESIGN, "--force", "--sign", identity, "--options", "runtime", "--timestamp=none"),
        *("--identifier", HELPER_IDENTIFIER, "--entitlements", entitlements, path),
        seconds=180,  # the Keychain may ask the user first
    )
    if signed.returncode:
        advice = (
            "Update the Command Line Tools, and try again."
            if identity == AD_HOC
            else "Run `security unlock-keychain` and try again, or sign ad hoc: `rcc install --identity -`."
        )
        raise RccError("helper_unavailable", f"Signing the helper failed: {failure_reason(signed)}. {advice}")


def signing_identities() -> list[SigningIdentity]:
    """List the Keychain's identities that can sign now. This never prompts."""
    listed = run("/usr/bin/security", "find-identity", "-p", "codesigning")
    if listed.returncode:
        raise RccError(
            "permission_denied",
            f"Cannot read the Keychain: {failure_reason(listed)}. Run `security unlock-keychain`.",
        )
    # A self-signed certificate is untrusted and signs all the same. Apple's have a colon in their names.
    usable = (
        SigningIdentity(digest, name)
        for digest, name, fault in _IDENTITY_LINE.findall(listed.stdout)
        if not fault or (fault == "CSSMERR_TP_NOT_TRUSTED" and ":" not in name)
    )
    return list(dict.fromkeys(usable))


def choose_identity(named: str | None, installed: Signature | None) -> SigningIdentity:
    """Return the identity named, or else the installed helper's, the Keychain's best, or ad hoc."""
    if named == AD_HOC:
        return NO_IDENTITY
    identities = signing_identities()
    if named:
        found = [each for each in identities if named in (each.name, each.digest)]
        if not found:
            names = ", ".join(quoted(each.name) for each in identities) or "none"
            raise RccError(
                "not_found", f"The Keychain has no signing identity {quoted(named)}. It has: {names}."
            )
        return found[0]
    ranked = [each for each in identities if installed and each.name == installed.authority]
    ranked += [each for kind in _PREFERRED for each in identities if each.name.startswith(kind)]
    ranked += [each for each in identities if each.name == SELF_SIGNED]
    return ranked[0] if ranked else NO_IDENTITY


def refuse_ad_hoc_over(installed: Signature | None) -> None:
    """Raise if the installed helper has a real signer, which signing ad hoc would lose."""
    if installed and installed.authority:
        raise _refusal(f"The installed helper is {installed}, and this one would be signed ad hoc")


def refuse_another_signer(installed: Signature | None, new: Signature) -> None:
    """Raise if the new helper would lose the installed one's signer or change its team."""
    if new.authority is None:
        refuse_ad_hoc_over(installed)
    elif installed and installed.team and installed.team != new.team:
        raise _refusal(
            f"The installed helper is signed by team {installed.team}, and this one by "
            + (f"team {new.team}" if new.team else "no team")
        )


def _refusal(cause: str) -> RccError:
    return RccError(
        "conflict",
        f"{cause}, so it was not replaced. If you trust the change, run `rcc install --force`, with any "
        "--identity that you gave. macOS will then ask for access again.",
    )
