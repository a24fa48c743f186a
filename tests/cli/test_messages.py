"""Errors and warnings at a terminal speak to a person."""

import ast
import re
from pathlib import Path

import pytest

import rcc
from rcc.cli.messages import reword
from rcc.cli.options import WORDING, Wording, spellings_of
from rcc.errors import RccError
from rcc.settings import Config
from rcc.tools.catalog import offered_tools

PACKAGE = Path(rcc.__file__).parent
TOOLS = offered_tools(Config(toolsets=("calendar", "reminders", "automations")))
ARGUMENTS = {field.alias or name for tool in TOOLS for name, field in tool.arguments.model_fields.items()}
SPELLINGS = spellings_of({name: WORDING.get(name, Wording()) for name in ARGUMENTS}, ())

NAMES = sorted(name for name in ARGUMENTS | {tool.name for tool in TOOLS} if "_" in name)
FOR_A_MODEL = re.compile(
    rf"(?<![\w-])({'|'.join(NAMES)})\b|\b[Tt]he user\b|\bfrom 0\b|: (true|false)\b|\bcursor\b|\bcandidate"
    r"|\blocator\b|\b(the|one|first) reply\b"
    r"|(?<!would )(?<!to )\b[Pp]ass\b|\bCall again|\b([Tt]h(e|is)|real) call\b|should be"
)

# The packages whose messages no everyday command shows, as only a model or setup calls them.
ELSEWHERE = (
    "apps",
    "server",
    "setup",
    "health",
    "cli/briefing.py",
    "planning/briefing.py",
    "cli/demo.py",
    "cli/messages.py",
)
# A few words of each message that the commands cannot cause, by the reason why.
UNREACHABLE = {
    "a command follows the pages itself": ("The cursor g", "not a cursor", "since that cursor"),
    "a command has no --locator, and drops empty values": ("id and locator name", "was sent empty"),
    "a command prints each item's own warning": ("(from 0). The first",),
}


def messages_in(path):
    """Yield each sentence-like string that is not a docstring or a schema's description. X marks a value."""
    tree = ast.parse(path.read_text())
    skipped = set()
    for node in ast.walk(tree):
        is_description = isinstance(node, ast.keyword) and node.arg == "description"
        if is_description or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            skipped.update(ast.walk(node))
        elif node in skipped:
            continue
        elif isinstance(node, ast.JoinedStr):
            skipped.update(node.values)
            yield "".join(each.value if isinstance(each, ast.Constant) else "X" for each in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def test_no_message_in_the_source_still_speaks_to_a_model():
    """If this fails, reword the message, add a rule to cli/messages.py, or list it in UNREACHABLE."""
    excused = [words for group in UNREACHABLE.values() for words in group]
    messages = [
        message
        for path in PACKAGE.rglob("*.py")
        if not str(path.relative_to(PACKAGE)).startswith(ELSEWHERE)
        for message in messages_in(path)
        if message.count(" ") > 2 and re.search(r"\.( |$)", message) and not re.search("SELECT|\n", message)
    ]
    assert sum(bool(FOR_A_MODEL.search(each)) for each in messages) > 40
    shown = [reword(each, SPELLINGS) for each in messages if not any(words in each for words in excused)]
    assert [each for each in shown if FOR_A_MODEL.search(each)] == []


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            "Sam is told. If the user agrees, repeat with notify_guests: true.",
            "Sam is told. To go ahead, add --notify-guests.",
        ),
        (
            "end is before start. Check both dates, and give end too.",
            "--end is before --start. Check both dates, and give --end too.",
        ),
        ("Give either window or from/to, not both.", "Give either --window or --from/--to, not both."),
        ("Or use keep_time: false.", "Or use --no-keep-time."),
        ("Its calendar or list is gone, from the start.", None),
        ("It overlaps 'The user can: dry_run', \"Sam's list_events\".", None),
        ("Cannot read /home/dry_run/if_match.toml: it is gone.", None),
    ],
)
def test_only_the_names_of_arguments_become_flags(message, expected):
    assert reword(message, SPELLINGS) == (expected or message)


@pytest.mark.parametrize("value", ["many", "1.5", "-1", "99999999999", "x" * 2000], ids=lambda each: each[:8])
def test_no_bad_value_is_refused_in_pydantics_words(value):
    refusals = set()
    for tool in TOOLS:
        fields = {field.alias or name: field for name, field in tool.arguments.model_fields.items()}
        required = {name: "x" for name, field in fields.items() if field.is_required()}
        for name, field in fields.items():
            if name in ("items", "set") or field.annotation in (bool, bool | None):
                continue  # none of these is typed
            try:
                tool.arguments.parse(required | {name: value})
            except RccError as error:
                refusals.add(reword(error.message, SPELLINGS))
    assert len(refusals) > 5
    assert [
        each for each in refusals if re.search(r"should|valid\b|instance|parse|\w\.\d+[:. ]|equal to", each)
    ] == []
