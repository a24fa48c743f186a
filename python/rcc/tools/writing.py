"""Takes a write tool from its arguments, through a planner and the write engine, to its reply."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Annotated, Any, TypeVar

from msgspec.structs import replace
from pydantic import Field

from rcc.arguments import Name
from rcc.errors import RccError
from rcc.replies.brief import brief_row
from rcc.store.context import Context
from rcc.times.slots import SLOT
from rcc.tools.declaration import Reply
from rcc.writes.arguments import WriteArgs
from rcc.writes.engine.batch import MAX_ITEMS, run_batch
from rcc.writes.engine.operation import Operation
from rcc.writes.events.rehearsal import Rehearsal
from rcc.writes.once import OncePerItem
from rcc.writes.plan import Plan, Result

A = TypeVar("A", bound=WriteArgs)

BatchSize = Field(max_length=MAX_ITEMS)
OPTIONS = tuple(WriteArgs.model_fields)  # these say how to write, and not what


class BatchArgs(WriteArgs):
    brief: bool | None = None

    def replies_in_brief(self) -> bool:
        return bool(self.brief)


class ByIds(BatchArgs):
    """A batch that can name its targets in `ids`, in place of `items`, to do the same to each."""

    ids: Annotated[list[Name], BatchSize] | None = Field(None, description="Or locators. In place of items")

    def replies_in_brief(self) -> bool:
        return bool(self.ids) if self.brief is None else self.brief

    def batch_items(self, items: Sequence[object] | None, shared: Mapping[str, object]) -> Sequence[object]:
        """Return `items`, or else an item for each id with the `shared` arguments."""
        shared = {name: value for name, value in shared.items() if value is not None}
        if bool(items) == bool(self.ids):
            raise RccError("invalid_argument", "Give either items or ids.")
        if items:
            if shared:
                raise RccError("invalid_argument", f"Put {min(shared)} in each of items, or use ids.")
            return items
        if named := shared.keys() & {"id", "locator", *OPTIONS}:
            raise RccError("invalid_argument", f"set takes the fields to change, and not {min(named)}.")
        names = _once_each([each.strip() for each in self.ids or ()], shared.get("recurrence_scope"))
        return [{**shared, "id": name} for name in names]


def _once_each(names: list[str], scope: object) -> list[str]:
    """Drop names that an earlier one covers, or a series would shift once for each occurrence named."""
    if scope not in ("all", "this_and_future"):
        return list(dict.fromkeys(names))
    earliest: dict[str, str] = {}
    for name in names:
        series, _, slot = name.partition("@")
        key = series if SLOT.fullmatch(slot) else name
        earliest[key] = min(earliest.get(key, name), name)
    return list(earliest.values())


def operation_for(ctx: Context, args: WriteArgs, *, undoes: str | None = None) -> Operation:
    request = (
        args.model_dump(exclude={*OPTIONS, "brief"}, exclude_defaults=True) if args.idempotency_key else None
    )
    return Operation(ctx, ctx.tool, key=args.idempotency_key, request=request, undoes=undoes)


def write_one(ctx: Context, args: A, planner: Callable[[Context, A], Plan]) -> Reply:
    """Plan and carry out one write or, in a dry run, only plan it."""
    operation = operation_for(ctx, args)
    result = operation.run(0, partial(planner, ctx, args), dry_run=args.dry_run)
    for notice in result.warnings:
        ctx.warn(notice.code, notice.message)
    return Reply(result.data, beside_data(args, result.operation or operation.id))


def write_many(
    ctx: Context,
    args: BatchArgs,
    items: Sequence[object],
    model: type[A],
    planner: Callable[[Context, A], Plan],
    rehearsal: Rehearsal | None = None,
) -> Reply:
    """Write a batch as one operation. Each item is validated on its own, so a bad one fails alone."""
    operation = operation_for(ctx, args)
    ctx.stamps_before_batch = {}
    ctx.ids_in_batch = {str(each.get("id")).strip() for each in items if isinstance(each, dict)}

    once = OncePerItem(planner) if isinstance(args, ByIds) and args.ids else None

    def step(position: int) -> Result:
        if rehearsal:
            ctx.coming_moves = lambda: rehearsal.moves_after(position, operation.id)
        item = model.parse(items[position])
        if item.idempotency_key:
            raise RccError("invalid_argument", "Give idempotency_key once, for the whole batch.")
        plan = partial(once.plan if once else planner, ctx, item)
        result = operation.run(position, plan, dry_run=args.dry_run or item.dry_run)
        if once:
            once.note_written(item, result.data)
        return replace(result, data=brief_row(result.data, ctx.zone)) if args.replies_in_brief() else result

    return batch_reply(ctx, args, operation, [partial(step, position) for position in range(len(items))])


def batch_reply(
    ctx: Context, args: WriteArgs, operation: Operation, steps: Sequence[Callable[[], Result]]
) -> Reply:
    """Run the steps of a batch, and return a reply that has a result for each."""
    results, error = run_batch(ctx, steps)
    return Reply(results, beside_data(args, operation.id), error)


def beside_data(args: WriteArgs, operation_id: str | None) -> dict[str, Any]:
    if args.dry_run:
        return {"dry_run": True}
    return {"operation_id": operation_id} if operation_id else {}
