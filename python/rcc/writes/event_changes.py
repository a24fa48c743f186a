"""The saves that bring an event, a series or one occurrence to the state wanted.

What EventKit does to a series' exceptions when the series is saved is not documented. So nothing is
assumed: after that save they are read again, and whichever is not as wanted is put right.
"""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from rcc.errors import RccError, quoted
from rcc.items.context import Context
from rcc.items.lookup import fetch_event, note_split
from rcc.times.slots import Grid, slot_iso
from rcc.times.zones import Zone
from rcc.wire.calls import CreateEvent, DeleteEvent, RestoreOccurrence, ScanEvents, UpdateEvent
from rcc.wire.records import Event
from rcc.writes.change import Change, Save
from rcc.writes.content import (
    EVENT_FIELDS,
    differences,
    event_fields,
    filled,
    home_of,
    relocated,
    when,
    with_rule_end,
)
from rcc.writes.series import (
    Series,
    Span,
    alone,
    occurrence_of,
    plain_occurrence,
    read_series,
    same_exceptions,
    slots_of,
)


def events_like(ctx: Context, event: Event) -> list[Event]:
    """Those in its calendar that start when it does."""
    start = event.timing.start
    found = ctx.ask(ScanEvents(calendar_ids=(home_of(ctx, event),), start=start, end=start + 1)).items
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
    stranded: tuple[str, ...] = ()  # slots that should occur, and that the store keeps cancelled

    def item(self, state: Series) -> Event:
        return state.event

    def look(self, ctx: Context) -> Series | None:
        event = fetch_event(ctx, self.id, original=True) if self.id else None
        return read_series(ctx, event, self.span) if event else None

    def recover(self, ctx: Context) -> None:
        if self.after and ctx.calendars.get(home_of(ctx, self.after.event)):
            wanted = self.after.event
            parent = ctx.ids.identity(self.parent) if self.parent else None
            alike = (each for each in events_like(ctx, wanted) if each.title.strip() == wanted.title.strip())
            self.adopt_one_of(ctx, [each for each in alike if not parent or each.id != parent.native])
            self._note_split(ctx)

    def compare(self, ctx: Context, one: Series, other: Series) -> list[str]:
        exceptions = (
            [] if same_exceptions(ctx, self._within(ctx, one), self._within(ctx, other)) else ["exceptions"]
        )
        return differences(ctx, one.event, other.event) + exceptions

    def relocate(self, then: Zone, now: Zone) -> None:
        self.before, self.after, self.found = (
            each and each.relocated(then, now) for each in (self.before, self.after, self.found)
        )

    def apply(self, ctx: Context, save: Save, current: Series | None) -> Series | None:
        if self.cut and not self.parent:
            current = self.look(ctx) if self.by_store else current
        if self.after is None:
            if current:
                save(DeleteEvent(id=current.event.id, span="future", expect=current.event.fingerprint))
            return None
        if current is None and self.before is not None:
            raise RccError("not_found", "The event was deleted while it was being changed.")
        if current is None:
            event, names = self._create(ctx, save, self.after.event), []
            if self.splits_natively:
                names = [
                    name for name in differences(ctx, event, self.after.event) if name in ("timing", "rule")
                ]
        else:
            event = current.event
            names = [name for name in self.pending(ctx, current) if name in EVENT_FIELDS]
            if "rule" in names and self.cut and not self.parent:
                event = self._end_at_cut(ctx, save, event)
                names = [name for name in names if name in differences(ctx, event, self.after.event)]
        if names:
            names = with_rule_end(names, event, self.after.event)
            fields = event_fields(ctx, self.after.event, names)
            event = self.adopt(
                ctx, save(UpdateEvent(id=event.id, span="future", fields=fields, expect=event.fingerprint))
            )
        if not (self.after.has_exceptions or (current and current.has_exceptions) or self.splits_natively):
            return Series(event)
        found = current if current and event is current.event else read_series(ctx, event, self.span)
        return (
            self.look(ctx)
            if self._mend_exceptions(ctx, save, found, self._within(ctx, self.after))
            else found
        )

    def follow_ups(self, ctx: Context) -> list[Change[Any]]:
        """EventKit cannot bring back a cancelled occurrence, so a single event takes its place."""
        wanted, found = self.after, self.found
        if not (wanted and found and found.cancelled and self.span):
            return []
        should_occur = slots_of(ctx, wanted.event, self.span[1]).keys() - set(wanted.cancelled)
        self.stranded = tuple(slot for slot in found.cancelled if slot in should_occur)
        detached = tuple(each for each in wanted.detached if each.slot not in self.stranded)
        self.after = replace(wanted, cancelled=(*wanted.cancelled, *self.stranded), detached=detached)
        return [creation(occurrence_of(ctx, wanted, slot)) for slot in self.stranded]

    def inverse(self, ctx: Context, current: Series | None) -> list[Change[Any]]:
        back = EventChange(id=self.id, before=current, after=self.before, span=self.span)
        if current is not None or self.before is None or self.before.event.original:
            return [back]
        event = self.before.event
        warn_of_lost_guests(ctx, [event, *self.before.detached])
        if self.before.extra:
            ctx.warn(
                "not_restored",
                f"Dates that the rule of {quoted(event.title)} did not give are back as single events.",
            )
        back.after, back.lenient = replace(self.before, extra=()), ("attendees", "status")
        return [back, *(creation(plain_occurrence(ctx, event, slot)) for slot in self.before.extra)]

    def _within(self, ctx: Context, series: Series) -> Series:
        """Without exceptions past the span, which a look would not report."""
        if self.span is None or not series.cancelled:
            return series
        grid, end = Grid.of_event(series.event.timing, ctx.zone), self.span[1]
        return replace(series, cancelled=tuple(slot for slot in series.cancelled if grid.instant(slot) < end))

    def _create(self, ctx: Context, save: Save, wanted: Event) -> Event:
        source = fetch_event(ctx, self.parent, self.cut) if self.parent and self.splits_natively else None
        if source:
            # The store's own split keeps what EventKit cannot set: guests, travel time, attachments.
            names = {*differences(ctx, source, wanted), *(["rule"] if source.rule != wanted.rule else [])}
            fields = event_fields(ctx, wanted, names)
            event = save(
                UpdateEvent(
                    id=source.id, slot=self.cut, span="future", fields=fields, expect=source.fingerprint
                )
            )
            if event.id == source.id:  # ending the earlier part would now cut into the later one
                raise RccError("outcome_unknown", "The store changed the series without splitting it.")
        elif self.splits_natively:
            raise RccError("not_found", "That occurrence was deleted while it was being changed.")
        else:
            names = set(filled(wanted, EVENT_FIELDS)) - set(self.lenient)
            event = save(CreateEvent(fields=event_fields(ctx, wanted, names), original=wanted.original))
        self.adopt(ctx, event)
        self._note_split(ctx)
        return event

    def _note_split(self, ctx: Context) -> None:
        parent = fetch_event(ctx, self.parent) if self.parent and self.id else None
        if parent and self.parent and self.id and self.cut and self.after:
            cut = Grid.of_event(parent.timing, ctx.zone).instant(self.cut)
            note_split(ctx, self.parent, cut, self.id, self.after.event.timing.start - cut)

    def _end_at_cut(self, ctx: Context, save: Save, event: Event) -> Event:
        """The store's own way to end a series disturbs its earlier exceptions least."""
        assert self.id
        at_cut = fetch_event(ctx, self.id, self.cut)
        if at_cut is None or not event.rule:
            return event
        save(DeleteEvent(id=event.id, slot=self.cut, span="future", expect=at_cut.fingerprint))
        return fetch_event(ctx, self.id) or event

    def _mend_exceptions(self, ctx: Context, save: Save, found: Series, wanted: Series) -> bool:
        """Whether anything had to be saved."""
        assert self.id and self.span
        event, saved = found.event, False
        slots = slots_of(ctx, event, self.span[1])
        have = {each.slot: each for each in found.detached if each.slot}
        want = {each.slot: each for each in wanted.detached if each.slot}
        gone = {slot for slot in (*have, *found.extra) if slot not in (*slots, *want, *wanted.extra)}
        gone |= set(wanted.cancelled) - set(found.cancelled)
        for slot in sorted({*have, *want, *found.cancelled} - set(wanted.cancelled) - gone):
            target = want.get(slot) or plain_occurrence(ctx, event, slot)
            current = have.get(slot) or (None if slot in found.cancelled else fetch_event(ctx, self.id, slot))
            saved |= mend_occurrence(ctx, save, event.id, current, target) is not current
        for slot in sorted(gone):
            if occurrence := fetch_event(ctx, self.id, slot):
                save(DeleteEvent(id=event.id, slot=slot, span="this", expect=occurrence.fingerprint))
                saved = True
        return saved


