"""Plans for a whole series, or for one occurrence and all after it."""

from datetime import datetime, timedelta
from itertools import islice, zip_longest
from typing import Any

from msgspec.structs import replace

from rcc.errors import RccError
from rcc.store.lookup import fetch_event
from rcc.times.expansion import occurrences, rule_dates
from rcc.times.parse import exact_instant
from rcc.times.rules import format_rule, normalize_until, week_start_matters
from rcc.times.slots import SeriesClock
from rcc.wire.records import Event, Recurrence, Timing
from rcc.writes.compare import differences, same_pattern
from rcc.writes.events.changes import EventChange, events_like
from rcc.writes.events.guests import first_with_guests, guests, require_own_meeting
from rcc.writes.events.series import (
    MAX_SLOTS,
    Series,
    by_slot,
    horizon,
    keeps_series_whole,
    plain_occurrence,
    read_series,
    slots_of,
    span_of,
    timing_at,
)
from rcc.writes.events.timing import in_named_zone, new_timing, warn_of_timing
from rcc.writes.guards import unchanged
from rcc.writes.plan import Plan
from rcc.writes.request import WriteRequest

_CHECKED_OCCURRENCES = 1500  # more than four years of a daily rule


class SeriesEdit:
    def __init__(self, request: WriteRequest, target: Event, *, whole: bool) -> None:
        assert target.slot
        ctx = self._ctx = request.ctx
        self._request, self._target, self._slot = request, target, target.slot
        self._id = ctx.ids.of(target).id
        master = fetch_event(ctx, self._id, original=True)
        if master is None:
            raise RccError("not_found", "That series has just been deleted.")
        self._clock = SeriesClock.of_event(master.timing, ctx.zone)
        self._end = horizon(ctx, master.timing.start, self._clock.instant(self._slot))
        self._walls = slots_of(ctx, master, self._end)
        if len(self._walls) == MAX_SLOTS and not (whole and keeps_series_whole(ctx)):
            message = f"This series has over {MAX_SLOTS - 1} occurrences, too many to check for exceptions."
            raise RccError("unsupported", f"{message} Use the scope this_occurrence, or edit it in Calendar.")
        self._span = span_of(ctx, self._end, master)
        self._series = series = read_series(ctx, master, self._span)
        self._whole = whole or self._slot <= min(
            [master.slot or "", *by_slot(series.detached + series.extra)]
        )
        splits = master.rule and self._slot in self._walls and self._slot != master.slot
        if not (self._whole or splits):
            message = "The series' rule does not give this occurrence, so it cannot be split here."
            raise RccError("unsupported", f"{message} Use the scope this_occurrence or all.")
        self._earlier, self._part = self._divided()
        if self._earlier is None and not request.names(("recurrence",)):  # all before it are cancelled
            self._whole, self._part = True, self._series
        require_own_meeting(request, [master, *self._part.detached])

    def plan_delete(self) -> Plan:
        return Plan.of(self._ctx, "delete", self._shortening(), focus=self._slot)

    def plan_update(self, fields: dict[str, Any], *, retimed: bool) -> Plan:
        ctx, old = self._ctx, self._part.event
        if fields.get("location", old.location) != old.location:
            fields = fields | {"geo": None}
        timing, shift = self._retiming() if retimed else (None, timedelta(0))
        if "recurrence" in self._request.cleared:
            wanted, focus = self._as_single(fields), None
        else:
            event = self._new_master(replace(old, original=None, **fields), timing, shift)
            wanted, focus = self._with_exceptions(event, fields, shift, retimed=retimed)
        lenient = () if self._request["availability"] else ("availability",)
        span = span_of(ctx, self._end, old, wanted.event)
        change = EventChange(id=self._id, before=self._part, after=wanted, span=span, lenient=lenient)
        named = set(change.named(ctx)) - set(lenient)
        if not named:
            return unchanged(ctx, change, self._target)
        if "timing" in named:
            warn_of_timing(
                ctx, plain_occurrence(ctx, wanted.event, focus) if focus else wanted.event, own_id=old.id
            )
        if self._whole:
            return Plan.of(ctx, "update", change, focus=focus)
        return Plan.of(ctx, "update", *self._split(change, wanted), focus=focus)

    def _divided(self) -> tuple[Series | None, Series]:
        """The part before the target, if any of it still occurs, and the part that is edited."""
        series, master, cut = self._series, self._series.event, self._slot
        if self._whole or master.rule is None:
            return None, series
        before = [slot for slot in self._walls if slot < cut]
        rule = master.rule
        # By date, since a store may count from a cancelled start that it does not show.
        ended = replace(rule, count=None, until=before[-1])
        rest = replace(rule, count=rule.count - len(before)) if rule.count else rule
        later = replace(plain_occurrence(self._ctx, master, cut), rule=rest)
        earlier = series.part(replace(master, rule=ended, original=None), lambda slot: slot < cut)
        occurs = set(before) - set(earlier.cancelled) or earlier.detached or earlier.extra
        return earlier if occurs else None, series.part(later, lambda slot: slot >= cut)

    def _shortening(self) -> EventChange:
        cut = None if self._whole else self._slot
        return EventChange(id=self._id, before=self._series, after=self._earlier, span=self._span, cut=cut)

    def _split(self, later: EventChange, wanted: Series) -> tuple[EventChange, EventChange]:
        native_id = self._can_split_natively(wanted.event)
        if not native_id:
            self._require_copyable(wanted.event)
            self._ctx.warn("copied", "The later part is a copy, without any travel time or attachments.")
        lookalikes = tuple(each.id for each in events_like(self._ctx, wanted.event))
        later = replace(later, id=None, before=None, parent=self._id, cut=self._slot)
        later.splits_natively, later.lookalikes = native_id, lookalikes
        return later, replace(self._shortening(), by_store=native_id)

    def _require_copyable(self, wanted: Event) -> None:
        if meeting := first_with_guests([self._part.event, *self._part.detached]):
            lacks = f"have its guests ({guests(meeting)})"
        elif wanted.rule and week_start_matters(wanted.rule):
            lacks = "start its weeks on another day than Monday"
        else:
            return
        advice = (
            "Start from an occurrence that has not been edited, or use another scope."
            if wanted.rule
            else "To end it, delete from the next occurrence with the scope this_and_future."
        )
        raise RccError("unsupported", f"That needs a copy of the series, and a copy cannot {lacks}. {advice}")

    def _can_split_natively(self, wanted: Event) -> bool:
        """EventKit's split is not to be trusted from a moved occurrence, to a single event, or with
        nothing before it. Nor does it split if it sees no change."""
        if keeps_series_whole(self._ctx):
            return True
        if self._target.detached or wanted.rule is None or self._earlier is None:
            return False
        return bool(differences(self._ctx, self._target, wanted))

    def _retiming(self) -> tuple[Timing, timedelta]:
        """The target's timing in the new series, and how far that shifts the series on the wall clock."""
        ctx, request, target = self._ctx, self._request, self._target
        plain = plain_occurrence(ctx, self._series.event, self._slot).timing
        asked = new_timing(request, target.timing)
        if (asked.start, asked.first_day) != (target.timing.start, target.timing.first_day):
            timing = new_timing(request, plain)
        elif (request["start"] and asked.start != plain.start) or (
            request["end"] and bool(asked.first_day) != bool(plain.first_day)
        ):
            raise RccError(
                "invalid_argument",
                "This occurrence was moved on its own, so it is unclear whether the series should follow. To "
                "move the series, use the locator of one that was not moved. Or leave out start and end.",
            )
        else:  # its start stays, even if it was moved away from its slot
            zone = asked.zone if request["time_zone"] and not plain.first_day else plain.zone
            wall = SeriesClock.of_event(replace(plain, zone=zone), ctx.zone).first
            timing = timing_at(replace(asked if request["end"] else plain, zone=zone), wall, ctx.zone)
        timing = in_named_zone(ctx, timing)
        if (timing.start, timing.zone, timing.first_day) == (plain.start, plain.zone, plain.first_day):
            return timing, timedelta(0)
        return timing, SeriesClock.of_event(timing, ctx.zone).first - self._wall(self._slot)

    def _wall(self, slot: str) -> datetime:
        """By the rule, which differs from the slot's own where DST skipped it."""
        return self._walls.get(slot) or self._clock.wall(slot)

    def _new_master(self, event: Event, timing: Timing | None, shift: timedelta) -> Event:
        ctx, old_rule = self._ctx, event.rule
        old_first = self._wall(event.slot or self._slot)
        timing = timing_at(timing, old_first + shift, ctx.zone) if timing else event.timing
        clock = SeriesClock.of_event(timing, ctx.zone)
        if clock.first != old_first + shift:  # the clocks skip it, and every occurrence would move with it
            exact_instant(old_first + shift, clock.zone, name="The series' first occurrence")
        if self._request["recurrence"]:
            rule: Recurrence | None = self._request.rule(clock, start_name="start")
        else:
            rule = old_rule and self._shifted_rule(
                old_rule, SeriesClock(old_first, self._clock.zone, self._clock.form), clock, shift
            )
        return replace(event, timing=timing, rule=rule, slot=clock.slot(clock.first))

    def _shifted_rule(
        self, rule: Recurrence, old: SeriesClock, new: SeriesClock, shift: timedelta
    ) -> Recurrence:
        if not shift and (old.zone, old.form) == (new.zone, new.form):
            return rule
        until = normalize_until(rule, old).until
        shifted = replace(rule, until=until and new.slot(old.wall(until) + shift))
        pairs = islice(zip_longest(occurrences(rule, old), occurrences(shifted, new)), _CHECKED_OCCURRENCES)
        fitted, fits = (next(rule_dates(rule, clock.first), None) == clock.first for clock in (old, new))
        if (fitted and not fits) or any(was is None or was + shift != now for was, now in pairs):
            raise RccError(
                "invalid_argument",
                f"Shifted by that much, the series no longer fits its rule ({format_rule(rule)}). "
                "Give a recurrence for the new days too, or use the scope this_occurrence.",
            )
        return shifted

    def _with_exceptions(
        self, event: Event, fields: dict[str, Any], shift: timedelta, *, retimed: bool
    ) -> tuple[Series, str | None]:
        """The new series with each exception carried to its new slot, and the target's new slot."""
        ctx, part = self._ctx, self._part
        clock = SeriesClock.of_event(event.timing, ctx.zone)
        regridded = bool(shift) or event.slot != part.event.slot or event.rule != part.event.rule
        slots = slots_of(ctx, event, self._end + int(abs(shift.total_seconds())) + 86_400)

        def new_slot(slot: str) -> str | None:
            moved = clock.slot(self._wall(slot) + shift) if regridded else slot
            return moved if moved in slots or not regridded else None

        cancelled = {slot: new_slot(slot) for slot in part.cancelled}
        detached = {each.slot or "": new_slot(each.slot or "") for each in part.detached}
        last = next(reversed(slots.values()), clock.first)
        same_days = bool(event.rule and part.event.rule and same_pattern(event.rule, part.event.rule))
        lost = [slot for slot, new in detached.items() if new is None]
        past_the_end = {slot for slot in cancelled if same_days and (self._wall(slot) + shift) > last}
        lost += [slot for slot, new in cancelled.items() if new is None and slot not in past_the_end]
        if regridded:
            lost += by_slot(part.extra)
        if regridded and not keeps_series_whole(ctx):
            # If the store left a cancellation where it was, nothing could bring that occurrence back.
            lost += [slot for slot in part.cancelled if slot in slots and slot not in cancelled.values()]
        self._require_consent_to_lose(lost)
        carried = tuple(
            self._carried(each, plain_occurrence(ctx, event, slot), fields, retimed=retimed)
            for each in part.detached
            if (slot := detached[each.slot or ""])
        )
        kept = tuple(slot for slot in cancelled.values() if slot)
        extra = tuple(
            replace(
                self._carried(each, plain_occurrence(ctx, event, slot), fields, retimed=retimed),
                detached=False,
            )
            for slot, each in by_slot(() if regridded else part.extra).items()
        )
        return Series(event, kept, carried, extra), new_slot(self._slot)

    def _carried(self, occurrence: Event, plain: Event, fields: dict[str, Any], *, retimed: bool) -> Event:
        """An edited occurrence keeps what was its own, and follows the series in the rest."""
        ctx = self._ctx
        own = set(
            differences(ctx, occurrence, plain_occurrence(ctx, self._series.event, occurrence.slot or ""))
        )
        own -= {"calendar_id", "rule"}
        own |= {"geo"} if "location" in own else set()
        if occurrence.slot == self._slot:  # the caller is looking at this one
            own -= set(fields)
            if retimed:
                occurrence = replace(occurrence, timing=new_timing(self._request, occurrence.timing))
        return replace(plain, detached=True, **{name: getattr(occurrence, name) for name in own})

    def _as_single(self, fields: dict[str, Any]) -> Series:
        """Without its rule, the series is just the occurrence named."""
        self._require_consent_to_lose(
            [each.slot for each in self._part.detached if each.slot and each.slot != self._slot]
        )
        timing = new_timing(self._request, self._target.timing)
        return Series(replace(self._target, timing=timing, rule=None, slot=None, detached=False, **fields))

    def _require_consent_to_lose(self, slots: list[str]) -> None:
        if not slots or self._request["discard_exceptions"]:
            return
        days = sorted({self._clock.wall(slot).date().isoformat() for slot in slots})
        listed = ", ".join(days[:20]) + (f" and {len(days) - 20} more" if len(days) > 20 else "")
        raise RccError(
            "unsupported",
            f"The cancelled, moved or added occurrences of {listed} would not survive this edit, so nothing "
            "was written. If the user agrees to lose those exceptions, repeat with discard_exceptions: true.",
        )
