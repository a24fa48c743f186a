"""Builds the reply rows for automations, pending actions and the log.

Hidden calendars are filtered out here, on reading, so that hiding one also covers what was stored earlier.
Replies call an automation's id `rule`, and a due time `slot`.
"""

from datetime import datetime
from heapq import merge
from itertools import islice

from rcc.automations.approval import CheckedReminder, check_staged
from rcc.automations.definition import SCOPE_FIELDS, Automation
from rcc.automations.log import AutomationLog, LogEntry
from rcc.automations.matches import short_title
from rcc.automations.notification_text import approve_command
from rcc.automations.scope import available_calendars, may_show, resolve_scope
from rcc.automations.staging import ActionStore, PendingAction
from rcc.automations.store import StoredAutomation
from rcc.automations.triggers import applicable_fields
from rcc.errors import RccError
from rcc.planning.gather import STORE_FAILURES
from rcc.replies.rows import Row, drop_empty
from rcc.state.digests import digest_of
from rcc.store.context import Context
from rcc.store.lookup import is_in_hidden_calendar
from rcc.writes.engine.history import operation_rows


def automation_rows(ctx: Context, stored: list[StoredAutomation]) -> list[Row]:
    """Return a row for each automation, even if the store cannot be reached: that is when a user looks."""
    store_error = None
    try:
        if ctx.config.hidden_calendars or any(_names_calendars(each.automation) for each in stored):
            ctx.calendars  # noqa: B018 - load them now, so that a dead helper is tried once and not per row
    except RccError as error:
        store_error = error
    return [_automation_row(ctx, each, store_error) for each in stored]


def _automation_row(ctx: Context, stored: StoredAutomation, store_error: RccError | None) -> Row:
    automation = stored.automation
    row = {"id": stored.id or None, **applicable_fields(automation)}
    problem = (store_error or _scope_error(ctx, automation)) if _names_calendars(automation) else None
    unreachable = store_error or (problem and problem.code in STORE_FAILURES)
    for kind, field in SCOPE_FIELDS.items():
        if saved_ids := automation.calendar_ids(kind):
            available = [] if unreachable else available_calendars(ctx, automation, kind)
            row[field] = tuple(ctx.calendars.label(each.id) for each in available)
            # Without this count, an automation whose only list has gone would seem to search all lists.
            row[f"{field}_unavailable"] = len(saved_ids) - len(available) or None
    row["problem"] = problem and problem.message
    row["next_run"] = stored.due_at and automation.zone.iso(stored.due_at)
    if last := AutomationLog(ctx.database).last_run(stored.id):
        run = (
            {"at": ctx.zone.iso(last.at), "status": last.status}
            if store_error
            else entry_row(ctx, last) or {}
        )
        row["last_run"] = {name: run[name] for name in ("at", "status", "matches", "error") if name in run}
    return {name: value for name, value in row.items() if name == "enabled" or not _is_empty(value)}


def _names_calendars(automation: Automation) -> bool:
    return bool(automation.calendars or automation.lists)


def _is_empty(value: object) -> bool:
    """Tell whether a field can be left out. Zero cannot: `days_ahead: 0` means today."""
    return value is None or value is False or value == ()


def _scope_error(ctx: Context, automation: Automation) -> RccError | None:
    try:
        resolve_scope(ctx, automation)
    except RccError as error:
        return error
    return None


def action_row(ctx: Context, action: PendingAction, *, max_items: int | None) -> Row:
    """Return the row for a pending action, with the reminders that it has yet to deal with."""
    left = [each for each in ActionStore(ctx).visible_reminders(action.id) if each.outcome is None]
    return {
        "id": action.id,
        "rule": action.automation_id,
        "name": action.name,
        "status": "interrupted" if action.status == "approved" else action.status,
        "staged_at": ctx.zone.iso(action.staged_at),
        "expires_at": ctx.zone.iso(action.expires_at),
        "count": len(left),
        "command": approve_command(action.id),
        "items": [staged_row(ctx, check_staged(ctx, each)) for each in left[:max_items]],
    }


def staged_row(ctx: Context, checked: CheckedReminder) -> Row:
    row: Row = {"id": checked.staged.short_id}
    if reminder := checked.current:
        row |= {
            "title": short_title(reminder),
            "list": ctx.calendars.label(reminder.calendar_id),
            "completed_at": reminder.completed_at and ctx.zone.iso(reminder.completed_at),
        }
    return drop_empty(row | {"outcome": checked.outcome})


def entry_row(ctx: Context, entry: LogEntry) -> Row | None:
    """Return the row for a log entry, or None if it is about a pending action in hidden lists alone."""
    facts, detail, iso = entry.facts, entry.detail, ctx.zone.iso
    staged = ActionStore(ctx).visible_reminders(facts.action_id) if facts.action_id else []
    if entry.kind == "action" and not staged:
        return None
    row: Row = {
        "at": iso(entry.at),
        "kind": entry.kind,
        "rule": entry.automation_id,
        "name": entry.name,
        "status": entry.status,
    }
    if entry.kind == "run":
        row |= {"slot": iso(facts.due_at)} if facts.due_at is not None else {"by_hand": True}
    if facts.due_count > 1 and facts.last_due_at:
        row |= {"last_slot": iso(facts.last_due_at), "slots": facts.due_count}
    if facts.counts is not None:
        shown = [each for each in facts.counts if may_show(ctx, *each.calendar_ids)]
        row |= {"matches": sum(each.matches for each in shown), "new": sum(each.new for each in shown)}
    if facts.error:
        message = detail and detail.hidden_digest == digest_of(ctx.config.hidden_calendars) and detail.message
        row["error"] = drop_empty({"code": facts.error, "message": message})
    found = [
        each
        for each in (detail.found if detail else ())
        if may_show(ctx, *each.calendar_ids)
        and not any(is_in_hidden_calendar(ctx, item) for item in each.items)
    ]
    is_approval = entry.kind == "action" and entry.status == "done"
    return row | drop_empty(
        {
            "reason": facts.reason,
            "origin": facts.origin,
            "incomplete": facts.incomplete,
            # A notification with no visible cause would reveal that a hidden calendar had matches.
            "notification": (row.get("new") or facts.error or facts.incomplete) and facts.notification,
            "pending_action": staged and facts.action_id,
            "deleted": is_approval and sum(each.outcome == "deleted" for each in staged),
            "operation_id": facts.operation_id,
            "found": [{"at": each.at, "title": each.title} for each in found],
        }
    )


def log_rows(ctx: Context, automation_id: str | None, limit: int) -> list[Row]:
    """Return the log merged with the journal's writes, newest first.

    For one automation, the writes are those that its approvals made, and the undoing of those.
    """
    rows = (entry_row(ctx, each) for each in AutomationLog(ctx.database).newest_first(automation_id))
    entries = list(islice(filter(None, rows), limit))
    approved = {row["operation_id"] for row in entries if "operation_id" in row}
    writes: list[Row] = []
    try:
        if automation_id is None or approved:
            wanted = (
                {"kind": "write", **row}
                for row in operation_rows(ctx)
                if automation_id is None or {row["operation_id"], row.get("undoes")} & approved
            )
            writes = list(islice(wanted, limit))
    except RccError as error:
        ctx.warn(error.code, f"Writes are left out. {error.message}")
    merged = merge(entries, writes, key=lambda row: datetime.fromisoformat(row["at"]), reverse=True)
    return list(islice(merged, limit))