class OccurrenceChange(Change[Event], kw_only=True):
    """One occurrence of a series. Its states carry no rule."""

    kind = "event"

    slot: str
    ended_series: bool = False  # it was the last one left, and the series went with it

    def look(self, ctx: Context) -> Event | None:
        event = fetch_event(ctx, self.id, self.slot) if self.id else None
        return event and replace(event, rule=None)

    def compare(self, ctx: Context, one: Event, other: Event) -> list[str]:
        return differences(ctx, one, other)

    def relocate(self, then: Zone, now: Zone) -> None:
        self.before, self.after, self.found = (
            each and relocated(each, then, now) for each in (self.before, self.after, self.found)
        )

    def apply(self, ctx: Context, save: Save, current: Event | None) -> Event | None:
        assert self.id
        if self.after is None:
            if current:
                save(DeleteEvent(id=current.id, slot=self.slot, span="this", expect=current.fingerprint))
            self.ended_series = fetch_event(ctx, self.id) is None
            return None
        series = current or fetch_event(ctx, self.id)
        event = series and mend_occurrence(ctx, save, series.id, current, self.after)
        return event and replace(self.adopt(ctx, event), rule=None)

    def inverse(self, ctx: Context, current: Event | None) -> list[Change[Any]]:
        assert self.id
        before, exact = self.before, ctx.greeting().restores_occurrences
        back = OccurrenceChange(id=self.id, slot=self.slot, before=current, after=before)
        if before is None:
            return [back]
        name = f"{quoted(before.title)} on {slot_iso(self.slot)[:10]}"
        if current is not None:
            if not exact and not before.detached:
                ctx.warn("not_restored", f"{name} is as it was, but stays marked as edited in its series.")
            return [back]
        if not self.ended_series:
            series = fetch_event(ctx, self.id)
            if (
                series is None
                or series.slot is None
                or (series.rule and not _has_slot(ctx, series, self.slot))
            ):
                raise RccError(
                    "conflict", f"The series of {name} has changed or gone since, so it was left alone."
                )
            if exact:
                return [back]
        ctx.warn(
            "not_restored", f"{name} is back as a single event: EventKit cannot rejoin it to its series."
        )
        warn_of_lost_guests(ctx, [before])
        return [creation(before)]


