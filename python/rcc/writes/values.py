"""Turns a write's arguments into field values, and refuses those that make no sense."""

import math
from datetime import date
from typing import Any, TypeVar

from msgspec.structs import replace

from rcc.errors import RccError, quoted
from rcc.store.context import Context
from rcc.store.fields import FIELDS
from rcc.times.expansion import rule_dates
from rcc.times.parse import Moment, exact_instant, is_time_alone, parse_moment, require_offset_in_season
from rcc.times.rules import for_eventkit, normalize_until, parse_rule, require_writable_rule, with_month_ends
from rcc.times.slots import SeriesClock
from rcc.times.zones import Zone, named_zone, weekday_name
from rcc.wire.records import Alarm, Item, Kind, Recurrence
from rcc.writes.arguments import EventArgs, ReminderArgs, UpdateEventArgs, UpdateReminderArgs
from rcc.writes.notes import require_notes_fit, with_line

T = TypeVar("T", bound=Item)

MAX_ALARM_MINUTES = 366 * 24 * 60

FieldValues = dict[str, Any]  # by the names in `store.fields`


def given_zone(ctx: Context, time_zone: str | None) -> Zone:
    """Return the zone in which a call's times are read: the one that it names, or else the local one."""
    return named_zone(time_zone) if time_zone else ctx.zone


def read_moment(
    ctx: Context,
    text: str,
    time_zone: str | None,
    *,
    argument: str,
    own_day: date | None = None,
    not_before: date | None = None,
) -> Moment:
    """Parse a day or a time in the call's zone, and check for the usual mistakes in its offset and year."""
    zone = given_zone(ctx, time_zone)
    moment = parse_moment(text, name=argument, zone=zone, now=ctx.now, own_day=own_day, not_before=not_before)
    if time_zone:
        require_offset_in_season(moment, zone, name=argument)
    if (years := moment.day.year - ctx.zone.day(ctx.now).year) > 100:
        ctx.warn(
            "far_future", f"{argument} is {years} years away. Years are Gregorian: check that this is meant."
        )
    return moment


def on_day(at: int, day: date, read_in: Zone, clock_zone: Zone, *, argument: str) -> int:
    """Move an instant to `day`, as `read_in` counts days, keeping its time on the clock of `clock_zone`."""
    days = day - read_in.day(at)
    return exact_instant(clock_zone.wall(at) + days, clock_zone, name=argument) if days else at


def require_title(title: str) -> str:
    if not title.strip():
        raise RccError("invalid_argument", "title is blank. Give it some text.")
    return title


def direct_values(
    ctx: Context,
    args: EventArgs | ReminderArgs,
    kind: Kind,
    day: date | None,
    series: SeriesClock | None = None,
) -> FieldValues:
    """Return the new values of the verbatim fields and the alarms.

    An alarm's time alone is on the item's `day`. In a `series` it counts from the start, to ring each time.
    """
    values = {
        each.name: args.sent.get(each.name) for each in FIELDS[kind] if each.verbatim and args.sets(each.name)
    }
    if args.title is not None:
        require_title(args.title)
    if args.url:
        values["url"] = url = args.url.strip()
        if len(url.split()) != 1 or not url.isprintable():
            message = f"url: {quoted(args.url)} is not a URL. Write a space as %20, or put it in notes."
            raise RccError("invalid_argument", message)
    if args.sets("alarms"):
        values["alarms"] = tuple(
            dict.fromkeys(_read_alarm(ctx, each, args.time_zone, day, series) for each in args.alarms or ())
        )
    if args.notes:
        require_notes_fit(args.notes)
    return values


def with_additions(ctx: Context, args: UpdateEventArgs | UpdateReminderArgs, item: T) -> T:
    """Return the item with what `append_notes` and `add_alarms` add to it."""
    added = (_read_alarm(ctx, each, None, None, None) for each in args.add_alarms or ())
    alarms = (*item.alarms, *dict.fromkeys(each for each in added if each not in item.alarms))
    return replace(item, notes=with_line(item.notes, args.append_notes), alarms=alarms)


def read_rule(ctx: Context, text: str, clock: SeriesClock, *, start_argument: str) -> Recurrence:
    """Parse `recurrence` for a series that starts at `clock.first`, which the rule must give."""
    rule = normalize_until(parse_rule(text), clock)
    require_writable_rule(rule)
    rule = with_month_ends(rule, clock.first)
    if not ctx.store_can("stores_any_rule"):
        rule = for_eventkit(rule, clock)
    if rule.until and clock.wall(rule.until) < clock.first:
        raise RccError("invalid_datetime", f"recurrence: UNTIL is before {start_argument}. Make it later.")
    first = next(rule_dates(rule, clock.first), None)
    if first is None:
        raise RccError("invalid_argument", "recurrence: that rule never gives a date. Check its parts.")
    if first != clock.first:
        # A store would keep the start as an extra occurrence.
        raise RccError(
            "invalid_argument",
            f"The series would begin on {_day(clock.first.date())}, which its recurrence does not give. "
            f"The next that it gives is {_day(first.date())}: change {start_argument} or the rule.",
        )
    return rule


def _read_alarm(
    ctx: Context, given: str | float, time_zone: str | None, day: date | None, series: SeriesClock | None
) -> Alarm:
    """Parse minutes before, or a time."""
    try:
        minutes = float(given)
    except ValueError:
        at = read_moment(ctx, str(given), time_zone, argument="alarms", own_day=day).at
        if at is None:
            raise RccError(
                "invalid_datetime", f"alarms: {quoted(given)} has no time of day. Add one."
            ) from None
        if series and is_time_alone(str(given)):
            return Alarm(offset=int((series.zone.wall(at) - series.first).total_seconds()))
        return Alarm(at=at)
    except OverflowError:
        minutes = math.inf
    if not abs(minutes) <= MAX_ALARM_MINUTES:
        raise RccError(
            "invalid_argument", f"alarms: minutes before are at most {MAX_ALARM_MINUTES} (a year)."
        )
    return Alarm(offset=round(-minutes * 60))


def _day(day: date) -> str:
    return f"{weekday_name(day)} {day}"
