"""The Keychain's code-signing identities. rcc stores nothing there."""

import re
from dataclasses import dataclass

from rcc.errors import RccError
from rcc.setup.programs import complaint, run

_LINE = re.compile(r'^\s*\d+\) ([0-9A-F]{40}) "(.*)"(?: \((\w+)\))?$', re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Identity:
    digest: str  # codesign refuses a name that two certificates share
    name: str


def signing_identities() -> list[Identity]:
    """Those that can sign now. Listing them never prompts."""
    listed = run("/usr/bin/security", "find-identity", "-p", "codesigning")
    if listed.returncode:
        raise RccError(
            "permission_denied",
            f"Cannot read the Keychain: {complaint(listed)}. Run `security unlock-keychain`.",
        )
    # A self-signed certificate is untrusted and signs all the same. Apple's have a colon in their names.
    usable = (
        Identity(digest, name)
        for digest, name, fault in _LINE.findall(listed.stdout)
        if not fault or (fault == "CSSMERR_TP_NOT_TRUSTED" and ":" not in name)
    )
    return list(dict.fromkeys(usable))
