"""The tools that write calendars and lists. Their arguments are in `writes.arguments`."""

from functools import partial

from rcc.store.context import Context
from rcc.tools.declaration import Reply, tool
from rcc.tools.writing import write_one
from rcc.writes.arguments import (
    CreateCalendarArgs,
    DeleteCalendarArgs,
    DeleteListArgs,
    UpdateCalendarArgs,
    UpdateListArgs,
)
from rcc.writes.calendars import planners


@tool("adds")
def create_calendar(ctx: Context, args: CreateCalendarArgs) -> Reply:
    """Create an event calendar."""
    return write_one(ctx, args, partial(planners.plan_create, kind="event"))


@tool("changes")
def update_calendar(ctx: Context, args: UpdateCalendarArgs) -> Reply:
    """Rename or recolour a calendar."""
    return write_one(ctx, args, planners.plan_update)


@tool("changes")
def delete_calendar(ctx: Context, args: DeleteCalendarArgs) -> Reply:
    """Delete a calendar, unless undo could not bring back its events."""
    return write_one(ctx, args, planners.plan_delete)


@tool("adds")
def create_reminder_list(ctx: Context, args: CreateCalendarArgs) -> Reply:
    """Create a reminder list."""
    return write_one(ctx, args, partial(planners.plan_create, kind="reminder"))


@tool("changes")
def update_reminder_list(ctx: Context, args: UpdateListArgs) -> Reply:
    """Rename or recolour a reminder list."""
    return write_one(ctx, args, planners.plan_update)


@tool("changes")
def delete_reminder_list(ctx: Context, args: DeleteListArgs) -> Reply:
    """Delete a reminder list. Undo brings back its reminders, but not their tags or nesting."""
    return write_one(ctx, args, planners.plan_delete)
