"""Reads all that a calendar or list holds, so that its deletion can be journaled with it and undone."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from rcc.errors import RccError, quoted
from rcc.store.context import Context
from rcc.store.ids import identity_of
from rcc.store.lookup import fetch_event, fetch_reminder
from rcc.times.rules import week_start_matters
from rcc.wire.calls import ScanEvents, ScanReminders
from rcc.wire.records import Calendar, Event, Item, Kind
from rcc.writes.change import AnyChange
from rcc.writes.events.changes import EventChange
from rcc.writes.events.series import Series, exception_range_of, horizon
from rcc.writes.events.series_reading import read_series
from rcc.writes.reminders.changes import ReminderChange

# The years 1601 to 2400, in which EventKit's helper counts a calendar's events before it deletes it.
_START, _END = -11_644_473_600, 13_601_088_000
_SHARE_OF_TIMEOUT = 0.75  # a search stops after this much of `helper_timeout`, in time to say why


def items_in(
    ctx: Context, calendar: Calendar, kind: Kind, limit: int | None = None, *, until: int = _END
) -> Sequence[Item]:
    """Return the calendar's items of one kind, completed ones included. A series counts once."""
    if kind not in calendar.holds:
        return ()
    ids = (calendar.id,)
    if kind == "reminder":
        return ctx.call_helper(ScanReminders(calendar_ids=ids, limit=limit)).items
    scan = ScanEvents(calendar_ids=ids, start=_START, end=until, one_per_series=True, limit=limit)
    page = ctx.call_helper(replace(scan, seconds=ctx.config.helper_timeout * _SHARE_OF_TIMEOUT))
    if page.stopped_at is not None:  # EventKit finds events only by date, with every occurrence on the way
        raise RccError(
            "unsupported",
            f"{quoted(calendar.title)} was left alone: it repeats too much for rcc to find all its events in "
            "time. Delete its endless series first, or the user can delete the calendar in Calendar.",
        )
    return page.items


def some_items_in(ctx: Context, calendar: Calendar, kind: Kind) -> Sequence[Item]:
    """Return the items, perhaps without events that are years ahead. It is empty only if the calendar is."""
    near = items_in(ctx, calendar, kind, until=horizon(ctx, ctx.now)) if kind == "event" else ()
    return near or items_in(ctx, calendar, kind)


def deletions_of(ctx: Context, items: Sequence[Item]) -> list[AnyChange]:
    """Return a change for each item, which the store carries out by deleting the item's calendar."""
    issued = ctx.ids.issue(map(identity_of, items))
    changes: list[AnyChange] = []
    for item in items:
        short_id = issued[item.id].id
        if not isinstance(item, Event):
            if reminder := fetch_reminder(ctx, short_id, original=True):
                changes.append(ReminderChange(id=short_id, before=reminder, is_side_effect=True))
        elif event := fetch_event(ctx, short_id, original=True):
            tracked = exception_range_of(ctx, horizon(ctx, event.timing.start), event)
            series = read_series(ctx, event, tracked)
            changes.append(
                EventChange(id=short_id, before=series, exception_range=tracked, is_side_effect=True)
            )
    return changes


def require_restorable(calendar: Calendar, deletions: Iterable[AnyChange]) -> None:
    """Refuse to delete a calendar with an event that undo could not bring back as it is."""
    events = (each.before for each in deletions if isinstance(each.before, Series))
    lost = [(series.event, loss) for series in events if (loss := _loss(series))]
    if lost:
        event, loss = lost[0]
        more = f" It is one of {len(lost)} such events." if len(lost) > 1 else ""
        raise RccError(
            "unsupported",
            f"{quoted(calendar.title)} was left alone: undo could not bring back {quoted(event.title, 60)} "
            f"with its {loss}.{more} The user can delete the calendar in Calendar.",
        )


def _loss(series: Series) -> str | None:
    """Return what EventKit can read of an event but not write, if the event has any of that."""
    master = series.event
    if master.original:
        return None
    events = (master, *series.detached)
    if any(each.role != "own" for each in events):
        return "guests"
    if any(each.status for each in events):
        return "status"
    return "dates" if series.extra or (master.rule and week_start_matters(master.rule)) else None
