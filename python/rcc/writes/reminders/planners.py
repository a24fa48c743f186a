"""Plans the creation, update, completion and deletion of a reminder."""

from collections.abc import Container
from itertools import chain

from msgspec.structs import replace

from rcc.errors import RccError
from rcc.replies.rows import is_overdue
from rcc.store.context import Context
from rcc.store.lookup import fetch_reminder, is_previewed
from rcc.store.subtasks import fetch_subtasks
from rcc.targets import find_reminder
from rcc.times.advance import next_occurrence, repeats_from
from rcc.wire.records import Reminder
from rcc.writes.arguments import (
    ChangeReminderArgs,
    CompleteReminderArgs,
    CreateReminderArgs,
    DeleteReminderArgs,
    UpdateReminderArgs,
)
from rcc.writes.change import AnyChange
from rcc.writes.compare import differences
from rcc.writes.guards import (
    current_version,
    require_fresh,
    require_something_to_change,
    warn_of_kept_fields,
    warn_of_replaced_fields,
)
from rcc.writes.journal import Journal, JournalEntry
from rcc.writes.no_ops import plan_duplicate, plan_unchanged
from rcc.writes.notes import require_notes_read
from rcc.writes.plan import Plan, load_plan, load_result
from rcc.writes.reminders.changes import ReminderChange, is_alike, matching_reminders
from rcc.writes.reminders.edits import edited_reminder
from rcc.writes.reminders.flags import flag_change
from rcc.writes.reminders.losses import APP_ONLY_DATA, known_losses, listed
from rcc.writes.reminders.schedule import (
    as_single_reminder,
    move_occurrence,
    move_schedule,
    moved_occurrence_of,
)
from rcc.writes.reminders.subtasks import deletions, plan_move, require_no_other_subtasks

RETRY_SECONDS = 600  # completing a repeating reminder again within this time is taken for a retry


def plan_create(ctx: Context, args: CreateReminderArgs) -> Plan:
    empty = Reminder(id="", calendar_id=ctx.calendars.destination("reminder", args.list_).id)
    reminder = edited_reminder(ctx, args, empty)
    alike = matching_reminders(ctx, reminder)
    change = ReminderChange(after=reminder, preexisting_ids=tuple(each.id for each in alike))
    previewed = (
        each
        for each in ctx.previewed_creations
        if isinstance(each, Reminder) and each.calendar_id == reminder.calendar_id
    )
    current = filter(None, (fetch_reminder(ctx, ctx.ids.short_id(each)) for each in alike))
    existing = (
        each
        for each in chain(current, previewed)
        if is_alike(each, reminder) and each.completed == reminder.completed
    )
    if not args.allow_duplicate and (plan := plan_duplicate(ctx, args, change, existing)):
        return plan
    _warn_if_past(ctx, reminder)
    return Plan.of(ctx, "create", change)


def plan_update(ctx: Context, args: UpdateReminderArgs) -> Plan:
    require_something_to_change(args, "reminder", "flagged")
    keeps_rule = not args.sets("recurrence")
    moves_occurrence = bool(args.due or args.shift) and keeps_rule and args.recurrence_scope != "all"
    only_this = args.recurrence_scope == "this_occurrence"
    reminder = _writable_target(ctx, args, current_occurrence=moves_occurrence or only_this)
    require_fresh(ctx, args, reminder)
    warn_of_kept_fields(ctx, args, reminder)
    wanted = edited_reminder(ctx, args, reminder, keep_time=args.keep_time is not False)
    require_notes_read(ctx, reminder, args.notes and wanted.notes)
    warn_of_replaced_fields(ctx, args, reminder, wanted)
    if only_this and (rest := _rest_left_alone(ctx, args, reminder, wanted)):
        return _plan_single_occurrence(ctx, args, reminder, as_single_reminder(wanted), rest)
    if keeps_rule and wanted.rule and reminder.due and wanted.due != reminder.due:
        if moves_occurrence:
            unmoved = edited_reminder(
                ctx, args.model_copy(update=dict.fromkeys(("due", "shift", "time_zone"))), reminder
            )
            wanted, *later = move_occurrence(ctx, reminder, wanted, unmoved)
            if later:
                return _plan_single_occurrence(ctx, args, reminder, wanted, later[0])
        else:
            wanted = move_schedule(ctx, reminder, wanted)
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
    if wanted.calendar_id != reminder.calendar_id:
        return plan_move(ctx, args, change, changes[1:])
    return Plan.of(ctx, "update", *changes)


def _rest_left_alone(
    ctx: Context, args: UpdateReminderArgs, old: Reminder, wanted: Reminder
) -> Reminder | None:
    """Return the later occurrences as they are, if there are any and the update changes more than the due."""
    if old.rule and args.sets("recurrence"):
        raise RccError("unsupported", "One occurrence has no recurrence of its own. Use the scope all.")
    changed = set(differences(ctx, old, wanted)) - {"due", "start"}
    if old.completed or not changed - (set() if args.sets("alarms") else {"alarms"}) - {"rule"}:
        return None
    return next_occurrence(old, ctx.zone)


