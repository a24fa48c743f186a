"""The arguments of the write tools, which planners read as they are.

A field's `description` is text that the model reads. Renaming an attribute would change the digest under
which a call's idempotency key is stored.
"""

from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from rcc.arguments import Arguments, Name
from rcc.errors import RccError
from rcc.replies.rows import priority_name
from rcc.targets import EventTarget, ReminderTarget
from rcc.wire.records import Availability

MAX_NOTES_BYTES = 1 << 20

_IF_FREE = "Write only if nothing is in the way"
# Pairs of arguments that set the same thing.
_EXCLUSIVE = (("shift", "start"), ("shift", "end"), ("shift", "due"), ("duration_minutes", "end"))
_WHEN = "Local: Thu 2027-03-18T10:00 (the weekday is checked), fri 3pm, in 20 minutes"
_CLEAR = "Fields to empty; null does not"
_VERSION = "A row's version"


def _priority_by_name(given: object) -> object:
    """Accept iCalendar's priorities, 0 to 9, as well as names."""
    return (priority_name(int(str(given))) or "none") if str(given) in tuple("0123456789") else given


Notes = Annotated[str, Field(max_length=MAX_NOTES_BYTES)]
Url = Annotated[str, Field(max_length=8000)]
Alarms = Annotated[list[float | Name], Field(max_length=20)]
Priority = Annotated[Literal["high", "medium", "low", "none"], BeforeValidator(_priority_by_name)]
RecurrenceScope = Literal["this_occurrence", "this_and_future", "all"]


class WriteArgs(Arguments):
    dry_run: bool = False
    idempotency_key: Name | None = None

    @cached_property
    def sent(self) -> dict[str, object]:
        """The arguments that the caller sent, by the caller's names. An empty placeholder is None."""
        fields = type(self).model_fields
        return {fields[name].alias or name: getattr(self, name) for name in self.model_fields_set}

    def clears(self, argument: str) -> bool:
        return argument in (getattr(self, "clear", None) or ())

    def sets(self, *arguments: str) -> bool:
        """Return whether the call gives a value for, or clears, any of these arguments."""
        return any(self.sent.get(each) is not None or self.clears(each) for each in arguments)

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if both := [name for name, value in self.sent.items() if value is not None and self.clears(name)]:
            raise RccError(
                "invalid_argument", f"{min(both)} is both given and in clear. Do one or the other."
            )
        for one, other in _EXCLUSIVE:
            if self.sets(one) and self.sets(other):
                raise RccError("invalid_argument", f"Give either {one} or {other}, not both.")
        return self


# Events


class EventFieldArgs(Arguments):
    title: Name | None = None
    start: Name | None = Field(None, description=f"{_WHEN}, or a day")
    end: Name | None = Field(None, description="For all-day, the last day")
    duration_minutes: int | None = Field(None, ge=1, le=100 * 366 * 24 * 60)
    calendar: Name | None = None
    time_zone: Name | None = Field(None, description="IANA name; start and end are read and stored in it")
    end_time_zone: Name | None = Field(None, description="end is read in it, as for a flight")
    location: Name | None = None
    notes: Notes | None = None
    url: Url | None = None
    availability: Availability | None = Field(None, description="Default: busy, or free if all-day")
    alarms: Alarms | None = Field(
        None, description="All its alarms: minutes before, or times. All-day: -540 is 09:00"
    )
    recurrence: Name | None = Field(None, description="RRULE, e.g. FREQ=WEEKLY;BYDAY=MO,WE;UNTIL=20270630")


class CreateEventArgs(WriteArgs, EventFieldArgs):
    title: Name
    start: Name = Field(description=f"{_WHEN}, or a day for all-day")
    clear: list[Literal["alarms"]] | None = Field(None, description="Without the calendar's default alarms")
    except_dates: Annotated[list[Name], Field(max_length=200)] | None = Field(
        None, description="Days to leave out of the series, or 2027-04-05/2027-04-09"
    )
    if_free: bool = Field(False, description=_IF_FREE)
    allow_duplicate: bool = False


class DeleteEventArgs(WriteArgs, EventTarget):
    recurrence_scope: RecurrenceScope | None = Field(None, description="Ask the user if unclear")
    if_match: Name | None = Field(None, description=_VERSION)
    notify_guests: bool = Field(
        False, description="Needed if it has guests, who are told. Ask the user first"
    )


