"""Finds items that were saved more than once, and works out which copy can stand for the others."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from rcc.replies.brief import brief_row
from rcc.replies.extras import with_extras
from rcc.replies.rows import Row, RowBuilder, drop_empty, slot_of
from rcc.store.context import Context
from rcc.store.fields import field_labels, fields_of, kind_of
from rcc.store.lookup import fetch
from rcc.store.subtasks import scanned_subtasks
from rcc.text import exact_key
from rcc.times.rules import format_rule
from rcc.wire.records import Event, Item, Reminder
from rcc.writes.compare import differences
from rcc.writes.events.series import Series, exception_range_of, horizon, same_exceptions
from rcc.writes.events.series_reading import read_series

# A copy that lacks one of these merely says less. In any other field, having none is itself a choice.
_OPTIONAL = ("location", "notes", "url", "alarms", "geo", "attendees", "priority", "place", "start")
_IGNORED = ("calendar_id", "title")  # titles in a group differ only in how they were typed
# Properties in which apps keep their own records, and which hold nothing of the user's.
_BOOKKEEPING = ("ACKNOWLEDGED", "X-APPLE-SORT-ORDER", "X-MOZ-GENERATION", "X-MOZ-LASTACK", "X-WR-ALARMUID")


class _Copy(NamedTuple):
    """One of a group, read in full."""

    shown: Item  # as the scan found it
    item: Item  # for a whole series, its master
    series: Series | None


def group_duplicates(ctx: Context, items: Iterable[Item], *, across_calendars: bool) -> list[list[Item]]:
    """Return the groups of items that have one title and the same times, in order of time.

    Series that coincide are one group, however often they do. A single event that coincides with an
    occurrence is grouped with that occurrence. Subtasks of different parents are not copies.
    """
    groups = _groups(items, across_calendars=across_calendars)
    if reminders := [each for group in groups for each in group if isinstance(each, Reminder)]:
        return _groups(with_extras(ctx, reminders).values(), across_calendars=across_calendars)
    return groups


def _groups(items: Iterable[Item], *, across_calendars: bool) -> list[list[Item]]:
    alike: dict[Hashable, dict[str, Item]] = defaultdict(dict)
    for item in items:
        home = (across_calendars or item.calendar_id, isinstance(item, Reminder) and item.parent)
        alike[_when(item), exact_key(item.title), home][item.id] = item
    groups: list[list[Item]] = []
    group_of_series: dict[str, dict[str, Item]] = {}
    for copies in alike.values():
        occurrences = [each for each in copies.values() if slot_of(each)]
        group = [each for each in copies.values() if not slot_of(each)] + occurrences[:1]
        if len(group) > 1:
            groups.append(group)
        if len(occurrences) > 1:
            joined = {each.id: each for each in occurrences}
            for each in occurrences:
                joined |= group_of_series.get(each.id, {})
            group_of_series |= dict.fromkeys(joined, joined)
    groups += [list(joined.values()) for id, joined in group_of_series.items() if id == min(joined)]
    return sorted(groups, key=order_of)


def order_of(group: Sequence[Item]) -> tuple[int, list[str]]:
    return min(_when(each)[0] for each in group), sorted(each.id for each in group)


def describe_group(ctx: Context, group: Sequence[Item]) -> Row | None:
    """Return a group's row, or None if its copies have gone since the scan."""
    is_series = all(map(slot_of, group))
    builder = RowBuilder(ctx, group)
    copies = [copy for each in group if (copy := _read(ctx, builder.id(each), each, is_series=is_series))]
    if len(copies) < 2:
        return None
    copies.sort(key=lambda copy: (_can_delete(ctx, copy), copy.item.created or 0))
    rows = [_row(ctx, builder, copy) for copy in copies]
    differing = dict.fromkeys(name for copy in copies[1:] for name in _differences(ctx, copies[0], copy))
    row: Row = {"items": rows, "differs": [_label(name, group[0]) for name in differing]}
    for keeper, its_row in zip(copies, rows, strict=True):
        if all(_stands_for(ctx, keeper, other) for other in copies if other is not keeper):
            spare = (n for n, other in enumerate(copies) if other is not keeper and _can_delete(ctx, other))
            row |= {"keep": its_row["id"], "remove": [rows[n]["id"] for n in spare]}
            break
    return drop_empty(row)


def _when(item: Item) -> tuple[int, int, bool]:
    """Return an item's start or due, its end, and whether those are days. Undated reminders sort last."""
    if isinstance(item, Event):
        return item.timing.start, item.timing.end, bool(item.timing.first_day)
    due = item.due if isinstance(item, Reminder) else None
    return (due.at, 0, bool(due.day)) if due else (1 << 62, 0, False)


