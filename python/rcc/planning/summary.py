"""Totals the time spent in meetings, by calendar, guest, title or period."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from rcc.planning.busy import is_busy, why_not_busy
from rcc.planning.meetings import Meeting
from rcc.replies.rows import Row, drop_empty
from rcc.replies.sizes import DATA_BYTES, shorten, take_fitting
from rcc.text import exact_key
from rcc.times.intervals import Interval, minutes_in
from rcc.times.ranges import Range
from rcc.times.zones import DAY, WEEKDAYS, Zone, weekday_name

Period = Literal["day", "week", "month"]
GroupBy = Literal["calendar", "attendee", "domain", "title", "weekday", Period]

_BRIEF_BYTES = 1_400  # of groups, so that the whole reply is under 2 KB
_TABLE_BYTES = 9_000  # where they are periods or are split into them, since each of those is wanted
_NAME_LENGTH = 80

# What the period that holds a day is called. A week goes by its Monday.
_PERIODS: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: (day - DAY * day.weekday()).isoformat(),
    "month": lambda day: day.isoformat()[:7],
}


@dataclass(slots=True)
class _Group:
    name: str
    email: str | None
    intervals: list[Interval] = field(default_factory=list)
    meetings: set[Meeting] = field(default_factory=set)


def summarize(
    meetings: Sequence[Meeting],
    span: Range,
    by: GroupBy,
    label: Callable[[str], str],
    limit: int | None,
    split_by: Period | None = None,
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
    if by in _PERIODS:
        order = sorted(rows)
    else:
        order = sorted(
            rows, key=WEEKDAYS.index if by == "weekday" else lambda key: (-rows[key]["minutes"], key)
        )
    if limit and by in _PERIODS:  # keep the busiest, in date order
        busiest = set(sorted(order, key=lambda key: -rows[key]["minutes"])[:limit])
        order.sort(key=lambda key: key not in busiest)
    shown = [rows[key] | _split(groups[key], split_by, span.zone) for key in order[:limit]]
    is_table = split_by or by in _PERIODS
    kept = take_fitting(shown, DATA_BYTES if limit else _TABLE_BYTES if is_table else _BRIEF_BYTES)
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
    whole = part.start, part.end
    if by == "weekday" or by in _PERIODS:
        for day, share in _by_day(part):
            period = _PERIODS.get(by, weekday_name)(day)
            yield period, period, None, share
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
                if not name or person.is_me or person.is_resource or person.status == "declined":
                    continue
                if by == "attendee":
                    yield (person.email or name).casefold(), name, person.email, whole
                elif domain := (person.email or "").casefold().partition("@")[2]:
                    yield domain, domain, None, whole


def _by_day(part: Range) -> Iterator[tuple[date, Interval]]:
    for day in part.days():
        yield day, (max(part.start, part.zone.midnight(day)), min(part.end, part.zone.midnight(day + DAY)))


def _split(group: _Group, period: Period | None, zone: Zone) -> Row:
    """Return the field that gives a group's minutes in each period, in order."""
    if period is None:
        return {}
    shares: dict[str, list[Interval]] = {}
    for interval in group.intervals:
        for day, share in _by_day(Range(*interval, zone)):
            shares.setdefault(_PERIODS[period](day), []).append(share)
    return {f"by_{period}": {name: minutes_in(shares[name]) for name in sorted(shares)}}


def _row(group: _Group) -> Row:
    row: Row = {"name": shorten(group.name, _NAME_LENGTH)}
    if group.email and group.email != group.name:
        row["email"] = shorten(group.email, _NAME_LENGTH)
    return row | {"minutes": minutes_in(group.intervals), "events": len(group.meetings)}
