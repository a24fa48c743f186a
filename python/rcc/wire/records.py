"""The values that a helper reads from its store.

A field at its default is left out of the JSON, in both directions.

An *instant* is whole seconds since 1970, UTC. A *day* is `2027-03-18`. The *local zone* is the
helper's `TZ`, which the supervisor sets to an IANA name.

A *slot* is where a series' rule put an occurrence, wherever it has moved since. Its form follows the
series, not the occurrence: `20270315T090000Z` if the series has a zone, `20270315T100000` if it
floats, `20270315` if it is all-day.
"""

from typing import Literal

from msgspec import Struct

Kind = Literal["event", "reminder"]
Access = Literal["full", "not_determined", "denied", "restricted", "write_only"]
Availability = Literal["busy", "free", "tentative", "unavailable"]
Answer = Literal["unknown", "pending", "accepted", "declined", "tentative", "delegated"]
Role = Literal["own", "host", "guest"]

# What a read must ask for, because EventKit loads it with a round trip of its own.
#   notes      notes, url, geo, conference_url (events); notes, url, location (reminders)
#   alarms     alarms, place
#   rule       rule
#   answer     my_status, attendee_count, organizer
#   attendees  attendees, and all that `answer` gives
#   extras     extras (reminders)
Part = Literal["notes", "alarms", "rule", "answer", "attendees", "extras"]
ALL_PARTS: tuple[Part, ...] = ("notes", "alarms", "rule", "attendees", "extras")
Extra = Literal["parent", "tags", "flagged", "links"]


class Record(Struct, frozen=True, omit_defaults=True, gc=False):
    pass


class Source(Record, frozen=True, kw_only=True):
    """An account."""

    id: str
    title: str
    type: str  # local, exchange, caldav, mobileme, subscribed, birthdays, folder, unknown


class Calendar(Record, frozen=True, kw_only=True):
    """A calendar, a reminder list, or a collection that is both."""

    id: str
    title: str
    source_id: str
    holds: tuple[Kind, ...]
    default_for: tuple[Kind, ...] = ()
    color: str | None = None  # #RRGGBB
    writable: bool = False  # its items can be changed
    immutable: bool = False  # it cannot be renamed or deleted
    open_count: int | None = None  # incomplete reminders, when asked for
    original: str | None = None  # on request: what the store holds of it beside its items, in its own form


class Timing(Record, frozen=True, kw_only=True):
    """When an event is. `end` is exclusive.

    All-day: the days rule, and `start` and `end` are the local midnights around them.
    Timed with no zone: it floats, and the instants are its wall times read in the local zone.
    """

    start: int
    end: int
    zone: str | None = None  # an IANA name; a bare offset is `+05:30`
    first_day: str | None = None
    last_day: str | None = None

    def overlaps(self, start: int, end: int) -> bool:
        """Return whether it overlaps [start, end). One of no length does if it starts there."""
        return self.start < end and (self.end > start or self.start >= start)


class Due(Record, frozen=True, kw_only=True):
    """A reminder's due or start date. With `day` it is day-only, and `at` is that local midnight."""

    at: int
    zone: str | None = None  # as in Timing
    day: str | None = None


class Weekday(Record, frozen=True, kw_only=True):
    day: str  # MO … SU
    nth: int = 0  # 0 is every one


class Recurrence(Record, frozen=True, kw_only=True):
    """An RFC 5545 repeat rule."""

    frequency: str  # DAILY, WEEKLY, MONTHLY, YEARLY; a folder may hold finer ones
    interval: int = 1
    count: int | None = None
    until: str | None = None  # inclusive, in the form of the item's slots
    by_day: tuple[Weekday, ...] = ()
    by_month_day: tuple[int, ...] = ()
    by_month: tuple[int, ...] = ()
    by_week: tuple[int, ...] = ()
    by_year_day: tuple[int, ...] = ()
    by_position: tuple[int, ...] = ()
    week_start: str = "MO"  # EventKit can read it but not set it
    other: str = ""  # parts that EventKit lacks, verbatim: `BYHOUR=9,17`


