"""Writes the text of notifications. A banner shows only a few lines, so the count comes first."""

from collections.abc import Sequence

from rcc.automations.definition import Automation
from rcc.automations.matches import Match, time_text
from rcc.automations.triggers import TRIGGERS
from rcc.store.context import Context

BLOCKED_TEXT = "This rule is due, but rcc cannot run it. To see why, run in Terminal:\nrcc doctor"

_MATCHES_LISTED = 4


def approve_command(action_id: str) -> str:
    return f"rcc automations approve {action_id}"


def matches_text(
    ctx: Context, automation: Automation, new: Sequence[Match], *, total: int, incomplete: bool
) -> str:
    """Announce the `new` matches out of `total`. Return "" if there is nothing to say."""
    trigger, listed = TRIGGERS[automation.trigger], new[: min(_MATCHES_LISTED, automation.max_matches)]
    count = f"{total} {trigger.singular if total == 1 else trigger.plural}"
    lines = [count + (f", {len(new)} new" if len(new) < total else "")] if new else []
    lines += ["Some items could not be read. Run: rcc doctor"] if incomplete else []
    lines += [f"{time_text(ctx, match.when)} {match.title}" for match in listed]
    if rest := len(new) - len(listed):
        lines.append(f"and {rest} more")
    return "\n".join(lines)


def staged_text(count: int, action_id: str) -> str:
    what = "1 completed reminder is" if count == 1 else f"{count} completed reminders are"
    return f"{what} ready to delete. To review, run in Terminal:\n{approve_command(action_id)}"


def failure_text(id: str) -> str:
    return f"This rule could not run. To see why, run in Terminal:\nrcc automations log --rule {id}"
