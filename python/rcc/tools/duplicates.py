"""Declares the tool that finds items that were saved more than once."""

from collections.abc import Sequence

from pydantic import Field

from rcc.arguments import Limit, Names
from rcc.duplicates import describe_group, group_duplicates, order_of
from rcc.errors import RccError
from rcc.planning.gather import ItemReader
from rcc.replies.rows import drop_empty
from rcc.store.calendars import TOOLSET_OF
from rcc.store.context import Context
from rcc.times.ranges import Range, days_around
from rcc.tools.declaration import Reply, tool
from rcc.tools.shared import Paged, Ranged, covered_fields
from rcc.wire.calls import ScanEvents, ScanReminders
from rcc.wire.records import Item, Kind


class FindDuplicatesArgs(Paged, Ranged):
    limit: Limit = 25
    kind: Kind | None = Field(None, description="Default: event")
    calendars: Names | None = None
    lists: Names | None = None
    across_calendars: bool = False


@tool("reads", like="get_agenda")
def find_duplicates(ctx: Context, args: FindDuplicatesArgs) -> Reply:
    """Find events (default: a year each way) or open reminders with the same title and time. Each group says
    which copy to keep and what differs. Deleting the ids in removable (scope all) loses nothing."""
    pager = args.pager(ctx, tuple[int, list[str]])
    kind = args.kind or ("reminder" if args.lists else "event")
    if TOOLSET_OF[kind] not in ctx.config.toolsets:
        raise RccError("unsupported", f"The {TOOLSET_OF[kind]} toolset is off. Give the other kind.")
    if args.lists if kind == "event" else args.calendars:
        raise RccError("invalid_argument", "Give calendars for the kind event, and lists for reminder.")
    span = args.range(days_around(365, 365, ctx.zone, pager.now), pager.now)
    items, covered = _events(ctx, args, span) if kind == "event" else (_reminders(ctx, args, span), span)
    groups = group_duplicates(ctx, items, across_calendars=args.across_calendars)
    later = (each for each in groups if pager.after is None or order_of(each) > pager.after)
    page = pager.take((order_of(each), row) for each in later if (row := describe_group(ctx, each)))
    removable = [each for row in page.rows for each in row.pop("remove", ())]
    extra = {"pagination": page.pagination | {"total": len(groups)}} | drop_empty({"removable": removable})
    if kind == "event" or args.has_range:
        extra |= covered_fields(ctx, covered if page.pagination["has_more"] else span, covered)
    return Reply(page.rows, extra)


def _events(ctx: Context, args: FindDuplicatesArgs, span: Range) -> tuple[Sequence[Item], Range]:
    scan = ScanEvents(
        calendar_ids=ctx.calendars.select("event", args.calendars), start=span.start, end=span.end
    )
    return ItemReader(ctx).events_of_long_range(scan, span)


def _reminders(ctx: Context, args: FindDuplicatesArgs, span: Range) -> Sequence[Item]:
    start, end = (span.start, span.end) if args.has_range else (None, None)
    lists = ctx.calendars.select("reminder", args.lists)
    return ctx.call_helper(
        ScanReminders(calendar_ids=lists, completed=False, due_start=start, due_end=end)
    ).items
