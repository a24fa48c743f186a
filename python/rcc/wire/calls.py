"""Every request that a helper answers, each with the type of its result.

A helper holds no policy: it scans, filters, sorts and limits, and applies single saves.
"""

from typing import Any, ClassVar, Generic, Literal, TypeVar

from msgspec import UNSET, Struct, UnsetType

from rcc.wire.records import (
    Access,
    Alarm,
    Answer,
    Availability,
    Calendar,
    Contact,
    Due,
    Event,
    Extras,
    Geo,
    Kind,
    Part,
    Place,
    Record,
    Recurrence,
    Reminder,
    Role,
    Source,
    Timing,
)

PROTOCOL = 2

R = TypeVar("R")
SaveSpan = Literal["this", "future"]
Grant = Literal["event", "reminder", "contact"]


def _op_name(class_name: str) -> str:
    return "".join(f"_{c.lower()}" if c.isupper() else c for c in class_name)[1:]


class Call(Struct, Generic[R], frozen=True, omit_defaults=True, tag_field="op", tag=_op_name):
    """`op` is the class name in snake case."""

    result: ClassVar[Any]
    writes: ClassVar[bool] = False


class Deleted(Record, frozen=True):
    pass


# The helper itself


# What a store can do beyond the least that the write path needs. EventKit has none of these.
#   restores_occurrences  It answers `RestoreOccurrence`.
#   lists_exceptions      `FindExceptions` is exact, and costs the same for any range.
#   splits_anywhere       It splits a series at any occurrence, keeping everything, even if no field changes.
#   stores_any_rule       It keeps a repeat rule as written, and expands it as RFC 5545 says.
#   exposes_all_data      Its calendars and lists hold nothing that the helper cannot read.
#   restores_originals    It gives an item's `original` on request, and takes it back in a create or update.
#   keeps_urls            It keeps a URL as written, and its apps show a reminder's.
Capability = Literal[
    "restores_occurrences",
    "lists_exceptions",
    "splits_anywhere",
    "stores_any_rule",
    "exposes_all_data",
    "restores_originals",
    "keeps_urls",
]


class Greeting(Record, frozen=True, kw_only=True):
    protocol: int
    version: str
    store: str  # for people: "EventKit", or the folder's path
    capabilities: tuple[Capability, ...] = ()
    self_responsible: bool | None = None  # macOS holds this process, not its parent, to the grant


class Hello(Call[Greeting], frozen=True, kw_only=True):
    """The first exchange. A helper answers whatever `protocol` says; the caller compares."""

    result = Greeting
    protocol: int
    own_addresses: tuple[str, ...] = ()  # for a store that does not know who the user is


class Grants(Record, frozen=True, kw_only=True):
    event: Access
    reminder: Access
    contact: Access


class RequestAccess(Call[Grants], frozen=True, kw_only=True):
    """Prompt in the foreground for each grant named. With none, it only reports."""

    result = Grants
    grants: tuple[Grant, ...] = ()


class Observation(Record, frozen=True, kw_only=True):
    name: str
    observed: str
    assumed: tuple[str, ...]  # the results that the stand-in can simulate


class Probe(Call[list[Observation]], frozen=True, kw_only=True):
    """Try each EventKit behaviour that the stand-in assumes, in these two alone, and tidy up."""

    result = list[Observation]
    writes = True
    calendar_id: str
    list_id: str


class ListContacts(Call[list[Contact]], frozen=True):
    result = list[Contact]


# Calendars and lists


class Catalog(Record, frozen=True, kw_only=True):
    event_access: Access
    reminder_access: Access
    sources: tuple[Source, ...] = ()
    calendars: tuple[Calendar, ...] = ()


class ListCalendars(Call[Catalog], frozen=True, kw_only=True):
    """Never fails for want of access: a kind that is not granted has no calendars."""

    result = Catalog
    count_open: bool = False
    original_of: str | None = None  # give this one its `original`. Only if `restores_originals`


class CreateCalendar(Call[Calendar], frozen=True, kw_only=True):
    result = Calendar
    writes = True
    kind: Kind
    source_id: str
    title: str
    original: str | None = None  # put this back in `source_id`, and ignore the other fields
    color: str | None = None


class UpdateCalendar(Call[Calendar], frozen=True, kw_only=True):
    result = Calendar
    writes = True
    id: str
    title: str | UnsetType = UNSET
    color: str | UnsetType | None = UNSET


class DeleteCalendar(Call[Deleted], frozen=True, kw_only=True):
    """Deletes its contents too. `conflict` unless it holds exactly `expect_items` items.

    A series counts once. A collection with anything unreadable in it is `unsupported`.
    """

    result = Deleted
    writes = True
    id: str
    expect_items: int


# Reading items


class ScanKey(Record, frozen=True, kw_only=True):
    """A place in a scan's order: by `at`, then by the UTF-8 bytes of `id`, then of `slot`."""

    at: int | None = None  # an event's start or a reminder's due; undated reminders come last
    id: str
    slot: str | None = None


