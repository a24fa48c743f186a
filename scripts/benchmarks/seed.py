"""A working person's eight years back and two ahead. At scale 1: 27,000 occurrences and 2,000 reminders."""

import random
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import count
from typing import Any
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from rcc.times.rules import parse_rule
from rcc.wire.records import Alarm, Due, Event, Person, Reminder, Timing

ZONE = "Europe/Berlin"
WEEKS, WEEKS_BACK = 520, 416
MONDAY = date.today() - timedelta(date.today().weekday())
FIRST_DAY = MONDAY - timedelta(weeks=WEEKS_BACK)
ENDLESS_TITLE = "One-to-one"  # of one endless weekly series in the busiest calendar

_ENDLESS_MEETINGS, _YEAR_LONG_MEETINGS, _SINGLE_EVENTS, _REMINDERS = 20, 18, 4_700, 2_000
_TOPICS = (
    "Budget",
    "Design",
    "Hiring",
    "Launch",
    "Roadmap",
    "Support",
    "Café",
    "Travel",
    "Security",
    "Sales",
)
_FORMS = ("review", "sync", "planning", "call", "workshop", "catch-up")
_PLACES = (None, None, "Room 4", "Zürich office", "https://meet.example.com/abc-defg")
_NOTES = (None,) * 13 + ("Bring last week's figures.",) * 6 + ("Minutes, and what was agreed. " * 140,)
_ME = Person(email="me@example.com", status="accepted", is_me=True)


def fill(store: Any, scale: float) -> None:
    """`store` is either helper's, from tests/support."""
    store.zone = ZONE
    titles = ("Work", "Home", "Team", "Family", "Tasks", "Shopping", "Errands")
    made = [
        store.add_calendar(title, holds=("event" if n < 4 else "reminder",), default=n % 4 == 0)
        for n, title in enumerate(titles)
    ]
    life = _Life(made[:4], made[4:])
    store.put(*life.endless_series(scale))
    for id, slot in life.cancelled:  # while there are few files, since each call lists a folder's
        store.cancel(id, slot)
    store.put(*life.series(scale), *life.single_events(scale), *life.reminders(scale))


class _Life:
    def __init__(self, calendars: list[str], lists: list[str]) -> None:
        self._calendars, self._lists = calendars, lists
        self._chance, self._serial = random.Random(3), count()
        self.cancelled: list[tuple[str, str]] = []  # a series' id and a slot

    def endless_series(self, scale: float) -> Iterator[Event]:
        """Each is weekly, and has six moved occurrences and three cancelled ones."""
        for number in range(round(_ENDLESS_MEETINGS * scale)):
            timing = self._hours(FIRST_DAY + timedelta(number % 5))
            series = replace(self._event(timing), rule=parse_rule("FREQ=WEEKLY"))
            if number == 0:
                own = {"title": ENDLESS_TITLE, "attendees": (), "organizer": None, "notes": None}
                series = replace(series, calendar_id=self._calendars[0], **own)
            yield series
            weeks = self._chance.sample(range(1, WEEKS_BACK + 8), 9)
            yield from (self._moved(series, week) for week in weeks[:6])
            self.cancelled += [(series.id, _slot(series, week)[0]) for week in weeks[6:]]

    def series(self, scale: float) -> Iterator[Event]:
        """Each lasts a year, and is followed by another. One in five has a moved occurrence."""
        for year in range(WEEKS // 52):
            monday = FIRST_DAY + timedelta(weeks=52 * year)
            for _ in range(round(scale)):
                rule = parse_rule("FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR;COUNT=260")
                yield replace(self._event(self._hours(monday)), rule=rule)
            for number in range(round(_YEAR_LONG_MEETINGS * scale)):
                timing = self._hours(monday + timedelta(number % 5))
                series = replace(self._event(timing), rule=parse_rule("FREQ=WEEKLY;COUNT=52"))
                yield series
                if self._chance.random() < 0.2:
                    yield self._moved(series, self._chance.randrange(1, 52))

    def single_events(self, scale: float) -> Iterator[Event]:
        """One in ten is all-day, and a fifth of those last several days."""
        total = round(_SINGLE_EVENTS * scale)
        for number in range(total):
            day, kind = FIRST_DAY + timedelta(number * WEEKS * 7 // total), self._chance.random()
            yield self._event(_days(day, 5 if kind < 0.02 else 1) if kind < 0.1 else self._hours(day))

    def reminders(self, scale: float) -> Iterator[Reminder]:
        """Three in four are done. The others are undated, or due within two months."""
        for number in range(round(_REMINDERS * scale)):
            done = number % 4 > 0
            day = MONDAY + timedelta(self._chance.randint(*((-700, -1) if done else (-10, 60))))
            dues = (None, Due(at=_at(day), day=str(day)), Due(at=_at(day, 9 * 60), zone=ZONE))
            yield Reminder(
                **self._item(self._lists),
                due=self._chance.choice(dues),
                priority=self._chance.choice((0, 0, 1, 5)),
                completed=done,
                completed_at=_at(day, 18 * 60) if done else None,
            )

    def _item(self, homes: list[str]) -> dict[str, Any]:
        choice = self._chance.choice
        return {
            "id": f"item-{next(self._serial)}",
            "calendar_id": homes[0] if self._chance.random() < 0.6 else choice(homes[1:]),
            "title": f"{choice(_TOPICS)} {choice(_FORMS)}",
            "notes": choice(_NOTES),
        }

    def _event(self, timing: Timing) -> Event:
        numbers = self._chance.sample(range(200), self._chance.choice((0, 0, 0, 0, 2, 8)))
        guests = [
            Person(name=f"Guest {n}", email=f"guest{n}@example.com", status="accepted") for n in numbers
        ]
        return Event(
            **self._item(self._calendars),
            timing=timing,
            location=self._chance.choice(_PLACES),
            alarms=(Alarm(offset=-600),),
            attendees=(*guests, _ME) if guests else (),
            organizer=guests[0] if guests else None,
            availability="free" if timing.first_day else "busy",
        )

    def _hours(self, day: date) -> Timing:
        start = _at(day, self._chance.randrange(8 * 60, 18 * 60, 30))
        return Timing(start=start, end=start + self._chance.choice((1800, 1800, 3600)), zone=ZONE)

    def _moved(self, series: Event, week: int) -> Event:
        slot, day = _slot(series, week)
        return replace(series, rule=None, detached=True, slot=slot, timing=self._hours(day))


def _slot(series: Event, week: int) -> tuple[str, date]:
    """Return the slot and the day of a weekly series' occurrence."""
    start = datetime.fromtimestamp(series.timing.start, ZoneInfo(ZONE)) + timedelta(weeks=week)
    return f"{start.astimezone(ZoneInfo('UTC')):%Y%m%dT%H%M%SZ}", start.date()


def _at(day: date, minutes: int = 0) -> int:
    return int(datetime.combine(day, time(*divmod(minutes, 60)), ZoneInfo(ZONE)).timestamp())


def _days(first: date, length: int) -> Timing:
    after = first + timedelta(length)
    return Timing(start=_at(first), end=_at(after), first_day=str(first), last_day=str(after - timedelta(1)))


def seven_days(offset: int) -> dict[str, str]:
    """The range that begins this many days after the present week's Monday."""
    first = MONDAY + timedelta(offset)
    return {"from": str(first), "to": str(first + timedelta(6))}


def week(number: int) -> dict[str, str]:
    return seven_days(7 * number)
