"""The saves that bring an event, or a series as a whole, to the state wanted."""

from typing import Any

from msgspec.structs import replace

from rcc.errors import RccError, quoted
from rcc.store.context import Context
from rcc.store.lookup import fetch_event, note_split
from rcc.times.slots import SeriesClock
from rcc.times.zones import Zone
from rcc.wire.calls import CreateEvent, DeleteEvent, ScanEvents, UpdateEvent
from rcc.wire.records import Event
from rcc.writes.change import Change, Save
from rcc.writes.compare import (
    EVENT_FIELDS,
    current_calendar_id,
    differences,
    event_fields,
    fields_to_create,
    with_rule_end,
)
from rcc.writes.events.guests import warn_of_lost_guests
from rcc.writes.events.series import (
    Series,
    Span,
    alone,
    occurrence_of,
    plain_occurrence,
    read_series,
    same_exceptions,
    span_of,
)
from rcc.writes.events.series_exceptions import mend_exceptions, stranded_slots
from rcc.writes.events.week_starts import with_monday_weeks

_UNSETTABLE = ("attendees", "status")


def events_like(ctx: Context, event: Event) -> list[Event]:
    """Those in its calendar that start when it does."""
    start = event.timing.start
    found = ctx.call_helper(
        ScanEvents(calendar_ids=(current_calendar_id(ctx, event),), start=start, end=start + 1)
    ).items
    return [
        each
        for each in found
        if each.timing.start == start and each.timing.first_day == event.timing.first_day
    ]