def _read(ctx: Context, short_id: str, shown: Item, *, is_series: bool) -> _Copy | None:
    item = fetch(ctx, kind_of(shown), short_id, None if is_series else slot_of(shown), original=True)
    if item is None:
        return None
    if is_series and isinstance(item, Event):
        tracked = exception_range_of(ctx, horizon(ctx, item.timing.start), item)
        return _Copy(shown, item, read_series(ctx, item, tracked))
    return _Copy(shown, replace(item, rule=None) if slot_of(item) else item, None)


def _row(ctx: Context, builder: RowBuilder, copy: _Copy) -> Row:
    builder.mark_seen(copy.shown)
    row = brief_row(builder.row(copy.shown), ctx.zone)
    if copy.series:
        rule = copy.item.rule
        row |= drop_empty({"id": builder.id(copy.shown), "recurrence": rule and format_rule(rule)})
    return row


def _label(name: str, item: Item) -> str:
    """Return a field's name as rows and arguments have it."""
    names = {"timing": "start or time_zone", "exceptions": name, "geo": "location"}
    return names.get(name) or field_labels([name], kind_of(item))


def _differences(ctx: Context, one: _Copy, other: _Copy) -> list[str]:
    names = differences(ctx, one.item, other.item)
    if getattr(one.item, "conference_url", None) != getattr(other.item, "conference_url", None):
        names.append("conference_url")
    if one.series and other.series and not same_exceptions(ctx, one.series, other.series):
        names.append("exceptions")
    ours, theirs = _extras(ctx, one.item), _extras(ctx, other.item)
    return names + [name for name in ours if ours[name] != theirs[name]]


def _extras(ctx: Context, item: Item) -> dict[str, set[object]]:
    """Return what an item has beyond its fields, each as a set. An unknown value equals no other."""
    found = {"other_properties": _other_properties(item)}
    if isinstance(item, Reminder) and (extras := item.extras):
        found |= {
            "tags": {*extras.tags},
            "links": {*extras.links},
            "flagged": {True} if extras.flagged else set(),
            "subtasks": {each.id for each in scanned_subtasks(ctx, item)},
        }
        for name in () if ctx.store_can("exposes_all_data") else extras.unknown:
            found["subtasks" if name == "parent" else name] = {item.id}
    return found


def _other_properties(item: Item) -> set[object]:
    """Return the lines of an item's file that nothing else here compares, such as an event's attachments."""
    if not item.original:
        return set()
    from rcc.ics.originals import foreign_lines

    compared = ("ATTENDEE",) if isinstance(item, Event) else ("CATEGORIES",)
    links = item.extras.links if isinstance(item, Reminder) and item.extras else ()
    return {
        (line.name, line.value)
        for line in foreign_lines(item.original)
        if line.name not in (*compared, *_BOOKKEEPING) and line.value not in ("", *links)
    }


def _stands_for(ctx: Context, keeper: _Copy, other: _Copy) -> bool:
    """Return whether deleting `other` would lose nothing that `keeper` lacks."""
    if slot_of(other.item) and not other.series:
        return False  # an occurrence belongs to its series
    fields = {field.name: field for field in fields_of(keeper.item)}

    def is_covered(name: str) -> bool:
        if name == "exceptions":
            # Someone may have cancelled an occurrence only because it was doubled.
            assert keeper.series and other.series
            return not (other.series.has_exceptions or keeper.series.cancelled)
        if name in (extras := _extras(ctx, other.item)):
            return extras[name] <= _extras(ctx, keeper.item)[name]
        kept: Any = fields[name].value(keeper.item)
        lost: Any = fields[name].value(other.item)
        if name not in (*_OPTIONAL, "conference_url"):
            return name in _IGNORED
        if name == "notes":
            return f"\n{(lost or '').strip()}\n" in f"\n{(kept or '').strip()}\n" or not lost
        return not lost or (isinstance(lost, set | frozenset) and lost <= kept)

    return all(map(is_covered, _differences(ctx, keeper, other)))


def _can_delete(ctx: Context, copy: _Copy) -> bool:
    """Return whether a copy can be deleted without anyone being notified."""
    calendar = ctx.calendars.get(copy.item.calendar_id)
    parts = (copy.item, *(copy.series.detached if copy.series else ()))
    involves_others = any(isinstance(each, Event) and each.role != "own" for each in parts)
    return bool(calendar and calendar.writable) and not involves_others
