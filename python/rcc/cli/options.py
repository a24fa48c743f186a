"""Turns a tool's arguments into command-line options, and the values given back into arguments."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from inspect import Parameter
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from rcc.arguments import alternatives
from rcc.cli.output import safe
from rcc.cli.runtime import command_runtime
from rcc.errors import RccError
from rcc.tools.dispatch import run_tool


class Wording(NamedTuple):
    """An argument's help and flags. They replace the tool's description, which is written for a model."""

    help: str | None = None
    metavar: str | None = None
    flags: str = ""  # a long one replaces the argument's own name


_WHEN = "2027-03-18, 2027-03-18T10:00, today or 'tomorrow 9:30'"

_WORDING = {
    "window": Wording("A day such as 2027-03-18, or a named range."),
    "from": Wording(f"The start of the range: {_WHEN}.", "WHEN"),
    "to": Wording("The end of the range. A day is included; a time is not.", "WHEN"),
    "calendars": Wording("Only this calendar. Repeat for more.", "NAME", "--calendar -c"),
    "lists": Wording("Only this reminder list. Repeat for more.", "NAME", "--list -l"),
    "calendar": Wording("The calendar to put it in.", "NAME", "-c"),
    "list": Wording("The list to put it in.", "NAME", "-l"),
    "time_zone": Wording("The zone that times are in, such as Asia/Tokyo.", "ZONE"),
    "include_details": Wording("Add notes, alarms, repeat rules and guests.", None, "--details"),
    "limit": Wording("Stop after this many, at most 200.", "N"),
    "text": Wording("Only those with all these words.", "WORDS", "--search -s"),
    "search_notes": Wording("Look for the words in notes too."),
    "completion": Wording("Which reminders."),
    "due_window": Wording("Only those due then.", None, "--due"),
    "due_from": Wording("Only those due from then.", "WHEN"),
    "due_to": Wording("Only those due until then.", "WHEN"),
    "duration_minutes": Wording("The shortest gap to show.", "N", "--minutes --duration -m"),
    "working_hours": Wording(
        "The hours to look in. Default: working_hours in config.toml.", "09:00-17:00", "--hours"
    ),
    "days": Wording("The days to look on, with commas. Default: working_days in config.toml."),
    "buffer_minutes": Wording("Minutes to keep clear around each event.", "MINUTES", "--buffer"),
    "also_in": Wording("Also within working hours there: 'Asia/Tokyo' or 'Asia/Tokyo 08:00-18:00'.", "ZONE"),
    "id": Wording("Its id or locator, or its exact title.", "ITEM"),
    "on": Wording("The day of an event that is named by its title.", "DAY"),
    "title": Wording("What it is called."),
    "start": Wording(f"{_WHEN}. A day makes it all-day.", "START"),
    "end": Wording("When it ends or, if it is all-day, its last day.", "END"),
    "due": Wording(f"{_WHEN}.", "WHEN"),
    "location": Wording("Where it is."),
    "notes": Wording("Its notes."),
    "url": Wording("A link."),
    "availability": Wording("How its time shows to others."),
    "priority": Wording("How much it matters.", None, "-p"),
    "alarms": Wording("Minutes before, or a time. Repeat for more.", "MINUTES", "--alarm"),
    "recurrence": Wording("A repeat rule such as 'FREQ=WEEKLY;BYDAY=MO,WE'.", "RULE", "--repeat"),
    "recurrence_scope": Wording("Which part of a series.", None, "--scope"),
    "clear": Wording("Fields to empty, with commas."),
    "completed": Wording("Complete it, or open it again.", None, "--done/--reopen"),
    "dry_run": Wording("Show what would be saved, and change nothing.", None, "-n"),
    "if_match": Wording("Refuse if the item no longer has this version.", "VERSION"),
    "idempotency_key": Wording("The same key never writes twice.", "KEY"),
    "flagged": Wording("With the flag, or without. This goes through the Reminders app."),
    "include_flagged": Wording("Show which are flagged. This goes through the Reminders app."),
    "notify_guests": Wording("Go ahead even though its guests may be told."),
    "discard_exceptions": Wording("Go ahead even though moved and cancelled occurrences are lost."),
    "copy_and_delete": Wording("Where the store refuses a move, copy it and delete the original."),
    "place_alarm": Wording("Ring at a place: JSON with title, latitude, longitude and trigger.", "JSON"),
    "allow_duplicate": Wording("Add it even if the same one exists."),
    "operation_id": Wording(
        "From `rcc history`. Default: the latest change made from the command line.", "ID"
    ),
}

# A tool reads "" as not given. In a shell it usually comes from an unset variable, so for these
# arguments it is refused: it must not pick a default or drop a guard.
_SELECTORS = frozenset(
    {"operation_id", "if_match", "idempotency_key", "calendar", "list", "window", "from", "to", "time_zone"}
)

_SHELL_SYNTAX = frozenset("\\$`\"'!;&|<>(){}[]*?")

# The tool that lists the names which complete each argument.
_NAMED_BY = {
    "calendar": "list_calendars",
    "calendars": "list_calendars",
    "list": "list_reminder_lists",
    "lists": "list_reminder_lists",
}

# The command to name where a message names a tool.
_COMMANDS = {"list_operations": "`rcc history`", "list_events": "`rcc events list`"}


def _flags(argument: str) -> list[str]:
    flags = _WORDING.get(argument, Wording()).flags.split()
    return flags if flags and flags[0].startswith("--") else [f"--{argument.replace('_', '-')}", *flags]


def in_flags(message: str, options: Collection[str]) -> str:
    """Reword a tool's message for the shell: `notify_guests: true` becomes `--notify-guests`.

    Quoted text is the user's own, and is left alone.
    """

    def renamed(match: re.Match[str]) -> str:
        return _flags(match[1])[0] if match[1] in options else _COMMANDS.get(match[1], match[0])

    return re.sub(r"""(?<!\w)(?:'[^']*'|"[^"]*"|([a-z]+(?:_[a-z]+)+)(?:: true)?)""", renamed, message)


