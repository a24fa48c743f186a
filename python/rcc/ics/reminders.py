"""Reads and writes the fields of a VTODO, and advances one that repeats."""

from datetime import timedelta
from itertools import chain
from time import time
from typing import NamedTuple

from msgspec import UNSET

from rcc.ics.alarms import (
    Anchors,
    move_absolute_alarms,
    read_alarms,
    read_place,
    write_alarms,
    write_place,
)
from rcc.ics.dates import DateCodec, DateValue, read_duration, utc_text
from rcc.ics.document import IcsItem, latest_revision
from rcc.ics.failures import Refusal
from rcc.ics.fields import expansion_of, read_common, read_rules, write_common, write_rule
from rcc.ics.syntax import Component, Property
from rcc.ics.text import read_text_list, write_text, write_text_list
from rcc.times.advance import advance_by
from rcc.wire.calls import ReminderFields
from rcc.wire.records import Extras, Parent, Reminder

_LOWEST_PRIORITY = 9


def todo_of(item: IcsItem) -> Component:
    return latest_revision(item.masters) or item.components[0]


def _dates(todo: Component, codec: DateCodec) -> tuple[DateValue | None, DateValue | None]:
    start, due = codec.read(todo, "DTSTART"), codec.read(todo, "DUE")
    if start and not due and todo.value("DURATION"):
        due = start.at_instant(start.timing(read_duration(todo.value("DURATION"))).end)
    return start, due


def _anchors(start: DateValue | None, due: DateValue | None) -> Anchors:
    return Anchors(start=start.instant - due.instant) if start and due else Anchors()


def _is_completed(todo: Component) -> bool:
    status = todo.keyword("STATUS")
    return status in ("COMPLETED", "CANCELLED") if status else bool(todo.value("COMPLETED"))


def read_reminder(item: IcsItem, warnings: list[str] | None = None) -> Reminder:
    """Read a reminder at its first open occurrence. What is not shown of that is added to `warnings`."""
    todo, codec = todo_of(item), item.codec
    if item.overrides:
        todo = todo.copy()
        _catch_up(todo, item)
    if warnings is not None:
        for each in _current_overrides(todo, item):
            if not _is_completed(todo) and _outline(each, codec) != _outline(todo, codec):
                warnings.append("its next occurrence has a date or title of its own, which is not shown")
    return _read_todo(todo, codec)


def _outline(todo: Component, codec: DateCodec) -> tuple[object, ...]:
    return todo.value("SUMMARY"), *(each and each.instant for each in _dates(todo, codec))


def _read_todo(todo: Component, codec: DateCodec) -> Reminder:
    start, due = _dates(todo, codec)
    rules, completed = read_rules(todo, due or start, codec), _is_completed(todo)
    return Reminder(
        **read_common(todo, codec),
        due=due.due() if due else None,
        start=start.due() if start else None,
        priority=min(todo.number("PRIORITY"), _LOWEST_PRIORITY),
        completed=completed,
        completed_at=codec.timestamp(todo, "COMPLETED") if completed else None,
        rule=rules[0] if rules else None,
        repeats=bool(rules),
        alarms=read_alarms(todo, codec, _anchors(start, due)),
        place=read_place(todo),
        extras=_read_extras(todo),
    )


def _read_extras(todo: Component) -> Extras:
    """Read the extras. The parent has only its UID, and may not exist. iCalendar has no flag."""
    parents = (
        line.value.strip()
        for line in todo.all("RELATED-TO")
        if line.parameter("RELTYPE").upper() in ("", "PARENT")
    )
    uid = next((each for each in parents if each not in ("", todo.value("UID"))), None)
    links = (line.value.strip() for line in todo.all("ATTACH") if not line.parameter("ENCODING"))
    return Extras(
        parent=Parent(id="", external_id=uid) if uid else None,
        tags=read_text_list(todo, "CATEGORIES"),
        links=tuple(each for each in links if each and not each.lower().startswith(("data:", "cid:"))),
        unknown=("flagged",),
    )


def write_extras(todo: Component, extras: Extras) -> None:
    """Add a reminder's parent, tags and links to a new VTODO."""
    if extras.parent:
        write_text(todo, "RELATED-TO", extras.parent.external_id or extras.parent.id)
    if extras.tags:
        write_text_list(todo, "CATEGORIES", extras.tags)
    for link in extras.links:
        todo.add(Property("ATTACH", "", link))


def write_reminder(item: IcsItem, fields: ReminderFields) -> None:
    todo, codec, old = todo_of(item), item.codec, read_reminder(item)
    depend_on_dates = (
        fields.due,
        fields.start,
        fields.rule,
        fields.alarms,
        fields.completed,
        fields.completed_at,
    )
    if item.overrides and any(each is not UNSET for each in depend_on_dates):
        _catch_up(todo, item)
    write_common(todo, fields)
    redated = _write_dates(todo, fields, codec)
    if redated or fields.completed is False:
        for override in _current_overrides(todo, item):  # or the occurrence would be skipped as done
            _write_completion(override, ReminderFields(completed=False))
    start, due = _dates(todo, codec)
    anchors = _anchors(start, due)
    if fields.rule is not UNSET and fields.rule != old.rule:
        write_rule(todo, fields.rule, due or start)
    elif redated and len(todo.all("RRULE")) == 1:
        write_rule(todo, old.rule, due or start)  # UNTIL must have the form of the new date
    if fields.priority is not UNSET:
        if not 0 <= fields.priority <= _LOWEST_PRIORITY:
            raise Refusal("invalid_argument", f"A priority is 0 to {_LOWEST_PRIORITY}.")
        todo.set("PRIORITY", str(fields.priority))
    if fields.alarms is not UNSET:
        write_alarms(todo, fields.alarms, codec, anchors)
    elif redated and old.alarms != read_alarms(todo, codec, anchors):
        # Offsets count from the due time, so a trigger that is stored against DTSTART must be rewritten.
        write_alarms(todo, old.alarms, codec, anchors, moving=True)
    if fields.place is not UNSET and fields.place != old.place:
        write_place(todo, fields.place)
    _write_completion(todo, fields)


