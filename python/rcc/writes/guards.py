"""Reasons not to write, checked against the item as just read."""

from typing import Any

from msgspec.structs import replace

from rcc.errors import RccError
from rcc.replies.rows import full_row, slot_of
from rcc.replies.sizes import DATA_BYTES, fit_notes
from rcc.store.context import Context
from rcc.store.last_seen import view_of
from rcc.store.lookup import fetch_event
from rcc.store.versions import row_digest, version
from rcc.wire.records import Event, Item
from rcc.writes.change import Change
from rcc.writes.plan import Plan, Result
from rcc.writes.request import WriteRequest

_NOT_IN_ROWS = ("notes", "url", "availability", "alarms", "recurrence", "place_alarm")


def current_version(ctx: Context, item: Item) -> str:
    return version(item, ctx.calendars.label(item.calendar_id), ctx.ids.of(item).revision)


def _version_before_batch(request: WriteRequest, item: Item) -> str | None:
    """Occurrences share their series' stamp, so a batch's write to one changes the versions of the rest."""
    ctx, stamps = request.ctx, request.series_stamps
    if stamps is None or not (isinstance(item, Event) and item.slot):
        return None
    short_id, revision = ctx.ids.of(item)
    if short_id not in stamps:
        series = (item.detached and fetch_event(ctx, short_id)) or item
        stamps[short_id] = series.modified, revision
    modified, revision = stamps[short_id]
    then = item if item.detached else replace(item, modified=modified)
    return version(then, ctx.calendars.label(item.calendar_id), revision)


def require_fresh(request: WriteRequest, item: Item) -> None:
    """The caller must have seen the item as it is, by `if_match` or by what this process last showed."""
    ctx = request.ctx
    versions = {current_version(ctx, item), _version_before_batch(request, item)}
    if request["if_match"] is not None:
        stale = request["if_match"].strip() not in versions
    elif seen := ctx.runtime.last_seen.recall(ctx.ids.of(item).id, slot_of(item)):
        now = view_of(item, row_digest(item), ctx.calendars.label(item.calendar_id), details=True)
        unseen = _NOT_IN_ROWS if isinstance(item, Event) else (*_NOT_IN_ROWS, "location")
        if seen.details is not None:
            stale = (seen.row, seen.details) != (now.row, now.details)
        else:
            stale = seen.row != now.row or (seen.stamp != now.stamp and bool(request.names(unseen)))
    else:
        stale = False
    if stale:
        message = (
            "It has changed since it was read, so nothing was written. "
            "Check current, and repeat if still wanted."
        )
        raise RccError("conflict", message, current=full_row(ctx, item))


def warn_of_fixed_alarms(request: WriteRequest, old: Item, moved: Item) -> None:
    ctx = request.ctx
    fixed = [ctx.zone.iso(alarm.at) for alarm in moved.alarms if alarm.at and alarm in old.alarms]
    if fixed and not request.names(("alarms",)):
        ctx.warn(
            "alarms_kept",
            f"Alarms at fixed times did not move: {', '.join(fixed[:5])}. Give alarms to set others.",
        )


def nothing_to_do(ctx: Context, change: Change[Any], item: Item, code: str, message: str) -> Plan:
    """A plan that writes nothing, and replies with the item as it is."""
    ctx.warn(code, message)
    plan = Plan.of(ctx, "none", change)
    plan.result = Result(full_row(ctx, item))
    fit_notes(plan.result.data, DATA_BYTES)
    return plan


def unchanged(ctx: Context, change: Change[Any], item: Item) -> Plan:
    return nothing_to_do(ctx, change, item, "unchanged", "It was already like that, so nothing was written.")


def duplicate(ctx: Context, change: Change[Any], item: Item) -> Plan:
    change.id = ctx.ids.of(item).id
    message = "This already exists, so nothing was created or changed. allow_duplicate: true makes a second."
    return nothing_to_do(ctx, change, item, "duplicate", message)
