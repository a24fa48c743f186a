"""Edits an event: one occurrence, all from one on, or the whole series.

A series' *exceptions* are its EXDATEs, its RDATEs and its overrides (the VEVENTs with a RECURRENCE-ID).
"""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from itertools import islice

from msgspec import UNSET
from msgspec.structs import replace

from rcc.ics.dates import DateValue, Duration, duration_text
from rcc.ics.document import IcsItem, latest_revision
from rcc.ics.events import match_series, read_period, read_timing, write_event, write_period
from rcc.ics.failures import Refusal
from rcc.ics.fields import write_rule
from rcc.ics.read_series import Overrides, overrides_by_slot, read_series, series_start
from rcc.ics.recurrence import END_OF_TIME, Expansion
from rcc.ics.series import IcsSeries
from rcc.ics.syntax import Component
from rcc.times.zones import DAY
from rcc.wire.calls import EventFields
from rcc.wire.records import Event, Recurrence

_INHERITED = ("title", "location", "notes", "url", "alarms", "availability", "geo")
_SECOND = timedelta(seconds=1)


def _unsupported(reason: str) -> Refusal:
    return Refusal("unsupported", f"{reason} Make this change in the program that made the series.")


def _editable_series(item: IcsItem) -> IcsSeries:
    series = read_series(item)
    if len(series.segments) > 1:
        raise _unsupported("This series changes from one occurrence on (RANGE=THISANDFUTURE).")
    return series


def _master(item: IcsItem) -> Component:
    master = latest_revision(item.masters)
    if master is None:
        raise _unsupported("The file has some occurrences of this series, but not the series itself.")
    return master


def _only_expansion(series: IcsSeries) -> Expansion | None:
    if len(series.expansions) > 1:
        raise _unsupported("This series has more than one repeat rule.")
    return series.expansions[0] if series.expansions else None


def _slot_value(series: IcsSeries, start: DateValue, slot: str) -> DateValue:
    """Return a slot as a value in the zone and form of the series' start."""
    if wall := series.generated_wall(slot):
        return start.at(wall)
    return start.at_slot(slot)


def _as_stored(item: IcsItem, value: DateValue) -> DateValue:
    """Return a slot in the form of the stored DTSTART, which Outlook gives a time even if all-day."""
    stored = item.codec.read(_master(item), "DTSTART")
    if stored is None or value.form != "day":
        return value
    return stored.at(stored.wall + (value.wall - series_start(item).wall))


def _write_dates(master: Component, name: str, dates: Iterable[tuple[DateValue, Duration | None]]) -> None:
    master.remove(name)
    for value, length in dates:
        line = value.line(name)
        if length and value.form != "day":
            period = f"{line.value}/{duration_text(length.seconds)}"
            line = line._replace(parameters=f";VALUE=PERIOD{line.parameters}", value=period)
        master.add(line)


def _keep_exceptions(item: IcsItem, series: IcsSeries, keep: Callable[[str], bool]) -> None:
    """Remove the exceptions whose slots `keep` rejects."""
    master, start = _master(item), series_start(item)
    for name, slots in (("EXDATE", dict.fromkeys(series.cancelled)), ("RDATE", series.added)):
        if not all(map(keep, slots)):
            kept = filter(keep, sorted(slots))
            _write_dates(master, name, [(_slot_value(series, start, slot), slots[slot]) for slot in kept])
    _keep_overrides(item, keep)


def _keep_overrides(item: IcsItem, keep: Callable[[str], bool]) -> None:
    overrides = overrides_by_slot(item, series_start(item))
    item.drop(each for slot, revisions in overrides.items() if not keep(slot) for each in revisions)


# One occurrence


def change_occurrence(item: IcsItem, slot: str, fields: EventFields) -> None:
    """Write the fields to the slot's override, making one from the master if there is none."""
    if fields.rule:
        raise Refusal("invalid_argument", "One occurrence cannot have a repeat rule of its own.")
    series, start = _editable_series(item), series_start(item)
    override = latest_revision(overrides_by_slot(item, start).get(slot, ()))
    is_new = override is None
    if override is None:
        override, value = _master(item).copy(), _slot_value(series, start, slot)
        override.remove("RRULE", "RDATE", "EXDATE")
        override.put(_as_stored(item, value).line("RECURRENCE-ID"))
        write_period(override, value, series.added.get(slot) or series.segments[0].length)
        if not override.value("UID"):
            item.mark_changed(_master(item))
        item.add(override)
    write_event(override, fields, item.codec)
    if item.masters and (is_new or fields.timing is not UNSET):
        match_series(override, _master(item), item.codec)
    item.mark_changed(override)


