"""The text of notifications. A banner shows a few lines, so the count comes first."""

from collections.abc import Sequence
from datetime import date

from rcc.automations.matches import Match
from rcc.automations.rules import Rule, Trigger
from rcc.store.context import Context

LINES = 4

_NOUNS: dict[Trigger, tuple[str, str]] = {
    "events_without_location": ("event has no location", "events have no location"),
    "back_to_back_events": ("pair of events is back to back", "pairs of events are back to back"),
    "conflicting_events": ("conflict", "conflicts"),
    "unanswered_invitations": ("invitation has no answer", "invitations have no answer"),
    "overdue_reminders": ("reminder needs attention", "reminders need attention"),
    "completed_reminders": ("old completed reminder", "old completed reminders"),
    "agenda": ("item on the agenda", "items on the agenda"),
}
BLOCKED = "This rule is due, but rcc cannot run it. To see why, run in Terminal:\nrcc doctor"
_IN_PART = "Some items could not be read. Run: rcc doctor"


def approve_command(action: str) -> str:
    return f"rcc automations approve {action}"


def flag_text(ctx: Context, rule: Rule, matches: Sequence[Match], *, total: int, in_part: bool) -> str:
    """`matches` are those of the `total` that are news."""
    new = f", {len(matches)} new" if len(matches) < total else ""
    listed = matches[: min(LINES, rule.max_matches)]
    lines = [f"{total} {_NOUNS[rule.trigger][total != 1]}{new}"] if matches else []
    lines += [_IN_PART] if in_part else []
    lines += [f"{_when(ctx, match)} {match.title}" for match in listed]
    if rest := len(matches) - len(listed):
        lines.append(f"and {rest} more")
    return "\n".join(lines)


def staging_text(count: int, action: str) -> str:
    what = "1 completed reminder is" if count == 1 else f"{count} completed reminders are"
    return f"{what} ready to delete. To review, run in Terminal:\n{approve_command(action)}"


def failure_text(rule: str) -> str:
    return f"This rule could not run. To see why, run in Terminal:\nrcc automations log --rule {rule}"


def _when(ctx: Context, match: Match) -> str:
    at, today = match.at(ctx), ctx.zone.day(ctx.now)
    day = date.fromisoformat(at[:10])
    year = f" {day.year}" if day.year != today.year else ""
    return f"{'Today' if day == today else f'{day:%a} {day.day} {day:%b}{year}'} {at[11:16]}".rstrip()
