"""Plans for creating, changing, completing and deleting reminders."""

from datetime import datetime
from itertools import islice
from typing import Any

from msgspec.structs import replace

from rcc.errors import Notice, RccError
from rcc.items.context import Context
from rcc.items.lookup import fetch_reminder, find_reminder
from rcc.items.rows import is_overdue, priority_name
from rcc.times.expansion import occurrences
from rcc.times.parse import exact_instant
from rcc.times.rules import anchored
from rcc.times.slots import Grid
from rcc.wire.records import Alarm, Due, Geo, Place, Reminder
from rcc.writes.change import Change
from rcc.writes.flag_changes import flag_change
from rcc.writes.guards import current_version, duplicate, require_fresh, unchanged
from rcc.writes.journal import Journal
from rcc.writes.plan import Plan, load_result
from rcc.writes.reminder_changes import UNSEEN, ReminderChange, reminders_like
from rcc.writes.request import Request

FIELDS = (
    "title",
    "list",
    "due",
    "priority",
    "notes",
    "url",
    "location",
    "alarms",
    "place_alarm",
    "recurrence",
)
REPEAT_GUARD_SECONDS = 600

_PRIORITIES = {"none": 0, "high": 1, "medium": 5, "low": 9}
_AT_DUE = Alarm(offset=0)


def plan_create(request: Request) -> Plan:
    ctx = request.ctx
    reminder = _edited(
        request, Reminder(id="", calendar_id=ctx.calendars.destination("reminder", request["list"]).id)
    )
    alike = reminders_like(ctx, reminder)
    change = ReminderChange(after=reminder, lookalikes=tuple(each.id for each in alike))
    if alike and not request["allow_duplicate"] and (whole := fetch_reminder(ctx, ctx.ids.of(alike[0]).id)):
        return duplicate(ctx, change, whole)
    _warn_if_past(ctx, reminder)
    return Plan.of(ctx, "create", change)


def plan_update(request: Request) -> Plan:
    ctx = request.ctx
    request.require_change((*FIELDS, "flagged"))
    reminder = _target(request)
    require_fresh(request, reminder)
    request.warn_of_kept(reminder, FIELDS)
    wanted = _edited(request, reminder)
    if request["list"]:
        wanted = replace(wanted, calendar_id=ctx.calendars.destination("reminder", request["list"]).id)
    change = ReminderChange(id=ctx.ids.of(reminder).id, before=reminder, after=wanted)
    changes: list[Change[Any]] = [change] if change.named(ctx) else []
    if request["flagged"] is not None:
        changes.append(flag_change(ctx, reminder, wanted, request["flagged"], saves=bool(changes)))
    if not any(each.named(ctx) for each in changes):
        plan = unchanged(ctx, change, reminder)
        if plan.result and request["flagged"]:
            plan.result.data["flagged"] = True
        return plan
    if wanted.due != reminder.due:
        _warn_if_past(ctx, wanted)
    plan = Plan.of(ctx, "update", *changes)
    if request["copy_and_delete"] and wanted.calendar_id != reminder.calendar_id:
        copy = ReminderChange(after=replace(wanted, id=""))
        plan.if_move_refused = Plan.of(ctx, "update", copy, *plan_removal(ctx, reminder).changes)
        notice = Notice(
            "copied", f"The store would not move it, so this is a copy with a new id, without any {UNSEEN}."
        )
        unflagged = Notice("flag_not_set", "The copy is not flagged. Flag it by its new id.")
        plan.if_move_refused.intent.warnings = (notice, unflagged) if request["flagged"] else (notice,)
    return plan


def plan_complete(request: Request) -> Plan:
    ctx, completed = request.ctx, request["completed"] is not False
    reminder = _target(request, completed=not completed)
    short = ctx.ids.of(reminder).id
    wanted = replace(reminder, completed=completed, completed_at=ctx.now if completed else None)
    change = ReminderChange(id=short, before=reminder, after=wanted, lenient=("completed_at",))
    if completed and (repeat := _repeat_of_last_completion(request, reminder, change)):
        return repeat
    if reminder.completed == completed and request["if_match"] is None:
        return unchanged(ctx, change, reminder)
    require_fresh(request, reminder)
    if reminder.completed == completed:
        return unchanged(ctx, change, reminder)
    following = _following(ctx, reminder) if completed else None
    if following is None:
        return Plan.of(ctx, "complete", change)
    change.after, change.advances = following, True
    done = ReminderChange(after=replace(wanted, rule=None, repeats=False), by_store=True)
    return Plan.of(ctx, "advance", change, done)


