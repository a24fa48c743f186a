"""Declares the tools that list accounts, calendars and reminder lists."""

from rcc.arguments import Arguments
from rcc.errors import RccError
from rcc.replies.rows import Row, drop_empty
from rcc.replies.sizes import DATA_BYTES, REPLY_LIMIT, take_fitting
from rcc.store.calendars import NOUN
from rcc.store.context import Context
from rcc.tools.declaration import Reply, tool
from rcc.wire.records import Calendar, Kind


@tool("reads")
def list_sources(ctx: Context, args: Arguments) -> Reply:
    """List the accounts that hold calendars and reminder lists."""
    held: dict[Kind, list[Calendar]] = {}
    calendars, refusals = ctx.calendars, []
    for kind in NOUN:
        try:
            held[kind] = calendars.visible(kind)
        except RccError as error:
            refusals.append(error)
            ctx.warn(error.code, error.message)
    if not held:
        raise refusals[0]
    rows = []
    for source in sorted(calendars.sources(), key=lambda source: (source.title, source.id)):
        counts = {f"{NOUN[kind]}s": sum(each.source_id == source.id for each in held[kind]) for kind in held}
        row = {"id": calendars.source_id(source), "title": source.title, "type": source.type}
        rows.append(row | drop_empty(counts))
    return _listed(ctx, rows)


@tool("reads")
def list_calendars(ctx: Context, args: Arguments) -> Reply:
    """List event calendars. Other tools take their titles directly."""
    return _listed(ctx, ctx.calendars.rows("event", ctx.calendars.visible("event")))


@tool("reads")
def list_reminder_lists(ctx: Context, args: Arguments) -> Reply:
    """List reminder lists, with their counts of open reminders."""
    calendars = ctx.read_calendars(count_open=True)
    return _listed(ctx, calendars.rows("reminder", calendars.visible("reminder")))


def _listed(ctx: Context, rows: list[Row]) -> Reply:
    """Reply with as many rows as fit, and warn if that is not all."""
    kept = take_fitting(rows, DATA_BYTES)
    if len(kept) < len(rows):
        ctx.warn(
            "truncated",
            f"Only {len(kept)} of {len(rows)} fit in {REPLY_LIMIT}. The others still work by title.",
        )
    return Reply(kept)
