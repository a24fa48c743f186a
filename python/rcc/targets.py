"""Finds the one item that a caller names by id, locator or title."""

from collections.abc import Sequence
from datetime import datetime
from itertools import islice, takewhile
from typing import TypeVar

from rcc.errors import RccError, quoted
from rcc.replies.rows import RowBuilder, full_row
from rcc.store.context import Context
from rcc.store.lookup import fetch_event, fetch_reminder
from rcc.text import exact_key
from rcc.times.expansion import occurrences
from rcc.times.parse import parse_moment
from rcc.times.ranges import Range
from rcc.times.rules import MAX_COUNT
from rcc.times.slots import SLOT, SeriesClock
from rcc.wire.calls import ScanEvents, ScanReminders
from rcc.wire.records import Event, Item, Reminder

T = TypeVar("T", bound=Item)


def find_event(
    ctx: Context, id: str | None, locator: str | None, on: str | None = None, *, original: bool = False
) -> tuple[Event, bool]:
    """The event named, and whether that named one occurrence rather than a series as a whole."""
    name = locator or id
    if name is None:
        raise RccError(
            "invalid_argument", "Name the event: give its id, or its locator if it is in a series."
        )
    short_id, at, slot = name.strip().partition("@")
    if locator and id and id.strip() not in (short_id, locator.strip()):
        raise RccError("invalid_argument", "id and locator name different events. Give the locator alone.")
    if ctx.ids.identity(short_id) is None and on:
        found = _only(ctx, name, _events_on(ctx, on), f"events on {on}")
        short_id, slot = ctx.ids.of(found).id, found.slot or ""
    elif at and not _is_slot(slot):
        raise _no_event(name)
    event = fetch_event(ctx, short_id, slot or None, original=original and not slot)
    if event is None:
        raise (slot and _successor_conflict(ctx, short_id, slot)) or _no_event(name)
    return event, bool(slot)


def find_reminder(ctx: Context, name: str, *, completed: bool = False, original: bool = False) -> Reminder:
    """By id, or by title among those that are open (or, when reopening one, completed)."""
    short_id = name.strip()
    if ctx.ids.identity(short_id) is None:
        scan = ScanReminders(
            calendar_ids=ctx.calendars.select("reminder", None), completed=completed, words=title_words(name)
        )
        among = "completed reminders" if completed else "open reminders"
        short_id = ctx.ids.of(_only(ctx, name, ctx.call_helper(scan).items, among)).id
    reminder = fetch_reminder(ctx, short_id, original=original)
    if reminder is None:
        raise RccError(
            "not_found", f"No reminder has the id {quoted(name)} now. List or search reminders to find it."
        )
    return reminder


def _is_slot(text: str) -> bool:
    try:
        return bool(SLOT.fullmatch(text)) and 1 < datetime.fromisoformat(text).year < 9999
    except ValueError:
        return False


def title_words(title: str) -> tuple[str, ...]:
    """Enough of them to narrow a scan for that title."""
    return tuple(title.split()[:8])


def _events_on(ctx: Context, on: str) -> Sequence[Event]:
    day = parse_moment(on, name="on", zone=ctx.zone, now=ctx.now).day
    span = Range.of_days(day, day, ctx.zone)
    return ctx.call_helper(
        ScanEvents(calendar_ids=ctx.calendars.select("event", None), start=span.start, end=span.end)
    ).items


def _only(ctx: Context, title: str, items: Sequence[T], among: str) -> T:
    found = [item for item in items if exact_key(item.title) == exact_key(title)]
    if len(found) == 1:
        return found[0]
    if not found:
        raise RccError(
            "not_found",
            f"{quoted(title)} is neither an id nor the exact title of one of the {among}. Search for it.",
        )
    rows = RowBuilder(ctx, found[:20])
    raise RccError(
        "ambiguous_target",
        f"{len(found)} {among} are titled {quoted(title)}. Pass one candidate's id or locator.",
        candidates=[rows.row(item) for item in found[:20]],
    )


def _no_event(name: str) -> RccError:
    return RccError(
        "not_found",
        f"No event has the id or locator {quoted(name)} now: it may have been deleted, or its series "
        "retimed. List events to find it. A title works only together with on, its day.",
    )


def _successor_conflict(ctx: Context, short_id: str, slot: str) -> RccError | None:
    """For a locator from the later part of a series that has since been split."""
    series = fetch_event(ctx, short_id)
    at = SeriesClock.of_event(series.timing, ctx.zone).instant(slot) if series else None
    successor, seen = None, {short_id}
    while at is not None:
        splits = "SELECT successor, shift FROM splits WHERE id = ? AND cut <= ? ORDER BY cut DESC"
        later = (
            (row, fetch_event(ctx, row[0]))
            for row in ctx.database.query(splits, (short_id, at))
            if row[0] not in seen
        )
        row, event = next(((row, event) for row, event in later if event), (None, None))
        if row is None:
            break
        short_id, at, successor = row[0], at + row[1], event
        seen.add(short_id)
    if successor is None or at is None:
        return None
    if successor.rule:
        clock = SeriesClock.of_event(successor.timing, ctx.zone)
        # An hour's slack either way: the shift was on the wall clock.
        walls = islice(occurrences(successor.rule, clock), MAX_COUNT)
        nearest = max(
            takewhile(lambda wall: clock.zone.instant(wall) <= at + 7200, walls), default=clock.first
        )
        successor = fetch_event(ctx, short_id, clock.slot(nearest)) or successor
    return RccError(
        "conflict",
        "This series was split, and that occurrence is now in the later part. Use the locator in current.",
        current=full_row(ctx, successor),
    )
