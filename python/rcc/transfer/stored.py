"""Reads a stored item whole, and digests it, so that a later import can tell whether it was edited."""

from collections.abc import Iterable

from msgspec.json import encode

from rcc.state.digests import digest_of
from rcc.store.context import Context
from rcc.store.fields import fields_of
from rcc.store.lookup import fetch
from rcc.times.intervals import Interval
from rcc.times.slots import SeriesClock
from rcc.times.zones import UTC
from rcc.wire.records import Event, Item, Kind, Reminder
from rcc.writes.compare import in_local_zone
from rcc.writes.events.series import Series, edited_occurrences, exception_range_of, horizon
from rcc.writes.events.series_reading import read_series

State = Series | Reminder


def item_of(state: State) -> Event | Reminder:
    return state.event if isinstance(state, Series) else state


def tracked_range(ctx: Context, states: Iterable[State | None]) -> Interval | None:
    """Return the range that holds these series' exceptions.

    There is none in a store that `restores_originals`, where the item's text carries them.
    """
    series = [each for each in states if isinstance(each, Series) and each.event.slot]
    if not series or ctx.store_can("restores_originals"):
        return None
    instants = [each.event.timing.start for each in series]
    for each in series:
        clock = SeriesClock.of_event(each.event.timing, ctx.zone)
        instants += map(clock.instant, (*each.cancelled, *(one.slot or "" for one in each.detached)))
    return exception_range_of(ctx, horizon(ctx, *instants), *(each.event for each in series))


def with_exceptions(ctx: Context, event: Event) -> Series:
    return read_series(ctx, event, tracked_range(ctx, [Series(event)]))


def fetch_state(ctx: Context, kind: Kind, short_id: str) -> State | None:
    item = fetch(ctx, kind, short_id, original=True)
    if isinstance(item, Event):
        return with_exceptions(ctx, item)
    return item if isinstance(item, Reminder) else None


def state_digest(ctx: Context, state: State) -> str:
    """Return a digest of an item's content. A sync, a move or a change of the local zone leaves it alone."""
    item = item_of(state)
    if item.original and item.fingerprint:
        return item.fingerprint
    if isinstance(state, Reminder):
        return digest_of(_content(ctx, state))
    edited = {slot: _content(ctx, each) for slot, each in edited_occurrences(ctx, state).items()}
    return digest_of([_content(ctx, item), sorted(state.cancelled), edited])


def _content(ctx: Context, item: Item) -> dict[str, object]:
    item = in_local_zone(item, ctx.zone, UTC)
    values = {each.name: each.value(item) for each in fields_of(item) if each.access == "writable"}
    values |= {"calendar_id": None, "alarms": sorted(encode(each).decode() for each in item.alarms)}
    return {name: value for name, value in values.items() if value}