def as_option(argument: str, field: FieldInfo, required: bool) -> Parameter:
    """Return the parameter from which Typer makes an option for this argument."""
    kind: Any = {list: list[str], bool: bool}.get(_shape(field), str)
    names = _flags(argument)
    if kind is bool and field.default is not False and "/" not in names[0]:
        names[0] += f"/--no-{names[0][2:]}"
    info = typer.Option(*names, **_presentation(argument, field, kind))
    return _parameter(argument, kind, info, required)


def as_positional(argument: str, field: FieldInfo) -> Parameter:
    """Return the parameter from which Typer makes a positional argument."""
    required = field.is_required() or argument == "id"
    presentation = _presentation(argument, field, str)
    presentation["metavar"] = _WORDING.get(argument, Wording()).metavar or argument.upper()
    return _parameter(argument, str, typer.Argument(**presentation), required)


def tool_arguments(given: Mapping[str, Any], fields: Mapping[str, FieldInfo]) -> dict[str, Any]:
    """Turn parsed options into a tool's arguments.

    Values stay text for the tool to validate, so that every interface refuses the same things.
    """
    arguments = {name: value for name, value in given.items() if value is not None}
    for name, value in arguments.items():
        if isinstance(value, list) and _choices(fields[name]):
            arguments[name] = [word.strip() for each in value for word in each.split(",")]
    for name in _SELECTORS & arguments.keys():
        if not arguments[name].strip():
            raise RccError("invalid_argument", f"{name} is empty. Give it a value, or leave it out.")
    window = arguments.get("window", "")
    if ":" in window:
        raise RccError(
            "invalid_argument", "WINDOW is a day or a named range. For times, use --from and --to."
        )
    if re.search(r"^\d|\d-\d", window):
        if "from" in arguments or "to" in arguments:
            raise RccError("invalid_argument", "Give either a day or --from and --to, not both.")
        arguments["from"] = arguments["to"] = arguments.pop("window")
    elif window:
        arguments["window"] = window.lower().replace("-", "_")
    return arguments


def _parameter(argument: str, kind: Any, info: Any, required: bool) -> Parameter:
    annotation: Any = Annotated[kind if required else kind | None, info]
    default = Parameter.empty if required else None
    return Parameter(f"{argument}_", Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _presentation(argument: str, field: FieldInfo, kind: Any) -> dict[str, Any]:
    """Return Typer's keywords for an argument's help and completion."""
    wording, choices = _WORDING.get(argument, Wording()), _choices(field)
    sentences = [wording.help or (field.description and f"{field.description.rstrip('.')}.")]
    if choices:
        sentences.append(f"{'Any' if kind == list[str] else 'One'} of: {', '.join(choices)}.")
    if field.default and isinstance(field.default, str | int) and kind is str and argument != "limit":
        sentences.append(f"Default: {field.default}.")
    return {
        "help": " ".join(filter(None, sentences)),
        "metavar": None if kind is bool else wording.metavar or ("CHOICE" if choices else "TEXT"),
        "show_default": False,
        "autocompletion": _completer(argument, choices),
    }


def completions(names: Iterable[str]) -> list[str]:
    """Keep the names that are safe to offer for shell completion.

    A shell evaluates what it is offered, and a stranger may have named a shared calendar.
    """
    return [name for name in names if name and safe(name) == name and _SHELL_SYNTAX.isdisjoint(name)]


def _completer(argument: str, choices: list[str]) -> Callable[[], list[str]] | None:
    def titles() -> list[str]:
        with command_runtime() as runtime:
            rows = run_tool(runtime, _NAMED_BY[argument], {}).envelope.get("data", ())
        return completions(row.get("title", "") for row in rows)

    return titles if argument in _NAMED_BY else (lambda: choices) if choices else None


def _shape(field: FieldInfo) -> Any:
    kind = alternatives(field.annotation)[0]
    return get_origin(kind) or kind


def _choices(field: FieldInfo) -> list[str]:
    kind = alternatives(field.annotation)[0]
    if get_origin(kind) is list:
        kind = alternatives(get_args(kind)[0])[0]
    return list(get_args(kind)) if get_origin(kind) is Literal else []
