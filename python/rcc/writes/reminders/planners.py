"""Plans the creation, update, completion and deletion of a reminder."""

from msgspec.structs import replace

from rcc.errors import Notice, RccError
from rcc.replies.rows import is_overdue
from rcc.store.context import Context
from rcc.store.lookup import fetch_reminder
from rcc.targets import find_reminder
from rcc.times.advance import next_occurrence
from rcc.wire.records import Reminder
from rcc.writes.arguments import (
    CompleteReminderArgs,
    CreateReminderArgs,
    DeleteReminderArgs,
    UpdateReminderArgs,
)
from rcc.writes.change import AnyChange
from rcc.writes.guards import (
    current_version,
    plan_duplicate,
    plan_unchanged,
    require_fresh,
    require_something_to_change,
    warn_of_fixed_alarms,
    warn_of_kept_fields,
)
from rcc.writes.journal import Journal
from rcc.writes.plan import Plan, load_plan, load_result
from rcc.writes.reminders.changes import APP_ONLY_DATA, ReminderChange, matching_reminders
from rcc.writes.reminders.edits import edited_reminder
from rcc.writes.reminders.flags import flag_change

RETRY_SECONDS = 600  # completing a repeating reminder again within this time is taken for a retry


def plan_create(ctx: Context, args: CreateReminderArgs) -> Plan:
    empty = Reminder(id="", calendar_id=ctx.calendars.destination("reminder", args.list_).id)
    reminder = edited_reminder(ctx, args, empty)
    alike = matching_reminders(ctx, reminder)
    change = ReminderChange(after=reminder, preexisting_ids=tuple(each.id for each in alike))
    if alike and not args.allow_duplicate and (existing := fetch_reminder(ctx, ctx.ids.short_id(alike[0]))):
        return plan_duplicate(ctx, change, existing)
    _warn_if_past(ctx, reminder)
    return Plan.of(ctx, "create", change)


def plan_update(ctx: Context, args: UpdateReminderArgs) -> Plan:
    require_something_to_change(args, "reminder", "flagged")
    reminder = _writable_target(ctx, args)
    require_fresh(ctx, args, reminder)
    warn_of_kept_fields(ctx, args, reminder)
    wanted = edited_reminder(ctx, args, reminder, keep_time=args.keep_time)
    if args.list_:
        wanted = replace(wanted, calendar_id=ctx.calendars.destination("reminder", args.list_).id)
    change = ReminderChange(id=ctx.ids.short_id(reminder), before=reminder, after=wanted)
    changes: list[AnyChange] = [change] if change.changed_fields(ctx) else []
    if args.flagged is not None:
        changes.append(flag_change(ctx, reminder, wanted, args.flagged, follows_save=bool(changes)))
    if not any(each.changed_fields(ctx) for each in changes):
        plan = plan_unchanged(ctx, change, reminder)
        if plan.result and args.flagged:
            plan.result.data["flagged"] = True
        return plan
    if wanted.due != reminder.due:
        _warn_if_past(ctx, wanted)
    if wanted.due and reminder.due and wanted.due.at != reminder.due.at:
        warn_of_fixed_alarms(ctx, args, reminder, wanted)
    plan = Plan.of(ctx, "update", *changes)
    if args.copy_and_delete and wanted.calendar_id != reminder.calendar_id:
        plan.if_move_refused = _plan_copy_and_delete(ctx, reminder, wanted, flagged=bool(args.flagged))
    return plan


def _plan_copy_and_delete(ctx: Context, reminder: Reminder, wanted: Reminder, *, flagged: bool) -> Plan:
    copy = ReminderChange(after=replace(wanted, id=""))
    plan = Plan.of(ctx, "update", copy, *plan_removal(ctx, reminder).changes)
    message = f"The store would not move it, so this is a copy with a new id, without any {APP_ONLY_DATA}."
    plan.intent.warnings = (Notice("copied", message),)
    if flagged:
        plan.intent.warnings += (Notice("flag_not_set", "The copy is not flagged. Flag it by its new id."),)
    return plan


def plan_complete(ctx: Context, args: CompleteReminderArgs) -> Plan:
    """Plan to complete or reopen a reminder. A repeating one moves on, and leaves a completed copy."""
    completed = args.completed
    reminder = _writable_target(ctx, args, completed=not completed)
    wanted = replace(reminder, completed=completed, completed_at=ctx.now if completed else None)
    change = ReminderChange(
        id=ctx.ids.short_id(reminder), before=reminder, after=wanted, store_chosen_fields=("completed_at",)
    )
    if completed and (replay := _plan_replay_if_retried(ctx, args, reminder, change)):
        return replay
    if reminder.completed != completed or args.if_match is not None:
        require_fresh(ctx, args, reminder)
    if reminder.completed == completed:
        return plan_unchanged(ctx, change, reminder)
    following = next_occurrence(reminder, ctx.zone) if completed else None
    if following is None:
        return Plan.of(ctx, "complete", change)
    change.after, change.advances = following, True
    copy = ReminderChange(after=replace(wanted, rule=None, repeats=False), is_side_effect=True)
    copy.preexisting_ids = (reminder.id,)  # a store that completes it in place leaves no copy
    return Plan.of(ctx, "advance", change, copy)


def plan_delete(ctx: Context, args: DeleteReminderArgs) -> Plan:
    reminder = _writable_target(ctx, args, original=True)
    require_fresh(ctx, args, reminder)
    return Plan.of(ctx, "delete", ReminderChange(id=ctx.ids.short_id(reminder), before=reminder))


def plan_removal(ctx: Context, reminder: Reminder) -> Plan:
    """Plan to delete a reminder that the caller has just fetched, without its `original`, and has checked."""
    ctx.calendars.require_writable(reminder.calendar_id)
    short_id = ctx.ids.short_id(reminder)
    original = (fetch_reminder(ctx, short_id, original=True) or reminder).original
    return Plan.of(ctx, "delete", ReminderChange(id=short_id, before=replace(reminder, original=original)))


def _writable_target(
    ctx: Context, args: DeleteReminderArgs, *, completed: bool = False, original: bool = False
) -> Reminder:
    reminder = find_reminder(ctx, args.id, completed=completed, original=original)
    ctx.calendars.require_writable(reminder.calendar_id)
    return reminder


def _plan_replay_if_retried(
    ctx: Context, args: CompleteReminderArgs, reminder: Reminder, change: ReminderChange
) -> Plan | None:
    """Return a plan that repeats the last reply, if this repeating reminder was completed a moment ago.

    Otherwise a retry would complete its next occurrence too.
    """
    last = Journal(ctx.database).latest_completion_of(change.id or "")
    if last is None or last.action != "advance" or last.undone_by or ctx.now - last.at > RETRY_SECONDS:
        return None
    if reminder.rule is None or args.if_match == current_version(ctx, reminder):
        return None
    done = plan.changes[0].before if (plan := load_plan(ctx, last, ReminderChange)) else None
    if last.status == "done" and done and reminder.due and reminder.due.at <= done.due.at:
        return None  # its due has been moved back since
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
