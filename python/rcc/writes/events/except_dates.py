"""Leaves days out of a series as it is created."""

from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from rcc.errors import RccError, quoted
from rcc.store.context import Context
from rcc.times.parse import parse_moment
from rcc.times.slots import SeriesClock
from rcc.wire.records import Event
from rcc.writes.events.series import Series, plain_occurrence, slots_of

MAX_LEFT_OUT = 500  # EventKit needs a save for each
_LOOK_AHEAD = 10 * 366 * 86_400  # for the first occurrence after the last day left out


def without_dates(ctx: Context, master: Event, except_dates: Sequence[str]) -> Series:
    """Return the series with its occurrences on these days, or ranges of days, cancelled.

    It starts at the first one that is left, since stores differ over a cancelled start.
    """
    if not except_dates:
        return Series(master)
    if master.rule is None:
        raise RccError("invalid_argument", "except_dates leaves days out of a series. Give recurrence too.")
    ranges = [_read_days(ctx, text) for text in except_dates]
    clock = SeriesClock.of_event(master.timing, ctx.zone)
    slots = slots_of(ctx, master, clock.zone.midnight(max(last for _, last in ranges)) + _LOOK_AHEAD)
    left_out = {
        slot for slot, wall in slots.items() if any(first <= wall.date() <= last for first, last in ranges)
    }
    passed, start = next(((n, slot) for n, slot in enumerate(slots) if slot not in left_out), (0, None))
    if start is None:
        raise RccError("invalid_argument", "except_dates leaves out every occurrence. Check the days.")
    if len(left_out) - passed > MAX_LEFT_OUT:
        message = f"except_dates leaves out at most {MAX_LEFT_OUT} occurrences. Make two series instead."
        raise RccError("invalid_argument", message)
    if not left_out:
        ctx.warn("no_such_dates", "The series has no occurrence on any of except_dates. Check them.")
    rule = replace(master.rule, count=master.rule.count and master.rule.count - passed)
    master = replace(plain_occurrence(ctx, master, start), rule=rule)
    return Series(master, cancelled=tuple(sorted(slot for slot in left_out if slot > start)))


def _read_days(ctx: Context, text: str) -> tuple[date, date]:
    """Parse a day, or `first/last`, and return both ends."""
    parts = text.split("/") if text.count("/") == 1 else [text]
    moments = [parse_moment(each, name="except_dates", zone=ctx.zone, now=ctx.now) for each in parts]
    if moments[-1].day < moments[0].day:
        raise RccError(
            "invalid_datetime", f"except_dates: {quoted(text)} ends before it starts. Swap the days."
        )
    return moments[0].day, moments[-1].day
