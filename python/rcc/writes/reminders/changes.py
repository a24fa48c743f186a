"""The change that creates, edits, completes or deletes a reminder."""

from msgspec.structs import replace

from rcc.errors import RccError, quoted
from rcc.replies.rows import Row, full_row, unsaved_row
from rcc.store.context import Context
from rcc.store.lookup import fetch_reminder, record_split
from rcc.store.subtasks import fetch_subtasks
from rcc.targets import title_words
from rcc.text import exact_key
from rcc.times.advance import next_occurrence, repeats_from
from rcc.wire.calls import CreateReminder, DeleteReminder, ReminderFields, ScanReminders, UpdateReminder
from rcc.wire.records import Extras, Reminder
from rcc.writes.change import AnyChange, Change, ReplyContext, Save
from rcc.writes.compare import current_calendar_id, differences
from rcc.writes.reminders.losses import listed, warn_if_unnested, warn_of_remaking
from rcc.writes.wire_fields import names_to_create, names_to_update, reminder_fields

_FOREVER = 1 << 40  # seconds; past any date
_CLOCK_MARGIN = 60  # seconds


def matching_reminders(
    ctx: Context, reminder: Reminder, *, completed_since: float | None = None
) -> list[Reminder]:
    """Return the reminders in this one's list that have its title and due, and are open or completed as it
    is. With `completed_since`, those completed well before then are not fetched.
    """
    words = title_words(reminder.title)
    scan = ScanReminders(
        calendar_ids=(current_calendar_id(ctx, reminder),), completed=reminder.completed, words=words
    )
    if completed_since and reminder.completed:
        scan = replace(scan, completed_in=(int(completed_since) - _CLOCK_MARGIN, _FOREVER))
    return [each for each in ctx.call_helper(scan).items if is_alike(each, reminder)]


def is_alike(one: Reminder, other: Reminder) -> bool:
    """Return whether two reminders have the same title and due."""
    return title_and_due(one) == title_and_due(other)


def title_and_due(reminder: Reminder) -> object:
    return exact_key(reminder.title), reminder.due and (reminder.due.day or reminder.due.at)


class ReminderChange(Change[Reminder], kw_only=True, tag="ReminderChange"):
    """A change to one reminder.

    As a side effect, it is either the completed copy that a repeating reminder leaves behind, or a reminder
    that goes with its list.
    """

    kind = "reminder"

    advances: bool = False  # the save completes it, and the store then moves it on to `after`
    moved_from: str | None = None  # it is one occurrence, moved out of the repeating reminder with this id
    shown_as_next: bool = False  # it is that repeating reminder

    def fetch(self, ctx: Context) -> Reminder | None:
        return fetch_reminder(ctx, self.id, original=True) if self.id else None

    def find_new_id(self, ctx: Context) -> None:
        if self.after is None or ctx.calendars.get(current_calendar_id(ctx, self.after)) is None:
            return
        found = matching_reminders(
            ctx, self.after, completed_since=self.started if self.is_side_effect else None
        )
        alike = [each for each in found if each.id not in self.preexisting_ids]
        if not self.is_side_effect:
            self.bind_created_item(ctx, alike)
        elif fresh := [each for each in alike if self.is_after_start(each.completed_at or 0)]:
            self.bind_id(ctx, max(fresh, key=lambda each: each.completed_at or 0))

    def compare(self, ctx: Context, one: Reminder, other: Reminder) -> list[str]:
        return differences(ctx, one, other)

    def is_applied(self, ctx: Context, current: Reminder | None) -> bool:
        was, now = (each and repeats_from(each) for each in (self.before, current))
        if self.advances and current and was and now:
            return current.completed or now.at > was.at
        return (self.is_side_effect and self.before is None) or super().is_applied(ctx, current)

    def has_other_edits(self, ctx: Context, current: Reminder | None) -> bool:
        return not self.advances and super().has_other_edits(ctx, current)

    def apply(self, ctx: Context, save: Save, current: Reminder | None) -> Reminder | None:
        if self.is_side_effect:
            self.find_new_id(ctx)
            return self.fetch(ctx) if self.after else None
        if self.after is None:
            if current:
                save(DeleteReminder(id=current.id, expect=current.fingerprint))
            return None
        if current is None:
            if self.before is not None:
                raise RccError("not_found", "The reminder was deleted while it was being changed.")
            created = self.bind_id(ctx, save(self._creation(ctx, self.after)))
            if self.moved_from and self.id:
                record_split(ctx, self.moved_from, ctx.now, self.id, 0)
            return created
        names = [name for name in self.unapplied_fields(ctx, current) if name not in self.store_chosen_fields]
        if not names and not self.advances:
            return current
        names = names_to_update(names, current, self.after)
        fields = ReminderFields(completed=True) if self.advances else reminder_fields(ctx, self.after, names)
        return self.bind_id(
            ctx, save(UpdateReminder(id=current.id, fields=fields, expect=current.fingerprint))
        )

    def _creation(self, ctx: Context, wanted: Reminder) -> CreateReminder:
        """Return the call that creates it. A moved occurrence starts as a copy, to keep unknown lines."""
        source_id = self.moved_from if ctx.store_can("restores_originals") else None
        if source := source_id and fetch_reminder(ctx, source_id):
            names = {*differences(ctx, source, wanted), "calendar_id", "due", "start"}
            return CreateReminder(fields=reminder_fields(ctx, wanted, names), copy_of=source.id)
        fields = reminder_fields(ctx, wanted, names_to_create(wanted))
        return CreateReminder(fields=fields, original=wanted.original)

    def amend_reply(self, ctx: Context, row: Row, reply: ReplyContext) -> Row:
        """Show a repeating reminder as `next`, beside its completed or moved occurrence."""
        if self.shown_as_next:
            return row | {"next": self.reply_row(ctx, reply)}
        if reply.action != "advance" or row.get("completed") or row.get("deleted"):
            return row
        assert self.after
        done = self.found if reply.saved else None
        return (full_row(ctx, done) if done else unsaved_row(ctx, replace(self.after, id=""))) | {"next": row}

    def inverse(self, ctx: Context, current: Reminder | None) -> list[AnyChange]:
        before = self.before
        if before is None and current and not ctx.store_can("restores_originals"):
            self._require_nothing_added(ctx, current)
        is_whole = before and before.original and (current is None or self.found_fingerprint is not None)
        if before and not is_whole:
            if current is None:
                warn_of_remaking(ctx, before)
            elif self.found and before.parent and not (self.found.parent or current.parent):
                warn_if_unnested(ctx, before)
            before = replace(before, extras=current.extras if current else None)
            # Saved as completed with its rule, it would move on to its next occurrence instead.
            if before.completed and not (current and current.completed) and next_occurrence(before, ctx.zone):
                ctx.warn(
                    "not_restored",
                    f"{quoted(before.title)} comes back as completed, without its repeat rule.",
                )
                before = replace(before, rule=None, repeats=False)
        return [ReminderChange(id=self.id, before=current, after=before, is_main=self.is_main)]

    def _require_nothing_added(self, ctx: Context, current: Reminder) -> None:
        """Refuse to undo a creation if that would destroy what the user has since added in Reminders."""
        was, now = (each.extras if each and each.extras else Extras() for each in (self.found, current))
        if subtasks := fetch_subtasks(ctx, current):
            added = listed(subtasks)
        elif set(now.tags) - set(was.tags) or set(now.links) - set(was.links):
            added = "a tag or a link"
        else:
            return
        raise RccError(
            "conflict", f"{quoted(current.title)} has been given {added} since, so it was left alone."
        )
