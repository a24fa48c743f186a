"""Which events take up the user's time."""

from typing import Literal

from rcc.wire.records import Event

Reason = Literal["canceled", "declined", "all_day", "marked_free"]


def why_not_busy(event: Event) -> Reason | None:
    """The event must have been read with its `answer` or `attendees`."""
    if event.status == "canceled":
        return "canceled"
    if event.my_status == "declined":
        return "declined"
    if event.timing.first_day:
        return None if event.availability in ("busy", "unavailable") else "all_day"
    return "marked_free" if event.availability == "free" else None


def is_busy(event: Event) -> bool:
    return why_not_busy(event) is None