class Alarm(Record, frozen=True, kw_only=True):
    """One of the two: seconds from the start or due time (negative is before), or an instant."""

    offset: int | None = None
    at: int | None = None


class Geo(Record, frozen=True, kw_only=True):
    latitude: float
    longitude: float
    radius: float = 0.0  # metres; 0 is the system's default


class Place(Record, frozen=True, kw_only=True):
    """An alarm that rings on arriving or leaving."""

    title: str
    proximity: Literal["arrive", "leave"]
    geo: Geo | None = None


class Person(Record, frozen=True, kw_only=True):
    name: str | None = None
    email: str | None = None
    status: Answer = "unknown"
    optional: bool = False
    is_resource: bool = False  # a room or equipment
    is_me: bool = False


class Item(Record, frozen=True, kw_only=True):
    """What events and reminders share."""

    # Copies in two calendars have different ids. Every occurrence of a series, moved or not, has the series'.
    id: str
    calendar_id: str
    external_id: str | None = None  # survives a sync; not unique; the series' own, as `id` is
    title: str = ""
    location: str | None = None
    created: float | None = None
    modified: float | None = None
    notes: str | None = None
    notes_cut: bool = False  # a scan's `notes_limit` shortened them
    url: str | None = None
    alarms: tuple[Alarm, ...] = ()  # place alarms are not among them
    rule: Recurrence | None = None  # a detached occurrence has none
    # These two come only from calls about one item. `fingerprint` is the helper's own digest of all
    # the content above and below, without ids and stamps; a write hands it back as `expect`.
    fingerprint: str | None = None
    # On request, if `restores_originals`: the stored item whole, as iCalendar. `fingerprint` then covers all
    # that the store holds of this item or occurrence, whether or not a record has a field for it.
    original: str | None = None
    # These come with `original`.
    file_name: str | None = None  # percent-encoded
    has_namesake: bool = (
        False  # another file has its UID, as a sync's conflict copy does, and can take its id
    )


class Event(Item, frozen=True, kw_only=True):
    timing: Timing
    slot: str | None = None  # set on every occurrence of a series, and only there
    detached: bool = False
    status: Literal["tentative", "canceled"] | None = None
    availability: Availability | None = None  # None: the store does not say
    geo: Geo | None = None
    conference_url: str | None = None  # the event's own link for joining; EventKit does not give it
    attendees: tuple[Person, ...] = ()
    organizer: Person | None = None
    my_status: Answer | None = None  # None: the user is not among the attendees
    attendee_count: int = 0  # people other than the user

    @property
    def role(self) -> Role:
        """`guest` if someone else is the organizer; otherwise `host` if it has guests, or else `own`."""
        if self.organizer and not self.organizer.is_me:
            return "guest"
        return "host" if self.attendee_count else "own"


class Parent(Record, frozen=True, kw_only=True):
    """The reminder that a subtask is nested under. It is always in the subtask's own list."""

    id: str
    external_id: str | None = None
    title: str = ""


class Extras(Record, frozen=True, kw_only=True):
    """What apps show of a reminder, and public EventKit lacks. It is read-only, and in no fingerprint."""

    parent: Parent | None = None
    tags: tuple[str, ...] = ()
    flagged: bool = False
    links: tuple[str, ...] = ()  # attached ones; `url` is not among them
    unknown: tuple[Extra, ...] = ()  # the fields above that the helper could not read


class Reminder(Item, frozen=True, kw_only=True):
    due: Due | None = None
    start: Due | None = None
    priority: int = 0  # 0 none, 1-4 high, 5 medium, 6-9 low
    completed: bool = False
    completed_at: int | None = None
    repeats: bool = False
    place: Place | None = None
    extras: Extras | None = None  # None: not loaded

    @property
    def parent(self) -> Parent | None:
        return self.extras.parent if self.extras else None


class Contact(Record, frozen=True, kw_only=True):
    name: str
    phones: tuple[str, ...] = ()
    emails: tuple[str, ...] = ()
