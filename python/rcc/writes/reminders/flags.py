"""Setting a reminder's flag, which goes by script and not through the helper."""

from collections.abc import Container, Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct

from rcc.errors import RccError
from rcc.macos.flags import flag_of, flags_of
from rcc.replies.flags import flag_field
from rcc.replies.rows import Row, RowBuilder
from rcc.store.context import Context
from rcc.store.lookup import fetch_reminder
from rcc.wire.records import Item, Reminder
from rcc.writes.change import Change, Save


class Flagged(Struct, frozen=True):
    reminder: Reminder  # for the reply and the guards; only the flag is compared or written
    flagged: bool


class FlagChange(Change[Flagged], kw_only=True):
    """It comes last in a plan, so that a save which is refused leaves the flag alone."""

    kind = "reminder"

    follows_a_save: bool = False  # which must be reported, and stay undoable, whatever becomes of the flag
    problem: str | None = None

    def item(self, state: Flagged) -> Item:
        return state.reminder

    def compare(self, ctx: Context, one: Flagged, other: Flagged) -> list[str]:
        return [] if one.flagged == other.flagged else ["flagged"]

    def untouched(self, ctx: Context, current: Flagged | None) -> bool:
        return False  # the app may yet carry out a script that was cut short

    def look(self, ctx: Context) -> Flagged | None:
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
        ctx.require_writable()
        reminder, flagged = self._fetch(ctx), current.flagged
        try:
            flagged = flag_of(reminder.id, ctx.deadline, set_to=self.after.flagged)
        except RccError as error:
            if not self.follows_a_save:
                raise
            if error.code == "outcome_unknown":
                with suppress(RccError):
                    flagged = flag_of(reminder.id, ctx.deadline)
            self.problem = None if flagged == self.after.flagged else error.message
        return Flagged(self._fetch(ctx), flagged)  # again, as flagging moves its modification stamp

    def inverse(self, ctx: Context, current: Flagged | None) -> list[Change[Any]]:
        return [FlagChange(id=self.id, before=current, after=self.before, follows_a_save=self.follows_a_save)]

    def _fetch(self, ctx: Context) -> Reminder:
        if reminder := fetch_reminder(ctx, self.id or ""):
            return reminder
        raise RccError("not_found", "The reminder was deleted while it was being changed.")


def flag_change(
    ctx: Context, reminder: Reminder, wanted: Reminder, flagged: bool, *, saves: bool
) -> FlagChange:
    """Reading it first also finds out, before anything is saved, whether scripting is allowed."""
    before = Flagged(reminder, flag_of(reminder.id, ctx.deadline))
    return FlagChange(
        id=ctx.ids.of(reminder).id, before=before, after=Flagged(wanted, flagged), follows_a_save=saves
    )


def flag_created(ctx: Context, rows: Sequence[Row], created: Container[str | None]) -> None:
    """Flag the reminders that this call `created`, and put the outcome in every row. It never fails.

    One script does them all, after the saves, so that a batch waits only once for them to reach scripting.
    A duplicate or a replay changes nothing, so its flag is only read. A dry run's row has no id.
    """
    for row in rows:
        if "id" not in row:
            row["flagged"] = True
    saved = [row for row in rows if "id" in row]
    _report_flags(ctx, [row for row in saved if row["id"] in created], write=True)
    _report_flags(ctx, [row for row in saved if row["id"] not in created], write=False)


def _report_flags(ctx: Context, rows: Sequence[Row], *, write: bool) -> None:
    if not rows:
        return
    reason = "The Reminders app did not take it in time." if write else "This call changed nothing."
    flags: dict[str, bool | None] = {}
    try:
        native_ids = {row["id"]: known.native_id for row in rows if (known := ctx.ids.identity(row["id"]))}
        found = flags_of(list(native_ids.values()), ctx.deadline, set_to=True if write else None)
        flags = dict(zip(native_ids, found, strict=True))
        for row in rows:
            if write and flags.get(row["id"]) and (fresh := fetch_reminder(ctx, row["id"])):
                maker = RowBuilder(ctx, [fresh])
                maker.mark_seen(fresh, full=True)
                row["version"] = maker.row(fresh)["version"]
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
