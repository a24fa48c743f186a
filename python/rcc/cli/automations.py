"""Declares the `rcc automations` commands. All but `run`, `approve`, `reject` and `log` call a tool."""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from rcc.automations import approval, runner
from rcc.automations.files import read_fields
from rcc.automations.log import AutomationLog
from rcc.automations.retention import purge_expired
from rcc.automations.staging import ActionStore
from rcc.automations.store import AutomationStore
from rcc.automations.views import entry_row, log_rows, staged_row
from rcc.automations.watching import keep_fresh
from rcc.changes.retention import last_look
from rcc.cli import automation_views as views
from rcc.cli.completion import from_tool
from rcc.cli.options import Wording
from rcc.cli.output import JsonOption, report
from rcc.cli.paging import every_page
from rcc.cli.runtime import terminal_runtime
from rcc.cli.tool_commands import PANEL, add_command
from rcc.errors import RccError
from rcc.store.context import Context, Runtime
from rcc.tools.automations import create_automation, update_automation
from rcc.tools.catalog import find_tool
from rcc.tools.declaration import Reply, dry_run_mark
from rcc.tools.dispatch import ToolResult, run, run_tool

commands = typer.Typer()
automations = typer.Typer(help="Rules that run on a schedule, and what they stage.")
commands.add_typer(automations, name="automations", rich_help_panel=PANEL)

_RULE_NAMES = from_tool("list_automations", "name")
_RULE_PARAMETER: dict[str, Any] = {
    "metavar": "RULE",
    "autocompletion": _RULE_NAMES,
}
RuleArgument = Annotated[str, typer.Argument(help="Its id or name.", show_default=False, **_RULE_PARAMETER)]
ActionArgument = Annotated[
    str,
    typer.Argument(
        metavar="ID",
        help="From `rcc automations pending`.",
        show_default=False,
        autocompletion=from_tool("list_pending_actions", "id"),
    ),
]
DryRunOption = Annotated[
    bool, typer.Option("--dry-run", "-n", help="Show what would happen, and change nothing.")
]


def _run_as_tool(work: Callable[[Context], Reply]) -> ToolResult:
    """Run a function as if it were a tool, so that its reply or error gets the usual envelope."""
    with terminal_runtime() as runtime:
        return run(runtime, work)


def _call_tool(tool: str, **arguments: Any) -> ToolResult:
    """Call a tool, and join its pages if it has several."""
    with terminal_runtime() as runtime:
        return every_page(runtime, tool, arguments)


def _require_toolset(ctx: Context) -> None:
    find_tool("list_automations", ctx.config)


@automations.command("run")
def run_automations(
    rule: Annotated[
        str | None,
        typer.Option("--rule", help="Run this one now, whether or not it is due.", **_RULE_PARAMETER),
    ] = None,
    dry_run: DryRunOption = False,
    as_json: JsonOption = False,
) -> None:
    """Run the rules that are due. launchd does this every 15 minutes."""

    is_tick = rule is None and not dry_run

    def work(ctx: Context) -> Reply:
        looked_at = last_look(ctx.database)
        if rule is not None:
            _require_toolset(ctx)
            entries = [runner.run_now(ctx, rule, dry_run=dry_run)]
        elif "automations" in ctx.config.toolsets:
            entries = runner.run_due(ctx, dry_run=dry_run)
        else:
            if not is_tick or AutomationStore(ctx.database).due(ctx.now):  # it may be just the snapshot
                ctx.warn("toolset_off", "The automations toolset is off, so no rule runs.")
            entries = []
        if is_tick:
            keep_fresh(Context(ctx.runtime), unless_after=looked_at)
        later = Context(ctx.runtime)  # the runs may have used up the deadline of `ctx`
        error = None
        if failed := [each for each in entries if each.facts.error]:
            # This goes to stderr, which is launchd's log, so it leaves out messages that may name a calendar.
            message = (
                f"Failed: {', '.join(each.automation_id for each in failed)}. `rcc automations log` says why."
            )
            error = RccError(failed[0].facts.error or "internal", message)
        rows = [row for each in entries if (row := entry_row(later, each))]
        return Reply(rows, dry_run_mark(dry_run), error)

    with Runtime("automation") as runtime:
        outcome = run(runtime, work)
        if is_tick and "data" not in outcome.envelope:
            with suppress(RccError):  # the state itself may be what is broken
                runner.announce_blocked(runtime)
    # cron mails or files whatever a tick prints, so a tick shows titles only on a terminal.
    report(outcome, as_json, partial(views.show_runs, titles=not is_tick or sys.stdout.isatty()))


@automations.command("list")
def list_automations(as_json: JsonOption = False) -> None:
    """List the rules, with when each runs next."""
    report(_call_tool("list_automations"), as_json, views.show_automations)


@automations.command()
def show(rule: RuleArgument, as_json: JsonOption = False) -> None:
    """Show one rule in full."""
    # An empty id, as from an unset shell variable, would select every automation.
    outcome = _call_tool("list_automations", id=rule or " ")
    if not outcome.error:
        del outcome.envelope["pagination"]
        outcome = replace(outcome, envelope=outcome.envelope | {"data": outcome.envelope["data"][0]})
    report(outcome, as_json, views.show_automation)


