"""Reads a scan of events backwards, from the end of its range.

Stores only expand a series forwards, so this asks for ever earlier windows of time until the page is full.
"""

import time
from collections.abc import Iterator

from msgspec.structs import replace

from rcc.store.context import Context
from rcc.times.zones import DAY_SECONDS
from rcc.wire.calls import EventPage, ScanEvents
from rcc.wire.records import Event

_FIRST_WINDOW = 7 * DAY_SECONDS
_GROWTH = 4
_WINDOW_EVENTS = 1000  # a window that holds more is asked for again, shorter


def latest_first(ctx: Context, scan: ScanEvents) -> EventPage:
    """Return the page that the scan would give if its order were reversed.

    If time runs out, what starts before `stopped_at` is still to be read.
    """
    after = (key.at or 0, key.id, key.slot or "") if (key := scan.after) else None
    # Which occurrence of a series is its latest can only be told from the end of the range.
    end = scan.end if after is None or scan.one_per_series else min(scan.end, max(after[0], scan.start) + 1)
    began = time.monotonic()
    items: list[Event] = []
    seen: set[str] = set()
    for start, window in _windows(ctx, replace(scan, end=end, after=None, one_per_series=False)):
        for event in reversed(window):
            if scan.one_per_series and event.id in seen:
                continue
            seen.add(event.id)
            if after is None or (event.timing.start, event.id, event.slot or "") < after:
                if len(items) == scan.limit:
                    return EventPage(items=tuple(items), has_more=True)
                items.append(event)
        is_late = scan.seconds is not None and time.monotonic() - began >= scan.seconds
        if is_late and scan.start < start < (after[0] if after else end):
            return EventPage(items=tuple(items), stopped_at=start)
    return EventPage(items=tuple(items))


def _windows(ctx: Context, scan: ScanEvents) -> Iterator[tuple[int, list[Event]]]:
    """Yield each window's start, and the events that start in it.

    The earliest also has those that began before the range.
    """
    end, length = scan.end, _FIRST_WINDOW
    while end > scan.start:
        start, began = max(scan.start, end - length), time.monotonic()
        window = replace(scan, start=start, end=end, limit=_WINDOW_EVENTS)
        can_shrink = end - start > DAY_SECONDS
        page = ctx.call_helper(window if can_shrink else replace(window, limit=None, seconds=None))
        if page.has_more or page.stopped_at is not None:
            length = (end - start) // _GROWTH
            continue
        is_quick = scan.seconds is None or (time.monotonic() - began) * _GROWTH < scan.seconds
        yield start, [each for each in page.items if each.timing.start >= start or start == scan.start]
        end = start
        if is_quick and len(page.items) * _GROWTH < _WINDOW_EVENTS:
            length *= _GROWTH
