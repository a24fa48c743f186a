"""Finds where the later items of a batch will move to, so that their old times do not count as taken."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import partial

from rcc.errors import RccError
from rcc.store.context import Context
from rcc.store.moves import Move
from rcc.writes.arguments import UpdateEventArgs
from rcc.writes.events.planners import plan_update
from rcc.writes.journal import Journal

_PASSES = 4  # a row of events that block one another would take one pass each


class Rehearsal:
    """Plans a batch of updates without saving, once, when one of them first meets another event."""

    def __init__(self, ctx: Context, items: Sequence[object]) -> None:
        self._ctx, self._items = ctx, items
        self._moves: Mapping[int, Move] | None = None

    def moves_after(self, position: int, operation_id: str | None) -> list[Move]:
        """Return the moves of the later items, apart from any that an earlier try at this operation made."""
        if self._moves is None:
            entries = Journal(self._ctx.database).entries(operation_id) if operation_id else ()
            done, updates = {each.position for each in entries if each.status != "failed"}, {}
            for number in sorted(set(range(position, len(self._items))) - done):
                with suppress(RccError):
                    updates[number] = UpdateEventArgs.parse(self._items[number])
            self._moves = self._settled({n: args for n, args in updates.items() if not args.dry_run})
        return _after(self._moves, position)

    def _settled(self, updates: Mapping[int, UpdateEventArgs]) -> Mapping[int, Move]:
        """Return the moves that will succeed. One that `if_free` refuses stays, and may block another."""
        if len(updates) < 2:
            return {}
        moves = self._try({n: args.model_copy(update={"if_free": False}) for n, args in updates.items()}, {})
        if not any(args.if_free for args in updates.values()):
            return moves
        for _ in range(_PASSES):
            expected, moves = moves, self._try({n: updates[n] for n in moves}, moves)
            if moves.keys() == expected.keys():
                return moves
        return {}

    def _try(self, updates: Mapping[int, UpdateEventArgs], expected: Mapping[int, Move]) -> dict[int, Move]:
        ctx, moves = copy(self._ctx), {}
        ctx.previewing = ctx.rehearsing = True
        ctx.warnings, ctx.previewed_creations = [], []
        ctx.previewed_states, ctx.previewed_moves = dict(ctx.previewed_states), list(ctx.previewed_moves)
        ctx.previewed_series = dict(ctx.previewed_series)
        for position, args in updates.items():
            ctx.coming_moves, earlier = partial(_after, expected, position), len(ctx.previewed_moves)
            with suppress(RccError):
                plan = plan_update(ctx, args)
                for change in () if plan.result else plan.changes:
                    change.note_preview(ctx)
                if len(ctx.previewed_moves) > earlier:
                    moves[position] = ctx.previewed_moves[-1]
        return moves


def _after(moves: Mapping[int, Move], position: int) -> list[Move]:
    return [move for number, move in moves.items() if number > position]
