"""Past writes, and undoing them."""

from functools import partial
from itertools import islice

from pydantic import Field

from rcc.arguments import Arguments, Limit, Name
from rcc.replies.sizes import DATA_BYTES, take_fitting
from rcc.state.digests import digest_of
from rcc.store.context import Context
from rcc.tools.declaration import Reply, tool
from rcc.tools.writing import Write, batch_reply, operation_for
from rcc.writes.engine.history import bring_up_to_date, operation_rows
from rcc.writes.engine.undo import (
    can_undo,
    latest_operation,
    named_operation,
    plan_undo,
    visible_entries,
    why_not_undoable,
)
from rcc.writes.journal import Journal


class ListOperations(Arguments):
    limit: Limit = 20
    cursor: Name | None = None


class Undo(Write):
    operation_id: Name | None = Field(None, description="Default: this server's latest write")


@tool("reads")
def list_operations(ctx: Context, args: ListOperations) -> Reply:
    """List recent writes by rcc, newest first, and whether each can be undone."""
    bring_up_to_date(ctx)
    before = named_operation(ctx, args.cursor).id if args.cursor else None
    found = list(islice(operation_rows(ctx, before), args.limit + 1))
    rows = take_fitting(found[: args.limit], DATA_BYTES)
    cursor = rows[-1]["operation_id"] if len(rows) < len(found) else None
    return Reply(rows, {"pagination": {"has_more": cursor is not None, "next_cursor": cursor}})


@tool("changes")
def undo(ctx: Context, args: Undo) -> Reply:
    """Reverse an event, reminder or list write, or a whole batch, of the last 7 days.
    It leaves alone what has changed since, and warns of what it cannot restore."""
    bring_up_to_date(ctx)
    journal = Journal(ctx.database)
    earlier = journal.operation_with_key(digest_of(args.idempotency_key)) if args.idempotency_key else None
    named = args.operation_id or (earlier and earlier.undoes)
    target = named_operation(ctx, named) if named else latest_operation(ctx)
    operation = operation_for(ctx, "undo", args, undoes=target.id)
    if earlier is None and (earlier := journal.interrupted_undo_of(target.id)):
        operation.continue_as(earlier)
    entries = visible_entries(ctx, target.id)
    wanted = [each for each in entries if can_undo(each) or (earlier and each.undone_by == earlier.id)]
    if not wanted:
        raise why_not_undoable(entries)
    steps = []
    for entry in reversed(wanted):
        plan = partial(plan_undo, ctx, target.id, entry.position)
        steps.append(
            partial(operation.preview, plan)
            if args.dry_run
            else partial(operation.write, entry.position, plan)
        )
    reply = batch_reply(ctx, args, operation, steps)
    return Reply({"undone": target.id, "tool": target.tool, "items": reply.data}, reply.extra, reply.error)
