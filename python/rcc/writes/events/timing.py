"""Works out an event's new start and end from a caller's arguments, and what must move with them."""

from collections.abc import Container
from datetime import date
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from rcc.errors import RccError, quoted
from rcc.store.context import Context
from rcc.store.lookup import fetch_event
from rcc.times.parse import Moment, is_time_alone
from rcc.times.ranges import MAX_YEARS
from rcc.times.shifts import parse_shift, shifted
from rcc.times.slots import SeriesClock
from rcc.times.zones import DAY, Zone
from rcc.wire.records import Alarm, Event, Timing
from rcc.writes.alarms import moved_alarms
from rcc.writes.arguments import EventArgs, UpdateEventArgs
from rcc.writes.events.series import all_day, slot_before
from rcc.writes.values import given_zone, on_day, read_moment

HOUR = 3600


class TimingRequest(NamedTuple):
    """The arguments that say when an event is."""

    start: str | None = None
    end: str | None = None
    time_zone: str | None = None
    end_time_zone: str | None = None
    duration_minutes: int | None = None
    shift: str | None = None
    keep_time: bool = True

    @classmethod
    def of(cls, args: EventArgs) -> "TimingRequest":
        request = cls(args.start, args.end, args.time_zone, args.end_time_zone, args.duration_minutes)
        if isinstance(args, UpdateEventArgs):
            return request._replace(shift=args.shift, keep_time=args.keep_time is not False)
        return request


def new_timing(ctx: Context, request: TimingRequest, old: Timing | None) -> Timing:
    """Return the timing that the request gives an event whose timing was `old`, or a new event.

    A new start alone keeps the length. With `keep_time`, a day keeps a timed event's time of day.
    `time_zone` alone keeps the instants.
    """
    zone = given_zone(ctx, request.time_zone)
    start = _new_start(ctx, request, old, zone)
    end = _new_end(ctx, request, old, start)
    if end and (start.at is None) != (end.at is None):
        raise RccError(
            "invalid_datetime", "start and end must both be days (all-day) or both be times. Give both."
        )
    if start.at is None:
        timing = _all_day_timing(ctx, start.day, end.day if end else None, old)
    else:
        name = old.zone if old and not old.first_day and not request.time_zone else zone.name
        timing = Timing(start=start.at, end=_end_instant(start.at, end, old), zone=name)
    if timing.end < timing.start or (timing.first_day or "") > (timing.last_day or ""):
        advice = "Check both dates, and give end too if it should move."
        if end and end.at is not None and is_time_alone(request.end or ""):
            advice = f"If it is on the next day, write {quoted(f'{end.day + DAY} {request.end}')}."
        raise RccError("invalid_datetime", f"end is before start. {advice}")
    if timing.end - timing.start > MAX_YEARS * 366 * 24 * HOUR:
        raise RccError("invalid_argument", f"An event lasts at most {MAX_YEARS} years. Check end.")
    return timing


def _new_start(ctx: Context, request: TimingRequest, old: Timing | None, zone: Zone) -> Moment:
    if old is None:
        return read_moment(ctx, request.start or "", request.time_zone, argument="start")
    clock = SeriesClock.of_event(old, ctx.zone)
    if request.shift:
        return shifted(clock, old.start, parse_shift(request.shift))
    current = Moment(clock.first.date()) if old.first_day else Moment(zone.day(old.start), old.start)
    if not request.start:
        return current
    start = read_moment(ctx, request.start, request.time_zone, argument="start", own_day=current.day)
    if start.at is None and current.at is not None and request.keep_time:
        return Moment(start.day, on_day(old.start, start.day, zone, clock.zone, argument="start"))
    return start


def _new_end(ctx: Context, request: TimingRequest, old: Timing | None, start: Moment) -> Moment | None:
    """Return the end that the request gives, or None if it leaves the length as it is."""
    if request.end_time_zone and not request.end:
        raise RccError("invalid_argument", "end_time_zone says how to read end. Give end too.")
    if minutes := request.duration_minutes:
        if start.at is None:
            raise RccError("invalid_argument", "duration_minutes needs a start with a time of day.")
        return Moment(start.day, start.at + minutes * 60)
    if not request.end:
        return None
    zone_name = request.end_time_zone or request.time_zone
    zone = given_zone(ctx, zone_name)
    timed = old if old and not old.first_day else None
    # An end at midnight belongs to the day before.
    last_day = timed and zone.day(max(timed.start, timed.end - 1))
    # A flight can leave on Friday when it is still Thursday where it lands, or already Saturday.
    day_there = zone.day(start.at) if start.at and request.end_time_zone else start.day
    earlier, later = sorted((day_there, start.day))
    read = partial(read_moment, ctx, request.end, zone_name, argument="end", not_before=earlier)
    end = read(own_day=earlier)
    if (end.at or 0) < (start.at or 0):
        end = read(own_day=later)
    if timed and last_day and not request.start:
        # A time alone stays on the last day, unless it makes an overnight event end before midnight.
        is_overnight = timed.end - timed.start < 24 * HOUR
        if not (is_overnight and (end.at or 0) > timed.start):
            end = read(own_day=last_day)
    if end.at is None and timed and last_day and request.keep_time:
        day = end.day + (zone.day(timed.end) - last_day)
        return Moment(
            end.day, on_day(timed.end, day, zone, SeriesClock.of_event(timed, ctx.zone).zone, argument="end")
        )
    return end


def retimed(ctx: Context, event: Event, timing: Timing, given: Container[str]) -> Event:
    """Return the event at a new timing, which its alarms and availability follow unless `given`."""
    moved = replace(event, timing=timing)
    if "alarms" not in given:
        old, new = (SeriesClock.of_event(each, ctx.zone) for each in (event.timing, timing))
        staying = _alarms_for_earlier_occurrences(ctx, event)
        moving = tuple(each for each in event.alarms if each not in staying)
        moved = replace(moved, alarms=staying + moved_alarms(moving, old, new))
    if "availability" in given or bool(timing.first_day) == bool(event.timing.first_day):
        return moved
    if timing.first_day:
        return replace(moved, availability="free")
    return replace(moved, availability="busy") if event.availability == "free" else moved


def _alarms_for_earlier_occurrences(ctx: Context, event: Event) -> tuple[Alarm, ...]:
    """Return the fixed alarms that an occurrence has only because they were set for one before it."""
    fixed = [each for each in event.alarms if each.at is not None]
    master = fetch_event(ctx, ctx.ids.short_id(event)) if fixed and event.slot else None
    if not (master and event.slot):
        return ()
    clock = SeriesClock.of_event(master.timing, ctx.zone)
    previous = slot_before(ctx, master, event.slot)
    return tuple(each for each in fixed if previous and (each.at or 0) <= clock.instant(previous))


def _all_day_timing(ctx: Context, first: date, last: date | None, old: Timing | None) -> Timing:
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


def for_series(ctx: Context, args: EventArgs, timing: Timing) -> Timing:
    """Return one occurrence's timing in a form that stays right for the others, across clock changes.

    An offset becomes the local zone. An `end` gives the length that it has when the clocks do not change.
    """
    if timing.zone and timing.zone[0] in "+-":
        timing = replace(timing, zone=ctx.zone.name)
    if timing.first_day or not args.end or args.end_time_zone:
        return timing
    zone = SeriesClock.of_event(timing, ctx.zone).zone
    end = timing.end + zone.utc_offset(timing.end) - zone.utc_offset(timing.start)
    return replace(timing, end=end) if end > timing.start else timing
