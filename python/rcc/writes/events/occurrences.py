"""The change that edits, cancels or restores one occurrence of a series."""

from msgspec import field
from msgspec.structs import replace

from rcc.errors import RccError, quoted
from rcc.replies.rows import Row, drop_empty
from rcc.replies.upcoming import next_occurrences
from rcc.store.context import Context
from rcc.store.fields import WRITABLE
from rcc.store.lookup import fetch_event
from rcc.times.slots import SeriesClock, slot_iso
from rcc.wire.calls import DeleteEvent
from rcc.wire.records import Event
from rcc.writes.change import AnyChange, Change, ReplyContext, Save
from rcc.writes.compare import differences
from rcc.writes.events.changes import EventChange, create_standalone_copy, plan_way_back
from rcc.writes.events.copies import unchanged_copy
from rcc.writes.events.guests import warn_of_remaking
from rcc.writes.events.revival import can_revive
from rcc.writes.events.series import Series, exception_range_of, given_slots, horizon
from rcc.writes.events.series_exceptions import reconcile_occurrence
from rcc.writes.events.series_reading import read_series


class OccurrenceChange(Change[Event], kw_only=True, tag="OccurrenceChange"):
    """A change to the occurrence in one slot. Its states carry no rule, and `id` is the series'."""

    kind = "event"

    slot: str
    # Deleting it ended the series or shortened its rule, so it has no slot to go back to.
    removed_from_rule: bool = field(default=False, name="left_the_rule")

    def fetch(self, ctx: Context) -> Event | None:
        event = fetch_event(ctx, self.id, self.slot) if self.id else None
        return event and replace(event, rule=None)

    def compare(self, ctx: Context, one: Event, other: Event) -> list[str]:
        return differences(ctx, one, other)

    def changed_since(self, ctx: Context, current: Event | None) -> list[str]:
        """Leave out what a later undo could not restore: guests, and the occurrence's place in the series."""
        if current is None:
            return [] if self._copy(ctx) else super().changed_since(ctx, current)
        changed = super().changed_since(ctx, current)
        lost_guests = self.found and self.found.attendee_count and not current.attendee_count
        return [name for name in changed if not lost_guests or name in WRITABLE["event"]]

    def fetch_outcome(self, ctx: Context) -> None:
        super().fetch_outcome(ctx)
        self.removed_from_rule = self.found is None and not self._has_slot(ctx)

    def apply(self, ctx: Context, save: Save, current: Event | None) -> Event | None:
        assert self.id
        if self.after is None:
            if current:
                save(DeleteEvent(id=current.id, slot=self.slot, span="this", expect=current.fingerprint))
            self.removed_from_rule = not self._has_slot(ctx)
            return None
        series = current or fetch_event(ctx, self.id)
        event = series and reconcile_occurrence(ctx, save, series.id, current, self.after)
        return event and replace(self.bind_id(ctx, event), rule=None)

    def inverse(self, ctx: Context, current: Event | None) -> list[AnyChange]:
        assert self.id
        before, can_restore = self.before, ctx.store_can("restores_occurrences")
        back = OccurrenceChange(id=self.id, slot=self.slot, before=current, after=before)
        if before is None:
            return [back]
        name = f"{quoted(before.title)} on {slot_iso(self.slot)[:10]}"
        if current is not None:
            if not can_restore and not before.detached:
                ctx.warn(
                    "not_restored",
                    f"{name} goes back to how it was, but stays marked as edited in its series.",
                )
            return [back]
        if copy := self._copy(ctx):
            recreated = create_standalone_copy(self.id, before)
            return [replace(recreated, id=ctx.ids.short_id(copy), before=Series(copy))]
        if not self.removed_from_rule:
            if not self._has_slot(ctx):
                raise RccError(
                    "conflict", f"The series of {name} has changed or gone since, so it was left alone."
                )
            if can_restore:
                return [back]
            if changes := self._revive(ctx, before):
                return changes
        ctx.warn(
            "not_restored", f"{name} comes back as a single event: EventKit cannot rejoin it to its series."
        )
        warn_of_remaking(ctx, [before])
        return [create_standalone_copy(self.id, before)]

    def reply_row(self, ctx: Context, reply: ReplyContext) -> Row:
        row = super().reply_row(ctx, reply)
        master = fetch_event(ctx, self.id) if reply.saved and self.id else None
        if not (master and self.id):
            return row
        if self.before and not self.before.detached:
            ctx.runtime.last_seen.restamp(self.id, self.before.modified, master.modified)
        upcoming = next_occurrences(ctx, master, [] if self.found else [self.slot])
        return row | drop_empty({"next_occurrences": upcoming})

    def occurrence_slot(self) -> str:
        return self.slot

    def _copy(self, ctx: Context) -> Event | None:
        return unchanged_copy(ctx, self.id, self.found) if self.id and self.found else None

    def _revive(self, ctx: Context, occurrence: Event) -> list[AnyChange]:
        """Return the changes that put the occurrence back in its series, or none if that is unsafe."""
        master = fetch_event(ctx, self.id or "")
        if master is None or occurrence.attendee_count:
            return []
        at = SeriesClock.of_event(master.timing, ctx.zone).instant(self.slot)
        scanned = exception_range_of(ctx, horizon(ctx, master.timing.start, at), master)
        series = read_series(ctx, master, scanned)
        wanted = series.part(master, lambda slot: slot != self.slot)
        if self.slot not in series.cancelled or not can_revive(ctx, series, wanted):
            return []
        if occurrence.detached:
            wanted = replace(wanted, detached=(*wanted.detached, occurrence))
        return plan_way_back(
            ctx, EventChange(id=self.id, before=series, after=wanted, exception_range=scanned)
        )

    def _has_slot(self, ctx: Context) -> bool:
        """Return whether the series still exists and its rule gives this slot.

        A slot before its start counts, as a store may show a series as starting at its first remaining
        occurrence.
        """
        series = fetch_event(ctx, self.id or "")
        if series is None or series.slot is None:
            return False
        at = SeriesClock.of_event(series.timing, ctx.zone).instant(self.slot)
        return not series.rule or at < series.timing.start or bool(given_slots(ctx, series, [self.slot]))
