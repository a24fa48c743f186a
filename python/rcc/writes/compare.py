"""Compares two states of an item by their content, ignoring ids and stamps, and what stores write
differently.
"""

from itertools import islice, zip_longest
from typing import TypeVar

from msgspec.structs import replace

from rcc.store.context import Context
from rcc.store.fields import ItemField, days_or_times, fields_of
from rcc.times.expansion import occurrences
from rcc.times.rules import MAX_COUNT, format_rule, names_days
from rcc.times.slots import SeriesClock
from rcc.times.zones import Zone
from rcc.wire.records import Event, Item, Recurrence, Reminder

T = TypeVar("T", bound=Item)


def current_calendar_id(ctx: Context, item: Item) -> str:
    """Return the native id that the item's calendar has now. A sync, or undoing its deletion, changes it."""
    calendar = ctx.calendars.successor_of(item.calendar_id)
    return calendar.id if calendar else item.calendar_id


def differences(ctx: Context, one: Item, other: Item) -> list[str]:
    """Return the names of the fields in which two states of an item differ."""

    def same(field: ItemField) -> bool:
        if field.name == "rule":
            return _same_rule(one, other, ctx.zone)
        return _comparable(ctx, one, field) == _comparable(ctx, other, field)

    return [field.name for field in fields_of(one) if field.access != "derived" and not same(field)]


def clock_of(item: Item, local: Zone) -> SeriesClock | None:
    """Return the clock on which the item repeats, or None for a reminder with no due."""
    if isinstance(item, Event):
        return SeriesClock.of_event(item.timing, local)
    return SeriesClock.of_reminder(item.due, local) if isinstance(item, Reminder) and item.due else None


def same_times(one: Event, other: Event) -> bool:
    """Return whether two events cover the same days or instants, whatever their zones."""
    return days_or_times(replace(one.timing, zone=None)) == days_or_times(replace(other.timing, zone=None))


def same_pattern(one: Recurrence, other: Recurrence) -> bool:
    """Return whether two rules are the same, apart from their ends and the order of their values."""

    def parts(rule: Recurrence) -> list[list[str]]:
        text = format_rule(replace(rule, count=None, until=None))
        return [sorted(part.replace("=", ",").split(",")) for part in text.split(";")]

    return parts(one) == parts(other)


def in_local_zone(item: T, then: Zone, now: Zone) -> T:
    """Return an item that was read in the local zone `then` as it would be read in `now`.

    Only all-day and floating times differ.
    """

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


def with_explicit_day(rule: Recurrence, clock: SeriesClock) -> Recurrence:
    """Return a rule that gives the same dates, and names its day if that is after the 28th.

    Otherwise EventKit puts an occurrence on the last day of each shorter month, which RFC 5545 skips.
    """
    if names_days(rule) or clock.first.day <= 28:
        return rule
    if rule.frequency == "MONTHLY":
        return replace(rule, by_month_day=(clock.first.day,))
    return replace(rule, by_month=(2,)) if (rule.frequency, clock.first.month) == ("YEARLY", 2) else rule


def _comparable(ctx: Context, item: Item, field: ItemField) -> object:
    if field.name == "calendar_id":
        return current_calendar_id(ctx, item)
    if field.name == "availability" and isinstance(item, Event):  # what it means when the store does not say
        return item.availability or ("free" if item.timing.first_day else "busy")
    return field.value(item) or None


def _same_rule(one: Item, other: Item, local: Zone) -> bool:
    """Return whether two items' rules give the same dates.

    A store may write the same end as a count, or as any time before the next occurrence.
    """
    if one.rule == other.rule:
        return True
    clock = clock_of(one, local)
    if not (one.rule and other.rule and clock):
        return False
    if not same_pattern(with_explicit_day(one.rule, clock), with_explicit_day(other.rule, clock)):
        return False
    if bool(one.rule.count or one.rule.until) != bool(other.rule.count or other.rule.until):
        return False
    if (one.rule.count, one.rule.until) == (other.rule.count, other.rule.until):
        return True
    pairs = zip_longest(occurrences(one.rule, clock), occurrences(other.rule, clock))
    return all(first == second for first, second in islice(pairs, MAX_COUNT + 1))
