"""Compares items' earlier states with their present ones. An edit to a whole series is one difference."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

import msgspec

from rcc.changes.snapshot import ItemState, Occurrence, PastState, Snapshot, WatchedItem
from rcc.replies.rows import priority_name
from rcc.store.context import Context
from rcc.times.intervals import Interval
from rcc.times.slots import SeriesClock

_Pair = tuple[Occurrence | None, Occurrence | None]  # an occurrence as it was, and as it is


@dataclass(frozen=True, slots=True)
class Difference:
    """Holds one thing that happened to an item, with each occurrence that it happened to."""

    item: WatchedItem
    old_calendar: str
    pairs: Sequence[_Pair]
    fields: frozenset[str] = frozenset()  # those that changed, if rcc saw them before
    of_series: bool = False

    @property
    def old(self) -> Occurrence | None:
        return self.pairs[0][0]

    @property
    def new(self) -> Occurrence | None:
        return self.pairs[0][1]

    @property
    def shown(self) -> Occurrence:
        shown = self.new or self.old
        assert shown
        return shown

    @property
    def group(self) -> str:
        return "removed" if not self.new else "changed" if self.old else "added"


def changes_since(
    ctx: Context, snapshot: Snapshot, since: float, wanted: Callable[[Occurrence], bool]
) -> list[Difference]:
    """Return how things differ from `since`, where an occurrence was or is `wanted`. Earliest come first."""
    found: list[Difference] = []
    for item in snapshot.items:
        later = [each for each in item.history if each.at > since]
        if later and item.kind in snapshot.watch.kinds:
            seen = next((each for each in later if each.state), None)
            own = list(differences(ctx, item, seen, snapshot.watch.covered)) if seen else []
            if not own and later[0].state is None and item.state.occurrences:
                pairs = [(each, each) for each in item.state.occurrences.values()]
                own = [Difference(item, item.state.calendar, pairs, of_series=bool(item.state.series_start))]
            found += (each for each in own if not _is_only_completed(each, later))
    kept = []
    for each in _with_replacements_joined(found):
        if pairs_wanted := [pair for pair in each.pairs if any(side and wanted(side) for side in pair)]:
            pairs_wanted.sort(key=lambda pair: _order(pair[1] or pair[0]))
            kept.append(replace(each, pairs=pairs_wanted))
    return sorted(kept, key=lambda each: _order(each.shown))


def _is_only_completed(difference: Difference, later: Sequence[PastState]) -> bool:
    """Tell whether it is about a reminder that was not open before, and is not now.

    Those are left out, since the snapshot has only the recently completed. One that was added is kept
    if it was open in one of the `later` states.
    """
    if difference.old:
        return all(side.is_completed for side in difference.pairs[0] if side)
    states = [difference.item.state, *(each.state for each in later if each.state)]
    return all(each.is_completed for state in states for each in state.occurrences.values())


def differences(ctx: Context, item: WatchedItem, past: PastState, covered: Interval) -> Iterator[Difference]:
    """Yield how an item differs from a past state. `covered` is where its occurrences are known now."""
    old, new = past.state, item.state
    assert old
    moved = {"calendar"} if _has_moved(ctx, old, new) else set()

    def together(pairs: Sequence[_Pair], fields: set[str] | None = None) -> Iterator[Difference]:
        if pairs:
            of_series = len(pairs) > 1 or all(side.is_plain for side in pairs[0] if side)
            yield Difference(item, old.calendar, pairs, frozenset(fields or ()), of_series)

    before, after = [*old.occurrences.values()], [*new.occurrences.values()]
    if not before or not after:
        yield from together([(each, None) for each in before] or [(None, each) for each in after])
    elif not (old.series_start and new.series_start):
        if fields := _changed_fields(before[0], after[0]) | moved:
            yield from together([(before[0], each) for each in after], fields)
    else:
        series = _SeriesComparison(ctx, old, new, past.covered, covered, moved)
        yield from together(series.edited, series.fields)
        yield from together(series.cut_off)
        yield from together(series.extended)
        for pair, fields in series.alone:
            yield Difference(item, old.calendar, [pair], frozenset(fields))


class _SeriesComparison:
    """Sorts a series' occurrences by what happened to them.

    `edited` have the `fields` that changed in the whole series. `cut_off` and `extended` are those that a new
    end took or gave. Each in `alone` was moved, edited, cancelled or restored on its own.
    """

    def __init__(
        self, ctx: Context, old: ItemState, new: ItemState, then: Interval, now: Interval, moved: set[str]
    ) -> None:
        self.cut_off: list[_Pair] = []
        self.extended: list[_Pair] = []
        self.alone: list[tuple[_Pair, set[str]]] = []
        self._old_plain = [each for each in old.occurrences.values() if each.is_plain]
        self._new_plain = [each for each in new.occurrences.values() if each.is_plain]
        self._pair_by_slot(ctx, old, new)
        self._compare_plain(now, has_moved=bool(moved))
        self.fields |= moved
        self.edited: Sequence[_Pair] = self._plain_pairs if self.fields else ()
        for wall, (before, after) in self._pairs.items():
            if before and after and not (before.is_plain and after.is_plain):
                fields = _changed_fields(before, after) - {"recurrence"}
                if own := {name for name in fields if not self._explains(name, before, after)}:
                    self.alone.append(((before, after), own if self.edited else own | moved))
                elif moved and not self.edited:
                    self.alone.append(((before, after), moved))
            elif before and not after and now[0] <= self._clock.zone.instant(wall) < now[1]:
                self._add_unpaired((before, None), self.cut_off if wall > self._last_new else None)
            elif after and not before and then[0] <= self._clock.zone.instant(wall - self._shift) < then[1]:
                self._add_unpaired((None, after), self.extended if wall > self._last_old else None)

    def _pair_by_slot(self, ctx: Context, old: ItemState, new: ItemState) -> None:
        """Pair occurrences by their slots' wall times. A series that is moved takes its slots along."""
        old_clock, self._clock = _clock(ctx, old), _clock(ctx, new)
        before = {old_clock.wall(slot): each for slot, each in old.occurrences.items()}
        after = {self._clock.wall(slot): each for slot, each in new.occurrences.items()}
        self._shift = timedelta()
        if not any(each.is_plain and wall in before for wall, each in after.items()):
            self._shift = self._clock.wall(new.series_start or "") - old_clock.wall(old.series_start or "")
        before = {wall + self._shift: each for wall, each in before.items()}
        self._pairs = {wall: (before.get(wall), after.get(wall)) for wall in sorted({*before, *after})}
        self._last_old, self._last_new = max(before), max(after)

    def _compare_plain(self, now: Interval, *, has_moved: bool) -> None:
        """Find the fields that changed in the series itself, and the plain occurrences that show them."""
        pairs = [(a, b) for a, b in self._pairs.values() if a and b and a.is_plain and b.is_plain]
        before, after = [each for each in self._old_plain if each.overlaps(now)], self._new_plain
        self.fields: set[str] = set()
        if pairs:
            self.fields = _changed_fields(*pairs[-1])
            # A new time zone moves only the occurrences at which the two zones' offsets have drifted apart.
            retimed = [
                (a, b) for a, b in pairs if _time(a) != _time(b) and (a.overlaps(now) or b.overlaps(now))
            ]
            if retimed and self.fields <= {"time"} and not has_moved:
                self.fields, pairs = {"time"}, retimed
        elif before and after:
            self.fields = _changed_fields(before[-1], after[-1]) - (set() if self._shift else {"time"})
        # With a new rule, or a move out of the watched range, occurrences correspond only by their order.
        self._is_out_of_step = "recurrence" in self.fields or any(each.is_outside for each in after)
        if before and after and (self._is_out_of_step or not pairs):
            count = max(len(before), len(after))
            pairs = [(before[min(n, len(before) - 1)], after[min(n, len(after) - 1)]) for n in range(count)]
        self._plain_pairs = pairs

    def _explains(self, name: str, before: Occurrence, after: Occurrence) -> bool:
        """Tell whether a detached occurrence's field merely followed the series."""
        if name not in self.fields or not self._plain_pairs:
            return False
        if name == "time":
            assert before.event and after.event
            wall = self._clock.zone.wall
            return wall(after.event.timing.start) - wall(before.event.timing.start) == self._shift
        return _values(after).get(name) == _values(self._plain_pairs[-1][1]).get(name)

    def _add_unpaired(self, pair: _Pair, tail: list[_Pair] | None) -> None:
        """Add an occurrence that came or went. `tail` is given if it lies past the other state's last."""
        if self._is_out_of_step and all(each.is_plain for each in pair if each):
            return
        rules = {each[-1].item.rule if each else None for each in (self._old_plain, self._new_plain)}
        if tail is not None and len(rules) > 1:
            tail.append(pair)
        else:
            self.alone.append((pair, set()))


