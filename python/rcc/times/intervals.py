"""Stretches of time, as [start, end) pairs of instants."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

Interval = tuple[int, int]


def merged(spans: Iterable[Interval]) -> list[Interval]:
    """In order, with those that touch joined and empty ones dropped."""
    joined: list[Interval] = []
    for start, end in sorted(spans):
        if end <= start:
            continue
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def within(spans: Sequence[Interval], bounds: Interval) -> list[Interval]:
    """The parts of merged spans that lie inside the bounds."""
    low, high = bounds
    parts = []
    index = bisect_right(spans, low, key=lambda span: span[1])
    while low < high and index < len(spans) and spans[index][0] < high:
        parts.append((max(low, spans[index][0]), min(high, spans[index][1])))
        index += 1
    return parts


def common(these: Sequence[Interval], those: Sequence[Interval]) -> list[Interval]:
    """The time that is in both. Each must be merged."""
    return [part for span in these for part in within(those, span)]


def without(these: Sequence[Interval], those: Sequence[Interval]) -> list[Interval]:
    """The time that is in the first alone. Each must be merged."""
    rest = []
    for start, end in these:
        for taken_start, taken_end in [*within(those, (start, end)), (end, end)]:
            if start < taken_start:
                rest.append((start, taken_start))
            start = taken_end
    return rest


def minutes_in(spans: Iterable[Interval]) -> int:
    """Time that several cover counts once."""
    return round(sum(end - start for start, end in merged(spans)) / 60)
