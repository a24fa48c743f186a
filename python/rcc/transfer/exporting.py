"""Gathers events and reminders from the store into one iCalendar file."""

import time
from collections.abc import Iterable, Sequence
from datetime import date

from msgspec.structs import replace

from rcc.errors import RccError, quoted
from rcc.ics.copying import copy_item
from rcc.ics.document import Document, IcsItem, derived_uid
from rcc.ics.from_records import event_item, reminder_item
from rcc.ics.originals import content_digest
from rcc.ics.series import FIRST_INSTANT, LAST_INSTANT
from rcc.replies.extras import warn_if_unknown
from rcc.store.context import Context
from rcc.store.fields import kind_of
from rcc.store.ids import identity_of
from rcc.store.lookup import fetch
from rcc.times.ranges import Range
from rcc.times.rules import with_month_ends
from rcc.times.slots import SeriesClock
from rcc.transfer.stored import with_exceptions
from rcc.wire.calls import ScanEvents, ScanReminders
from rcc.wire.records import Event, Item, Kind, Reminder

# EventKit can only be searched by date, and visits every occurrence of an endless series on the way.
FIRST_YEAR, YEARS_AHEAD = 1900, 30

Target = tuple[Kind, str]  # with a short id


def named_targets(ctx: Context, names: Sequence[str]) -> list[Target]:
    """Return the items with these ids. An occurrence's locator stands for its series."""
    targets: list[Target] = []
    for name in names:
        short_id = name.strip().partition("@")[0]
        known = ctx.ids.identity(short_id)
        if known is None or known.kind == "calendar" or fetch(ctx, known.kind, short_id) is None:
            raise RccError("not_found", f"No event or reminder has the id {quoted(name)} now.")
        targets.append((known.kind, short_id))
    return list(dict.fromkeys(targets))


def searchable_range(ctx: Context) -> Range | None:
    """Return the range that stands for all events, or None if the store can give them all."""
    if ctx.store_can("exposes_all_data"):
        return None
    return Range.of_days(
        date(FIRST_YEAR, 1, 1), date(ctx.zone.day(ctx.now).year + YEARS_AHEAD, 12, 31), ctx.zone
    )


def event_targets(ctx: Context, calendar_ids: Iterable[str], span: Range | None) -> list[Target]:
    start, end = (span.start, span.end) if span else (FIRST_INSTANT, LAST_INSTANT)
    scans = (
        ScanEvents(calendar_ids=(each,), start=start, end=end, one_per_series=True) for each in calendar_ids
    )
    return [target for scan in scans for target in _targets(ctx, ctx.call_helper(scan).items)]


def reminder_targets(ctx: Context, calendar_ids: tuple[str, ...], span: Range | None) -> list[Target]:
    start, end = (span.start, span.end) if span else (None, None)
    scan = ScanReminders(calendar_ids=calendar_ids, due_start=start, due_end=end)
    return _targets(ctx, ctx.call_helper(scan).items)


def _targets(ctx: Context, items: Sequence[Item]) -> list[Target]:
    issued = ctx.ids.issue(map(identity_of, items))
    return list(dict.fromkeys((kind_of(item), issued[item.id].id) for item in items))


def export(ctx: Context, targets: Sequence[Target]) -> tuple[bytes, dict[Kind, int]]:
    """Return the file, and how many items of each kind it holds."""
    document = Document.empty(ctx.zone)
    counts: dict[Kind, int] = {"event": 0, "reminder": 0}
    written: dict[str, str] = {}  # each UID's content digest
    for number, (kind, short_id) in enumerate(targets):
        if ctx.cancelled():
            raise RccError("timeout", "The export was stopped, and nothing was written.")
        if time.monotonic() > ctx.deadline - 5:
            message = "That is too much for one call, so nothing was exported."
            raise RccError("timeout", f"{message} Narrow it, or run `rcc export` in a terminal.")
        if record := fetch(ctx, kind, short_id, original=True):
            warn_if_unknown(ctx, [record])
            item = _as_item(ctx, record)
            digest = content_digest(item.components)
            # Two calendars can hold one UID, but a reader would take them for revisions of one item.
            uid = item.uid
            if written.get(uid, digest) != digest:
                uid = derived_uid(f"{uid} {digest}".encode())
            if uid not in written:
                written[uid] = digest
                copy_item(item, document, uid)
                counts[kind] += 1
        ctx.progress(number + 1, len(targets))
    return document.render(), counts


def _as_item(ctx: Context, record: Item) -> IcsItem:
    if record.original:
        return Document.parse(record.original.encode(), ctx.zone).items()[0]
    if isinstance(record, Reminder):
        if record.rule and record.due:
            first = SeriesClock.of_reminder(record.due, ctx.zone).first
            record = replace(record, rule=with_month_ends(record.rule, first))
        return reminder_item(record, ctx.zone)
    assert isinstance(record, Event)
    if record.rule:  # EventKit's plain monthly rule falls on the last day of a shorter month
        first = SeriesClock.of_event(record.timing, ctx.zone).first
        record = replace(record, rule=with_month_ends(record.rule, first))
    series = with_exceptions(ctx, record)
    added = [each.slot or "" for each in series.extra]
    return event_item(series.event, series.cancelled, series.detached, added, ctx.zone)
