"""Answers the calls that list events and reminders, a page at a time."""

from collections.abc import Callable, Container, Iterator
from datetime import date
from functools import partial
from heapq import heappop, heappush
from itertools import islice
from typing import Any

from msgspec.structs import replace

from rcc.folder.collection import Collection
from rcc.folder.entries import UNDATED, IndexEntry
from rcc.folder.store import Vdir
from rcc.folder.views import R, with_parent, with_parts
from rcc.ics.failures import Refusal, Unreadable
from rcc.ics.reach import whole_days
from rcc.ics.series import FIRST_INSTANT, IcsSeries
from rcc.text import folded, has_words, sought
from rcc.times.intervals import Interval, merged
from rcc.times.zones import DAY, DAY_SECONDS, Zone
from rcc.wire.calls import EventPage, ReminderPage, Scan, ScanEvents, ScanReminders
from rcc.wire.records import Due, Event, Reminder

MAX_SUBDAILY_OCCURRENCES = 5000
MAX_PAGE = 500_000

SortKey = tuple[int, str, str]  # time, item id, slot
ScanCandidate = tuple[IndexEntry, Collection]
# Given an item's entry, collection and id, yields its matches in order, as (time, slot, record).
Expand = Callable[[IndexEntry, Collection, str], Iterator[tuple[int, str, R]]]


def _contains(words: list[str], *texts: str | None) -> bool:
    return not words or has_words("\n".join(filter(None, texts)), words)


def _after(call: Scan[Any]) -> SortKey | None:
    key = call.after
    return None if key is None else (UNDATED if key.at is None else key.at, key.id, key.slot or "")


def _merge(candidates: list[ScanCandidate], expand: Expand[R]) -> Iterator[tuple[SortKey, R, ScanCandidate]]:
    """Yield all candidates' matches in order, decoding each item only when the scan reaches its time."""
    candidates.sort(key=lambda each: each[0].first_at, reverse=True)
    pending: list[tuple[SortKey, R, ScanCandidate, Iterator[tuple[int, str, R]]]] = []

    def queue(item_id: str, candidate: ScanCandidate, rest: Iterator[tuple[int, str, R]]) -> None:
        if found := next(rest, None):
            at, slot, record = found
            heappush(pending, ((at, item_id, slot), record, candidate, rest))

    while candidates or pending:
        if candidates and (not pending or candidates[-1][0].first_at <= pending[0][0][0]):
            entry, collection = candidate = candidates.pop()
            item_id = collection.item_id(entry)
            queue(item_id, candidate, expand(entry, collection, item_id))
        else:
            order, record, candidate, rest = heappop(pending)
            yield order, record, candidate
            queue(order[1], candidate, rest)


def _candidates(store: Vdir, call: Scan[Any], keeps: Callable[[IndexEntry], bool]) -> list[ScanCandidate]:
    collections = [store.rescanned(calendar_id) for calendar_id in dict.fromkeys(call.calendar_ids)]
    return [(entry, each) for each in collections for entry in filter(keeps, each.entries())]


def _page(
    store: Vdir, call: Scan[Any], candidates: list[ScanCandidate], expand: Expand[R]
) -> tuple[tuple[R, ...], bool]:
    """Return one page of records, and whether more follow."""
    if call.limit is not None and call.limit < 0:
        raise Refusal("invalid_argument", "A limit cannot be negative.")
    after, limit = _after(call), MAX_PAGE if call.limit is None else min(call.limit, MAX_PAGE)
    later = (each for each in _merge(candidates, expand) if after is None or each[0] > after)
    view = partial(with_parts, parts=call.parts, addresses=store.own_addresses, notes_limit=call.notes_limit)
    items = tuple(
        view(record, id=item_id, calendar_id=collection.id, external_id=entry.uid)
        for (_, item_id, _), record, (entry, collection) in islice(later, limit)
    )
    has_more = next(later, None) is not None
    if has_more and call.limit != limit:
        raise Refusal("invalid_argument", f"One read gives at most {MAX_PAGE:,} items. Use a shorter range.")
    return items, has_more


def occurrences(
    series: IcsSeries,
    start: int,
    end: int,
    since: int = FIRST_INSTANT,
    wanted: Callable[[Event], bool] = bool,
) -> Iterator[Event]:
    """Yield what `IcsSeries.between` does, but raise Unreadable once a sub-daily rule passes its limit."""
    for count, event in enumerate(series.between(start, end, since, wanted)):
        if count == MAX_SUBDAILY_OCCURRENCES and series.is_subdaily:
            raise Unreadable(f"a series repeats so often that only {count} occurrences of it were read")
        yield event


def _matches_answer_and_role(event: Event, call: ScanEvents, addresses: Container[str]) -> bool:
    """Return whether the user's answer to the event, and their role in it, pass the call's filters."""
    if not call.my_statuses and not call.roles:
        return True
    mine = with_parts(event, ("answer",), addresses)
    has_status = not call.my_statuses or mine.my_status in call.my_statuses
    return has_status and (not call.roles or mine.role in call.roles)


