"""Declares the tool that says what any app has changed."""

from pydantic import Field

from rcc.arguments import Limit, Name, Names
from rcc.changes import answer
from rcc.store.context import Context
from rcc.times.ranges import Range
from rcc.times.zones import DAY
from rcc.tools.declaration import Reply, tool
from rcc.tools.shared import Ranged, range_fields
from rcc.wire.records import Kind


class ListChangesArgs(Ranged):
    since: Name | None = Field(None, description="A past time; default: when last asked")
    calendars: Names | None = None
    lists: Names | None = None
    limit: Limit = 30


@tool("reads")
def list_changes(ctx: Context, args: ListChangesArgs) -> Reply:
    """What any app or person added, changed (with was) or removed, among events and reminders in a range
    (default: the next 30 days). rcc watches from the first call on."""
    today = ctx.zone.day(ctx.now)
    span = args.range(Range.of_days(today, today + DAY * 29, ctx.zone), ctx.now)
    names: dict[Kind, list[str] | None] = {"event": args.calendars, "reminder": args.lists}
    named = {kind: ctx.calendars.select(kind, each) for kind, each in names.items() if each}
    scope = named or dict.fromkeys(names, ())
    data = answer.list_changes(ctx, args.since, span, scope, any_due=not args.has_range, limit=args.limit)
    return Reply(data, range_fields(ctx, span))
