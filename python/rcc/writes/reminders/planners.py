"""Plans for creating, changing, completing and deleting reminders."""

from typing import Any

from msgspec.structs import replace

from rcc.errors import Notice, RccError
from rcc.replies.rows import is_overdue
from rcc.store.context import Context
from rcc.store.lookup import fetch_reminder
from rcc.targets import find_reminder
from rcc.wire.records import Reminder
from rcc.writes.change import Change
from rcc.writes.guards import current_version, duplicate, require_fresh, unchanged, warn_of_fixed_alarms
from rcc.writes.journal import Journal
from rcc.writes.plan import Plan, load_plan, load_result
from rcc.writes.reminders.changes import APP_ONLY_DATA, ReminderChange, next_occurrence, reminders_like
from rcc.writes.reminders.edits import edited
from rcc.writes.reminders.flags import flag_change
from rcc.writes.request import WriteRequest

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


def plan_create(request: WriteRequest) -> Plan:
    ctx = request.ctx
    reminder = edited(
        request, Reminder(id="", calendar_id=ctx.calendars.destination("reminder", request["list"]).id)
    )
    alike = reminders_like(ctx, reminder)
    change = ReminderChange(after=reminder, lookalikes=tuple(each.id for each in alike))
    if alike and not request["allow_duplicate"] and (whole := fetch_reminder(ctx, ctx.ids.of(alike[0]).id)):
        return duplicate(ctx, change, whole)
    _warn_if_past(ctx, reminder)
    return Plan.of(ctx, "create", change)


def plan_update(request: WriteRequest) -> Plan:
    ctx = request.ctx
    request.require_change((*FIELDS, "time_zone", "flagged"))
    reminder = _target(request)
    require_fresh(request, reminder)
    request.warn_of_kept(reminder, FIELDS)
    wanted = edited(request, reminder)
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
    if wanted.due and reminder.due and wanted.due.at != reminder.due.at:
        warn_of_fixed_alarms(request, reminder, wanted)
    plan = Plan.of(ctx, "update", *changes)
    if request["copy_and_delete"] and wanted.calendar_id != reminder.calendar_id:
        copy = ReminderChange(after=replace(wanted, id=""))
        plan.if_move_refused = Plan.of(ctx, "update", copy, *plan_removal(ctx, reminder).changes)
        notice = Notice(
            "copied",
            f"The store would not move it, so this is a copy with a new id, without any {APP_ONLY_DATA}.",
        )
        unflagged = Notice("flag_not_set", "The copy is not flagged. Flag it by its new id.")
        plan.if_move_refused.intent.warnings = (notice, unflagged) if request["flagged"] else (notice,)
    return plan


def plan_complete(request: WriteRequest) -> Plan:
    ctx, completed = request.ctx, request["completed"] is not False
    reminder = _target(request, completed=not completed)
    short_id = ctx.ids.of(reminder).id
    wanted = replace(reminder, completed=completed, completed_at=ctx.now if completed else None)
    change = ReminderChange(id=short_id, before=reminder, after=wanted, lenient=("completed_at",))
    if completed and (repeat := _repeat_of_last_completion(request, reminder, change)):
        return repeat
    if reminder.completed != completed or request["if_match"] is not None:
        require_fresh(request, reminder)
    if reminder.completed == completed:
        return unchanged(ctx, change, reminder)
    following = next_occurrence(ctx, reminder) if completed else None
    if following is None:
        return Plan.of(ctx, "complete", change)
    change.after, change.advances = following, True
    done = ReminderChange(after=replace(wanted, rule=None, repeats=False), by_store=True)
    done.lookalikes = (reminder.id,)  # a store that does not advance it leaves no copy
    return Plan.of(ctx, "advance", change, done)


def plan_delete(request: WriteRequest) -> Plan:
    ctx, reminder = request.ctx, _target(request, original=True)
    require_fresh(request, reminder)
    return Plan.of(ctx, "delete", ReminderChange(id=ctx.ids.of(reminder).id, before=reminder))


def plan_removal(ctx: Context, reminder: Reminder) -> Plan:
    """Of a reminder that was just fetched without its `original`, and has passed the caller's guards."""
    ctx.calendars.require_writable(reminder.calendar_id)
    short_id = ctx.ids.of(reminder).id
    whole = fetch_reminder(ctx, short_id, original=True) or reminder
    return Plan.of(
        ctx, "delete", ReminderChange(id=short_id, before=replace(reminder, original=whole.original))
    )


def _target(request: WriteRequest, *, completed: bool = False, original: bool = False) -> Reminder:
    reminder = find_reminder(request.ctx, request["id"], completed=completed, original=original)
    request.ctx.calendars.require_writable(reminder.calendar_id)
    return reminder


def _repeat_of_last_completion(
    request: WriteRequest, reminder: Reminder, change: ReminderChange
) -> Plan | None:
    """A retry must not complete the next occurrence too."""
    ctx = request.ctx
    last = Journal(ctx.database).latest_completion_of(change.id or "")
    if last is None or last.action != "advance" or last.undone_by or ctx.now - last.at > REPEAT_GUARD_SECONDS:
        return None
    if reminder.rule is None or request["if_match"] == current_version(ctx, reminder):
        return None
    done = plan.changes[0].before if (plan := load_plan(ctx, last)) else None
    if last.status == "done" and done and reminder.due and reminder.due.at <= done.due.at:
        return None  # it has been put back since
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


def _warn_if_past(ctx: Context, reminder: Reminder) -> None:
    if is_overdue(reminder, ctx.now - 60, ctx.zone):
        ctx.warn("in_the_past", f"It is due in the past; it is now {ctx.zone.iso(ctx.now)}. Check the date.")
