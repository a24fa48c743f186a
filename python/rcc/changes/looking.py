"""Brings the snapshot up to date with the store, keeping the past state of each item that has changed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from time import monotonic

from msgspec.structs import replace

from rcc.changes.differences import differences
from rcc.changes.matching import match_items
from rcc.changes.reading import DetailCache, Scanned, find_elsewhere, get, occurrence_of, scan
from rcc.changes.retention import KEEP_SECONDS, erase_lapsed_snapshot
from rcc.changes.snapshot import (
    ItemState,
    Occurrence,
    PastState,
    Snapshot,
    Watch,
    WatchedCalendar,
    WatchedItem,
)
from rcc.errors import RccError
from rcc.replies.rows import slot_of
from rcc.state.digests import digest_of
from rcc.state.lease import lease
from rcc.store.calendars import TOOLSET_OF
from rcc.store.context import Context
from rcc.times.intervals import Interval
from rcc.times.ranges import Range
from rcc.times.zones import DAY, DAY_SECONDS
from rcc.wire.records import Event, Item, Kind

MAX_DAYS = 366  # how far the watched range can be widened, each way

_MARGIN = 2 * DAY_SECONDS  # read beyond the range, because a new local zone moves all-day events across it
_ALWAYS: Interval = (-(1 << 40), 1 << 40)
_MOST_LOOKUPS = 50  # for more, one scan with details is quicker


@contextmanager
def look(ctx: Context, *, start: bool, wanted: Range | None = None) -> Iterator[Snapshot]:
    """Yield the snapshot, brought up to date and widened to `wanted`, and save it afterwards.

    If there was none, it is saved only with `start`.
    """
    with lease(ctx.runtime.settings.home / "changes.lock", wait=ctx.deadline - monotonic() - 5) as held:
        if not held:
            raise RccError("timeout", "Another rcc is still looking for changes. Try again.")
        ctx.start_new_job()  # what this call read earlier may be older than the snapshot
        erase_lapsed_snapshot(ctx.database, ctx.now)
        snapshot = Snapshot(ctx.database, ctx.now, ctx.zone)
        if _forget_hidden(ctx, snapshot):
            snapshot.save()  # now, in case the store cannot be read
        if wanted:
            _widen(ctx, snapshot.watch, wanted)
        _Look(ctx, snapshot).run()
        yield snapshot
        if start or snapshot.baseline is not None:
            snapshot.save()


def _widen(ctx: Context, watch: Watch, wanted: Range) -> None:
    today = ctx.zone.day(ctx.now)
    back = min(max(watch.days_back, (today - wanted.first_day).days), MAX_DAYS)
    ahead = min(max(watch.days_ahead, (wanted.last_day - today).days), MAX_DAYS)
    if (back, ahead) != (watch.days_back, watch.days_ahead):
        if watch.widened_at < ctx.now - KEEP_SECONDS:
            watch.narrowest = watch.covered
        watch.days_back, watch.days_ahead, watch.widened_at = back, ahead, ctx.now


def _forget_hidden(ctx: Context, snapshot: Snapshot) -> bool:
    """Drop all that the snapshot has of hidden calendars, and return whether there was any."""
    calendars = snapshot.watch.calendars
    hidden = {id for id, each in calendars.items() if ctx.calendars.is_or_was_hidden(each.native_id)}
    if snapshot.watch.hidden != digest_of(ctx.config.hidden_calendars):  # one that has gone may be meant
        hidden |= {id for id in calendars if not ctx.calendars.with_id(id)}
    for id in hidden:
        del calendars[id]
    snapshot.items = [each for each in snapshot.items if each.state.calendar not in hidden]
    for item in snapshot.items:
        item.history = [each for each in item.history if not (each.state and each.state.calendar in hidden)]
    return bool(hidden)


class _Look:
    """Compares the store with the snapshot once, and updates the snapshot in memory."""

    def __init__(self, ctx: Context, snapshot: Snapshot) -> None:
        self._ctx, self._snapshot, self._watch = ctx, snapshot, snapshot.watch
        watch, today = snapshot.watch, ctx.zone.day(ctx.now)
        self._previous = snapshot.looked_at or 0
        self._now = max(ctx.now, round(self._previous + 0.001, 3))  # looks in one second keep their order
        days = Range.of_days(today - DAY * watch.days_back, today + DAY * watch.days_ahead, ctx.zone)
        self._covered = days.start, days.end
        self._spans: dict[Kind, Interval] = {
            "event": (days.start - _MARGIN, days.end + _MARGIN),
            "reminder": (max(watch.started_at, ctx.now - KEEP_SECONDS), ctx.now + _MARGIN),
        }
        self._hidden = digest_of(ctx.config.hidden_calendars)
        self._short_ids: dict[str, str] = {}  # of the visible calendars, by native id

    def run(self) -> None:
        ctx, snapshot, watch = self._ctx, self._snapshot, self._watch
        for item in snapshot.items:
            item.history = [each for each in item.history if each.at > ctx.now - KEEP_SECONDS]
        kinds = self._readable_kinds()
        self._identify_calendars(kinds)
        for kind in kinds:
            self._compare(kind)
        snapshot.items = [each for each in snapshot.items if each.state.occurrences or each.history]
        in_use = {state.calendar for item in snapshot.items for state in item.states()}
        in_use.update(self._short_ids.values())
        watch.calendars = {id: each for id, each in watch.calendars.items() if id in in_use}
        watch.sources |= {each.source_id for each in watch.calendars.values()}
        watch.kinds, watch.hidden = frozenset(kinds), self._hidden
        watch.covered = self._covered if "event" in kinds else watch.covered
        snapshot.looked_at = self._now

    def _readable_kinds(self) -> list[Kind]:
        """Return the kinds that are switched on and granted. Warn of one that is not, or raise if none is."""
        ctx, kinds, refusals = self._ctx, [], []
        for kind, toolset in TOOLSET_OF.items():
            if toolset in ctx.config.toolsets:
                try:
                    ctx.calendars.require_access(kind)
                    kinds.append(kind)
                except RccError as error:
                    refusals.append(error)
        if refusals and not kinds:
            raise refusals[0]
        for refusal in refusals:
            ctx.warn(refusal.code, refusal.message)
        return kinds

    def _identify_calendars(self, kinds: list[Kind]) -> None:
        calendars, known = self._ctx.calendars, self._watch.calendars
        self._short_ids = {found.id: id for id in known if (found := calendars.with_id(id))}
        for each in (each for kind in kinds for each in calendars.visible(kind)):
            id = self._short_ids[each.id] = self._short_ids.get(each.id) or calendars.short_id(each)
            faults = known[id].first_faults if id in known else {}
            known[id] = WatchedCalendar(each.id, each.source_id, calendars.label(each.id), faults)

    def _compare(self, kind: Kind) -> None:
        ctx = self._ctx
        known = [each for each in self._snapshot.items if each.kind == kind]
        # A folder's details cost nothing, and a file can be edited without a new stamp.
        has_details = not known or ctx.store_can("exposes_all_data")
        while True:
            scanned = scan(ctx, kind, self._spans[kind], with_details=has_details)
            matched = match_items(known, scanned, self._short_ids)
            caches = {
                id: DetailCache(matched[id].state if id in matched and not has_details else None)
                for id in scanned.items
            }
            lookups = sum(caches[id].lacks(records) for id, records in scanned.items.items())
            if has_details or lookups <= _MOST_LOOKUPS:
                break
            has_details = True
        unwatched = self._unwatched_calendars(kind, scanned)
        for native_id, records in scanned.items.items():
            found = {
                slot_of(each) or "": caches[native_id].occurrence(ctx, kind, each, has_details=has_details)
                for each in records
            }
            if native_id in matched:
                item = matched[native_id]
                self._update(item, records[0], found, scanned)
            else:
                item = self._new_item(kind, records, found, by_stamps=records[0].calendar_id in unwatched)
                item.faults = scanned.faults_of(records[0].calendar_id)
                self._snapshot.items.append(item)
            item.short_id = scanned.short_ids[native_id]
        taken, seen = set(scanned.items), {id(each) for each in matched.values()}
        for item in known:
            if id(item) not in seen:
                self._follow(item, scanned, taken)

    def _unwatched_calendars(self, kind: Kind, scanned: Scanned) -> set[str]:
        """Return the native ids of the calendars whose new items may have been there, unseen, all along."""
        watch, unwatched = self._watch, set()
        same_view = kind in watch.kinds and watch.hidden == self._hidden
        for calendar in self._ctx.calendars.visible(kind):
            first_faults = watch.calendars[self._short_ids[calendar.id]].first_faults
            faults = scanned.faults_of(calendar.id)
            if kind not in first_faults:
                if not (same_view and calendar.source_id in watch.sources):
                    unwatched.add(calendar.id)
                first_faults[kind] = faults
            elif first_faults[kind] - faults:
                unwatched.add(calendar.id)
                first_faults[kind] &= faults
        return unwatched

    def _new_item(
        self, kind: Kind, records: Sequence[Item], found: dict[str, Occurrence], by_stamps: bool
    ) -> WatchedItem:
        """Return an item that the snapshot lacks. If rcc could not have seen it, its stamps decide."""
        record, covered = records[0], self._watch.covered
        state = self._state(record, found, None)
        created = min((each.created for each in records if each.created), default=0)
        modified = max(each.modified or 0 for each in records)
        absent = ItemState(state.calendar)
        if by_stamps or (kind == "event" and not any(each.overlaps(covered) for each in found.values())):
            stamps = [(created, absent), *([(modified, None)] if modified > created + 1 else [])]
            recent = [(at, old) for at, old in stamps if -KEEP_SECONDS < at - self._now < 60]
            history = [PastState(min(at, self._now), old, _ALWAYS) for at, old in recent]
        elif 0 < created < self._previous - 1 < modified - 1 and not self._is_invitation(record):
            history = [PastState(self._when(modified), None, _ALWAYS)]  # it was moved in, or reopened
        else:
            history = [PastState(self._when(created), absent, _ALWAYS)]
        return WatchedItem(kind, record.id, record.external_id, state, history)

    def _is_invitation(self, record: Item) -> bool:
        """Tell whether someone else organizes it. If so, it can be new to the user, however old it is."""
        whole = get(self._ctx, "event", record.id) if isinstance(record, Event) else None
        return isinstance(whole, Event) and whole.organizer is not None and not whole.organizer.is_me

    def _follow(self, item: WatchedItem, scanned: Scanned, taken: set[str]) -> None:
        """Find out what became of an item that the scan lacks."""
        if not any(self._is_sought(item, each, scanned) for each in item.state.occurrences.values()):
            item.state = replace(item.state, occurrences=self._unsought(item, {}, scanned))
        elif record := find_elsewhere(self._ctx, item, taken):
            taken.add(record.id)
            occurrence, slot = replace(occurrence_of(record), is_outside=True), slot_of(record) or ""
            # A series that began before the range has merely ended, or lost its occurrences there.
            has_moved = not slot or slot != item.state.series_start
            self._update(item, record, {slot: occurrence} if has_moved else {}, scanned)
        else:
            self._set_state(item, ItemState(item.state.calendar))

    def _update(
        self, item: WatchedItem, record: Item, found: dict[str, Occurrence], scanned: Scanned
    ) -> None:
        item.native_id, item.external_id = record.id, record.external_id
        state, is_whole = self._state(record, found, item.state), True
        if state.series_start and state.series_start == item.state.series_start:
            missing = {slot: each for slot, each in item.state.occurrences.items() if slot not in found}
            for slot, old in missing.items():
                if self._is_sought(item, old, scanned) and (
                    moved := get(self._ctx, "event", record.id, slot)
                ):
                    found[slot] = replace(occurrence_of(moved), is_outside=True)
            found |= self._unsought(item, found, scanned)
            is_whole = not (missing and self._is_in_doubt(item, scanned))
        if is_whole:
            item.faults = scanned.faults_of(record.calendar_id)
        self._set_state(item, replace(state, occurrences=dict(sorted(found.items()))))

    def _state(self, record: Item, found: dict[str, Occurrence], old: ItemState | None) -> ItemState:
        """Return an item's state. A series' start is looked up only if the series may have been edited."""
        start = None
        if slot_of(record):
            before = old.occurrences if old else {}
            stamps = {each.item.modified for each in before.values()}
            if (
                old
                and old.series_start
                and all(
                    each.item.modified in stamps
                    and (slot in before or not each.overlaps(self._watch.covered))
                    for slot, each in found.items()
                )
            ):
                start = old.series_start
            elif master := get(self._ctx, "event", record.id):
                start = slot_of(master)
        return ItemState(self._short_ids[record.calendar_id], found, start)

    def _is_sought(self, item: WatchedItem, occurrence: Occurrence, scanned: Scanned) -> bool:
        """Tell whether an occurrence that the scan lacks must be looked up, to see if it has been removed."""
        if self._is_in_doubt(item, scanned):
            return False
        if occurrence.reminder:
            return not occurrence.is_completed or bool(item.history)
        return occurrence.overlaps(self._covered) or (occurrence.is_outside and bool(item.history))

    def _is_in_doubt(self, item: WatchedItem, scanned: Scanned) -> bool:
        """Tell whether it may merely be unreadable: its calendar has a new fault, or its account is gone."""
        calendar, known = self._watch.calendars[item.state.calendar], self._watch.calendars
        if self._short_ids.get(calendar.native_id) != item.state.calendar:
            return all(known[id].source_id != calendar.source_id for id in self._short_ids.values())
        return not scanned.faults_of(calendar.native_id) <= item.faults

    def _unsought(
        self, item: WatchedItem, found: dict[str, Occurrence], scanned: Scanned
    ) -> dict[str, Occurrence]:
        """Return the occurrences to keep unseen: those in doubt, and all of an item with a history."""
        return {
            slot: each
            for slot, each in item.state.occurrences.items()
            if slot not in found
            and not self._is_sought(item, each, scanned)
            and (item.history or self._is_in_doubt(item, scanned))
        }

    def _set_state(self, item: WatchedItem, state: ItemState) -> None:
        """Give an item its new state, and keep the old one if they differ in more than ids and stamps."""
        old, item.state, covered = item.state, state, self._watch.covered
        if old != state and any(differences(self._ctx, item, PastState(0, old, covered), self._covered)):
            stamp = max((each.item.modified or 0 for each in state.occurrences.values()), default=0)
            item.history.append(PastState(self._when(stamp), old, covered))

    def _when(self, stamp: float) -> float:
        """Return when a change was made. One that synced late counts from now, when it became visible."""
        return stamp if self._previous < stamp < self._now else self._now
