"""Finds free time. It offers none at a time when an event that could not be read might be."""

from collections.abc import Sequence
from dataclasses import dataclass

from rcc.errors import RccError
from rcc.planning.agenda_rows import clock_span, meeting_times
from rcc.planning.busy import why_not_busy
from rcc.planning.gaps import busy_intervals, future_part, gaps_in, shared_hours
from rcc.planning.gather import MAX_EVENTS, ItemReader, scan_bounds, too_many_events
from rcc.planning.hours import Hours
from rcc.planning.meetings import Meeting, meetings_of
from rcc.replies.rows import Row, drop_empty
from rcc.replies.sizes import shorten
from rcc.store.context import Context
from rcc.times.intervals import Interval, common, merged, within, without
from rcc.times.ranges import Range
from rcc.times.zones import Zone, weekday_name
from rcc.wire.records import Event

MAX_IGNORED = 20

_MAX_DATES = 10
_FIRST_LOOK = 32 * 86_400


@dataclass(frozen=True, slots=True)
class FreeTimeQuery:
    minutes: int
    buffer_minutes: int
    hours: Sequence[Hours]  # the user's, then those of other zones
    calendars: Sequence[str] | None
    limit: int


def find_free_gaps(ctx: Context, asked: Range, wanted: FreeTimeQuery) -> tuple[Row, Range]:
    """Return `find_free_time`'s data and the range it covers, which ends at the first gap past the limit."""
    zone, mine = asked.zone, wanted.hours[0]
    ctx.calendars.select("event", wanted.calendars)  # a wrong name is an error even where nothing is read
    start, end = future_part((asked.start, asked.end), ctx.now)
    gaps, hours, events = search_gaps(ctx, Range(start, end, zone), wanted)
    covered = Range(asked.start, gaps[wanted.limit][0], zone) if len(gaps) > wanted.limit else asked
    if not gaps_in(hours, [], wanted.minutes):
        ctx.warn("no_working_hours", _why_no_hours((start, end), wanted))
    data: Row = {
        "slots": [_gap_row(gap, zone, wanted.hours[1:]) for gap in gaps[: wanted.limit]],
        **_ignored(ctx, meetings_of(ctx, events, mine.zone), within(hours, (start, covered.end)), zone),
        "working_hours": mine.clock,
        "days": list(mine.days),
    }
    if mine.zone.name != zone.name:
        data["working_hours_zone"] = mine.zone.name
    return data, covered


def search_gaps(
    ctx: Context, span: Range, wanted: FreeTimeQuery
) -> tuple[list[Interval], list[Interval], list[Event]]:
    """Read further ahead until there are enough gaps. Returns them, and the hours and events searched."""
    reader = ItemReader(ctx, ctx.unreadable_warnings())
    if reader.faults:  # a whole calendar may be missing
        reader.unknown.append((span.start, span.end))
    visible: dict[tuple[str, str | None], Event] = {}
    hidden: list[Event] = []
    gaps: list[Interval] = []
    hours: list[Interval] = []
    read_until, step, pad = span.start, _FIRST_LOOK, wanted.buffer_minutes * 60
    while read_until < span.end and len(gaps) <= wanted.limit:
        horizon = min(span.end, read_until + step)
        bounds = scan_bounds(ctx, Range(read_until - pad, horizon + pad, span.zone))
        visible |= {(each.id, each.slot): each for each in reader.events(wanted.calendars, bounds)[0]}
        hidden += reader.hidden_events(bounds)
        if len(visible) > MAX_EVENTS:
            raise too_many_events()
        hours = shared_hours(wanted.hours, (span.start, horizon))
        busy = busy_intervals([*visible.values(), *hidden], wanted.hours[0].zone, wanted.buffer_minutes)
        gaps = gaps_in(without(hours, merged(reader.unknown)), busy, wanted.minutes)
        read_until, step = horizon, step * 2
    if doubtful := common(hours, merged(reader.unknown)):
        if not gaps:
            raise RccError(
                "unsupported",
                f"Free time is unknown, because some events could not be read. {reader.faults[0].message} "
                "Once that is fixed, try again.",
            )
        ctx.warn("unreadable", f"Free time is unknown, and left out, on {_dates(doubtful, span.zone)}.")
    return gaps, hours, list(visible.values())


def _dates(intervals: list[Interval], zone: Zone) -> str:
    days = list(dict.fromkeys(zone.day(start).isoformat() for start, _ in intervals))
    return ", ".join(days[:_MAX_DATES]) + " and later dates" * (len(days) > _MAX_DATES)


def _why_no_hours(bounds: Interval, wanted: FreeTimeQuery) -> str:
    """Explain why a range has no usable working hours, so that it is not taken for a full calendar."""
    mine = wanted.hours[0]
    if bounds[0] >= bounds[1]:
        return "That range is over, and free time is never in the past."
    if gaps_in(mine.intervals(bounds), [], wanted.minutes):
        return (
            f"The zones never share {wanted.minutes} minutes of working hours in that range. Widen the hours."
        )
    return (
        f"What is left of that range has no {wanted.minutes} minutes within {mine.clock} on "
        f"{', '.join(mine.days) or 'no day'}, whatever the calendars hold. Pass working_hours or days."
    )


def _gap_row(gap: Interval, zone: Zone, others: Sequence[Hours]) -> Row:
    start, end = gap
    return drop_empty(
        {
            "start_local": zone.iso(start),
            "end_local": zone.iso(end),
            "weekday": weekday_name(zone.day(start)),
            "minutes": (end - start) // 60,
            "also_in": {each.zone.name: _as_seen_in(each.zone, gap) for each in others},
        }
    )


def _as_seen_in(zone: Zone, gap: Interval) -> str:
    """Format a gap in another zone, as `Tue 09:00-10:00`."""
    day = zone.day(gap[0])
    return "{} {start}-{end}".format(weekday_name(day)[:3], **clock_span(*gap, day, zone))


def _ignored(ctx: Context, meetings: list[Meeting], hours: list[Interval], zone: Zone) -> Row:
    """List the events in working hours that did not count as busy, naming a series once.

    All-day events come first, because one of them may be leave that nobody marked as busy.
    """
    passed_over = [each for each in meetings if not each.busy and within(hours, (each.start, each.end))]
    passed_over.sort(key=lambda each: why_not_busy(each.event) != "all_day")
    by_series: dict[tuple[str, str | None], list[Meeting]] = {}
    for meeting in passed_over:
        by_series.setdefault((meeting.event.id, why_not_busy(meeting.event)), []).append(meeting)
    rows = []
    for (_, reason), (meeting, *later) in list(by_series.items())[:MAX_IGNORED]:
        day = zone.day(meeting.start)
        row = {
            "title": shorten(meeting.event.title, 80),
            "calendar": ctx.calendars.label(meeting.event.calendar_id),
            "date": meeting.event.timing.first_day or day.isoformat(),
            **meeting_times(meeting, day, zone),
            "reason": reason,
            "occurrences": later and 1 + len(later),
        }
        rows.append(drop_empty(row))
    return {"ignored": rows} | drop_empty({"more_ignored": len(by_series) - len(rows)})
