"""Finding free time: only ever from calendars that were read whole."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from rcc.errors import RccError
from rcc.planning.busy import why_not_busy
from rcc.planning.gaps import busy_spans, gaps_in, shared_hours, still_to_come
from rcc.planning.gather import MAX_EVENTS, Reader, reach, too_many_events
from rcc.planning.hours import Hours
from rcc.planning.meetings import Meeting, meetings_of
from rcc.planning.short_rows import clock_span, when
from rcc.replies.rows import Row, drop_empty
from rcc.replies.sizes import shorten
from rcc.store.context import Context
from rcc.times.intervals import Interval, within
from rcc.times.ranges import Range
from rcc.times.zones import Zone, weekday_name
from rcc.wire.records import Event

MAX_IGNORED = 20

_FIRST_LOOK = 32 * 86_400


@dataclass(frozen=True, slots=True)
class Wanted:
    minutes: int
    buffer_minutes: int
    hours: Sequence[Hours]  # the user's, then those of other zones
    calendars: Sequence[str] | None
    limit: int


def find_slots(ctx: Context, asked: Range, wanted: Wanted) -> tuple[Row, Range]:
    """The slots and the range that they cover, which ends where the first one past the limit starts."""
    zone, mine = asked.zone, wanted.hours[0]
    ctx.calendars.select("event", wanted.calendars)  # a wrong name is an error even where nothing is read
    start, end = still_to_come((asked.start, asked.end), ctx.now)
    gaps, hours, events = _search(ctx, Range(start, end, zone), wanted)
    covered = Range(asked.start, gaps[wanted.limit][0], zone) if len(gaps) > wanted.limit else asked
    if not gaps_in(hours, [], wanted.minutes):
        ctx.warn("no_working_hours", _why_no_hours((start, end), wanted))
    data: Row = {
        "slots": [_slot(gap, zone, wanted.hours[1:]) for gap in gaps[: wanted.limit]],
        **_ignored(ctx, meetings_of(events, mine.zone), within(hours, (start, covered.end)), zone),
        "working_hours": mine.clock,
        "days": list(mine.days),
    }
    if mine.zone.name != zone.name:
        data["working_hours_zone"] = mine.zone.name
    return data, covered


def _search(ctx: Context, span: Range, wanted: Wanted) -> tuple[list[Interval], list[Interval], list[Event]]:
    """Reads ever further ahead until there are enough gaps. Also gives the hours and events it looked at."""
    reader = Reader(ctx, ctx.read_faults())
    visible: dict[tuple[str, str | None], Event] = {}
    hidden: list[Event] = []
    gaps: list[Interval] = []
    hours: list[Interval] = []
    read_until, step, pad = span.start, _FIRST_LOOK, wanted.buffer_minutes * 60
    while read_until < span.end and len(gaps) <= wanted.limit:
        horizon = min(span.end, read_until + step)
        bounds = reach(ctx, Range(read_until - pad, horizon + pad, span.zone))
        visible |= {(each.id, each.slot): each for each in reader.events(wanted.calendars, bounds)[0]}
        hidden += reader.hidden_events(bounds)
        if reader.faults:
            raise RccError(
                "unsupported",
                f"Free time is unknown, because some events could not be read. {reader.faults[0].message} "
                "Once that is mended, try again.",
            )
        if len(visible) > MAX_EVENTS:
            raise too_many_events()
        hours = shared_hours(wanted.hours, (span.start, horizon))
        busy = busy_spans([*visible.values(), *hidden], wanted.hours[0].zone, wanted.buffer_minutes)
        gaps = gaps_in(hours, busy, wanted.minutes)
        read_until, step = horizon, step * 2
    return gaps, hours, list(visible.values())


def _why_no_hours(bounds: Interval, wanted: Wanted) -> str:
    """So that no slots is not taken for a full calendar."""
    mine = wanted.hours[0]
    if bounds[0] >= bounds[1]:
        return "That range is over, and free time is never in the past."
    if gaps_in(mine.spans(bounds), [], wanted.minutes):
        return (
            f"The zones never share {wanted.minutes} minutes of working hours in that range. Widen the hours."
        )
    return (
        f"What is left of that range has no {wanted.minutes} minutes within {mine.clock} on "
        f"{', '.join(mine.days) or 'no day'}, whatever the calendars hold. Pass working_hours or days."
    )


def _slot(gap: Interval, zone: Zone, others: Sequence[Hours]) -> Row:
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
    day = zone.day(gap[0])
    return "{} {start}-{end}".format(weekday_name(day)[:3], **clock_span(*gap, day, zone))


def _ignored(ctx: Context, meetings: list[Meeting], hours: list[Interval], zone: Zone) -> Row:
    """A series is named once. All-day events come first: one of them may be leave that nobody marked."""
    passed_over = [each for each in meetings if not each.busy and within(hours, (each.start, each.end))]
    passed_over.sort(key=lambda each: why_not_busy(each.event) != "all_day")
    times: Counter[tuple[str, str | None]] = Counter()
    firsts: dict[tuple[str, str | None], Meeting] = {}
    for meeting in passed_over:
        key: tuple[str, str | None] = meeting.event.id, why_not_busy(meeting.event)
        firsts.setdefault(key, meeting)
        times[key] += 1
    rows = []
    for key, meeting in list(firsts.items())[:MAX_IGNORED]:
        day = zone.day(meeting.start)
        row = {
            "title": shorten(meeting.event.title, 80),
            "calendar": ctx.calendars.label(meeting.event.calendar_id),
            "date": meeting.event.timing.first_day or day.isoformat(),
            **when(meeting, day, zone),
            "reason": key[1],
            "occurrences": times[key] > 1 and times[key],
        }
        rows.append(drop_empty(row))
    return {"ignored": rows} | drop_empty({"more_ignored": len(firsts) - len(rows)})
