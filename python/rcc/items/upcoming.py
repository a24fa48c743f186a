"""The next few occurrences of a series, as its store has them."""

from collections.abc import Collection
from itertools import islice

from rcc.items.context import Context
from rcc.items.lookup import fetch_event
from rcc.times.expansion import occurrences
from rcc.times.slots import Grid
from rcc.wire.records import Event

SHOWN = 5
_TRIED = 12


def next_occurrences(
    ctx: Context, series: Event, cancelled: Collection[str] = (), *, saved: bool = True
) -> list[str]:
    """Their local starts, or days. For a series not `saved` yet, what its rule would give."""
    if series.rule is None:
        return []
    grid = Grid.of_event(series.timing, ctx.zone)
    now = grid.zone.wall(ctx.now)
    since = now.replace(hour=0, minute=0, second=0) if grid.form == "day" else now
    slots = (grid.slot(wall) for wall in occurrences(series.rule, grid) if wall >= since)
    short = ctx.ids.of(series).id if saved else ""
    found: list[tuple[int, str | None]] = []
    for slot in islice((slot for slot in slots if slot not in cancelled), _TRIED):
        if not saved:
            found.append(
                (grid.instant(slot), grid.wall(slot).date().isoformat() if grid.form == "day" else None)
            )
        elif event := fetch_event(ctx, short, slot):
            found.append((event.timing.start, event.timing.first_day))
        if len(found) == SHOWN:
            break
    return [day or ctx.zone.iso(start) for start, day in sorted(found, key=lambda each: each[0])]
