"""An invented life for the request benchmark. It is 09:40 on Wednesday 10 March 2027, in Berlin.

About 50 events a week in six calendars, with guests and invitations; 300 open reminders, 30 of them overdue,
and 400 completed; and a trip from New York to Berlin. People are known by their roles.
"""

import random
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import count
from typing import Any
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from benchmarks.seed import ZONE
from rcc.times.rules import parse_rule
from rcc.wire.records import Due, Event, Extras, Parent, Person, Reminder, Timing

NOW = "2027-03-10T09:40"
TODAY = date(2027, 3, 10)

_CALENDARS = ("Work", "Clients", "Home", "Family", "Travel", "Uni")
_LISTS = ("Tasks", "Work", "Groceries", "Errands")
_TOPICS = ("Budget", "Hiring", "Launch", "Roadmap", "Support", "Security", "Sales", "Pricing")
_FORMS = ("review", "planning", "call", "workshop", "catch-up")
_CHORES = ("File", "Check", "Draft", "Order", "Renew", "Tidy", "Read", "Fix")
_THINGS = ("the contract", "the manual", "the shelf", "the slides", "the licence", "the archive")


def instant(text: str, zone: str = ZONE) -> int:
    return int(datetime.fromisoformat(text).replace(tzinfo=ZoneInfo(zone)).timestamp())


def _person(role: str, status: Any = "accepted") -> Person:
    return Person(name=role, email=f"{role.lower().replace(' ', '.')}@example.com", status=status)


def _hosting(*roles: str) -> dict[str, Any]:
    me = Person(email="me@example.com", status="accepted", is_me=True)
    return {"organizer": me, "attendees": (me, *map(_person, roles))}


def _invited(answer: Any, *roles: str) -> dict[str, Any]:
    me = Person(email="me@example.com", status=answer, is_me=True)
    return {"organizer": _person(roles[0]), "attendees": (me, *map(_person, roles))}


