"""Finds what is nested under a reminder. A call reads each list's subtasks once."""

from rcc.store.context import Context
from rcc.store.lookup import fetch_reminder
from rcc.wire.calls import ScanReminders
from rcc.wire.records import Reminder


def scanned_subtasks(ctx: Context, reminder: Reminder) -> list[Reminder]:
    """Return the subtasks at any depth, each after its parent, as they were when the call first looked."""
    by_parent, _ = _read_list(ctx, reminder.calendar_id)
    found, seen = [reminder], {reminder.id}
    for each in found:
        fresh = [child for child in by_parent.get(each.id, ()) if child.id not in seen]
        seen.update(child.id for child in fresh)
        found += fresh
    return found[1:]


def fetch_subtasks(ctx: Context, reminder: Reminder, *, original: bool = False) -> list[Reminder]:
    """Return those of `scanned_subtasks` that are still nested under it, each read afresh and in full."""
    found = {reminder.id: reminder}
    for each in scanned_subtasks(ctx, reminder):
        child = fetch_reminder(ctx, ctx.ids.short_id(each), original=original)
        if child and child.parent and child.parent.id in found:
            found[child.id] = child
    return list(found.values())[1:]


def may_hide_subtasks(ctx: Context, reminder: Reminder) -> bool:
    """Return whether another reminder in its list has an unknown parent, and so may be its subtask."""
    _, undecided = _read_list(ctx, reminder.calendar_id)
    return undecided > bool(reminder.extras and "parent" in reminder.extras.unknown)


def _read_list(ctx: Context, list_id: str) -> tuple[dict[str, list[Reminder]], int]:
    if list_id not in ctx.subtasks:
        with ctx.own_warnings():  # they are about other items
            page = ctx.call_helper(
                ScanReminders(calendar_ids=(list_id,), only_subtasks=True, parts=("extras",))
            )
        by_parent: dict[str, list[Reminder]] = {}
        for each in page.items:
            if each.parent:
                by_parent.setdefault(each.parent.id, []).append(each)
        ctx.subtasks[list_id] = by_parent, page.undecided
    return ctx.subtasks[list_id]
