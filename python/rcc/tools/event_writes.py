"""The tools that write events. Their arguments are in `writes.arguments`."""

from typing import Annotated, Any

from rcc.store.context import Context
from rcc.tools.declaration import Reply, tool
from rcc.tools.schema import Like
from rcc.tools.writing import OPTIONS, BatchSize, write_many, write_one
from rcc.writes.arguments import CreateEventArgs, DeleteEventArgs, UpdateEventArgs, WriteArgs
from rcc.writes.events import planners


class CreateEventsArgs(WriteArgs):
    items: Annotated[list[Annotated[Any, Like(CreateEventArgs, OPTIONS)]], BatchSize]


class DeleteEventsArgs(WriteArgs):
    items: Annotated[list[Annotated[Any, Like(DeleteEventArgs, OPTIONS)]], BatchSize]


@tool("adds")
def create_event(ctx: Context, args: CreateEventArgs) -> Reply:
    """Create an event, by default for an hour (or one day) in the default calendar.
    It cannot invite guests. An identical one is returned, not doubled."""
    return write_one(ctx, args, planners.plan_create)


@tool("changes")
def update_event(ctx: Context, args: UpdateEventArgs) -> Reply:
    """Change, reschedule or move an event. Only the fields given change; a new start alone keeps the
    length. A series needs recurrence_scope."""
    return write_one(ctx, args, planners.plan_update)


@tool("changes")
def delete_event(ctx: Context, args: DeleteEventArgs) -> Reply:
    """Delete an event. A series needs recurrence_scope."""
    return write_one(ctx, args, planners.plan_delete)


@tool("adds")
def create_events(ctx: Context, args: CreateEventsArgs) -> Reply:
    """Create up to 100 events, each as in create_event, with a result for each and one undo."""
    return write_many(ctx, args, args.items, CreateEventArgs, planners.plan_create)


@tool("changes")
def delete_events(ctx: Context, args: DeleteEventsArgs) -> Reply:
    """Delete up to 100 events, each as in delete_event, with a result for each and one undo."""
    return write_many(ctx, args, args.items, DeleteEventArgs, planners.plan_delete)
