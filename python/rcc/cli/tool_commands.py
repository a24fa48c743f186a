"""Commands made from tools: each argument that a tool declares becomes an option."""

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

Show = Callable[..., None]  # of the envelope, the colours, and any switches
Call = Callable[[Runtime, dict[str, Any]], ToolResult]

_FRESH_STARTS = 3


def add_command(
    commands: typer.Typer,
    name: str,
    tool: Tool,
    summary: str,
    examples: Sequence[str],
    show: Show,
    *,
    positional: Sequence[str] = (),
    optional: Sequence[str] = (),
    switches: dict[str, str] | None = None,
    call: Call | None = None,
    panel: str | None = None,
) -> None:
    """`optional` arguments are so here though the tool needs them. `switches` are flags for `show`."""
    fields = {field.alias or key: field for key, field in tool.arguments.model_fields.items()}
    parameters = {each: as_positional(each, fields[each]) for each in positional}
    for argument, field in fields.items():
        if argument not in positional and argument not in ("cursor", "locator", "notes_from"):
            parameters[argument] = as_option(
                argument, field, field.is_required() and argument not in optional
            )
    own: list[tuple[str, Any]] = [("as_json", JsonOption)]
    own += [
        (each, Annotated[bool, typer.Option(f"--{each}", help=text)])
        for each, text in (switches or {}).items()
    ]

    def command(**given: Any) -> None:
        as_json, values = (
            given.pop("as_json"),
            {each: given.pop(parameters[each].name) for each in parameters},
        )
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
    """All the pages as one reply or, with a limit, the first. A change in the store starts it again."""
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
        label = ctx.calendars.label  # which is empty for a hidden one
        return Reply({label(each.id): each.color for each in runtime.registered if each.color})

    colors: Colors = run(runtime, read).envelope.get("data", {})
    return colors
