"""Comparing two states of an item by what they hold, whatever their identifiers and stamps."""

from collections.abc import Collection, Iterable
from itertools import islice, zip_longest
from typing import Any, TypeVar

from msgspec.structs import replace

from rcc.store.context import Context
from rcc.times.expansion import occurrences
from rcc.times.rules import MAX_COUNT, format_rule
from rcc.times.slots import SeriesClock
from rcc.times.zones import Zone
from rcc.wire.calls import EventFields, ReminderFields
from rcc.wire.records import Due, Event, Item, Recurrence, Reminder, Timing

T = TypeVar("T", bound=Item)

EVENT_FIELDS = EventFields.__struct_fields__
REMINDER_FIELDS = ReminderFields.__struct_fields__

_PUBLIC_NAMES = {
    "timing": "start, end or time_zone",
    "rule": "recurrence",
    "place": "place_alarm",
    "geo": "the location's map pin",
    "start": "the start date",
    "exceptions": "cancelled or moved occurrences",
}


def public_names(fields: Iterable[str], kind: str) -> str:
    home = {"calendar_id": "list" if kind == "reminder" else "calendar"}
    return "; ".join((_PUBLIC_NAMES | home).get(field, field) for field in fields)


def current_calendar_id(ctx: Context, item: Item) -> str:
    """Its calendar's identifier today: a sync, or the undo of a deletion, changes that."""
    calendar = ctx.calendars.successor_of(item.calendar_id)
    return calendar.id if calendar else item.calendar_id


def differences(ctx: Context, one: Item, other: Item) -> list[str]:
    names = (*EVENT_FIELDS, "status", "attendees") if isinstance(one, Event) else REMINDER_FIELDS
    found = [name for name in names if name != "rule" and _value(ctx, one, name) != _value(ctx, other, name)]
    return found if _same_rule(one, other, ctx.zone) else [*found, "rule"]


def event_fields(ctx: Context, event: Event, names: Collection[str]) -> EventFields:
    # A new location drops the old one's pin, unless the pin is sent with it.
    pin = ["geo"] if "location" in names and event.geo else []
    return EventFields(**_values(ctx, event, [name for name in (*names, *pin) if name in EVENT_FIELDS]))


def reminder_fields(ctx: Context, reminder: Reminder, names: Collection[str]) -> ReminderFields:
    if "rule" in names and reminder.rule and reminder.due and not ctx.store_can("stores_any_rule"):
        clock = SeriesClock.of_reminder(reminder.due, ctx.zone)
        reminder = replace(reminder, rule=_naming_its_day(reminder.rule, clock))
    return ReminderFields(**_values(ctx, reminder, names))


def with_rule_end(names: list[str], current: Item, wanted: Item) -> list[str]:
    """Two ends that give the same dates at one time of day may not at another."""
    retimed = "timing" in names or "due" in names
    return [*names, "rule"] if retimed and current.rule != wanted.rule else names


def fields_to_create(item: Item, names: Iterable[str]) -> list[str]:
    return [name for name in names if getattr(item, name) or name == "alarms"]


def grid_of(item: Item, local: Zone) -> SeriesClock | None:
    if isinstance(item, Event):
        return SeriesClock.of_event(item.timing, local)
    return SeriesClock.of_reminder(item.due, local) if isinstance(item, Reminder) and item.due else None


def when(timing: Timing) -> object:
    """A timing without the instants that an all-day one has only in the local zone."""
    return (timing.first_day, timing.last_day) if timing.first_day else timing


def same_times(one: Event, other: Event) -> bool:
    return when(replace(one.timing, zone=None)) == when(replace(other.timing, zone=None))


def same_pattern(one: Recurrence, other: Recurrence) -> bool:
    """Whatever their ends, and the order of their values."""

    def parts(rule: Recurrence) -> list[list[str]]:
        text = format_rule(replace(rule, count=None, until=None))
        return [sorted(part.replace("=", ",").split(",")) for part in text.split(";")]

    return parts(one) == parts(other)


def in_local_zone(item: T, then: Zone, now: Zone) -> T:
    """An item read in one local zone, as it reads in another. Only floating times differ."""

    def moved(instant: int) -> int:
        return now.instant(then.wall(instant))

    if isinstance(item, Event) and not item.timing.zone:
        return replace(
            item, timing=replace(item.timing, start=moved(item.timing.start), end=moved(item.timing.end))
        )
    if isinstance(item, Reminder):
        dates = {"due": item.due, "start": item.start}
        return replace(
            item,
            **{name: replace(due, at=moved(due.at)) for name, due in dates.items() if due and not due.zone},
        )
    return item


def _values(ctx: Context, item: Item, names: Iterable[str]) -> dict[str, Any]:
    values = {
        name: current_calendar_id(ctx, item) if name == "calendar_id" else getattr(item, name)
        for name in names
    }
    # A store has no way to unset these.
    return {
        name: value
        for name, value in values.items()
        if value is not None or name not in ("availability", "completed_at")
    }


def _naming_its_day(rule: Recurrence, clock: SeriesClock) -> Recurrence:
    """The same dates. Unless a start after the 28th is spelt out, EventKit takes in short months."""
    named = rule.by_day or rule.by_month_day or rule.by_month or rule.by_week or rule.by_year_day
    if named or clock.first.day <= 28:
        return rule
    if rule.frequency == "MONTHLY":
        return replace(rule, by_month_day=(clock.first.day,))
    return replace(rule, by_month=(2,)) if (rule.frequency, clock.first.month) == ("YEARLY", 2) else rule


def _value(ctx: Context, item: Item, name: str) -> object:
    value = getattr(item, name)
    if name == "calendar_id":
        return current_calendar_id(ctx, item)
    if name == "attendees":  # their answers are theirs to change
        return {(person.email, person.name) for person in value}
    if name == "alarms":
        return set(value)
    if name == "availability" and isinstance(item, Event):
        return value or ("free" if item.timing.first_day else "busy")
    if isinstance(value, Timing):
        return when(value)
    return (value.day or value) if isinstance(value, Due) else value or None


def _same_rule(one: Item, other: Item, local: Zone) -> bool:
    """A store may write the same end as a count, or as any time before the next occurrence."""
    if one.rule == other.rule:
        return True
    clock = grid_of(one, local)
    if not (one.rule and other.rule and clock):
        return False
    if not same_pattern(_naming_its_day(one.rule, clock), _naming_its_day(other.rule, clock)):
        return False
    if bool(one.rule.count or one.rule.until) != bool(other.rule.count or other.rule.until):
        return False
    if (one.rule.count, one.rule.until) == (other.rule.count, other.rule.until):
        return True
    pairs = zip_longest(occurrences(one.rule, clock), occurrences(other.rule, clock))
    return all(first == second for first, second in islice(pairs, MAX_COUNT + 1))
