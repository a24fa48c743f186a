"""Rewords the tools' errors and warnings, which are written for a model, for a person at a terminal.

An argument becomes its flag, a tool becomes its command, and a few turns of phrase are replaced.
tests/cli/test_messages.py puts every message in the source through this, and says which still need a rule.
"""

import re
from collections.abc import Mapping
from typing import Any

# How a command spells each of its tool's arguments. The key `name: false` is the flag that turns one off.
Spellings = Mapping[str, str]

_COMMANDS = {
    "get_event": "events show",
    "get_reminder": "reminders show",
    "list_automations": "automations list",
    "list_calendars": "calendars",
    "list_events": "events list",
    "list_operations": "history",
    "list_pending_actions": "automations pending",
    "list_reminder_lists": "lists",
    "list_reminders": "reminders list",
    "search_events": "search",
    "update_reminder": "reminders edit",
}

_PHRASES = {
    # A model is told to ask the user. Here the user is the reader.
    r"If the user (?:agrees|wants)[^,]*, repeat with": "To go ahead, add",
    r"\bThe user (can|must)": r"You \1",
    r"\bthe user (can|must)": r"you \1",
    r"with the user at": "at",
    # Pydantic's words
    r"(?:\.\d+[^\s:]*)?: (?:Input|String|List) should": " must",
    r"a valid integer[^.]*?(?=, not |\.)": "a whole number",
    r"a (?:valid|finite) number[^.]*?(?=, not |\.)": "a number",
    r"a valid dictionary or instance of \w+": "a JSON object",
    r"greater than or equal to": "at least",
    r"less than or equal to": "at most",
    r" after validation": "",
    # Calls, and the fields of their replies
    r"Pass (?:one candidate's|the id of one candidate)(?: id)?": "Use one of these ids",
    r"If a candidate is meant, pass its id\.": "Did you mean:",
    r"Every item failed; data says why\. The first: ": "Nothing was changed. ",
    r"Give an occurrence's locator \(list_events has it\) and": "Name one occurrence, with on, and give",
    r" Its id is enough for all[^.]*\.": "",
    r"now: it may have been deleted, or its series retimed\..*": "now. For a title, give its day with on.",
    r"\b(now|at) (\d{4}-\d\d-\d\d)T(\d\d:\d\d):\d\d[+-]\d\d:\d\d": r"\1 \2 \3",
    r"null, \S+ and \[\] change nothing: clear": "An empty value changes nothing. clear",
    r"Give a recurrence": "Give recurrence",
    r"pass operation_id (\w+)": r"run `rcc undo \1`",
    r"(?<=, )pass\b": "give",
    r"(?:^|(?<=\. ))Pass\b(?! (?:an op|one cand|the id of))": "Give",
    r"Use the locator in current": "Its new id is below",
    r"\bid or locator\b": "id",
    r"\b(the|its) locator\b": r"\1 id",
    r"Pass an operation_id from": "Give an id from",
    r"To go on, undo (\w+) again": r"To go on, run `rcc undo \1` again",
    r"undo this operation_id": "run `rcc undo`",
    r"To do it again, undo (\w+)": r"To do it again, run `rcc undo \1`",
    r"The real call needs": "The real change needs",
    r"\b(This|The|the) call (?=had|was|ran|changed)": r"\1 command ",
    r"a different call": "a different change",
    r"Call again|Send it again": "Run it again",
    r"The reply shows what": "Above is what",
    r"This is the first reply; nothing": "Nothing",
    r" without the cursor| as next(?=\.)| \((?:notes_)?truncated\)": "",
    r"\bone reply\b|\ba reply(?= holds)": "one listing",
    r"\bthe scope\b": "recurrence_scope",
    r"Search for it\.": "`rcc search` finds it by a part.",
    r"List or search reminders to find it": "`rcc search` finds it",
}

# Quoted text is the user's own, or a command, and is left alone.
_QUOTED = r"""(?<!\w)(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`)"""
_NAME = r"(?<![\w/.'-])[a-z]+(?:_[a-z]+)*(?:/[a-z_]+)?(?:: (?:true|false)\b)?(?![\w/'-]|\.\w)"
# A one-word name such as `end` is also plain English. It names an argument where it starts a sentence in
# lower case, after one of these verbs and prepositions, or in a list that starts with a flag.
_BEFORE_A_NAME = (
    r"(?:^|[.?] |\b(?:[Gg]ive|either|Narrow|Raise|Check|Use|change|needs|how to read"
    r"|out|with|before|after|as|in) |(?:--[a-z-]+|\b[A-Z]{3,})(?: or| and) )$"
)


def reword(message: str, spellings: Spellings) -> str:
    """Return a message in a terminal's terms: `notify_guests: true` becomes `--notify-guests`."""
    quotations: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        quotations.append(match[0])
        return f"\0{len(quotations) - 1}\0"

    text = re.sub(_QUOTED, set_aside, message.replace("\0", "\ufffd"))
    for phrase, replacement in _PHRASES.items():
        text = re.sub(phrase, replacement, text)
    done, position = "", 0
    for match in re.finditer(_NAME, text):
        done += text[position : match.start()]
        position = match.end()
        is_name = "_" in match[0] or ":" in match[0] or re.search(_BEFORE_A_NAME, done[-60:])
        done += "/".join(_spelled(name, spellings) for name in match[0].split("/")) if is_name else match[0]
    text = re.sub(
        r"(--[a-z-]+):(?= (?:\S+ would|\d|[a-z]+_|all\b))", r"\1", done + text[position:]
    )  # before a value
    return re.sub(r"\0(\d+)\0", lambda match: quotations[int(match[1])], text)


def _spelled(name: str, spellings: Spellings) -> str:
    if name in _COMMANDS:
        return f"`rcc {_COMMANDS[name]}`"
    return spellings.get(name.removesuffix(": true"), name)


def reword_all(value: Any, spellings: Spellings) -> Any:
    """Return a copy of an envelope with every error and warning in it reworded, however deep."""
    if isinstance(value, list):
        return [reword_all(each, spellings) for each in value]
    if not isinstance(value, dict):
        return value
    copy = {name: reword_all(each, spellings) for name, each in value.items()}
    if "code" in copy and "message" in copy:
        copy["message"] = reword(copy["message"], spellings)
    return copy