def plan_delete(request: Request) -> Plan:
    reminder = _target(request)
    require_fresh(request, reminder)
    return plan_removal(request.ctx, reminder)


def plan_removal(ctx: Context, reminder: Reminder) -> Plan:
    """Of a reminder that has just been fetched, and that the caller's own guards have passed."""
    ctx.calendars.require_writable(reminder.calendar_id)
    short = ctx.ids.of(reminder).id
    whole = fetch_reminder(ctx, short, original=True) or reminder
    return Plan.of(ctx, "delete", ReminderChange(id=short, before=replace(reminder, original=whole.original)))


def _target(request: Request, *, completed: bool = False) -> Reminder:
    reminder = find_reminder(request.ctx, request["id"], completed=completed)
    request.ctx.calendars.require_writable(reminder.calendar_id)
    return reminder


def _repeat_of_last_completion(request: Request, reminder: Reminder, change: ReminderChange) -> Plan | None:
    """A retry must not complete the next occurrence too."""
    ctx = request.ctx
    last = Journal(ctx.database).latest_entry_for(change.id or "")
    if last is None or last.action != "advance" or last.undone_by or ctx.now - last.at > REPEAT_GUARD_SECONDS:
        return None
    if request["if_match"] == current_version(ctx, reminder):
        return None
    advice = "To complete the next occurrence too, pass its version as if_match."
    if (result := load_result(last)) is None:
        raise RccError(
            "outcome_unknown", f"A completion was cut short a moment ago. Read the reminder. {advice}"
        )
    ctx.warn(
        "replayed", f"That occurrence was completed a moment ago, so nothing was written again. {advice}"
    )
    plan = Plan.of(ctx, "none", change)
    plan.result = replace(result, operation=last.operation)
    return plan


def _following(ctx: Context, reminder: Reminder) -> Reminder | None:
    """What a repeating reminder should advance to. The store has the last word."""
    if not (reminder.rule and reminder.due):
        return None
    grid = Grid.of_reminder(reminder.due, ctx.zone)
    wall = next(islice(occurrences(reminder.rule, grid), 1, None), None)
    if wall is None:
        return None
    due = replace(reminder.due, at=grid.zone.instant(wall), day=reminder.due.day and wall.date().isoformat())
    rule = replace(reminder.rule, count=reminder.rule.count and reminder.rule.count - 1)
    return replace(reminder, due=due, rule=rule)


def _edited(request: Request, old: Reminder) -> Reminder:
    ctx = request.ctx
    fields: dict[str, Any] = {}
    due = _new_due(request, old.due) if request.names(("due",)) else old.due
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
        rule = request.rule(Grid.of_reminder(due, ctx.zone), start_name="due")
    elif due and rule and due != old.due:
        rule = anchored(rule, Grid.of_reminder(due, ctx.zone))
    return replace(old, rule=rule, repeats=rule is not None, **fields)


def _new_due(request: Request, old: Due | None) -> Due | None:
    ctx, moment = request.ctx, request.moment("due")
    if moment is None:
        return None
    timed = old if old and not old.day else None
    zone = request.zone.name if request.zone else (timed and timed.zone) or ctx.zone.name
    if moment.at is not None:
        return timed if timed and timed.at == moment.at and not request.zone else Due(at=moment.at, zone=zone)
    if timed and request["keep_time"]:
        wall = datetime.combine(moment.day, (request.zone or ctx.zone).wall(timed.at).time())
        return Due(at=exact_instant(wall, request.zone or ctx.zone, name="due"), zone=zone)
    return Due(at=ctx.zone.midnight(moment.day), day=moment.day.isoformat())


def _start_for(old: Reminder, due: Due | None) -> Due | None:
    """Reminders mirrors the due time in the start, and refuses a start after it."""
    if due is None:
        return None
    start = old.start
    if start and old.due and start.at < min(old.due.at, due.at) and bool(start.day) == bool(due.day):
        return start  # an earlier start that the user set in another app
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


def _warn_if_past(ctx: Context, reminder: Reminder) -> None:
    if is_overdue(reminder, ctx.now - 60, ctx.zone):
        ctx.warn("in_the_past", f"It is due in the past; it is now {ctx.zone.iso(ctx.now)}. Check the date.")