def _add(runtime: Runtime, arguments: dict[str, Any]) -> ToolResult:
    """Add the rule that the options describe or, without `--trigger`, the one in the file that is named."""
    if "trigger" in arguments:
        return run_tool(runtime, create_automation.name, arguments)
    path = Path(arguments.pop("name"))

    def work(ctx: Context) -> Reply:
        create = find_tool(create_automation.name, ctx.config)
        ctx.require_writes_enabled()
        try:
            fields = read_fields(path)
        except RccError as error:
            if not path.suffix and error.message.startswith("Cannot read"):
                error.message += " To add a rule of that name with no file, give --trigger."
            raise
        return create.handler(ctx, create.arguments.parse(fields | arguments))

    return run(runtime, work)


_FIELDS = {
    "trigger": Wording("What it looks for."),
    "at": Wording("The time of day to run at.", "08:00"),
    "days": Wording("The days to run on, with commas, or weekdays. Default: every day."),
    "every_minutes": Wording("Run this often, in place of --at.", "N"),
    "action": Wording("Notify you (flag), or stage a deletion for you to approve."),
    "enabled": Wording("Whether it runs.", None, "--enabled/--disabled"),
    "misfire_policy": Wording("What to do about a run that was missed."),
    "max_matches": Wording("The most items that one run takes.", "N"),
    "days_ahead": Wording("How many days after today to look at.", "N"),
    "only_with_attendees": Wording("Only events that have guests."),
    "min_gap_minutes": Wording("The least time that should lie between events.", "N"),
    "older_than_days": Wording("Only reminders completed at least this many days ago.", "N"),
}

add_command(
    automations,
    "add",
    create_automation,
    "Add a rule, from options or from a file.",
    [
        "automations add Late --trigger overdue_reminders --at 08:00 --days weekdays",
        "automations add rooms.toml",
    ],
    lambda envelope, colors: views.show_edit("Added", envelope),
    words="name",
    optional=["trigger"],
    wording=_FIELDS
    | {
        "name": Wording(
            "With --trigger, its name. Otherwise a JSON or TOML file with one rule; - is standard input.",
            "NAME|FILE",
        )
    },
    call=_add,
    spells_flags=lambda arguments: "trigger" in arguments,  # a file has the tool's own names
)
add_command(
    automations,
    "edit",
    update_automation,
    "Change a rule.",
    ["automations edit Late --at 07:30 --clear days"],
    lambda envelope, colors: views.show_edit("Changed", envelope),
    words="id",
    wording=_FIELDS
    | {"id": Wording("Its id or name.", "RULE", complete=_RULE_NAMES), "name": Wording("A new name.")},
)


@automations.command()
def enable(rule: RuleArgument, as_json: JsonOption = False) -> None:
    """Switch a rule on. It next runs when it is due, and does not catch up."""
    report(
        _call_tool("update_automation", id=rule, enabled=True), as_json, partial(views.show_edit, "Enabled")
    )


@automations.command()
def disable(rule: RuleArgument, as_json: JsonOption = False) -> None:
    """Switch a rule off, and cancel what it has staged."""
    report(
        _call_tool("update_automation", id=rule, enabled=False), as_json, partial(views.show_edit, "Disabled")
    )


@automations.command()
def remove(rule: RuleArgument, as_json: JsonOption = False) -> None:
    """Remove a rule, and cancel what it has staged."""
    report(_call_tool("delete_automation", id=rule), as_json, partial(views.show_edit, "Removed"))


@automations.command()
def pending(as_json: JsonOption = False) -> None:
    """List the deletions that wait for approval."""
    report(_call_tool("list_pending_actions"), as_json, views.show_pending)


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
        pending, shown = approval.review(ctx, action)
        if not views.confirm_deletion(ctx, pending, shown):
            return Reply({"id": pending.id, "status": "pending"})
        later = Context(ctx.runtime)  # the answer may have taken hours
        _require_toolset(later)
        results, operation = approval.carry_out(later, pending, shown)
        data = {"id": pending.id, "status": "done", "items": [staged_row(later, each) for each in results]}
        return Reply(data, {"operation_id": operation} if operation else {})

    report(_run_as_tool(work), as_json, views.show_approval)


@automations.command()
def reject(action: ActionArgument, as_json: JsonOption = False) -> None:
    """Drop a staged deletion. Its reminders are not staged again for 7 days."""
    outcome = _run_as_tool(
        lambda ctx: Reply({"id": ActionStore(ctx).reject(action).id, "status": "rejected"})
    )
    report(outcome, as_json, lambda envelope: print(f"Rejected {envelope['data']['id']}."))


@automations.command()
def log(
    rule: Annotated[
        str | None, typer.Option("--rule", help="Only this rule's entries.", **_RULE_PARAMETER)
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, metavar="N", help="How many entries.")] = 50,
    as_json: JsonOption = False,
) -> None:
    """Show every run, every change to a rule, and every write made through rcc, newest first."""

    def work(ctx: Context) -> Reply:
        purge_expired(ctx.database, ctx.now)
        id = rule  # a removed automation is still in the log, under its id
        if rule is not None and not any(AutomationLog(ctx.database).newest_first(rule)):
            id = AutomationStore(ctx.database).find(rule).id
        rows = log_rows(ctx, id, limit + 1)
        return Reply(rows[:limit], {"pagination": {"has_more": len(rows) > limit, "next_cursor": None}})

    report(_run_as_tool(work), as_json, views.show_log)
