"""The change that creates, edits or deletes a single event, or a series as a whole."""

from collections.abc import Collection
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
from rcc.times.rules import week_start_matters
from rcc.times.slots import SeriesClock, slot_iso
from rcc.times.zones import Zone
from rcc.wire.calls import CreateEvent, DeleteEvent, EventFields, ScanEvents, UpdateEvent
from rcc.wire.records import Event
from rcc.writes.change import AnyChange, Change, ReplyContext, Save
from rcc.writes.compare import current_calendar_id, differences
from rcc.writes.events.copies import record_copy, unchanged_copy
from rcc.writes.events.guests import first_with_guests, guest_names, warn_of_remaking
from rcc.writes.events.later_parts import later_parts, require_parts_in_order
from rcc.writes.events.previews import note_previewed_series
from rcc.writes.events.revival import can_revive, clear_cancellations
from rcc.writes.events.series import (
    Series,
    as_single_event,
    exception_range_of,
    given_slots,
    horizon,
    occurrence_of,
    plain_occurrence,
    same_exceptions,
    slots_from,
    with_start_of,
)
from rcc.writes.events.series_exceptions import (
    find_unrestorable_slots,
    reconcile_exceptions,
)
from rcc.writes.events.series_reading import read_series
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

    # Where to scan for its exceptions, if the store cannot list them. None for a single event.
    exception_range: Interval | None = field(default=None, name="span")
    # A split is two changes: one creates the later part, and one ends the earlier part. Both have the slot
    # at which the later part begins. Only the later part has `split_from`, the earlier part's short id.
    split_slot: str | None = field(default=None, name="cut")
    split_from: str | None = field(default=None, name="parent")
    # The store makes the later part by splitting. Otherwise rcc creates it as a copy.
    store_splits: bool = field(default=False, name="splits_natively")
    # It gives a rule or a lost start to a series with exceptions, which the store may then carry to any slot.
    scatters_exceptions: bool = False
    # Slots that should occur and that the store cannot give back. `follow_ups` sets it.
    unrestorable_slots: tuple[str, ...] = field(default=(), name="stranded")
    # Cancelled slots that it brings back on EventKit, by moving the series and moving it back.
    revived_slots: tuple[str, ...] = ()
    # It is a later part of a split series, and only puts back what the save of an earlier part did to it.
    is_kept: bool = False
    copy_of: str | None = None  # the locator of the occurrence that this single event stands for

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
            self._record_origin(ctx)

    def compare(self, ctx: Context, one: Series, other: Series) -> list[str]:
        exceptions = [] if same_exceptions(ctx, one, other) else ["exceptions"]
        return differences(ctx, one.event, other.event) + exceptions

    def unapplied_fields(self, ctx: Context, current: Series | None) -> list[str]:
        own, every = super().unapplied_fields(ctx, current), self.differences(ctx, current, self.after)
        disturbed = ("timing", "rule") if self.revived_slots else ()
        return [name for name in every if self.is_kept or name in own or name in disturbed]

    def is_untouched(self, ctx: Context, current: Series | None) -> bool:
        lost_rule = (
            self.before and self.before.event.rule and current and not current.event.rule
        )  # see `_delete`
        return not lost_rule and super().is_untouched(ctx, current)

    def changed_since(self, ctx: Context, current: Series | None) -> list[str]:
        """Leave out what a later undo could not restore: guests, and an occurrence's place in the series."""
        if not (current and self.found):
            return super().changed_since(ctx, current)
        found = _with_guests_of(current, self.found)
        current = with_start_of(ctx, current, found.event)
        copied = self._copies(ctx, current).keys()
        as_copied = found.part(found.event, lambda slot: slot not in copied)
        return self.compare(ctx, current, replace(as_copied, cancelled=(*found.cancelled, *copied)))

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
            current = (
                None
                if left is None
                else self._read(ctx, left, rescan=False)
                if had_exceptions
                else Series(left)
            )
        if self.after is None:
            if current:
                self._delete(ctx, save, current.event)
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
        # A new rule may give a date that was cancelled outside the old one, where no read could see it.
        old_rule = None if current is None or self.split_slot else current.event.rule
        has_new_rule = bool(old_rule and old_rule != event.rule)
        may_differ = has_exceptions or starts_elsewhere or has_new_rule or self.store_splits
        if self.exception_range is None or not may_differ:
            return Series(event)
        found = current if current and event is current.event else self._read(ctx, event, rescan=has_new_rule)
        if not set(self.revived_slots).isdisjoint(found.cancelled):
            event = self._restore_rule(ctx, save, clear_cancellations(ctx, save, event), self.after.event)
            found = self._read(ctx, event, rescan=False)
        if not reconcile_exceptions(ctx, save, found, self.after):
            return found
        master = fetch_event(ctx, self.id or "", original=True)
        return self._read(ctx, master, found, rescan=False) if master else None

    def follow_ups(self, ctx: Context) -> list[AnyChange]:
        """Return a standalone copy of each occurrence that the series cannot have back."""
        wanted, found = self.after, self.found
        if not (wanted and found and self.exception_range and (wanted.has_exceptions or found.cancelled)):
            return []
        self.unrestorable_slots = lost = find_unrestorable_slots(ctx, found, wanted)
        cancelled = (*wanted.cancelled, *(slot for slot in lost if slot in found.cancelled))
        self.after = replace(wanted.part(wanted.event, lambda slot: slot not in lost), cancelled=cancelled)
        return [create_standalone_copy(self.id or "", occurrence_of(ctx, wanted, slot)) for slot in lost]

    def inverse(self, ctx: Context, current: Series | None) -> list[AnyChange]:
        if self.is_kept:
            return [replace(self, found=None, started=None, done=False)]
        back = EventChange(
            id=self.id, before=current, after=self.before, exception_range=self.exception_range
        )
        if current is not None:
            lost_its_start = self.found is not None and current.event.slot != self.found.event.slot
            back.scatters_exceptions = current.has_exceptions and (
                lost_its_start or "rule" in back.changed_fields(ctx)
            )
            # If one of these is still needed, `follow_ups` makes it again from the series' earlier state.
            copies = self._copies(ctx, current).values()
            deletions = [EventChange(id=ctx.ids.short_id(each), before=Series(each)) for each in copies]
            back.after = self.before and _with_guests_of(current, self.before)
            return [*plan_way_back(ctx, back), *deletions]
        if self.before is None or self.before.event.original:
            return [back]
        warn_of_remaking(ctx, [self.before.event, *self.before.detached])
        first, *others = with_monday_weeks(ctx, self.before)
        if others:
            ctx.warn(
                "not_restored",
                f"EventKit starts weeks on Monday, so {quoted(first.event.title)} comes back as two series.",
            )
        back.store_chosen_fields = _READ_ONLY_FIELDS
        return [replace(back, after=first), *(replace(back, id=None, after=other) for other in others)]

    def state_row(self, ctx: Context, state: Series, reply: ReplyContext, *, in_store: bool) -> Row:
        event, slot = state.event, reply.slot or next(iter(self.revived_slots), None)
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

    def note_preview(self, ctx: Context) -> None:
        super().note_preview(ctx)
        if self.id and self.exception_range:
            note_previewed_series(ctx, self.id, self.after)

    def warn_of_read_back(self, ctx: Context, *, undoing: bool) -> None:
        if days := ", ".join(slot_iso(slot)[:10] for slot in self.unrestorable_slots[:20]):
            code = "not_restored" if undoing else "not_as_requested"
            ctx.warn(
                code, f"EventKit could not keep these in the series, so each is now a single event: {days}."
            )
        super().warn_of_read_back(ctx, undoing=undoing)

    def _read(self, ctx: Context, event: Event, seen: Series | None = None, *, rescan: bool = True) -> Series:
        """Read the series' exceptions. Most saves can leave them only in slots that the change knows."""
        states = list(filter(None, (self.before, self.after, self.found, seen)))
        anywhere = self.scatters_exceptions
        return read_series(
            ctx, event, self.exception_range, states, rescan=rescan or anywhere, past_the_end=anywhere
        )

    def _copies(self, ctx: Context, current: Series) -> dict[str, Event]:
        """Return, by slot, the single events that undo has made of occurrences deleted since this change."""
        found = self.found
        if not (found and self.id):
            return {}
        slots = set(with_start_of(ctx, current, found.event).cancelled) - set(found.cancelled)
        copies = {slot: unchanged_copy(ctx, self.id, occurrence_of(ctx, found, slot)) for slot in slots}
        return {slot: copy for slot, copy in copies.items() if copy}

    def _delete(self, ctx: Context, save: Save, event: Event) -> None:
        if event.rule and later_parts(ctx, event):  # they would go with a series, but not with a single event
            fields = EventFields(rule=None)
            event = save(UpdateEvent(id=event.id, span="future", fields=fields, expect=event.fingerprint))
        save(DeleteEvent(id=event.id, span="future", expect=event.fingerprint))

    def _create(self, ctx: Context, save: Save, wanted: Event) -> Event:
        names = [
            name
            for name in names_to_create(wanted)
            if name != "alarms" or name not in self.store_chosen_fields
        ]
        event = save(CreateEvent(fields=event_fields(ctx, wanted, names), original=wanted.original))
        self.bind_id(ctx, event)
        self._record_origin(ctx)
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
        fields = event_fields(ctx, wanted, self._with_rule(names))
        event = save(
            UpdateEvent(
                id=source.id, slot=self.split_slot, span="future", fields=fields, expect=source.fingerprint
            )
        )
        # Ending the earlier part would now cut into the later one.
        if event.id == source.id or (event.external_id and event.external_id == source.external_id):
            raise RccError("outcome_unknown", "The store changed the series without splitting it.")
        self.bind_id(ctx, event)
        self._record_origin(ctx)
        wrong = [name for name in differences(ctx, event, wanted) if name in ("timing", "rule")]
        return self._update(ctx, save, event, wanted, wrong)

    def _edit(self, ctx: Context, save: Save, current: Series, wanted: Event) -> Event:
        """Save the master's unapplied fields, and return the master as read back."""
        event = current.event
        names = [name for name in self.unapplied_fields(ctx, current) if name in WRITABLE["event"]]
        ends_at = None if self.split_from else self.split_slot
        if ends_at and self.is_side_effect and max(current.exception_slots, default="") >= ends_at:
            # The split left these behind. A new rule drops them, where cancelling would outlast an undo.
            names.append("rule")
        elif ends_at and "rule" in names:
            event = self._end_before_split(ctx, save, event)
            if not fetch_event(ctx, self.id or "", ends_at):  # otherwise the rule must still end it
                names = [name for name in names if name in differences(ctx, event, wanted)]
        event = self._update(ctx, save, event, wanted, names)
        if {"rule", "timing"}.intersection(self.changed_fields(ctx)):
            event = self._end_by_date_if_short(ctx, save, event)
        return self._restore_rule(ctx, save, event, wanted) if self.is_kept else event

    def _update(self, ctx: Context, save: Save, event: Event, wanted: Event, names: list[str]) -> Event:
        if not names:
            return event
        fields = event_fields(ctx, wanted, self._with_rule(names_to_update(names, event, wanted)))
        saved = save(UpdateEvent(id=event.id, span="future", fields=fields, expect=event.fingerprint))
        self.bind_id(ctx, saved)
        return self._restore_rule(ctx, save, saved, wanted) if "timing" in names else saved

    def _with_rule(self, names: Collection[str]) -> Collection[str]:
        """Add the rule to a move even if it was given unchanged. Without one, a folder drops no exception."""
        return {*names, "rule"} if self.scatters_exceptions and "timing" in names else names

    def _restore_rule(self, ctx: Context, save: Save, event: Event, wanted: Event) -> Event:
        """Save the rule again if moving the series changed it, as EventKit does if it has a later part."""
        ends = {each.rule.until for each in (event, wanted) if each.rule and each.rule.until}
        is_changed = len(ends) > 1 or "rule" in differences(ctx, event, wanted)
        return self._update(ctx, save, event, wanted, ["rule"] if is_changed else [])

    def _end_by_date_if_short(self, ctx: Context, save: Save, event: Event) -> Event:
        """Replace a count by the date that it should reach, if the series stops short of that.

        A store may count from cancelled first occurrences that it does not show.
        """
        assert self.id and self.after
        wanted, cancelled = self.after.event, set(self.after.cancelled)
        if not (wanted.rule and wanted.rule.count and event.rule and event.rule.count):
            return event
        if week_start_matters(wanted.rule):  # a new rule would start its weeks on Monday
            return event
        slots = [slot for slot, _ in slots_from(ctx, wanted)]
        last = next((slot for slot in reversed(slots) if slot not in cancelled), None)
        if last is None or fetch_event(ctx, self.id, last):
            return event
        by_date = replace(wanted, rule=replace(wanted.rule, count=None, until=slots[-1]))
        return self._update(ctx, save, event, by_date, ["rule"])

    def _record_origin(self, ctx: Context) -> None:
        """Record where the new event came from, so that an old locator or an earlier write leads to it."""
        if self.copy_of and self.id:
            record_copy(ctx, self.copy_of, self.id)
        if not (self.split_from and self.split_slot and self.id and self.after):
            return
        if earlier_part := fetch_event(ctx, self.split_from):
            at = SeriesClock.of_event(earlier_part.timing, ctx.zone).instant(self.split_slot)
            record_split(ctx, self.split_from, at, self.id, self.after.event.timing.start - at)

    def _end_before_split(self, ctx: Context, save: Save, event: Event) -> Event:
        """End the series by deleting its occurrences from `split_slot` on, and return its master.

        If that would delete a later part too, nothing is saved, and a new rule must end the series.
        """
        assert self.id
        at_split = fetch_event(ctx, self.id, self.split_slot)
        if at_split is None or not event.rule or later_parts(ctx, event):
            return event
        save(DeleteEvent(id=event.id, slot=self.split_slot, span="future", expect=at_split.fingerprint))
        return fetch_event(ctx, self.id) or event


