"""Tracks the single events that undo made of occurrences that it could not put back in their series."""

from rcc.store.context import Context
from rcc.store.fields import WRITABLE
from rcc.store.lookup import follow_splits, record_split
from rcc.wire.records import Event
from rcc.writes.compare import differences
from rcc.writes.events.series import as_single_event


def record_copy(ctx: Context, locator: str, copy_id: str) -> None:
    record_split(ctx, locator, 0, copy_id, 0)


def unchanged_copy(ctx: Context, series_id: str, occurrence: Event) -> Event | None:
    """Return the single event that stands for an occurrence, if there is one and it still looks the same."""
    copy = follow_splits(ctx, f"{series_id}@{occurrence.slot}", 0)[1]
    if copy and set(differences(ctx, copy, as_single_event(occurrence))).isdisjoint(WRITABLE["event"]):
        return copy
    return None
