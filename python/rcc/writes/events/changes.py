"""The change that creates, edits or deletes a single event, or a series as a whole."""

from functools import partial

from msgspec import field
from msgspec.structs import replace

from rcc.errors import RccError, quoted
from rcc.replies.rows import Row, drop_empty
from rcc.replies.upcoming import next_occurrences
from rcc.store.context import Context
from rcc.store.fields import FIELDS, WRITABLE
from rcc.store.lookup import fetch_event, record_split
from rcc.times.intervals import Interval
from rcc.times.slots import SeriesClock, slot_iso
from rcc.times.zones import Zone
from rcc.wire.calls import CreateEvent, DeleteEvent, ScanEvents, UpdateEvent
from rcc.wire.records import Event
from rcc.writes.change import AnyChange, Change, ReplyContext, Save
from rcc.writes.compare import current_calendar_id, differences
from rcc.writes.events.guests import warn_of_lost_guests
from rcc.writes.events.series import (
    Series,
    as_single_event,
    exception_range_of,
    occurrence_of,
    plain_occurrence,
    read_series,
    same_exceptions,
)
from rcc.writes.events.series_exceptions import find_unrestorable_slots, reconcile_exceptions
from rcc.writes.events.week_starts import with_monday_weeks
from rcc.writes.wire_fields import event_fields, names_to_create, names_to_update

_READ_ONLY_FIELDS = tuple(each.name for each in FIELDS["event"] if each.access == "read_only")


def events_at_same_start(ctx: Context, event: Event) -> list[Event]:
    """Return the events in this event's calendar that start when it does."""
    start = event.timing.start
    found = ctx.call_helper(
        ScanEvents(calendar_ids=(current_calendar_id(ctx, event),), start=start, end=start + 1)
    ).items
    return [
        each
        for each in found
        if each.timing.start == start and each.timing.first_day == event.timing.first_day
    ]


