"""A VTODO as a record, a record's fields back into it, and completing one that repeats."""

from time import time

from msgspec import UNSET

from rcc.ics.alarms import (
    Anchors,
    move_absolute_alarms,
    read_alarms,
    read_place,
    write_alarms,
    write_place,
)
from rcc.ics.document import Item, latest
from rcc.ics.failures import Refusal
from rcc.ics.fields import read_rules, read_shared, repeat_of, write_rule, write_shared
from rcc.ics.moments import Clock, Moment, read_duration, utc_text
from rcc.ics.syntax import Component
from rcc.times.advance import advance_by
from rcc.wire.calls import ReminderFields
from rcc.wire.records import Reminder

_LOWEST_PRIORITY = 9


def todo_of(item: Item) -> Component:
    return latest(item.masters) or item.components[0]


def _dates(todo: Component, clock: Clock) -> tuple[Moment | None, Moment | None]:
    start, due = clock.read(todo, "DTSTART"), clock.read(todo, "DUE")
    if start and not due and todo.value("DURATION"):
        due = start.at_instant(start.timing(read_duration(todo.value("DURATION"))).end)
    return start, due


def _anchors(start: Moment | None, due: Moment | None) -> Anchors:
    return Anchors(start=start.instant - due.instant) if start and due else Anchors()


def _is_completed(todo: Component) -> bool:
    status = todo.keyword("STATUS")
    return status in ("COMPLETED", "CANCELLED") if status else bool(todo.value("COMPLETED"))


def read_reminder(item: Item) -> Reminder:
    todo, clock = todo_of(item), item.clock
    start, due = _dates(todo, clock)
    rules, completed = read_rules(todo, due or start, clock), _is_completed(todo)
    return Reminder(
        **read_shared(todo, clock),
        due=due.due() if due else None,
        start=start.due() if start else None,
        priority=min(todo.number("PRIORITY"), _LOWEST_PRIORITY),
        completed=completed,
        completed_at=clock.stamp(todo, "COMPLETED") if completed else None,
        rule=rules[0] if rules else None,
        repeats=bool(rules),
        alarms=read_alarms(todo, clock, _anchors(start, due)),
        place=read_place(todo),
    )


def write_reminder(item: Item, fields: ReminderFields) -> None:
    todo, clock, old = todo_of(item), item.clock, read_reminder(item)
    write_shared(todo, fields)
    redated = _write_dates(todo, fields, clock)
    start, due = _dates(todo, clock)
    if fields.rule is not UNSET and fields.rule != old.rule:
        write_rule(todo, fields.rule, due or start)
    elif redated and len(todo.all("RRULE")) == 1:
        write_rule(todo, old.rule, due or start)  # UNTIL must have the form of the new date
    if fields.priority is not UNSET:
        if not 0 <= fields.priority <= _LOWEST_PRIORITY:
            raise Refusal("invalid_argument", f"A priority is 0 to {_LOWEST_PRIORITY}.")
        todo.set("PRIORITY", str(fields.priority))
    # Offsets are told from the due time, so a trigger stored against the start must not drift from it.
    if fields.alarms is not UNSET or (
        redated and old.alarms != read_alarms(todo, clock, _anchors(start, due))
    ):
        write_alarms(
            todo, old.alarms if fields.alarms is UNSET else fields.alarms, clock, _anchors(start, due)
        )
    if fields.place is not UNSET and fields.place != old.place:
        write_place(todo, fields.place)
    _write_completion(todo, fields)


def _write_dates(todo: Component, fields: ReminderFields, clock: Clock) -> bool:
    start, due = _dates(todo, clock)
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
            todo.put(clock.make(new, old).line(name))
    return changed


def completes(fields: ReminderFields) -> bool:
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


def advance(item: Item, uid: str) -> Item | None:
    """Reopens a just completed reminder at its next date, if it has one, and gives the completed copy."""
    todo, clock = todo_of(item), item.clock
    start, due = _dates(todo, clock)
    anchor = due or start
    rules = read_rules(todo, anchor, clock)
    if not (rules and anchor):
        return None
    repeat = repeat_of(rules[0], anchor)
    if start and not repeat.gives(anchor.wall):  # other programs repeat from the start
        from_start = repeat_of(read_rules(todo, start, clock)[0], start)
        if from_start.gives(start.wall):
            anchor, repeat = start, from_start
    skipped = {anchor.slot_of(each) for each, _ in clock.read_all(todo, "EXDATE")}
    following = next((wall for wall in repeat.later() if anchor.grid.slot(wall) not in skipped), None)
    if following is None:
        return None

    done = item.alone()
    done.drop([each for each in done.components if each is not todo_of(done)])
    todo_of(done).remove("RRULE", "RDATE", "EXDATE")
    done.become_new(uid)

    step = following - anchor.wall
    passed = repeat.position(following) if repeat.rule.count else 1
    after = advance_by(read_reminder(item), step, anchor.zone, clock.local, passed)
    # A file holds wall times. Written from `after`'s instants, a 02:30 that DST skips would stay 03:30.
    for name in ("DTSTART", "DUE"):
        if moment := clock.read(todo, name):
            todo.put(moment.at(moment.wall + step).line(name))
    move_absolute_alarms(todo, clock, after.alarms)
    if after.rule and after.rule.count:
        write_rule(todo, after.rule, anchor)
    _write_completion(todo, ReminderFields(completed=False))
    return done
