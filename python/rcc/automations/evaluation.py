"""Works out what an automation would do now. It only reads, so a preview, a dry run and a run all agree."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from rcc.automations.definition import Automation
from rcc.automations.log import MatchCount
from rcc.automations.matches import Match, stable_id
from rcc.automations.notification_text import matches_text
from rcc.automations.scope import resolve_scope
from rcc.automations.staging import ActionStore
from rcc.automations.store import AutomationStore
from rcc.automations.triggers import find_matches, is_old_completed
from rcc.automations.watching import TOLD_KEY_PREFIX
from rcc.store.context import Context
from rcc.store.lookup import fetch_reminder
from rcc.store.subtasks import scanned_subtasks
from rcc.wire.records import Reminder

# The `announced` table holds `Match.keys`, and these, so that a fault too is announced only once.
FAILURE_KEY_PREFIX = "failure:"
_INCOMPLETE_KEY = "incomplete"


@dataclass(frozen=True, slots=True)
class Evaluation:
    """Holds what a trigger found, and what a run should do about it."""

    matches: Sequence[Match]
    new_matches: Sequence[Match]  # those to announce or to stage
    incomplete: bool  # the store could not read some items
    notification: str = ""  # for `flag`; empty if there is nothing to say
    announced_keys: Set[str] = frozenset()  # for `flag`: all that counts as announced once that is sent
    to_stage: Sequence[Reminder] = ()  # for `delete`: the reminders of `new_matches`, read in full

    def counts(self) -> list[MatchCount]:
        """Count the matches, and the new ones, by calendar."""
        counts: dict[tuple[str, ...], MatchCount] = {}
        for match in self.matches:
            counts.setdefault(match.calendar_ids, MatchCount(match.calendar_ids)).matches += 1
        for match in self.new_matches:
            counts[match.calendar_ids].new += 1
        return list(counts.values())


def evaluate(ctx: Context, automation: Automation, id: str | None, *, by_hand: bool) -> Evaluation:
    """Find the automation's matches, and decide which are new. `id` is None if it has not been saved.

    A run `by_hand` may stage reminders that the user rejected lately. A scheduled run may not.
    """
    announced = AutomationStore(ctx.database).announced(id) if id else set()
    matches = find_matches(ctx, automation, resolve_scope(ctx, automation), announced)
    if automation.action == "delete":
        return _choose_deletions(ctx, automation, id, matches, by_hand)
    return _compose_notification(ctx, automation, announced, matches)


def _compose_notification(
    ctx: Context, automation: Automation, announced: Set[str], matches: list[Match]
) -> Evaluation:
    incomplete, new, keys = bool(ctx.unreadable_warnings()), matches, set[str]()
    if automation.trigger == "changes":  # every match is new
        keys = {key for key in announced if key.startswith(TOLD_KEY_PREFIX)}
    elif automation.is_frequent:
        keyed = [(match, match.keys()) for match in matches]
        new = [match for match, own in keyed if not own <= announced]
        keys = keys.union(*(own for _, own in keyed))
    if incomplete:  # an item that could not be read may still match, so it stays announced
        keys |= {_INCOMPLETE_KEY, *(key for key in announced if not key.startswith(FAILURE_KEY_PREFIX))}
    say_incomplete = incomplete and (
        bool(new) or not automation.is_frequent or _INCOMPLETE_KEY not in announced
    )
    text = matches_text(ctx, automation, new, total=len(matches), incomplete=say_incomplete)
    return Evaluation(matches, new, incomplete, text, keys)


def _choose_deletions(
    ctx: Context, automation: Automation, id: str | None, matches: list[Match], by_hand: bool
) -> Evaluation:
    """Choose matches that are not staged yet, until `max_matches` of this automation's are waiting."""
    actions = ActionStore(ctx)
    staged = actions.already_staged(include_rejected=not by_hand)
    waiting = sum(len(actions.reminders(each.id)) for each in actions.open_for(id)) if id else 0
    unstaged = [each for each in matches if (each.calendar_ids[0], stable_id(each.items[0])) not in staged]
    # A parent waits until all its subtasks match. It comes after them, so the limit never leaves one out.
    matching = {each.items[0].id for each in matches}
    below = {each.items[0].id: _subtask_ids(ctx, each) for each in unstaged}
    ready = [each for each in unstaged if below[each.items[0].id] <= matching]
    ready.sort(key=lambda each: len(below[each.items[0].id]))
    new, to_stage = [], []
    for match in ready[: max(0, automation.max_matches - waiting)]:
        # The scan left out notes and alarms, which the digest needs. The reminder may have changed since.
        reminder = fetch_reminder(ctx, ctx.ids.short_id(match.items[0]))
        if (
            reminder
            and reminder.calendar_id in match.calendar_ids
            and is_old_completed(ctx, automation, reminder)
        ):
            new.append(match)
            to_stage.append(reminder)
    return Evaluation(matches, new, bool(ctx.unreadable_warnings()), to_stage=to_stage)


def _subtask_ids(ctx: Context, match: Match) -> set[str]:
    (reminder,) = match.items
    assert isinstance(reminder, Reminder)
    return {each.id for each in scanned_subtasks(ctx, reminder)}
