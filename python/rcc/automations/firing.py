"""What a rule would do now. This only reads, so a preview, a dry run and a run all agree."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rcc.automations.book import Book
from rcc.automations.log import Found, Tally
from rcc.automations.matches import Match, mark_of
from rcc.automations.rules import Rule
from rcc.automations.staging import Actions
from rcc.automations.triggers import find_matches, is_done_with
from rcc.automations.wording import flag_text
from rcc.store.context import Context
from rcc.store.lookup import fetch_reminder
from rcc.wire.records import Reminder

_IN_PART = "incomplete"  # announced once, like a match


@dataclass(frozen=True, slots=True)
class Firing:
    matches: Sequence[Match]
    news: Sequence[Match]  # those to announce, or to stage
    in_part: bool
    text: str = ""  # of a flag's notification
    keys: frozenset[str] = frozenset()
    announced: frozenset[str] = frozenset()
    to_stage: Sequence[Reminder] = field(default=())

    def tallies(self) -> list[Tally]:
        tallies: dict[tuple[str, ...], Tally] = {}
        for match in self.matches:
            tallies.setdefault(match.calendars, Tally(match.calendars)).matches += 1
        for match in self.news:
            tallies[match.calendars].new += 1
        return list(tallies.values())

    def found(self, ctx: Context, limit: int) -> list[Found]:
        return [Found(match.calendars, match.at(ctx), match.title) for match in self.news[:limit]]


def work_out(ctx: Context, rule: Rule, id: str | None, *, by_hand: bool) -> Firing:
    """`id` is None for a rule that has not been saved."""
    matches = find_matches(ctx, rule)
    return (
        _staging(ctx, rule, id, matches, by_hand)
        if rule.action == "delete"
        else _flagging(ctx, rule, id, matches)
    )


def _flagging(ctx: Context, rule: Rule, id: str | None, matches: list[Match]) -> Firing:
    in_part, news, keys = bool(ctx.read_faults()), matches, set[str]()
    announced = Book(ctx.database).announced(id) if id else frozenset()
    if rule.is_frequent:
        keyed = [(match, match.keys()) for match in matches]
        news = [match for match, own in keyed if not own <= announced]
        keys = keys.union(*(own for _, own in keyed))
    if in_part:  # what could not be read may still match
        keys |= {_IN_PART, *(key for key in announced if not key.startswith("failure:"))}
    tell_in_part = in_part and (bool(news) or not rule.is_frequent or _IN_PART not in announced)
    text = flag_text(ctx, rule, news, total=len(matches), in_part=tell_in_part)
    return Firing(matches, news, in_part, text, frozenset(keys), announced)


def _staging(ctx: Context, rule: Rule, id: str | None, matches: list[Match], by_hand: bool) -> Firing:
    """No more than `max_matches` of a rule's reminders wait at once, however often it runs."""
    actions = Actions(ctx)
    taken = actions.spoken_for(with_rejected=not by_hand)
    room = max(0, rule.max_matches - (actions.waiting_count(id) if id else 0))
    free = [match for match in matches if (match.calendars[0], mark_of(match.items[0])) not in taken]
    news, whole = [], []
    for match in free[:room]:
        reminder = fetch_reminder(ctx, ctx.ids.of(match.items[0]).id)
        if reminder and reminder.calendar_id in match.calendars and is_done_with(ctx, rule, reminder):
            news.append(match)
            whole.append(reminder)
    announced = Book(ctx.database).announced(id) if id else frozenset()
    return Firing(matches, news, bool(ctx.read_faults()), announced=announced, to_stage=whole)
