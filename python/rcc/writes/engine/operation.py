"""Runs the writes of one tool call: under the write lock, journaled, and at most once for each idempotency
key.
"""

import time
from collections.abc import Callable
from typing import Any

from msgspec.json import encode
from msgspec.structs import replace

from rcc.errors import Notice, RccError
from rcc.helper.supervisor import MoveRefused
from rcc.state.digests import digest_of
from rcc.store.context import Context
from rcc.writes.engine.attempt import Attempt, unknown_outcome
from rcc.writes.engine.entries import CHANGE_TYPES, entry_for, is_hidden
from rcc.writes.engine.lookalikes import Lookalikes, native_ids
from rcc.writes.engine.originals import keep_original
from rcc.writes.engine.recovery import recover_open_entries
from rcc.writes.engine.results import plan_reply
from rcc.writes.journal import (
    Journal,
    JournalEntry,
    JournalOperation,
    new_operation_id,
    purge_expired_entries,
)
from rcc.writes.plan import Plan, Result, load_plan, load_result

Planner = Callable[[], Plan]

_REPLAYED = Notice(
    "replayed",
    "This was already done under that idempotency_key. This is the first reply; nothing was written again.",
)
_OVERLAPPED = Notice("overlap", "It overlapped another event when it was written.")
_COPY_INSTEAD = (
    "Nothing was changed. update_reminder with copy_and_delete: true copies it there and deletes the "
    "original."
)


