"""What each trigger finds. Matches come soonest first; completed reminders, oldest first."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rcc.automations.matches import Match, mark_of
from rcc.automations.rules import Rule, Trigger
from rcc.automations.scope import scope_of
from rcc.planning.conflicts import find_conflicts
from rcc.planning.gather import MAX_EVENTS, reach, too_many_events
from rcc.planning.meetings import Meeting, meetings_of
from rcc.replies.meeting_links import meeting_link
from rcc.replies.rows import is_overdue
from rcc.store.context import Context
from rcc.times.ranges import Range
from rcc.times.zones import DAY
from rcc.wire.calls import ScanEvents, ScanReminders
from rcc.wire.records import Event, Kind, Part, Reminder


@dataclass(frozen=True, slots=True)
class _Search:
    ctx: Context
    rule: Rule
    scope: dict[Kind, tuple[str, ...]]
    ahead: Range  # from now to the end of the day `days_ahead`, in the rule's zone

    def meetings(self, *parts: Part) -> list[Meeting]:
        """Those not yet over that the user is going to."""
        if "event" not in self.scope:
            return []
        start, end = reach(self.ctx, self.ahead)
        scan = ScanEvents(
            calendar_ids=self.scope["event"], start=start, end=end, parts=("answer", *parts), limit=MAX_EVENTS
        )
        page = self.ctx.call_helper(scan)
        if page.has_more:
            raise too_many_events()
        return [
            each
            for each in meetings_of(page.items, self.ahead.zone)
            if not each.is_off and each.overlaps(self.ahead.start, self.ahead.end)
        ]

    def reminders_due(self, *, overdue_only: bool) -> Iterator[Match]:
        ctx, ahead = self.ctx, self.ahead
        if "reminder" not in self.scope:
            return
        scan = ScanReminders(
            calendar_ids=self.scope["reminder"], completed=False, due_end=reach(ctx, ahead)[1]
        )
        for reminder in ctx.call_helper(scan).items:
            due, late = reminder.due, is_overdue(reminder, ctx.now, ahead.zone)
            assert due
            in_range = due.day <= ahead.last_day.isoformat() if due.day else due.at < ahead.end
            if late or (in_range and not overdue_only):
                yield Match([reminder], due.day or due.at, "overdue" if late else "due")


def find_matches(ctx: Context, rule: Rule) -> list[Match]:
    zone = rule.zone
    ahead = Range(ctx.now, zone.midnight(zone.day(ctx.now) + DAY * (rule.days_ahead + 1)), zone)
    return list(_TRIGGERS[rule.trigger](_Search(ctx, rule, scope_of(ctx, rule), ahead)))


def is_done_with(ctx: Context, rule: Rule, reminder: Reminder) -> bool:
    """One with no completion date has no age. Undo could not give a repeating one its rule back."""
    completed_at = reminder.completed_at if reminder.completed and not reminder.repeats else None
    return completed_at is not None and completed_at <= ctx.now - rule.older_than_days * 86_400


def _of(meeting: Meeting, *, whole_series: bool = False) -> Match:
    return Match([meeting.event], meeting.event.timing.first_day or meeting.start, whole_series=whole_series)


def _has_place(event: Event) -> bool:
    return bool((event.location or "").strip() or event.geo or meeting_link(event))


def _without_location(search: _Search) -> Iterator[Match]:
    for meeting in search.meetings("notes"):
        wanted = not search.rule.only_with_attendees or any(copy.attendee_count for copy in meeting.copies)
        if wanted and not meeting.all_day and not any(map(_has_place, meeting.copies)):
            yield _of(meeting)


def _back_to_back(search: _Search) -> Iterator[Match]:
    """Each meeting with the first that starts after it ends. An overlap is a conflict instead."""
    busy = [each for each in search.meetings() if each.busy and not each.all_day and each.start < each.end]
    starts = [each.start for each in busy]
    for meeting in busy:
        if (index := bisect_left(starts, meeting.end)) < len(busy):
            gap = starts[index] - meeting.end
            if gap == 0 or gap < search.rule.min_gap_minutes * 60:
                note = f"{gap // 60} min apart" if gap else "no gap"
                yield Match([meeting.event, busy[index].event], meeting.start, note)


def _conflicting(search: _Search) -> Iterator[Match]:
    for conflict in find_conflicts(search.meetings(), (search.ahead.start, search.ahead.end)):
        yield Match([each.event for each in conflict.meetings], conflict.start, "overlap")


def _unanswered(search: _Search) -> Iterator[Match]:
    """A series is one invitation."""
    seen = set()
    for meeting in search.meetings():
        answers = {copy.my_status for copy in meeting.copies} - {None, "unknown"}
        if answers == {"pending"} and (mark := mark_of(meeting.event)) not in seen:
            seen.add(mark)
            yield _of(meeting, whole_series=meeting.event.slot is not None)


def _overdue(search: _Search) -> Iterator[Match]:
    return search.reminders_due(overdue_only=search.rule.days_ahead == 0)


def _completed(search: _Search) -> Iterator[Match]:
    ctx = search.ctx
    completed = ctx.call_helper(ScanReminders(calendar_ids=search.scope["reminder"], completed=True)).items
    old = [each for each in completed if is_done_with(ctx, search.rule, each)]
    for reminder in sorted(old, key=lambda each: (each.completed_at, each.id)):
        yield Match([reminder], reminder.completed_at or 0)


def _agenda(search: _Search) -> Iterator[Match]:
    """Events first, so that a backlog of reminders cannot crowd them out of a notification."""
    yield from map(_of, search.meetings())
    yield from sorted(search.reminders_due(overdue_only=False), key=lambda match: match.note == "overdue")


_TRIGGERS: dict[Trigger, Callable[[_Search], Iterator[Match]]] = {
    "events_without_location": _without_location,
    "back_to_back_events": _back_to_back,
    "conflicting_events": _conflicting,
    "unanswered_invitations": _unanswered,
    "overdue_reminders": _overdue,
    "completed_reminders": _completed,
    "agenda": _agenda,
}
