"""Plans an update to a whole series, or to one occurrence and all after it."""

from datetime import datetime

from msgspec.structs import replace

from rcc.errors import RccError
from rcc.store.context import Context
from rcc.store.fields import arguments_of
from rcc.times.parse import exact_instant
from rcc.times.rules import week_start_matters
from rcc.times.shifts import parse_shift
from rcc.times.slots import SeriesClock
from rcc.wire.records import Event, Timing
from rcc.writes.arguments import UpdateEventArgs
from rcc.writes.compare import differences, same_pattern
from rcc.writes.events.changes import EventChange, events_at_same_start, keep_later_parts
from rcc.writes.events.guests import (
    INVISIBLE_EVENT_DATA,
    first_with_guests,
    guest_names,
    require_guest_consent,
)
from rcc.writes.events.later_parts import require_parts_in_order, stay_in_order
from rcc.writes.events.overlaps import check_timing
from rcc.writes.events.series import (
    Series,
    by_slot,
    exception_range_of,
    given_slots,
    plain_occurrence,
    slots_from,
    timing_at,
)
from rcc.writes.events.series_moves import SeriesMove
from rcc.writes.events.series_scope import ScopedSeries
from rcc.writes.events.timing import TimingRequest, for_series, new_timing, retimed
from rcc.writes.guards import warn_of_replaced_fields
from rcc.writes.no_ops import plan_unchanged
from rcc.writes.notes import require_notes_read
from rcc.writes.plan import Plan
from rcc.writes.values import FieldValues, read_rule, with_additions


