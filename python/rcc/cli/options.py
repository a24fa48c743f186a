"""Turns a tool's arguments into command-line options, and words their help for a person."""

from collections.abc import Collection, Mapping
from inspect import Parameter
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from rcc.arguments import alternatives
from rcc.cli.completion import Completer, from_tool, undoable_operations
from rcc.cli.messages import Spellings
from rcc.cli.output import FOR_SCRIPTS


class Wording(NamedTuple):
    """An argument's help and flags. They replace the tool's description, which is written for a model."""

    help: str | None = None
    metavar: str | None = None
    flags: str = ""  # a long one replaces the argument's own name; `--on/--off` is a pair
    complete: Completer | None = None
    separate: bool = False  # its words reach the command as a list, and are not joined into one value


REPEATS = {
    "daily": "FREQ=DAILY",
    "weekdays": "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR",
    "weekly": "FREQ=WEEKLY",
    "monthly": "FREQ=MONTHLY",
    "yearly": "FREQ=YEARLY",
}
CALENDAR_NAMES = from_tool("list_calendars", "title")
LIST_NAMES = from_tool("list_reminder_lists", "title")

_WHEN = "2027-03-18, tomorrow, 'fri 10:00', 3pm or 'in 20 minutes'"
_RARELY_TYPED = ("if_match", "idempotency_key", "notes_from")

WORDING = {
    "window": Wording("A day such as fri or 2027-03-18, or a named range.", "WINDOW"),
    "from": Wording(f"The start of the range: {_WHEN}.", "WHEN"),
    "to": Wording("The end of the range. A day is included; a time is not.", "WHEN"),
    "calendars": Wording("Only this calendar. Repeat for more.", "NAME", "--calendar -c", CALENDAR_NAMES),
    "lists": Wording("Only this reminder list. Repeat for more.", "NAME", "--list -l", LIST_NAMES),
    "calendar": Wording("The calendar to put it in.", "NAME", "-c", CALENDAR_NAMES),
    "list": Wording("The list to put it in.", "NAME", "-l", LIST_NAMES),
    "time_zone": Wording("The zone that times are in, such as Asia/Tokyo.", "ZONE"),
    "include_details": Wording("Add notes, alarms, repeat rules and guests.", None, "--details"),
    "limit": Wording("Stop after this many, at most 200.", "N"),
    "text": Wording("Only those with all these words.", "WORDS", "--search -s"),
    "search_notes": Wording("Look for the words in notes too."),
    "completion": Wording("Which reminders."),
    "due_window": Wording("Only those due then.", None, "--due"),
    "due_from": Wording("Only those due from then.", "WHEN"),
    "due_to": Wording("Only those due until then.", "WHEN"),
    "completed_from": Wording("Only those completed since then, or in a range such as last_week.", "WHEN"),
    "completed_to": Wording("Only those completed until then.", "WHEN"),
    "order": Wording("Which come first. With latest, the range is by default the last ten years."),
    "one_per_series": Wording("Show each series once."),
    "only_recurring": Wording("Only series, each once. By default, those of the next year."),
    "my_status": Wording("Only meetings with this answer from you. By default, those of the next year."),
    "role": Wording("Only events with no guests (own), that you host, or that you are a guest at."),
    "since": Wording("Only those made since then, or in a range such as last_week.", "WHEN"),
    "until": Wording("Only those made until then.", "WHEN"),
    "kind": Wording("Which to look among. Default: events, unless a list is named."),
    "across_calendars": Wording("Count copies in different calendars or lists too."),
    "duration_minutes": Wording("The shortest gap to show.", "N", "--minutes --duration -m"),
    "working_hours": Wording(
        "The hours to look in. Default: working_hours in config.toml.", "09:00-17:00", "--hours"
    ),
    "days": Wording("The days to look on, with commas. Default: working_days in config.toml."),
    "buffer_minutes": Wording("Minutes to keep clear around each event.", "MINUTES", "--buffer"),
    "also_in": Wording("Also within working hours there: 'Asia/Tokyo' or 'Asia/Tokyo 08:00-18:00'.", "ZONE"),
    "on": Wording("The day of an event that is named by its title.", "DAY"),
    "title": Wording("What it is called."),
    "start": Wording(f"{_WHEN}. A day keeps its time.", "WHEN"),
    "end": Wording("When it ends or, if it is all-day, its last day.", "WHEN"),
    "end_time_zone": Wording("The zone that the end is in, as for a flight.", "ZONE"),
    "shift": Wording("Move it by so much: +1d, -30m, +2h or +1w.", "AMOUNT"),
    "keep_time": Wording(
        "Whether a move to a day keeps the time of day. By default it does.",
        None,
        "--keep-time/--no-keep-time /--all-day",
    ),
    "if_free": Wording("Only if nothing else is at that time."),
    "except_dates": Wording(
        "Days to leave out of the series, with commas. 2027-04-05/2027-04-09 is a span.", "DAYS", "--except"
    ),
    "add_alarms": Wording("One more alarm, so many minutes before.", "MINUTES", "--add-alarm"),
    "append_notes": Wording("A line to add to its notes."),
    "notes_from": Wording("Start long notes at this character.", "N"),
    "attendee": Wording("Only those with this guest: part of a name or address.", "WHO"),
    "color": Wording("A name such as green, or #RRGGBB.", "COLOR"),
    "source": Wording("The account to put it in.", "ACCOUNT"),
    "delete_items": Wording("Go ahead even though it is not empty."),
    "due": Wording(f"{_WHEN}.", "WHEN"),
    "location": Wording("Where it is."),
    "notes": Wording("Its notes, in place of any that it has."),
    "url": Wording("A link.", "URL"),
    "availability": Wording("How its time shows to others."),
    "priority": Wording("How much it matters.", None, "-p"),
    "alarms": Wording("Minutes before, or a time. Repeat for more.", "MINUTES", "--alarm"),
    "recurrence": Wording(
        f"{', '.join(REPEATS)}, or a rule such as 'FREQ=WEEKLY;BYDAY=MO,WE'.",
        "RULE",
        "--repeat",
        lambda: list(REPEATS),
    ),
    "recurrence_scope": Wording("Which part of a series.", None, "--scope"),
    "clear": Wording("Fields to empty, with commas."),
    "completed": Wording("Complete it, or open it again.", None, "--done/--reopen"),
    "dry_run": Wording("Show what would be saved, and change nothing.", None, "-n"),
    "if_match": Wording("Refuse if the item no longer has this version.", "VERSION"),
    "idempotency_key": Wording("The same key never writes twice.", "KEY"),
    "flagged": Wording("With the flag, or without."),
    "include_flagged": Wording("Ask the Reminders app for flags that cannot be read otherwise."),
    "notify_guests": Wording("Go ahead even though its guests may be told."),
    "discard_exceptions": Wording("Go ahead even though moved and cancelled occurrences are lost."),
    "copy_and_delete": Wording("Where the store refuses a move, copy it and delete the original."),
    "place_alarm": Wording("Ring at a place: JSON with title, latitude, longitude and trigger.", "JSON"),
    "allow_duplicate": Wording("Add it even if the same one exists."),
    "operation_id": Wording(
        "From `rcc history`. Default: the latest change made from the command line.",
        "ID",
        complete=undoable_operations,
    ),
}