def _clock(ctx: Context, series: ItemState) -> SeriesClock:
    event = max(series.occurrences.values(), key=lambda each: each.is_plain).event
    assert event
    return SeriesClock.of_event(event.timing, ctx.zone)


def _has_moved(ctx: Context, old: ItemState, new: ItemState) -> bool:
    """Tell whether it changed calendars. If the old one is gone, a sync has only given it a new identity."""
    if old.calendar == new.calendar:
        return False
    return ctx.calendars.with_id(old.calendar) not in (None, ctx.calendars.with_id(new.calendar))


def _time(occurrence: Occurrence) -> Hashable:
    if event := occurrence.event:
        timing = event.timing
        return (timing.first_day, timing.last_day) if timing.first_day else (timing.start, timing.end)
    due = occurrence.reminder and occurrence.reminder.due
    return due and (due.day or due.at)


def _values(occurrence: Occurrence) -> dict[str, object]:
    """Return the fields that are compared. A series' end is not: the occurrences that it cuts off show it."""
    item = occurrence.item
    values: dict[str, object] = {"title": item.title, "time": _time(occurrence), **occurrence.details}
    if event := occurrence.event:
        values |= {"location": event.location, "status": event.status}
    elif reminder := occurrence.reminder:
        values |= {"priority": priority_name(reminder.priority), "completed": reminder.completed}
    return values | {"recurrence": item.rule and msgspec.structs.replace(item.rule, count=None, until=None)}


