"""Applies a caller's arguments to a reminder, with what must follow its due: the start date, alarms and
rule.
"""

from datetime import datetime

from msgspec.structs import replace

from rcc.errors import RccError
from rcc.replies.rows import priority_name
from rcc.store.context import Context
from rcc.times.parse import Moment, exact_instant
from rcc.times.rules import normalize_until
from rcc.times.slots import SeriesClock
from rcc.times.zones import Zone
from rcc.wire.records import Alarm, Due, Geo, Place, Reminder
from rcc.writes.arguments import PlaceAlarm, ReminderArgs
from rcc.writes.values import FieldValues, direct_values, given_zone, read_moment, read_rule

_PRIORITIES = {"none": 0, "high": 1, "medium": 5, "low": 9}
_AT_DUE = Alarm(offset=0)


def edited_reminder(ctx: Context, args: ReminderArgs, old: Reminder, *, keep_time: bool = False) -> Reminder:
    """Return `old` with the arguments applied. For a new reminder, `old` is an empty one."""
    zone = given_zone(ctx, args.time_zone)
    values: FieldValues = {}
    due = None if args.clears("due") else old.due
    if args.due:
        due = _new_due(
            ctx, read_moment(ctx, args.due, zone, argument="due"), old.due, zone, keep_time=keep_time
        )
    if due and not due.day and args.time_zone:
        due = replace(due, zone=zone.name)
    if due != old.due:
        values |= {"due": due, "start": _start_for(old, due)}
        if not args.sets("alarms"):
            values["alarms"] = _alarms_for(ctx, old, due)
    values |= direct_values(ctx, args, "reminder")
    if args.sets("priority") and args.priority != priority_name(old.priority):
        values["priority"] = _PRIORITIES[args.priority or "none"]
    if args.sets("place_alarm"):
        values["place"] = args.place_alarm and _place(args.place_alarm)
    rule = None if args.clears("recurrence") else old.rule
    if due is None and (rule or args.recurrence):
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
    return replace(old, rule=rule, repeats=rule is not None, **values)


def _new_due(ctx: Context, moment: Moment, old: Due | None, zone: Zone, *, keep_time: bool) -> Due:
    timed = old if old and not old.day else None
    zone_name = (timed and timed.zone) or ctx.zone.name
    if moment.at is not None:
        return timed if timed and timed.at == moment.at else Due(at=moment.at, zone=zone_name)
    if timed and keep_time:
        wall = datetime.combine(moment.day, zone.wall(timed.at).time())
        return Due(at=exact_instant(wall, zone, name="due"), zone=zone_name)
    return Due(at=ctx.zone.midnight(moment.day), day=moment.day.isoformat())


def _start_for(old: Reminder, due: Due | None) -> Due | None:
    """Return the start date that goes with a new due.

    The Reminders app copies the due time into the start, and refuses a start that is after the due.
    """
    start = old.start
    is_own = start and (old.due is None or start.at < old.due.at)  # set in another app, not a copy of the due
    if start and is_own and (due is None or (start.at < due.at and bool(start.day) == bool(due.day))):
        return start
    if due is None:
        return None
    return due if not due.day or (start and start.day) else None


def _alarms_for(ctx: Context, old: Reminder, due: Due | None) -> tuple[Alarm, ...]:
    """Return the alarms that go with a new due. A timed reminder rings at its due time."""
    was_timed, is_timed = bool(old.due and not old.due.day), bool(due and not due.day)
    at_old_due = Alarm(at=old.due.at) if old.due and was_timed else None
    if due and was_timed == is_timed:
        return tuple(Alarm(at=due.at) if alarm == at_old_due else alarm for alarm in old.alarms)
    # Minutes counted from a time mean something else counted from midnight, and the other way round.
    kept = tuple(alarm for alarm in old.alarms if alarm.at is not None and alarm != at_old_due)
    if set(old.alarms) - {*kept, at_old_due, _AT_DUE}:
        ctx.warn(
            "alarms_dropped", "Alarms that counted from the old due were removed. Give alarms to set others."
        )
    return (*kept, _AT_DUE) if due and is_timed and Alarm(at=due.at) not in kept else kept


def _place(given: PlaceAlarm) -> Place:
    geo = Geo(latitude=given.latitude, longitude=given.longitude, radius=given.radius_meters or 0.0)
    return Place(title=given.title, proximity=given.trigger, geo=geo)
