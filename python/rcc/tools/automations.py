"""Scheduled rules. No tool here, or anywhere, approves what a rule has staged."""

import re
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, Field

from rcc.arguments import Arguments, Name, Names, is_placeholder
from rcc.automations import editing
from rcc.automations.book import Book, Saved
from rcc.automations.firing import work_out
from rcc.automations.matches import match_rows
from rcc.automations.rules import Action, Misfire, Trigger
from rcc.automations.staging import Actions
from rcc.automations.upkeep import tidy
from rcc.automations.views import action_row, pending_actions, rule_rows
from rcc.automations.wording import approve_command
from rcc.errors import RccError
from rcc.planning.hours import day_names
from rcc.replies.rows import Row
from rcc.replies.sizes import DATA_BYTES, size_of, take_fitting
from rcc.settings import DayName, Settings
from rcc.store.context import Context
from rcc.tools.declaration import Reply, dry_run_mark, tool

T = TypeVar("T")

_ITEMS_LISTED = 5


def _whole_minutes(given: Any) -> Any:
    return re.sub(r"^(\d?\d:\d\d):00$", r"\1", given.strip()) if isinstance(given, str) else given


RuleName = Annotated[str, Field(max_length=100)]


class RuleFields(Arguments):
    name: RuleName | None = None
    trigger: Trigger | None = None
    at: Annotated[Name, BeforeValidator(_whole_minutes)] | None = None
    days: Annotated[list[DayName], BeforeValidator(day_names)] | None = None
    every_minutes: int | None = Field(None, ge=15, le=366 * 24 * 60)
    time_zone: Name | None = None
    action: Action | None = None
    enabled: bool | None = None
    misfire_policy: Misfire | None = None
    max_matches: int | None = Field(None, ge=1, le=1000)
    days_ahead: int | None = Field(None, ge=0, le=366)
    calendars: Names | None = None
    lists: Names | None = None
    only_with_attendees: bool | None = None
    min_gap_minutes: int | None = Field(None, ge=0, le=24 * 60)
    older_than_days: int | None = Field(None, ge=0, le=36_500)

    def given(self) -> dict[str, Any]:
        return self.model_dump(include=set(RuleFields.model_fields), exclude_none=True)


class CreateAutomation(RuleFields):
    name: RuleName
    trigger: Trigger
    dry_run: bool = False


class UpdateAutomation(RuleFields):
    id: Name
    clear: list[Literal["days", "calendars", "lists"]] | None = None
    dry_run: bool = False


class PreviewAutomation(RuleFields):
    id: Name | None = None


class DeleteAutomation(Arguments):
    id: Name
    dry_run: bool = False


class Listing(Arguments):
    id: Name | None = None
    cursor: Name | None = None


@tool("reads")
def list_automations(ctx: Context, args: Listing) -> Reply:
    """List scheduled rules, with each one's next and last run. A rule's name works as its id."""
    book = Book(ctx.database)
    rows = rule_rows(ctx, [book.find(args.id)] if args.id else book.all())
    return _page(rows, args.cursor, lambda row: row["id"], lambda row: row)


@tool("adds")
def create_automation(ctx: Context, args: CreateAutomation) -> Reply:
    """Save a rule that runs with no chat open: at HH:MM (daily, or on days), or every_minutes (15+).
    action flag (default) shows a macOS notification. delete, for completed_reminders only (needs lists;
    older_than_days since completion), just stages: the user approves each time, in Terminal.
    days_ahead 0 is today, 1 through tomorrow. A meeting link counts as a location."""
    return _one(ctx, editing.create(ctx, args.given(), dry_run=args.dry_run), args.dry_run)


@tool("changes")
def update_automation(ctx: Context, args: UpdateAutomation) -> Reply:
    """Change a rule's given fields; enabled: false pauses it."""
    saved = editing.update(ctx, args.id, args.given(), args.clear or (), dry_run=args.dry_run)
    for name in ("days", "calendars", "lists"):
        if (
            name in args.model_fields_set
            and is_placeholder(getattr(args, name))
            and getattr(saved.rule, name)
        ):
            ctx.warn("kept", f'{name} was sent empty, so it was kept. To empty it, pass clear: ["{name}"].')
    return _one(ctx, saved, args.dry_run)


