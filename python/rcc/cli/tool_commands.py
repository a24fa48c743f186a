"""Makes commands from tools: each argument that a tool declares becomes an option."""

from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter, Signature
from typing import Annotated, Any

import typer
from pydantic.fields import FieldInfo

from rcc.cli.help import Command
from rcc.cli.options import WORDING, Wording, as_option, as_positional, spellings_of
from rcc.cli.output import JsonOption, report
from rcc.cli.phrases import Colors
from rcc.cli.runtime import command_runtime
from rcc.cli.terminal import in_color
from rcc.cli.values import refuse_scattered, tool_arguments, with_clocks_joined
from rcc.errors import RccError
from rcc.store.context import Context, Runtime
from rcc.tools.declaration import Reply, Tool
from rcc.tools.dispatch import ToolResult, failure, run, run_tool

PANEL = "Every day"

ShowReply = Callable[..., None]  # takes the envelope, the colours and, if the command has `--ids`, `ids`
RunCommand = Callable[[Runtime, dict[str, Any]], ToolResult]

_NEVER_OPTIONS = ("cursor", "locator", "brief")
_IdsOption = Annotated[bool, typer.Option("--ids", help="Show each row's id.")]


class _ToolCommand(Command):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Let a day and its time be two words, as in `--due tomorrow 9:30`, and keep what was typed."""
        takes_a_time = {flag for each in self.params if each.metavar == "WHEN" for flag in each.opts}
        typed: list[str] = []
        for word in args:
            if len(typed) > 1 and typed[-2] in takes_a_time:
                typed[-1:] = with_clocks_joined([typed[-1], word])
            else:
                typed.append(word)
        ctx.meta["typed"] = list(typed)
        return super().parse_args(ctx, typed)


def add_command(
    commands: typer.Typer,
    name: str,
    tool: Tool,
    summary: str,
    examples: Sequence[str],
    show: ShowReply,
    *,
    positional: Sequence[str] = (),
    words: str | None = None,
    optional: Sequence[str] = (),
    without: Sequence[str] = (),
    wording: Mapping[str, Wording] = {},
    switches: Mapping[str, str] = {},
    ids: bool = False,
    call: RunCommand | None = None,
    panel: str | None = None,
    spells_flags: Callable[[dict[str, Any]], bool] = lambda _: True,
) -> None:
    """Add a command that runs `tool` and prints its reply with `show`.

    - `positional` names the arguments that take one word and no flag; `words` the one that takes the rest.
    - `optional` names those that the tool requires but the command does not; `without` those to leave out.
    - `wording` replaces entries of `options.WORDING` for this command.
    - `switches` maps extra flags to their help. `call` finds those that were given among its arguments.
    - `ids` adds `--ids`, which goes to `show`. The envelope that `show` gets has the arguments, as `asked`.
    - `call` replaces the single call of the tool.
    - `spells_flags` says, from the arguments, whether messages should name flags or keep the tool's names.
    """
    fields = {field.alias or key: field for key, field in tool.arguments.model_fields.items()}
    if words and words not in fields:  # the command's own, which `call` takes out again
        fields[words] = FieldInfo(annotation=str, default=None)
    wordings = {each: wording.get(each) or WORDING.get(each, Wording()) for each in fields}
    bare = [*positional, *filter(None, [words])]
    parameters = {}
    for argument in dict.fromkeys([*bare, *fields]):
        field, is_bare = fields[argument], argument in bare
        required = (field.is_required() or (is_bare and argument == "id")) and argument not in optional
        if is_bare:
            parameters[argument] = as_positional(
                argument, field, wordings[argument], required, argument == words
            )
        elif argument not in (*_NEVER_OPTIONS, *without):
            parameters[argument] = as_option(argument, field, wordings[argument], required)
    own: dict[str, Any] = {
        switch: Annotated[bool, typer.Option(f"--{switch}", help=text)] for switch, text in switches.items()
    }
    own |= ({"ids": _IdsOption} if ids else {}) | {"as_json": JsonOption}

    def command(context: typer.Context, as_json: bool, **given: Any) -> None:
        values = {each: given[parameters[each].name] for each in parameters}
        arguments: dict[str, Any] = {}
        with command_runtime() as runtime:
            try:
                if words and values[words]:
                    if not wordings[words].separate:
                        refuse_scattered(values[words], context.meta["typed"])
                        values[words] = " ".join(values[words])
                else:
                    values.pop(words or "", None)
                arguments = tool_arguments(values, fields) | {each: True for each in switches if given[each]}
                outcome = call(runtime, dict(arguments)) if call else run_tool(runtime, tool.name, arguments)
            except RccError as error:
                outcome = failure(error)
            colors = {} if as_json or "data" not in outcome.envelope or not in_color() else _colors(runtime)
        spellings = spellings_of(
            {each: wordings[each] for each in fields if each not in _NEVER_OPTIONS}, bare
        )
        if values.get("window") and not (values.get("from") or values.get("to")):
            spellings = {**spellings, "from": spellings["window"]}  # a day as the window has become `from`
        view = {"ids": given["ids"]} if ids else {}
        report(
            outcome,
            as_json,
            lambda envelope: show(envelope | {"asked": arguments}, colors, **view),
            spellings if spells_flags(arguments) else {},
        )

    context = Parameter("context", Parameter.KEYWORD_ONLY, annotation=typer.Context)
    flags = [Parameter(each, Parameter.KEYWORD_ONLY, default=False, annotation=own[each]) for each in own]
    command.__signature__ = Signature([context, *parameters.values(), *flags])  # type: ignore[attr-defined]
    command.__annotations__ = {}  # Typer would prefer these to the signature's
    epilog = "\n".join(["Examples:", *(f"rcc {each}" for each in examples)])
    commands.command(name, cls=_ToolCommand, help=summary, epilog=epilog, rich_help_panel=panel)(command)


def _colors(runtime: Runtime) -> Colors:
    def read(ctx: Context) -> Reply:
        label = ctx.calendars.label  # a hidden calendar's label is empty
        return Reply({label(each.id): each.color for each in runtime.registered if each.color})

    colors: Colors = run(runtime, read).envelope.get("data", {})
    return colors
