"""The tools that write reminders. Their arguments are in `writes.arguments`."""

from typing import Annotated, Any, Literal

from pydantic import Field

from rcc.arguments import Name
from rcc.store.context import Context
from rcc.tools.declaration import Reply, tool
from rcc.tools.schema import Like
from rcc.tools.writing import OPTIONS, BatchArgs, BatchSize, ByIds, write_many, write_one
from rcc.writes.arguments import (
    CompleteReminderArgs,
    CreateReminderArgs,
    DeleteReminderArgs,
    UpdateReminderArgs,
)
from rcc.writes.plan import Plan
from rcc.writes.reminders import planners
from rcc.writes.reminders.batch_deletion import BatchDeletion
from rcc.writes.reminders.flags import flag_created


class CreateRemindersArgs(BatchArgs):
    items: Annotated[list[Annotated[Any, Like(CreateReminderArgs, OPTIONS)]], BatchSize]


class UpdateRemindersArgs(ByIds):
    items: Annotated[list[Annotated[Any, Like()]], BatchSize] | None = None
    set: dict[str, Any] | None = Field(
        None, description='For ids: update_reminder\'s fields, e.g. {"due": "fri"}'
    )
    recurrence_scope: Literal["this_occurrence", "all"] | None = None


class DeleteRemindersArgs(ByIds):
    items: Annotated[list[Annotated[Any, Like(DeleteReminderArgs, OPTIONS)]], BatchSize] | None = None
    delete_items: bool = False


class CompleteRemindersArgs(BatchArgs):
    ids: Annotated[list[Name], BatchSize]
    completed: bool = True


class _CreationTracker:
    """A planner that tracks which reminders the call creates, rather than finds or replays."""

    def __init__(self) -> None:
        self._plans: list[Plan] = []

    def plan(self, ctx: Context, args: CreateReminderArgs) -> Plan:
        self._plans.append(planners.plan_create(ctx, args))
        return self._plans[-1]

    def ids(self) -> set[str | None]:
        return {plan.changes[0].id for plan in self._plans if plan.intent.action == "create"}


@tool("adds")
def create_reminder(ctx: Context, args: CreateReminderArgs) -> Reply:
    """Create a reminder, by default in the default list. An identical open one is returned, not doubled."""
    creates = _CreationTracker()
    reply = write_one(ctx, args, creates.plan)
    flag_created(ctx, [reply.data] if args.flagged else [], creates.ids())
    return reply


@tool("changes", like="create_reminder")
def update_reminder(ctx: Context, args: UpdateReminderArgs) -> Reply:
    """Change, reschedule or move a reminder. Only the fields given change."""
    return write_one(ctx, args, planners.plan_update)


@tool("changes")
def complete_reminder(ctx: Context, args: CompleteReminderArgs) -> Reply:
    """Mark a reminder done. A repeating one moves on to next."""
    return write_one(ctx, args, planners.plan_complete)


@tool("changes")
def delete_reminder(ctx: Context, args: DeleteReminderArgs) -> Reply:
    """Delete a reminder. Undo brings it back, but not its tags or nesting."""
    return write_one(ctx, args, planners.plan_delete)


@tool("adds")
def create_reminders(ctx: Context, args: CreateRemindersArgs) -> Reply:
    """Create up to 100 reminders, each as in create_reminder, with one undo."""
    creates = _CreationTracker()
    reply = write_many(ctx, args, args.items, CreateReminderArgs, creates.plan)
    saved = (
        (given, each["item"]) for given, each in zip(args.items, reply.data, strict=True) if "item" in each
    )
    flag_created(ctx, [row for given, row in saved if CreateReminderArgs.parse(given).flagged], creates.ids())
    return reply


@tool("changes")
def update_reminders(ctx: Context, args: UpdateRemindersArgs) -> Reply:
    """Change up to 100 reminders, each as in update_reminder, with one undo."""
    scope = {"recurrence_scope": args.recurrence_scope} if args.recurrence_scope else {}
    items = args.batch_items(args.items, (args.set or {}) | scope)
    return write_many(ctx, args, items, UpdateReminderArgs, planners.plan_update)


@tool("changes")
def complete_reminders(ctx: Context, args: CompleteRemindersArgs) -> Reply:
    """Mark up to 100 reminders done, by id or title, with one undo. Part of a title gives candidates."""
    items = [{"id": each, "completed": args.completed} for each in args.ids]
    return write_many(ctx, args, items, CompleteReminderArgs, planners.plan_complete)


@tool("changes")
def delete_reminders(ctx: Context, args: DeleteRemindersArgs) -> Reply:
    """Delete up to 100 reminders, with one undo."""
    items = args.batch_items(args.items, {})
    return write_many(ctx, args, items, DeleteReminderArgs, BatchDeletion(ctx, items, args.delete_items).plan)