@tool("changes")
def delete_automation(ctx: Context, args: DeleteAutomation) -> Reply:
    """Remove a rule, and cancel what it staged."""
    reply = _one(ctx, editing.remove(ctx, args.id, dry_run=args.dry_run), args.dry_run)
    return Reply(reply.data | {"deleted": True}, reply.extra)


@tool("reads")
def preview_automation(ctx: Context, args: PreviewAutomation) -> Reply:
    """Show what a saved rule (id), or these fields, would match now. Changes nothing."""
    given, saved = args.given(), Book(ctx.database).find(args.id) if args.id else None
    if saved is None:
        given = (
            {"name": "Preview"} | ({} if {"at", "every_minutes"} & given.keys() else {"at": "09:00"}) | given
        )
    rule = editing.drafted(ctx, given, saved.rule if saved else None)
    firing = work_out(ctx, rule, saved.id if saved else None, by_hand=False)
    rows = take_fitting(match_rows(ctx, firing.matches[: rule.max_matches]), DATA_BYTES - 8000)
    data: Row = {"count": len(firing.matches), "matches": rows}
    if rule.action == "delete":
        data["would_stage"] = len(firing.to_stage)
    elif firing.text:
        data["notification"] = firing.text
    if saved or args.at or args.every_minutes:
        same_times = saved and saved.rule.timetable() == rule.timetable()
        slot, schedule = ctx.now, (saved if saved and same_times else Saved.starting(rule, ctx.now)).schedule
        data["next_runs"] = [
            rule.zone.iso(slot := schedule.after(slot)) for _ in range(3 if rule.enabled else 0)
        ]
    return Reply(data)


@tool("reads")
def list_pending_actions(ctx: Context, args: Listing) -> Reply:
    """List deletions that rules have staged; id shows all of one's items.
    Only the user can approve one, by typing its command in Terminal: never run it for them."""
    tidy(ctx.database, ctx.now)
    actions = [Actions(ctx).require_open(args.id)] if args.id else pending_actions(ctx)
    if actions and ctx.runtime.origin != "cli":
        _warn_of_environment(ctx, actions[0].id)

    def row(action: Any) -> Row:
        whole = action_row(ctx, action, items=None if args.id else _ITEMS_LISTED)
        items = take_fitting(whole["items"], DATA_BYTES - 2000)
        if len(items) < len(whole["items"]):
            ctx.warn("truncated", "There are more items than a reply holds. Its command shows them all.")
        return whole | {"items": items}

    return _page(actions, args.cursor, lambda action: action.id, row)


def _warn_of_environment(ctx: Context, action: str) -> None:
    from rcc.setup.registration import command_with, environment

    usual = environment(Settings({}))
    if places := {
        name: path for name, path in environment(ctx.runtime.settings).items() if usual.get(name) != path
    }:
        command = command_with(places, approve_command(action).removeprefix("rcc "))
        ctx.warn("environment", f"A shell that lacks this server's variables needs them: {command}")


def _one(ctx: Context, saved: Saved, dry_run: bool) -> Reply:
    return Reply(rule_rows(ctx, [saved])[0], dry_run_mark(dry_run))


def _page(
    things: Sequence[T], cursor: str | None, id_of: Callable[[T], str], row_of: Callable[[T], Row]
) -> Reply:
    """As many as fit. The cursor is the id of the first that did not."""
    ids = [id_of(each) for each in things]
    if cursor and cursor not in ids:
        raise RccError("cursor_stale", "The list has changed since that cursor. Call again without it.")
    rows: list[Row] = []
    room, following = DATA_BYTES, None
    for thing in things[ids.index(cursor) if cursor else 0 :]:
        row = row_of(thing)
        if (room := room - size_of(row) - 1) < 0 and rows:
            following = id_of(thing)
            break
        rows.append(row)
    return Reply(rows, {"pagination": {"has_more": following is not None, "next_cursor": following}})