def cancel_occurrence(item: IcsItem, slot: str) -> None:
    series, start = _editable_series(item), series_start(item)
    item.drop(overrides_by_slot(item, start).get(slot, ()))
    if master := latest_revision(item.masters):
        master.add(_as_stored(item, _slot_value(series, start, slot)).line("EXDATE"))
        item.mark_changed(master)


def restore_occurrence(item: IcsItem, slot: str) -> None:
    """Remove the slot's EXDATE and override, so that the occurrence follows its series again."""
    series = _editable_series(item)
    if not series.recurs or not series.has_slot(slot):
        raise Refusal("not_found", "The series has no occurrence at that time.")
    _keep_exceptions(item, replace(series, added={}), lambda other: other != slot)
    item.mark_changed(_master(item))


# The later occurrences


def is_first_slot(series: IcsSeries, slot: str) -> bool:
    """Return whether "from this slot on" means the whole series."""
    first = [series.clock.slot(series.first)] if series.segments else []
    return slot <= min([*first, *series.added, *series.detached])


def end_before(item: IcsItem, slot: str) -> None:
    """Remove the occurrence at this slot, and all later ones."""
    series, start = _editable_series(item), series_start(item)
    if not item.masters:
        _keep_overrides(item, lambda other: other < slot)
        return
    if slot <= series.clock.slot(series.first):
        raise _unsupported("This series has occurrences before its own start.")
    master, expansion = _master(item), _only_expansion(series)
    wall = series.generated_wall(slot) or series.clock.wall(slot)
    _keep_exceptions(item, series, lambda other: other < slot)
    if expansion and wall <= expansion.last:
        if expansion.rule.count:
            write_rule(master, replace(expansion.rule, count=expansion.position(wall), until=None), start)
        else:
            write_rule(master, replace(expansion.rule, until=_just_before(series, wall)), start)
    item.mark_changed(master)


def _just_before(series: IcsSeries, wall: datetime) -> str:
    """Return an UNTIL that ends the series just before this wall time."""
    # If DST skips `wall`, it skips the second before too, and that would read back as a later time.
    slots = (series.clock.slot(wall - step) for step in (_SECOND, timedelta(hours=2)))
    return next(slot for slot in slots if series.clock.wall(slot) < wall)


def split_off(item: IcsItem, slot: str, uid: str) -> IcsItem:
    """End the series before the slot, and return the rest as a new item."""
    series, start = _editable_series(item), series_start(item)
    expansion, value = _only_expansion(series), _slot_value(series, start, slot)
    if not (series.generated_wall(slot) if expansion else series.has_slot(slot)):
        raise _unsupported("This occurrence is outside the series' rule, so a new series cannot start at it.")
    rest = item.extract()
    master = _master(rest)
    rest.drop(each for each in rest.masters if each is not master)
    _keep_exceptions(rest, series, lambda other: other >= slot)
    write_period(master, value, series.segments[0].length)
    if expansion and expansion.rule.count:
        remaining = expansion.rule.count - expansion.position(value.wall)
        write_rule(master, replace(expansion.rule, count=remaining), value)
    rest.reset_identity(uid)
    end_before(item, slot)
    return rest


# The whole series


def change_series(item: IcsItem, fields: EventFields, *, from_first: bool = False) -> None:
    """Write the fields to the whole series, and bring its exceptions along.

    `from_first` says that the caller named the first occurrence, which then takes every change even if it
    is detached.
    """
    old, master, old_start = _editable_series(item), _master(item), series_start(item)
    overrides = overrides_by_slot(item, old_start)
    write_event(master, fields, item.codec)
    start, length = read_period(master, item.codec)
    moved = (start.wall, start.form, start.zone.name) != (old.first, old.form, old.zone)
    new_rule = fields.rule is not UNSET and fields.rule != old.first_event.rule
    for slot, revisions in overrides.items():
        override = latest_revision(revisions) or revisions[0]
        is_target = from_first and slot == old.first_event.slot
        changes = fields if is_target else _inherited(fields, old.first_event, old.detached[slot])
        lines = list(override.lines())
        write_event(override, changes, item.codec)
        if list(override.lines()) != lines:
            item.mark_changed(override)
    if new_rule and fields.rule is None:
        master.remove("RRULE", "RDATE", "EXDATE")
        item.drop(item.overrides)
    elif moved or new_rule:
        expansion = _only_expansion(old)
        rule = fields.rule or (_carried_rule(expansion, old, start) if expansion else None)
        write_rule(master, rule, start)
        _carry_exceptions(item, old, overrides, may_drop=fields.rule is not UNSET)
    elif length != old.segments[0].length:
        for slot, revisions in overrides.items():
            _move_override(item, old, slot, revisions, _slot_value(old, start, slot))
    item.mark_changed(master)


