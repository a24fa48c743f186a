"""The one table of what an event's and a reminder's fields are.

Versions, the stale-write guard, comparing, saving, undo and full rows all work from it. To add a writable
field, add it to `wire/` (with a frame in `tests/golden/`), both helpers and `writes/arguments.py` (in
`clear` too), give it a line here, and run `scripts/tool-reference`.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import quote, urlsplit

from rcc.wire.records import Due, Event, Item, Kind, Timing


@dataclass(frozen=True, slots=True)
class ItemField:
    name: str  # in `wire.records`, and in `wire.calls.Fields` if it is writable
    arguments: tuple[str, ...] = ()  # the tool arguments that set it
    label: str = ""  # what messages call it, if not by its first argument
    # `read_only`: only the store or another app sets it. `derived`: it follows from the other fields.
    access: Literal["writable", "read_only", "derived"] = "writable"
    in_rows: bool = False  # every read loads it and every row shows it; otherwise only full rows do
    verbatim: bool = False  # the argument, the record and a full row share its name and value
    normalize: Callable[[Any], object] | None = None  # gives equal results for values that mean the same

    def value(self, item: Item) -> object:
        """Return this field of `item`, in the form in which it is compared and digested."""
        value = getattr(item, self.name)
        return self.normalize(value) if self.normalize else value


def days_or_times(timing: Timing) -> object:
    """Return an all-day timing's days, whose instants vary with the local zone, or else the timing."""
    return (timing.first_day, timing.last_day) if timing.first_day else timing


def _day_or_time(due: Due | None) -> object:
    return due and (due.day or due)


def ascii_url(url: str | None) -> str | None:
    """Return a URL as EventKit keeps it: its host in Punycode, and other odd characters percent-encoded."""
    if not url:
        return None
    with suppress(ValueError):  # a host that cannot be encoded stays as it is
        if not (host := urlsplit(url).netloc).isascii():
            url = url.replace(host, host.encode("idna").decode(), 1)
    return quote(url, safe="%/:=&?~#+!$,;'@()*[]")


_SHARED_DETAILS = (
    ItemField("notes", ("notes", "append_notes"), verbatim=True),
    ItemField("url", ("url",), verbatim=True, normalize=ascii_url),
    ItemField("alarms", ("alarms", "add_alarms"), normalize=frozenset),
    ItemField("rule", ("recurrence",)),
)

# Versions digest the fields that are in rows, in this order. Reordering them changes every version.
FIELDS: dict[Kind, tuple[ItemField, ...]] = {
    "event": (
        ItemField("calendar_id", ("calendar",), in_rows=True),
        ItemField("title", ("title",), in_rows=True, verbatim=True),
        ItemField("location", ("location",), in_rows=True, verbatim=True),
        ItemField(
            "timing",
            ("start", "end", "time_zone", "duration_minutes", "end_time_zone", "shift"),
            "start, end or time_zone",
            in_rows=True,
            normalize=days_or_times,
        ),
        ItemField("slot", access="derived", in_rows=True),
        ItemField("detached", access="derived", in_rows=True),
        ItemField("status", access="read_only", in_rows=True),
        *_SHARED_DETAILS,
        ItemField("availability", ("availability",), verbatim=True),
        ItemField("geo", label="the location's map pin"),
        # It counts as derived so that it is never compared: older journal entries lack it.
        ItemField("conference_url", access="derived"),
        # A guest's answer is theirs to change, so it is not an edit to the event.
        ItemField(
            "attendees",
            access="read_only",
            normalize=lambda people: {(each.email, each.name) for each in people},
        ),
    ),
    "reminder": (
        ItemField("calendar_id", ("list",), in_rows=True),
        ItemField("title", ("title",), in_rows=True, verbatim=True),
        ItemField("due", ("due", "time_zone", "shift"), in_rows=True, normalize=_day_or_time),
        ItemField("priority", ("priority",), in_rows=True),
        ItemField("completed", in_rows=True),
        ItemField("completed_at", in_rows=True),
        ItemField("repeats", access="derived", in_rows=True),
        ItemField("location", ("location",), verbatim=True),
        *_SHARED_DETAILS,
        ItemField("place", ("place_alarm",)),
        ItemField("start", label="the start date", normalize=_day_or_time),
    ),
}

WRITABLE = {kind: [each.name for each in FIELDS[kind] if each.access == "writable"] for kind in FIELDS}


def arguments_of(kind: Kind, name: str) -> tuple[str, ...]:
    """Return the tool arguments that set a field."""
    return next(field.arguments for field in FIELDS[kind] if field.name == name)


def kind_of(item: Item) -> Kind:
    return "event" if isinstance(item, Event) else "reminder"


def fields_of(item: Item) -> tuple[ItemField, ...]:
    return FIELDS[kind_of(item)]


def field_labels(names: Iterable[str], kind: str) -> str:
    """Return field names as callers know them, for a message."""
    labels = {"exceptions": "cancelled or moved occurrences"}
    for field in FIELDS["event" if kind == "event" else "reminder"]:
        labels[field.name] = field.label or next(iter(field.arguments), field.name)
    return "; ".join(labels.get(name, name) for name in names)