class EventChange(Change[Series], kw_only=True, tag="EventChange"):
    """A change to a single event, or to a series with its exceptions."""

    kind = "event"

    # The stretch of time in which its exceptions are tracked. None for a single event.
    exception_range: Interval | None = field(default=None, name="span")
    # A split is two changes: one creates the later part, and one ends the earlier part. Both have the slot
    # at which the later part begins. Only the later part has `split_from`, the earlier part's short id.
    split_slot: str | None = field(default=None, name="cut")
    split_from: str | None = field(default=None, name="parent")
    # The store makes the later part by splitting. Otherwise rcc creates it as a copy.
    store_splits: bool = field(default=False, name="splits_natively")
    # Slots that should occur and that the store cannot give back. `follow_ups` sets it.
    unrestorable_slots: tuple[str, ...] = field(default=(), name="stranded")

    def item(self, state: Series) -> Event:
        return state.event

    def fetch(self, ctx: Context) -> Series | None:
        event = fetch_event(ctx, self.id, original=True) if self.id else None
        return self._read(ctx, event) if event else None

    def find_new_id(self, ctx: Context) -> None:
        if self.after and ctx.calendars.get(current_calendar_id(ctx, self.after.event)):
            wanted = self.after.event
            firsts = [wanted, *(each for each in self.after.detached if each.slot == wanted.slot)]
            titles = {each.title.strip() for each in firsts}
            alike = (
                each
                for first in firsts
                for each in events_at_same_start(ctx, first)
                if each.title.strip() in titles
            )
            earlier_part = ctx.ids.identity(self.split_from) if self.split_from else None
            self.bind_created_item(
                ctx, [each for each in alike if not earlier_part or each.id != earlier_part.native_id]
            )
            self._record_split(ctx)

    def compare(self, ctx: Context, one: Series, other: Series) -> list[str]:
        exceptions = (
            []
            if same_exceptions(ctx, self._tracked_part(ctx, one), self._tracked_part(ctx, other))
            else ["exceptions"]
        )
        return differences(ctx, one.event, other.event) + exceptions

    def in_local_zone(self, state: Series, then: Zone, now: Zone) -> Series:
        return state.in_local_zone(then, now)

    def takes_several_saves(self) -> bool:
        return self.exception_range is not None

    def apply(self, ctx: Context, save: Save, current: Series | None) -> Series | None:
        """Save the event or the series' master, then put right any exceptions that the save disturbed."""
        if self.is_side_effect and self.id:
            # The store's split has already changed this part. It cannot have given it new exceptions.
            left = fetch_event(ctx, self.id)
            had_exceptions = current and current.has_exceptions
            current = None if left is None else self._read(ctx, left) if had_exceptions else Series(left)
        if self.after is None:
            if current:
                save(DeleteEvent(id=current.event.id, span="future", expect=current.event.fingerprint))
            return None
        if current is not None:
            event = self._edit(ctx, save, current, self.after.event)
        elif self.before is not None:
            raise RccError("not_found", "The event was deleted while it was being changed.")
        elif self.store_splits:
            event = self._split_off(ctx, save, self.after.event)
        else:
            event = self._create(ctx, save, self.after.event)
        has_exceptions = self.after.has_exceptions or (current and current.has_exceptions)
        starts_elsewhere = event.slot != self.after.event.slot
        if self.exception_range is None or not (has_exceptions or starts_elsewhere):
            return Series(event)
        found = current if current and event is current.event else self._read(ctx, event)
        ends_at = None if self.split_from else self.split_slot
        saved = reconcile_exceptions(
            ctx, save, found, self._tracked_part(ctx, self.after), self.exception_range[1], ends_at
        )
        return self.fetch(ctx) if saved else found

    def follow_ups(self, ctx: Context) -> list[AnyChange]:
        """Return a standalone copy of each occurrence that the series cannot have back."""
        wanted, found = self.after, self.found
        if not (wanted and found and self.exception_range and (wanted.has_exceptions or found.cancelled)):
            return []
        self.unrestorable_slots = lost = find_unrestorable_slots(ctx, found, wanted, self.exception_range[1])
        cancelled = (*wanted.cancelled, *(slot for slot in lost if slot in found.cancelled))
        self.after = replace(wanted.part(wanted.event, lambda slot: slot not in lost), cancelled=cancelled)
        return [create_standalone_copy(occurrence_of(ctx, wanted, slot)) for slot in lost]

    def inverse(self, ctx: Context, current: Series | None) -> list[AnyChange]:
        back = EventChange(
            id=self.id, before=current, after=self.before, exception_range=self.exception_range
        )
        if current is not None or self.before is None or self.before.event.original:
            return [back]
        warn_of_lost_guests(ctx, [self.before.event, *self.before.detached])
        first, *others = with_monday_weeks(ctx, self.before)
        if others:
            ctx.warn(
                "not_restored",
                f"EventKit starts weeks on Monday, so {quoted(first.event.title)} comes back as two series.",
            )
        back.store_chosen_fields = _READ_ONLY_FIELDS
        return [replace(back, after=first), *(replace(back, id=None, after=other) for other in others)]

    def state_row(self, ctx: Context, state: Series, reply: ReplyContext, *, in_store: bool) -> Row:
        event, slot = state.event, reply.slot
        if slot and event.slot and (slot != event.slot or state.has_exceptions):
            stored = in_store and self.id
            event = (
                (fetch_event(ctx, self.id or "", slot) or event)
                if stored
                else occurrence_of(ctx, state, slot)
            )
        return self.item_row(ctx, event, in_store=in_store)

    def reply_row(self, ctx: Context, reply: ReplyContext) -> Row:
        row, series = super().reply_row(ctx, reply), self.found if reply.saved else self.after
        upcoming = series and next_occurrences(
            ctx, series.event, series.cancelled, partial(occurrence_of, ctx, series)
        )
        return row | drop_empty({"next_occurrences": upcoming})

    def warn_of_read_back(self, ctx: Context, *, undoing: bool) -> None:
        if days := ", ".join(slot_iso(slot)[:10] for slot in self.unrestorable_slots[:20]):
            code = "not_restored" if undoing else "not_as_requested"
            ctx.warn(
                code, f"EventKit could not keep these in the series, so each is now a single event: {days}."
            )
        super().warn_of_read_back(ctx, undoing=undoing)

    def _read(self, ctx: Context, event: Event) -> Series:
        """Read the series' exceptions, no further than its rule goes or than one that is already known.

        EventKit finds them by scanning the whole calendar, so a shorter range costs less.
        """
        tracked = self.exception_range
        own = tracked and exception_range_of(ctx, tracked[1], event)
        if not (tracked and own):
            return read_series(ctx, event, tracked)
        clock = SeriesClock.of_event(event.timing, ctx.zone)
        known = (
            each for state in (self.before, self.after) if state for each in state.detached + state.extra
        )
        ends = (max(each.timing.start, clock.instant(each.slot or "")) + 1 for each in known)
        return read_series(ctx, event, (tracked[0], min(tracked[1], max([own[1], *ends]))))

    def _tracked_part(self, ctx: Context, series: Series) -> Series:
        """Return the series without cancellations past `exception_range`, which `fetch` would not report."""
        if self.exception_range is None or not series.cancelled:
            return series
        clock, end = SeriesClock.of_event(series.event.timing, ctx.zone), self.exception_range[1]
        return replace(
            series, cancelled=tuple(slot for slot in series.cancelled if clock.instant(slot) < end)
        )

    def _create(self, ctx: Context, save: Save, wanted: Event) -> Event:
        names = [
            name
            for name in names_to_create(wanted)
            if name != "alarms" or name not in self.store_chosen_fields
        ]
        event = save(CreateEvent(fields=event_fields(ctx, wanted, names), original=wanted.original))
        self.bind_id(ctx, event)
        self._record_split(ctx)
        return event

    def _split_off(self, ctx: Context, save: Save, wanted: Event) -> Event:
        """Have the store split the series, and return the later part.

        Unlike a copy, that keeps what EventKit cannot set: guests, travel time and attachments.
        """
        assert self.split_from and self.split_slot
        source = plain = fetch_event(ctx, self.split_from, self.split_slot)
        if source and source.detached and (series := fetch_event(ctx, self.split_from)):
            plain = replace(plain_occurrence(ctx, series, self.split_slot), rule=series.rule)
        if source is None or plain is None:
            raise RccError("not_found", "That occurrence was deleted while it was being changed.")
        names = {*differences(ctx, plain, wanted), *(["rule"] if plain.rule != wanted.rule else [])}
        fields = event_fields(ctx, wanted, names)
        event = save(
            UpdateEvent(
                id=source.id, slot=self.split_slot, span="future", fields=fields, expect=source.fingerprint
            )
        )
        if event.id == source.id:  # ending the earlier part would now cut into the later one
            raise RccError("outcome_unknown", "The store changed the series without splitting it.")
        self.bind_id(ctx, event)
        self._record_split(ctx)
        wrong = [name for name in differences(ctx, event, wanted) if name in ("timing", "rule")]
        return self._update(ctx, save, event, wanted, wrong)

    def _edit(self, ctx: Context, save: Save, current: Series, wanted: Event) -> Event:
        """Save the master's unapplied fields, and return the master as read back."""
        event = current.event
        names = [name for name in self.unapplied_fields(ctx, current) if name in WRITABLE["event"]]
        if "rule" in names and self.split_slot and not self.split_from:
            event = self._end_before_split(ctx, save, event)
            names = [name for name in names if name in differences(ctx, event, wanted)]
        return self._update(ctx, save, event, wanted, names)

    def _update(self, ctx: Context, save: Save, event: Event, wanted: Event, names: list[str]) -> Event:
        if not names:
            return event
        fields = event_fields(ctx, wanted, names_to_update(names, event, wanted))
        return self.bind_id(
            ctx, save(UpdateEvent(id=event.id, span="future", fields=fields, expect=event.fingerprint))
        )

    def _record_split(self, ctx: Context) -> None:
        """Record where the series was split, so that an old locator can be traced to the later part."""
        if not (self.split_from and self.split_slot and self.id and self.after):
            return
        if earlier_part := fetch_event(ctx, self.split_from):
            at = SeriesClock.of_event(earlier_part.timing, ctx.zone).instant(self.split_slot)
            record_split(ctx, self.split_from, at, self.id, self.after.event.timing.start - at)

    def _end_before_split(self, ctx: Context, save: Save, event: Event) -> Event:
        """End the series by deleting its occurrences from `split_slot` on, and return its master.

        That disturbs the earlier exceptions less than saving a new rule does.
        """
        assert self.id
        at_split = fetch_event(ctx, self.id, self.split_slot)
        if at_split is None or not event.rule:
            return event
        try:
            save(DeleteEvent(id=event.id, slot=self.split_slot, span="future", expect=at_split.fingerprint))
        except RccError as error:
            if error.code != "unsupported":  # that would remove a later part too, so the rule must end it
                raise
        return fetch_event(ctx, self.id) or event


def create_standalone_copy(event: Event) -> EventChange:
    """Return a change that recreates this occurrence as a non-recurring event."""
    return EventChange(after=Series(as_single_event(event)), store_chosen_fields=_READ_ONLY_FIELDS)