def _plan_single_occurrence(
    ctx: Context, args: UpdateReminderArgs, old: Reminder, single: Reminder, rest: Reminder
) -> Plan:
    """Plan to make a moved occurrence a reminder of its own, and move the repeating one on to `rest`."""
    if args.sets("list", "flagged"):
        message = (
            "Changing this occurrence makes it a reminder of its own. Set list or flagged in another call."
        )
        raise RccError("invalid_argument", message)
    short_id = ctx.ids.short_id(old)
    create = ReminderChange(after=replace(single, extras=None), moved_from=short_id)
    create.preexisting_ids = tuple(each.id for each in matching_reminders(ctx, single))
    _warn_if_past(ctx, single)
    if not ctx.store_can("restores_originals") and (losses := known_losses(old)):
        ctx.warn("not_copied", f"These stay with the repeating reminder alone: {', '.join(losses)}.")
    ctx.warn(
        "occurrence_moved",
        "This occurrence is now a reminder of its own, and the repeating one goes on as next. "
        'recurrence_scope: "all" would change every occurrence.',
    )
    return Plan.of(
        ctx, "update", create, ReminderChange(id=short_id, before=old, after=rest, shown_as_next=True)
    )


def plan_complete(ctx: Context, args: CompleteReminderArgs) -> Plan:
    """Plan to complete or reopen a reminder. A repeating one moves on, and leaves a completed copy."""
    completed = args.completed
    reminder = _writable_target(ctx, args, completed=not completed, current_occurrence=completed)
    wanted = replace(reminder, completed=completed, completed_at=ctx.now if completed else None)
    change = ReminderChange(
        id=ctx.ids.short_id(reminder), before=reminder, after=wanted, store_chosen_fields=("completed_at",)
    )
    if completed and (replay := _plan_replay_if_retried(ctx, args, reminder, change)):
        return replay
    if reminder.completed != completed or args.if_match is not None:
        require_fresh(ctx, args, reminder)
    is_named_again = reminder.repeats and is_previewed(ctx, ctx.ids.short_id(reminder), None)
    if reminder.completed == completed or is_named_again:
        return plan_unchanged(ctx, change, reminder)
    following = next_occurrence(reminder, ctx.zone) if completed else None
    if following is None:
        return Plan.of(ctx, "complete", change)
    change.after, change.advances = following, True
    copy = ReminderChange(after=replace(wanted, rule=None, repeats=False), is_side_effect=True)
    copy.preexisting_ids = (reminder.id,)  # a store that completes it in place leaves no copy
    return Plan.of(ctx, "advance", change, copy)


def plan_delete(ctx: Context, args: DeleteReminderArgs, also_named: Container[str] = ()) -> Plan:
    """Plan to delete a reminder and its subtasks. `also_named` are the native ids that its batch deletes."""
    reminder = _writable_target(ctx, args, original=True)
    require_fresh(ctx, args, reminder)
    subtasks = fetch_subtasks(ctx, reminder, original=True)
    if not args.delete_items:
        require_no_other_subtasks(ctx, reminder, [each for each in subtasks if each.id not in also_named])
    if subtasks:
        ctx.warn("with_subtasks", f"This includes its {listed(subtasks)}.")
    if ctx.previewing and not reminder.original:
        ctx.warn("undo_limits", f"Undo could not bring back any {APP_ONLY_DATA}, which EventKit cannot set.")
    return Plan.of(ctx, "delete", *deletions(ctx, reminder, subtasks))


def plan_removal(ctx: Context, reminder: Reminder) -> Plan:
    """Plan to delete a reminder that the caller has just fetched, without its `original`, and has checked."""
    ctx.calendars.require_writable(reminder.calendar_id)
    return Plan.of(ctx, "delete", *deletions(ctx, reminder, []))


def _writable_target(
    ctx: Context,
    args: ChangeReminderArgs,
    *,
    completed: bool = False,
    original: bool = False,
    current_occurrence: bool = False,
) -> Reminder:
    """Return the reminder that the arguments name, if its list is writable.

    With `current_occurrence`, a repeating reminder stands for the open occurrence that was moved out of it,
    unless the caller means the repeating one itself: it gives `if_match`, or names both in one batch.
    """

    def redirect(reminder: Reminder) -> Reminder | None:
        moved = current_occurrence and args.if_match is None and moved_occurrence_of(ctx, reminder)
        if not moved or ctx.ids.short_id(moved) in ctx.ids_in_batch:
            return None
        is_retry = isinstance(args, CompleteReminderArgs) and (
            _recent_completion(ctx, moved) or is_previewed(ctx, ctx.ids.short_id(moved), None)
        )
        return moved if is_retry or not moved.completed else None

    reminder = find_reminder(ctx, args.id, completed=completed, original=original, redirect=redirect)
    ctx.calendars.require_writable(reminder.calendar_id)
    return reminder


def _recent_completion(ctx: Context, reminder: Reminder) -> JournalEntry | None:
    last = Journal(ctx.database).latest_completion_of(ctx.ids.short_id(reminder))
    return last if last and not last.undone_by and ctx.now - last.at <= RETRY_SECONDS else None


def _plan_replay_if_retried(
    ctx: Context, args: CompleteReminderArgs, reminder: Reminder, change: ReminderChange
) -> Plan | None:
    """Return a plan that repeats the last reply, if this repeating reminder was completed a moment ago.

    Otherwise a retry would complete its next occurrence too.
    """
    last = _recent_completion(ctx, reminder)
    if last is None or last.action != "advance":
        return None
    if reminder.rule is None or args.if_match == current_version(ctx, reminder):
        return None
    done = plan.changes[0].before if (plan := load_plan(ctx, last, ReminderChange)) else None
    was, now = done and repeats_from(done), repeats_from(reminder)
    if last.status == "done" and was and now and now.at <= was.at:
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