class Operation:
    """One call's writes. Each item of a batch has its own position.

    `key` is the caller's idempotency key, and `request` the arguments that a retry with it must repeat.
    """

    def __init__(
        self,
        ctx: Context,
        tool: str,
        *,
        key: str | None = None,
        request: Any = None,
        undoes: str | None = None,
    ) -> None:
        ctx.require_writes_enabled()
        self._ctx = ctx
        self._journal = Journal(ctx.database)
        key, request = (digest_of(key), digest_of([tool, request])) if key else (None, None)
        self._operation = JournalOperation(
            new_operation_id(), ctx.now, ctx.runtime.origin, tool, key, request, undoes
        )
        self._journaled = self._is_retry = False
        self.lookalikes = Lookalikes(ctx)

    @property
    def id(self) -> str | None:
        """The operation's id, or None while the journal has nothing of it."""
        return self._operation.id if self._journaled else None

    def continue_as(self, earlier: JournalOperation) -> None:
        """Take over an earlier operation, so that this call replays or finishes its entries."""
        if earlier.id != self._operation.id:
            self._operation, self._journaled, self._is_retry = earlier, True, True

    def earlier_entries(self) -> dict[int, JournalEntry]:
        """Return, by position, what earlier calls with this key journaled."""
        self._continue_keyed_operation()
        return {entry.position: entry for entry in self._journal.entries(self._operation.id)}

    def run(self, position: int, planner: Planner, *, dry_run: bool) -> Result:
        return self.preview(planner) if dry_run else self.write(position, planner)

    def preview(self, planner: Planner) -> Result:
        """Plan a write, and return what it would save. Nothing is locked, journaled or saved."""
        ctx = self._ctx
        with ctx.own_warnings() as warnings:
            ctx.previewing = True
            try:
                plan = planner()
                result = plan.result or Result(plan_reply(ctx, plan, saved=False))
            finally:
                ctx.previewing = False
        for change in () if plan.result else plan.changes:
            change.note_preview(ctx)
        return Result(result.data, (*result.warnings, *warnings))

    def write(self, position: int, planner: Planner) -> Result:
        """Plan and carry out the write at `position`, or replay or finish an earlier attempt at it.

        The planner runs under the lock, so no other rcc process writes between its read and the save.
        """
        ctx = self._ctx
        with ctx.runtime.write_lock.held(ctx.deadline):
            ctx.require_writes_enabled()
            if ctx.cancelled():
                raise RccError("timeout", "The call was cancelled before this was written.")
            purge_expired_entries(ctx.database, ctx.now)
            ctx.notice_other_writers()
            ctx.read_calendars()
            recover_open_entries(ctx)
            self._continue_keyed_operation()
            earlier = self._journal.entry(self._operation.id, position) if self._journaled else None
            if earlier and earlier.status != "failed":
                return self._replay_or_resume(earlier)
            with ctx.own_warnings() as warnings:
                plan = planner()
            try:
                return self._begin(position, plan, warnings)
            except MoveRefused as refusal:
                if plan.if_move_refused is None:
                    message = f"{refusal.message} {_COPY_INSTEAD} {plan.copy_losses}"
                    raise RccError("unsupported", message.strip()) from None
                return self._begin(position, plan.if_move_refused, warnings)

    def _continue_keyed_operation(self) -> None:
        """Continue the earlier operation that has this call's key. Raise if that was a different call."""
        earlier = self._journal.operation_with_key(self._operation.key) if self._operation.key else None
        if earlier is None:
            return
        if earlier.request == self._operation.request:
            self.continue_as(earlier)
        elif all(entry.status == "failed" for entry in self._journal.entries(earlier.id)):
            self._journal.release_key(earlier.id)
        else:
            raise RccError(
                "conflict",
                "That idempotency_key was used for a different call. Use a new key for a new write.",
            )

    def _replay_or_resume(self, entry: JournalEntry) -> Result:
        """Return the stored reply of an entry that is done, or finish one that was partly saved."""
        ctx = self._ctx
        if is_hidden(ctx, entry):
            raise RccError("not_found", "That write was already made, and its item can no longer be shown.")
        if entry.status == "done" and (result := load_result(entry)):
            undone = (
                [Notice("undone", f"It has since been undone, by {entry.undone_by}.")]
                if entry.undone_by
                else []
            )
            return replace(result, warnings=(*self._still_shown(result.warnings), _REPLAYED, *undone))
        plan = (
            load_plan(ctx, entry, CHANGE_TYPES) if entry.status == "partial" and not entry.undone_by else None
        )
        if plan is None:
            raise unknown_outcome(entry.operation, "An earlier attempt was cut short")
        restored = native_ids(ctx, (change for change in plan.changes if change.done))
        for change in plan.changes:
            if change.done:
                continue
            if plan.is_long and change.before is None:  # a reminder that is yet to come back into its list
                deletion = replace(change, before=change.after, started=None)
                if self.lookalikes.take_copy(deletion, other_than=restored):
                    change.after, change.done = None, True
                continue
            # What was found then may have ids that a sync has since replaced.
            found_then, change.found = change.found, change.fetch(ctx)
            if change.differences(ctx, change.found, found_then):
                message = (
                    "An earlier attempt was cut short, and the item has changed since. "
                    "Read it, and write what is left."
                )
                raise RccError("conflict", message, operation_id=entry.operation)
        self._make_latest()
        plan.intent.warnings = self._still_shown(plan.intent.warnings)
        return Attempt(ctx, entry, plan, resumed=True).run()

    def _still_shown(self, warnings: tuple[Notice, ...]) -> tuple[Notice, ...]:
        """Return an earlier call's warnings, without the names of events that may have been hidden since."""
        hides = self._ctx.config.hidden_calendars
        return tuple(_OVERLAPPED if hides and each.code == "overlap" else each for each in warnings)

    def _make_latest(self) -> None:
        """Make a retry that saves something this origin's latest write, which a bare `undo` takes."""
        if self._is_retry:
            self._journal.make_latest(self._operation.id, self._ctx.runtime.origin, self._ctx.now)
            self._is_retry = False

    def _begin(self, position: int, plan: Plan, warnings: list[Notice]) -> Result:
        """Journal a new plan, and apply it unless it has nothing to save."""
        ctx, first = self._ctx, plan.changes[0]
        plan.intent.warnings = (*warnings, *plan.intent.warnings)
        result = plan.result and replace(plan.result, warnings=(*plan.result.warnings, *warnings))
        entry = entry_for(self._operation.id, position, ctx.now, plan, "done" if result else "open", result)
        for change in () if result else plan.changes:
            keep_original(ctx, change)
            if change.after is None and not (change.is_side_effect or plan.is_long):
                self.lookalikes.note_twins(change)
        first.started = time.time()
        for change in plan.changes:
            if change.is_side_effect:
                change.started = first.started
        self._make_latest()
        self._journal.open(self._operation, entry, [] if result else map(encode, plan.changes))
        self._journaled = True
        return result or Attempt(ctx, entry, plan, resumed=False).run()
