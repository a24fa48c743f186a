"""Moves one occurrence of a repeating reminder, or its whole schedule.

A store keeps only the next due and a rule, so a new due would move every later occurrence too. To move just
one, rcc names the old day in the rule. Where no rule can give the later dates, as when the time of day
changes, the occurrence becomes a reminder of its own. Both hold when it is completed in another app.
"""

from collections import deque
from collections.abc import Iterator
from datetime import datetime
from itertools import islice, takewhile

from msgspec.structs import replace

from rcc.errors import RccError
from rcc.store.context import Context
from rcc.store.lookup import fetch_reminder
from rcc.times.advance import advance_by
from rcc.times.expansion import occurrences, rule_dates
from rcc.times.rules import DAY_CODES, MAX_COUNT, format_rule, names_days, with_month_ends, without_day
from rcc.times.slots import SeriesClock
from rcc.wire.records import Recurrence, Reminder, Weekday

_COMPARED = 60  # occurrences, which for a monthly rule include a leap year


def move_schedule(ctx: Context, old: Reminder, moved: Reminder) -> Reminder:
    """Return `moved` with a rule that repeats from its new due. Raises if the rule names several days."""
    assert old.due and old.rule and moved.due and moved.rule
    was, now = (SeriesClock.of_reminder(each, ctx.zone) for each in (old.due, moved.due))
    # A due that keeps its day may have been postponed to it, which must not become the schedule's day.
    keeps_day = now.first.date() == was.first.date()
    fits = keeps_day or next(rule_dates(moved.rule, now.first), None) == now.first
    rule = moved.rule if fits else without_day(moved.rule)
    if rule is None:
        message = f"Its rule ({format_rule(moved.rule)}) does not give that day. Give a new recurrence too."
        raise RccError("invalid_argument", message)
    rule = with_month_ends(rule, now.first)
    # Unless the move passes over an occurrence, the last one must not drop off the end.
    second = next(islice(occurrences(replace(old.rule, until=None), was), 1, None), None)
    if rule.until and second and now.first < second:
        last = deque(islice(occurrences(old.rule, was), MAX_COUNT), maxlen=1)[0]
        rule = replace(rule, until=max(rule.until, now.slot(last + (now.first - was.first))))
    return replace(moved, rule=rule)


def move_occurrence(ctx: Context, old: Reminder, moved: Reminder, unmoved: Reminder) -> list[Reminder]:
    """Return what gives the new due and then the old schedule: one reminder, or a single one and the rest.

    `moved` has all of the update's new values, and `unmoved` all but the due.
    """
    assert old.due and old.rule and moved.due and moved.rule
    was, now = (SeriesClock.of_reminder(each, ctx.zone) for each in (old.due, moved.due))
    # Occurrences that the moved one passes are taken up in it. A day-only one takes up its whole day.
    by_day = "day" in (was.form, now.form)
    limit = max(
        was.first, now.first.replace(hour=23, minute=59, second=59) if by_day else was.zone.wall(moved.due.at)
    )
    passed = sum(1 for _ in takewhile(limit.__ge__, occurrences(old.rule, was)))
    last_passed, *later = islice(occurrences(old.rule, was), passed - 1, passed + _COMPARED)
    if passed > 1:
        _warn_of_skipped(ctx, passed - 1, last_passed, later)
    if not later:
        return [replace(moved, rule=replace(moved.rule, count=1, until=None))]  # it is the last
    count = old.rule.count and old.rule.count - passed + 1
    for rule in _rules_keeping_day(replace(moved.rule, count=count), was):
        given = [now.slot(wall) for wall in islice(occurrences(rule, now), 1, _COMPARED + 1)]
        if given == [was.slot(wall) for wall in later]:
            return [replace(moved, rule=rule)]
    return [as_single_reminder(moved), advance_by(unmoved, later[0] - was.first, was.zone, ctx.zone, passed)]


def _warn_of_skipped(ctx: Context, count: int, last: datetime, later: list[datetime]) -> None:
    which = f"next {count} occurrences, up to {last.date()}" if count > 1 else f"occurrence of {last.date()}"
    then = f"The next after it is on {later[0].date()}." if later else "It is now the last."
    ctx.warn("occurrences_skipped", f"It takes the place of the {which}, which will not come up. {then}")


def as_single_reminder(occurrence: Reminder) -> Reminder:
    """Return a repeating reminder's current occurrence as a new reminder that does not repeat."""
    return replace(occurrence, id="", external_id=None, rule=None, repeats=False, original=None)


def _rules_keeping_day(rule: Recurrence, was: SeriesClock) -> Iterator[Recurrence]:
    yield rule
    if not names_days(rule) and rule.frequency == "WEEKLY":
        yield replace(rule, by_day=(Weekday(day=DAY_CODES[was.first.weekday()]),))
    elif not names_days(rule) and rule.frequency == "MONTHLY":
        yield replace(rule, by_month_day=(was.first.day,))


def moved_occurrence_of(ctx: Context, reminder: Reminder) -> Reminder | None:
    """Return the single reminder that was last moved out of this repeating one, if there is one."""
    if reminder.repeats:
        sql = "SELECT successor FROM splits WHERE id = ? ORDER BY cut DESC LIMIT 1"
        for (short_id,) in ctx.database.query(sql, (ctx.ids.short_id(reminder),)):
            return fetch_reminder(ctx, short_id)
    return None
