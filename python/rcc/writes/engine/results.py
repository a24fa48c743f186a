"""The reply to one item's write: what was read back or, in a dry run, what would be saved."""

from functools import partial
from typing import Any

from msgspec.structs import replace

from rcc.replies.flags import flag_field
from rcc.replies.rows import Row, RowBuilder, full_row
from rcc.replies.sizes import DATA_BYTES, fit_notes
from rcc.replies.upcoming import next_occurrences
from rcc.store.calendars import NOUN
from rcc.store.context import Context
from rcc.store.lookup import fetch_event
from rcc.store.versions import row_digest
from rcc.times.slots import slot_iso
from rcc.wire.records import Calendar, Item
from rcc.writes.change import Change
from rcc.writes.compare import public_names
from rcc.writes.events.changes import EventChange
from rcc.writes.events.occurrences import OccurrenceChange
from rcc.writes.events.series import Series, occurrence_of
from rcc.writes.plan import Plan
from rcc.writes.reminders.flags import FlagChange


def saved_row(ctx: Context, plan: Plan) -> Row:
    for change in plan.changes:
        _note_own_write(ctx, change)
        _check_read_back(ctx, plan, change)
    first = plan.changes[0]
    if plan.intent.action == "advance" and first.found and not first.found.completed:
        copy = plan.changes[1]
        done = full_row(ctx, copy.found) if copy.found else _unsaved_copy(ctx, copy.after)
        return _fitted(done, DATA_BYTES // 2) | {"next": _fitted(full_row(ctx, first.found), DATA_BYTES // 2)}
    if isinstance(last := plan.changes[-1], FlagChange) and last.found:
        flag = flag_field(None if last.problem else last.found.flagged)
        return _fitted(full_row(ctx, last.found.reminder) | flag, DATA_BYTES)
    return _fitted(_row(ctx, plan, first, first.found, saved=True), DATA_BYTES)


def previewed_row(ctx: Context, plan: Plan) -> Row:
    first = plan.changes[0]
    if plan.intent.action == "advance":
        done = _fitted(_unsaved_copy(ctx, plan.changes[1].after), DATA_BYTES // 2)
        return done | {"next": _fitted(_unsaved_row(ctx, first.after), DATA_BYTES // 2)}
    if isinstance(last := plan.changes[-1], FlagChange) and last.after:
        reminder = last.after.reminder if last is first else first.after
        return _fitted(_unsaved_row(ctx, reminder) | flag_field(last.after.flagged), DATA_BYTES)
    return _fitted(_row(ctx, plan, first, first.after, saved=False), DATA_BYTES)


def _fitted(row: Row, room: int) -> Row:
    fit_notes(row, room)
    return row


def _row(ctx: Context, plan: Plan, change: Change[Any], state: Any, *, saved: bool) -> Row:
    deleting = state is None or plan.intent.action == "delete"
    subject = (change.before or change.after) if deleting else state
    if isinstance(subject, Calendar):
        row = _calendar_row(ctx, plan, subject)
    else:
        item = _focused(ctx, change, subject, plan.intent.focus, saved=saved and not deleting)
        if saved and not deleting:
            row = full_row(ctx, item)
        else:
            row = _unsaved_row(ctx, item) if change.id else _unsaved_copy(ctx, item)
        if upcoming := _upcoming(ctx, change, state, saved=saved):
            row["next_occurrences"] = upcoming
    return row | {"deleted": True} if deleting else row


def _unsaved_copy(ctx: Context, item: Any) -> Row:
    return _unsaved_row(ctx, replace(item, id=""))


def _unsaved_row(ctx: Context, item: Any) -> Row:
    """No version: nothing in the store has it."""
    row = RowBuilder(ctx, [item]).row(item, full=True)
    row.pop("version", None)
    return row


def _focused(ctx: Context, change: Change[Any], state: Any, slot: str | None, *, saved: bool) -> Item:
    if not isinstance(state, Series):
        item: Item = state
        return item
    if slot is None or state.event.slot is None or (slot == state.event.slot and not state.has_exceptions):
        return state.event
    if saved and change.id:
        return fetch_event(ctx, change.id, slot) or state.event
    return occurrence_of(ctx, state, slot)


def _upcoming(ctx: Context, change: Change[Any], state: Any, *, saved: bool) -> list[str]:
    if isinstance(state, Series):
        return next_occurrences(ctx, state.event, state.cancelled, partial(occurrence_of, ctx, state))
    if not (isinstance(change, OccurrenceChange) and saved and change.id):
        return []
    series = fetch_event(ctx, change.id)
    if series and change.before and not change.before.detached:
        ctx.runtime.last_seen.restamp(change.id, change.before.modified, series.modified)
    return next_occurrences(ctx, series, [] if state else [change.slot]) if series else []


def _calendar_row(ctx: Context, plan: Plan, calendar: Calendar) -> Row:
    kind = calendar.holds[-1]
    (row,) = ctx.calendars.rows(kind, [calendar])
    if not calendar.id:
        del row["id"]
    if plan.intent.action == "create" and row.get("is_default"):
        ctx.warn(
            "became_default",
            f"It is now the default {NOUN[kind]}: new items go there unless another is named.",
        )
    return row | ({"reminder_count": len(plan.changes) - 1} if len(plan.changes) > 1 else {})


def _note_own_write(ctx: Context, change: Change[Any]) -> None:
    if change.id is None or change.kind == "calendar":
        return
    ctx.runtime.last_seen.forget(change.id, change.slot if isinstance(change, OccurrenceChange) else None)
    before, found = (state and change.item(state) for state in (change.before, change.found))
    # A stamp may be missing, or too coarse to tell two writes apart. The version must still change.
    if before and found and (before.modified, row_digest(before)) == (found.modified, row_digest(found)):
        ctx.ids.bump_revision(change.id)


def _check_read_back(ctx: Context, plan: Plan, change: Change[Any]) -> None:
    if (change.by_store and change.before is None) or change.disturbed or plan.intent.action == "advance":
        return
    undoing = plan.intent.action == "undo"
    code = "not_restored" if undoing else "not_as_requested"
    if isinstance(change, FlagChange) and change.problem:
        ctx.warn(
            code if undoing else "flag_not_set", f"The rest was saved, but not the flag. {change.problem}"
        )
        return
    if isinstance(change, EventChange) and change.stranded:
        days = ", ".join(slot_iso(slot)[:10] for slot in change.stranded[:20])
        ctx.warn(code, f"EventKit could not keep these in the series, so each is now a single event: {days}.")
    if names := [
        name for name in change.differences(ctx, change.found, change.after) if name not in change.lenient
    ]:
        asked, fields = "it was" if undoing else "was asked", public_names(names, change.kind)
        ctx.warn(
            code, f"The store kept something other than what {asked}, in: {fields}. data is what it has."
        )
