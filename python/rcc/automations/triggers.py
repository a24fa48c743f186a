"""Declares the triggers: what each searches for, which fields it takes, and what its matches are called.

To add one, write a function with `@_trigger`. A new field also goes in `Automation` and the tools' arguments.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import asdict

from rcc.automations.definition import Automation
from rcc.automations.matches import Match, stable_id
from rcc.automations.watching import change_matches
from rcc.planning.conflicts import find_conflicts
from rcc.planning.gather import MAX_EVENTS, scan_bounds, too_many_events
from rcc.planning.meetings import Meeting, meetings_of
from rcc.replies.meeting_links import meeting_link
from rcc.replies.rows import is_overdue
from rcc.store.context import Context
from rcc.times.ranges import Range
from rcc.times.zones import DAY, DAY_SECONDS
from rcc.wire.calls import ScanEvents, ScanReminders
from rcc.wire.records import Event, Kind, Part, Reminder

Scope = dict[Kind, tuple[str, ...]]  # the native ids of the calendars to search, for each kind of item


@dataclass(frozen=True, slots=True)
class _Search:
    """Gives a trigger its automation, and the items in that automation's scope."""

    ctx: Context
    automation: Automation
    scope: Scope
    ahead: Range  # from now to the end of the day `days_ahead`, in the automation's zone
    announced: set[str]  # the keys of what it has announced, which `changes` brings up to date

    def meetings(self, *parts: Part) -> list[Meeting]:
        """Return the meetings ahead or under way, soonest first, except canceled and declined ones."""
        if "event" not in self.scope:
            return []
        start, end = scan_bounds(self.ctx, self.ahead)
        scan = ScanEvents(
            calendar_ids=self.scope["event"], start=start, end=end, parts=("answer", *parts), limit=MAX_EVENTS
        )
        page = self.ctx.call_helper(scan)
        if page.has_more:
            raise too_many_events()
        return [
            each
            for each in meetings_of(self.ctx, page.items, self.ahead.zone)
            if not each.is_canceled_or_declined and each.overlaps(self.ahead.start, self.ahead.end)
        ]

    def reminders_due(self, *, overdue_only: bool) -> Iterator[Match]:
        """Yield the open reminders that are overdue and, unless `overdue_only`, those that are due ahead."""
        ctx, ahead = self.ctx, self.ahead
        if "reminder" not in self.scope:
            return
        scan = ScanReminders(
            calendar_ids=self.scope["reminder"], completed=False, due_end=scan_bounds(ctx, ahead)[1]
        )
        for reminder in ctx.call_helper(scan).items:
            due, late = reminder.due, is_overdue(reminder, ctx.now, ahead.zone)
            assert due
            in_range = due.day <= ahead.last_day.isoformat() if due.day else due.at < ahead.end
            if late or (in_range and not overdue_only):
                yield Match([reminder], due.day or due.at, "overdue" if late else "due")


_Finder = Callable[[_Search], Iterator[Match]]


class Trigger(NamedTuple):
    find: _Finder
    singular: str  # follows the count in a notification: "1 conflict"
    plural: str
    defaults: dict[str, object]  # the fields of `Automation` that it takes, with their defaults


TRIGGERS: dict[str, Trigger] = {}


def find_matches(ctx: Context, automation: Automation, scope: Scope, announced: set[str]) -> list[Match]:
    zone = automation.zone
    ahead = Range(ctx.now, zone.midnight(zone.day(ctx.now) + DAY * (automation.days_ahead + 1)), zone)
    return list(TRIGGERS[automation.trigger].find(_Search(ctx, automation, scope, ahead, announced)))


def fields_of_other_triggers(trigger: str) -> set[str]:
    return {name for each in TRIGGERS.values() for name in each.defaults} - TRIGGERS[trigger].defaults.keys()


def applicable_fields(automation: Automation) -> dict[str, object]:
    """Return the automation's fields, without those that only other triggers take."""
    foreign = fields_of_other_triggers(automation.trigger)
    return {name: value for name, value in asdict(automation).items() if name not in foreign}


def is_old_completed(ctx: Context, automation: Automation, reminder: Reminder) -> bool:
    """Tell whether the reminder was completed at least `older_than_days` ago.

    One with no completion date never was. A repeating one is left out, as undo could not restore its rule.
    """
    completed_at = reminder.completed_at if reminder.completed and not reminder.repeats else None
    return completed_at is not None and completed_at <= ctx.now - automation.older_than_days * DAY_SECONDS


