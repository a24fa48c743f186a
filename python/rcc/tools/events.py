"""Reading events."""

from msgspec.structs import replace
from pydantic import Field

from rcc.arguments import Name, Names
from rcc.errors import RccError
from rcc.replies.rows import full_row
from rcc.replies.scans import ScanPosition, read_scan
from rcc.replies.upcoming import next_occurrences
from rcc.store.context import Context
from rcc.store.lookup import fetch_event
from rcc.targets import EventTarget, find_event
from rcc.times.ranges import Range, window_range
from rcc.times.zones import DAY
from rcc.tools.declaration import Reply, tool
from rcc.tools.shared import Detailed, NotesFrom, Paged, Ranged, search_words, with_notes_from, zone_or_local
from rcc.wire.calls import ScanEvents


class ListEventsArgs(Paged, Detailed, Ranged):
    calendars: Names | None = None
    time_zone: Name | None = Field(None, description="To read the range and show times in")


class SearchEventsArgs(ListEventsArgs):
    text: Name | None = Field(None, description="Words that must all be in the title or location")
    search_notes: bool = False
    attendee: Name | None = Field(None, description="Part of a guest's name or address")


class GetEventArgs(EventTarget):
    notes_from: NotesFrom = 0


@tool("reads")
def list_events(ctx: Context, args: ListEventsArgs) -> Reply:
    """List events that overlap a range (default next_7_days), by start.
    For "what's on" a day or week, get_agenda is shorter and adds reminders."""
    return _page(ctx, args)


@tool("reads")
def search_events(ctx: Context, args: SearchEventsArgs) -> Reply:
    """Find events by text or attendee, by start. The default range is a year each way;
    for the next one, pass from: "today"."""
    if not args.text and not args.attendee:
        raise RccError("invalid_argument", "Give text or attendee. To see every event, use list_events.")
    return _page(ctx, args)


@tool("reads")
def get_event(ctx: Context, args: GetEventArgs) -> Reply:
    """Read one event in full: notes, attendees, alarms, recurrence, meeting link."""
    event, is_occurrence = find_event(ctx, args)
    if is_occurrence or not event.slot:
        return Reply(with_notes_from(ctx, full_row(ctx, event), args.notes_from))
    first = fetch_event(ctx, ctx.ids.of(event).id, event.slot)
    row = full_row(ctx, event, remember=first is not None and not first.detached)
    if first is None or first.detached:  # the series' start is no longer one of its occurrences
        del row["locator"], row["occurrence_date"]
    if upcoming := next_occurrences(ctx, event):
        row["next_occurrences"] = upcoming
    return Reply(with_notes_from(ctx, row, args.notes_from))


def _page(ctx: Context, args: ListEventsArgs) -> Reply:
    pager = args.pager(ctx, ScanPosition)
    zone = zone_or_local(ctx, args.time_zone)
    filters = {}
    if isinstance(args, SearchEventsArgs):
        today = zone.day(pager.now)
        span = args.range(Range.of_days(today - DAY * 365, today + DAY * 365, zone), pager.now)
        filters = {
            "words": search_words(args.text) if args.text else (),
            "search_notes": args.search_notes,
            "attendee": args.attendee and " ".join(search_words(args.attendee)),
        }
    else:
        span = args.range(window_range("next_7_days", zone, pager.now), pager.now)
    scan = ScanEvents(
        calendar_ids=ctx.calendars.select("event", args.calendars), start=span.start, end=span.end
    )
    page = read_scan(ctx, pager, replace(scan, **filters), full=args.include_details, zone=zone)
    shown_in = {"time_zone": zone.name, "as_of": zone.iso(ctx.now)}
    return Reply(page.rows, {"pagination": page.pagination, "range": span.echo(), **shown_in})
