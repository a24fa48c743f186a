"""The calendars and lists that callers may see, and the names that select them."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any
from zlib import crc32

from rcc.errors import Code, RccError, quoted
from rcc.settings import Toolset
from rcc.state.database import Database, StateError
from rcc.store.hiding import find_hidden_ids
from rcc.store.ids import Identity, Ids
from rcc.text import exact_key, matching, suggestion_or_choices
from rcc.wire.calls import Catalog, Grant
from rcc.wire.records import Access, Calendar, Kind, Source

NOUN: dict[Kind, str] = {"event": "calendar", "reminder": "list"}

TOOLSET_OF: dict[Kind, Toolset] = {"event": "calendar", "reminder": "reminders"}
PANES: dict[Grant, str] = {"event": "Calendars", "reminder": "Reminders", "contact": "Contacts"}
_SETTINGS = "In System Settings > Privacy & Security > {pane}, give rcc-helper full access."
_REFUSALS: dict[Access, tuple[Code, str]] = {
    "not_determined": (
        "permission_not_determined",
        "has not been asked for yet. Run `rcc setup` in Terminal.",
    ),
    "denied": ("permission_denied", f"is denied. {_SETTINGS}"),
    "write_only": ("permission_denied", f"is write-only. {_SETTINGS}"),
    "restricted": (
        "permission_restricted",
        "is restricted by Screen Time or a profile. Ask the Mac's administrator.",
    ),
}


def access_error(kind: Kind, access: Access) -> RccError | None:
    """Return the error that says how to grant access, or None if access is full."""
    if access == "full":
        return None
    code, text = _REFUSALS[access]
    return RccError(code, f"Access to {PANES[kind]} {text.format(pane=PANES[kind])}")


class Calendars:
    """The store's calendars and lists at one moment, without the hidden ones.

    Every name and native id passes through here, so a hidden calendar is absent everywhere.
    """

    def __init__(self, catalog: Catalog, hide: Sequence[str], database: Database, ids: Ids) -> None:
        self._catalog = catalog
        self._ids = ids
        self._sources = {source.id: source for source in catalog.sources}
        self.hidden = find_hidden_ids(hide, catalog, database, self._any_named, self.full_name)
        self._hidden_calendars = [each for each in catalog.calendars if each.id in self.hidden]
        self._visible = {each.id: each for each in catalog.calendars if each.id not in self.hidden}

    def require_access(self, kind: Kind) -> None:
        access = self._catalog.event_access if kind == "event" else self._catalog.reminder_access
        if error := access_error(kind, access):
            raise error

    def visible(self, kind: Kind) -> list[Calendar]:
        self.require_access(kind)
        return [each for each in self._visible.values() if kind in each.holds]

    def hidden_ids(self, kind: Kind) -> tuple[str, ...]:
        """Return the hidden calendars' native ids. Only free time reads them, as their events block it."""
        return tuple(each.id for each in self._hidden_calendars if kind in each.holds)

    def hides(self, native_id: str, title: str) -> bool:
        """Return whether another app's calendar may be a hidden one. If its id is unknown, go by title."""
        if self.hidden:
            self.require_access("event")
        namesakes = matching(title, self._hidden_calendars, lambda each: [each.title])
        return native_id in self.hidden or (native_id not in self._visible and bool(namesakes))

    def is_or_was_hidden(self, native_id: str) -> bool:
        """Return whether a hidden calendar has this native id, or had it before a sync."""
        if native_id in self.hidden or not self.hidden or native_id in self._visible:
            return native_id in self.hidden
        short_id = self._ids.first_id("calendar", native_id)
        successor = self._any_with_id(short_id) if short_id else None
        return successor is not None and successor.id in self.hidden

    def get(self, native_id: str) -> Calendar | None:
        """Return the visible calendar with this native id, if there is one."""
        return self._visible.get(native_id)

    def select(self, kind: Kind, names: Sequence[str] | None) -> tuple[str, ...]:
        """Return the native ids of the calendars named or, with no names, of every visible one."""
        chosen = [self.named(kind, name) for name in names] if names else self.visible(kind)
        return tuple(dict.fromkeys(each.id for each in chosen))

    def named(self, kind: Kind, name: str) -> Calendar:
        """Return the one calendar with this short id, title or `Account/Title`, or raise."""
        candidates = self.visible(kind)
        found = self._named(name, candidates)
        if len(found) == 1:
            return found[0]
        if found:
            raise RccError(
                "ambiguous_target",
                f"{len(found)} {NOUN[kind]}s are called {quoted(name)}. Pass the id of one candidate.",
                candidates=self.rows(kind, found),
            )
        advice = suggestion_or_choices(name, (each.title for each in candidates))
        raise RccError("not_found", f"No {NOUN[kind]} is called {quoted(name)}.{advice}")

    def destination(self, kind: Kind, name: str | None) -> Calendar:
        """Return the writable calendar that a write names, or the default one if it names none."""
        calendar = self.named(kind, name) if name else self.default(kind)
        if calendar is None:
            raise RccError(
                "not_found", f"There is no default {NOUN[kind]}. Name one with {NOUN[kind]}, or create one."
            )
        self.require_writable(calendar.id)
        return calendar

    def default(self, kind: Kind) -> Calendar | None:
        return next((each for each in self.visible(kind) if kind in each.default_for), None)

    def require_writable(self, native_id: str) -> None:
        calendar = self.get(native_id)
        if calendar is None:
            raise RccError("not_found", "Its calendar or list is gone.")
        if not calendar.writable:
            raise RccError(
                "read_only", f"{quoted(calendar.title)} is read-only, so nothing in it can be changed."
            )

    def refuse_hidden_title(self, title: str, source_id: str) -> None:
        """Refuse a title that a hidden calendar in the same account has, without saying why."""
        probe = Calendar(id="", title=title, source_id=source_id, holds=())
        if matching(self.full_name(probe), self._hidden_calendars, lambda each: [self.full_name(each)]):
            raise RccError(
                "invalid_argument", f"The title {quoted(title)} cannot be used there. Choose another."
            )

    def sources(self) -> list[Source]:
        """Return the accounts, without those that hold only hidden calendars."""
        used = {each.source_id for each in self._catalog.calendars}
        shown = {each.source_id for each in self._visible.values()}
        return [source for source in self._catalog.sources if source.id in shown or source.id not in used]

    @staticmethod
    def source_id(source: Source) -> str:
        """Return the id by which callers know an account."""
        return f"{crc32(source.id.encode()):08x}"

    def source_title(self, calendar: Calendar) -> str:
        source = self._sources.get(calendar.source_id)
        return source.title if source else ""

    def full_name(self, calendar: Calendar) -> str:
        return f"{self.source_title(calendar)}/{calendar.title}"

    def label(self, native_id: str) -> str:
        """Return what rows call a calendar: its title, or `Account/Title` if another has that title too."""
        calendar = self.successor_of(native_id)  # the journal's may predate a sync
        return self._labels[calendar.id] if calendar else ""

    @cached_property
    def _labels(self) -> dict[str, str]:
        shown = self._visible.values()
        uses = Counter((kind, exact_key(each.title)) for each in shown for kind in each.holds)
        return {
            each.id: self.full_name(each)
            if any(uses[kind, exact_key(each.title)] > 1 for kind in each.holds)
            else each.title
            for each in shown
        }

    def identity(self, calendar: Calendar) -> Identity:
        return Identity("calendar", calendar.id, f"{'+'.join(calendar.holds)}:{self.full_name(calendar)}")

    def register(self) -> None:
        """Give each calendar a short id, and record its present name, by which it is found again after a
        sync. Hidden ones are included, so that ids in them work when they are shown again.
        """
        identities = [self.identity(each) for each in self._catalog.calendars]
        issued = self._ids.issue(identities)
        with suppress(StateError):  # a read does not depend on it
            for identity in identities:
                self._ids.rebind(issued[identity.native_id].id, identity)

    def short_id(self, calendar: Calendar) -> str:
        return self._ids.issue([self.identity(calendar)])[calendar.id].id

    def with_id(self, short_id: str) -> Calendar | None:
        """Return the visible calendar with this short id, if there is one."""
        found = self._any_with_id(short_id)
        return found and self.get(found.id)

    def successor_of(self, native_id: str) -> Calendar | None:
        """Return the visible calendar that has this native id, or had it before a sync."""
        short_id = None if native_id in self._visible else self._ids.first_id("calendar", native_id)
        return self.with_id(short_id) if short_id else self.get(native_id)

    def rows(self, kind: Kind, calendars: Sequence[Calendar]) -> list[dict[str, Any]]:
        """Return the calendars as rows of a reply, sorted by account and title."""
        issued = self._ids.issue(map(self.identity, calendars))
        rows = []
        for each in sorted(calendars, key=lambda each: (exact_key(self.full_name(each)), each.id)):
            row: dict[str, Any] = {
                "id": issued[each.id].id,
                "title": each.title,
                "source": self.source_title(each),
                "color": each.color,
                "writable": each.writable,
                "is_default": kind in each.default_for,
            }
            row = {name: value for name, value in row.items() if value}
            if each.open_count is not None:
                row["incomplete_count"] = each.open_count
            rows.append(row)
        return rows

    def _any_named(self, name: str) -> list[Calendar]:
        return self._named(name, self._catalog.calendars)

    def _named(self, name: str, candidates: Sequence[Calendar]) -> list[Calendar]:
        by_id = self._any_with_id(name.strip().lower())
        if by_id is not None and by_id in candidates:
            return [by_id]
        return matching(name, candidates, lambda each: (each.title, self.full_name(each)))

    def _any_with_id(self, short_id: str) -> Calendar | None:
        known = self._ids.identity_if_known(short_id)
        if known is None or known.kind != "calendar":
            return None
        everything = self._catalog.calendars
        if same := next((each for each in everything if each.id == known.native_id), None):
            return same
        # A full sync gives every calendar a new identifier.
        same_name = [each for each in everything if self.identity(each).external == known.external]
        if len(same_name) != 1:
            return None
        self._ids.rebind(short_id, self.identity(same_name[0]))
        return same_name[0]
