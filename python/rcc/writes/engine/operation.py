"""Carrying out plans: under the lock, journaled before each save, and at most once for each key."""

import os
import time
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from rcc.errors import Notice, RccError
from rcc.helper.supervisor import MoveRefused
from rcc.state.digests import digest_of
from rcc.store.context import Context
from rcc.writes.engine.attempt import Attempt, unknown_outcome
from rcc.writes.engine.recovery import calendars_of, encode, settle_left_open
from rcc.writes.engine.results import previewed_row
from rcc.writes.journal import EntryRow, Journal, OperationRow, purge_expired_entries
from rcc.writes.plan import Plan, Result, load_plan, load_result
from rcc.writes.reminders.changes import APP_ONLY_DATA

Planner = Callable[[], Plan]

_REPLAYED = Notice(
    "replayed",
    "This was already done under that idempotency_key. This is the first reply; nothing was written again.",
)
_COPY_INSTEAD = (
    "Nothing was changed. update_reminder with copy_and_delete: true copies it there and deletes the "
    f"original; a copy has a new id, and loses any {APP_ONLY_DATA}."
)


class Operation:
    """One call's writes, each at its own position. `request` is what a repeat of `key` must match."""

    def __init__(
        self,
        ctx: Context,
        tool: str,
        *,
        key: str | None = None,
        request: Any = None,
        undoes: str | None = None,
    ) -> None:
        ctx.require_writable()
        self._ctx = ctx
        self._journal = Journal(ctx.database)
        key, request = (digest_of(key), digest_of([tool, request])) if key else (None, None)
        self._row = OperationRow(
            f"op{os.urandom(4).hex()}", ctx.now, ctx.runtime.origin, tool, key, request, undoes
        )
        self._journaled = self._taken_over = False

    @property
    def id(self) -> str | None:
        """None while the journal has nothing of it."""
        return self._row.id if self._journaled else None

    def continue_as(self, earlier: OperationRow) -> None:
        if earlier.id != self._row.id:
            self._row, self._journaled, self._taken_over = earlier, True, True

    def preview(self, planner: Planner) -> Result:
        with self._ctx.own_warnings() as warnings:
            plan = planner()
            result = plan.result or Result(previewed_row(self._ctx, plan))
        return Result(result.data, (*result.warnings, *warnings))

    def write(self, position: int, planner: Planner) -> Result:
        ctx = self._ctx
        with ctx.runtime.write_lock.held(ctx.deadline):
            if ctx.cancelled():
                raise RccError("timeout", "The call was cancelled before this was written.")
            purge_expired_entries(ctx.database, ctx.now)
            ctx.read_calendars()
            settle_left_open(ctx)
            self._find_key()
            earlier = self._journal.entry(self._row.id, position) if self._journaled else None
            if earlier and earlier.status != "failed":
                return self._again(earlier)
            with ctx.own_warnings() as warnings:
                plan = planner()
            try:
                return self._begin(position, plan, warnings)
            except MoveRefused as refusal:
                if plan.if_move_refused is None:
                    raise RccError("unsupported", f"{refusal.message} {_COPY_INSTEAD}") from None
                return self._begin(position, plan.if_move_refused, warnings)

    def _find_key(self) -> None:
        earlier = self._journal.operation_with_key(self._row.key) if self._row.key else None
        if earlier is None:
            return
        if earlier.request == self._row.request:
            self.continue_as(earlier)
        elif all(entry.status == "failed" for entry in self._journal.entries(earlier.id)):
            self._journal.release_key(earlier.id)
        else:
            raise RccError(
                "conflict",
                "That idempotency_key was used for a different call. Use a new key for a new write.",
            )

    def _again(self, entry: EntryRow) -> Result:
        ctx = self._ctx
        if entry.touches(ctx.calendars.was_of_hidden):
            raise RccError("not_found", "That write was already made, and its item can no longer be shown.")
        if entry.status == "done" and (result := load_result(entry)):
            undone = (
                [Notice("undone", f"It has since been undone, by {entry.undone_by}.")]
                if entry.undone_by
                else []
            )
            return replace(result, warnings=(*result.warnings, _REPLAYED, *undone))
        plan = load_plan(ctx, entry) if entry.status == "partial" and not entry.undone_by else None
        if plan is None:
            raise unknown_outcome(entry.operation, "An earlier attempt was cut short")
        for change in plan.changes:
            if not change.done and change.differences(ctx, change.look(ctx), change.found):
                message = (
                    "An earlier attempt was cut short, and the item has changed since. "
                    "Read it, and write what is left."
                )
                raise RccError("conflict", message, operation_id=entry.operation)
        self._bring_forward()
        return Attempt(ctx, entry, plan, resumed=True).run()

    def _bring_forward(self) -> None:
        """A retry that writes is this caller's latest write, and so the one that undo takes."""
        if self._taken_over:
            self._journal.bring_forward(self._row.id, self._ctx.runtime.origin, self._ctx.now)
            self._taken_over = False

    def _begin(self, position: int, plan: Plan, warnings: list[Notice]) -> Result:
        ctx, first = self._ctx, plan.changes[0]
        plan.intent.warnings = (*warnings, *plan.intent.warnings)
        result = plan.result and replace(plan.result, warnings=(*plan.result.warnings, *warnings))
        entry = EntryRow(
            operation=self._row.id,
            position=position,
            at=ctx.now,
            status="done" if result else "open",
            action=plan.intent.action,
            kind=first.kind,
            item=first.id,
            calendars=calendars_of(plan),
            undone_by=None,
            intent=encode(plan.intent),
            result=encode(result) if result else None,
        )
        first.started = time.time()
        for change in plan.changes:
            if change.by_store:
                change.started = first.started
        self._bring_forward()
        self._journal.open(self._row, entry, [] if result else map(encode, plan.changes))
        self._journaled = True
        return result or Attempt(ctx, entry, plan, resumed=False).run()
