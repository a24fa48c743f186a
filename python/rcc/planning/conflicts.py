"""Finds the times at which the user is expected in two places."""

from collections.abc import Iterable
from dataclasses import dataclass

from rcc.planning.meetings import Meeting
from rcc.times.intervals import Interval, merged, within


@dataclass(frozen=True, slots=True)
class Conflict:
    """Describes an unbroken stretch in which two or more busy meetings overlap, with every meeting in it."""

    start: int
    end: int
    meetings: list[Meeting]


def find_conflicts(meetings: Iterable[Meeting], bounds: Interval) -> list[Conflict]:
    """Return the conflicts within `bounds`, in order. Twenty meetings at once make one, and not 190 pairs."""
    busy = sorted((each for each in meetings if each.busy and each.start < each.end), key=lambda m: m.start)
    doubled, taken_until = [], bounds[0]
    for meeting in busy:
        doubled.append((meeting.start, min(meeting.end, taken_until)))
        taken_until = max(taken_until, meeting.end)
    conflicts, begun = [], 0
    involved: list[Meeting] = []
    for start, end in within(merged(doubled), bounds):
        while begun < len(busy) and busy[begun].start < end:
            involved.append(busy[begun])
            begun += 1
        involved = [each for each in involved if each.end > start]
        conflicts.append(Conflict(start, end, involved.copy()))
    return conflicts
