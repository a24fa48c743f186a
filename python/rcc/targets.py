"""Finds the one item that a caller names by id, locator or title."""

from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import islice, takewhile
from typing import TypeVar

from pydantic import Field

from rcc.arguments import Arguments, Name
from rcc.errors import RccError, quoted
from rcc.replies.brief import brief_row
from rcc.replies.rows import Row, RowBuilder, full_row
from rcc.store.context import Context
from rcc.store.lookup import fetch_event, fetch_reminder, follow_splits, is_previewed
from rcc.text import has_words, matching, sought
from rcc.times.expansion import occurrences
from rcc.times.parse import parse_moment
from rcc.times.ranges import Range
from rcc.times.rules import MAX_COUNT
from rcc.times.slots import SLOT, SeriesClock
from rcc.wire.calls import ScanEvents, ScanReminders
from rcc.wire.records import Event, Item, Reminder

T = TypeVar("T", bound=Item)


class EventTarget(Arguments):
    """The arguments that name one event."""

    id: Name | None = Field(None, description="Or an exact title, with on")
    locator: Name | None = Field(None, description="One occurrence of a series")
    on: Name | None = Field(None, description="Its day, if by title")


class ReminderTarget(Arguments):
    id: Name = Field(description="Or an open reminder's exact title")


def find_event(ctx: Context, target: EventTarget, *, original: bool = False) -> tuple[Event, bool]:
    """Return the event that the arguments name, and whether they name one occurrence of a series.

    With `original`, a single event also carries the store's own copy, from which undo can restore it.
    """
    id, locator, on = target.id, target.locator, target.on
    name = locator or id
    if name is None:
        raise RccError(
            "invalid_argument", "Name the event: give its id, or its locator if it is in a series."
        )
    short_id, at, slot = name.strip().partition("@")
    if locator and id and id.strip() not in (short_id, locator.strip()):
        raise RccError("invalid_argument", "id and locator name different events. Give the locator alone.")
    if ctx.ids.identity(short_id) is None and on:
        found = _single_match(ctx, name, _events_on(ctx, on), f"events on {on}")
        short_id, slot = ctx.ids.short_id(found), found.slot or ""
    elif at and not _is_slot(slot):
        raise _event_not_found(name)
    event = fetch_event(ctx, short_id, slot or None, original=original and not slot)
    if event is None:
        raise (slot and _split_conflict(ctx, short_id, slot)) or _event_not_found(name)
    return event, bool(slot)


def find_reminder(
    ctx: Context,
    name: str,
    *,
    completed: bool = False,
    original: bool = False,
    redirect: Callable[[Reminder], Reminder | None] = lambda _: None,
) -> Reminder:
    """Return the reminder with this id, or with this title among the open (or the `completed`) ones.

    `redirect` may return another reminder that one stands for. The two then count as one match.
    """
    if ctx.ids.identity(name.strip()):
        reminder = fetch_reminder(ctx, name.strip(), original=original)
    else:
        reminder = fetch_reminder(ctx, _id_by_title(ctx, name, completed, redirect), original=original)
        # A call reads a list once, and another app may have changed the reminder since.
        still_fits = reminder and reminder.completed == completed and matching(name, [reminder], _titles)
        if not still_fits:
            ctx.start_new_job()
            reminder = fetch_reminder(ctx, _id_by_title(ctx, name, completed, redirect), original=original)
    if reminder is None:
        raise RccError(
            "not_found", f"No reminder has the id {quoted(name)} now. List or search reminders to find it."
        )
    return redirect(reminder) or reminder


def _id_by_title(
    ctx: Context, title: str, completed: bool, redirect: Callable[[Reminder], Reminder | None]
) -> str:
    lists = ctx.calendars.select("reminder", None)
    found = ctx.call_helper(
        ScanReminders(calendar_ids=lists, completed=completed, words=title_words(title))
    ).items
    if ctx.previewing and ctx.previewed_states:
        stored = (each for each in found if not is_previewed(ctx, ctx.ids.short_id(each), None))
        previewed = (each for each in ctx.previewed_states.values() if isinstance(each, Reminder))
        found = (*stored, *(each for each in previewed if each.completed == completed))
    replaced = {other.id for each in found if (other := redirect(each))}
    among = "completed reminders" if completed else "open reminders"
    return ctx.ids.short_id(
        _single_match(ctx, title, [each for each in found if each.id not in replaced], among)
    )


def _titles(item: Item) -> list[str]:
    return [item.title]


def _is_slot(text: str) -> bool:
    try:
        return bool(SLOT.fullmatch(text)) and 1 < datetime.fromisoformat(text).year < 9999
    except ValueError:
        return False


def title_words(title: str) -> tuple[str, ...]:
    """Return enough of a title's words to narrow a scan for it."""
    return tuple(title.split()[:8])


def _events_on(ctx: Context, on: str) -> Sequence[Event]:
    day = parse_moment(on, name="on", zone=ctx.zone, now=ctx.now).day
    day_range = Range.of_days(day, day, ctx.zone)
    start, end = day_range.start, day_range.end
    scan = ScanEvents(calendar_ids=ctx.calendars.select("event", None), start=start, end=end)
    found = ctx.call_helper(scan).items
    if not (ctx.previewing and ctx.previewed_states):
        return found
    # Earlier items of the dry run may have renamed events, or moved them to or from this day.
    places = set(ctx.previewed_states)
    for short_id, series in ctx.previewed_series.items():
        places |= {(short_id, slot) for slot in series.slots((start, end))}
    previewed = (
        each
        for short_id, slot in places
        if (each := fetch_event(ctx, short_id, slot))
        and each.slot == slot
        and each.timing.overlaps(start, end)
    )
    return [*(each for each in found if not is_previewed(ctx, ctx.ids.short_id(each), each.slot)), *previewed]


def _single_match(ctx: Context, title: str, items: Sequence[T], among: str) -> T:
    """Return the one item that has this title. Otherwise raise, with those that have it or hold its words."""
    found = matching(title, items, _titles)
    if len(found) == 1:
        return found[0]
    if found:
        message = f"{len(found)} {among} are titled {quoted(title)}. Pass one candidate's id."
        raise RccError("ambiguous_target", message, candidates=_candidates(ctx, found[:20]))
    message = f"{quoted(title)} is neither an id nor the whole title of one of the {among}."
    words = sought(title_words(title))
    if near := [item for item in items if words and has_words(item.title, words)]:
        advice = "If a candidate is meant, pass its id."
        raise RccError("not_found", f"{message} {advice}", candidates=_candidates(ctx, near[:5]))
    raise RccError("not_found", f"{message} Search for it.")


def _candidates(ctx: Context, items: Sequence[Item]) -> list[Row]:
    rows = RowBuilder(ctx, items)
    return [brief_row(rows.row(item), ctx.zone) for item in items]


def _event_not_found(name: str) -> RccError:
    return RccError(
        "not_found",
        f"No event has the id or locator {quoted(name)} now: it may have been deleted, or its series "
        "retimed. List events to find it. A title works only together with on, its day.",
    )


def _split_conflict(ctx: Context, short_id: str, slot: str) -> RccError | None:
    """Return an error that gives the occurrence's new locator, if a split has put it in a later series."""
    series = fetch_event(ctx, short_id)
    if series is None:
        return None
    at = SeriesClock.of_event(series.timing, ctx.zone).instant(slot)
    short_id, successor, at = follow_splits(ctx, short_id, at)
    if successor is None:
        return None
    if successor.rule:
        clock = SeriesClock.of_event(successor.timing, ctx.zone)
        # The shift was on the wall clock, so a DST change can leave `at` an hour out.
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
