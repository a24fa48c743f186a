"""Declares the tools for automations. No tool, here or elsewhere, approves a staged deletion."""

import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

from pydantic import BeforeValidator, Field

from rcc.arguments import Arguments, Name, Names, is_placeholder
from rcc.automations import editing
from rcc.automations.definition import AutomationAction, MisfirePolicy
from rcc.automations.evaluation import evaluate
from rcc.automations.matches import match_rows
from rcc.automations.notification_text import approve_command
from rcc.automations.retention import purge_expired
from rcc.automations.staging import ActionStore, PendingAction
from rcc.automations.store import AutomationStore, StoredAutomation
from rcc.automations.triggers import TRIGGERS
from rcc.automations.validation import build_automation
from rcc.automations.views import action_row, automation_rows
from rcc.errors import RccError
from rcc.planning.hours import day_names
from rcc.replies.paging import Pager
from rcc.replies.rows import Row
from rcc.replies.sizes import DATA_BYTES, take_fitting
from rcc.settings import DayName, Settings
from rcc.store.context import Context
from rcc.tools.declaration import Reply, dry_run_mark, tool

T = TypeVar("T")

_ITEMS_LISTED = 5


def _drop_zero_seconds(given: object) -> object:
    return re.sub(r"^(\d?\d:\d\d):00$", r"\1", given.strip()) if isinstance(given, str) else given


AutomationName = Annotated[str, Field(max_length=100)]
TriggerName: TypeAlias = Literal[tuple(TRIGGERS)]  # type: ignore[valid-type]


class AutomationFields(Arguments):
    # The fields of `Automation`, with their limits. `validation` checks that they go together.
    name: AutomationName | None = None
    trigger: TriggerName | None = None
    at: Annotated[Name, BeforeValidator(_drop_zero_seconds)] | None = None
    days: Annotated[list[DayName], BeforeValidator(day_names)] | None = None
    every_minutes: int | None = Field(None, ge=15, le=366 * 24 * 60)
    time_zone: Name | None = None
    action: AutomationAction | None = None
    enabled: bool | None = None
    misfire_policy: MisfirePolicy | None = None
    max_matches: int | None = Field(None, ge=1, le=1000)
    days_ahead: int | None = Field(None, ge=0, le=366)
    calendars: Names | None = None
    lists: Names | None = None
    only_with_attendees: bool | None = None
    min_gap_minutes: int | None = Field(None, ge=0, le=24 * 60)
    older_than_days: int | None = Field(None, ge=0, le=36_500)

    def given(self) -> dict[str, Any]:
        """Return the automation's fields that the caller set, without `id`, `dry_run` and the like."""
        return self.model_dump(include=set(AutomationFields.model_fields), exclude_none=True)


class CreateAutomationArgs(AutomationFields):
    name: AutomationName
    trigger: TriggerName
    dry_run: bool = False


class UpdateAutomationArgs(AutomationFields):
    id: Name
    clear: list[Literal["days", "calendars", "lists"]] | None = None
    dry_run: bool = False


class PreviewAutomationArgs(AutomationFields):
    id: Name | None = None


class DeleteAutomationArgs(Arguments):
    id: Name
    dry_run: bool = False


class ListByIdArgs(Arguments):
    id: Name | None = None
    cursor: Name | None = None


@tool("reads")
def list_automations(ctx: Context, args: ListByIdArgs) -> Reply:
    """List scheduled rules, with each one's next and last run. A rule's name works as its id."""
    store = AutomationStore(ctx.database)
    rows = automation_rows(ctx, [store.find(args.id)] if args.id else store.all())
    return _page(ctx, args, {row["id"]: row for row in rows}, lambda row: row)


@tool("adds")
def create_automation(ctx: Context, args: CreateAutomationArgs) -> Reply:
    """Save a rule that runs with no chat open: at HH:MM (daily, or on days), or every_minutes (15+).
    action flag (default) shows a macOS notification. delete, for completed_reminders only (needs lists;
    older_than_days since completion), just stages: the user approves each time, in Terminal.
    days_ahead 0 is today, 1 through tomorrow. A meeting link counts as a location."""
    return _reply_with(ctx, editing.create(ctx, args.given(), dry_run=args.dry_run), args.dry_run)