def _has_slot(ctx: Context, series: Event, slot: str) -> bool:
    """A slot before its start counts: a store may start a series at its first remaining occurrence."""
    at = Grid.of_event(series.timing, ctx.zone).instant(slot)
    return at < series.timing.start or slot in slots_of(ctx, series, at + 1)


def creation(event: Event) -> EventChange:
    """Of a single event like this occurrence."""
    return EventChange(after=Series(alone(event)), lenient=("attendees", "status"))


def mend_occurrence(
    ctx: Context, save: Save, native: str, current: Event | None, wanted: Event
) -> Event | None:
    """Gives `current` itself if nothing was saved, or if it is cancelled and cannot be restored."""
    assert wanted.slot
    needs_restoring = current is None or (current.detached and not wanted.detached)
    if needs_restoring and ctx.greeting().restores_occurrences:
        current = save(RestoreOccurrence(id=native, slot=wanted.slot))
    if current is None:
        return None
    names = [
        name
        for name in differences(ctx, current, wanted)
        if name in EVENT_FIELDS and name not in ("rule", "calendar_id")
    ]
    if not names:
        return current
    fields = event_fields(ctx, wanted, names)
    return save(
        UpdateEvent(id=native, slot=wanted.slot, span="this", fields=fields, expect=current.fingerprint)
    )


def warn_of_lost_guests(ctx: Context, events: Iterable[Event]) -> None:
    for event in events:
        if event.attendee_count:
            ctx.warn(
                "not_restored",
                f"EventKit cannot invite anyone, so {quoted(event.title)} is back without {guests(event)}.",
            )
            return


def guests(event: Event) -> str:
    names = [
        quoted(person.name or person.email or "unnamed", 60) for person in event.attendees if not person.is_me
    ]
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if len(names) > 10 else "")


def same_times(one: Event, other: Event) -> bool:
    first, second = one.timing, other.timing
    return when(replace(first, zone=None)) == when(replace(second, zone=None))
