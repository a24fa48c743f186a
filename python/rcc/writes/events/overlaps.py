"""Warns when an event is put in the past or on top of another, and enforces `if_free`."""

from collections.abc import Iterator, Sequence
from itertools import islice

from rcc.errors import RccError, quoted
from rcc.planning.busy import is_busy
from rcc.planning.gather import ItemReader
from rcc.store.context import Context
from rcc.store.moves import Move
from rcc.times.intervals import Interval
from rcc.wire.records import Event, Timing
from rcc.writes.events.series import Series, occurrence_of, slots_of

_YEAR = 366 * 86_400
_NAMED = 3


def check_timing(
    ctx: Context,
    event: Event,
    series: Series | None = None,
    *,
    own_id: str = "",
    from_slot: str = "",
    if_free: bool,
) -> None:
    """Warn if the event is in the past, or overlaps a busy event other than itself (`own_id`).

    If it is an occurrence of `series`, which replaces the old one from `from_slot` on, those of the coming
    year are checked too. With `if_free`, an overlap raises `conflict`, even for an event that is itself free
    or all-day. In a batch, the other items count where the batch puts them.
    """
    timing = event.timing
    if (timing.end if timing.first_day else timing.start + 60) <= ctx.now:
        ctx.warn("in_the_past", f"It starts in the past; it is now {ctx.zone.iso(ctx.now)}. Check the date.")
    can_clash = if_free or not (
        timing.first_day or timing.start == timing.end or event.availability == "free"
    )
    year = _coming_year(ctx, series) if series and (can_clash or ctx.previewing) else ()
    others = [each for each in year if each.timing != timing]
    if can_clash:
        _check_overlaps(ctx, event, others, own_id, if_free=if_free)
    if ctx.previewing:
        slot = (event.slot or "") if event.detached else from_slot
        times = sorted((event, *others), key=lambda each: each.timing.start)
        ctx.previewed_moves.append(Move(own_id, slot, event.detached, times))


def _check_overlaps(
    ctx: Context, event: Event, others: Sequence[Event], own_id: str, *, if_free: bool
) -> None:
    reader = ItemReader(ctx)
    clashes = [(each, False) for each in _clashes(reader, event, own_id)]
    unnamed = len(clashes) - _NAMED
    if unnamed <= 0:
        # One small query for each occurrence costs EventKit far less than reading the year.
        later = (clash for each in others for clash in _clashes(reader, each, own_id))
        clashes += ((each, True) for each in islice(later, _NAMED + 1 - len(clashes)))
    if if_free and not clashes:
        if any(_in_the_way(each, own_id, reader.hidden_events(_bounds(each))) for each in (event, *others)):
            raise RccError("conflict", "That time is not free, so nothing was written.")
        if reader.faults:
            raise RccError(
                "conflict", f"rcc cannot tell whether that time is free. {reader.faults[0].message}"
            )
    if not clashes:
        return
    names = ", ".join(dict.fromkeys(_describe(ctx, each, dated=dated) for each, dated in clashes[:_NAMED]))
    more = f" and {unnamed} more" if unnamed > 0 else " and more" if len(clashes) > _NAMED else ""
    if if_free:
        raise RccError(
            "conflict", f"That time is not free, so nothing was written. It overlaps {names}{more}."
        )
    ctx.warn("overlap", f"It overlaps {names}{more}.")


def _bounds(event: Event) -> Interval:
    return event.timing.start, max(event.timing.end, event.timing.start + 1)


def _clashes(reader: ItemReader, event: Event, own_id: str) -> list[Event]:
    """Return the visible events that are in the way, once the batch's other items have moved."""
    ctx, bounds = reader.ctx, _bounds(event)
    found = reader.events(None, bounds)[0]
    for move in ctx.previewed_moves if ctx.previewing else ():
        found = move.applied_to(found, bounds)
    found = _in_the_way(event, own_id, found)
    for move in ctx.coming_moves() if found else ():
        if any(map(move.covers, found)):
            found = move.applied_to(found, bounds)
    return _in_the_way(event, own_id, found)


def _in_the_way(event: Event, own_id: str, overlapping: Sequence[Event]) -> list[Event]:
    """Return the overlapping events that take up time, other than the event itself."""
    # An occurrence that is moved on its own can land on another of its series.
    others = (
        each
        for each in overlapping
        if not own_id or each.id != own_id or (event.detached and each.slot != event.slot)
    )
    return [each for each in others if is_busy(each) and each.timing.start < each.timing.end]


def _coming_year(ctx: Context, series: Series) -> Iterator[Event]:
    since = max(ctx.now, series.event.timing.start)
    length = series.event.timing.end - series.event.timing.start
    coming = slots_of(ctx, series.event, since + _YEAR, since - length)
    slots = (slot for slot in coming if slot not in series.cancelled)
    occurrences = (occurrence_of(ctx, series, slot) for slot in slots)
    return islice((each for each in occurrences if each.timing.end > since and not each.detached), 366)


def _describe(ctx: Context, event: Event, *, dated: bool = False) -> str:
    day = f"{ctx.zone.day(event.timing.start)} " if dated else ""
    return f"{quoted(event.title, 60)} ({day}{_hours(ctx, event.timing)})"


def _hours(ctx: Context, timing: Timing) -> str:
    return (
        "all day"
        if timing.first_day
        else f"{ctx.zone.iso(timing.start)[11:16]}-{ctx.zone.iso(timing.end)[11:16]}"
    )
