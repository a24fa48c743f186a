"""Set operations on intervals, which are [start, end) pairs of instants."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

Interval = tuple[int, int]


def merged(intervals: Iterable[Interval]) -> list[Interval]:
    """Return the intervals in order, with those that touch joined and empty ones dropped."""
    joined: list[Interval] = []
    for start, end in sorted(intervals):
        if end <= start:
            continue
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def within(intervals: Sequence[Interval], bounds: Interval) -> list[Interval]:
    """Return the parts of merged intervals that lie inside the bounds."""
    low, high = bounds
    parts = []
    index = bisect_right(intervals, low, key=lambda interval: interval[1])
    while low < high and index < len(intervals) and intervals[index][0] < high:
        parts.append((max(low, intervals[index][0]), min(high, intervals[index][1])))
        index += 1
    return parts


def common(these: Sequence[Interval], those: Sequence[Interval]) -> list[Interval]:
    """Return the time that is in both lists. Each must be merged."""
    return [part for interval in these for part in within(those, interval)]


def without(these: Sequence[Interval], those: Sequence[Interval]) -> list[Interval]:
    """Return the time that is in the first list only. Each must be merged."""
    rest = []
    for start, end in these:
        for taken_start, taken_end in [*within(those, (start, end)), (end, end)]:
            if start < taken_start:
                rest.append((start, taken_start))
            start = taken_end
    return rest


def minutes_in(intervals: Iterable[Interval]) -> int:
    """Return the minutes that the intervals cover, counting overlaps once."""
    return round(sum(end - start for start, end in merged(intervals)) / 60)