class Life:
    """Fills either helper's store, from tests/support."""

    def __init__(self, store: Any) -> None:
        store.zone = ZONE
        self._store, self._chance, self._serial = store, random.Random(7), count()
        self._calendars = {each: store.add_calendar(each, default=each == "Work") for each in _CALENDARS}
        self._lists = {
            each: store.add_calendar(each, holds=("reminder",), default=each == "Tasks") for each in _LISTS
        }
        store.put(*self._series(), *self._named_events(), *self._other_events())
        store.put(*self._named_reminders(), *self._other_reminders())

    def change_from_outside(self) -> None:
        """Make the edits that other people made overnight."""
        self._store.put(self._event("Work", "Vendor demo", "2027-03-18T16:00", id="demo"))
        self._store.put(self._event("Work", "Board dinner", "2027-03-23T19:00"))
        self._store.remove("photo")

    def _event(
        self, calendar: str, title: str, start: str, minutes: int = 60, zone: str = ZONE, **fields: Any
    ) -> Event:
        """Return an event. With a day as its `start`, `minutes` counts days."""
        at = instant(start, zone)
        timing = Timing(start=at, end=at + minutes * 60, zone=zone)
        if len(start) == 10:
            after = date.fromisoformat(start) + timedelta(minutes)
            timing = Timing(
                start=at, end=instant(str(after)), first_day=start, last_day=str(after - timedelta(1))
            )
        defaults = {
            "id": f"event-{next(self._serial)}",
            "availability": "free" if timing.first_day else "busy",
        }
        return Event(calendar_id=self._calendars[calendar], title=title, timing=timing, **defaults | fields)

    def _series(self) -> Iterator[Event]:
        team = _hosting("Team lead", "Tester", "Writer")
        weekly = [
            ("Work", "Planning", "2026-01-05T10:00", 60, team),
            ("Work", "One to one", "2026-01-06T11:00", 30, _invited("accepted", "Manager")),
            ("Work", "Vendor sync", "2026-01-07T10:00", 30, _invited("declined", "Vendor")),
            (
                "Work",
                "Architecture forum",
                "2026-01-08T14:00",
                60,
                _invited("accepted", "Architect", "Tester"),
            ),
            ("Work", "Focus time", "2026-01-07T13:00", 90, {}),
            ("Work", "Retro", "2026-01-09T15:00", 45, team),
            ("Work", "Inbox zero", "2026-01-09T08:00", 30, {}),
            ("Clients", "Acme", "2026-01-05T14:00", 120, {}),
            ("Clients", "Globex", "2026-01-06T14:00", 90, {}),
            ("Home", "Gym", "2026-01-05T18:30", 60, {}),
            ("Home", "Choir", "2026-01-08T19:30", 90, {}),
            ("Family", "Swimming lesson", "2026-01-10T10:00", 45, {}),
            ("Uni", "Statistics lecture", "2026-10-13T18:00", 90, {}),
        ]
        for calendar, title, start, minutes, people in weekly:
            yield self._event(calendar, title, start, minutes, rule=parse_rule("FREQ=WEEKLY"), **people)
        yield self._event(
            "Work", "Stand-up", "2026-01-05T09:00", 15, rule=parse_rule("FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR")
        )
        yield self._event("Work", "All hands", "2026-01-02T11:00", rule=parse_rule("FREQ=MONTHLY;BYDAY=1FR"))
        yield self._event("Family", "Wedding anniversary", "2015-06-20", 1, rule=parse_rule("FREQ=YEARLY"))

    def _named_events(self) -> Iterator[Event]:
        event, new_york = self._event, "America/New_York"
        link = "Join: https://meet.google.com/abc-defg-hij"
        yield event(
            "Work",
            "Launch review",
            "2027-03-10T11:00",
            notes=link,
            **_invited("accepted", "Analyst", "Writer"),
        )
        yield event("Work", "Mock-ups", "2027-03-10T15:00", 30, **_hosting("Designer"))
        yield event("Work", "Write the brief", "2027-03-10T16:00", notes="Outline is in the team folder.")
        yield event("Work", "Interview", "2027-03-11T14:30", **_hosting("Recruiter"))
        yield event("Work", "Conference", "2027-03-16T09:30", 420, location="Hall 3")
        yield event("Work", "Security training", "2027-03-17T11:00", **_invited("pending", "Trainer"))
        yield event("Work", "Quarterly review", "2027-03-25T11:00", **_invited("pending", "Manager"))
        yield event("Work", "Vendor demo", "2027-03-18T11:00", id="demo")
        yield event("Work", "Team photo", "2027-03-19T12:00", id="photo")
        for start in ("2026-06-02T12:00", "2026-11-17T12:00", "2027-04-20T12:00"):
            yield event("Work", "Accounts", start, **_hosting("Auditor"))
        for start in ("2025-07-03T08:00", "2026-01-14T08:00"):
            yield event("Home", "Dentist", start)
        yield event("Home", "Haircut", "2027-03-27T11:00", 30, location="Barber on Kastanienallee")
        yield event("Home", "Farmers' market", "2027-03-14T10:00", 120)
        yield event("Family", "Parents' evening", "2027-03-22T18:00", notes="Room 12. Bring the report card.")
        yield event("Family", "Parents' evening", "2027-03-22T18:00")
        yield event("Home", "Car service", "2027-03-24T08:00")
        yield event("Home", "Car service", "2027-03-24T08:00")
        yield event("Travel", "Taxi to JFK", "2027-04-02T15:00", zone=new_york)
        yield event("Travel", "Flight to Berlin", "2027-04-02T18:00", 480, zone=new_york)
        yield event("Travel", "Hotel Mitte", "2027-04-03", 3)
        for day, title in ((3, "Museum"), (4, "Boat tour"), (5, "Concert")):
            yield event("Travel", title, f"2027-04-0{day}T15:00", 120)

    def _other_events(self) -> Iterator[Event]:
        """Fill the weekdays of the last 28 weeks, and the next two, leaving this week as it is named."""
        for offset in range(-200, 19):
            day = TODAY + timedelta(offset)
            for hour in self._chance.sample(
                (8, 12, 15, 16, 17), 5 if offset < -2 else 2 if offset > 4 else 0
            ):
                if day.weekday() < 5:
                    title = f"{self._chance.choice(_TOPICS)} {self._chance.choice(_FORMS)}"
                    guest = f"Colleague {self._chance.randrange(40)}"
                    people = self._chance.choice(({}, _hosting(guest), _invited("accepted", guest)))
                    yield self._event("Work", title, f"{day}T{hour:02}:00", 30, **people)

    def _reminder(
        self, name: str, title: str, due: str | None = None, rule: str = "", **fields: Any
    ) -> Reminder:
        when = Due(at=instant(due), zone=ZONE) if due else None
        if when and due and len(due) == 10:
            when = replace(when, zone=None, day=due)
        return Reminder(
            id=f"reminder-{next(self._serial)}",
            calendar_id=self._lists[name],
            title=title,
            due=when,
            rule=parse_rule(rule) if rule else None,
            repeats=bool(rule),
            **fields,
        )

    def _named_reminders(self) -> Iterator[Reminder]:
        reminder = self._reminder
        yield reminder("Groceries", "Buy oat milk")
        for title in ("Apples", "Rice", "Coffee", "Soap", "Lentils", "Butter"):
            yield reminder("Groceries", title, completed=True, completed_at=instant("2027-03-09T18:00"))
        yield reminder("Work", "Submit expenses", "2027-03-10", priority=1)
        yield reminder("Work", "Send the weekly report", "2027-03-08T16:00", "FREQ=WEEKLY")
        yield reminder("Work", "Draft the proposal", "2027-03-12")
        yield reminder("Work", "Review the budget", "2027-03-15")
        yield reminder("Tasks", "Pay the rent", "2027-04-01", "FREQ=MONTHLY")
        yield reminder("Tasks", "Take the pill", "2027-03-10T09:00", "FREQ=DAILY")
        yield (offsite := reminder("Work", "Offsite"))
        for title in ("Book the venue", "Order lunch"):
            yield reminder("Work", title, extras=Extras(parent=Parent(id=offsite.id)))
        yield reminder("Errands", "Post the parcel", extras=Extras(tags=("errand",)))
        yield reminder("Errands", "Renew the passport", notes="Photos are in the desk drawer.")

    def _other_reminders(self) -> Iterator[Reminder]:
        choice, between = self._chance.choice, self._chance.randint
        for number in range(682):
            name, title = (
                choice(("Tasks", "Work", "Errands")),
                f"{choice(_CHORES)} {choice(_THINGS)} {number}",
            )
            if number < 394:
                done = instant(f"{TODAY - timedelta(between(1, 170))}T17:00")
                yield self._reminder(name, title, completed=True, completed_at=done)
            else:
                days = between(-40, -1) if number < 422 else between(1, 200)
                due = None if number >= 668 else str(TODAY + timedelta(days))
                yield self._reminder(name, title, due, priority=1 if number % 25 == 0 else 0)
