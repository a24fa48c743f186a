"""Prepares a stored record for the caller: adds its ids, keeps the parts asked for, and marks the user."""

from collections.abc import Container
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from rcc.folder.collection import Collection
from rcc.folder.entries import digest
from rcc.wire.records import Event, Parent, Part, Person, Reminder

R = TypeVar("R", Event, Reminder)


def _mark_if_me(person: Person, addresses: Container[str]) -> Person:
    return replace(person, is_me=True) if person.email and person.email.casefold() in addresses else person


def _people(event: Event, parts: Container[Part], addresses: Container[str]) -> dict[str, Any]:
    changes: dict[str, Any] = {"attendees": (), "organizer": None}
    if "attendees" in parts or "answer" in parts:
        attendees = tuple(_mark_if_me(person, addresses) for person in event.attendees)
        changes["my_status"] = next((person.status for person in attendees if person.is_me), None)
        changes["attendee_count"] = sum(not person.is_me for person in attendees)
        changes["organizer"] = event.organizer and _mark_if_me(event.organizer, addresses)
        if "attendees" in parts:
            changes["attendees"] = attendees
    return changes


def with_parts(
    item: R, parts: Container[Part], addresses: Container[str], notes_limit: int | None = None, **ids: str
) -> R:
    """Return the record with these ids and only these parts. `addresses` are the user's own."""
    is_event = isinstance(item, Event)
    changes: dict[str, Any] = dict(ids)
    if "notes" not in parts:
        changes |= {"notes": None, "url": None, "geo" if is_event else "location": None}
        changes |= {"conference_url": None} if is_event else {}
    elif item.notes and notes_limit is not None and len(item.notes) > notes_limit:
        changes |= {"notes": item.notes[: max(notes_limit, 0)], "notes_cut": True}
    if "alarms" not in parts:
        changes |= {"alarms": ()} if is_event else {"alarms": (), "place": None}
    if "rule" not in parts:
        changes["rule"] = None
    if "extras" not in parts and not is_event:
        changes["extras"] = None
    if isinstance(item, Event) and (item.attendees or item.organizer):
        changes |= _people(item, parts, addresses)
    return replace(item, **changes)


def with_parent(item: R, collection: Collection) -> R:
    """Return the record with its parent's id and title, or with no parent if the collection lacks it."""
    if not (isinstance(item, Reminder) and item.extras and item.extras.parent):
        return item
    uid = item.extras.parent.external_id or ""
    entry = collection.find_known("reminder", f"{collection.id}#{uid}")
    parent = entry and Parent(id=collection.item_id(entry), external_id=uid, title=entry.reminder().title)
    return replace(item, extras=replace(item.extras, parent=parent))


def fingerprint(item: Event | Reminder) -> str:
    """Return a digest of a stored record's content. Take it before the record is given its ids."""
    left_out = ("created", "modified") if isinstance(item, Event) else ("created", "modified", "extras")
    return digest(msgspec.json.encode(replace(item, **dict.fromkeys(left_out)))).hexdigest()
