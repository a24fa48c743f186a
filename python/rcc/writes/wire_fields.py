"""Picks the fields that a save sends to the helper out of the state that is wanted."""

from collections.abc import Collection

from msgspec.structs import replace

from rcc.store.context import Context
from rcc.store.fields import WRITABLE, ascii_url, kind_of
from rcc.times.slots import SeriesClock
from rcc.wire.calls import EventFields, ReminderFields
from rcc.wire.records import Event, Item, Reminder
from rcc.writes.compare import current_calendar_id, with_explicit_day
from rcc.writes.values import FieldValues

_NEVER_CLEARED = ("availability", "completed_at")  # the wire has no way to unset these


def event_fields(ctx: Context, event: Event, names: Collection[str]) -> EventFields:
    """Return the named fields of `event` that a store can write."""
    # A new location drops the old one's map pin, unless a pin is sent with it.
    pin = ["geo"] if "location" in names and event.geo else []
    return EventFields(**_values(ctx, event, [*names, *pin]))


def reminder_fields(ctx: Context, reminder: Reminder, names: Collection[str]) -> ReminderFields:
    """Return the named fields of `reminder` that a store can write."""
    if "rule" in names and reminder.rule and reminder.due and not ctx.store_can("stores_any_rule"):
        clock = SeriesClock.of_reminder(reminder.due, ctx.zone)
        reminder = replace(reminder, rule=with_explicit_day(reminder.rule, clock))
    return ReminderFields(**_values(ctx, reminder, names))


def names_to_create(item: Item) -> list[str]:
    """Return the fields that have a value, and always `alarms`, or the store would add its default ones."""
    return [name for name in WRITABLE[kind_of(item)] if getattr(item, name) or name == "alarms"]


def names_to_update(names: list[str], current: Item, wanted: Item) -> list[str]:
    """Return `names`, with `rule` added if the item moves and its rule is written differently.

    Two rule ends that give the same dates at one time of day, and so compare as equal, may not at another.
    """
    moves = "timing" in names or "due" in names
    return [*names, "rule"] if moves and current.rule != wanted.rule else names


def _values(ctx: Context, item: Item, names: Collection[str]) -> FieldValues:
    item = replace(item, calendar_id=current_calendar_id(ctx, item))
    if not ctx.store_can("keeps_urls"):  # left to encode it, Foundation would encode each % again
        item = replace(item, url=ascii_url(item.url))
    values = {name: getattr(item, name) for name in WRITABLE[kind_of(item)] if name in names}
    return {name: value for name, value in values.items() if value is not None or name not in _NEVER_CLEARED}
