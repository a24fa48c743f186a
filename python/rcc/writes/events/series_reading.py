"""Reads a series' exceptions from the store.

EventKit lists them only through undocumented getters. Where those fail, the calendar is scanned.
"""

from collections.abc import Collection
from functools import partial
from itertools import islice

from msgspec.structs import replace

from rcc.errors import RccError
from rcc.store.context import Context
from rcc.store.lookup import fetch_event
from rcc.times.expansion import rule_dates
from rcc.times.intervals import Interval
from rcc.times.slots import SeriesClock
from rcc.times.zones import DAY_SECONDS
from rcc.wire.calls import FindExceptions, ListExceptions, SeriesExceptions
from rcc.wire.records import Event
from rcc.writes.events.previews import with_previewed_exceptions
from rcc.writes.events.series import MAX_SLOTS, Series, given_slots, slots_from, slots_of

_CHECKED_SLOTS = 8  # the coming occurrences against which EventKit's list is checked
_SLOTS_PAST_THE_SCAN = 100  # each is looked up on its own, which takes a yearly series a century further


def read_series(
    ctx: Context,
    event: Event,
    scanned: Interval | None,
    states: Collection[Series] = (),
    *,
    rescan: bool = True,
    past_the_end: bool = False,
) -> Series:
    """Return the master `event` with its exceptions, or alone if `scanned` is None.

    If the store cannot list them, they are sought in the range `scanned`, and wherever other `states` of the
    series have one. Without `rescan`, the caller knows that they can be nowhere but in those slots. A scan
    stops at the series' last occurrence, unless `past_the_end`.
    """
    if scanned is None:
        return Series(event)
    short_id = ctx.ids.short_id(event)
    if ctx.previewing and short_id in ctx.previewed_series:
        return with_previewed_exceptions(ctx, short_id, Series(event))
    known = {slot for state in states for slot in state.exception_slots}
    if past_the_end:  # one that was moved to before the series' start may have been carried to any slot too
        moved = (each.timing.start - DAY_SECONDS for state in states for each in state.detached)
        scanned = min([scanned[0], *moved]), scanned[1]
    scan = partial(_scan, ctx, event, scanned, known, past_the_end=past_the_end)
    may_have_extras = any(state.extra for state in states) or _has_uncertain_end(ctx, event)
    if may_have_extras or past_the_end or ctx.store_can("lists_exceptions"):  # only a scan finds those
        found = scan()
    else:
        found = _listed(ctx, event, known) or (scan() if rescan else _look_up(ctx, event, known))
    detached = tuple(sorted(found.detached, key=lambda each: each.slot or ""))
    # A single event can have occurrences left over from when it was a series. They are not its extras.
    added = (fetch_event(ctx, short_id, slot) for slot in sorted(found.extra) if event.slot)
    extra = tuple(replace(each, rule=None) for each in added if each)
    series = Series(event, tuple(sorted(given_slots(ctx, event, set(found.cancelled)))), detached, extra)
    return with_previewed_exceptions(ctx, short_id, series) if ctx.previewing else series


def _has_uncertain_end(ctx: Context, event: Event) -> bool:
    """Return whether EventKit may add an occurrence, by not counting a start that does not fit the rule."""
    first = SeriesClock.of_event(event.timing, ctx.zone).first
    return bool(event.rule and event.rule.count and next(rule_dates(event.rule, first), None) != first)


def _listed(ctx: Context, event: Event, known: Collection[str]) -> SeriesExceptions | None:
    """Return what EventKit lists, or None if the coming slots or the `known` ones show that it is wrong."""
    coming = _some_slots(ctx, event, ctx.now, _CHECKED_SLOTS)
    checked = coming or _some_slots(ctx, event, event.timing.start, _CHECKED_SLOTS)
    listed = ctx.call_helper(ListExceptions(id=event.id, check_slots=checked)).exceptions
    if listed and known and not (listed.cancelled or listed.detached):
        found = _look_up(ctx, event, known)
        if found.detached or given_slots(ctx, event, found.cancelled):
            return None
    return listed


def _scan(
    ctx: Context, event: Event, scanned: Interval, known: Collection[str], *, past_the_end: bool
) -> SeriesExceptions:
    start, end = min(scanned[0], event.timing.start), scanned[1]
    slots = slots_of(ctx, event, end)
    beyond = _some_slots(ctx, event, end, _SLOTS_PAST_THE_SCAN)
    if not ctx.store_can("lists_exceptions"):
        if len(slots) == MAX_SLOTS:
            message = f"This series has over {MAX_SLOTS - 1} occurrences, too many to check for exceptions."
            raise RccError("unsupported", f"{message} Use the scope this_occurrence, or edit it in Calendar.")
        if event.rule and not (beyond or past_the_end):  # it ends sooner, and a shorter scan costs less
            count = event.rule.count and event.rule.count + 1
            longest = replace(event, rule=replace(event.rule, count=count))
            end = (
                SeriesClock.of_event(event.timing, ctx.zone).instant(
                    max(slots_of(ctx, longest, end), default=event.slot or "")
                )
                + 1
            )
    asked = tuple(dict.fromkeys((*slots, *beyond, *sorted(given_slots(ctx, event, known)))))
    return ctx.call_helper(FindExceptions(id=event.id, start=start, end=max(end, start + 1), slots=asked))


def _look_up(ctx: Context, event: Event, slots: Collection[str]) -> SeriesExceptions:
    start = event.timing.start
    call = FindExceptions(
        id=event.id, start=start, end=start + 1, slots=tuple(sorted({*slots, event.slot or ""} - {""}))
    )
    return ctx.call_helper(call)


def _some_slots(ctx: Context, event: Event, start: int, count: int) -> tuple[str, ...]:
    return tuple(slot for slot, _ in islice(slots_from(ctx, event, start), count))
