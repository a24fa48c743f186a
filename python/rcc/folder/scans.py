"""Pages of events and reminders. An item is decoded only once the page has reached its time."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date
from heapq import heappop, heappush
from itertools import islice
from typing import Any, TypeVar

from rcc.folder.shelf import Shelf
from rcc.folder.store import Store
from rcc.folder.summary import UNDATED, Head
from rcc.folder.views import with_parts
from rcc.ics.failures import Refusal, Unreadable
from rcc.ics.series import FIRST_INSTANT, Series, overlaps
from rcc.text import has_words, sought
from rcc.times.zones import DAY, DAY_SECONDS, Zone
from rcc.wire.calls import EventPage, ReminderPage, Scan, ScanEvents, ScanReminders
from rcc.wire.records import Due, Event, Reminder

MAX_DENSE_OCCURRENCES = 5000
MAX_PAGE = 500_000

R = TypeVar("R", Event, Reminder)
Order = tuple[int, str, str]


def _contains(words: list[str], *texts: str | None) -> bool:
    return has_words("\n".join(filter(None, texts)), words)


def _after(call: Scan[Any]) -> Order | None:
    key = call.after
    return None if key is None else (UNDATED if key.at is None else key.at, key.id, key.slot or "")


def _in_order(
    candidates: list[tuple[Head, Shelf]], expand: Callable[[Head, Shelf, str], Iterable[tuple[int, str, R]]]
) -> Iterator[tuple[Order, R, Head, Shelf]]:
    """Merges each candidate's (time, slot, record)s, opening it only when its earliest time is due."""
    candidates.sort(key=lambda each: each[0].low, reverse=True)
    pending: list[tuple[Order, R, Head, Shelf, Iterator[tuple[int, str, R]]]] = []

    def queue(item_id: str, head: Head, shelf: Shelf, rest: Iterator[tuple[int, str, R]]) -> None:
        if found := next(rest, None):
            heappush(pending, ((found[0], item_id, found[1]), found[2], head, shelf, rest))

    while candidates or pending:
        if candidates and (not pending or candidates[-1][0].low <= pending[0][0][0]):
            head, shelf = candidates.pop()
            item_id = shelf.item_id(head)
            queue(item_id, head, shelf, iter(expand(head, shelf, item_id)))
        else:
            order, record, head, shelf, rest = heappop(pending)
            yield order, record, head, shelf
            queue(order[1], head, shelf, rest)


def _page(
    store: Store, call: Scan[Any], found: Iterator[tuple[Order, R, Head, Shelf]]
) -> tuple[tuple[R, ...], bool]:
    if call.limit is not None and call.limit < 0:
        raise Refusal("invalid_argument", "A limit cannot be negative.")
    after, limit = _after(call), MAX_PAGE if call.limit is None else min(call.limit, MAX_PAGE)
    later = (each for each in found if after is None or each[0] > after)
    items = tuple(
        with_parts(
            record,
            call.parts,
            store.own_addresses,
            call.notes_limit,
            id=order[1],
            calendar_id=shelf.id,
            external_id=head.uid,
        )
        for order, record, head, shelf in islice(later, limit)
    )
    has_more = next(later, None) is not None
    if has_more and call.limit != limit:
        raise Refusal(
            "invalid_argument", f"One read gives at most {MAX_PAGE:,} items. Ask for a shorter range."
        )
    return items, has_more


def _shelves(store: Store, call: Scan[Any]) -> list[Shelf]:
    return [store.swept(calendar_id) for calendar_id in dict.fromkeys(call.calendar_ids)]


def occurrences(
    series: Series, start: int, end: int, since: int = FIRST_INSTANT, wanted: Callable[[Event], bool] = bool
) -> Iterator[Event]:
    """`Series.between`, cut off where a rule gives more than any caller could use."""
    for count, event in enumerate(series.between(start, end, since, wanted)):
        if count == MAX_DENSE_OCCURRENCES and series.dense:
            raise Unreadable(f"a series repeats so often that only {count} occurrences of it were read")
        yield event


def scan_events(store: Store, call: ScanEvents) -> EventPage:
    words, guest = sought(call.words), sought([call.attendee]) if call.attendee else []
    since = after[0] if (after := _after(call)) else FIRST_INSTANT

    def wanted(event: Event) -> bool:
        notes = event.notes if call.search_notes else None
        if words and not _contains(words, event.title, event.location, notes):
            return False
        people = filter(None, (event.organizer, *event.attendees)) if guest else ()
        return not guest or any(_contains(guest, each.name, each.email) for each in people)

    def expand(head: Head, shelf: Shelf, _: str) -> Iterator[tuple[int, str, Event]]:
        content = head.event()
        if isinstance(content, Event):
            if overlaps(content, call.start, call.end) and wanted(content):
                yield content.timing.start, "", content
            return
        try:
            for event in occurrences(content, call.start, call.end, since, wanted):
                yield event.timing.start, event.slot or "", event
        except (ValueError, OverflowError) as reason:
            store.warn(shelf.path(head), str(reason))

    earliest = max(call.start, since)
    candidates = [
        (head, shelf)
        for shelf in _shelves(store, call)
        for head in shelf.heads()
        if head.high >= earliest and head.low < call.end and head.kind == "event"
    ]
    items, has_more = _page(store, call, _in_order(candidates, expand))
    return EventPage(items=items, has_more=has_more)


def _is_due(due: Due | None, call: ScanReminders, local: Zone) -> bool:
    if call.due_start is None and call.due_end is None and call.overdue_at is None:
        return True
    if due is None:
        return False
    end = local.midnight(date.fromisoformat(due.day) + DAY) if due.day and due.day < "9999" else due.at + 1
    return (
        (call.due_start is None or end > call.due_start)
        and (call.due_end is None or due.at < call.due_end)
        and (call.overdue_at is None or end <= call.overdue_at)
    )


def scan_reminders(store: Store, call: ScanReminders) -> ReminderPage:
    words, excepted = sought(call.words), set(call.except_ids)
    only = None if call.only_ids is None else set(call.only_ids)

    def expand(head: Head, _: Shelf, item_id: str) -> Iterator[tuple[int, str, Reminder]]:
        if item_id not in excepted and (only is None or item_id in only):
            reminder = head.reminder()
            notes = reminder.notes if call.search_notes else None
            if _is_due(reminder.due, call, store.local) and _contains(words, reminder.title, notes):
                yield head.low, "", reminder

    lows = [after[0]] if (after := _after(call)) else []
    lows += [] if call.due_start is None else [call.due_start - 2 * DAY_SECONDS]
    earliest = max(lows, default=-UNDATED)
    last = min(each for each in (call.due_end, call.overdue_at, UNDATED) if each is not None)
    candidates = [
        (head, shelf)
        for shelf in _shelves(store, call)
        for head in shelf.heads()
        if head.kind == "reminder"
        and earliest <= head.low <= last
        and call.completed in (None, head.completed)
    ]
    items, has_more = _page(store, call, _in_order(candidates, expand))
    return ReminderPage(items=items, has_more=has_more)
