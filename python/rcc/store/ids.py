"""Gives the store's long native ids short ones, which are the same in every process and outlast a sync."""

from base64 import b32encode
from collections.abc import Callable, Iterable
from hashlib import blake2b
from typing import Literal, NamedTuple

import msgspec

from rcc.state.database import Database, StateError
from rcc.store.fields import kind_of
from rcc.wire.records import Item

IdKind = Literal["event", "reminder", "calendar"]

ID_LENGTH = 8


class Identity(NamedTuple):
    """A thing's native id, with the external id and calendar by which it is found again after a sync."""

    kind: IdKind
    native_id: str
    external: str | None = None
    calendar: str | None = None


class IssuedId(NamedTuple):
    """A short id, with its item's revision."""

    id: str
    revision: int = 0  # counts rcc's writes that changed neither the row nor the store's stamp


def identity_of(item: Item) -> Identity:
    return Identity(kind_of(item), item.id, item.external_id, item.calendar_id)


class Ids:
    """The mapping between short ids and identities. A short id is a hash, lengthened if another has it."""

    def __init__(self, database: Database) -> None:
        self._database = database
        # Ids given out while the database could not be written. A read need not fail for that.
        self._unsaved: dict[str, Identity] = {}
        self.fault: StateError | None = None  # why they could not be saved, until they are

    def issue(self, identities: Iterable[Identity]) -> dict[str, IssuedId]:
        """Return short ids by native id, making those that are new. The things must be of one kind."""
        wanted = {identity.native_id: identity for identity in identities}
        if not wanted:
            return {}
        found: dict[str, IssuedId] = {}
        try:
            found = self._stored(wanted)
            if len(found) < len(wanted):
                with self._database.transaction(wait=1.0):
                    self._make_missing(wanted, found, self.identity)
                    saved = self._save_unsaved()
                for short_id in saved:
                    self._unsaved.pop(short_id, None)
            self.fault = None
        except StateError as error:
            self.fault = error
            self._make_missing(wanted, found, self.identity_if_known)
        return found

    def of(self, item: Item) -> IssuedId:
        return self.issue([identity_of(item)])[item.id]

    def short_id(self, item: Item) -> str:
        return self.of(item).id

    def identity(self, short_id: str) -> Identity | None:
        """Return what a short id stands for, or None if it is not one."""
        if unsaved := self._unsaved.get(short_id):
            return unsaved
        rows = self._database.query(
            "SELECT kind, native, external, calendar FROM ids WHERE id = ?", (short_id,)
        )
        return Identity(*rows[0]) if rows else None

    def identity_if_known(self, short_id: str) -> Identity | None:
        """Like `identity`, but a database fault gives None, since a title must work without the database."""
        try:
            return self.identity(short_id)
        except StateError:
            return None

    def first_id(self, kind: IdKind, native_id: str) -> str | None:
        """Return the short id that was first made for this native id, even if it has been rebound since."""
        known = self._stored({native_id: Identity(kind, native_id)})
        short_id = known[native_id].id if known else _digest(Identity(kind, native_id))[:ID_LENGTH]
        return short_id if self.identity(short_id) else None

    def rebind(self, short_id: str, identity: Identity) -> None:
        """Point a short id, and any other id of the same thing, at the thing's new identity."""
        old = self.identity(short_id)
        if old is None or old == identity:
            return
        with self._database.transaction() as connection:
            saved = self._save_unsaved()
            connection.execute(
                "UPDATE ids SET native = ?, external = ?, calendar = ? WHERE native = ? AND kind = ?",
                (*identity[1:], old.native_id, old.kind),
            )
        for each in saved:
            self._unsaved.pop(each, None)

    def bump_revision(self, short_id: str) -> None:
        """Change an item's version, after a write that changed neither its row nor the store's stamp."""
        self._database.query("UPDATE ids SET revision = revision + 1 WHERE id = ?", (short_id,))

    def _stored(self, wanted: dict[str, Identity]) -> dict[str, IssuedId]:
        rows = self._database.query(
            "SELECT native, ids.id, revision FROM json_each(?) JOIN ids ON native = value AND kind = ? "
            "ORDER BY ids.rowid DESC",
            (msgspec.json.encode(list(wanted)).decode(), next(iter(wanted.values())).kind),
        )
        return {native_id: IssuedId(short_id, revision) for native_id, short_id, revision in rows}

    def _make_missing(
        self,
        wanted: dict[str, Identity],
        found: dict[str, IssuedId],
        holder_of: Callable[[str], Identity | None],
    ) -> None:
        for native_id, identity in wanted.items():
            if native_id not in found:
                digest, length = _digest(identity), ID_LENGTH
                while (holder := holder_of(digest[:length])) and holder[:2] != identity[:2]:
                    length += 1
                self._unsaved[digest[:length]] = identity
                found[native_id] = IssuedId(digest[:length])

    def _save_unsaved(self) -> list[str]:
        pending = self._unsaved.copy()
        with self._database.transaction() as connection:
            connection.executemany(
                "INSERT OR IGNORE INTO ids (id, kind, native, external, calendar) VALUES (?, ?, ?, ?, ?)",
                [(short_id, *identity) for short_id, identity in pending.items()],
            )
        return list(pending)


def _digest(identity: Identity) -> str:
    digest = blake2b(f"{identity.kind}:{identity.native_id}".encode(), digest_size=20).digest()
    return b32encode(digest).decode().lower()
