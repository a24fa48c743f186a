"""The tools that write events. Their arguments are in `writes.arguments`."""

from typing import Annotated, Any

from pydantic import Field

from rcc.store.context import Context
from rcc.tools.declaration import Reply, tool
from rcc.tools.schema import Like
from rcc.tools.writing import OPTIONS, BatchArgs, BatchSize, ByIds, write_many, write_one
from rcc.writes.arguments import CreateEventArgs, DeleteEventArgs, RecurrenceScope, UpdateEventArgs
from rcc.writes.events import planners
from rcc.writes.events.rehearsal import Rehearsal


class CreateEventsArgs(BatchArgs):
    items: Annotated[list[Annotated[Any, Like(CreateEventArgs, OPTIONS)]], BatchSize]


class DeleteEventsArgs(ByIds):
    items: Annotated[list[Annotated[Any, Like(DeleteEventArgs, OPTIONS)]], BatchSize] | None = None
    recurrence_scope: RecurrenceScope | None = None
    notify_guests: bool = Field(False, description="Guests are told. Ask the user first")

    def shared(self) -> dict[str, object]:
        return {"recurrence_scope": self.recurrence_scope, "notify_guests": self.notify_guests or None}


class UpdateEventsArgs(DeleteEventsArgs):
    items: Annotated[list[Annotated[Any, Like()]], BatchSize] | None = Field(
        None, description="Each has update_event's arguments"
    )
    set: dict[str, Any] | None = Field(
        None, description='For ids: update_event\'s fields, e.g. {"shift": "+1d"}'
    )


@tool("adds")
def create_event(ctx: Context, args: CreateEventArgs) -> Reply:
    """Create an event, by default for an hour (or one day) in the default calendar.
    It cannot invite guests. An identical one is returned, not doubled."""
    return write_one(ctx, args, planners.plan_create)


@tool("changes", reaches_others=True, like="create_event")
def update_event(ctx: Context, args: UpdateEventArgs) -> Reply:
    """Change, reschedule or move an event. Only the fields given change; a new start alone keeps the
    length. A series needs recurrence_scope."""
    return write_one(ctx, args, planners.plan_update)


@tool("changes", reaches_others=True)
def delete_event(ctx: Context, args: DeleteEventArgs) -> Reply:
    """Delete an event. A series needs recurrence_scope."""
    return write_one(ctx, args, planners.plan_delete)


@tool("adds")
def create_events(ctx: Context, args: CreateEventsArgs) -> Reply:
    """Create up to 100 events, each as in create_event, with one undo."""
    return write_many(ctx, args, args.items, CreateEventArgs, planners.plan_create)


@tool("changes", reaches_others=True)
def update_events(ctx: Context, args: UpdateEventsArgs) -> Reply:
    """Change up to 100 events, with one undo."""
    shared = (args.set or {}) | {name: value for name, value in args.shared().items() if value}
    items = args.batch_items(args.items, shared)
    return write_many(ctx, args, items, UpdateEventArgs, planners.plan_update, Rehearsal(ctx, items))


@tool("changes", reaches_others=True)
def delete_events(ctx: Context, args: DeleteEventsArgs) -> Reply:
    """Delete up to 100 events, each as in delete_event, with one undo."""
    return write_many(
        ctx, args, args.batch_items(args.items, args.shared()), DeleteEventArgs, planners.plan_delete
    )
