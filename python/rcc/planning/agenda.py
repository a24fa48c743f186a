"""Builds the agenda: each day's events, reminders, conflicts and free time, in one reply."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import partial

from rcc.errors import RccError
from rcc.planning.agenda_rows import AgendaRows, clock_span
from rcc.planning.busy import why_not_busy
from rcc.planning.conflicts import find_conflicts
from rcc.planning.gaps import busy_intervals, future_part, gaps_in
from rcc.planning.gather import STORE_FAILURES, ItemReader, scan_bounds
from rcc.planning.hours import Hours
from rcc.planning.meetings import Meeting, meetings_of
from rcc.replies.extras import with_extras
from rcc.replies.rows import Row, is_overdue
from rcc.replies.sizes import DATA_BYTES, size_of
from rcc.store.context import Context
from rcc.times.intervals import Interval, common, merged
from rcc.times.ranges import Range
from rcc.times.zones import DAY, weekday_name
from rcc.wire.records import Event, Reminder

FIRST_OVERDUE = 5
SHORTEST_GAP = 15  # minutes

# About the most that one reply can hold. Reading more would be wasted.
_REPLY_DAYS = 366
_REPLY_EVENTS = 600
_REPLY_REMINDERS = 1200
_DAYS_BYTES = DATA_BYTES - 7_000  # the rest is for the overdue reminders


@dataclass(slots=True)
class _Sources:
    """Holds what was read for an agenda. A source is None if it is switched off or failed.

    `unknown` holds the times at which an event that could not be read may be. They are never shown as free.
    """

    span: Range
    meetings: list[Meeting] | None = None
    busy: list[Interval] | None = None
    unknown: list[Interval] = field(default_factory=list)
    reminders: Sequence[Reminder] | None = None
    incomplete: list[str] = field(default_factory=list)
    errors: list[RccError] = field(default_factory=list)


@dataclass(slots=True)
class _Day:
    day: date
    meetings: list[Meeting] = field(default_factory=list)
    reminders: list[Reminder] = field(default_factory=list)


def build_agenda(
    ctx: Context,
    asked: Range,
    calendars: Sequence[str] | None,
    lists: Sequence[str] | None,
    *,
    whole: bool,
    rows_type: type[AgendaRows] = AgendaRows,
) -> tuple[Row, Range]:
    """Return the agenda and the range that it covers. Unless `whole`, it has only the days that fit a
    reply.
    """
    sources = _read(ctx, asked, calendars, lists, whole, rows_type.needs_notes)
    days = _by_day(sources)
    _load_extras(ctx, days, None if whole else _REPLY_REMINDERS)
    late = [each for each in sources.reminders or () if is_overdue(each, ctx.now, ctx.zone)]
    going = [each for each in sources.meetings or () if not each.is_canceled_or_declined]
    rows = rows_type(ctx, asked.zone, going, [each for day in days for each in day.reminders])
    data: Row = {"days": []}
    conflicts: list[Row] = []
    room = _DAYS_BYTES
    for day in days:
        row = _day_row(ctx, sources, rows, day)
        if not whole and (room := room - size_of(row)) < 0:
            if data["days"]:
                break
            _thin_out(ctx, row)
        conflicts += row.pop("conflicts", ())
        data["days"].append(row)
        rows.mark_seen(
            day.meetings[: len(row.get("events", ()))], day.reminders[: len(row.get("reminders", ()))]
        )
    shown = days[: len(data["days"])]
    covered = _through(asked, shown[-1].day)
    if sources.reminders is not None:
        listed = {each.id for day in shown for each in day.reminders}
        data["overdue"] = _overdue(ctx, covered, [each for each in late if each.id not in listed], rows_type)
    if sources.meetings is not None:
        off = (
            each
            for each in sources.meetings
            if each.is_canceled_or_declined and each.overlaps(covered.start, covered.end)
        )
        data |= {"conflicts": conflicts, "omitted": dict(Counter(why_not_busy(each.event) for each in off))}
    if calendars and sources.busy is not None:
        data["free_counts_only"] = list(map(ctx.calendars.label, ctx.calendars.select("event", calendars)))
    if sources.incomplete:
        data["incomplete"] = sources.incomplete
    return data, covered


def _through(span: Range, last: date) -> Range:
    """Return the part of a range up to the end of the day `last`."""
    return Range(span.start, min(span.end, span.zone.midnight(last + DAY)), span.zone)


def _read(
    ctx: Context,
    asked: Range,
    calendars: Sequence[str] | None,
    lists: Sequence[str] | None,
    whole: bool,
    with_notes: bool,
) -> _Sources:
    """Read the events and the reminders. Raises only if neither can be read."""
    sources = _Sources(asked if whole else _through(asked, asked.first_day + DAY * (_REPLY_DAYS - 1)))
    ctx.calendars  # noqa: B018 - if the calendars cannot be listed, fail once and at once
    catalog_faults = ctx.unreadable_warnings()
    if "calendar" in ctx.config.toolsets:
        with _source(sources, "events", ItemReader(ctx, catalog_faults.copy())) as reader:
            events = _events_that_fit(reader, sources, calendars, whole, with_notes)
            sources.meetings = meetings_of(ctx, events, asked.zone)
            hidden = (
                reader.hidden_events(scan_bounds(ctx, sources.span)) if sources.span.end > ctx.now else ()
            )
            if not catalog_faults:  # otherwise a whole calendar may be missing
                sources.busy = busy_intervals([*events, *hidden], ctx.zone)
                sources.unknown = merged(reader.unknown)
    if "reminders" in ctx.config.toolsets:
        with _source(sources, "reminders", ItemReader(ctx, catalog_faults.copy())) as reader:
            sources.reminders = reader.open_reminders(lists, max(scan_bounds(ctx, sources.span)[1], ctx.now))
    if sources.meetings is None and sources.reminders is None:
        raise sources.errors[0]
    return sources


@contextmanager
def _source(sources: _Sources, name: str, reader: ItemReader) -> Iterator[ItemReader]:
    """Record a store's failure or a partial read in `sources`, so that the other source can still answer."""
    try:
        yield reader
        if reader.faults:
            sources.incomplete.append(name)
    except RccError as error:
        if error.code not in STORE_FAILURES:
            raise
        sources.incomplete.append(name)
        sources.errors.append(error)
        unknown = "Events and free time are" if name == "events" else "Reminders are"
        reader.ctx.warn(error.code, f"{unknown} unknown. {error.message}")


