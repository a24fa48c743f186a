"""Which identity signs the helper, and which changes of signature would cost the user their grants."""

from rcc.errors import RccError, quoted
from rcc.setup.codesign import AD_HOC, DEVELOPER_ID, Signature
from rcc.setup.keychain import Identity, signing_identities

NO_IDENTITY = Identity(AD_HOC, AD_HOC)
SELF_SIGNED = "rcc"

_PREFERRED = (DEVELOPER_ID, "Apple Development:", "Mac Developer:")


def choose_identity(named: str | None, installed: Signature | None) -> Identity:
    """The one named; else the one that signed last time; else the best that the Keychain has."""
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
    if installed and installed.authority:
        raise _refusal(f"The installed helper is {installed}, and this one would be signed ad hoc")


def refuse_another_signer(installed: Signature | None, new: Signature) -> None:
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
