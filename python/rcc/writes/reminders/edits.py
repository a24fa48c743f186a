"""A reminder with a caller's fields, and with what follows its due: the start date, alarms and rule."""

from datetime import datetime
from typing import Any

from msgspec.structs import replace

from rcc.errors import RccError
from rcc.replies.rows import priority_name
from rcc.store.context import Context
from rcc.times.parse import exact_instant
from rcc.times.rules import normalize_until
from rcc.times.slots import SeriesClock
from rcc.wire.records import Alarm, Due, Geo, Place, Reminder
from rcc.writes.request import WriteRequest

_PRIORITIES = {"none": 0, "high": 1, "medium": 5, "low": 9}
_AT_DUE = Alarm(offset=0)


def edited(request: WriteRequest, old: Reminder) -> Reminder:
    ctx = request.ctx
    fields: dict[str, Any] = {}
    due = _new_due(request, old.due) if request.names(("due",)) else old.due
    if due and not due.day and request.zone:
        due = replace(due, zone=request.zone.name)
    if due != old.due:
        fields |= {"due": due, "start": _start_for(old, due)}
        if not request.names(("alarms",)):
            fields["alarms"] = _alarms_for(ctx, old, due)
    fields |= request.common_fields()
    if request.names(("priority",)) and request["priority"] != priority_name(old.priority):
        fields["priority"] = _PRIORITIES[request["priority"] or "none"]
    if request.names(("place_alarm",)):
        fields["place"] = request["place_alarm"] and _place(request["place_alarm"])
    rule = None if "recurrence" in request.cleared else old.rule
    if due is None and (rule or request["recurrence"]):
        raise RccError(
            "invalid_argument", "A repeating reminder needs a due. Give one, or clear recurrence too."
        )
    if due is None and request["alarms"] and any(alarm.at is None for alarm in fields["alarms"]):
        raise RccError(
            "invalid_argument", "Minutes before need a due. Give one, or give the alarm as a time."
        )
    if due and request["recurrence"]:
        rule = request.rule(SeriesClock.of_reminder(due, ctx.zone), start_name="due")
    elif due and rule and due != old.due:
        rule = normalize_until(rule, SeriesClock.of_reminder(due, ctx.zone))
    return replace(old, rule=rule, repeats=rule is not None, **fields)


def _new_due(request: WriteRequest, old: Due | None) -> Due | None:
    ctx, moment = request.ctx, request.moment("due")
    if moment is None:
        return None
    timed = old if old and not old.day else None
    zone = (timed and timed.zone) or ctx.zone.name
    if moment.at is not None:
        return timed if timed and timed.at == moment.at else Due(at=moment.at, zone=zone)
    if timed and request["keep_time"]:
        wall = datetime.combine(moment.day, (request.zone or ctx.zone).wall(timed.at).time())
        return Due(at=exact_instant(wall, request.zone or ctx.zone, name="due"), zone=zone)
    return Due(at=ctx.zone.midnight(moment.day), day=moment.day.isoformat())


def _start_for(old: Reminder, due: Due | None) -> Due | None:
    """Reminders mirrors the due time in the start, and refuses a start after it."""
    start = old.start
    is_own = start and (old.due is None or start.at < old.due.at)  # set in another app, and no mirror
    if start and is_own and (due is None or (start.at < due.at and bool(start.day) == bool(due.day))):
        return start
    if due is None:
        return None
    return due if not due.day or (start and start.day) else None


def _alarms_for(ctx: Context, old: Reminder, due: Due | None) -> tuple[Alarm, ...]:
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


def _place(given: dict[str, Any]) -> Place:
    geo = Geo(
        latitude=given["latitude"], longitude=given["longitude"], radius=given.get("radius_meters") or 0.0
    )
    return Place(title=given["title"], proximity=given.get("trigger", "arrive"), geo=geo)
