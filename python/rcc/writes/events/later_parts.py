"""Finds the later parts of a split series, which EventKit changes or deletes along with an earlier part."""

from rcc.errors import RccError
from rcc.store.context import Context
from rcc.store.lookup import fetch_event, split_relatives
from rcc.wire.calls import FindLaterParts
from rcc.wire.records import Event


def later_parts(ctx: Context, master: Event) -> list[Event]:
    """Return the master of each part that a save of this one may reach, in order.

    EventKit names them through an undocumented method. In case that is gone, rcc's own splits count too.
    """
    later = (each for each in _other_parts(ctx, master) if each.timing.start > master.timing.start)
    return sorted(later, key=lambda each: each.timing.start)


def stay_in_order(ctx: Context, master: Event, shift: int, *, split_at: int | None = None) -> bool:
    """Return whether the later parts can be put back after a save that moves the series by `shift` seconds.

    Putting one back reaches every part that starts after it. So once moved, each must still start after the
    parts that stay, and after the new part that a split at the instant `split_at` makes.
    """
    if shift >= 0 and split_at is None:
        return True
    start, starts = master.timing.start, sorted(each.timing.start for each in _other_parts(ctx, master))
    later, staying = [at for at in starts if at > start], [at for at in starts if at <= start]
    if split_at is not None:
        staying += [start, split_at + shift]
    is_tied = shift < 0 and len(set(later)) < len(later)
    return not later or (not is_tied and all(at < later[0] + shift for at in staying))


def require_parts_in_order(ctx: Context, master: Event, wanted: Event) -> None:
    """Refuse to move a whole series so far back that its later parts could not be put back."""
    if not stay_in_order(ctx, master, wanted.timing.start - master.timing.start):
        raise RccError(
            "unsupported",
            "This is one part of a split series, and macOS would move the other parts out of order with it. "
            "Use the scope this_occurrence, or move it in Calendar.",
        )


def _other_parts(ctx: Context, master: Event) -> list[Event]:
    if ctx.store_can("splits_anywhere"):
        return []
    recorded = (fetch_event(ctx, each) for each in split_relatives(ctx, ctx.ids.short_id(master)))
    parts = {each.id: each for each in (*ctx.call_helper(FindLaterParts(id=master.id)), *recorded) if each}
    return [each for each in parts.values() if ctx.calendars.get(each.calendar_id)]
