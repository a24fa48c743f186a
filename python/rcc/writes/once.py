"""Keeps a batch from making its one change twice to an item that it names twice, as by id and by title."""

from collections.abc import Callable
from typing import Generic, TypeVar

from rcc.replies.rows import Row
from rcc.store.context import Context
from rcc.writes.arguments import WriteArgs
from rcc.writes.no_ops import plan_nothing
from rcc.writes.plan import Plan

A = TypeVar("A", bound=WriteArgs)


class OncePerItem(Generic[A]):
    """Wraps a planner. A repeat keeps its place in the batch, so that a retry finds each item's entry."""

    def __init__(self, planner: Callable[[Context, A], Plan]) -> None:
        self._planner = planner
        self._rows: dict[tuple[str | None, str | None], Row] = {}

    def plan(self, ctx: Context, args: A) -> Plan:
        with ctx.own_warnings() as warnings:
            plan = self._planner(ctx, args)
        change = plan.main
        if row := self._rows.get(_key(args, change.id, change.occurrence_slot() or plan.intent.reply_slot)):
            return plan_nothing(ctx, change, dict(row), "unchanged", "The batch has named it already.")
        for notice in warnings:
            ctx.warn(notice.code, notice.message)
        return plan

    def note_written(self, args: A, row: Row) -> None:
        if "id" in row:
            self._rows[_key(args, row["id"], row.get("locator", "").partition("@")[2])] = row


def _key(args: WriteArgs, short_id: str | None, slot: str | None) -> tuple[str | None, str | None]:
    is_one_occurrence = getattr(args, "recurrence_scope", None) == "this_occurrence"
    return short_id, (slot or None) if is_one_occurrence else None
