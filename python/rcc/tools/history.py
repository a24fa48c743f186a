"""The tools that list past writes and undo them."""

from functools import partial

from pydantic import Field

from rcc.arguments import Arguments, Limit, Name
from rcc.errors import RccError
from rcc.replies.paging import Pager
from rcc.state.digests import digest_of
from rcc.store.context import Context
from rcc.times.ranges import open_range
from rcc.tools.declaration import Reply, tool
from rcc.tools.writing import beside_data, operation_for
from rcc.writes.arguments import WriteArgs
from rcc.writes.engine.batch import MAX_ITEMS, run_batch, run_long_batch
from rcc.writes.engine.history import operation_rows, purge_and_recover
from rcc.writes.engine.undo import (
    age_of,
    can_undo,
    latest_operation,
    named_operation,
    plan_undo,
    undo_in_force,
    visible_entries,
    way_past,
    why_not_undoable,
)
from rcc.writes.journal import Journal

_LASTING = ("conflict", "outcome_unknown", "read_only", "unsupported")  # trying again would not help


class ListOperationsArgs(Arguments):
    since: Name | None = Field(None, description="A day or time")
    until: Name | None = None
    limit: Limit = 20
    cursor: Name | None = None


class UndoArgs(WriteArgs):
    operation_id: Name | None = Field(
        None, description="Default: this server's latest write, if under a day old"
    )
    notify_guests: bool = False


@tool("reads")
def list_operations(ctx: Context, args: ListOperationsArgs) -> Reply:
    """List recent writes by rcc, newest first, with what each changed and whether it can be undone."""
    purge_and_recover(ctx)
    pager = Pager(ctx, str, (ctx.tool, args.since, args.until), args.cursor, args.limit)
    since, until = open_range(("since", args.since), ("until", args.until), ctx.zone, pager.now, past=True)
    page = pager.take((row["operation_id"], row) for row in operation_rows(ctx, pager.after, since, until))
    return Reply(page.rows, {"pagination": page.pagination})


@tool("changes", reaches_others=True)
def undo(ctx: Context, args: UndoArgs) -> Reply:
    """Reverse an event, reminder or list write, or a whole batch, of the last 7 days.
    It leaves alone what has changed since, and warns of what it cannot restore."""
    purge_and_recover(ctx)
    journal = Journal(ctx.database)
    # An earlier attempt at this undo, by its key or because it was cut short, is continued.
    earlier = journal.operation_with_key(digest_of(args.idempotency_key)) if args.idempotency_key else None
    named = args.operation_id or (earlier and earlier.undoes)
    target = named_operation(ctx, named) if named else latest_operation(ctx)
    operation = operation_for(ctx, args, undoes=target.id)
    if earlier is None and (earlier := journal.interrupted_undo_of(target.id)):
        operation.continue_as(earlier)

    def with_advice(error: RccError) -> RccError:
        """Say how to go past a write at which every bare undo would stop."""
        if named or error.code not in _LASTING or "operation_id" in error.details:
            return error
        return RccError(error.code, f"{error.message} {way_past(ctx, target)}", **error.details)

    entries = visible_entries(ctx, target.id)
    wanted = [each for each in entries if can_undo(each) or (earlier and each.undone_by == earlier.id)]
    if not wanted:
        raise with_advice(why_not_undoable(entries))
    plan = partial(
        plan_undo, ctx, target.id, lookalikes=operation.lookalikes, notify_guests=args.notify_guests
    )
    is_long = len(wanted) > MAX_ITEMS or (
        len(entries) > MAX_ITEMS and any(each.undone_by for each in entries)
    )
    if is_long:  # an import, which may take several calls to undo
        wanted = list(filter(can_undo, wanted))
        if earlier is None and (begun := undo_in_force(ctx, entries)):
            operation.continue_as(begun)
    steps = [
        partial(operation.run, each.position, partial(plan, each.position), dry_run=args.dry_run)
        for each in reversed(wanted)
    ]
    if is_long:
        results, error = run_long_batch(ctx, steps)
        if (left := results.get("remaining")) and not args.dry_run:
            ctx.warn("unfinished", f"{left:,} items are left. To go on, undo {target.id} again.")
    else:
        items, error = run_batch(ctx, steps)
        results = {"items": items}
    data = {
        "would_undo" if args.dry_run else "not_undone" if error else "undone": target.id,
        "tool": target.tool,
        "age": age_of(ctx, target),
    }
    return Reply(data | results, beside_data(args, operation.id), error and with_advice(error))
