"""Edits to an event: to one occurrence, to the later ones, or to all."""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from itertools import islice

from msgspec import UNSET
from msgspec.structs import replace

from rcc.ics.document import Item, latest
from rcc.ics.events import read_span, write_event, write_span
from rcc.ics.failures import Refusal
from rcc.ics.fields import write_rule
from rcc.ics.moments import Length, Moment, duration_text
from rcc.ics.read_series import overrides_by_slot, read_series, series_start
from rcc.ics.repeats import END_OF_TIME, Repeat
from rcc.ics.series import Series
from rcc.ics.syntax import Component
from rcc.times.zones import DAY
from rcc.wire.calls import EventFields
from rcc.wire.records import Event, Recurrence

_INHERITED = ("title", "location", "notes", "url", "alarms", "availability", "geo")
_SECOND = timedelta(seconds=1)


def _unsupported(reason: str) -> Refusal:
    return Refusal("unsupported", f"{reason} Make this change in the program that made the series.")


def _editable(item: Item) -> Series:
    series = read_series(item)
    if len(series.stretches) > 1:
        raise _unsupported("This series changes in mid-course (RANGE=THISANDFUTURE).")
    return series


def _master(item: Item) -> Component:
    master = latest(item.masters)
    if master is None:
        raise _unsupported("The folder has some occurrences of this series, but not the series itself.")
    return master


def _only_repeat(series: Series) -> Repeat | None:
    if len(series.repeats) > 1:
        raise _unsupported("This series has more than one repeat rule.")
    return series.repeats[0] if series.repeats else None


def _moment(series: Series, start: Moment, slot: str) -> Moment:
    """A slot, written as the series' start is."""
    if wall := series.ruled_wall(slot):
        return start.at(wall)
    return start.at_instant(series.grid.instant(slot)) if start.tzid else start.at(series.grid.wall(slot))


def _write_dates(master: Component, name: str, dates: Iterable[tuple[Moment, Length | None]]) -> None:
    master.remove(name)
    for moment, length in dates:
        line = moment.line(name)
        if length and moment.form != "day":
            period = f"{line.value}/{duration_text(length.seconds)}"
            line = line._replace(parameters=f";VALUE=PERIOD{line.parameters}", value=period)
        master.add(line)


def _keep_exceptions(item: Item, series: Series, keep: Callable[[str], bool]) -> None:
    master, start = _master(item), series_start(item)
    for name, slots in (("EXDATE", dict.fromkeys(series.cancelled)), ("RDATE", series.added)):
        if not all(map(keep, slots)):
            kept = filter(keep, sorted(slots))
            _write_dates(master, name, [(_moment(series, start, slot), slots[slot]) for slot in kept])
    item.drop(
        each for slot, same in overrides_by_slot(item, start).items() if not keep(slot) for each in same
    )


# One occurrence


def change_occurrence(item: Item, slot: str, fields: EventFields) -> None:
    if fields.rule:
        raise Refusal("invalid_argument", "One occurrence cannot have a repeat rule of its own.")
    series, start = _editable(item), series_start(item)
    override = latest(overrides_by_slot(item, start).get(slot, ()))
    if override is None:
        override, moment = _master(item).copy(), _moment(series, start, slot)
        override.remove("RRULE", "RDATE", "EXDATE")
        override.put(moment.line("RECURRENCE-ID"))
        write_span(override, moment, series.added.get(slot) or series.stretches[0].length)
        if not override.value("UID"):
            item.mark_changed(_master(item))
        item.add(override)
    write_event(override, fields, item.clock)
    item.mark_changed(override)


def cancel_occurrence(item: Item, slot: str) -> None:
    series, start = _editable(item), series_start(item)
    item.drop(overrides_by_slot(item, start).get(slot, ()))
    if master := latest(item.masters):
        master.add(_moment(series, start, slot).line("EXDATE"))
        item.mark_changed(master)