def _write_dates(todo: Component, fields: ReminderFields, codec: DateCodec) -> bool:
    """Write the start and due dates, and return whether either changed."""
    start, due = _dates(todo, codec)
    changed = False
    for name, old, new in (("DTSTART", start, fields.start), ("DUE", due, fields.due)):
        if new is UNSET or new == (old.due() if old else None):
            continue
        changed = True
        if due and todo.get("DURATION"):
            todo.remove("DURATION")
            todo.put(due.line("DUE"))
        if new is None:
            todo.remove(name)
        else:
            todo.put(codec.from_due(new, old).line(name))
    return changed


def completes(fields: ReminderFields) -> bool:
    """Return whether these fields mark a reminder as completed."""
    return fields.completed_at is not UNSET if fields.completed is UNSET else fields.completed


def _write_completion(todo: Component, fields: ReminderFields) -> None:
    if completes(fields):
        if fields.completed_at is not UNSET or not _is_completed(todo):
            todo.set("COMPLETED", utc_text(time() if fields.completed_at is UNSET else fields.completed_at))
            todo.set("STATUS", "COMPLETED")
            todo.set("PERCENT-COMPLETE", "100")
    elif fields.completed is False and _is_completed(todo):
        todo.remove("COMPLETED", "PERCENT-COMPLETE")
        todo.set("STATUS", "NEEDS-ACTION")


class _Step(NamedTuple):
    """The way from a reminder's stored dates to one of its occurrences."""

    anchor: DateValue  # the stored date from which the rule counts
    length: timedelta
    passed: int  # the occurrences that it takes off the rule's COUNT


def _override_slot(override: Component, first: DateValue, codec: DateCodec) -> str:
    return first.slot_of(codec.parse(override.all("RECURRENCE-ID")[0]))


def _current_overrides(todo: Component, item: IcsItem) -> list[Component]:
    """Return the overrides of the occurrence at which `todo` stands."""
    start, due = _dates(todo, item.codec)
    first = start or due
    if not (first and todo.get("RRULE")):
        return []
    return [
        each for each in item.overrides if _override_slot(each, first, item.codec) == first.slot_of(first)
    ]


def _step_to_open(todo: Component, item: IcsItem, *, may_stay: bool) -> _Step | None:
    """Return the step to the next occurrence that is neither cancelled nor completed, if there is one."""
    codec = item.codec
    start, due = _dates(todo, codec)
    anchor, first = due or start, start or due
    rules = read_rules(todo, anchor, codec)
    if not (rules and anchor and first):
        return None
    expansion = expansion_of(rules[0], anchor)
    if start and not expansion.includes(anchor.wall):  # other programs anchor the rule at DTSTART
        from_start = expansion_of(read_rules(todo, start, codec)[0], start)
        if from_start.includes(start.wall):
            anchor, expansion = start, from_start
    closed = {first.slot_of(each) for each, _ in codec.read_all(todo, "EXDATE")}
    closed |= {_override_slot(each, first, codec) for each in item.overrides if _is_completed(each)}
    for wall in chain([anchor.wall] * may_stay, expansion.after_first()):
        if first.clock.slot(first.wall + (wall - anchor.wall)) not in closed:
            return _Step(anchor, wall - anchor.wall, expansion.position(wall) if expansion.rule.count else 1)
    return None


def _take_step(todo: Component, codec: DateCodec, step: _Step) -> None:
    after = advance_by(_read_todo(todo, codec), step.length, step.anchor.zone, codec.local, step.passed)
    # A file holds wall times. Written from `after`'s instants, a 02:30 that DST skips would stay 03:30.
    for name in ("DTSTART", "DUE"):
        if value := codec.read(todo, name):
            todo.put(value.at(value.wall + step.length).line(name))
    move_absolute_alarms(todo, codec, after.alarms)
    if after.rule and after.rule.count:
        write_rule(todo, after.rule, step.anchor)


def _catch_up(todo: Component, item: IcsItem) -> None:
    """Move `todo` past the occurrences that were completed one by one, as Thunderbird and Evolution do."""
    if _is_completed(todo) or not todo.value("RRULE") or not any(_dates(todo, item.codec)):
        return
    step = _step_to_open(todo, item, may_stay=True)
    if step is None:
        todo.set("STATUS", "COMPLETED")
        if last := max(each.value("COMPLETED") for each in item.overrides):
            todo.set("COMPLETED", last)
    elif step.length:
        _take_step(todo, item.codec, step)


def single_copy(item: IcsItem, uid: str) -> IcsItem:
    """Return a copy of a reminder that has this UID and does not repeat."""
    copy = item.extract()
    copy.drop([each for each in copy.components if each is not todo_of(copy)])
    todo_of(copy).remove("RRULE", "RDATE", "EXDATE")
    copy.reset_identity(uid)
    return copy


def advance(item: IcsItem, uid: str) -> IcsItem | None:
    """Reopen a just-completed reminder at its next date, and return a completed copy with this UID.

    Returns None, and changes nothing, if there is no next date.
    """
    todo = todo_of(item)
    step = _step_to_open(todo, item, may_stay=False)
    if step is None:
        return None
    done = single_copy(item, uid)
    _take_step(todo, item.codec, step)
    _write_completion(todo, ReminderFields(completed=False))
    return done
