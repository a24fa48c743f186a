"""The saves that bring one occurrence of a series to the state wanted."""

from typing import Any

from msgspec.structs import replace

from rcc.errors import RccError, quoted
from rcc.store.context import Context
from rcc.store.lookup import fetch_event
from rcc.times.slots import SeriesClock, slot_iso
from rcc.wire.calls import DeleteEvent
from rcc.wire.records import Event
from rcc.writes.change import Change, Save
from rcc.writes.compare import differences
from rcc.writes.events.changes import creation
from rcc.writes.events.guests import warn_of_lost_guests
from rcc.writes.events.series import keeps_series_whole, slots_of
from rcc.writes.events.series_exceptions import mend_occurrence


class OccurrenceChange(Change[Event], kw_only=True):
    """One occurrence of a series. Its states carry no rule."""

    kind = "event"

    slot: str
    left_the_rule: bool = False  # deleting it ended the series, or shortened its rule

    def look(self, ctx: Context) -> Event | None:
        event = fetch_event(ctx, self.id, self.slot) if self.id else None
        return event and replace(event, rule=None)

    def compare(self, ctx: Context, one: Event, other: Event) -> list[str]:
        return differences(ctx, one, other)

    def find_outcome(self, ctx: Context) -> None:
        super().find_outcome(ctx)
        self.left_the_rule = self.found is None and not self._has_slot(ctx)

    def apply(self, ctx: Context, save: Save, current: Event | None) -> Event | None:
        assert self.id
        if self.after is None:
            if current:
                save(DeleteEvent(id=current.id, slot=self.slot, span="this", expect=current.fingerprint))
            self.left_the_rule = not self._has_slot(ctx)
            return None
        series = current or fetch_event(ctx, self.id)
        event = series and mend_occurrence(ctx, save, series.id, current, self.after)
        return event and replace(self.adopt(ctx, event), rule=None)

    def inverse(self, ctx: Context, current: Event | None) -> list[Change[Any]]:
        assert self.id
        before, exact = self.before, keeps_series_whole(ctx)
        back = OccurrenceChange(id=self.id, slot=self.slot, before=current, after=before)
        if before is None:
            return [back]
        name = f"{quoted(before.title)} on {slot_iso(self.slot)[:10]}"
        if current is not None:
            if not exact and not before.detached:
                ctx.warn("not_restored", f"{name} is as it was, but stays marked as edited in its series.")
            return [back]
        if not self.left_the_rule:
            if not self._has_slot(ctx):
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

    def _has_slot(self, ctx: Context) -> bool:
        """A slot before its start counts: a store may start a series at its first remaining occurrence."""
        series = fetch_event(ctx, self.id or "")
        if series is None or series.slot is None:
            return False
        at = SeriesClock.of_event(series.timing, ctx.zone).instant(self.slot)
        return not series.rule or at < series.timing.start or self.slot in slots_of(ctx, series, at + 1)
