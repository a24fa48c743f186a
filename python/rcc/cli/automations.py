"""`rcc automations`"""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from rcc.automations import approval, runner
from rcc.automations.book import Book
from rcc.automations.files import read_rule
from rcc.automations.log import Log
from rcc.automations.staging import Actions
from rcc.automations.upkeep import tidy
from rcc.automations.views import entry_row, log_rows, staged_row
from rcc.cli import automation_views as views
from rcc.cli.options import completions
from rcc.cli.output import JsonOption, report
from rcc.errors import RccError
from rcc.store.context import Context, Runtime
from rcc.tools.catalog import find_tool
from rcc.tools.declaration import Reply, dry_run_mark
from rcc.tools.dispatch import ToolResult, run, run_tool

commands = typer.Typer()
automations = typer.Typer(
    help="Rules that run on a schedule, and the deletions that they stage.", no_args_is_help=True
)
commands.add_typer(automations, name="automations")


def _offering(tool: str, field: str) -> Callable[[], list[str]]:
    return lambda: completions(row[field] for row in _call(tool).envelope.get("data", ()))


_RULES: dict[str, Any] = {"metavar": "RULE", "autocompletion": _offering("list_automations", "name")}
RuleArgument = Annotated[str, typer.Argument(help="Its id or name.", show_default=False, **_RULES)]
ActionArgument = Annotated[
    str,
    typer.Argument(
        metavar="ID",
        help="From `rcc automations pending`.",
        show_default=False,
        autocompletion=_offering("list_pending_actions", "id"),
    ),
]
DryRun = Annotated[bool, typer.Option("--dry-run", "-n", help="Show what would happen, and change nothing.")]


def _do(work: Callable[[Context], Reply]) -> ToolResult:
    with Runtime("cli") as runtime:
        return run(runtime, work)


def _call(tool: str, **arguments: Any) -> ToolResult:
    """With every page, if it has them."""
    with Runtime("cli") as runtime:
        outcome = run_tool(runtime, tool, arguments)
        while cursor := outcome.envelope.get("pagination", {}).get("next_cursor"):
            earlier, outcome = (
                outcome.envelope["data"],
                run_tool(runtime, tool, arguments | {"cursor": cursor}),
            )
            outcome.envelope.get("data", [])[:0] = earlier
    return outcome


def _require_toolset(ctx: Context) -> None:
    find_tool("list_automations", ctx.config)


def _given(name: str) -> str:
    """An empty shell variable must not select every rule."""
    return name or " "


@automations.command("run")
def run_rules(
    rule: Annotated[
        str | None, typer.Option("--rule", help="Run this one now, whether or not it is due.", **_RULES)
    ] = None,
    dry_run: DryRun = False,
    as_json: JsonOption = False,
) -> None:
    """Run the rules that are due. launchd does this every 15 minutes."""

    def work(ctx: Context) -> Reply:
        if rule is not None:
            _require_toolset(ctx)
            entries = runner.run_now(ctx, rule, dry_run=dry_run)
        elif "automations" in ctx.config.toolsets:
            entries = runner.run_due(ctx, dry_run=dry_run)
        else:
            ctx.warn("toolset_off", "The automations toolset is off, so no rule runs.")
            entries = []
        shown = Context(ctx.runtime)
        error = None
        if failed := [each for each in entries if each.facts.error]:
            # stderr is launchd's log, so this names no calendar; the entries do.
            ids = ", ".join(each.rule for each in failed)
            error = RccError(
                failed[0].facts.error or "internal", f"Failed: {ids}. `rcc automations log` says why."
            )
        rows = [row for each in entries if (row := entry_row(shown, each))]
        return Reply(rows, dry_run_mark(dry_run), error)

    is_tick = rule is None and not dry_run
    with Runtime("automation") as runtime:
        outcome = run(runtime, work)
        if is_tick and "data" not in outcome.envelope:
            with suppress(RccError):  # the state itself may be what is broken
                runner.announce_blocked(runtime)
    # cron mails what a tick prints, or appends it to a file, so titles are for a terminal alone.
    report(outcome, as_json, partial(views.show_runs, titles=not is_tick or sys.stdout.isatty()))