def restore_occurrence(item: Item, slot: str) -> None:
    series = _editable(item)
    if not series.recurs or not series.has_slot(slot):
        raise Refusal("not_found", "The series has no occurrence at that time.")
    _keep_exceptions(item, replace(series, added={}), lambda other: other != slot)
    item.mark_changed(_master(item))


# The later occurrences


def opens_series(series: Series, slot: str) -> bool:
    """Whether "from this slot on" means the whole series."""
    first = [series.grid.slot(series.first)] if series.stretches else []
    return slot <= min([*first, *series.added, *series.detached])


def end_before(item: Item, slot: str) -> None:
    series, start = _editable(item), series_start(item)
    if not item.masters:
        item.drop(
            each for own, same in overrides_by_slot(item, start).items() if own >= slot for each in same
        )
        return
    if slot <= series.grid.slot(series.first):
        raise _unsupported("This series has occurrences before its own start.")
    master, repeat = _master(item), _only_repeat(series)
    wall = series.ruled_wall(slot) or series.grid.wall(slot)
    _keep_exceptions(item, series, lambda other: other < slot)
    if repeat and wall <= repeat.last:
        if repeat.rule.count:
            write_rule(master, replace(repeat.rule, count=repeat.position(wall), until=None), start)
        else:
            write_rule(master, replace(repeat.rule, until=_just_before(series, wall)), start)
    item.mark_changed(master)


def _just_before(series: Series, wall: datetime) -> str:
    # A second before a time that DST skips is skipped too, and would read back as later.
    slots = (series.grid.slot(wall - step) for step in (_SECOND, timedelta(hours=2)))
    return next(slot for slot in slots if series.grid.wall(slot) < wall)


def split_off(item: Item, slot: str, uid: str) -> Item:
    """Ends the series before the slot, and gives the rest as a new one."""
    series, start = _editable(item), series_start(item)
    repeat, moment = _only_repeat(series), _moment(series, start, slot)
    if not (series.ruled_wall(slot) if repeat else series.has_slot(slot)):
        raise _unsupported("This occurrence is outside the series' rule, so a new series cannot start at it.")
    rest = item.alone()
    master = _master(rest)
    rest.drop(each for each in rest.masters if each is not master)
    _keep_exceptions(rest, series, lambda other: other >= slot)
    write_span(master, moment, series.stretches[0].length)
    if repeat and repeat.rule.count:
        write_rule(
            master, replace(repeat.rule, count=repeat.rule.count - repeat.position(moment.wall)), moment
        )
    rest.become_new(uid)
    end_before(item, slot)
    return rest


# The whole series


def change_series(item: Item, fields: EventFields, *, from_first: bool = False) -> None:
    """With `from_first`, the caller was looking at the first occurrence, which changes even if detached."""
    old, master, old_start = _editable(item), _master(item), series_start(item)
    overrides = overrides_by_slot(item, old_start)
    write_event(master, fields, item.clock)
    start, length = read_span(master, item.clock)
    moved = (start.wall, start.form, start.zone.name) != (old.first, old.form, old.zone)
    new_rule = fields.rule is not UNSET and fields.rule != old.itself.rule
    for slot, revisions in overrides.items():
        override = latest(revisions) or revisions[0]
        shown = from_first and slot == old.itself.slot
        lines = list(override.lines())
        write_event(
            override, fields if shown else _inherited(fields, old.itself, old.detached[slot]), item.clock
        )
        if list(override.lines()) != lines:
            item.mark_changed(override)
    if new_rule and fields.rule is None:
        master.remove("RRULE", "RDATE", "EXDATE")
        item.drop(item.overrides)
    elif moved or new_rule:
        repeat = _only_repeat(old)
        rule = fields.rule or (_carried_rule(repeat, old, start) if repeat else None)
        write_rule(master, rule, start)
        _carry_exceptions(item, old, overrides, may_drop=new_rule)
    elif length != old.stretches[0].length:
        for slot, revisions in overrides.items():
            _follow(item, old, slot, revisions, _moment(old, start, slot))
    item.mark_changed(master)


