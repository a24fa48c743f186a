"""Totals the time spent in meetings, by calendar, attendee, weekday or title."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from rcc.planning.busy import is_busy, why_not_busy
from rcc.planning.meetings import Meeting
from rcc.replies.rows import Row, drop_empty
from rcc.replies.sizes import DATA_BYTES, shorten, take_fitting
from rcc.text import exact_key
from rcc.times.intervals import Interval, minutes_in
from rcc.times.ranges import Range
from rcc.times.zones import DAY, WEEKDAYS, weekday_name

GroupBy = Literal["calendar", "attendee", "weekday", "title"]

_BRIEF_BYTES = 1_400  # of groups, so that the whole reply is under 2 KB
_NAME_LENGTH = 80


@dataclass(slots=True)
class _Group:
    name: str
    email: str | None
    intervals: list[Interval] = field(default_factory=list)
    meetings: set[Meeting] = field(default_factory=set)


def summarize(
    meetings: Sequence[Meeting], span: Range, by: GroupBy, label: Callable[[str], str], limit: int | None
) -> Row:
    """Return `summarize_time`'s data: the minutes in busy, timed meetings. `label` names a calendar by its
    id.

    All-day events are counted but add no minutes, because a week of leave is not 168 hours of work.
    """
    inside = [each for each in meetings if each.overlaps(span.start, span.end)]
    counted = {
        each: (max(each.start, span.start), min(each.end, span.end))
        for each in inside
        if each.busy and not each.all_day
    }
    groups: dict[str, _Group] = {}
    for meeting, whole in counted.items():
        for key, name, email, part in _shares(meeting, Range(*whole, span.zone), by, label):
            group = groups.get(key) or groups.setdefault(key, _Group(name, email))
            group.intervals.append(part)
            group.meetings.add(meeting)
    rows = {key: _row(group) for key, group in groups.items()}
    order = sorted(rows, key=WEEKDAYS.index if by == "weekday" else lambda key: (-rows[key]["minutes"], key))
    kept = take_fitting([rows[key] for key in order[:limit]], DATA_BYTES if limit else _BRIEF_BYTES)
    data: Row = {"total_minutes": minutes_in(counted.values()), "events": len(counted), "groups": kept}
    if rest := order[len(kept) :]:
        data["other"] = {
            "groups": len(rest),
            "minutes": minutes_in(part for key in rest for part in groups[key].intervals),
        }
    omitted = Counter(why_not_busy(each.event) or "all_day" for each in inside if each not in counted)
    return data | drop_empty({"omitted": dict(omitted)})


def _shares(
    meeting: Meeting, part: Range, by: GroupBy, label: Callable[[str], str]
) -> Iterator[tuple[str, str, str | None, Interval]]:
    """Yield the key, name, address and share of the time of each group that the meeting counts towards."""
    whole, zone = (part.start, part.end), part.zone
    if by == "weekday":
        for day in part.days():
            share = max(part.start, zone.midnight(day)), min(part.end, zone.midnight(day + DAY))
            yield weekday_name(day), weekday_name(day), None, share
    elif by == "title":
        yield exact_key(meeting.event.title), meeting.event.title or "(no title)", None, whole
    else:
        for copy in meeting.copies:
            if by == "calendar":
                if is_busy(copy):
                    yield copy.calendar_id, label(copy.calendar_id), None, whole
                continue
            for person in filter(None, (*copy.attendees, copy.organizer)):
                name = person.name or person.email
                if name and not (person.is_me or person.is_resource or person.status == "declined"):
                    yield (person.email or name).casefold(), name, person.email, whole


def _row(group: _Group) -> Row:
    row: Row = {"name": shorten(group.name, _NAME_LENGTH)}
    if group.email and group.email != group.name:
        row["email"] = shorten(group.email, _NAME_LENGTH)
    return row | {"minutes": minutes_in(group.intervals), "events": len(group.meetings)}
