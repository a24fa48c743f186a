"""Guards for events that other people are in. EventKit may notify them of a write, and cannot invite them."""

from collections.abc import Iterable

from rcc.errors import RccError, quoted
from rcc.store.context import Context
from rcc.wire.records import Event

INVISIBLE_EVENT_DATA = "e-mail alarms, attachments or travel time"


def guest_names(event: Event) -> str:
    """Return the guests as a list for a message."""
    names = [
        quoted(person.name or person.email or "unnamed", 60) for person in event.attendees if not person.is_me
    ]
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if len(names) > 10 else "")


def first_with_guests(events: Iterable[Event]) -> Event | None:
    return next((event for event in events if event.attendee_count), None)


def refuse_invitations(events: Iterable[Event]) -> None:
    """Refuse to write to someone else's meeting."""
    for event in events:
        organizer = event.organizer
        if organizer and not organizer.is_me and event.attendees:  # a ticket may name only its issuer
            raise RccError(
                "unsupported",
                f"This is an invitation from {quoted(organizer.name or organizer.email or 'someone else')}, "
                "and changing it could send them a reply. The user can answer or remove it in Calendar.",
            )


def require_guest_consent(
    ctx: Context, events: Iterable[Event], *, notify_guests: bool, loses_guests: bool = False
) -> None:
    """Refuse to write to meetings that have guests, unless `notify_guests`. A dry run only warns.

    `loses_guests` says that undoing the write would bring the meeting back without them.
    """
    if not (meeting := first_with_guests(events)):
        return
    loss = ", and undo cannot invite them again" if loses_guests else ""
    message = f"This can notify its guests ({guest_names(meeting)}){loss}."
    if ctx.previewing:
        ctx.warn(
            "has_guests", message if notify_guests else f"{message} The real call needs notify_guests: true."
        )
    elif not notify_guests:
        raise RccError("invalid_argument", f"{message} If the user agrees, repeat with notify_guests: true.")


def warn_of_remaking(ctx: Context, events: Iterable[Event]) -> None:
    """Warn of what undo cannot give back to a deleted event."""
    if event := first_with_guests(events):
        ctx.warn(
            "not_restored",
            f"EventKit cannot invite anyone, so {quoted(event.title)} comes back "
            f"without {guest_names(event)}.",
        )
    ctx.warn("not_restored", f"An event comes back without any {INVISIBLE_EVENT_DATA} that it had.")
