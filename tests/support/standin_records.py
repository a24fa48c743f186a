"""Turns wire records into the stand-in's own. Numbers are the raw values of EventKit's enums."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any
from urllib.parse import quote
from zoneinfo import ZoneInfo

from rcc.wire.records import Availability, Due, Event, Geo, Person, Recurrence, Reminder, Timing
from tests.support.standin_log import Json

AVAILABILITIES: tuple[Availability, ...] = ("busy", "free", "tentative", "unavailable")

_MY_ADDRESS = "me@example.com"
_ANSWERS = ("unknown", "pending", "accepted", "declined", "tentative", "delegated")
_STATUSES = {"tentative": 2, "canceled": 3}
_PROXIMITIES = {"arrive": 1, "leave": 2}
_WEEKDAYS = {day: number for number, day in enumerate(("SU", "MO", "TU", "WE", "TH", "FR", "SA"), 1)}
_DAY = 86_400


def identifier(key: int, generation: int) -> str:
    return f"{key >> 32:08X}-{key >> 16 & 0xFFFF:04X}-{key & 0xFFFF:04X}-{generation:04X}-{0:012X}"


def key_of(identifier: str) -> int:
    return int("".join(identifier.split("-")[:3]), 16)


def availability_mask(availabilities: Iterable[Availability]) -> int:
    return sum({1 << AVAILABILITIES.index(availability) for availability in availabilities})


def stored_item(item: Event | Reminder, local: str) -> Json:
    """Return the stored fields, without the key, calendar and timestamps."""
    details = _present(
        title=item.title,
        place=_place(item.location, item.geo if isinstance(item, Event) else None),
        notes=item.notes,
        url=item.url,
        alarms=_alarms(item) or None,
        created=item.created,
    )
    own: Json
    if isinstance(item, Event):
        own = {"timing": _timing(item.timing, local), "cancelled": [], "detached": []}
        zone = own["timing"].get("zone")
        details |= _present(
            availability=AVAILABILITIES.index(item.availability or "busy") or None,
            status=_STATUSES.get(item.status or ""),
            attendees=[_person(person) for person in item.attendees] or None,
            organizer=item.organizer and _person(item.organizer),
        )
    else:
        own = _present(
            due=item.due and _due(item.due, local),
            start=item.start and _due(item.start, local),
            priority=item.priority,
            completed=item.completed,
            completedAt=item.completed_at,
        )
        if extras := item.extras:
            own |= _present(tags=extras.tags, flagged=extras.flagged, links=extras.links)
        zone = own.get("due", {}).get("zone")
    rules = [_rule(item.rule, zone, local)] if item.rule else []
    return {"externalId": item.id, "details": details, "rules": rules, **own}


def stored_time(slot: str, zone: str | None, local: str) -> int:
    """Parse a slot to an instant if the item has a zone, and otherwise to a wall time."""
    moment = datetime.fromisoformat(slot)
    if zone:
        return int(moment.replace(tzinfo=moment.tzinfo or _tzinfo(zone)).timestamp())
    return (
        _wall(int(moment.timestamp()), local)
        if moment.tzinfo
        else int(moment.replace(tzinfo=UTC).timestamp())
    )


def _present(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def _tzinfo(zone: str) -> tzinfo | None:
    offset = zone.removeprefix("GMT")
    return datetime.strptime(offset, "%z").tzinfo if offset.startswith(("+", "-")) else ZoneInfo(zone)


def _foundation_name(zone: str | None) -> str | None:
    return f"GMT{zone.replace(':', '')}" if zone and zone[0] in "+-" else zone


def _wall(instant: int, zone: str) -> int:
    return int(datetime.fromtimestamp(instant, _tzinfo(zone)).replace(tzinfo=UTC).timestamp())


def _midnight(day: str) -> int:
    return (date.fromisoformat(day) - date(1970, 1, 1)) // timedelta(seconds=1)


def _timing(timing: Timing, local: str) -> Json:
    if timing.first_day:
        end = _midnight(timing.last_day or timing.first_day) + _DAY
        return {"start": _midnight(timing.first_day), "end": end, "allDay": True}
    if timing.zone:
        return {
            "start": timing.start,
            "end": timing.end,
            "zone": _foundation_name(timing.zone),
            "allDay": False,
        }
    return {"start": _wall(timing.start, local), "end": _wall(timing.end, local), "allDay": False}


def _due(due: Due, local: str) -> Json:
    if due.day:
        return {"wall": _midnight(due.day), "dayOnly": True}
    return _present(wall=_wall(due.at, due.zone or local), zone=_foundation_name(due.zone), dayOnly=False)


def _place(title: str | None, geo: Geo | None) -> Json | None:
    if geo is None:
        return None if title is None else {"title": title}
    return _present(title=title, latitude=geo.latitude, longitude=geo.longitude, radius=geo.radius or None)


def _alarms(item: Event | Reminder) -> list[Json]:
    alarms = [_present(offset=alarm.offset, at=alarm.at) for alarm in item.alarms]
    if isinstance(item, Reminder) and (place := item.place):
        proximity = _PROXIMITIES[place.proximity]
        alarms.append({"offset": 0, "place": _place(place.title, place.geo), "proximity": proximity})
    return alarms


def _person(person: Person) -> Json:
    email = person.email or (_MY_ADDRESS if person.is_me else None)
    return _present(
        name=person.name,
        url=f"mailto:{quote(email, safe='@+')}" if email else "invalid:nomail",
        status=_ANSWERS.index(person.status),
        role=2 if person.optional else 1,
        type=2 if person.is_resource else 1,
        isMe=person.is_me,
    )


def _rule(rule: Recurrence, zone: str | None, local: str) -> Json:
    if rule.other or rule.frequency not in ("DAILY", "WEEKLY", "MONTHLY", "YEARLY"):
        raise ValueError(f"EventKit cannot hold {rule}")
    until = rule.until if rule.until is None or "T" in rule.until else f"{rule.until}T235959"
    return _present(
        frequency=rule.frequency,
        interval=rule.interval,
        count=rule.count,
        until=until and stored_time(until, zone, local),
        weekdays=[{"day": _WEEKDAYS[weekday.day], "nth": weekday.nth} for weekday in rule.by_day] or None,
        monthDays=rule.by_month_day or None,
        months=rule.by_month or None,
        weeks=rule.by_week or None,
        yearDays=rule.by_year_day or None,
        positions=rule.by_position or None,
        weekStart=_WEEKDAYS[rule.week_start],
    )