def _inherited(fields: EventFields, series: Event, occurrence: Event) -> EventFields:
    """The changes that reach a detached occurrence: those to fields in which it had not departed."""
    same = [name for name in _INHERITED if getattr(series, name) == getattr(occurrence, name)]
    if "location" not in same and "geo" in same:
        same.remove("geo")
    return EventFields(**{name: getattr(fields, name) for name in same})


def _carried_rule(repeat: Repeat, old: Series, start: Moment) -> Recurrence:
    """The rule of a series that has moved. Its end moves too, if an occurrence would cross it."""
    if repeat.rule.until is None or repeat.last.year >= END_OF_TIME.year:
        return repeat.rule
    until = repeat.last + (DAY - _SECOND if old.form == "day" else timedelta())
    count = repeat.position(until + _SECOND)
    moved = Repeat(repeat.rule, start.wall)
    last, beyond = [start.wall, *islice(moved.later(), count)][-2:]
    return replace(repeat.rule, until=start.grid.slot(until if last <= until < beyond else last))


def _carry_exceptions(
    item: Item, old: Series, overrides: dict[str, list[Component]], *, may_drop: bool
) -> None:
    """Gives each exception its slot in the series as it now is."""
    master, start = _master(item), series_start(item)

    def shifted(slot: str) -> Moment:
        wall = old.ruled_wall(slot) or old.grid.wall(slot)
        if "day" in (old.form, start.form):
            return start.at(start.wall + (wall.date() - old.first.date()))
        return start.at(start.wall + (wall - old.first))

    _write_dates(master, "RDATE", [(shifted(slot), length) for slot, length in sorted(old.added.items())])
    new = read_series(Item(item.document, item.kind, item.uid, [master]))

    def carried(slot: str) -> Moment | None:
        moment = shifted(slot)
        if new.has_slot(new.grid.slot(moment.wall)):
            return moment
        if wall := _same_position(old, new, slot):
            return start.at(wall)
        if may_drop:
            return None
        if old.has_slot(slot):
            raise Refusal("unsupported", "The new start does not fit the series' rule. Give a new rule too.")
        return moment

    cancelled = filter(None, map(carried, sorted(old.cancelled)))
    _write_dates(master, "EXDATE", [(moment, None) for moment in cancelled])
    for slot, revisions in overrides.items():
        if moment := carried(slot):
            _follow(item, old, slot, revisions, moment)
        else:
            item.drop(revisions)


def _same_position(old: Series, new: Series, slot: str) -> datetime | None:
    """Months differ in length, so when a series moves to another day, the nth stays the nth."""
    wall = old.ruled_wall(slot)
    if not (wall and old.repeats and new.repeats) or old.first.date() == new.first.date():
        return None
    before, after = old.repeats[0], new.repeats[0]
    shapes = {
        (
            rule.frequency,
            rule.interval,
            *(len(part) or 1 for part in (rule.by_day, rule.by_month_day, rule.by_month)),
        )
        for rule in (before.rule, after.rule)
    }
    if len(shapes) > 1 or before.rule.frequency not in ("MONTHLY", "YEARLY"):
        return None
    return next(islice(after.later(), before.position(wall) - 1, None), None)


def _follow(item: Item, old: Series, slot: str, revisions: list[Component], moment: Moment) -> None:
    """Puts an override at its new slot. Its own times follow only if they were still the series'."""
    plain = replace(old, detached={}, cancelled=set()).occurrence(slot)
    for override in revisions:
        lines = list(override.lines())
        override.put(moment.line("RECURRENCE-ID"))
        if plain and plain.timing == Moment.timing(*read_span(override, item.clock)):
            write_span(override, moment, old.added.get(slot) or read_span(_master(item), item.clock)[1])
        if list(override.lines()) != lines:
            item.mark_changed(override)