def spellings_of(wordings: Mapping[str, Wording], positional: Collection[str]) -> Spellings:
    """Return how a command spells each of these arguments, for its messages."""
    spellings = {}
    for argument, wording in wordings.items():
        on, _, off = _flags(argument, wording)[0].partition("/")
        spellings[argument] = (
            (wording.metavar or argument.upper()).split()[0] if argument in positional else on
        )
        spellings[f"{argument}: false"] = off or f"--no-{on[2:]}"
    spellings.pop("id", None)  # in a message it is the plain word
    return spellings


def as_option(argument: str, field: FieldInfo, wording: Wording, required: bool) -> Parameter:
    """Return the parameter from which Typer makes an option for this argument."""
    kind: Any = {list: list[str], bool: bool}.get(_shape(field), str)
    names = _flags(argument, wording)
    if kind is bool and field.default is not False and "/" not in names[0]:
        names[0] += f"/--no-{names[0][2:]}"
    panel = FOR_SCRIPTS if argument in _RARELY_TYPED else None
    info = typer.Option(*names, rich_help_panel=panel, **_presentation(argument, field, wording, kind))
    return _parameter(argument, kind, info, required)


def as_positional(argument: str, field: FieldInfo, wording: Wording, required: bool, many: bool) -> Parameter:
    """Return the parameter from which Typer makes a positional argument, of one word or of `many`."""
    presentation = _presentation(argument, field, wording, str)
    presentation["metavar"] = wording.metavar or argument.upper()
    return _parameter(argument, list[str] if many else str, typer.Argument(**presentation), required)


def _flags(argument: str, wording: Wording) -> list[str]:
    # Typer takes " /--off" for one more name of the flag that turns an option off.
    flags = [f" {each}" if each.startswith("/") else each for each in wording.flags.split()]
    return flags if flags and flags[0].startswith("--") else [f"--{argument.replace('_', '-')}", *flags]


def _parameter(argument: str, kind: Any, info: Any, required: bool) -> Parameter:
    annotation: Any = Annotated[kind if required else kind | None, info]
    default = Parameter.empty if required else None
    return Parameter(f"{argument}_", Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _presentation(argument: str, field: FieldInfo, wording: Wording, kind: Any) -> dict[str, Any]:
    """Return Typer's keywords for an argument's help and completion."""
    choices = choices_of(field)
    sentences = [wording.help or (field.description and f"{field.description.rstrip('.')}.")]
    if choices:
        sentences.append(f"{'Any' if kind == list[str] else 'One'} of: {', '.join(choices)}.")
    if field.default and isinstance(field.default, str | int) and kind is str and argument != "limit":
        sentences.append(f"Default: {field.default}.")
    return {
        "help": " ".join(filter(None, sentences)),
        "metavar": None if kind is bool else wording.metavar or ("CHOICE" if choices else "TEXT"),
        "show_default": False,
        "autocompletion": wording.complete or ((lambda: choices) if choices else None),
    }


def _shape(field: FieldInfo) -> Any:
    kind = alternatives(field.annotation)[0]
    return get_origin(kind) or kind


def choices_of(field: FieldInfo) -> list[str]:
    kind = alternatives(field.annotation)[0]
    if get_origin(kind) is list:
        kind = alternatives(get_args(kind)[0])[0]
    return list(get_args(kind)) if get_origin(kind) is Literal else []
