"""Ending a journal entry. One whose saves went unanswered is judged by looking, never by writing again."""

import json
from contextlib import suppress
from typing import Any

import msgspec

from rcc.errors import RccError
from rcc.store.context import Context
from rcc.writes.change import Change
from rcc.writes.engine.results import saved_row
from rcc.writes.journal import EntryRow, Journal, Status
from rcc.writes.plan import Plan, Result, load_plan

encode = msgspec.json.encode


def calendars_of(plan: Plan) -> str:
    return json.dumps(sorted({native_id for change in plan.changes for native_id in change.calendar_ids()}))


def result_of(ctx: Context, plan: Plan) -> Result:
    """For a plan whose changes are all done."""
    with ctx.own_warnings(plan.intent.warnings) as warnings:
        row = saved_row(ctx, plan)
    return Result(row, tuple(warnings))


def close(ctx: Context, entry: EntryRow, plan: Plan, status: Status, result: Result | None = None) -> None:
    entry = entry._replace(
        status=status,
        item=plan.changes[0].id,
        calendars=calendars_of(plan),
        intent=encode(plan.intent),
        result=encode(result) if result else None,
    )
    Journal(ctx.database).close(entry, map(encode, plan.changes), plan.intent.undoes)


def settle(ctx: Context, entry: EntryRow, plan: Plan) -> tuple[Status, Result | None]:
    """Raises, leaving the entry open, if the store cannot be read."""
    calendars = ctx.read_calendars()
    for kind in plan.changes[0].needs_access():  # without it, the store only looks empty
        calendars.require_access(kind)
    try:
        status = "unknown" if entry.touches(ctx.calendars.was_of_hidden) else _judge(ctx, plan.changes)
    except RccError as error:
        if error.code != "outcome_unknown":
            raise
        status = "unknown"
    result = result_of(ctx, plan) if status == "done" else None
    close(ctx, entry, plan, status, result)
    return status, result


def settle_left_open(ctx: Context) -> None:
    """With the write lock held, an entry can be open only because its process died or lost the store."""
    for entry in Journal(ctx.database).open_entries():
        # One that cannot be judged yet, or that another release journaled, must not stop other writes.
        with suppress(RccError, msgspec.DecodeError), ctx.own_warnings():
            if plan := load_plan(ctx, entry):
                settle(ctx, entry, plan)


def recover_interrupted_writes(ctx: Context) -> None:
    if Journal(ctx.database).open_entries():
        with ctx.runtime.write_lock.held(ctx.deadline):
            settle_left_open(ctx)


def _judge(ctx: Context, changes: list[Change[Any]]) -> Status:
    unfinished = [change for change in changes if not change.done]
    for change in unfinished:
        change.find_outcome(ctx)
    first = unfinished[0] if unfinished else None
    if first is changes[0] and first.untouched(ctx, first.found) and not first.reached(ctx, first.found):
        side_effects = (change for change in changes if change.by_store and change.before is not None)
        intact = all(not change.differences(ctx, change.found, change.before) for change in side_effects)
        return "failed" if intact else "unknown"
    for change in unfinished:
        change.done = change.reached(ctx, change.found)
        change.disturbed = change.done and change.overshot(ctx, change.found)
    if all(change.done for change in changes):
        return "done"
    several_saves = len(changes) > 1 or changes[0].takes_several_saves()
    return "partial" if several_saves or changes[0].is_half_way(ctx, changes[0].found) else "unknown"
