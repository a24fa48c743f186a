"""Short ids for the store's long identifiers, the same in every process."""

from base64 import b32encode
from collections.abc import Iterable
from hashlib import blake2b
from typing import Literal, NamedTuple

import msgspec

from rcc.state.database import Database, StateError
from rcc.wire.records import Event, Item

IdKind = Literal["event", "reminder", "calendar"]

ID_LENGTH = 8


class Identity(NamedTuple):
    """How the store knows something, and the clues that find it again after a sync."""

    kind: IdKind
    native: str
    external: str | None = None
    calendar: str | None = None


class Handle(NamedTuple):
    id: str
    revision: int = 0  # counts rcc's writes that changed neither the row nor the store's stamp


def identity_of(item: Item) -> Identity:
    return Identity(
        "event" if isinstance(item, Event) else "reminder", item.id, item.external_id, item.calendar_id
    )


class Ids:
    def __init__(self, database: Database) -> None:
        self._database = database
        # Ids given out while the database could not be written. A read need not fail for that.
        self._unsaved: dict[str, Identity] = {}

    def handles(self, identities: Iterable[Identity]) -> dict[str, Handle]:
        """By native identifier, for things of one kind."""
        wanted = {identity.native: identity for identity in identities}
        if not wanted:
            return {}
        found = self._known(wanted)
        if len(found) < len(wanted):
            self._issue([identity for native, identity in wanted.items() if native not in found], found)
        return found

    def of(self, item: Item) -> Handle:
        return self.handles([identity_of(item)])[item.id]

    def identity(self, short: str) -> Identity | None:
        rows = self._database.query("SELECT kind, native, external, calendar FROM ids WHERE id = ?", (short,))
        return Identity(*rows[0]) if rows else self._unsaved.get(short)

    def first_id(self, kind: IdKind, native: str) -> str | None:
        """The id that was made from this identifier, even if it has been rebound since."""
        known = self._known({native: Identity(kind, native)})
        short = known[native].id if known else _digest(Identity(kind, native))[:ID_LENGTH]
        return short if self.identity(short) else None

    def rebind(self, short: str, identity: Identity) -> None:
        """Keep an id, and its aliases, on something that the store now knows differently."""
        old = self.identity(short)
        if old is None or old == identity:
            return
        with self._database.transaction() as connection:
            self._save_unsaved()
            connection.execute(
                "UPDATE ids SET native = ?, external = ?, calendar = ? WHERE native = ? AND kind = ?",
                (*identity[1:], old.native, old.kind),
            )

    def bump_revision(self, short: str) -> None:
        self._database.query("UPDATE ids SET revision = revision + 1 WHERE id = ?", (short,))

    def _known(self, wanted: dict[str, Identity]) -> dict[str, Handle]:
        rows = self._database.query(
            "SELECT native, ids.id, revision FROM json_each(?) JOIN ids ON native = value AND kind = ? "
            "ORDER BY ids.rowid DESC",
            (msgspec.json.encode(list(wanted)).decode(), next(iter(wanted.values())).kind),
        )
        return {native: Handle(short, revision) for native, short, revision in rows}

    def _issue(self, identities: list[Identity], found: dict[str, Handle]) -> None:
        def choose() -> None:
            for identity in identities:
                short = self._free_id(identity)
                self._unsaved[short] = identity
                found[identity.native] = Handle(short)

        try:
            with self._database.transaction(wait=1.0):
                choose()
                saved = self._save_unsaved()
            for short in saved:
                self._unsaved.pop(short, None)
        except StateError:
            choose()

    def _save_unsaved(self) -> list[str]:
        pending = self._unsaved.copy()
        with self._database.transaction() as connection:
            connection.executemany(
                "INSERT OR IGNORE INTO ids (id, kind, native, external, calendar) VALUES (?, ?, ?, ?, ?)",
                [(short, *identity) for short, identity in pending.items()],
            )
        return list(pending)

    def _free_id(self, identity: Identity) -> str:
        digest, length = _digest(identity), ID_LENGTH
        while (holder := self.identity(digest[:length])) and holder[:2] != identity[:2]:
            length += 1
        return digest[:length]


def _digest(identity: Identity) -> str:
    digest = blake2b(f"{identity.kind}:{identity.native}".encode(), digest_size=20).digest()
    return b32encode(digest).decode().lower()