class Scan(Call[R], frozen=True, kw_only=True):
    calendar_ids: tuple[str, ...]  # exactly these: none gives nothing, an unknown one is `not_found`
    words: tuple[str, ...] = ()  # each must be in the text, ignoring case, accents and width
    search_notes: bool = False  # the text is the title (and an event's location), and then notes too
    parts: tuple[Part, ...] = ()
    notes_limit: int | None = None  # in Unicode scalars
    after: ScanKey | None = None
    limit: int | None = None


class EventPage(Record, frozen=True, kw_only=True):
    items: tuple[Event, ...] = ()
    has_more: bool = False
    # The [start, end) times at which an `unreadable` warning leaves events in doubt. None: at any time.
    unknown: tuple[tuple[int, int], ...] | None = None
    stopped_at: int | None = None  # `seconds` ran out, and what starts from this time on is still to be read


class ScanEvents(Scan[EventPage], frozen=True, kw_only=True):
    """Occurrences that overlap [start, end). One of no length matches where it starts."""

    result = EventPage
    start: int
    end: int
    attendee: str | None = None  # within a guest's or the organizer's name or address, as `words` are
    my_statuses: tuple[Answer, ...] = ()  # any of these
    roles: tuple[Role, ...] = ()  # any of these
    only_series: bool = False
    one_per_series: bool = False  # only its first match in the range, even if that is not past `after`
    seconds: float | None = None  # after this long, and once past `after`, a helper may stop


class ReminderPage(Record, frozen=True, kw_only=True):
    items: tuple[Reminder, ...] = ()
    has_more: bool = False
    total: int = 0  # every match, whatever `after` and `limit` are
    undecided: int = 0  # reminders left out only because an extra that a filter needs is unknown


class ScanReminders(Scan[ReminderPage], frozen=True, kw_only=True):
    """Any due filter leaves out undated reminders. A day-only one matches if its day overlaps."""

    result = ReminderPage
    completed: bool | None = None
    due_start: int | None = None
    due_end: int | None = None  # exclusive
    overdue_at: int | None = None  # due before this; a day-only one, once its day has ended
    only_ids: tuple[str, ...] | None = None
    except_ids: tuple[str, ...] = ()
    undated: bool = False  # only those with no due
    priorities: tuple[int, ...] = ()  # any of these
    # Only those completed in [start, end). They come latest first: a key's `at` is minus `completed_at`.
    completed_in: tuple[int, int] | None = None
    # These filter by extras, which are loaded only for reminders that pass the other filters.
    only_subtasks: bool = False
    parent_id: str | None = None
    tag: str | None = None  # a whole one, ignoring a leading `#` and what `words` ignore
    flagged: bool | None = None


class GetEvent(Call[Event], frozen=True, kw_only=True):
    """An event with every part.

    With a slot: that occurrence, however far it has moved; `not_found` if it was cancelled.
    Without: a single event, or the series itself, at its first slot and with its own fields and rule,
    even if the occurrence there is cancelled or detached.
    """

    result = Event
    id: str
    slot: str | None = None
    with_original: bool = False


class GetReminder(Call[Reminder], frozen=True, kw_only=True):
    result = Reminder
    id: str
    with_original: bool = False


class GetExtras(Call[dict[str, Extras]], frozen=True, kw_only=True):
    """Each of these reminders' extras, by id. One that is gone is left out."""

    result = dict[str, Extras]
    ids: tuple[str, ...]


class SeriesExceptions(Record, frozen=True, kw_only=True):
    cancelled: tuple[str, ...] = ()  # expected slots that have no occurrence anywhere
    detached: tuple[Event, ...] = ()  # with every part; their slots may be unexpected ones
    extra: tuple[str, ...] = ()  # unexpected slots of plain occurrences, as from an RDATE


class ListedExceptions(Record, frozen=True, kw_only=True):
    exceptions: SeriesExceptions | None = None  # None: there is no list that can be trusted


class ListExceptions(Call[ListedExceptions], frozen=True, kw_only=True):
    """All of a series' exceptions, from EventKit's own list of them. It may cancel slots that the rule lacks.

    The list is checked against the calendar: at `check_slots`, which the rule gives, and at a few of its own.
    """

    result = ListedExceptions
    id: str
    check_slots: tuple[str, ...] = ()


class FindExceptions(Call[SeriesExceptions], frozen=True, kw_only=True):
    """Compare a series' occurrences in [start, end) with the slots that its rule gives there.

    A slot outside that range is looked up on its own.
    """

    result = SeriesExceptions
    id: str
    start: int
    end: int
    slots: tuple[str, ...]


class FindLaterParts(Call[list[Event]], frozen=True, kw_only=True):
    """The master of each later part of a split series, in order, if the store keeps the parts linked.

    Saving this part with the span `future` can then change them too. Deleting it so is `unsupported`.
    """

    result = list[Event]
    id: str


