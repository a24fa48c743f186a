"""Works out which item in the snapshot each scanned item is. A sync, a move or an undo can change its ids."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple

from rcc.changes.reading import Scanned, occurrence_of
from rcc.changes.snapshot import Occurrence, WatchedItem


class _Clues(NamedTuple):
    native_id: str
    short_id: str
    external_id: str | None
    calendar: str
    content: Hashable  # of its last occurrence


# Surest first. An external id is not unique: one meeting can be in two calendars.
_KEYS: tuple[Callable[[_Clues], Hashable], ...] = (
    lambda each: each.native_id,
    lambda each: each.short_id,
    lambda each: each.external_id and (each.external_id, each.calendar, each.content),
    lambda each: each.external_id and (each.external_id, each.calendar),
    lambda each: each.external_id,
    lambda each: each.content,
)


def match_items(
    known: Iterable[WatchedItem], scanned: Scanned, calendar_of: Mapping[str, str]
) -> dict[str, WatchedItem]:
    """Return the known items by their scanned native ids. `calendar_of` gives calendars' short ids."""
    old = [
        (_Clues(each.native_id, each.short_id, each.external_id, each.state.calendar, _last(each)), each)
        for each in known
    ]
    new = {
        id: _Clues(
            id,
            scanned.short_ids[id],
            last.external_id,
            calendar_of[last.calendar_id],
            content_of(occurrence_of(last)),
        )
        for id, (*_, last) in scanned.items.items()
    }
    matched: dict[str, WatchedItem] = {}
    for key_of in _KEYS:
        waiting: dict[Hashable, deque[WatchedItem]] = defaultdict(deque)
        for clues, item in old:
            waiting[key_of(clues)].append(item)
        for native_id, clues in new.items():
            if native_id not in matched and (key := key_of(clues)) and waiting[key]:
                matched[native_id] = waiting[key].popleft()
        taken = {id(item) for item in matched.values()}
        old = [(clues, item) for clues, item in old if id(item) not in taken]
    return matched


def content_of(occurrence: Occurrence) -> Hashable:
    """Return an event's title and start. A reminder gives None: a new "Milk" is not the old one."""
    return occurrence.event and (occurrence.event.title, occurrence.event.timing.start)


def _last(item: WatchedItem) -> Hashable:
    return next(map(content_of, reversed(item.state.occurrences.values())), None)
