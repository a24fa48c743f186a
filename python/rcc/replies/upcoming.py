"""Lists the next few occurrences of a series, for a reply."""

from collections.abc import Callable, Collection
from itertools import islice

from rcc.errors import RccError
from rcc.store.context import Context
from rcc.store.lookup import fetch_event
from rcc.times.expansion import occurrences
from rcc.times.rules import MAX_COUNT
from rcc.times.slots import SeriesClock
from rcc.wire.records import Event

SHOWN = 5
_TRIED = 12


def next_occurrences(
    ctx: Context,
    series: Event,
    cancelled: Collection[str] = (),
    occurrence_at: Callable[[str], Event | None] | None = None,
) -> list[str]:
    """Return the local start times, or days, of the next occurrences that are not `cancelled`.

    Each is fetched from the store, unless `occurrence_at` is given to look it up by its slot.
    """
    if series.rule is None:
        return []
    clock = SeriesClock.of_event(series.timing, ctx.zone)
    now = clock.zone.wall(ctx.now)
    since = now.replace(hour=0, minute=0, second=0) if clock.form == "day" else now
    slots = (clock.slot(wall) for wall in islice(occurrences(series.rule, clock), MAX_COUNT) if wall >= since)
    try:
        tried = list(islice((slot for slot in slots if slot not in cancelled), _TRIED))
    except RccError:  # a rule that only its store can work out
        return []
    found = map(occurrence_at or (lambda slot: fetch_event(ctx, ctx.ids.of(series).id, slot)), tried)
    timings = sorted(
        (event.timing for event in islice(filter(None, found), SHOWN)), key=lambda each: each.start
    )
    return [each.first_day or ctx.zone.iso(each.start) for each in timings]
