"""Lists past operations for `list_operations`."""

from collections.abc import Iterator
from typing import Any

import msgspec

from rcc.replies.rows import drop_empty
from rcc.store.context import Context
from rcc.writes.engine.edits import describe_edits
from rcc.writes.engine.entries import CHANGE_TYPES
from rcc.writes.engine.recovery import recover_interrupted_writes
from rcc.writes.engine.undo import can_undo, visible_entries
from rcc.writes.journal import Journal, JournalEntry, JournalOperation, purge_expired_entries
from rcc.writes.plan import Intent, load_plan

_ITEMS_SHOWN = 3


def purge_and_recover(ctx: Context) -> None:
    """Erase what has expired, and recover any write that was cut short, before the journal is read."""
    purge_expired_entries(ctx.database, ctx.now)
    recover_interrupted_writes(ctx)


def operation_rows(
    ctx: Context, before: str | None = None, since: int | None = None, until: int | None = None
) -> Iterator[dict[str, Any]]:
    """Yield a row for each visible operation, newest first. Titles are erased when undo expires; the rest
    stays.
    """
    for operation in Journal(ctx.database).latest_operations(before=before):
        if (since is not None and operation.at < since) or (until is not None and operation.at >= until):
            continue
        if entries := visible_entries(ctx, operation.id):
            yield _row(ctx, operation, entries)


def _row(ctx: Context, operation: JournalOperation, entries: list[JournalEntry]) -> dict[str, Any]:
    statuses = {
        "undone" if entry.undone_by else "unknown" if entry.status == "open" else entry.status
        for entry in entries
    }
    if all(entry.undone_by or entry.saved_nothing for entry in entries) and "undone" in statuses:
        statuses = {"undone"}
    row = {
        "operation_id": operation.id,
        "at": ctx.zone.iso(operation.at),
        "tool": operation.tool,
        "origin": operation.origin.partition(":")[0],
        "status": statuses.pop() if len(statuses) == 1 else "partial",
        "undoable": any(map(can_undo, entries)),
        "undoes": operation.undoes,
        "items": [_item(ctx, entry) for entry in entries[:_ITEMS_SHOWN]],
        "item_count": len(entries) if len(entries) > 1 else None,
    }
    return drop_empty(row)


def _item(ctx: Context, entry: JournalEntry) -> dict[str, Any]:
    title = entry.intent and msgspec.json.decode(entry.intent, type=Intent).title[:60]
    action = "complete" if entry.action == "advance" else entry.action
    item = {"action": action, "kind": entry.kind, "id": entry.item, "title": title}
    plan = load_plan(ctx, entry, CHANGE_TYPES) if entry.status in ("done", "partial") else None
    return drop_empty(item) | (describe_edits(ctx, plan) if plan and plan.changes else {})
