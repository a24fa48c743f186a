"""Reading and making code signatures."""

import re
from dataclasses import dataclass
from pathlib import Path

from rcc.errors import RccError
from rcc.setup.programs import complaint, run

CODESIGN = "/usr/bin/codesign"
HELPER_IDENTIFIER = "org.reminder-calendar-control.helper"
DEVELOPER_ID = "Developer ID Application:"
AD_HOC = "-"

_CALENDARS_ENTITLEMENT = "com.apple.security.personal-information.calendars"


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
    return Signature(fields.get("Authority"), None if team == "not set" else team, _flaw(path, shown.stderr))


def _flaw(path: Path, description: str) -> str | None:
    if run(CODESIGN, "--verify", "--strict", path).returncode:
        return "it does not match its signature"
    if "Info.plist=not bound" in description:
        return "its signature does not cover its Info.plist"
    if _CALENDARS_ENTITLEMENT not in run(CODESIGN, "--display", "--entitlements", "-", "--xml", path).stdout:
        return "it lacks the entitlement to ask for Calendar"
    return None


def sign(path: Path, identity: str, entitlements: Path) -> None:
    """For this Mac alone, so with no timestamp, which would need the network."""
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
        raise RccError("helper_unavailable", f"Signing the helper failed: {complaint(signed)}. {advice}")
