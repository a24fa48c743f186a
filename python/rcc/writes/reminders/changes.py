"""The saves that bring a reminder to the state wanted."""

from itertools import islice
from typing import Any

from msgspec.structs import replace

from rcc.errors import RccError, quoted
from rcc.store.context import Context
from rcc.store.lookup import fetch_reminder
from rcc.targets import title_words
from rcc.text import exact_key
from rcc.times.expansion import occurrences
from rcc.times.slots import SeriesClock
from rcc.wire.calls import CreateReminder, DeleteReminder, ReminderFields, ScanReminders, UpdateReminder
from rcc.wire.records import Due, Reminder
from rcc.writes.change import Change, Save
from rcc.writes.compare import (
    REMINDER_FIELDS,
    current_calendar_id,
    differences,
    fields_to_create,
    reminder_fields,
    with_rule_end,
)

APP_ONLY_DATA = "tags, subtasks, flag and attachments"  # what EventKit can neither read nor set


def reminders_like(ctx: Context, reminder: Reminder) -> list[Reminder]:
    """Those in its list with its title and due, open or completed as it is."""
    words = title_words(reminder.title)
    scan = ScanReminders(
        calendar_ids=(current_calendar_id(ctx, reminder),), completed=reminder.completed, words=words
    )
    wanted = (exact_key(reminder.title), _moment(reminder.due))
    return [
        each for each in ctx.call_helper(scan).items if (exact_key(each.title), _moment(each.due)) == wanted
    ]


def next_occurrence(ctx: Context, reminder: Reminder) -> Reminder | None:
    """What a repeating reminder should advance to. The store has the last word."""
    if not (reminder.rule and reminder.due):
        return None
    clock = SeriesClock.of_reminder(reminder.due, ctx.zone)
    wall = next(islice(occurrences(reminder.rule, clock), 1, None), None)
    if wall is None:
        return None
    due = replace(reminder.due, at=clock.zone.instant(wall), day=reminder.due.day and wall.date().isoformat())
    rule = replace(reminder.rule, count=reminder.rule.count and reminder.rule.count - 1)
    step = due.at - reminder.due.at
    alarms = tuple(replace(alarm, at=alarm.at and alarm.at + step) for alarm in reminder.alarms)
    return replace(reminder, due=due, rule=rule, alarms=alarms)


def _moment(due: Due | None) -> object:
    return due and (due.day or due.at)


class ReminderChange(Change[Reminder], kw_only=True):
    kind = "reminder"

    advances: bool = False  # completing it moves it on to its next occurrence

    def look(self, ctx: Context) -> Reminder | None:
        return fetch_reminder(ctx, self.id, original=True) if self.id else None

    def recover(self, ctx: Context) -> None:
        if self.after is None or ctx.calendars.get(current_calendar_id(ctx, self.after)) is None:
            return
        alike = [each for each in reminders_like(ctx, self.after) if each.id not in self.lookalikes]
        if not self.by_store:
            self.adopt_one_of(ctx, alike)
        elif fresh := [each for each in alike if self.is_since_start(each.completed_at or 0)]:
            self.adopt(ctx, max(fresh, key=lambda each: each.completed_at or 0))

    def compare(self, ctx: Context, one: Reminder, other: Reminder) -> list[str]:
        return differences(ctx, one, other)

    def reached(self, ctx: Context, current: Reminder | None) -> bool:
        if self.advances and current and current.due and self.before and self.before.due:
            return current.completed or current.due.at > self.before.due.at
        return (self.by_store and self.before is None) or super().reached(ctx, current)

    def overshot(self, ctx: Context, current: Reminder | None) -> bool:
        return not self.advances and super().overshot(ctx, current)

    def apply(self, ctx: Context, save: Save, current: Reminder | None) -> Reminder | None:
        if self.by_store:
            self.recover(ctx)
            return self.look(ctx) if self.after else None
        if self.after is None:
            if current:
                save(DeleteReminder(id=current.id, expect=current.fingerprint))
            return None
        if current is None:
            if self.before is not None:
                raise RccError("not_found", "The reminder was deleted while it was being changed.")
            fields = reminder_fields(ctx, self.after, fields_to_create(self.after, REMINDER_FIELDS))
            return self.adopt(ctx, save(CreateReminder(fields=fields, original=self.after.original)))
        names = [name for name in self.pending(ctx, current) if name not in self.lenient]
        if not names and not self.advances:
            return current
        names = with_rule_end(names, current, self.after)
        fields = ReminderFields(completed=True) if self.advances else reminder_fields(ctx, self.after, names)
        return self.adopt(ctx, save(UpdateReminder(id=current.id, fields=fields, expect=current.fingerprint)))

    def inverse(self, ctx: Context, current: Reminder | None) -> list[Change[Any]]:
        before = self.before
        if before and not (current is None and before.original):
            if current is None:
                ctx.warn(
                    "not_restored",
                    f"EventKit cannot see a reminder's {APP_ONLY_DATA}, so none came back.",
                )
            # Saved as completed with its rule, it would move on to its next occurrence instead.
            if before.completed and not (current and current.completed) and next_occurrence(ctx, before):
                ctx.warn(
                    "not_restored", f"{quoted(before.title)} is back as completed, without its repeat rule."
                )
                before = replace(before, rule=None, repeats=False)
        return [ReminderChange(id=self.id, before=current, after=before)]
