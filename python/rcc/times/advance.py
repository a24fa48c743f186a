"""Moves a repeating reminder on to its next occurrence, as completing it does."""

from datetime import timedelta
from itertools import islice

from msgspec.structs import replace

from rcc.times.expansion import occurrences
from rcc.times.slots import SeriesClock
from rcc.times.zones import Zone
from rcc.wire.records import Due, Reminder


def repeats_from(reminder: Reminder) -> Due | None:
    """Return the date from which a reminder's rule counts. In a folder, a task may have only a start."""
    return reminder.due or reminder.start


def next_occurrence(reminder: Reminder, local: Zone) -> Reminder | None:
    """Return the reminder at the next date that its rule gives, or None if there is none."""
    anchor = repeats_from(reminder)
    if not (reminder.rule and anchor):
        return None
    clock = SeriesClock.of_reminder(anchor, local)
    wall = next(islice(occurrences(reminder.rule, clock), 1, None), None)
    return None if wall is None else advance_by(reminder, wall - clock.first, clock.zone, local)


def advance_by(reminder: Reminder, step: timedelta, zone: Zone, local: Zone, passed: int = 1) -> Reminder:
    """Return the reminder `step` later, with `passed` occurrences taken off its rule's COUNT.

    Its dates and fixed alarms move on the wall clock, so 08:00 stays 08:00 across a DST change.
    An alarm has no zone of its own, and follows `zone`, in which the reminder repeats.
    """
    rule = reminder.rule
    return replace(
        reminder,
        due=reminder.due and _shifted(reminder.due, step, local),
        start=reminder.start and _shifted(reminder.start, step, local),
        rule=replace(rule, count=rule.count - passed) if rule and rule.count else rule,
        alarms=tuple(
            alarm if alarm.at is None else replace(alarm, at=zone.instant(zone.wall(alarm.at) + step))
            for alarm in reminder.alarms
        ),
    )


def _shifted(due: Due, step: timedelta, local: Zone) -> Due:
    clock = SeriesClock.of_reminder(due, local)
    wall = clock.first + step
    if due.day:
        return Due(at=local.midnight(wall), day=wall.date().isoformat())
    return replace(due, at=clock.zone.instant(wall))
