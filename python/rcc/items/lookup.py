"""Finding the one item that an id, a locator or a title names."""

from collections.abc import Sequence
from datetime import datetime
from itertools import islice, takewhile
from typing import TypeVar

from rcc.errors import RccError, quoted
from rcc.items.context import Context
from rcc.items.ids import Identity, identity_of
from rcc.items.names import exact_key
from rcc.items.rows import Rows, show
from rcc.times.expansion import occurrences
from rcc.times.parse import parse_moment
from rcc.times.ranges import Range
from rcc.times.rules import MAX_COUNT
from rcc.times.slots import SLOT, Grid
from rcc.wire.calls import FindByExternalId, GetEvent, GetReminder, ScanEvents, ScanReminders
from rcc.wire.records import Event, Item, Kind, Reminder

T = TypeVar("T", bound=Item)


def fetch(
    ctx: Context, kind: Kind, short: str, slot: str | None = None, *, original: bool = False
) -> Item | None:
    """The item with this id as it is now, with every part, or None if it is gone or hidden."""
    ctx.calendars.require_access(kind)
    known = ctx.ids.identity(short)
    if known is None or known.kind != kind:
        return None
    item = _get(ctx, kind, known.native, slot, original)
    if item is None and (native := _after_sync(ctx, kind, known)):
        item = _get(ctx, kind, native, slot, original)
    if item is None or ctx.calendars.get(item.calendar_id) is None:
        return None
    if identity_of(item) != known:
        ctx.ids.rebind(short, identity_of(item))
    return item


def fetch_event(ctx: Context, short: str, slot: str | None = None, *, original: bool = False) -> Event | None:
    event = fetch(ctx, "event", short, slot, original=original)
    return event if isinstance(event, Event) else None


def fetch_reminder(ctx: Context, short: str, *, original: bool = False) -> Reminder | None:
    reminder = fetch(ctx, "reminder", short, original=original)
    return reminder if isinstance(reminder, Reminder) else None


def find_event(
    ctx: Context, id: str | None, locator: str | None, on: str | None = None, *, original: bool = False
) -> tuple[Event, bool]:
    """The event named, and whether that named one occurrence rather than a series as a whole."""
    name = locator or id
    if name is None:
        raise RccError(
            "invalid_argument", "Name the event: give its id, or its locator if it is in a series."
        )
    short, at, slot = name.strip().partition("@")
    if locator and id and id.strip() not in (short, locator.strip()):
        raise RccError("invalid_argument", "id and locator name different events. Give the locator alone.")
    if ctx.ids.identity(short) is None and on:
        found = _only(ctx, name, _events_on(ctx, on), f"events on {on}")
        short, slot = ctx.ids.of(found).id, found.slot or ""
    elif at and not _is_slot(slot):
        raise _no_event(name)
    event = fetch_event(ctx, short, slot or None, original=original and not slot)
    if event is None:
        raise (slot and _successor_conflict(ctx, short, slot)) or _no_event(name)
    return event, bool(slot)


def find_reminder(ctx: Context, name: str, *, completed: bool = False, original: bool = False) -> Reminder:
    """By id, or by title among those that are open (or, when reopening one, completed)."""
    short = name.strip()
    if ctx.ids.identity(short) is None:
        scan = ScanReminders(
            calendar_ids=ctx.calendars.select("reminder", None), completed=completed, words=title_words(name)
        )
        among = "completed reminders" if completed else "open reminders"
        short = ctx.ids.of(_only(ctx, name, ctx.ask(scan).items, among)).id
    reminder = fetch_reminder(ctx, short, original=original)
    if reminder is None:
        raise RccError(
            "not_found", f"No reminder has the id {quoted(name)} now. List or search reminders to find it."
        )
    return reminder


def _get(ctx: Context, kind: Kind, native: str, slot: str | None, original: bool) -> Item | None:
    try:
        if kind == "event":
            return ctx.ask(GetEvent(id=native, slot=slot, with_original=original))
        return ctx.ask(GetReminder(id=native, with_original=original))
    except RccError as error:
        if error.code != "not_found":
            raise
        return None


def _after_sync(ctx: Context, kind: Kind, known: Identity) -> str | None:
    """Its new identifier, if exactly one item of its calendar has its external id."""
    if not known.external or not known.calendar:
        return None
    found = ctx.ask(FindByExternalId(kind=kind, external_id=known.external))
    if any(each.id == known.native for each in found):
        return None
    calendar = ctx.calendars.successor_of(known.calendar)
    same_place = [each.id for each in found if calendar and each.calendar_id == calendar.id]
    return same_place[0] if len(same_place) == 1 else None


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
    return ctx.ask(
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
    rows = Rows(ctx, found[:20])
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


def note_split(ctx: Context, short: str, cut: int, successor: str, shift: int) -> None:
    ctx.database.query("INSERT OR REPLACE INTO splits VALUES (?, ?, ?, ?)", (short, cut, successor, shift))


def _successor_conflict(ctx: Context, short: str, slot: str) -> RccError | None:
    """For a locator from the later part of a series that has since been split."""
    series = fetch_event(ctx, short)
    at = Grid.of_event(series.timing, ctx.zone).instant(slot) if series else None
    successor, seen = None, {short}
    while at is not None:
        splits = "SELECT successor, shift FROM splits WHERE id = ? AND cut <= ? ORDER BY cut DESC"
        later = (
            (row, fetch_event(ctx, row[0]))
            for row in ctx.database.query(splits, (short, at))
            if row[0] not in seen
        )
        row, event = next(((row, event) for row, event in later if event), (None, None))
        if row is None:
            break
        short, at, successor = row[0], at + row[1], event
        seen.add(short)
    if successor is None or at is None:
        return None
    if successor.rule:
        grid = Grid.of_event(successor.timing, ctx.zone)
        # An hour's slack either way: the shift was on the wall clock.
        walls = islice(occurrences(successor.rule, grid), MAX_COUNT)
        nearest = max(takewhile(lambda wall: grid.zone.instant(wall) <= at + 7200, walls), default=grid.first)
        successor = fetch_event(ctx, short, grid.slot(nearest)) or successor
    return RccError(
        "conflict",
        "This series was split, and that occurrence is now in the later part. Use the locator in current.",
        current=show(ctx, successor),
    )