@automations.command("list")
def list_rules(as_json: JsonOption = False) -> None:
    """List the rules, with when each runs next."""
    report(_call("list_automations"), as_json, views.show_rules)


@automations.command()
def show(rule: RuleArgument, as_json: JsonOption = False) -> None:
    """Show one rule in full."""
    outcome = _call("list_automations", id=_given(rule))
    if not outcome.error:
        del outcome.envelope["pagination"]
        outcome = replace(outcome, envelope=outcome.envelope | {"data": outcome.envelope["data"][0]})
    report(outcome, as_json, views.show_rule)


@automations.command()
def add(
    file: Annotated[
        Path, typer.Argument(help="A JSON or TOML file with one rule; - is standard input.", readable=False)
    ],
    dry_run: DryRun = False,
    as_json: JsonOption = False,
) -> None:
    """Add the rule in a file."""

    def work(ctx: Context) -> Reply:
        create = find_tool("create_automation", ctx.config)
        ctx.require_writable()
        return create.handler(
            ctx, create.arguments.parse(read_rule(file) | ({"dry_run": True} if dry_run else {}))
        )

    report(_do(work), as_json, partial(views.show_edit, "Added"))


@automations.command()
def enable(rule: RuleArgument, as_json: JsonOption = False) -> None:
    """Switch a rule on. It starts with its next slot."""
    report(_call("update_automation", id=rule, enabled=True), as_json, partial(views.show_edit, "Enabled"))


@automations.command()
def disable(rule: RuleArgument, as_json: JsonOption = False) -> None:
    """Switch a rule off, and cancel what it has staged."""
    report(_call("update_automation", id=rule, enabled=False), as_json, partial(views.show_edit, "Disabled"))


@automations.command()
def remove(rule: RuleArgument, as_json: JsonOption = False) -> None:
    """Remove a rule, and cancel what it has staged."""
    report(_call("delete_automation", id=rule), as_json, partial(views.show_edit, "Removed"))


@automations.command()
def pending(as_json: JsonOption = False) -> None:
    """List the deletions that wait for approval."""
    report(_call("list_pending_actions"), as_json, views.show_pending)


@automations.command()
def approve(action: ActionArgument, as_json: JsonOption = False) -> None:
    """Review a staged deletion and, if you agree, carry it out. It needs a terminal."""

    def work(ctx: Context) -> Reply:
        if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
            raise RccError(
                "unsupported",
                "Approval needs a person at a terminal, so nothing was deleted. "
                "The user must type this command in Terminal, with no pipe or redirection.",
            )
        _require_toolset(ctx)
        staged, shown = approval.review(ctx, action)
        if not views.agreed(ctx, staged, shown):
            return Reply({"id": staged.id, "status": "pending"})
        later = Context(ctx.runtime)  # the answer may have taken hours
        _require_toolset(later)
        results, operation = approval.carry_out(later, staged, shown)
        data = {"id": staged.id, "status": "done", "items": [staged_row(later, each) for each in results]}
        return Reply(data, {"operation_id": operation} if operation else {})

    report(_do(work), as_json, views.show_approval)


@automations.command()
def reject(action: ActionArgument, as_json: JsonOption = False) -> None:
    """Drop a staged deletion. Its reminders are not staged again for 7 days."""
    outcome = _do(lambda ctx: Reply({"id": Actions(ctx).reject(action).id, "status": "rejected"}))
    report(outcome, as_json, lambda envelope: print(f"Rejected {envelope['data']['id']}."))


@automations.command()
def log(
    rule: Annotated[str | None, typer.Option("--rule", help="Only this rule's entries.", **_RULES)] = None,
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, metavar="N", help="How many entries.")] = 50,
    as_json: JsonOption = False,
) -> None:
    """Show every run, every change to a rule, and every write made through rcc, newest first."""

    def work(ctx: Context) -> Reply:
        tidy(ctx.database, ctx.now)
        # A rule that has been removed is still in the log, by id.
        id = rule if rule is None or any(Log(ctx.database).latest(rule)) else Book(ctx.database).find(rule).id
        rows = log_rows(ctx, id, limit + 1)
        return Reply(rows[:limit], {"pagination": {"has_more": len(rows) > limit, "next_cursor": None}})

    report(_do(work), as_json, views.show_log)
