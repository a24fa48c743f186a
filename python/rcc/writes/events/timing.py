"""Works out an event's new start and end from a caller's arguments, and warns about them."""

from datetime import date
from typing import Protocol

from msgspec.structs import replace

from rcc.errors import RccError, quoted
from rcc.planning.busy import is_busy
from rcc.store.context import Context
from rcc.times.parse import Moment
from rcc.times.ranges import MAX_YEARS
from rcc.wire.calls import ScanEvents
from rcc.wire.records import Event, Timing
from rcc.writes.events.series import all_day
from rcc.writes.values import given_zone, read_moment

HOUR = 3600


class TimingArgs(Protocol):
    """The arguments that say when an event is."""

    @property
    def start(self) -> str | None: ...
    @property
    def end(self) -> str | None: ...
    @property
    def time_zone(self) -> str | None: ...


def new_timing(ctx: Context, args: TimingArgs, old: Timing | None) -> Timing:
    """Return the timing that the arguments give an event whose timing was `old`, or a new event.

    A new start alone keeps the length. `time_zone` alone keeps the instants.
    """
    zone = given_zone(ctx, args.time_zone)
    start = read_moment(ctx, args.start, zone, argument="start") if args.start else None
    end = read_moment(ctx, args.end, zone, argument="end") if args.end else None
    if start is None:
        assert old
        start = (
            Moment(date.fromisoformat(old.first_day))
            if old.first_day
            else Moment(ctx.zone.day(old.start), old.start)
        )
    if end and (start.at is None) != (end.at is None):
        raise RccError(
            "invalid_datetime", "start and end must both be days (all-day) or both be times. Give both."
        )
    if start.at is None:
        timing = _all_day_timing(ctx, start.day, end.day if end else None, old)
    else:
        name = old.zone if old and not old.first_day and not args.time_zone else zone.name
        timing = Timing(start=start.at, end=_end_instant(start.at, end, old), zone=name)
    if timing.end < timing.start or (timing.first_day or "") > (timing.last_day or ""):
        raise RccError(
            "invalid_datetime", "end is before start. Check both dates, and give end too if it should move."
        )
    if timing.end - timing.start > MAX_YEARS * 366 * 24 * HOUR:
        raise RccError("invalid_argument", f"An event lasts at most {MAX_YEARS} years. Check end.")
    return timing


def _all_day_timing(ctx: Context, first: date, last: date | None, old: Timing | None) -> Timing:
    if old and not old.first_day:
        ctx.warn("now_all_day", "A day as start makes it all-day. To keep a time of day, give one.")
    if last is None and old and old.first_day and old.last_day:
        last = first + (date.fromisoformat(old.last_day) - date.fromisoformat(old.first_day))
    elif last is None and old and old.end - old.start >= 24 * HOUR:
        last = first + (ctx.zone.day(old.end - 1) - ctx.zone.day(old.start))
    return all_day(first, last or first, ctx.zone)


def _end_instant(start: int, end: Moment | None, old: Timing | None) -> int:
    if end and end.at is not None:
        return end.at
    if old and old.first_day != old.last_day:
        raise RccError("invalid_argument", "This all-day event spans several days. Give end too, as a time.")
    return start + (old.end - old.start if old and not old.first_day else HOUR)


def in_named_zone(ctx: Context, timing: Timing) -> Timing:
    """Return the timing in the local zone if it has only an offset, at which a series would drift across
    DST.
    """
    return replace(timing, zone=ctx.zone.name) if timing.zone and timing.zone[0] in "+-" else timing


def warn_of_timing(ctx: Context, event: Event, *, own_id: str = "") -> None:
    """Warn if the event is in the past, or overlaps a busy event other than itself (`own_id`)."""
    timing = event.timing
    if (timing.end if timing.first_day else timing.start + 60) <= ctx.now:
        ctx.warn("in_the_past", f"It starts in the past; it is now {ctx.zone.iso(ctx.now)}. Check the date.")
    if timing.first_day or timing.start == timing.end or event.availability == "free":
        return
    calendars = ctx.calendars.select("event", None)
    scan = ScanEvents(calendar_ids=calendars, start=timing.start, end=timing.end, parts=("answer",), limit=50)
    others = (
        each
        for each in ctx.call_helper(scan).items
        if each.id != own_id or (event.slot and each.slot != event.slot and event.detached)
    )
    busy = [each for each in others if is_busy(each) and each.timing.start < each.timing.end]
    if names := list(
        dict.fromkeys(f"{quoted(each.title, 60)} ({_hours(ctx, each.timing)})" for each in busy)
    ):
        more = f" and {len(names) - 3} more" if len(names) > 3 else ""
        ctx.warn("overlap", f"It overlaps {', '.join(names[:3])}{more}.")


def _hours(ctx: Context, timing: Timing) -> str:
    return (
        "all day"
        if timing.first_day
        else f"{ctx.zone.iso(timing.start)[11:16]}-{ctx.zone.iso(timing.end)[11:16]}"
    )
