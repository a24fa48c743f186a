"""Writing calendars and lists."""

from functools import partial

from pydantic import Field

from rcc.arguments import Arguments, Name
from rcc.store.context import Context
from rcc.tools.declaration import Reply, tool
from rcc.tools.writing import Write, write_one
from rcc.writes.calendars import planners as calendars


class Appearance(Arguments):
    title: Name | None = None
    color: Name | None = Field(None, description="#RRGGBB or a name")


class CreateCalendar(Write, Appearance):
    title: Name
    source: Name | None = Field(None, description="The account")


class ListTarget(Arguments):
    list_: Name = Field(alias="list")


class UpdateList(Write, Appearance, ListTarget):
    pass


class DeleteList(Write, ListTarget):
    delete_items: bool = Field(False, description="Needed unless it is empty")


@tool("adds")
def create_calendar(ctx: Context, args: CreateCalendar) -> Reply:
    """Create an event calendar."""
    return write_one(ctx, "create_calendar", args, partial(calendars.plan_create, kind="event"))


@tool("adds")
def create_reminder_list(ctx: Context, args: CreateCalendar) -> Reply:
    """Create a reminder list."""
    return write_one(ctx, "create_reminder_list", args, partial(calendars.plan_create, kind="reminder"))


@tool("changes")
def update_reminder_list(ctx: Context, args: UpdateList) -> Reply:
    """Rename or recolour a reminder list."""
    return write_one(ctx, "update_reminder_list", args, calendars.plan_update)


@tool("changes")
def delete_reminder_list(ctx: Context, args: DeleteList) -> Reply:
    """Delete a reminder list. Undo brings back its reminders, but not their tags or subtasks."""
    return write_one(ctx, "delete_reminder_list", args, calendars.plan_delete)
