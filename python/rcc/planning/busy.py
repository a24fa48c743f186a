"""Decides which events take up the user's time."""

from typing import Literal

from rcc.wire.records import Event


def why_not_busy(event: Event) -> Literal["canceled", "declined", "all_day", "marked_free"] | None:
    """Return why an event leaves the user free, or None if it is busy.

    The event must have been read with the part `answer` or `attendees`, or a declined one looks busy.
    """
    if event.status == "canceled":
        return "canceled"
    if event.my_status == "declined":
        return "declined"
    if event.timing.first_day:
        return None if event.availability in ("busy", "unavailable") else "all_day"
    return "marked_free" if event.availability == "free" else None


def is_busy(event: Event) -> bool:
    return why_not_busy(event) is None