class ItemRef(Record, frozen=True, kw_only=True):
    id: str
    calendar_id: str


class FindByExternalId(Call[list[ItemRef]], frozen=True, kw_only=True):
    """Each item once: a series' detached occurrences are not items of their own."""

    result = list[ItemRef]
    kind: Kind
    external_id: str


# Writing items. Each call is one save, and answers with the item read back with every part.
# `expect` is a fingerprint: the helper fetches afresh just before it saves, and answers `conflict`
# if the item has another.


class Fields(Record, frozen=True, kw_only=True):
    """Unset leaves a field alone; None or () clears it."""

    calendar_id: str | UnsetType = UNSET
    title: str | UnsetType = UNSET
    location: str | UnsetType | None = UNSET
    notes: str | UnsetType | None = UNSET
    url: str | UnsetType | None = UNSET
    # Place alarms stay, and so does a stored alarm that is listed again, with its sound or address.
    alarms: tuple[Alarm, ...] | UnsetType = UNSET
    # A rule that differs from the stored one only in its end keeps the stored week start.
    rule: Recurrence | UnsetType | None = UNSET


class EventFields(Fields, frozen=True, kw_only=True):
    timing: Timing | UnsetType = UNSET
    availability: Availability | UnsetType = UNSET
    geo: Geo | UnsetType | None = UNSET  # a new location alone drops the old one's


class ReminderFields(Fields, frozen=True, kw_only=True):
    due: Due | UnsetType | None = UNSET
    start: Due | UnsetType | None = UNSET
    priority: int | UnsetType = UNSET
    completed: bool | UnsetType = UNSET
    completed_at: int | UnsetType = UNSET
    place: Place | UnsetType | None = UNSET


class CreateEvent(Call[Event], frozen=True, kw_only=True):
    """Needs `calendar_id` and `timing`. With `alarms` unset, the store may add its default ones."""

    result = Event
    writes = True
    fields: EventFields
    original: str | None = None  # put this back whole, in `calendar_id`, and ignore the other fields
    file_name: str | None = None  # the one that came with `original`, to be used if it is free


class UpdateEvent(Call[Event], frozen=True, kw_only=True):
    """Save what `GetEvent(id, slot)` gives, and answer with what it became.

    No slot, `future`: a single event or a whole series. What becomes of its exceptions is the store's
    affair, so the caller looks afterwards. A slot, `this`: detaches that occurrence. A later slot,
    `future`: ends the series before it and answers with the new series, which has a new id.
    """

    result = Event
    writes = True
    id: str
    slot: str | None = None
    span: SaveSpan
    fields: EventFields
    expect: str | None = None
    # Put back the whole event or, with a slot, that occurrence as it is in this, even if it is cancelled now.
    # Of the fields, only `calendar_id` counts.
    original: str | None = None


class DeleteEvent(Call[Deleted], frozen=True, kw_only=True):
    """Slots and spans are as in `UpdateEvent`. With no slot, detached occurrences go too."""

    result = Deleted
    writes = True
    id: str
    slot: str | None = None
    span: SaveSpan
    expect: str | None = None


class RestoreOccurrence(Call[Event], frozen=True, kw_only=True):
    """Make a cancelled or detached occurrence plain again. Only if `restores_occurrences`."""

    result = Event
    writes = True
    id: str
    slot: str


class CreateReminder(Call[Reminder], frozen=True, kw_only=True):
    result = Reminder
    writes = True
    fields: ReminderFields
    original: str | None = None  # this and `file_name` are as in `CreateEvent`
    file_name: str | None = None
    copy_of: str | None = (
        None  # start from all that this reminder has but its rule. Only if `restores_originals`
    )


class UpdateReminder(Call[Reminder], frozen=True, kw_only=True):
    """Completing a repeating reminder advances it under the same id, still open, and leaves a
    completed copy with a new id and no rule. Its last occurrence just completes.

    A move that the store refuses is `move_refused`, with nothing changed.
    """

    result = Reminder
    writes = True
    id: str
    fields: ReminderFields
    expect: str | None = None
    original: str | None = None  # as in `UpdateEvent`


class DeleteReminder(Call[Deleted], frozen=True, kw_only=True):
    result = Deleted
    writes = True
    id: str
    expect: str | None = None


AnyCall = (
    Hello
    | RequestAccess
    | Probe
    | ListContacts
    | ListCalendars
    | CreateCalendar
    | UpdateCalendar
    | DeleteCalendar
    | ScanEvents
    | ScanReminders
    | GetEvent
    | GetReminder
    | GetExtras
    | ListExceptions
    | FindExceptions
    | FindLaterParts
    | FindByExternalId
    | CreateEvent
    | UpdateEvent
    | DeleteEvent
    | RestoreOccurrence
    | CreateReminder
    | UpdateReminder
    | DeleteReminder
)