def _events_that_fit(
    reader: ItemReader, sources: _Sources, calendars: Sequence[str] | None, whole: bool, with_notes: bool
) -> Sequence[Event]:
    """Read about as many events as a reply holds, and shorten `sources.span` to the days read in full."""
    ctx, span = reader.ctx, sources.span
    limit = None if whole or span.first_day == span.last_day else _REPLY_EVENTS
    read = partial(reader.events, calendars, with_notes=with_notes)
    events, has_more = read(scan_bounds(ctx, span), limit=limit)
    if not has_more:
        return events
    stopped = events[-1].timing.start
    last = min(span.zone.day(stopped), ctx.zone.day(stopped)) - DAY
    sources.span = _through(span, max(last, span.first_day))
    return events if last >= span.first_day else read(scan_bounds(ctx, sources.span))[0]


def _by_day(sources: _Sources) -> list[_Day]:
    span, zone = sources.span, sources.span.zone
    days = {day: _Day(day) for day in span.days()}
    for meeting in sorted(sources.meetings or (), key=lambda each: not each.all_day):
        if not meeting.is_canceled_or_declined and meeting.overlaps(span.start, span.end):
            part = Range(max(meeting.start, span.start), min(meeting.end, span.end), zone)
            for day in part.days():
                days[day].meetings.append(meeting)
    for reminder in sources.reminders or ():
        if (due := reminder.due) and (due.day or span.start <= due.at < span.end):
            day = date.fromisoformat(due.day) if due.day else zone.day(due.at)
            if day in days:
                days[day].reminders.append(reminder)
    return list(days.values())


def _load_extras(ctx: Context, days: list[_Day], limit: int | None) -> None:
    """Give the first reminders their extras. The scan left those out, as it also reads all overdue ones."""
    loaded = with_extras(ctx, [each for day in days for each in day.reminders][:limit])
    for day in days:
        day.reminders = [loaded.get(each.id, each) for each in day.reminders]


def _day_row(ctx: Context, sources: _Sources, rows: AgendaRows, entry: _Day) -> Row:
    """Return one day's row. It includes the day's conflicts, so that they count towards its size."""
    day, zone = entry.day, sources.span.zone
    bounds = max(zone.midnight(day), sources.span.start), _through(sources.span, day).end
    row: Row = {"date": day.isoformat(), "weekday": weekday_name(day)}
    if sources.meetings is not None:
        conflicts = find_conflicts(entry.meetings, bounds)
        clashing = {each for conflict in conflicts for each in conflict.meetings}
        row["events"] = [rows.meeting(each, day, in_conflict=each in clashing) for each in entry.meetings]
        row["conflicts"] = [rows.conflict(each, day) for each in conflicts]
    if sources.reminders is not None:
        row["reminders"] = rows.reminders(entry.reminders, day)
    hours = Hours(ctx.zone, ctx.config.working_hours, ctx.config.working_days)
    hours_left = hours.intervals(future_part(bounds, ctx.now))
    if sources.busy is not None and not common(hours_left, sources.unknown):
        gaps = gaps_in(hours_left, sources.busy, SHORTEST_GAP)
        row["free"] = [clock_span(*gap, day, zone) | {"minutes": (gap[1] - gap[0]) // 60} for gap in gaps]
        if not gaps and not hours.includes(day):
            row["day_off"] = True
    return row


def _thin_out(ctx: Context, row: Row) -> None:
    """Drop entries from a day that is too big for a reply by itself, and count them in `left_out`."""
    left_out: Counter[str] = Counter()
    while size_of(row) > _DAYS_BYTES:
        name = max(("events", "reminders", "conflicts"), key=lambda name: size_of(row.get(name, ())))
        kept = len(row[name]) * 3 // 4
        left_out[name] += len(row[name]) - kept
        del row[name][kept:]
    row["left_out"] = dict(left_out)
    ctx.warn(
        "truncated",
        f"{row['date']} is too full for one reply (left_out). Page through list_events or list_reminders.",
    )


def _overdue(ctx: Context, span: Range, late: list[Reminder], rows_type: type[AgendaRows]) -> Row:
    first = list(with_extras(ctx, late[:FIRST_OVERDUE]).values())
    rows = rows_type(ctx, span.zone, [], first)
    rows.mark_seen([], first)
    return {"count": len(late), "items": rows.reminders(first, None)}