def _trigger(singular: str, plural: str, **defaults: object) -> Callable[[_Finder], None]:
    """Add a function to `TRIGGERS`. Its name is the trigger's, which users type and the database stores."""
    return lambda find: TRIGGERS.update({find.__name__: Trigger(find, singular, plural, defaults)})


@_trigger(
    "event has no location", "events have no location", days_ahead=1, calendars=(), only_with_attendees=False
)
def events_without_location(search: _Search) -> Iterator[Match]:
    for meeting in search.meetings("notes"):
        has_attendees = any(copy.attendee_count for copy in meeting.copies)
        wanted = has_attendees or not search.automation.only_with_attendees
        if wanted and not meeting.all_day and not any(map(_has_location, meeting.copies)):
            yield _meeting_match(meeting)


@_trigger(
    "pair of events is back to back",
    "pairs of events are back to back",
    days_ahead=1,
    calendars=(),
    min_gap_minutes=10,
)
def back_to_back_events(search: _Search) -> Iterator[Match]:
    """Pair each busy meeting with the first that starts after it ends, if the gap is too short."""
    busy = [each for each in search.meetings() if each.busy and not each.all_day and each.start < each.end]
    starts = [each.start for each in busy]
    for meeting in busy:
        if (index := bisect_left(starts, meeting.end)) < len(busy):
            gap = starts[index] - meeting.end
            if gap == 0 or gap < search.automation.min_gap_minutes * 60:
                note = f"{gap // 60} min apart" if gap else "no gap"
                yield Match([meeting.event, busy[index].event], meeting.start, note)


@_trigger("conflict", "conflicts", days_ahead=7, calendars=())
def conflicting_events(search: _Search) -> Iterator[Match]:
    for conflict in find_conflicts(search.meetings(), (search.ahead.start, search.ahead.end)):
        yield Match([each.event for each in conflict.meetings], conflict.start, "overlap")


@_trigger("invitation has no answer", "invitations have no answer", days_ahead=7, calendars=())
def unanswered_invitations(search: _Search) -> Iterator[Match]:
    """Yield each invitation that awaits an answer. A series counts once, at its next occurrence."""
    seen = set()
    for meeting in search.meetings():
        answers = {copy.my_status for copy in meeting.copies} - {None, "unknown"}
        if answers == {"pending"} and (id := stable_id(meeting.event)) not in seen:
            seen.add(id)
            yield _meeting_match(meeting, whole_series=meeting.event.slot is not None)


@_trigger("reminder needs attention", "reminders need attention", days_ahead=0, lists=())
def overdue_reminders(search: _Search) -> Iterator[Match]:
    return search.reminders_due(overdue_only=search.automation.days_ahead == 0)


@_trigger("old completed reminder", "old completed reminders", older_than_days=30, lists=())
def completed_reminders(search: _Search) -> Iterator[Match]:
    """Yield the reminders that were completed long enough ago, oldest first."""
    ctx = search.ctx
    completed = ctx.call_helper(ScanReminders(calendar_ids=search.scope["reminder"], completed=True)).items
    old = [each for each in completed if is_old_completed(ctx, search.automation, each)]
    for reminder in sorted(old, key=lambda each: (each.completed_at, each.id)):
        yield Match([reminder], reminder.completed_at or 0)


@_trigger("item on the agenda", "items on the agenda", days_ahead=0, calendars=(), lists=())
def agenda(search: _Search) -> Iterator[Match]:
    """Yield events, due reminders and then overdue ones, so that a backlog cannot fill the notification."""
    yield from map(_meeting_match, search.meetings())
    yield from sorted(search.reminders_due(overdue_only=False), key=lambda match: match.note == "overdue")


@_trigger("change", "changes", days_ahead=7, calendars=(), lists=())
def changes(search: _Search) -> Iterator[Match]:
    """Yield what has changed since the last run. Naming only one kind leaves out the other."""
    named = {kind: ids for kind, ids in search.scope.items() if search.automation.calendar_ids(kind)}
    scope = named or dict.fromkeys(search.scope, ())
    return change_matches(search.ctx, scope, search.ahead, search.announced)


def _meeting_match(meeting: Meeting, *, whole_series: bool = False) -> Match:
    return Match([meeting.event], meeting.event.timing.first_day or meeting.start, whole_series=whole_series)


def _has_location(event: Event) -> bool:
    return bool((event.location or "").strip() or event.geo or meeting_link(event))
