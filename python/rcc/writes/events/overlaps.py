"""Warns when an event is put in the past, or on top of another."""

from collections.abc import Iterator
from itertools import islice

from rcc.errors import quoted
from rcc.planning.busy import is_busy
from rcc.store.context import Context
from rcc.wire.calls import ScanEvents
from rcc.wire.records import Event, Timing
from rcc.writes.events.series import Series, occurrence_of, slots_of

_YEAR = 366 * 86_400
_NAMED = 3


def warn_of_timing(ctx: Context, event: Event, series: Series | None = None, *, own_id: str = "") -> None:
    """Warn if the event is in the past, or if it overlaps a busy event other than itself (`own_id`).

    If it is an occurrence of `series`, the occurrences of the coming year are checked too.
    """
    timing = event.timing
    if (timing.end if timing.first_day else timing.start + 60) <= ctx.now:
        ctx.warn("in_the_past", f"It starts in the past; it is now {ctx.zone.iso(ctx.now)}. Check the date.")
    names = list(dict.fromkeys(_describe(ctx, each) for each in busy_during(ctx, event, own_id)))
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    if series and not more:
        # One small query for each occurrence costs EventKit far less than reading the year.
        others = (each for each in _coming_year(ctx, series) if each.timing != timing)
        later = (
            _describe(ctx, clash, dated=True) for each in others for clash in busy_during(ctx, each, own_id)
        )
        names += islice(later, _NAMED + 1 - len(names))
        more = " and more" if len(names) > _NAMED else ""
    if names:
        ctx.warn("overlap", f"It overlaps {', '.join(names[:_NAMED])}{more}.")


def busy_during(ctx: Context, event: Event, own_id: str) -> list[Event]:
    """Return the busy events that a timed, busy event overlaps, other than itself (`own_id`)."""
    timing = event.timing
    if timing.first_day or timing.start == timing.end or event.availability == "free":
        return []
    calendars = ctx.calendars.select("event", None)
    scan = ScanEvents(calendar_ids=calendars, start=timing.start, end=timing.end, parts=("answer",), limit=50)
    # An occurrence that is moved on its own can land on another of its series.
    others = (
        each
        for each in ctx.call_helper(scan).items
        if each.id != own_id or (event.detached and each.slot != event.slot)
    )
    return [each for each in others if is_busy(each) and each.timing.start < each.timing.end]


def _coming_year(ctx: Context, series: Series) -> Iterator[Event]:
    since = max(ctx.now, series.event.timing.start)
    slots = (slot for slot in slots_of(ctx, series.event, since + _YEAR) if slot not in series.cancelled)
    occurrences = (occurrence_of(ctx, series, slot) for slot in slots)
    return islice((each for each in occurrences if each.timing.end > since and not each.detached), 366)


def _describe(ctx: Context, event: Event, *, dated: bool = False) -> str:
    day = f"{ctx.zone.day(event.timing.start)} " if dated else ""
    return f"{quoted(event.title, 60)} ({day}{_hours(ctx, event.timing)})"


def _hours(ctx: Context, timing: Timing) -> str:
    return (
        "all day"
        if timing.first_day
        else f"{ctx.zone.iso(timing.start)[11:16]}-{ctx.zone.iso(timing.end)[11:16]}"
    )