@tool("changes", like="create_automation")
def update_automation(ctx: Context, args: UpdateAutomationArgs) -> Reply:
    """Change a rule's given fields; enabled: false pauses it."""
    stored = editing.update(ctx, args.id, args.given(), args.clear or (), dry_run=args.dry_run)
    for name in ("days", "calendars", "lists"):
        sent_empty = name in args.model_fields_set and is_placeholder(getattr(args, name))
        if sent_empty and getattr(stored.automation, name):
            ctx.warn("kept", f'{name} was sent empty, so it was kept. To empty it, pass clear: ["{name}"].')
    return _reply_with(ctx, stored, args.dry_run)


@tool("changes")
def delete_automation(ctx: Context, args: DeleteAutomationArgs) -> Reply:
    """Remove a rule, and cancel what it staged."""
    reply = _reply_with(ctx, editing.remove(ctx, args.id, dry_run=args.dry_run), args.dry_run)
    return Reply(reply.data | {"deleted": True}, reply.extra)


@tool("reads", like="create_automation")
def preview_automation(ctx: Context, args: PreviewAutomationArgs) -> Reply:
    """Show what a saved rule (id), or these fields, would match now. Changes nothing."""
    stored = AutomationStore(ctx.database).find(args.id) if args.id else None
    has_schedule = stored or args.at or args.every_minutes
    # An automation needs a name and a schedule, but a preview of its matches does not.
    stand_ins = ({} if stored else {"name": "Preview"}) | ({} if has_schedule else {"at": "09:00"})
    automation = build_automation(ctx, stand_ins | args.given(), stored.automation if stored else None)
    result = evaluate(ctx, automation, stored.id if stored else None, by_hand=False)
    rows = take_fitting(match_rows(ctx, result.matches[: automation.max_matches]), DATA_BYTES - 8000)
    data: Row = {"count": len(result.matches), "matches": rows}
    if automation.action == "delete":
        data["would_stage"] = len(result.to_stage)
    elif result.notification:
        data["notification"] = result.notification
    if has_schedule:
        at = ctx.now
        draft = stored.edited(automation, at) if stored else StoredAutomation.scheduled(automation, at)
        count = 3 if automation.enabled else 0
        data["next_runs"] = [automation.zone.iso(at := draft.schedule.after(at)) for _ in range(count)]
    return Reply(data)


@tool("reads")
def list_pending_actions(ctx: Context, args: ListByIdArgs) -> Reply:
    """List deletions that rules have staged; id shows all of one's items.
    Only the user can approve one, by typing its command in Terminal: never run it for them."""
    purge_expired(ctx.database, ctx.now)
    actions = [ActionStore(ctx).require_open(args.id)] if args.id else ActionStore(ctx).visible()
    if actions and ctx.runtime.origin != "cli":
        _warn_of_environment(ctx, actions[0].id)

    def row_of(action: PendingAction) -> Row:
        row = action_row(ctx, action, max_items=None if args.id else _ITEMS_LISTED)
        items = take_fitting(row["items"], DATA_BYTES - 2000)
        if len(items) < len(row["items"]):
            ctx.warn("truncated", "There are more items than a reply holds. Its command shows them all.")
        return row | {"items": items}

    return _page(ctx, args, {action.id: action for action in actions}, row_of)


def _warn_of_environment(ctx: Context, action_id: str) -> None:
    """Give the approval command in full, if a plain shell would look in other folders than this server."""
    from rcc.setup.registration import command_with, environment

    usual, ours = environment(Settings({})), environment(ctx.runtime.settings)
    if unusual := {name: path for name, path in ours.items() if usual.get(name) != path}:
        command = command_with(unusual, approve_command(action_id).removeprefix("rcc "))
        ctx.warn("environment", f"A shell that lacks this server's variables needs them: {command}")


def _reply_with(ctx: Context, stored: StoredAutomation, dry_run: bool) -> Reply:
    return Reply(automation_rows(ctx, [stored])[0], dry_run_mark(dry_run))


def _page(ctx: Context, args: ListByIdArgs, by_id: Mapping[str, T], row_of: Callable[[T], Row]) -> Reply:
    """Reply with the rows that follow the id in the cursor, as many as fit."""
    pager, ids = Pager(ctx, str, args.id, args.cursor), list(by_id)
    if pager.after and pager.after not in ids:
        raise RccError("cursor_stale", "The list has changed since that cursor. Call again without it.")
    rest = ids[ids.index(pager.after) + 1 :] if pager.after else ids
    page = pager.take((id, row_of(by_id[id])) for id in rest)
    return Reply(page.rows, {"pagination": page.pagination})
