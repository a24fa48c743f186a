"""The saves of one open journal entry, and what is reported when one of them fails."""

import time
from contextlib import suppress
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from rcc.errors import Notice, RccError
from rcc.helper.supervisor import Unanswered
from rcc.state.database import StateError
from rcc.store.context import Context
from rcc.wire.calls import Call
from rcc.writes.engine.recovery import close, encode, result_of, settle
from rcc.writes.journal import EntryRow, Journal
from rcc.writes.plan import Plan, Result

R = TypeVar("R")


def unknown_outcome(operation: str, what: str) -> RccError:
    message = f"{what}, and rcc cannot tell whether it was saved. Read the item before you write it again."
    return RccError("outcome_unknown", message, operation_id=operation)


class Attempt:
    def __init__(self, ctx: Context, entry: EntryRow, plan: Plan, *, resumed: bool) -> None:
        self._ctx, self._entry, self._plan, self._resumed = ctx, entry, plan, resumed
        self._unjournaled: set[int] = set()
        self._sent = 0
        self._saved = 0

    def run(self) -> Result:
        ctx, plan = self._ctx, self._plan
        try:
            with ctx.own_warnings(plan.intent.warnings) as warnings:
                for number, change in enumerate(plan.changes):
                    if not change.done:
                        current = change.found if self._resumed else change.before
                        change.found = change.apply(ctx, partial(self._save, number), current)
                        change.done = True
                        self._unjournaled.add(number)
                        if follow_ups := change.follow_ups(ctx):
                            plan.changes[number + 1 : number + 1] = follow_ups
                            self._unjournaled.update(range(number, len(plan.changes)))
            plan.intent.warnings = tuple(warnings)
            result = result_of(ctx, plan)
        except RccError as error:
            return self._interrupted(error)
        try:
            close(ctx, self._entry, plan, "done", result)
        except StateError as error:
            notice = Notice(
                "not_journaled", f"It was saved, but the journal could not note that yet. {error.message}"
            )
            return replace(result, warnings=(*result.warnings, notice))
        return result

    def _save(self, number: int, call: Call[R]) -> R:
        changes = self._plan.changes
        if self._sent or number or self._resumed:  # the first was journaled with the plan
            if changes[number].id is None or changes[number].started is None:
                changes[number].started = time.time()
            steps = [(each, encode(changes[each])) for each in sorted({*self._unjournaled, number})]
            Journal(self._ctx.database).note_step(self._entry, steps)
            self._unjournaled.clear()
        self._sent += 1
        answer = self._ctx.call_helper(call)
        self._saved += 1
        return answer

    def _interrupted(self, error: RccError) -> Result:
        ctx = self._ctx
        unanswered = self._sent if isinstance(error, Unanswered) else error.code == "outcome_unknown"
        if not (self._saved or self._resumed or unanswered):
            with suppress(StateError):
                close(ctx, self._entry, self._plan, "failed")
            raise error
        try:
            with ctx.own_warnings():
                status, result = settle(ctx, self._entry, self._plan)
        except RccError:
            status, result = "unknown", None
        if result:
            return result
        if status == "failed":
            raise RccError(error.code, f"Nothing was changed. {error.message}")
        if status == "unknown":
            raise unknown_outcome(self._entry.operation, f"The write was cut short ({error.message})")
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