def _changed_fields(before: Occurrence, after: Occurrence) -> set[str]:
    old, new = _values(before), _values(after)
    return {name for name in old.keys() | new.keys() if old.get(name) != new.get(name)}


def _with_replacements_joined(found: list[Difference]) -> Iterator[Difference]:
    """Join a removal and an addition that are one edit, and drop them if they amount to none.

    An app edits "this and future" occurrences by ending the series and starting another, and some moves and
    syncs give an item a new external id. A series is known by its title or its time, anything else by both.
    """

    def keys(each: Difference) -> list[Hashable]:
        if not each.of_series or not each.shown.event:
            return [(each.item.kind, each.shown.item.title, _time(each.shown))]
        calendar = each.item.state.calendar
        return [(calendar, each.shown.item.title), (calendar, each.shown.event.timing)]

    removed: dict[Hashable, list[Difference]] = {}
    for each in found:
        for key in keys(each) if each.group == "removed" else ():
            removed.setdefault(key, []).append(each)
    joined: set[int] = set()
    for each in found:
        candidates = (old for key in keys(each) for old in removed.get(key, ()) if id(old) not in joined)
        if each.group == "added" and (gone := next(candidates, None)):
            joined.add(id(gone))
            fields = _changed_fields(gone.shown, each.shown)
            fields |= {"calendar"} if gone.old_calendar != each.item.state.calendar else set()
            pairs = [(old, new) for (old, _), (_, new) in zip(gone.pairs, each.pairs, strict=False)]
            if fields:
                yield Difference(each.item, gone.old_calendar, pairs, frozenset(fields), each.of_series)
        elif each.group != "removed":
            yield each
    yield from (each for each in found if each.group == "removed" and id(each) not in joined)


def _order(occurrence: Occurrence | None) -> tuple[float, str]:
    assert occurrence
    event, reminder = occurrence.event, occurrence.reminder
    at = event.timing.start if event else reminder.due.at if reminder and reminder.due else float("inf")
    return at, occurrence.item.title
