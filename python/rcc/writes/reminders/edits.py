"""Applies a caller's arguments to a reminder, with what must follow its due: the start date, alarms and
rule.
"""

from datetime import date

from msgspec.structs import replace

from rcc.errors import RccError
from rcc.replies.rows import priority_name
from rcc.store.context import Context
from rcc.times.parse import Moment
from rcc.times.rules import normalize_until
from rcc.times.shifts import parse_shift, shifted
from rcc.times.slots import SeriesClock
from rcc.times.zones import Zone
from rcc.wire.records import Alarm, Due, Geo, Place, Reminder
from rcc.writes.alarms import moved_alarms
from rcc.writes.arguments import PlaceAlarm, ReminderArgs, UpdateReminderArgs
from rcc.writes.notes import with_location_line, with_url_line
from rcc.writes.values import (
    FieldValues,
    direct_values,
    given_zone,
    on_day,
    read_moment,
    read_rule,
    with_additions,
)

_PRIORITIES = {"none": 0, "high": 1, "medium": 5, "low": 9}
_AT_DUE = Alarm(offset=0)


def edited_reminder(ctx: Context, args: ReminderArgs, old: Reminder, *, keep_time: bool = True) -> Reminder:
    """Return `old` with the arguments applied. For a new reminder, `old` is an empty one."""
    zone = given_zone(ctx, args.time_zone)
    values: FieldValues = {}
    due = None if args.clears("due") else old.due
    if moment := _asked_due(ctx, args, old.due, zone):
        due = _new_due(ctx, moment, old.due, zone, keep_time=keep_time)
    if due and not due.day and args.time_zone:
        due = replace(due, zone=zone.name)
    if due != old.due:
        values |= {"due": due, "start": _start_for(ctx, old, due)}
        if not args.sets("alarms"):
            values["alarms"] = _alarms_for(ctx, old, due)
    values |= direct_values(ctx, args, "reminder", _day_of(due, zone))
    if args.sets("priority") and args.priority != priority_name(old.priority):
        values["priority"] = _PRIORITIES[args.priority or "none"]
    if args.sets("place_alarm"):
        values["place"] = args.place_alarm and _place(args.place_alarm)
    rule = None if args.clears("recurrence") else old.rule
    if due is None and ((rule and old.due) or args.recurrence):
        raise RccError(
            "invalid_argument", "A repeating reminder needs a due. Give one, or clear recurrence too."
        )
    if due is None and args.alarms and any(alarm.at is None for alarm in values["alarms"]):
        raise RccError(
            "invalid_argument", "Minutes before need a due. Give one, or give the alarm as a time."
        )
    if due and args.recurrence:
        rule = read_rule(ctx, args.recurrence, SeriesClock.of_reminder(due, ctx.zone), start_argument="due")
    elif due and rule and due != old.due:
        rule = normalize_until(rule, SeriesClock.of_reminder(due, ctx.zone))
    new = replace(old, rule=rule, repeats=rule is not None, **values)
    if isinstance(args, UpdateReminderArgs):
        if args.add_alarms and due is None:
            raise RccError("invalid_argument", "Minutes before need a due. Give one.")
        new = with_additions(ctx, args, new)
    notes = new.notes
    if args.sets("location") and not ctx.store_can("exposes_all_data"):
        notes = with_location_line(notes, new.location)
    return replace(new, notes=notes if ctx.store_can("keeps_urls") else with_url_line(notes, old, new.url))


def _asked_due(ctx: Context, args: ReminderArgs, old: Due | None, zone: Zone) -> Moment | None:
    if args.due:
        return read_moment(ctx, args.due, args.time_zone, argument="due", own_day=_day_of(old, zone))
    if not (isinstance(args, UpdateReminderArgs) and args.shift):
        return None
    if old is None:
        raise RccError("invalid_argument", "It has no due to shift. Give due instead.")
    return shifted(SeriesClock.of_reminder(old, ctx.zone), old.at, parse_shift(args.shift))


def _day_of(due: Due | None, zone: Zone) -> date | None:
    if due is None:
        return None
    return date.fromisoformat(due.day) if due.day else zone.day(due.at)


def _new_due(ctx: Context, moment: Moment, old: Due | None, zone: Zone, *, keep_time: bool) -> Due:
    timed = old if old and not old.day else None
    zone_name = (timed and timed.zone) or ctx.zone.name
    if moment.at is not None:
        return timed if timed and timed.at == moment.at else Due(at=moment.at, zone=zone_name)
    if timed and keep_time:
        own_zone = SeriesClock.of_reminder(timed, ctx.zone).zone
        return replace(timed, at=on_day(timed.at, moment.day, zone, own_zone, argument="due"))
    return Due(at=ctx.zone.midnight(moment.day), day=moment.day.isoformat())


def _start_for(ctx: Context, old: Reminder, due: Due | None) -> Due | None:
    """Return the start date that goes with a new due.

    The Reminders app copies the due time into the start. A start that is earlier was set in another app, and
    stays. If the due moves before it, which a store would refuse, it moves by as much.
    """
    start = old.start
    if not (start and (old.due is None or start.at < old.due.at)):
        return due if due and (not due.day or (start and start.day)) else None
    if due is None:
        return start
    at = start.at if start.at < due.at else due.at - (old.due.at - start.at if old.due else 0)
    if not due.day:  # both must be days, or both times
        return Due(at=at, zone=due.zone if start.day else start.zone)
    day = ctx.zone.day(at)
    return Due(at=ctx.zone.midnight(day), day=day.isoformat())


def _alarms_for(ctx: Context, old: Reminder, due: Due | None) -> tuple[Alarm, ...]:
    """Return the alarms that go with a new due. A timed reminder rings at its due time."""
    was_timed, is_timed = bool(old.due and not old.due.day), bool(due and not due.day)
    alarms = old.alarms
    if old.due and was_timed and not is_timed:
        alarms = tuple(each for each in alarms if each not in (_AT_DUE, Alarm(at=old.due.at)))
    if old.due and due:
        alarms = moved_alarms(alarms, *(SeriesClock.of_reminder(each, ctx.zone) for each in (old.due, due)))
    elif any(each.at is None for each in alarms):
        ctx.warn(
            "alarms_dropped", "Alarms that counted from the old due were removed. Give alarms to set others."
        )
        alarms = tuple(each for each in alarms if each.at is not None)
    if due and is_timed and not was_timed and not {_AT_DUE, Alarm(at=due.at)} & set(alarms):
        alarms += (_AT_DUE,)
    return alarms


def _place(given: PlaceAlarm) -> Place:
    geo = Geo(latitude=given.latitude, longitude=given.longitude, radius=given.radius_meters or 0.0)
    return Place(title=given.title, proximity=given.trigger, geo=geo)
