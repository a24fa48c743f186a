"""Rules, pending actions and the log as callers see them. Hiding applies here, whenever it began."""

from collections.abc import Iterator
from datetime import datetime
from heapq import merge
from itertools import islice

from rcc.automations.approval import Looked, look_at
from rcc.automations.book import Saved
from rcc.automations.log import Entry, Log
from rcc.automations.matches import title_of
from rcc.automations.rules import SCOPES
from rcc.automations.scope import may_show, scope_of, still_there
from rcc.automations.staging import Actions, Pending
from rcc.automations.wording import approve_command
from rcc.errors import RccError
from rcc.planning.gather import OUT_OF_REACH
from rcc.replies.rows import Row, drop_empty
from rcc.state.digests import digest_of
from rcc.store.context import Context
from rcc.writes.engine.history import operation_rows


def rule_rows(ctx: Context, rules: list[Saved]) -> list[Row]:
    """They are listed even when the store is out of reach, which is when a user looks."""
    failure = None
    try:
        if ctx.config.hidden_calendars or any(each.rule.calendars or each.rule.lists for each in rules):
            ctx.calendars  # noqa: B018 - one try for all of them
    except RccError as error:
        failure = error
    return [_rule_row(ctx, each, failure) for each in rules]


def _rule_row(ctx: Context, saved: Saved, failure: RccError | None) -> Row:
    rule = saved.rule
    row = {"id": saved.id or None, **rule.own_fields()}
    problem = None
    if rule.calendars or rule.lists:
        problem = failure or _problem(ctx, saved)
    for kind, field in SCOPES.items():
        if natives := rule.scope(kind):
            known = not problem or problem.code not in OUT_OF_REACH
            there = still_there(ctx, rule, kind) if known and not failure else ()
            row[field] = tuple(ctx.calendars.label(each.id) for each in there)
            # Without this, a rule whose only list has gone would read as one over all lists.
            row[f"{field}_unavailable"] = len(natives) - len(row[field]) or None
    row["problem"] = problem and problem.message
    row["next_run"] = saved.next_slot and rule.zone.iso(saved.next_slot)
    if last := Log(ctx.database).last_run(saved.id):
        run = {"at": ctx.zone.iso(last.at), "status": last.status} if failure else entry_row(ctx, last) or {}
        row["last_run"] = {name: run[name] for name in ("at", "status", "matches", "error") if name in run}
    return {name: value for name, value in row.items() if name == "enabled" or not _is_empty(value)}


def _is_empty(value: object) -> bool:
    """Zero is a value here: `days_ahead: 0` is today."""
    return value is None or value is False or value == ()


def _problem(ctx: Context, saved: Saved) -> RccError | None:
    try:
        scope_of(ctx, saved.rule)
    except RccError as error:
        return error
    return None


def pending_actions(ctx: Context) -> list[Pending]:
    actions = Actions(ctx)
    return [each for each in actions.open() if actions.visible_items(each.id)]


def action_row(ctx: Context, action: Pending, *, items: int | None) -> Row:
    left = [each for each in Actions(ctx).visible_items(action.id) if each.outcome is None]
    return {
        "id": action.id,
        "rule": action.rule,
        "name": action.name,
        "status": "interrupted" if action.status == "approved" else action.status,
        "staged_at": ctx.zone.iso(action.staged_at),
        "expires_at": ctx.zone.iso(action.expires_at),
        "count": len(left),
        "command": approve_command(action.id),
        "items": [staged_row(ctx, look_at(ctx, each)) for each in left[:items]],
    }


def staged_row(ctx: Context, looked: Looked) -> Row:
    row: Row = {"id": looked.staged.item}
    if reminder := looked.reminder:
        row |= {
            "title": title_of(reminder),
            "list": ctx.calendars.label(reminder.calendar_id),
            "completed_at": reminder.completed_at and ctx.zone.iso(reminder.completed_at),
        }
    return drop_empty(row | {"outcome": looked.outcome})


def entry_row(ctx: Context, entry: Entry) -> Row | None:
    """None for one that is only about hidden lists."""
    facts, detail, iso = entry.facts, entry.detail, ctx.zone.iso
    staged = Actions(ctx).visible_items(facts.action) if facts.action else []
    if entry.kind == "action" and not staged:
        return None
    row: Row = {
        "at": iso(entry.at),
        "kind": entry.kind,
        "rule": entry.rule,
        "name": entry.name,
        "status": entry.status,
    }
    if entry.kind == "run":
        row |= {"slot": iso(facts.slot)} if facts.slot is not None else {"by_hand": True}
    if facts.slots > 1 and facts.last_slot:
        row |= {"last_slot": iso(facts.last_slot), "slots": facts.slots}
    if facts.tallies is not None:
        shown = [each for each in facts.tallies if may_show(ctx, *each.calendars)]
        row |= {"matches": sum(each.matches for each in shown), "new": sum(each.new for each in shown)}
    if facts.error:
        fresh = detail and detail.hiding == digest_of(ctx.config.hidden_calendars)
        row["error"] = drop_empty({"code": facts.error, "message": fresh and detail and detail.message})
    found = [each for each in (detail.found if detail else ()) if may_show(ctx, *each.calendars)]
    return row | drop_empty(
        {
            "reason": facts.reason,
            "origin": facts.origin,
            "incomplete": facts.incomplete,
            "notification": (row.get("new") or facts.error or facts.incomplete) and facts.notification,
            "pending_action": staged and facts.action,
            "deleted": entry.status == "done"
            and entry.kind == "action"
            and sum(each.outcome == "deleted" for each in staged),
            "operation_id": facts.operation,
            "found": [{"at": each.at, "title": each.title} for each in found],
        }
    )


def log_rows(ctx: Context, rule: str | None, limit: int) -> list[Row]:
    """Newest first. For one rule, the writes are those that its approvals made."""
    entries = list(
        islice(filter(None, (entry_row(ctx, each) for each in Log(ctx.database).latest(rule))), limit)
    )
    approved = {row["operation_id"] for row in entries if "operation_id" in row}
    writes: list[Row] = []
    try:
        if rule is None or approved:
            wanted = (
                row
                for row in _writes(ctx)
                if rule is None or {row["operation_id"], row.get("undoes")} & approved
            )
            writes = list(islice(wanted, limit))
    except RccError as error:
        ctx.warn(error.code, f"Writes are left out. {error.message}")
    return list(
        islice(merge(entries, writes, key=lambda row: datetime.fromisoformat(row["at"]), reverse=True), limit)
    )


def _writes(ctx: Context) -> Iterator[Row]:
    return ({"kind": "write", **row} for row in operation_rows(ctx))
