"""Reads and writes VALARMs, both timed ones and Apple's place alarms."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from rcc.ics.dates import DateCodec, duration_text, read_duration, utc_text
from rcc.ics.failures import Refusal
from rcc.ics.places import APPLE_LOCATION, apple_location, read_geo
from rcc.ics.syntax import Component, Property
from rcc.ics.text import read_text_parameter
from rcc.wire.records import Alarm, Place

_PROXIMITY = "X-APPLE-PROXIMITY"
_PROXIMITIES: dict[str, Literal["arrive", "leave"]] = {"ARRIVE": "arrive", "DEPART": "leave"}
_NEVER = "19760401T005545Z"  # Apple's trigger for an alarm that has no time


class Anchors(NamedTuple):
    """Converts a TRIGGER, which counts from an item's start or end, to an alarm's offset.

    Offsets count from an event's start or a reminder's due time. These are the seconds from there to each
    end.
    """

    start: int = 0
    end: int = 0


def _trigger_at(text: str) -> Property:
    return Property("TRIGGER", ";VALUE=DATE-TIME", text)


def _new_alarm(trigger: Property) -> Component:
    alarm = Component("VALARM", ACTION="DISPLAY", DESCRIPTION="Reminder")
    alarm.put(trigger)
    return alarm


def _timed_alarms(
    component: Component, codec: DateCodec, anchors: Anchors
) -> Iterator[tuple[Component, Alarm]]:
    """Yield each timed VALARM with its record.

    One that is unreadable or sends an e-mail is skipped, so edits leave it alone: a record could not say
    what would be lost with it.
    """
    for child in component.children:
        trigger = child.get("TRIGGER")
        if child.name != "VALARM" or trigger is None or child.keyword("ACTION") in ("NONE", "EMAIL"):
            continue
        if child.get(_PROXIMITY) or child.get("PROXIMITY"):
            continue
        try:
            if "P" in trigger.value.upper():
                anchor = anchors.end if trigger.parameter("RELATED").upper() == "END" else anchors.start
                yield child, Alarm(offset=anchor + read_duration(trigger.value).seconds)
            else:
                yield child, Alarm(at=codec.parse(trigger).instant)
        except ValueError:
            continue


def read_alarms(component: Component, codec: DateCodec, anchors: Anchors) -> tuple[Alarm, ...]:
    return tuple(alarm for _, alarm in _timed_alarms(component, codec, anchors))


def write_alarms(
    component: Component,
    alarms: tuple[Alarm, ...],
    codec: DateCodec,
    anchors: Anchors,
    *,
    moving: bool = False,
) -> None:
    """Replace the timed alarms. One that stays keeps its VALARM, with whatever other programs put there.

    So does one that goes from one fixed time to another or, if the alarms are only `moving`, any.
    """
    stored = list(_timed_alarms(component, codec, anchors))
    timed = {child for child, _ in stored}
    component.children = [child for child in component.children if child not in timed]
    related = ";RELATED=END" if component.get("DUE") or anchors.start else ""
    for alarm in alarms:
        if kept := next((pair for pair in stored if pair[1] == alarm), None):
            stored.remove(kept)
            component.children.append(kept[0])
            continue
        if alarm.at is not None:
            trigger = _trigger_at(utc_text(alarm.at))
        elif alarm.offset is not None:
            trigger = Property("TRIGGER", related, duration_text(alarm.offset))
        else:
            raise Refusal("invalid_argument", "An alarm needs an offset or an instant.")
        spare = (pair for pair in stored if pair[1] not in alarms and (moving or (alarm.at and pair[1].at)))
        if moved := next(spare, None):
            stored.remove(moved)
            moved[0].put(trigger)
            moved[0].remove("ACKNOWLEDGED")
        component.children.append(moved[0] if moved else _new_alarm(trigger))


def move_absolute_alarms(component: Component, codec: DateCodec, moved: tuple[Alarm, ...]) -> None:
    """Give each absolute alarm its time in `moved`, which is in the order of `read_alarms`."""
    for (child, _), alarm in zip(_timed_alarms(component, codec, Anchors()), moved, strict=True):
        if alarm.at is not None:
            child.put(_trigger_at(utc_text(alarm.at)))
            child.remove("ACKNOWLEDGED")


def read_place(component: Component) -> Place | None:
    for child in component.children:
        if proximity := _PROXIMITIES.get(child.keyword(_PROXIMITY)):
            location = child.get(APPLE_LOCATION)
            title = read_text_parameter(location, "X-TITLE") if location else ""
            return Place(title=title, proximity=proximity, geo=read_geo(child))
    return None


def write_place(component: Component, place: Place | None) -> None:
    component.children = [each for each in component.children if each.keyword(_PROXIMITY) not in _PROXIMITIES]
    if place:
        alarm = _new_alarm(_trigger_at(_NEVER))
        alarm.set(_PROXIMITY, "ARRIVE" if place.proximity == "arrive" else "DEPART")
        alarm.put(apple_location(place.title, place.geo))
        component.children.append(alarm)
