"""Makes commands from tools: each argument that a tool declares becomes an option."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from inspect import Parameter, Signature
from typing import Annotated, Any

import typer

from rcc.cli.options import as_option, as_positional, in_flags, tool_arguments
from rcc.cli.output import JsonOption, report
from rcc.cli.phrases import Colors
from rcc.cli.runtime import command_runtime
from rcc.cli.terminal import in_color
from rcc.errors import Notice, RccError
from rcc.replies.paging import PAGE_BREAKS
from rcc.store.context import Context, Runtime
from rcc.tools.declaration import Reply, Tool
from rcc.tools.dispatch import ToolResult, failure, run, run_tool

PANEL = "Every day"

ShowReply = Callable[..., None]  # takes the envelope, the colours, and any switches as keywords
RunCommand = Callable[[Runtime, dict[str, Any]], ToolResult]

_ALWAYS_POSITIONAL = ("id", "window", "operation_id")
_FRESH_STARTS = 3  # attempts to read every page while the store keeps changing


def add_command(
    commands: typer.Typer,
    name: str,
    tool: Tool,
    summary: str,
    examples: Sequence[str],
    show: ShowReply,
    *,
    positional: Sequence[str] = (),
    optional: Sequence[str] = (),
    switches: dict[str, str] | None = None,
    call: RunCommand | None = None,
    panel: str | None = None,
) -> None:
    """Add a command that runs `tool` and prints its reply with `show`.

    `positional` names the arguments that take no flag, besides `_ALWAYS_POSITIONAL`. `optional` names those
    that the tool requires but the command does not. `switches` maps extra flags, which go to `show`, to
    their help. `call` replaces the single call of the tool.
    """
    fields = {field.alias or key: field for key, field in tool.arguments.model_fields.items()}
    positional = [*(each for each in _ALWAYS_POSITIONAL if each in fields), *positional]
    parameters = {each: as_positional(each, fields[each]) for each in positional}
    for argument, field in fields.items():
        if argument not in positional and argument not in ("cursor", "locator", "notes_from"):
            required = field.is_required() and argument not in optional
            parameters[argument] = as_option(argument, field, required)
    own: list[tuple[str, Any]] = [("as_json", JsonOption)]
    for switch, text in (switches or {}).items():
        own.append((switch, Annotated[bool, typer.Option(f"--{switch}", help=text)]))

    def command(**given: Any) -> None:
        as_json = given.pop("as_json")
        values = {each: given.pop(parameters[each].name) for each in parameters}  # the rest are switches
        with command_runtime() as runtime:
            try:
                arguments = tool_arguments(values, fields)
                outcome = call(runtime, arguments) if call else run_tool(runtime, tool.name, arguments)
            except RccError as error:
                outcome = failure(error)
            colors = {} if as_json or outcome.error or not in_color() else _colors(runtime)
        notices = [] if as_json else [outcome.envelope.get("error"), *outcome.envelope.get("warnings", ())]
        for notice in filter(None, notices):
            notice["message"] = in_flags(notice["message"], parameters.keys() - set(positional))
        report(outcome, as_json, lambda envelope: show(envelope, colors, **given))

    flags = [Parameter(each, Parameter.KEYWORD_ONLY, default=False, annotation=kind) for each, kind in own]
    command.__signature__ = Signature([*parameters.values(), *flags])  # type: ignore[attr-defined]
    epilog = "\n\n".join(["Examples:", *(f"rcc {each}" for each in examples)])
    commands.command(name, help=summary, epilog=epilog, rich_help_panel=panel)(command)


def every_page(runtime: Runtime, tool: str, arguments: dict[str, Any]) -> ToolResult:
    """Return all of a tool's pages as one reply or, given a limit, only the first.

    If the store changes between pages, it starts again.
    """
    if "limit" in arguments:
        return run_tool(runtime, tool, arguments)
    for _ in range(_FRESH_STARTS):
        rows, warnings, cursor = [], [], None
        while not (outcome := run_tool(runtime, tool, arguments | {"limit": 200, "cursor": cursor})).error:
            page = outcome.envelope
            rows += page["data"]
            warnings += [
                each
                for each in page["warnings"]
                if each not in warnings and Notice(**each) not in PAGE_BREAKS
            ]
            if not (cursor := page["pagination"]["next_cursor"]):
                return replace(outcome, envelope=page | {"data": rows, "warnings": warnings})
        if outcome.error != "cursor_stale":
            break
    return outcome


def _colors(runtime: Runtime) -> Colors:
    def read(ctx: Context) -> Reply:
        label = ctx.calendars.label  # a hidden calendar's label is empty
        return Reply({label(each.id): each.color for each in runtime.registered if each.color})

    colors: Colors = run(runtime, read).envelope.get("data", {})
    return colors
