"""Writing reminders."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from rcc.arguments import Arguments, Name
from rcc.replies.rows import priority_name
from rcc.store.context import Context
from rcc.tools.declaration import Reply, tool
from rcc.tools.reminders import ReminderTarget
from rcc.tools.schema import Like
from rcc.tools.writing import OPTIONS, Alarms, BatchSize, Notes, Url, Write, write_many, write_one
from rcc.writes.plan import Plan
from rcc.writes.reminders import planners as reminders
from rcc.writes.reminders.flags import flag_created
from rcc.writes.request import WriteRequest


def _priority(given: object) -> object:
    """iCalendar's 0 to 9 mean what they say."""
    return (priority_name(int(str(given))) or "none") if str(given) in tuple("0123456789") else given


Priority = Annotated[Literal["high", "medium", "low", "none"], BeforeValidator(_priority)]
Clearable = Literal["due", "priority", "notes", "url", "location", "alarms", "place_alarm", "recurrence"]


class PlaceAlarm(Arguments):
    title: Name
    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)
    radius_meters: Annotated[float, Field(ge=0, le=1_000_000)] | None = None
    trigger: Literal["arrive", "leave"] = "arrive"


class ReminderFields(Arguments):
    title: Name | None = None
    list_: Name | None = Field(None, alias="list")
    due: Name | None = Field(None, description="A day, or a time, which rings then")
    time_zone: Name | None = None
    priority: Priority | None = None
    notes: Notes | None = None
    url: Url | None = None
    location: Name | None = None
    alarms: Alarms | None = Field(None, description="Minutes before due (-540 is 09:00 on a day), or times")
    place_alarm: PlaceAlarm | None = None
    recurrence: Name | None = Field(None, description="RRULE, e.g. FREQ=WEEKLY;BYDAY=MO")
    flagged: bool | None = None


class CreateReminder(Write, ReminderFields):
    title: Name
    clear: list[Literal["alarms"]] | None = Field(None, description="Makes a timed one silent")
    allow_duplicate: bool = False


class DeleteReminder(Write, ReminderTarget):
    if_match: Name | None = None


class UpdateReminder(DeleteReminder, ReminderFields):
    clear: list[Clearable] | None = None
    keep_time: bool = Field(False, description="Without it, a day as due drops the time")
    copy_and_delete: bool = False


class CompleteReminder(DeleteReminder):
    completed: bool = Field(True, description="false reopens it")


class CreateReminders(Write):
    items: Annotated[list[Annotated[Any, Like(CreateReminder, OPTIONS)]], BatchSize]


class UpdateReminders(Write):
    items: Annotated[list[Annotated[Any, Like(UpdateReminder, OPTIONS)]], BatchSize]


class CompleteReminders(Write):
    ids: Annotated[list[Name], BatchSize]
    completed: bool = True


class _Creates:
    """Notes which reminders a call itself creates, as against those it finds or replays."""

    def __init__(self) -> None:
        self._plans: list[Plan] = []

    def plan(self, request: WriteRequest) -> Plan:
        self._plans.append(reminders.plan_create(request))
        return self._plans[-1]

    def ids(self) -> set[str | None]:
        return {plan.changes[0].id for plan in self._plans if plan.intent.action == "create"}


@tool("adds")
def create_reminder(ctx: Context, args: CreateReminder) -> Reply:
    """Create a reminder, by default in the default list. An identical open one is returned, not doubled."""
    creates = _Creates()
    reply = write_one(ctx, "create_reminder", args, creates.plan)
    flag_created(ctx, [reply.data] if args.flagged else [], creates.ids())
    return reply


@tool("changes")
def update_reminder(ctx: Context, args: UpdateReminder) -> Reply:
    """Change, reschedule or move a reminder. Only the fields given change."""
    return write_one(ctx, "update_reminder", args, reminders.plan_update)


@tool("changes")
def complete_reminder(ctx: Context, args: CompleteReminder) -> Reply:
    """Mark a reminder done. A repeating one moves on to next."""
    return write_one(ctx, "complete_reminder", args, reminders.plan_complete)


@tool("changes")
def delete_reminder(ctx: Context, args: DeleteReminder) -> Reply:
    """Delete a reminder. Undo brings it back, but not its tags or subtasks."""
    return write_one(ctx, "delete_reminder", args, reminders.plan_delete)


@tool("adds")
def create_reminders(ctx: Context, args: CreateReminders) -> Reply:
    """Create up to 100 reminders, each as in create_reminder, with a result for each and one undo."""
    creates = _Creates()
    reply = write_many(ctx, "create_reminders", args, args.items, CreateReminder, creates.plan)
    saved = (
        (given, each["item"]) for given, each in zip(args.items, reply.data, strict=True) if "item" in each
    )
    flag_created(ctx, [row for given, row in saved if CreateReminder.parse(given).flagged], creates.ids())
    return reply


@tool("changes")
def update_reminders(ctx: Context, args: UpdateReminders) -> Reply:
    """Change up to 100 reminders, each as in update_reminder, with a result for each and one undo."""
    return write_many(ctx, "update_reminders", args, args.items, UpdateReminder, reminders.plan_update)


@tool("changes")
def complete_reminders(ctx: Context, args: CompleteReminders) -> Reply:
    """Mark up to 100 reminders done, by id or exact title, with a result for each and one undo."""
    items = [{"id": each, "completed": args.completed} for each in args.ids]
    return write_many(ctx, "complete_reminders", args, items, CompleteReminder, reminders.plan_complete)
