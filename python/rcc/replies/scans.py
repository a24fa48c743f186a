"""Reads one page of a scan of events or reminders from the store."""

from collections.abc import Callable, Sequence
from typing import Annotated, NamedTuple

from msgspec import Meta
from msgspec.structs import replace

from rcc.errors import RccError
from rcc.replies.brief import brief_row
from rcc.replies.extras import require_decided, warn_if_unknown
from rcc.replies.latest import latest_first
from rcc.replies.paging import Page, Pager
from rcc.replies.rows import Row, RowBuilder, slot_of
from rcc.replies.sizes import LIST_NOTES
from rcc.store.context import Context
from rcc.times.zones import Zone
from rcc.wire.calls import EventPage, ReminderPage, ScanEvents, ScanKey, ScanReminders
from rcc.wire.records import ALL_PARTS, Event, Item, Reminder

SCAN_SECONDS = 10.0  # after this long, a scan of events returns what it has


class ScanPosition(NamedTuple):
    """The key in a scan's cursor: an item's place in the order, and the state of the store it was read in."""

    at: Annotated[int, Meta(gt=-(1 << 38), lt=1 << 38)] | None
    short_id: str  # empty where time ran out, which is before every event that starts at `at`
    slot: str | None
    process: str
    epoch: int  # counts the store's changes, as that process saw them


def scan_seconds(ctx: Context) -> float:
    """Return how long one request may scan events, which is well within the helper's time limit."""
    return min(SCAN_SECONDS, ctx.config.helper_timeout / 2)


def read_scan(
    ctx: Context,
    pager: Pager[ScanPosition],
    scan: ScanEvents | ScanReminders,
    *,
    full: bool,
    brief: bool = False,
    latest: bool = False,
    zone: Zone | None = None,
    more_fields: Callable[[Sequence[Item]], list[Row]] | None = None,
) -> Page:
    """Return the scan's next page. `more_fields` gives extra fields for each item's row.

    Rows are `full`, or else `brief`, or else ordinary. `latest` reverses a scan of events.
    Raises `cursor_stale` if this process has seen the store change since it made the cursor.
    """
    after, runtime = pager.after, ctx.runtime
    scan = replace(scan, limit=pager.limit, after=after and _scan_key(ctx, after))
    if full:
        scan = replace(scan, parts=ALL_PARTS, notes_limit=LIST_NOTES)
    found: EventPage | ReminderPage
    if isinstance(scan, ScanEvents):
        scan = replace(scan, seconds=scan_seconds(ctx))
        found = latest_first(ctx, scan) if latest else ctx.call_helper(scan)
    else:
        found = ctx.call_helper(scan)
    if isinstance(scan, ScanReminders) and isinstance(found, ReminderPage):
        require_decided(ctx, scan, found)
    items, epoch = found.items, runtime.helper.epoch
    if after and after.process == runtime.token and after.epoch != epoch:
        raise _stale()
    builder = RowBuilder(ctx, items, zone)
    rows = [builder.row(item, full=full) for item in items]
    if more_fields:
        rows = [row | more for row, more in zip(rows, more_fields(items), strict=True)]
    if brief and not full:
        rows = [brief_row(row, ctx.zone) for row in rows]
    keys = (
        ScanPosition(_sort_time(scan, each), builder.id(each), slot_of(each), runtime.token, epoch)
        for each in items
    )
    keyed_rows: list[tuple[ScanPosition, Row | None]] = list(zip(keys, rows, strict=True))
    if isinstance(found, EventPage) and found.stopped_at is not None:
        keyed_rows.append((ScanPosition(found.stopped_at, "", None, runtime.token, epoch), None))
    page = pager.take(keyed_rows, more=found.has_more)
    if isinstance(found, ReminderPage):
        page.pagination["total"] = found.total
        warn_if_unknown(ctx, items)
    for item in items[: len(page.rows)]:
        builder.mark_seen(item, full=full)
    if any("notes_truncated" in row for row in page.rows):
        ctx.warn(
            "truncated", "Long notes were cut (notes_truncated). get_event or get_reminder reads them whole."
        )
    return page


def _scan_key(ctx: Context, position: ScanPosition) -> ScanKey:
    if not position.short_id:
        return ScanKey(at=position.at, id="")
    identity = ctx.ids.identity(position.short_id)
    if identity is None:
        raise _stale()
    return ScanKey(at=position.at, id=identity.native_id, slot=position.slot)


def _sort_time(scan: ScanEvents | ScanReminders, item: Item) -> int | None:
    if isinstance(item, Event):
        return item.timing.start
    assert isinstance(item, Reminder) and isinstance(scan, ScanReminders)
    if scan.completed_in:
        return -(item.completed_at or 0)
    return item.due.at if item.due else None


def _stale() -> RccError:
    return RccError("cursor_stale", "The calendars changed since that page. Start again without the cursor.")