def _inherited(fields: EventFields, series: Event, occurrence: Event) -> EventFields:
    """Return the changes that apply to a detached occurrence: those to fields where it matches the series."""
    same = [name for name in _INHERITED if getattr(series, name) == getattr(occurrence, name)]
    if "location" not in same and "geo" in same:
        same.remove("geo")
    return EventFields(**{name: getattr(fields, name) for name in same})


def _carried_rule(expansion: Expansion, old: IcsSeries, start: DateValue) -> Recurrence:
    """Return the rule for a series that moves to `start`. UNTIL moves if an occurrence would cross it."""
    if expansion.rule.until is None or expansion.last.year >= END_OF_TIME.year:
        return expansion.rule
    until = expansion.last + (DAY - _SECOND if old.form == "day" else timedelta())
    count = expansion.position(until + _SECOND)
    moved = Expansion(expansion.rule, start.wall)
    last, beyond = [start.wall, *islice(moved.after_first(), count)][-2:]
    return replace(expansion.rule, until=start.clock.slot(until if last <= until < beyond else last))


def _carry_exceptions(item: IcsItem, old: IcsSeries, overrides: Overrides, *, may_drop: bool) -> None:
    """Move each exception to its slot in the changed series.

    One that has no slot there is removed if `may_drop`. Otherwise the edit is refused.
    """
    master, start = _master(item), series_start(item)

    def shifted(slot: str) -> DateValue:
        wall = old.generated_wall(slot) or old.clock.wall(slot)
        if "day" in (old.form, start.form):
            return start.at(start.wall + (wall.date() - old.first.date()))
        return start.at(start.wall + (wall - old.first))

    _write_dates(master, "RDATE", [(shifted(slot), length) for slot, length in sorted(old.added.items())])
    new = read_series(IcsItem(item.document, item.kind, item.uid, [master]))

    def carried(slot: str) -> DateValue | None:
        value = shifted(slot)
        if new.has_slot(new.clock.slot(value.wall)):
            return value
        if wall := _same_position(old, new, slot):
            return start.at(wall)
        if may_drop:
            return None
        if old.has_slot(slot):
            raise Refusal("unsupported", "The new start does not fit the series' rule. Give a new rule too.")
        return value

    cancelled = filter(None, map(carried, sorted(old.cancelled)))
    _write_dates(master, "EXDATE", [(value, None) for value in cancelled])
    for slot, revisions in overrides.items():
        if value := carried(slot):
            _move_override(item, old, slot, revisions, value)
        else:
            item.drop(revisions)


def _same_position(old: IcsSeries, new: IcsSeries, slot: str) -> datetime | None:
    """Map the old series' nth occurrence to the new one's, for monthly and yearly rules that are alike.

    Months differ in length, so shifting by a fixed number of days would miss.
    """
    wall = old.generated_wall(slot)
    if not (wall and old.expansions and new.expansions) or old.first.date() == new.first.date():
        return None
    before, after = old.expansions[0], new.expansions[0]
    if _cadence(before.rule) != _cadence(after.rule) or before.rule.frequency not in ("MONTHLY", "YEARLY"):
        return None
    return next(islice(after.after_first(), before.position(wall) - 1, None), None)


def _cadence(rule: Recurrence) -> tuple[str, int, list[int]]:
    sizes = [len(part) or 1 for part in (rule.by_day, rule.by_month_day, rule.by_month)]
    return rule.frequency, rule.interval, sizes


def _move_override(
    item: IcsItem, old: IcsSeries, slot: str, revisions: list[Component], value: DateValue
) -> None:
    """Give an override its new slot. Its start and end follow only if they still matched the series."""
    generated = replace(old, detached={}, cancelled=set()).occurrence(slot)
    for override in revisions:
        lines = list(override.lines())
        override.put(_as_stored(item, value).line("RECURRENCE-ID"))
        if generated and generated.timing == read_timing(override, item.codec):
            write_period(override, value, old.added.get(slot) or read_period(_master(item), item.codec)[1])
        match_series(override, _master(item), item.codec)
        if list(override.lines()) != lines:
            item.mark_changed(override)
