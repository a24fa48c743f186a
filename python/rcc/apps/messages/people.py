"""Names handles from the user's contacts. Without access to contacts, handles are shown as they are."""

import re
from functools import cached_property

from rcc.apps.messages.database import ChatDatabase
from rcc.apps.messages.handles import canonical, configured_region
from rcc.errors import RccError
from rcc.replies.sizes import shorten
from rcc.store.context import Context
from rcc.wire.calls import ListContacts

ME = "me"

_FILTERED = re.compile(r"\((?:smsf[pt]\w*|filtered)\)$")  # Messages tags a sender whose texts it sorts away


class People:
    def __init__(self, ctx: Context, database: ChatDatabase) -> None:
        self._ctx = ctx
        self._database = database

    @cached_property
    def _region(self) -> str | None:
        """Return the country for numbers with no code: the configured one, or the commonest in chat.db."""
        if region := configured_region(self._ctx):
            return region
        usual = self._database.execute(
            "SELECT upper(country) FROM handle WHERE country != '' GROUP BY 1 ORDER BY count(*) DESC LIMIT 1"
        ).fetchone()
        return usual[0] if usual else None

    def key(self, handle: str) -> str:
        """Return a key that is the same for every spelling of a handle, short codes and businesses
        included.
        """
        handle = _FILTERED.sub("", handle)
        return canonical(handle, self._region) or handle.strip().casefold()

    @cached_property
    def contacts(self) -> list[tuple[str, frozenset[str]]]:
        """Return each contact's name and handle keys. Identical cards count once."""
        try:
            cards = self._ctx.call_helper(ListContacts())
        except RccError as error:
            if error.code != "unsupported":
                self._ctx.warn("no_contact_names", f"Handles are shown without names. {error.message}")
            return []
        return list(
            dict.fromkeys((each.name, frozenset(map(self.key, each.phones + each.emails))) for each in cards)
        )

    @cached_property
    def _names(self) -> dict[str, set[str]]:
        names: dict[str, set[str]] = {}
        for name, keys in self.contacts:
            for key in keys if name.casefold() != ME else ():
                names.setdefault(key, set()).add(name)
        return names

    def name(self, handle: str) -> str | None:
        """Return the contact name for a handle, if any. A shared number gets all its names."""
        names = self._names.get(self.key(handle)) if self._names else None
        return shorten(" or ".join(sorted(names)), 200) if names else None

    def label(self, handle: str | None) -> str:
        """Return a handle's contact name, or else the handle itself."""
        return self.name(handle) or handle if handle else "unknown"

    def row(self, handle: str) -> dict[str, str]:
        name = self.name(handle)
        return {"handle": handle, "name": name} if name else {"handle": handle}
