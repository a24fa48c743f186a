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
from rcc.tools.shared import Paged, Ranged, range_fields
from rcc.wire.calls import ScanReminders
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
    is_ranged = kind == "event" or bool(args.window or args.from_ or args.to)
    items = _scan(ctx, args, kind, span if is_ranged else None)
    groups = group_duplicates(ctx, items, across_calendars=args.across_calendars)
    later = (each for each in groups if pager.after is None or order_of(each) > pager.after)
    page = pager.take((order_of(each), row) for each in later if (row := describe_group(ctx, each)))
    removable = [each for row in page.rows for each in row.pop("remove", ())]
    extra = {"pagination": page.pagination | {"total": len(groups)}} | drop_empty({"removable": removable})
    return Reply(page.rows, extra | (range_fields(ctx, span) if is_ranged else {}))


def _scan(ctx: Context, args: FindDuplicatesArgs, kind: Kind, span: Range | None) -> Sequence[Item]:
    if kind == "event":
        assert span
        return ItemReader(ctx).events(args.calendars, (span.start, span.end), part=None)[0]
    start, end = (span.start, span.end) if span else (None, None)
    lists = ctx.calendars.select("reminder", args.lists)
    return ctx.call_helper(
        ScanReminders(calendar_ids=lists, completed=False, due_start=start, due_end=end)
    ).items
