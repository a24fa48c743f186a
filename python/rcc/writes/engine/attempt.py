"""Applies the changes of one open journal entry, and works out what to report if a save fails."""

import time
from contextlib import suppress
from functools import partial
from typing import TypeVar

from msgspec.json import encode
from msgspec.structs import replace

from rcc.errors import Notice, RccError
from rcc.helper.supervisor import Unanswered
from rcc.state.database import StateError
from rcc.store.context import Context
from rcc.wire.calls import Call
from rcc.writes.change import AnyChange
from rcc.writes.engine.entries import close_entry
from rcc.writes.engine.originals import note_outcome, restore
from rcc.writes.engine.recovery import recover_entry
from rcc.writes.engine.results import saved_result
from rcc.writes.journal import Journal, JournalEntry
from rcc.writes.plan import Plan, Result

R = TypeVar("R")

_RESERVE_SECONDS = 8.0  # a long undo stops this near the deadline, to journal how far it got and to reply


class _OutOfTime(RccError):
    """A long undo stopped between two saves."""


def unknown_outcome(operation: str, what: str) -> RccError:
    """Return the error for a write that may or may not have been saved. `what` says what went wrong."""
    message = f"{what}, and rcc cannot tell whether it was saved. Read the item before you write it again."
    return RccError("outcome_unknown", message, operation_id=operation)


class Attempt:
    """One run through a plan. `resumed` says that an earlier run did part of it."""

    def __init__(self, ctx: Context, entry: JournalEntry, plan: Plan, *, resumed: bool) -> None:
        self._ctx, self._entry, self._plan, self._resumed = ctx, entry, plan, resumed
        self._unjournaled: set[int] = set()  # places in the plan of changes that the journal lags behind
        self._sent = 0  # saves sent to the helper
        self._saved = 0  # saves that it confirmed

    def run(self) -> Result:
        """Apply each change that is not done yet, close the entry, and return the reply."""
        ctx, plan = self._ctx, self._plan
        try:
            with ctx.own_warnings(plan.intent.warnings) as warnings:
                for number, change in enumerate(plan.changes):
                    if not change.done:
                        self._apply(number, change)
            plan.intent.warnings = tuple(warnings)
            result = saved_result(ctx, plan)
        except RccError as error:
            return self._handle_failure(error)
        try:
            close_entry(ctx, self._entry, plan, "done", result)
        except StateError as error:
            notice = Notice(
                "not_journaled", f"It was saved, but the journal could not note that yet. {error.message}"
            )
            return replace(result, warnings=(*result.warnings, notice))
        return result

    def _apply(self, number: int, change: AnyChange) -> None:
        ctx, plan, save = self._ctx, self._plan, partial(self._save, number)
        if plan.is_long and plan.intent.action == "undo" and self._saved:
            if ctx.cancelled() or time.monotonic() > ctx.deadline - _RESERVE_SECONDS:
                raise _OutOfTime("timeout", f"Time ran out after {number} of {len(plan.changes)} steps.")
            if number % 100 == 0:
                ctx.progress(number, len(plan.changes))
        current = change.found if self._resumed else change.before
        change.found = (
            restore(ctx, change, save, current) if change.restores else change.apply(ctx, save, current)
        )
        change.done = True
        self._unjournaled.add(number)
        if not change.restores and (follow_ups := change.follow_ups(ctx)):
            plan.changes[number + 1 : number + 1] = follow_ups
            self._unjournaled.update(range(number, len(plan.changes)))
        note_outcome(ctx, change)

    def _save(self, number: int, call: Call[R]) -> R:
        """Journal the progress so far, then send one save of the change at place `number` in the plan."""
        changes = self._plan.changes
        if self._sent or number or self._resumed:  # opening the entry covered the very first save
            if changes[number].id is None or changes[number].started is None:
                changes[number].started = time.time()
            steps = [(each, encode(changes[each])) for each in sorted({*self._unjournaled, number})]
            Journal(self._ctx.database).note_step(self._entry, steps)
            self._unjournaled.clear()
        self._sent += 1
        answer = self._ctx.call_helper(call)
        self._saved += 1
        return answer

    def _handle_failure(self, error: RccError) -> Result:
        """Close the entry after an error, reading the store if anything may have been saved.

        Returns the reply if the write turns out to be complete, and otherwise raises an error that says
        what to do.
        """
        ctx = self._ctx
        in_doubt = self._sent if isinstance(error, Unanswered) else error.code == "outcome_unknown"
        if not (self._saved or self._resumed or in_doubt):
            with suppress(StateError):
                close_entry(ctx, self._entry, self._plan, "failed")
            raise error
        try:
            with ctx.own_warnings():
                status, result = recover_entry(ctx, self._entry, self._plan)
        except RccError:
            status, result = "unknown", None
        if result:
            return result
        if status == "failed":
            raise RccError(error.code, f"Nothing was changed. {error.message}")
        if status == "unknown":
            raise unknown_outcome(self._entry.operation, f"The write was cut short ({error.message})")
        if isinstance(error, _OutOfTime):
            message = f"{error.message} What is done stays done. Call undo again to go on from there."
            raise RccError("timeout", message, operation_id=self._entry.operation)
        again = (
            "Call undo again"
            if self._plan.intent.action == "undo"
            else "If it had an idempotency_key, repeat it"
        )
        raise RccError(
            "outcome_unknown",
            f"Only part of this write was saved, and nothing is lost. {error.message} "
            f"{again} to finish it; or undo this operation_id to go back.",
            operation_id=self._entry.operation,
        )
