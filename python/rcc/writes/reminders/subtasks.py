"""Plans the deletion and the move of a reminder together with its subtasks."""

from collections.abc import Sequence

from msgspec.structs import replace

from rcc.errors import Notice, RccError, quoted
from rcc.replies.extras import WHY_UNKNOWN
from rcc.store.context import Context
from rcc.store.lookup import fetch_reminder
from rcc.store.subtasks import fetch_subtasks, may_hide_subtasks
from rcc.wire.records import Reminder
from rcc.writes.arguments import UpdateReminderArgs
from rcc.writes.change import AnyChange
from rcc.writes.plan import Plan
from rcc.writes.reminders.changes import ReminderChange
from rcc.writes.reminders.losses import known_losses, listed


def require_no_other_subtasks(ctx: Context, reminder: Reminder, unnamed: Sequence[Reminder]) -> None:
    """Refuse a deletion that takes subtasks which the caller did not name, or that may do so."""
    title = quoted(reminder.title, 60)
    if unnamed:
        raise RccError(
            "invalid_argument",
            f"{title} has {listed(unnamed)}, which would go with it. If the user wants that, repeat with "
            f"delete_items: true. Undo brings them back{'' if reminder.original else ', but not nested'}.",
        )
    if may_hide_subtasks(ctx, reminder):
        raise RccError(
            "invalid_argument",
            f"Whether {title} has subtasks is unknown: {WHY_UNKNOWN}. Any that it has could go with it, and "
            "undo could not bring them back. If the user agrees, repeat with delete_items: true.",
        )


def deletions(ctx: Context, reminder: Reminder, subtasks: Sequence[Reminder]) -> list[AnyChange]:
    """Return the changes that delete a reminder and its subtasks, which have been read in full.

    Subtasks go first. A store may delete them with their parent, which a crash would hide from the journal.
    """

    def deletion(item: Reminder) -> ReminderChange:
        short_id = ctx.ids.short_id(item)
        if not item.original and ctx.store_can("restores_originals"):
            item = replace(item, original=(fetch_reminder(ctx, short_id, original=True) or item).original)
        return ReminderChange(id=short_id, before=item, is_main=bool(subtasks) and item.id == reminder.id)

    return [deletion(each) for each in (*reversed(subtasks), reminder)]


def plan_move(ctx: Context, args: UpdateReminderArgs, move: ReminderChange, later: list[AnyChange]) -> Plan:
    """Plan a move to another list. Subtasks follow their parent, and one that moves alone leaves it."""
    reminder, wanted = move.before, move.after
    assert reminder and wanted
    subtasks = fetch_subtasks(ctx, reminder)
    moved = [replace(each, calendar_id=wanted.calendar_id) for each in subtasks]
    losses = _copy_losses(ctx, reminder, subtasks)
    is_unknown = reminder.extras is None or reminder.extras.unknown or may_hide_subtasks(ctx, reminder)
    may_lose = subtasks or known_losses(reminder) or is_unknown
    if may_lose and not args.copy_and_delete and _moves_by_copying(ctx, reminder, wanted):
        raise RccError(
            "unsupported",
            f"That list is in another account, so {quoted(reminder.title, 60)} gets there as a copy. "
            f"{losses} If the user agrees, repeat with copy_and_delete: true.",
        )
    if wanted.extras and wanted.extras.parent:
        ctx.warn(
            "unnested", f"In that list it is no longer a subtask of {quoted(wanted.extras.parent.title, 60)}."
        )
        move.after = replace(wanted, extras=replace(wanted.extras, parent=None))
    if subtasks:
        ctx.warn("with_subtasks", f"This includes its {listed(subtasks)}.")
    along = (
        ReminderChange(id=ctx.ids.short_id(old), before=old, after=new)
        for old, new in zip(subtasks, moved, strict=True)
    )
    plan = Plan.of(ctx, "update", move, *along, *later)
    plan.copy_losses = losses
    if args.copy_and_delete:
        copies = [ReminderChange(after=replace(each, id="", extras=None)) for each in (wanted, *moved)]
        copies[0].is_main = bool(subtasks)
        plan.if_move_refused = Plan.of(ctx, "update", *copies, *deletions(ctx, reminder, subtasks))
        warnings = [Notice("copied", f"The store would not move it, so this is a copy. {losses}")]
        if args.flagged:
            warnings.append(Notice("flag_not_set", "The copy is not flagged. Flag it by its new id."))
        plan.if_move_refused.intent.warnings = tuple(warnings)
    return plan


def _moves_by_copying(ctx: Context, reminder: Reminder, wanted: Reminder) -> bool:
    lists = (ctx.calendars.get(each.calendar_id) for each in (reminder, wanted))
    return len({each.source_id for each in lists if each}) > 1 and not ctx.store_can("exposes_all_data")


def _copy_losses(ctx: Context, reminder: Reminder, subtasks: Sequence[Reminder]) -> str:
    """Return sentences that say what is lost if the reminder is copied and the original deleted."""
    text = "A copy has a new id, and no tags, flag, links or attachments."
    if own := known_losses(reminder):
        text += f" This one loses its {', '.join(own)}."
    if subtasks:
        text += (
            f" Its {listed(subtasks)} are copied too, no longer nested, and without any tags, flags or links."
        )
    if may_hide_subtasks(ctx, reminder):
        text += " Whether it has subtasks is unknown. Any that it has could be lost, beyond undo."
    return text
