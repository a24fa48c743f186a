"""Finds out what became of writes whose saves went unanswered. It only reads the store, and never saves
again.
"""

from contextlib import suppress

import msgspec

from rcc.errors import RccError
from rcc.store.context import Context
from rcc.writes.engine.entries import CHANGE_TYPES, close_entry, is_hidden
from rcc.writes.engine.originals import recover_outcome
from rcc.writes.engine.results import saved_result
from rcc.writes.journal import EntryStatus, Journal, JournalEntry
from rcc.writes.plan import Plan, Result, load_plan


def recover_entry(ctx: Context, entry: JournalEntry, plan: Plan) -> tuple[EntryStatus, Result | None]:
    """Close an open entry with the status that the store shows. Return that, and the reply if it is `done`.

    Raises, leaving the entry open, if the store cannot be read.
    """
    calendars = ctx.read_calendars()
    for kind in plan.changes[0].required_access():  # without it, the store only looks empty
        calendars.require_access(kind)
    try:
        status = "unknown" if is_hidden(ctx, entry) else infer_status(ctx, plan)
    except RccError as error:
        if error.code != "outcome_unknown":
            raise
        status = "unknown"
    result = saved_result(ctx, plan) if status == "done" else None
    close_entry(ctx, entry, plan, status, result)
    return status, result


def recover_open_entries(ctx: Context) -> None:
    """Recover every open entry. The caller holds the write lock, so none of them is still being written."""
    for entry in Journal(ctx.database).open_entries():
        # One that cannot be read back yet, or that another release journaled, must not stop other writes.
        with suppress(RccError, msgspec.DecodeError), ctx.own_warnings():
            if plan := load_plan(ctx, entry, CHANGE_TYPES):
                recover_entry(ctx, entry, plan)


def recover_interrupted_writes(ctx: Context) -> None:
    """Take the write lock and recover open entries, if there are any."""
    if Journal(ctx.database).open_entries():
        with ctx.runtime.write_lock.held(ctx.deadline):
            recover_open_entries(ctx)


def infer_status(ctx: Context, plan: Plan) -> EntryStatus:
    """Read each unfinished change's state from the store, and return how far the plan got.

    It sets `found`, `done` and `edited_elsewhere` on those changes.
    """
    changes = plan.changes
    unfinished = [change for change in changes if not change.done]
    for change in unfinished:
        if plan.is_long and change.started is None:  # no save was sent, and there may be thousands to read
            change.found = change.before
        else:
            change.fetch_outcome(ctx)
    first = unfinished[0] if unfinished else None
    if (
        first is changes[0]
        and first.is_untouched(ctx, first.found)
        and not first.is_applied(ctx, first.found)
    ):
        side_effects = (change for change in changes if change.is_side_effect and change.before is not None)
        intact = all(not change.differences(ctx, change.found, change.before) for change in side_effects)
        return "failed" if intact else "unknown"
    for change in unfinished:
        change.done = change.is_applied(ctx, change.found)
        change.edited_elsewhere = change.done and change.has_other_edits(ctx, change.found)
    for change in changes:
        if change.done and change.found_fingerprint is None:
            recover_outcome(ctx, change, changes)
    if all(change.done for change in changes):
        return "done"
    several_saves = len(changes) > 1 or changes[0].takes_several_saves()
    return "partial" if several_saves or changes[0].has_only_our_edits(ctx, changes[0].found) else "unknown"
