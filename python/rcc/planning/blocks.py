"""Fits tasks into free time, most urgent first. No I/O."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rcc.times.intervals import Interval, without

_START_STEP = 5 * 60


class Need(NamedTuple):
    """The time that one task needs."""

    seconds: int
    deadline: int | None = None  # its block must end by then
    priority: int = 0  # as in a reminder: 1 is the highest, 9 the lowest, and 0 is none


class Fit(NamedTuple):
    position: int  # of the need
    block: Interval | None
    longest_gap: int  # in seconds, of those that were left before its deadline


def fit_blocks(needs: Sequence[Need], gaps: Sequence[Interval], buffer_seconds: int, now: int) -> list[Fit]:
    """Give each need the earliest gap that holds it whole, by deadline, priority and then position.

    What is overdue can end at any time. It goes first, unless that would make another need miss its deadline.
    """

    def urgency(index: int) -> tuple[bool, int, int]:
        need = needs[index]
        return need.deadline is None, need.deadline or 0, need.priority or 10

    order = sorted(range(len(needs)), key=urgency)
    ahead = {index for index in order if (needs[index].deadline or now) > now}
    limits = [need if index in ahead else need._replace(deadline=None) for index, need in enumerate(needs)]
    overdue_first, overdue_later = (
        list(_fit_in_order(limits, each, gaps, buffer_seconds))
        for each in (order, sorted(order, key=lambda index: index not in ahead))
    )
    in_time = ahead & _placed(overdue_later)
    return overdue_first if in_time <= _placed(overdue_first) else overdue_later


def _placed(fits: list[Fit]) -> set[int]:
    return {fit.position for fit in fits if fit.block}


def _fit_in_order(
    needs: Sequence[Need], order: list[int], gaps: Sequence[Interval], buffer_seconds: int
) -> Iterator[Fit]:
    for index in order:
        need = needs[index]
        usable = [(start + -start % _START_STEP, min(end, need.deadline or end)) for start, end in gaps]
        start = next((start for start, end in usable if end - start >= need.seconds), None)
        block = None if start is None else (start, start + need.seconds)
        yield Fit(index, block, max([0, *(end - start for start, end in usable)]))
        if block:
            gaps = without(gaps, [(block[0] - buffer_seconds, block[1] + buffer_seconds)])
