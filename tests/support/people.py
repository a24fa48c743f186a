"""Guests for seeded meetings."""

from rcc.wire.records import Person


def invited(answer, *guests):
    """Fields that make an event someone else's meeting, with this answer from the user."""
    others = [
        Person(name=name, email=f"{name.lower()}@example.com", status="accepted")
        for name in guests or ["Ana"]
    ]
    return {
        "organizer": others[0],
        "attendees": (Person(email="me@example.com", status=answer, is_me=True), *others),
    }
