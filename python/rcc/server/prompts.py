"""Writes the prompts that a client offers in its menu. They hold no item text: tools fetch that, as data."""

from collections.abc import Callable
from datetime import date

from mcp import MCPError, types

from rcc.errors import quoted
from rcc.planning.briefing import BRIEFING_ORDER
from rcc.settings import Config
from rcc.times.zones import DAY, weekday_name

_CAUTION = "If a reply says that something could not be read, tell me. Change nothing until I agree."


def _morning_briefing(today: date, config: Config) -> str:
    return (
        f"Brief me on today, {weekday_name(today)} {today}. Call get_agenda once, then tell me briefly: "
        f"{BRIEFING_ORDER}. End with one suggested focus that fits the free time. {_CAUTION}"
    )


def _weekly_review(today: date, config: Config) -> str:
    past = f"from {today - DAY * 6} to {today}"
    reads = [f"get_agenda from {today + DAY} to {today + DAY * 7}"]
    questions = []
    if "calendar" in config.toolsets:
        reads.append(f"summarize_time {past}, by calendar and by title")
        questions.append("Where did my time go in the past seven days?")
    if "reminders" in config.toolsets:
        reads.append("list_reminders with due_window overdue")
        questions.append("What is overdue? For each, suggest a new day or dropping it.")
    questions.append(
        "What is coming? Point out conflicts, unanswered invitations, deadlines and the fullest day."
    )
    questions.append("Which three things should come first, and when is there room for each?")
    steps = "\n".join(f"{number}. {question}" for number, question in enumerate(questions, 1))
    return (
        f"Take me through a weekly review. Today is {weekday_name(today)} {today}. "
        f"Call these together: {'; '.join(reads)}. Then answer briefly:\n{steps}\n{_CAUTION}"
    )


_PROMPTS: dict[str, tuple[str, str, Callable[[date, Config], str]]] = {
    "morning_briefing": (
        "Morning briefing",
        "Today's events, reminders and free time, with a focus",
        _morning_briefing,
    ),
    "weekly_review": (
        "Weekly review",
        "Where last week went, what slipped, and a plan for the next",
        _weekly_review,
    ),
}


def offered_prompts(config: Config) -> list[types.Prompt]:
    if not {"calendar", "reminders"} & set(config.toolsets):
        return []
    return [
        types.Prompt(name=name, title=title, description=about)
        for name, (title, about, _) in _PROMPTS.items()
    ]


def filled_prompt(name: str, today: date, config: Config) -> types.GetPromptResult:
    if name not in (each.name for each in offered_prompts(config)):
        raise MCPError(types.INVALID_PARAMS, f"There is no prompt {quoted(name)}.")
    _, about, write = _PROMPTS[name]
    content = types.TextContent(type="text", text=write(today, config))
    return types.GetPromptResult(
        description=about, messages=[types.PromptMessage(role="user", content=content)]
    )
