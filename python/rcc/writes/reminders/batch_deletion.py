"""Plans a batch of deletions in which parents and their subtasks may be named together, in any order."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from rcc.errors import RccError
from rcc.replies.rows import unsaved_row
from rcc.store.context import Context
from rcc.store.lookup import fetch_reminder
from rcc.targets import find_reminder
from rcc.wire.records import Reminder
from rcc.writes.arguments import DeleteReminderArgs
from rcc.writes.guards import require_fresh
from rcc.writes.no_ops import plan_nothing
from rcc.writes.plan import Plan
from rcc.writes.reminders.changes import ReminderChange
from rcc.writes.reminders.planners import plan_delete


class BatchDeletion:
    """A planner for `delete_reminders`. As a container, it holds the native ids that the batch names."""

    def __init__(self, ctx: Context, items: Sequence[object], delete_items: bool) -> None:
        self._ctx, self._items, self._delete_items = ctx, items, delete_items
        self._subtasks: dict[str, Reminder] = {}  # those that earlier items took, by the name given for each

    def __contains__(self, native_id: object) -> bool:
        return native_id in self._names

    def plan(self, ctx: Context, args: DeleteReminderArgs) -> Plan:
        taken = self._subtasks.get(args.id)
        if taken and fetch_reminder(ctx, short_id := ctx.ids.short_id(taken)) is None:
            row = unsaved_row(ctx, taken) | {"would_delete" if ctx.previewing else "deleted": True}
            change = ReminderChange(id=short_id, before=taken)
            return plan_nothing(ctx, change, row, "with_parent", "It goes with its parent, in this batch.")
        plan = plan_delete(
            ctx, args.model_copy(update={"delete_items": True}) if self._delete_items else args, self
        )
        for subtask in (change.before for change in plan.others):
            if subtask and (name := self._names.get(subtask.id)):
                self._subtasks[name] = subtask
        return plan

    @cached_property
    def _names(self) -> dict[object, str]:
        """The name that the batch gives each reminder, by native id. It is needed only for a parent."""
        names: dict[object, str] = {}
        for item in self._items:
            with suppress(RccError):  # that item fails in its own turn
                args = DeleteReminderArgs.parse(item)
                reminder = find_reminder(self._ctx, args.id)
                require_fresh(self._ctx, args, reminder)
                if not args.dry_run:
                    names[reminder.id] = args.id
        return names
