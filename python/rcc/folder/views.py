"""A stored record as a caller gets it: with its ids, the parts asked for, and the user recognised."""

from collections.abc import Collection
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from rcc.folder.summary import digest
from rcc.wire.records import ALL_PARTS, Event, Part, Person, Reminder

R = TypeVar("R", Event, Reminder)


def _recognised(person: Person, addresses: Collection[str]) -> Person:
    return replace(person, is_me=True) if person.email and person.email.casefold() in addresses else person


def _people(event: Event, parts: Collection[Part], addresses: Collection[str]) -> dict[str, Any]:
    changes: dict[str, Any] = {"attendees": (), "organizer": None}
    if "attendees" in parts or "answer" in parts:
        attendees = tuple(_recognised(person, addresses) for person in event.attendees)
        changes["my_status"] = next((person.status for person in attendees if person.is_me), None)
        changes["attendee_count"] = sum(not person.is_me for person in attendees)
        if "attendees" in parts:
            changes["attendees"] = attendees
            changes["organizer"] = event.organizer and _recognised(event.organizer, addresses)
    return changes


def with_parts(
    item: R, parts: Collection[Part], addresses: Collection[str], notes_limit: int | None = None, **ids: str
) -> R:
    is_event = isinstance(item, Event)
    changes: dict[str, Any] = dict(ids)
    if "notes" not in parts:
        changes |= {"notes": None, "url": None, "geo" if is_event else "location": None}
    elif item.notes and notes_limit is not None and len(item.notes) > notes_limit:
        changes |= {"notes": item.notes[: max(notes_limit, 0)], "notes_cut": True}
    if "alarms" not in parts:
        changes |= {"alarms": ()} if is_event else {"alarms": (), "place": None}
    if "rule" not in parts:
        changes["rule"] = None
    if isinstance(item, Event) and (item.attendees or item.organizer):
        changes |= _people(item, parts, addresses)
    return replace(item, **changes)


def fingerprint(item: Event | Reminder) -> str:
    """Of a record as it is stored, which has no ids yet."""
    return digest(msgspec.json.encode(replace(item, created=None, modified=None))).hexdigest()


def in_full(item: R, addresses: Collection[str], **ids: str) -> R:
    return with_parts(item, ALL_PARTS, addresses, None, fingerprint=fingerprint(item), **ids)
