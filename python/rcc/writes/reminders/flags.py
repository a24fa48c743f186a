"""Sets a reminder's flag. EventKit cannot, so this scripts the Reminders app and not the helper."""

from collections.abc import Container, Sequence
from contextlib import suppress

from msgspec import Struct, field

from rcc.errors import RccError
from rcc.macos.flags import flag_of, flags_of
from rcc.replies.flags import flag_field, known_flag, with_flag
from rcc.replies.rows import Row, full_row
from rcc.store.context import Context
from rcc.store.lookup import fetch_reminder
from rcc.wire.records import Item, Reminder
from rcc.writes.change import AnyChange, Change, ReplyContext, Save


class Flagged(Struct, frozen=True):
    reminder: Reminder  # for the reply and the guards; only the flag is compared or written
    flagged: bool


class FlagChange(Change[Flagged], kw_only=True, tag="FlagChange"):
    """A change to a reminder's flag. It comes last in its plan, so that a refused save leaves the flag
    alone.
    """

    kind = "reminder"

    # An earlier change saved other fields, which must be reported and stay undoable even if the flag fails.
    follows_save: bool = field(default=False, name="follows_a_save")
    problem: str | None = None  # why the flag was not set, in that case

    def item(self, state: Flagged) -> Item:
        return state.reminder

    def compare(self, ctx: Context, one: Flagged, other: Flagged) -> list[str]:
        return [] if one.flagged == other.flagged else ["flagged"]

    def is_untouched(self, ctx: Context, current: Flagged | None) -> bool:
        return False  # the app may yet carry out a script that was cut short

    def fetch(self, ctx: Context) -> Flagged | None:
        reminder = fetch_reminder(ctx, self.id or "")
        try:
            return Flagged(reminder, flag_of(reminder.id, ctx.deadline)) if reminder else None
        except RccError as error:
            if self.done:
                raise RccError(
                    error.code, f"It was left alone, as its flag cannot be read. {error.message}"
                ) from None
            # Any other error would leave the entry open, for every later write to script again.
            raise RccError("outcome_unknown", error.message) from None

    def apply(self, ctx: Context, save: Save, current: Flagged | None) -> Flagged | None:
        assert self.after and current
        ctx.require_writes_enabled()
        reminder, flagged = self._fetch_reminder(ctx), current.flagged
        try:
            flagged = flag_of(reminder.id, ctx.deadline, set_to=self.after.flagged)
        except RccError as error:
            if not self.follows_save:
                raise
            if error.code == "outcome_unknown":
                with suppress(RccError):
                    flagged = flag_of(reminder.id, ctx.deadline)
            self.problem = None if flagged == self.after.flagged else error.message
        return Flagged(self._fetch_reminder(ctx), flagged)  # again, as flagging moves its modification stamp

    def inverse(self, ctx: Context, current: Flagged | None) -> list[AnyChange]:
        return [FlagChange(id=self.id, before=current, after=self.before, follows_save=self.follows_save)]

    def state_row(self, ctx: Context, state: Flagged, reply: ReplyContext, *, in_store: bool) -> Row:
        return self.amend_reply(ctx, self.item_row(ctx, state.reminder, in_store=False), reply)

    def amend_reply(self, ctx: Context, row: Row, reply: ReplyContext) -> Row:
        if not reply.saved and self.after:
            return with_flag(row, self.after.flagged)
        if self.found is None:
            return row
        # Flagging changed its version, so the row of the earlier save is out of date.
        return with_flag(full_row(ctx, self.found.reminder), None if self.problem else self.found.flagged)

    def warn_of_read_back(self, ctx: Context, *, undoing: bool) -> None:
        if self.problem:
            code = "not_restored" if undoing else "flag_not_set"
            ctx.warn(code, f"The rest was saved, but not the flag. {self.problem}")
        else:
            super().warn_of_read_back(ctx, undoing=undoing)

    def _fetch_reminder(self, ctx: Context) -> Reminder:
        if reminder := fetch_reminder(ctx, self.id or ""):
            return reminder
        raise RccError("not_found", "The reminder was deleted while it was being changed.")


def flag_change(
    ctx: Context, reminder: Reminder, wanted: Reminder, flagged: bool, *, follows_save: bool
) -> FlagChange:
    """Return the change that sets the flag. Reading it by script first shows, before any save, whether
    scripting is allowed. A dry run saves nothing, so it does that only if the helper cannot read the flag.
    """
    known = known_flag(reminder) if ctx.previewing else None
    before = Flagged(reminder, flag_of(reminder.id, ctx.deadline) if known is None else known)
    return FlagChange(
        id=ctx.ids.short_id(reminder),
        before=before,
        after=Flagged(wanted, flagged),
        follows_save=follows_save,
    )


def flag_created(ctx: Context, rows: Sequence[Row], created: Container[str | None]) -> None:
    """Flag the reminders whose short ids are in `created`, and put each flag in its row. It never raises.

    One script does them all, after the saves, so that a batch waits only once for the app to see them. A
    duplicate or a replay changes nothing, so its flag is only read. A dry run's row has no id.
    """
    for row in rows:
        if "id" not in row:
            row["flagged"] = True
    saved = [row for row in rows if "id" in row]
    _report_flags(ctx, [row for row in saved if row["id"] in created], write=True)
    _report_flags(
        ctx, [row for row in saved if not (row["id"] in created or row.get("flagged"))], write=False
    )


def _report_flags(ctx: Context, rows: Sequence[Row], *, write: bool) -> None:
    """Read each row's flag, after setting it if `write`, and warn of any that is not known to be set."""
    if not rows:
        return
    reason = "The Reminders app did not take it in time." if write else "This call changed nothing."
    flags: dict[str, bool | None] = {}
    try:
        native_ids = {row["id"]: known.native_id for row in rows if (known := ctx.ids.identity(row["id"]))}
        found = flags_of(list(native_ids.values()), ctx.deadline, set_to=True if write else None)
        flags = dict(zip(native_ids, found, strict=True))
        for row in rows:
            is_stale = write and "version" in row and flags.get(row["id"])
            if is_stale and (fresh := fetch_reminder(ctx, row["id"])):
                row["version"] = full_row(ctx, fresh)["version"]
    except RccError as error:
        reason = error.message
    for row in rows:
        row |= flag_field(flags.get(row["id"]))
    if missed := [row["id"] for row in rows if not row.get("flagged")]:
        ctx.warn(
            "flag_not_set",
            f"Saved, but not known to be flagged: {', '.join(missed)}. {reason} "
            "Use update_reminder for the flag; do not create it again.",
        )