class SeriesUpdate:
    """Works out the series that should result from an update. `target` is the occurrence that was named."""

    def __init__(self, ctx: Context, args: UpdateEventArgs, target: Event) -> None:
        self._ctx, self._args, self._target = ctx, args, target
        self._scoped = ScopedSeries(ctx, args, target)
        self._old = self._scoped.in_scope
        self._sets_timing = args.sets(*arguments_of("event", "timing"))

    def plan(self, values: FieldValues) -> Plan:
        """Return the plan. `values` are the new values of the fields other than the timing and the rule."""
        ctx, scoped, old = self._ctx, self._scoped, self._old.event
        if values.get("location", old.location) != old.location:
            values = values | {"geo": None}
        timing, move = self._new_timing_and_move() if self._sets_timing else (None, self._move_to(None))
        if self._args.clears("recurrence"):
            wanted, new_slot = self._as_single_event(values), None
        else:
            master = self._new_master(self._edited(replace(old, original=None), values), timing, move, values)
            wanted, new_slot = self._with_exceptions(master, values, move)
        change = EventChange(
            id=scoped.id,
            before=self._old,
            after=wanted,
            exception_range=exception_range_of(ctx, scoped.horizon, old, wanted.event),
            scatters_exceptions=bool(self._args.recurrence) and self._old.has_exceptions,
        )
        changed = set(change.changed_fields(ctx))
        if not changed:
            return plan_unchanged(ctx, change, self._target)
        require_notes_read(ctx, old, self._args.notes)
        require_guest_consent(ctx, scoped.meetings, notify_guests=self._args.notify_guests)
        warn_of_replaced_fields(ctx, self._args, old, wanted.event)
        if self._target.detached:  # its own values are replaced too
            warn_of_replaced_fields(ctx, self._args, replace(self._target, rule=None), wanted.event)
        if changed & {"timing", "rule"} or self._args.if_free:
            moved = plain_occurrence(ctx, wanted.event, new_slot) if new_slot else wanted.event
            from_slot = "" if scoped.is_whole else scoped.slot
            check_timing(ctx, moved, wanted, own_id=old.id, from_slot=from_slot, if_free=self._args.if_free)
        changes = (change,) if scoped.is_whole else self._split(change, wanted.event)
        if scoped.is_whole:
            require_parts_in_order(ctx, old, wanted.event)
        is_saved_in_place = scoped.is_whole or changes[0].store_splits
        kept = keep_later_parts(ctx, scoped.series.event, changed) if is_saved_in_place else []
        return Plan.of(ctx, "update", *changes, *kept, reply_slot=new_slot)

    def _new_timing(self, old: Timing) -> Timing:
        return new_timing(self._ctx, TimingRequest.of(self._args), old)

    def _edited(self, event: Event, values: FieldValues) -> Event:
        return with_additions(self._ctx, self._args, replace(event, **values))

    def _split(self, change: EventChange, master: Event) -> tuple[EventChange, EventChange]:
        """Return the changes that create the later part with its new `master`, and end the earlier part."""
        store_splits = self._store_can_split(master)
        if not store_splits:
            self._require_copyable(master)
            self._ctx.warn("copied", f"The later part is a copy, without any {INVISIBLE_EVENT_DATA}.")
        later = replace(
            change, id=None, before=None, split_from=self._scoped.id, split_slot=self._scoped.slot
        )
        later.store_splits = store_splits
        later.preexisting_ids = tuple(each.id for each in events_at_same_start(self._ctx, master))
        return later, replace(self._scoped.remove_part_in_scope(), is_side_effect=store_splits)

    def _store_can_split(self, master: Event) -> bool:
        """Return whether the store's own split can make the later part.

        EventKit's is unreliable from an edited occurrence, into a single event, or with nothing before it,
        and it does not split at all if no field changes. It also links the new part to the others.
        """
        if self._ctx.store_can("splits_anywhere"):
            return True
        if self._target.detached or master.rule is None or self._scoped.earlier is None:
            return False
        start = self._target.timing.start
        if not stay_in_order(
            self._ctx, self._scoped.series.event, master.timing.start - start, split_at=start
        ):
            return False
        return bool(differences(self._ctx, self._target, master))

    def _require_copyable(self, master: Event) -> None:
        if meeting := first_with_guests([self._old.event, *self._old.detached]):
            lacks = f"have its guests ({guest_names(meeting)})"
        elif master.rule and week_start_matters(master.rule) and not self._ctx.store_can("stores_any_rule"):
            lacks = "start its weeks on another day than Monday"
        else:
            return
        advice = (
            "Start from an occurrence that has not been edited, or use another scope."
            if master.rule
            else "To end it, delete from the next occurrence with the scope this_and_future."
        )
        raise RccError("unsupported", f"That needs a copy of the series, and a copy cannot {lacks}. {advice}")

    def _move_to(self, timing: Timing | None) -> SeriesMove:
        """Return the move that takes the target's slot to this timing, or leaves it where it is."""
        old = self._scoped.wall_time(self._scoped.slot)
        new = SeriesClock.of_event(timing, self._ctx.zone).first if timing else old
        return SeriesMove(self._old.event.rule, old, new)

    def _new_timing_and_move(self) -> tuple[Timing, SeriesMove]:
        """Return the target's timing in the new series, and the series' move on the wall clock."""
        ctx, args, target, slot = self._ctx, self._args, self._target, self._scoped.slot
        plain = plain_occurrence(ctx, self._scoped.series.event, slot).timing
        asked = self._new_timing(target.timing)
        if (asked.start, asked.first_day) != (target.timing.start, target.timing.first_day):
            timing = self._new_timing(plain)
        elif (args.start and asked.start != plain.start) or (
            args.end and bool(asked.first_day) != bool(plain.first_day)
        ):
            raise RccError(
                "invalid_argument",
                "This occurrence was moved on its own, so it is unclear whether the series should follow. To "
                "move the series, use the locator of one that was not moved. Or leave out start and end.",
            )
        else:  # the series keeps its start, even if the target was moved away from its slot
            zone = asked.zone if args.time_zone and not plain.first_day else plain.zone
            wall = SeriesClock.of_event(replace(plain, zone=zone), ctx.zone).first
            timing = timing_at(
                replace(asked if args.end or args.duration_minutes else plain, zone=zone), wall, ctx.zone
            )
        timing = for_series(ctx, args, timing)
        stays = (timing.start, timing.zone, timing.first_day) == (plain.start, plain.zone, plain.first_day)
        return timing, self._move_to(None if stays else timing)

    def _new_master(
        self, master: Event, timing: Timing | None, move: SeriesMove, values: FieldValues
    ) -> Event:
        """Return `master` after the move, with the length and zone of `timing`, and with its new rule."""
        ctx, rule = self._ctx, master.rule
        old_first = self._scoped.wall_time(master.slot or self._scoped.slot)
        first = move.moved(old_first)
        timing = timing_at(timing, first, ctx.zone) if timing else master.timing
        clock = SeriesClock.of_event(timing, ctx.zone)
        if clock.first != first:  # it is in a DST gap, and would move every occurrence: refuse it
            exact_instant(first, clock.zone, name="The series' first occurrence")
        if self._args.recurrence:
            rule = read_rule(ctx, self._args.recurrence, clock, start_argument="start")
        elif rule:
            old_clock = SeriesClock(old_first, self._scoped.clock.zone, self._scoped.clock.form)
            rule = move.moved_rule(rule, old_clock, clock)
        return replace(retimed(ctx, master, timing, values), rule=rule, slot=clock.slot(clock.first))

    def _with_exceptions(
        self, master: Event, values: FieldValues, move: SeriesMove
    ) -> tuple[Series, str | None]:
        """Return the new series, with each exception carried to its new slot, and the target's new slot."""
        ctx, old, wall_time = self._ctx, self._old, self._scoped.wall_time
        clock = SeriesClock.of_event(master.timing, ctx.zone)
        slots_change = bool(move) or master.slot != old.event.slot or master.rule != old.event.rule
        moved = {slot: clock.slot(move.moved(wall_time(slot))) for slot in old.exception_slots}
        moved |= self._slots_on_own_days(master, move)
        target = clock.slot(move.moved(wall_time(self._scoped.slot))) if slots_change else self._scoped.slot
        slots = given_slots(ctx, master, {target, *moved.values()}) if slots_change else {target}

        def new_slot(slot: str) -> str | None:
            return slot if not slots_change else moved[slot] if moved[slot] in slots else None

        def is_past_the_end(slot: str) -> bool:
            return next(slots_from(ctx, master, clock.instant(moved[slot])), None) is None

        def carry_over(occurrence: Event, slot: str) -> Event:
            return self._carry_over(occurrence, plain_occurrence(ctx, master, slot), values)

        cancelled = {slot: new_slot(slot) for slot in old.cancelled}
        detached = {slot: new_slot(slot) for slot in by_slot(old.detached)}
        rule, old_rule = master.rule, old.event.rule
        same_days = not self._args.recurrence or bool(rule and old_rule and same_pattern(rule, old_rule))
        # A cancellation past the new end is no loss: that date does not occur either way.
        past_the_end = {
            slot for slot, new in cancelled.items() if new is None and same_days and is_past_the_end(slot)
        }
        lost = [
            slot for slot, new in (detached | cancelled).items() if new is None and slot not in past_the_end
        ]
        if slots_change:
            lost += by_slot(old.extra)
        self._require_consent_to_lose(lost)
        edited = (
            carry_over(each, new) for slot, each in by_slot(old.detached).items() if (new := detached[slot])
        )
        added = by_slot(() if slots_change else old.extra).items()
        extra = (replace(carry_over(each, slot), detached=False) for slot, each in added)
        series = Series(master, tuple(filter(None, cancelled.values())), tuple(edited), tuple(extra))
        return series, target if target in slots else None

    def _slots_on_own_days(self, master: Event, move: SeriesMove) -> dict[str, str]:
        """Return the new slots of the exceptions that keep their day, although the series' start does not.

        Dropping Monday from `MO,WE,FR` moves the start by two days, but a cancelled Wednesday must stay one.
        An exception follows the start only from a day that the new rule drops to one that it adds.
        """
        ctx, old, wall_time = self._ctx, self._old.event, self._scoped.wall_time
        if not (self._args.recurrence and old.rule and master.rule) or move.old.date() == move.new.date():
            return {}
        was, now = self._scoped.clock, SeriesClock.of_event(master.timing, ctx.zone)
        old_rule, new_rule = (replace(each, count=None, until=None) for each in (old.rule, master.rule))
        old_clock = SeriesClock(wall_time(old.slot or self._scoped.slot), was.zone, was.form)
        if move.gives(old_rule, old_clock, new_rule, now):
            return {}
        staying = {}
        for slot in self._old.exception_slots:
            wall = wall_time(slot)
            own_day = now.slot(datetime.combine(wall.date(), now.first.time()))
            moved_day = was.slot(datetime.combine(move.moved(wall).date(), wall.time()))
            if given_slots(ctx, master, [own_day]) or given_slots(ctx, old, [moved_day]):
                staying[slot] = own_day
        return staying

    def _carry_over(self, occurrence: Event, plain: Event, values: FieldValues) -> Event:
        """Return the new series' `plain` occurrence, with the fields that were `occurrence`'s own."""
        ctx = self._ctx
        old_plain = plain_occurrence(ctx, self._scoped.series.event, occurrence.slot or "")
        own = set(differences(ctx, occurrence, old_plain)) - {"calendar_id", "rule"}
        if "location" in own:
            own.add("geo")
        timing = occurrence.timing if "timing" in own else plain.timing
        is_target = self._target.detached and occurrence.slot == self._scoped.slot
        if is_target:  # the caller named this one, so the update applies to it too
            own -= set(values)
        # A shift is by an amount, so it also holds for an occurrence that has a time of its own.
        shift = self._args.shift
        follows = shift and not (timing.first_day and parse_shift(shift).seconds)
        if "timing" in own and (follows or (is_target and self._sets_timing)):
            timing = self._new_timing(occurrence.timing)
        occurrence = self._edited(retimed(ctx, occurrence, timing, ()), {})
        return replace(plain, detached=True, **{name: getattr(occurrence, name) for name in own})

    def _as_single_event(self, values: FieldValues) -> Series:
        """Return what is left when the rule is cleared: the target alone."""
        self._require_consent_to_lose(
            [slot for slot in by_slot(self._old.detached) if slot != self._scoped.slot]
        )
        target = self._edited(self._target, values)
        target = retimed(self._ctx, target, self._new_timing(target.timing), values)
        return Series(replace(target, rule=None, slot=None, detached=False))

    def _require_consent_to_lose(self, slots: list[str]) -> None:
        if not slots or self._args.discard_exceptions:
            return
        days = sorted({self._scoped.clock.wall(slot).date().isoformat() for slot in slots})
        listed = ", ".join(days[:20]) + (f" and {len(days) - 20} more" if len(days) > 20 else "")
        raise RccError(
            "unsupported",
            f"The cancelled, moved or added occurrences of {listed} would not survive this edit, so nothing "
            "was written. If the user agrees to lose those exceptions, repeat with discard_exceptions: true.",
        )