class EventChange(Change[Series], kw_only=True):
    """A single event, or a series as a whole."""

    kind = "event"

    span: Span | None = None  # where its exceptions are looked for
    cut: str | None = None  # the slot where it ends or, with `parent`, where it takes over from that
    parent: str | None = None
    splits_natively: bool = False
    stranded: tuple[str, ...] = ()  # slots that should occur, and that the store cannot give back

    def item(self, state: Series) -> Event:
        return state.event

    def look(self, ctx: Context) -> Series | None:
        event = fetch_event(ctx, self.id, original=True) if self.id else None
        return self._read(ctx, event) if event else None

    def recover(self, ctx: Context) -> None:
        if self.after and ctx.calendars.get(current_calendar_id(ctx, self.after.event)):
            wanted = self.after.event
            firsts = [wanted, *(each for each in self.after.detached if each.slot == wanted.slot)]
            titles = {each.title.strip() for each in firsts}
            alike = (
                each for first in firsts for each in events_like(ctx, first) if each.title.strip() in titles
            )
            parent = ctx.ids.identity(self.parent) if self.parent else None
            self.adopt_one_of(ctx, [each for each in alike if not parent or each.id != parent.native_id])
            self._note_split(ctx)

    def compare(self, ctx: Context, one: Series, other: Series) -> list[str]:
        exceptions = (
            [] if same_exceptions(ctx, self._within(ctx, one), self._within(ctx, other)) else ["exceptions"]
        )
        return differences(ctx, one.event, other.event) + exceptions

    def relocated(self, state: Series, then: Zone, now: Zone) -> Series:
        return state.in_local_zone(then, now)

    def takes_several_saves(self) -> bool:
        return self.span is not None

    def apply(self, ctx: Context, save: Save, current: Series | None) -> Series | None:
        if self.by_store and self.id:  # the split has changed it, but cannot have given it exceptions
            left = fetch_event(ctx, self.id)
            unread = left and current and current.has_exceptions
            current = None if left is None else self._read(ctx, left) if unread else Series(left)
        if self.after is None:
            if current:
                save(DeleteEvent(id=current.event.id, span="future", expect=current.event.fingerprint))
            return None
        if current is not None:
            event = self._edit(ctx, save, current, self.after.event)
        elif self.before is not None:
            raise RccError("not_found", "The event was deleted while it was being changed.")
        elif self.splits_natively:
            event = self._split_off(ctx, save, self.after.event)
        else:
            event = self._create(ctx, save, self.after.event)
        has_exceptions = self.after.has_exceptions or (current and current.has_exceptions)
        starts_elsewhere = event.slot != self.after.event.slot
        if self.span is None or not (has_exceptions or starts_elsewhere):
            return Series(event)
        found = current if current and event is current.event else self._read(ctx, event)
        ends_at = None if self.parent else self.cut
        mended = mend_exceptions(ctx, save, found, self._within(ctx, self.after), self.span[1], ends_at)
        return self.look(ctx) if mended else found

    def follow_ups(self, ctx: Context) -> list[Change[Any]]:
        """A single event takes the place of each occurrence that the series cannot have back."""
        wanted, found = self.after, self.found
        if not (wanted and found and self.span and (wanted.has_exceptions or found.cancelled)):
            return []
        self.stranded = stranded = stranded_slots(ctx, found, wanted, self.span[1])
        cancelled = (*wanted.cancelled, *(slot for slot in stranded if slot in found.cancelled))
        self.after = replace(
            wanted.part(wanted.event, lambda slot: slot not in stranded), cancelled=cancelled
        )
        return [creation(occurrence_of(ctx, wanted, slot)) for slot in stranded]

    def inverse(self, ctx: Context, current: Series | None) -> list[Change[Any]]:
        back = EventChange(id=self.id, before=current, after=self.before, span=self.span)
        if current is not None or self.before is None or self.before.event.original:
            return [back]
        warn_of_lost_guests(ctx, [self.before.event, *self.before.detached])
        first, *others = with_monday_weeks(ctx, self.before)
        if others:
            ctx.warn(
                "not_restored",
                f"EventKit starts weeks on Monday, so {quoted(first.event.title)} is back as two series.",
            )
        back.lenient = _UNSETTABLE
        return [replace(back, after=first), *(replace(back, id=None, after=other) for other in others)]

    def _read(self, ctx: Context, event: Event) -> Series:
        """EventKit scans the whole calendar, so go no further than its rule, or than a known exception."""
        own = self.span and span_of(ctx, self.span[1], event)
        if not (self.span and own):
            return read_series(ctx, event, self.span)
        clock = SeriesClock.of_event(event.timing, ctx.zone)
        known = (
            each for state in (self.before, self.after) if state for each in state.detached + state.extra
        )
        ends = (max(each.timing.start, clock.instant(each.slot or "")) + 1 for each in known)
        return read_series(ctx, event, (self.span[0], min(self.span[1], max([own[1], *ends]))))

    def _within(self, ctx: Context, series: Series) -> Series:
        """Without exceptions past the span, which a look would not report."""
        if self.span is None or not series.cancelled:
            return series
        clock, end = SeriesClock.of_event(series.event.timing, ctx.zone), self.span[1]
        return replace(
            series, cancelled=tuple(slot for slot in series.cancelled if clock.instant(slot) < end)
        )

    def _create(self, ctx: Context, save: Save, wanted: Event) -> Event:
        names = [
            name
            for name in fields_to_create(wanted, EVENT_FIELDS)
            if name != "alarms" or name not in self.lenient
        ]
        event = save(CreateEvent(fields=event_fields(ctx, wanted, names), original=wanted.original))
        self.adopt(ctx, event)
        self._note_split(ctx)
        return event

    def _split_off(self, ctx: Context, save: Save, wanted: Event) -> Event:
        """The store's own split keeps what EventKit cannot set: guests, travel time, attachments."""
        assert self.parent and self.cut
        source = plain = fetch_event(ctx, self.parent, self.cut)
        if source and source.detached and (series := fetch_event(ctx, self.parent)):
            plain = replace(plain_occurrence(ctx, series, self.cut), rule=series.rule)
        if source is None or plain is None:
            raise RccError("not_found", "That occurrence was deleted while it was being changed.")
        names = {*differences(ctx, plain, wanted), *(["rule"] if plain.rule != wanted.rule else [])}
        fields = event_fields(ctx, wanted, names)
        event = save(
            UpdateEvent(id=source.id, slot=self.cut, span="future", fields=fields, expect=source.fingerprint)
        )
        if event.id == source.id:  # ending the earlier part would now cut into the later one
            raise RccError("outcome_unknown", "The store changed the series without splitting it.")
        self.adopt(ctx, event)
        self._note_split(ctx)
        wrong = [name for name in differences(ctx, event, wanted) if name in ("timing", "rule")]
        return self._update(ctx, save, event, wanted, wrong)

    def _edit(self, ctx: Context, save: Save, current: Series, wanted: Event) -> Event:
        event = current.event
        names = [name for name in self.pending(ctx, current) if name in EVENT_FIELDS]
        if "rule" in names and self.cut and not self.parent:
            event = self._end_at_cut(ctx, save, event)
            names = [name for name in names if name in differences(ctx, event, wanted)]
        return self._update(ctx, save, event, wanted, names)

    def _update(self, ctx: Context, save: Save, event: Event, wanted: Event, names: list[str]) -> Event:
        if not names:
            return event
        fields = event_fields(ctx, wanted, with_rule_end(names, event, wanted))
        return self.adopt(
            ctx, save(UpdateEvent(id=event.id, span="future", fields=fields, expect=event.fingerprint))
        )

    def _note_split(self, ctx: Context) -> None:
        parent = fetch_event(ctx, self.parent) if self.parent and self.id else None
        if parent and self.parent and self.id and self.cut and self.after:
            cut = SeriesClock.of_event(parent.timing, ctx.zone).instant(self.cut)
            note_split(ctx, self.parent, cut, self.id, self.after.event.timing.start - cut)

    def _end_at_cut(self, ctx: Context, save: Save, event: Event) -> Event:
        """The store's own way to end a series disturbs its earlier exceptions least."""
        assert self.id
        at_cut = fetch_event(ctx, self.id, self.cut)
        if at_cut is None or not event.rule:
            return event
        try:
            save(DeleteEvent(id=event.id, slot=self.cut, span="future", expect=at_cut.fingerprint))
        except RccError as error:
            if error.code != "unsupported":  # it would take a later part with it: the rule can end it instead
                raise
        return fetch_event(ctx, self.id) or event


def creation(event: Event) -> EventChange:
    """Of a single event like this occurrence."""
    return EventChange(after=Series(alone(event)), lenient=_UNSETTABLE)