def create_standalone_copy(series_id: str, occurrence: Event) -> EventChange:
    """Return a change that recreates this occurrence as a non-recurring event."""
    return EventChange(
        after=Series(as_single_event(occurrence)),
        store_chosen_fields=_READ_ONLY_FIELDS,
        copy_of=f"{series_id}@{occurrence.slot}",
    )


def keep_later_parts(ctx: Context, master: Event, changed: Collection[str]) -> list[EventChange]:
    """Return the changes that put a split series' later parts back after these fields are saved.

    Raises if the save would reach a part that has guests, who would be told of both changes.
    """
    spreading = set(changed) - {"rule", "exceptions", "calendar_id"}
    kept: list[EventChange] = []
    for part in later_parts(ctx, master) if spreading else ():
        scanned = exception_range_of(ctx, horizon(ctx, part.timing.start), part)
        series = read_series(ctx, part, scanned)
        events = [part, *series.detached]
        has_own_values = all(spreading <= set(differences(ctx, each, master)) for each in events)
        # EventKit leaves such a part, unless putting back an earlier one reaches it.
        if has_own_values and "timing" not in spreading and not kept:
            continue
        if meeting := first_with_guests(events):
            raise RccError(
                "unsupported",
                f"This series goes on from {ctx.zone.day(part.timing.start)} as another, which macOS would "
                f"change too, notifying its guests ({guest_names(meeting)}). "
                "Use the scope this_occurrence.",
            )
        kept.append(
            EventChange(
                id=ctx.ids.short_id(part),
                before=series,
                after=series,
                exception_range=scanned,
                is_side_effect=True,
                is_kept=True,
            )
        )
    return kept


def plan_way_back(ctx: Context, change: EventChange) -> list[AnyChange]:
    """Return an undo's change to an existing event, set to revive what it must, and what follows it."""
    current, wanted = change.before, change.after
    if not (current and wanted and change.exception_range) or ctx.store_can("restores_occurrences"):
        return [change]
    if (slots := set(current.cancelled) - set(wanted.cancelled)) and can_revive(ctx, current, wanted):
        change.revived_slots = tuple(sorted(given_slots(ctx, wanted.event, slots)))
    require_parts_in_order(ctx, current.event, wanted.event)
    return [change, *keep_later_parts(ctx, current.event, change.changed_fields(ctx))]


def _with_guests_of(current: Series, earlier: Series) -> Series:
    """Return an earlier state of a series without its guests if it has none now, as after an undo."""
    if current.event.attendee_count or not earlier.event.attendee_count:
        return earlier
    values = {name: getattr(current.event, name) for name in (*_READ_ONLY_FIELDS, "attendee_count")}
    detached = tuple(replace(each, **values) for each in earlier.detached)
    return replace(earlier, event=replace(earlier.event, **values), detached=detached)
