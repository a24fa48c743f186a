"""Writing events."""

from typing import Annotated, Any, Literal

from pydantic import Field

from rcc.arguments import Arguments, Name
from rcc.store.context import Context
from rcc.tools.declaration import Reply, tool
from rcc.tools.events import EventTarget
from rcc.tools.schema import Like
from rcc.tools.writing import OPTIONS, Alarms, BatchSize, Notes, Url, Write, write_many, write_one
from rcc.wire.records import Availability
from rcc.writes.events import planners as events


class EventFields(Arguments):
    title: Name | None = None
    start: Name | None = Field(None, description="A time, or a day for all-day")
    end: Name | None = Field(None, description="For all-day, the last day")
    calendar: Name | None = None
    time_zone: Name | None = Field(None, description="IANA name; start and end are read and stored in it")
    location: Name | None = None
    notes: Notes | None = None
    url: Url | None = None
    availability: Availability | None = Field(None, description="All-day blocks time only if busy")
    alarms: Alarms | None = Field(None, description="Minutes before, or times. All-day: -540 is 09:00")
    recurrence: Name | None = Field(None, description="RRULE, e.g. FREQ=WEEKLY;BYDAY=MO,WE;UNTIL=20270630")


class CreateEvent(Write, EventFields):
    title: Name
    start: Name = Field(description="A time, or a day for all-day")
    clear: list[Literal["alarms"]] | None = Field(None, description="Without the calendar's default alarms")
    allow_duplicate: bool = False


class DeleteEvent(Write, EventTarget):
    recurrence_scope: Literal["this_occurrence", "this_and_future", "all"] | None = None
    if_match: Name | None = None
    notify_guests: bool = False


class UpdateEvent(DeleteEvent, EventFields):
    clear: list[Literal["location", "notes", "url", "alarms", "recurrence"]] | None = None
    discard_exceptions: bool = False


class CreateEvents(Write):
    items: Annotated[list[Annotated[Any, Like(CreateEvent, OPTIONS)]], BatchSize]


class DeleteEvents(Write):
    items: Annotated[list[Annotated[Any, Like(DeleteEvent, OPTIONS)]], BatchSize]


@tool("adds")
def create_event(ctx: Context, args: CreateEvent) -> Reply:
    """Create an event, by default for an hour (or one day) in the default calendar.
    It cannot invite guests. An identical one is returned, not doubled."""
    return write_one(ctx, "create_event", args, events.plan_create)


@tool("changes")
def update_event(ctx: Context, args: UpdateEvent) -> Reply:
    """Change, reschedule or move an event. Only the fields given change; a new start alone keeps the
    length. A series needs recurrence_scope."""
    return write_one(ctx, "update_event", args, events.plan_update)


@tool("changes")
def delete_event(ctx: Context, args: DeleteEvent) -> Reply:
    """Delete an event. A series needs recurrence_scope."""
    return write_one(ctx, "delete_event", args, events.plan_delete)


@tool("adds")
def create_events(ctx: Context, args: CreateEvents) -> Reply:
    """Create up to 100 events, each as in create_event, with a result for each and one undo."""
    return write_many(ctx, "create_events", args, args.items, CreateEvent, events.plan_create)


@tool("changes")
def delete_events(ctx: Context, args: DeleteEvents) -> Reply:
    """Delete up to 100 events, each as in delete_event, with a result for each and one undo."""
    return write_many(ctx, "delete_events", args, args.items, DeleteEvent, events.plan_delete)
