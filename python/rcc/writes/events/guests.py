"""Events that other people are in. EventKit may notify them of a write, and cannot invite them."""

from collections.abc import Iterable

from rcc.errors import RccError, quoted
from rcc.store.context import Context
from rcc.wire.records import Event
from rcc.writes.request import WriteRequest


def guests(event: Event) -> str:
    names = [
        quoted(person.name or person.email or "unnamed", 60) for person in event.attendees if not person.is_me
    ]
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if len(names) > 10 else "")


def first_with_guests(events: Iterable[Event]) -> Event | None:
    return next((event for event in events if event.attendee_count), None)


def require_own_meeting(request: WriteRequest, events: Iterable[Event]) -> None:
    for event in events:
        organizer = event.organizer
        if organizer and not organizer.is_me:
            raise RccError(
                "unsupported",
                "This is an invitation from "
                f"{quoted(organizer.name or organizer.email or 'someone else')}, and "
                "changing it could send them a reply. The user can answer or remove it in Calendar.",
            )
        if event.attendee_count and not request["notify_guests"]:
            raise RccError(
                "invalid_argument",
                f"This can notify its guests ({guests(event)}), and undo cannot invite them again. "
                "If the user agrees, repeat with notify_guests: true.",
            )


def warn_of_lost_guests(ctx: Context, events: Iterable[Event]) -> None:
    if event := first_with_guests(events):
        ctx.warn(
            "not_restored",
            f"EventKit cannot invite anyone, so {quoted(event.title)} is back without {guests(event)}.",
        )
