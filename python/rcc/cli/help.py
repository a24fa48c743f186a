"""Gives every command plain help and usage lines, and lets a group stand for its `list` command."""

import inspect
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from rcc.cli.terminal import in_color
from rcc.times.parse import is_one_moment

HELP_FLAGS = ["-h", "--help"]

# Words that people try for a command, and the command that each stands for where a group has no such one.
_OTHER_NAMES = {
    "rename": "edit",
    "move": "edit",
    "done": "complete",
    "remove": "delete",
    "delete": "remove",
}


class Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(_usage(each) for each in self.params if each.param_type_name == "argument"), "[OPTIONS]"]

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _write_help(self, ctx, formatter, {})


class Group(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        names_no_command = args[0].startswith("-") and args[0] not in HELP_FLAGS if args else True
        if "list" in self.commands and names_no_command and (args or not ctx.resilient_parsing):
            args = ["list", *args]
        elif args and args[0] not in self.commands and _OTHER_NAMES.get(args[0]) in self.commands:
            ctx.fail(f"No such command {args[0]!r}. Did you mean {_OTHER_NAMES[args[0]]!r}?")
        elif args and ctx.parent is None and args[0] not in self.commands and (meant := self._meant(args[0])):
            ctx.fail(f"No such command {args[0]!r}. Did you mean {meant}?")
        return super().parse_args(ctx, args)

    def _meant(self, word: str) -> str:
        """Return the commands that a word such as `tomorrow` or `add` is the second word of."""
        if is_one_moment(word):
            return repr(f"agenda {word}")
        return " or ".join(
            repr(f"{group} {name}")
            for group in ("events", "reminders")
            for name in dict.fromkeys((word, _OTHER_NAMES.get(word)))
            if name in getattr(self.commands.get(group), "commands", ())
        )

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[COMMAND]"]

    def format_help(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for name, command in self.commands.items():
            first_sentence = command.get_short_help_str(200)
            sections.setdefault(_section(command, "Commands"), []).append((name, first_sentence))
        _write_help(self, ctx, formatter, sections)


def use_plain_help(app: typer.Typer) -> None:
    """Make the commands and groups under `app` use this module's classes, unless they have their own."""
    for command in app.registered_commands:
        if not (command.cls and issubclass(command.cls, Command)):
            command.cls = Command
    for group in app.registered_groups:
        group.cls = Group
        if group.typer_instance:
            use_plain_help(group.typer_instance)


def _write_help(command: Any, ctx: Any, formatter: Any, sections: dict[str, list[tuple[str, str]]]) -> None:
    command.format_usage(ctx, formatter)
    formatter.write_paragraph()
    formatter.write_text(inspect.cleandoc(command.help or ""))
    for each in sorted(command.params, key=lambda each: bool(_section(each, ""))):
        if not each.hidden:
            is_option = each.param_type_name == "option"
            rows = sections.setdefault(_section(each, "Options" if is_option else "Arguments"), [])
            rows.append((_flags(each) if is_option else _metavar(each), each.help or ""))
    for heading, rows in sections.items():
        with formatter.section(_bold(heading)):
            formatter.write_dl(rows, col_max=24)
    if command.epilog:  # examples, which are not wrapped, so that they can be pasted
        heading, *lines = filter(None, command.epilog.splitlines())
        formatter.write(f"\n{_bold(heading)}\n" + "".join(f"  {line}\n" for line in lines))


def _section(command_or_option: Any, default: str) -> str:
    panel = command_or_option.rich_help_panel
    return panel if isinstance(panel, str) else default


def _bold(text: str) -> str:
    return typer.style(text, bold=True) if in_color() else text


def _metavar(parameter: Any) -> str:
    return str(parameter.metavar or parameter.name.upper())


def _usage(argument: Any) -> str:
    return _metavar(argument) if argument.required else f"[{_metavar(argument)}]"


def _flags(option: Any) -> str:
    names = ", ".join([*sorted(option.opts, key=lambda flag: flag.startswith("--")), *option.secondary_opts])
    return names if option.is_flag else f"{names} {_metavar(option)}"
