"""Reads a scan of events backwards, from the end of its range.

Stores only expand a series forwards, so this asks for ever earlier windows of time until the page is full.
"""

from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from rcc.store.context import Context
from rcc.times.zones import DAY_SECONDS
from rcc.wire.calls import EventPage, ScanEvents
from rcc.wire.records import Event

_FIRST_WINDOW = 7 * DAY_SECONDS
_GROWTH = 4
_WINDOW_EVENTS = 1000  # a window that holds more is asked for again, shorter


def latest_first(ctx: Context, scan: ScanEvents) -> EventPage:
    """Return the page that the scan would give if its order were reversed."""
    found = _backwards(ctx, scan)
    items = tuple(islice(found, scan.limit))
    return EventPage(items=items, has_more=next(found, None) is not None)


def _backwards(ctx: Context, scan: ScanEvents) -> Iterator[Event]:
    after = (key.at or 0, key.id, key.slot or "") if (key := scan.after) else None
    # Which occurrence of a series is its latest can only be told from the end of the range.
    end = scan.end if after is None or scan.one_per_series else min(scan.end, max(after[0], scan.start) + 1)
    seen: set[str] = set()
    for window in _windows(ctx, replace(scan, end=end, after=None, one_per_series=False)):
        for event in reversed(window):
            if scan.one_per_series and event.id in seen:
                continue
            seen.add(event.id)
            if after is None or (event.timing.start, event.id, event.slot or "") < after:
                yield event


def _windows(ctx: Context, scan: ScanEvents) -> Iterator[list[Event]]:
    """Yield the events that start in each window. The earliest also has those that began before the range."""
    end, length = scan.end, _FIRST_WINDOW
    while end > scan.start:
        start = max(scan.start, end - length)
        can_shrink = end - start > DAY_SECONDS
        limit = _WINDOW_EVENTS if can_shrink else None
        page = ctx.call_helper(replace(scan, start=start, end=end, limit=limit))
        if page.has_more:
            length = (end - start) // _GROWTH
            continue
        yield [each for each in page.items if each.timing.start >= start or start == scan.start]
        end = start
        if len(page.items) * _GROWTH < _WINDOW_EVENTS:
            length *= _GROWTH
