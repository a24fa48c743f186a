"""Finds the stored item that an incoming one already is: by the ledger, by its UID, or by its looks."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from rcc.store.context import Context
from rcc.store.fields import days_or_times, kind_of
from rcc.store.ids import Identity, identity_of
from rcc.text import exact_key
from rcc.transfer.ledger import Ledger, uid_digest
from rcc.transfer.stored import State, fetch_state, item_of
from rcc.wire.calls import FindByExternalId, ScanEvents, ScanReminders
from rcc.wire.records import Event, Kind, Reminder
from rcc.writes.reminders.changes import title_and_due

# Events are scanned a stretch at a time, since a scan for each would take quadratic time.
_STRETCH_SECONDS = 32 * 86_400

Match = tuple[str, State]  # with its short id


class Matcher:
    """`uids` are those of the file's items. With `only_there`, only the `destinations` are searched."""

    def __init__(
        self,
        ctx: Context,
        uids: Iterable[tuple[Kind, str]],
        destinations: dict[Kind, str],
        *,
        only_there: bool,
    ) -> None:
        self._ctx, self._destinations, self._only_there = ctx, destinations, only_there
        self._ledger = Ledger(ctx.database)
        self._uids = {uid_digest(*each) for each in uids}
        self._scanned: set[int | None] = set()
        self._by_looks: dict[object, list[Identity]] = {}
        self._taken: set[str] = set()  # each stored item stands for one incoming one

    def by_uid(self, kind: Kind, uid: str) -> Match | None:
        """Return the item with this UID. Among copies, it is the one in the destination."""
        match = None
        for short_id in self._known_as(kind, uid):
            state = fetch_state(self._ctx, kind, short_id)
            if state and item_of(state).calendar_id == self._destinations[kind]:
                match = short_id, state
                break
            if state and not match and not self._only_there:
                match = short_id, state
        if match:
            self._taken.add(match[0])
        return match

    def by_looks(self, wanted: Event | Reminder) -> Match | None:
        """Return an item with this calendar, title and time, unless it is another item of the file."""
        kind = kind_of(wanted)
        for each in self.lookalikes(wanted):
            short_id = self._ctx.ids.issue([each])[each.native_id].id
            own_uids = {uid_digest(kind, each.external or ""), *self._ledger.uid_digests(short_id)}
            is_free = short_id not in self._taken and self._uids.isdisjoint(own_uids)
            if is_free and (state := fetch_state(self._ctx, kind, short_id)):
                self._taken.add(short_id)
                return short_id, state
        return None

    def lookalikes(self, wanted: Event | Reminder) -> list[Identity]:
        stretch = wanted.timing.start // _STRETCH_SECONDS if isinstance(wanted, Event) else None
        if stretch not in self._scanned:
            for item in self._scan(wanted.calendar_id, stretch):
                self._note(item)
            self._scanned.add(stretch)
        return self._by_looks.get(_looks(wanted), [])

    def note_saved(self, short_id: str, state: State) -> None:
        self._taken.add(short_id)
        self._note(item_of(state))

    def _note(self, item: Event | Reminder) -> None:
        alike = self._by_looks.setdefault(_looks(item), [])
        if identity_of(item) not in alike:
            alike.append(identity_of(item))

    def _known_as(self, kind: Kind, uid: str) -> Iterator[str]:
        ctx = self._ctx
        imported = dict.fromkeys(each.item for each in self._ledger.revisions(kind, uid))
        yield from imported
        for found in ctx.call_helper(FindByExternalId(kind=kind, external_id=uid)):
            if ctx.calendars.get(found.calendar_id):
                short_id = ctx.ids.issue([Identity(kind, found.id, uid, found.calendar_id)])[found.id].id
                if short_id not in imported:
                    yield short_id

    def _scan(self, calendar_id: str, stretch: int | None) -> Iterable[Event | Reminder]:
        if stretch is None:
            return self._ctx.call_helper(ScanReminders(calendar_ids=(calendar_id,))).items
        start = stretch * _STRETCH_SECONDS
        scan = ScanEvents(calendar_ids=(calendar_id,), start=start, end=start + _STRETCH_SECONDS)
        return (each for each in self._ctx.call_helper(scan).items if each.status != "canceled")


def _looks(item: Event | Reminder) -> object:
    if isinstance(item, Reminder):
        return title_and_due(item), item.completed
    return exact_key(item.title), days_or_times(replace(item.timing, zone=None)), bool(item.slot)
