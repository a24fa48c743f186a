"""Lets the later items of a dry run see a series as the earlier ones would leave it."""

from collections.abc import Iterable

from rcc.store.context import Context
from rcc.store.moves import PreviewedSeries
from rcc.times.intervals import Interval
from rcc.wire.records import Event
from rcc.writes.events.series import Series, by_slot, given_slots, occurrence_of, slots_of


def note_previewed_series(ctx: Context, short_id: str, series: Series | None) -> None:
    """Record the series that a previewed change would leave, in place of all its stored occurrences."""

    def occurrence(slot: str) -> Event | None:
        return occurrence_of(ctx, series, slot) if series and given_slots(ctx, series.event, [slot]) else None

    def slots(bounds: Interval) -> Iterable[str]:
        if series is None:
            return ()
        timing = series.event.timing
        return slots_of(ctx, series.event, bounds[1], bounds[0] - (timing.end - timing.start))

    ctx.previewed_series[short_id] = PreviewedSeries(occurrence, slots)
    for slot in _previewed_exceptions(ctx, short_id):
        del ctx.previewed_states[short_id, slot]
    if series:
        exceptions = dict.fromkeys(series.cancelled) | by_slot(series.detached + series.extra)
        ctx.previewed_states |= {(short_id, slot): each for slot, each in exceptions.items()}


def with_previewed_exceptions(ctx: Context, short_id: str, series: Series) -> Series:
    """Return the series with the occurrences that earlier items would have edited or cancelled."""
    previewed = _previewed_exceptions(ctx, short_id)
    rest = series.part(series.event, lambda slot: slot not in previewed)
    return Series(
        series.event,
        (*rest.cancelled, *(slot for slot, each in previewed.items() if each is None)),
        (*rest.detached, *(each for each in previewed.values() if each and each.detached)),
        (*rest.extra, *(each for each in previewed.values() if each and _is_extra(ctx, series, each))),
    )


def _is_extra(ctx: Context, series: Series, occurrence: Event) -> bool:
    return not (occurrence.detached or given_slots(ctx, series.event, [occurrence.slot or ""]))


def _previewed_exceptions(ctx: Context, short_id: str) -> dict[str, Event | None]:
    return {
        slot: each if isinstance(each, Event) else None
        for (of, slot), each in ctx.previewed_states.items()
        if of == short_id and slot
    }