def scan_events(store: Vdir, call: ScanEvents) -> EventPage:
    words, guest = sought(call.words), sought([call.attendee]) if call.attendee else []
    since = after[0] if (after := _after(call)) and not call.one_per_series else FIRST_INSTANT

    def wanted(event: Event) -> bool:
        notes = event.notes if call.search_notes else None
        if words and not _contains(words, event.title, event.location, notes):
            return False
        if not _matches_answer_and_role(event, call, store.own_addresses):
            return False
        people = filter(None, (event.organizer, *event.attendees)) if guest else ()
        return not guest or any(_contains(guest, each.name, each.email) for each in people)

    def matches(entry: IndexEntry) -> Iterator[Event]:
        content = entry.event()
        if isinstance(content, IcsSeries):
            yield from occurrences(content, call.start, call.end, since, wanted)
        elif content.timing.overlaps(call.start, call.end) and wanted(content):
            yield content

    def expand(entry: IndexEntry, collection: Collection, _: str) -> Iterator[tuple[int, str, Event]]:
        read_until = entry.first_at
        try:
            for event in islice(matches(entry), 1 if call.one_per_series else None):
                read_until = event.timing.start
                if entry.doubt:
                    store.warn_of_doubt(collection, entry)
                    unknown.add(whole_days(event.timing.start, event.timing.end, store.local))
                yield event.timing.start, event.slot or "", event
        except (ValueError, OverflowError) as reason:
            store.warn(collection.path(entry), str(reason))
            unknown.add((read_until, entry.last_at))

    def is_candidate(entry: IndexEntry) -> bool:
        in_range = entry.last_at >= earliest and entry.first_at < call.end
        return in_range and entry.kind == "event" and (entry.recurs or not call.only_series)

    earliest = max(call.start, since)
    unknown: set[Interval] = set()
    items, has_more = _page(store, call, _candidates(store, call, is_candidate), expand)
    for collection in map(store.collection, call.calendar_ids):
        unknown.update(store.warn_of_problems(collection, "event", (call.start, call.end)))
    return EventPage(items=items, has_more=has_more, unknown=tuple(merged(unknown)))


def _is_due(due: Due | None, call: ScanReminders, local: Zone) -> bool:
    """Return whether a due date passes the call's filters. A day counts until its end."""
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


def _has_extras(reminder: Reminder, collection: Collection, call: ScanReminders) -> bool:
    """Return whether a reminder passes the call's filters by tag and by parent."""
    if call.tag is not None:
        tags = reminder.extras.tags if reminder.extras else ()
        if folded(call.tag).lstrip("#") not in (folded(each).lstrip("#") for each in tags):
            return False
    if call.only_subtasks or call.parent_id:
        parent = with_parent(reminder, collection).parent
        return parent is not None and call.parent_id in (None, parent.id)
    return True


def _matching_reminders(store: Vdir, call: ScanReminders) -> Iterator[ScanCandidate]:
    """Yield every match, with `first_at` as its place in the order. Decode only what a filter must read."""
    words, excepted = sought(call.words), set(call.except_ids)
    only = None if call.only_ids is None else set(call.only_ids)
    ends = [each for each in (call.due_end, call.overdue_at) if each is not None]
    first = (
        UNDATED if call.undated else -UNDATED if call.due_start is None else call.due_start - 2 * DAY_SECONDS
    )
    last = min(ends, default=UNDATED)
    needs_content = words or ends or call.due_start is not None or call.priorities or call.completed_in
    needs_extras = call.tag is not None or call.only_subtasks or call.parent_id

    def is_candidate(entry: IndexEntry) -> bool:
        in_range = entry.kind == "reminder" and first <= entry.first_at <= last
        return in_range and call.completed in (None, entry.completed)

    def is_wanted(reminder: Reminder) -> bool:
        return (
            _is_due(reminder.due, call, store.local)
            and (not call.priorities or reminder.priority in call.priorities)
            and _contains(words, reminder.title, reminder.notes if call.search_notes else None)
        )

    for entry, collection in _candidates(store, call, is_candidate):
        if excepted or only is not None:
            item_id = collection.item_id(entry)
            if item_id in excepted or (only is not None and item_id not in only):
                continue
        if not (needs_content or needs_extras):
            yield entry, collection
        elif is_wanted(reminder := entry.reminder()) and _has_extras(reminder, collection, call):
            at = reminder.completed_at if reminder.completed else None
            if call.completed_in is None:
                yield entry, collection
            elif at is not None and call.completed_in[0] <= at < call.completed_in[1]:
                yield replace(entry, first_at=-at), collection


def scan_reminders(store: Vdir, call: ScanReminders) -> ReminderPage:
    def expand(entry: IndexEntry, collection: Collection, _: str) -> Iterator[tuple[int, str, Reminder]]:
        store.warn_of_doubt(collection, entry)
        reminder = entry.reminder()
        yield entry.first_at, "", with_parent(reminder, collection) if "extras" in call.parts else reminder

    matches, after = list(_matching_reminders(store, call)), _after(call)
    if call.flagged is not None:
        return ReminderPage(undecided=len(matches))
    later = [each for each in matches if after is None or each[0].first_at >= after[0]]
    items, has_more = _page(store, call, later, expand)
    for collection in map(store.collection, call.calendar_ids):
        store.warn_of_problems(collection, "reminder")
    return ReminderPage(items=items, has_more=has_more, total=len(matches))
