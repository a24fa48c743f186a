"""What every write tool shares: its options, and the way from arguments to a reply."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from rcc.arguments import Arguments, Name
from rcc.errors import RccError
from rcc.store.context import Context
from rcc.tools.declaration import Reply
from rcc.writes.engine.batch import MAX_ITEMS, run_batch
from rcc.writes.engine.operation import Operation
from rcc.writes.plan import Plan, Result
from rcc.writes.request import MAX_NOTES_BYTES, WriteRequest

Notes = Annotated[str, Field(max_length=MAX_NOTES_BYTES)]
Url = Annotated[str, Field(max_length=8000)]
Alarms = Annotated[list[float | Name], Field(max_length=20)]
BatchSize = Field(max_length=MAX_ITEMS)

OPTIONS = ("dry_run", "idempotency_key")


class Write(Arguments):
    dry_run: bool = False
    idempotency_key: Name | None = None


def operation_for(ctx: Context, tool: str, args: Write, *, undoes: str | None = None) -> Operation:
    request = args.model_dump(exclude=set(OPTIONS), exclude_defaults=True) if args.idempotency_key else None
    return Operation(ctx, tool, key=args.idempotency_key, request=request, undoes=undoes)


def write_one(ctx: Context, tool: str, args: Write, planner: Callable[[WriteRequest], Plan]) -> Reply:
    operation = operation_for(ctx, tool, args)
    result = _step(operation, 0, WriteRequest(ctx, _values(args)), planner, dry_run=args.dry_run)
    for notice in result.warnings:
        ctx.warn(notice.code, notice.message)
    return Reply(result.data, _extra(args, result.operation or operation.id))


def write_many(
    ctx: Context,
    tool: str,
    args: Write,
    items: Sequence[Any],
    model: type[Write],
    planner: Callable[[WriteRequest], Plan],
) -> Reply:
    """Each item is checked on its own, so that one bad item costs only itself."""
    operation = operation_for(ctx, tool, args)
    series_stamps: dict[str, tuple[float | None, int]] = {}

    def step(position: int) -> Result:
        item = model.parse(items[position])
        if item.idempotency_key:
            raise RccError("invalid_argument", "Give idempotency_key once, for the whole batch.")
        request = WriteRequest(ctx, _values(item), series_stamps)
        return _step(operation, position, request, planner, dry_run=args.dry_run or item.dry_run)

    return batch_reply(ctx, args, operation, [partial(step, position) for position in range(len(items))])


def batch_reply(
    ctx: Context, args: Write, operation: Operation, steps: Sequence[Callable[[], Result]]
) -> Reply:
    results, error = run_batch(ctx, steps)
    return Reply(results, _extra(args, operation.id), error)


def _step(
    operation: Operation,
    position: int,
    request: WriteRequest,
    planner: Callable[[WriteRequest], Plan],
    *,
    dry_run: bool,
) -> Result:
    plan = partial(planner, request)
    return operation.preview(plan) if dry_run else operation.write(position, plan)


def _values(args: Write) -> dict[str, Any]:
    return args.model_dump(exclude_unset=True, by_alias=True, warnings=False)


def _extra(args: Write, operation_id: str | None) -> dict[str, Any]:
    if args.dry_run:
        return {"dry_run": True}
    return {"operation_id": operation_id} if operation_id else {}