class UpdateEventArgs(DeleteEventArgs, EventFieldArgs):
    clear: list[Literal["location", "notes", "url", "alarms", "recurrence"]] | None = Field(
        None, description=_CLEAR
    )
    add_alarms: Annotated[list[float], Field(max_length=20)] | None = Field(
        None, description="Minutes before"
    )
    append_notes: Notes | None = Field(None, description="Added as a new line; notes replaces them all")
    shift: Name | None = Field(None, description="Move it by +1d, -30m, +2h or +1w")
    keep_time: bool | None = Field(None, description="Default true: a day keeps the time of day")
    if_free: bool = Field(False, description=_IF_FREE)
    discard_exceptions: bool = Field(
        False, description="Lets a series edit lose edited or deleted occurrences. Ask the user first"
    )


# Reminders


class PlaceAlarm(Arguments):
    title: Name
    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)
    radius_meters: Annotated[float, Field(ge=0, le=1_000_000)] | None = None
    trigger: Literal["arrive", "leave"] = "arrive"


class ReminderFieldArgs(Arguments):
    title: Name | None = None
    list_: Name | None = Field(None, alias="list")
    due: Name | None = Field(None, description=f"{_WHEN}, which rings then, or a day")
    time_zone: Name | None = None
    priority: Priority | None = None
    notes: Notes | None = None
    url: Url | None = None
    location: Name | None = None
    alarms: Alarms | None = Field(
        None, description="All its alarms: minutes before due (-540 is 09:00 on a day), or times"
    )
    place_alarm: PlaceAlarm | None = None
    recurrence: Name | None = Field(None, description="RRULE, e.g. FREQ=WEEKLY;BYDAY=MO")
    flagged: bool | None = None


class CreateReminderArgs(WriteArgs, ReminderFieldArgs):
    title: Name
    clear: list[Literal["alarms"]] | None = Field(None, description="Makes a timed one silent")
    allow_duplicate: bool = False


class ChangeReminderArgs(WriteArgs, ReminderTarget):
    if_match: Name | None = Field(None, description=_VERSION)


class DeleteReminderArgs(ChangeReminderArgs):
    delete_items: bool = Field(False, description="Its subtasks too")


_Clearable = Literal["due", "priority", "notes", "url", "location", "alarms", "place_alarm", "recurrence"]


class UpdateReminderArgs(ChangeReminderArgs, ReminderFieldArgs):
    clear: list[_Clearable] | None = Field(None, description=_CLEAR)
    add_alarms: Annotated[list[float], Field(max_length=20)] | None = Field(
        None, description="Minutes before"
    )
    append_notes: Notes | None = Field(None, description="Added as a new line; notes replaces them all")
    shift: Name | None = Field(None, description="Move it by +1d, -30m, +2h or +1w")
    keep_time: bool | None = Field(None, description="Default true: a day keeps the time of day")
    recurrence_scope: Literal["this_occurrence", "all"] | None = Field(
        None, description="Default: a new due is for this occurrence, the rest for all"
    )
    copy_and_delete: bool = Field(
        False, description="If a move is refused, copy it, losing tags and nesting. Ask the user first"
    )


class CompleteReminderArgs(ChangeReminderArgs):
    completed: bool = Field(True, description="false reopens it")


EventArgs = CreateEventArgs | UpdateEventArgs
ReminderArgs = CreateReminderArgs | UpdateReminderArgs


# Calendars and lists


class CalendarFieldArgs(Arguments):
    title: Name | None = None
    color: Name | None = Field(None, description="#RRGGBB or a name")


class CreateCalendarArgs(WriteArgs, CalendarFieldArgs):
    title: Name
    source: Name | None = Field(None, description="The account")


class CalendarTarget(Arguments):
    calendar: Name


class ListTarget(Arguments):
    list_: Name = Field(alias="list")


class DeleteItemsArgs(WriteArgs):
    delete_items: bool = Field(False, description="Needed unless it is empty. Ask the user first")


class UpdateCalendarArgs(WriteArgs, CalendarFieldArgs, CalendarTarget):
    pass


class DeleteCalendarArgs(DeleteItemsArgs, CalendarTarget):
    pass


class UpdateListArgs(WriteArgs, CalendarFieldArgs, ListTarget):
    pass


class DeleteListArgs(DeleteItemsArgs, ListTarget):
    pass
