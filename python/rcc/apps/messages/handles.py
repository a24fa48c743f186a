"""Normalizes handles (phone numbers and e-mail addresses), and reads the allowlist of them."""

import re
from functools import lru_cache

import phonenumbers

from rcc.errors import RccError, quoted
from rcc.store.context import Context

# Contacts wraps a copied number in direction marks.
_INVISIBLE = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
# No letters: the library would read them as keypad digits, or drop them as an extension.
_NUMBER = re.compile(r"\(?\+?[0-9\s().\-/\u2010-\u2013]{3,40}")
_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+@[a-z0-9-]+(\.[a-z0-9-]+)+", re.ASCII | re.IGNORECASE)


def _bare(text: str) -> str:
    return _INVISIBLE.sub("", text).strip()


def looks_like_handle(text: str) -> bool:
    return "@" in text or _NUMBER.fullmatch(_bare(text)) is not None


@lru_cache(maxsize=65_536)
def canonical(text: str, region: str | None = None) -> str | None:
    """Return a handle as a whole E.164 number or a lower-case address, or None if it is neither.

    Without a region, a number needs its `+`.
    """
    bare = _bare(text)
    if _ADDRESS.fullmatch(bare):
        return bare.lower()
    if not _NUMBER.fullmatch(bare):
        return None
    try:
        number = phonenumbers.parse(bare, region)
    except phonenumbers.NumberParseException:
        return None
    if phonenumbers.is_possible_number_with_reason(number) != phonenumbers.ValidationResult.IS_POSSIBLE:
        return None
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def configured_region(ctx: Context) -> str | None:
    region = (ctx.config.messages.region or "").strip().upper()
    if region and region not in phonenumbers.SUPPORTED_REGIONS:
        raise RccError(
            "invalid_argument",
            f"[messages] region in config.toml is {quoted(region)}, not a country code such as US, GB or DE.",
        )
    return region or None


def exact_handle(ctx: Context, text: str, what: str) -> str:
    """Return the canonical form of a handle to send to, or raise. It never guesses a country."""
    if handle := canonical(text, configured_region(ctx)):
        return handle
    raise RccError(
        "invalid_argument",
        f"{what}, {quoted(text)}, is not a whole phone number or an e-mail address. Write a number with its "
        "country code, as +44 20 7946 0958, unless [messages] region is set in config.toml.",
    )


def allowlist(ctx: Context) -> frozenset[str]:
    """Return the canonical handles that the user allows rcc to send to."""
    from_environment = ctx.runtime.settings.environ.get("RCC_MESSAGES_ALLOW", "").split(",")
    sources = {"[messages] allow": ctx.config.messages.allow, "RCC_MESSAGES_ALLOW": from_environment}
    return frozenset(
        exact_handle(ctx, entry, f"An entry of {source}")
        for source, entries in sources.items()
        for entry in entries
        if entry.strip()
    )
