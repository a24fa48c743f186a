"""Guards for events that other people are in. EventKit may notify them of a write, and cannot invite them."""

from collections.abc import Iterable

from rcc.errors import RccError, quoted
from rcc.store.context import Context
from rcc.wire.records import Event


def guest_names(event: Event) -> str:
    """Return the guests as a list for a message."""
    names = [
        quoted(person.name or person.email or "unnamed", 60) for person in event.attendees if not person.is_me
    ]
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if len(names) > 10 else "")


def first_with_guests(events: Iterable[Event]) -> Event | None:
    return next((event for event in events if event.attendee_count), None)


def require_own_meeting(events: Iterable[Event], *, notify_guests: bool) -> None:
    """Refuse to write to someone else's invitation, or to one's own meeting without `notify_guests`."""
    for event in events:
        organizer = event.organizer
        if organizer and not organizer.is_me:
            raise RccError(
                "unsupported",
                "This is an invitation from "
                f"{quoted(organizer.name or organizer.email or 'someone else')}, and "
                "changing it could send them a reply. The user can answer or remove it in Calendar.",
            )
        if event.attendee_count and not notify_guests:
            raise RccError(
                "invalid_argument",
                f"This can notify its guests ({guest_names(event)}), and undo cannot invite them again. "
                "If the user agrees, repeat with notify_guests: true.",
            )


def warn_of_lost_guests(ctx: Context, events: Iterable[Event]) -> None:
    """Warn that a recreated event comes back without its guests, if it had any."""
    if event := first_with_guests(events):
        ctx.warn(
            "not_restored",
            f"EventKit cannot invite anyone, so {quoted(event.title)} is back without {guest_names(event)}.",
        )
