"""Answers `list_changes`."""

from collections import Counter
from collections.abc import Mapping, Sequence

from rcc.changes.differences import Difference, changes_since
from rcc.changes.looking import MAX_DAYS, look
from rcc.changes.retention import KEEP_DAYS, KEEP_SECONDS
from rcc.changes.rows import change_rows
from rcc.changes.snapshot import Occurrence, Snapshot
from rcc.errors import RccError, quoted
from rcc.replies.rows import Row
from rcc.replies.sizes import DATA_BYTES, take_fitting
from rcc.store.context import Context
from rcc.times.parse import parse_moment
from rcc.times.ranges import Range
from rcc.times.zones import DAY, DAY_SECONDS
from rcc.wire.records import Kind

_GROUPS = ("added", "changed", "removed")
_REPEAT_SECONDS = 3600  # a call this soon after another counts as the same question


def list_changes(
    ctx: Context,
    since: str | None,
    span: Range,
    scope: Mapping[Kind, Sequence[str]],
    *,
    any_due: bool,
    limit: int,
) -> Row:
    """Return what differs from `since` in `span` and the calendars of `scope`, which has native ids.

    With `any_due`, reminders that are overdue or undated count too.
    """
    given = None if since is None else _parse_since(ctx, since)

    def wanted(each: Occurrence) -> bool:
        return (any_due and each.is_due_before(span.end)) or each.overlaps((span.start, span.end))

    with look(ctx, start=True, wanted=span) as snapshot:
        start = _start(ctx, snapshot, given)
        found = in_scope(ctx, snapshot, changes_since(ctx, snapshot, start, wanted), scope)
    _warn_of_gaps(ctx, snapshot, start, span)
    rows = take_fitting(change_rows(ctx, snapshot, found[:limit]), DATA_BYTES - 1000)
    data: Row = {"since": ctx.zone.iso(int(start))}
    data["baseline"] = snapshot.baseline and ctx.zone.iso(int(snapshot.baseline))
    for group in _GROUPS:
        data[group] = [row for row, each in zip(rows, found, strict=False) if each.group == group]
    if rest := Counter(each.group for each in found[len(rows) :]):
        counts = ", ".join(f"{rest[group]} {group}" for group in _GROUPS if rest[group])
        ctx.warn("truncated", f"Later items are left out: {counts}. Raise limit, or narrow the range.")
    return data


def in_scope(
    ctx: Context, snapshot: Snapshot, found: list[Difference], scope: Mapping[Kind, Sequence[str]]
) -> list[Difference]:
    """Keep what was or is in the calendars of `scope`. For a kind that names none, all of them count."""
    calendars = snapshot.watch.calendars
    return [
        each
        for each in found
        if (named := scope.get(each.item.kind)) is not None
        and (
            not named
            or any(calendars[id].native_id in named for id in (each.old_calendar, each.item.state.calendar))
        )
    ]


def _parse_since(ctx: Context, text: str) -> int:
    """Parse a time in the past. A weekday or a time alone is the latest one."""
    zone, today = ctx.zone, ctx.zone.day(ctx.now)
    for back in (0, 1):
        day = today - DAY * back
        moment = parse_moment(
            text, name="since", zone=zone, now=ctx.now, own_day=day, not_before=day - DAY * 6
        )
        if (at := zone.midnight(moment.day) if moment.at is None else moment.at) <= ctx.now:
            return max(0, at)
    raise RccError(
        "invalid_datetime", f"since: {quoted(text)} is in the future. Give a time that has passed."
    )


def _start(ctx: Context, snapshot: Snapshot, given: int | None) -> float:
    """Record that the user has asked, and return the time to answer from: by default, when they last did."""
    watch = snapshot.watch
    if watch.asked_at is None:
        default: float = max(ctx.now - DAY_SECONDS, 0 if snapshot.baseline is None else watch.started_at)
        watch.default_since = snapshot.looked_at if snapshot.baseline is None else default
    else:
        if watch.default_since is None or ctx.now - watch.asked_at > _REPEAT_SECONDS:
            watch.default_since = watch.asked_at
        default = watch.default_since
    watch.asked_at, snapshot.used_at = snapshot.looked_at, ctx.now
    return default if given is None else given


def _warn_of_gaps(ctx: Context, snapshot: Snapshot, since: float, span: Range) -> None:
    watch, iso = snapshot.watch, ctx.zone.iso
    if since < ctx.now - KEEP_SECONDS:
        ctx.warn("incomplete", f"Changes are kept for {KEEP_DAYS} days, so earlier ones are missing.")
    if since < watch.started_at:
        ctx.warn(
            "no_baseline",
            f"rcc began watching at {iso(watch.started_at)}. Before then it knows only when items were "
            "created and modified. That shows no removals and no old values, and a sync can renew it. "
            f"To get this answer again, pass since: {iso(int(since))}.",
        )
    elif since < watch.widened_at and (span.start < watch.narrowest[0] or span.end > watch.narrowest[1]):
        ctx.warn(
            "no_baseline",
            f"Part of this range has been watched only since {iso(watch.widened_at)}. "
            "Before then, rcc knows only when the items there were created and modified.",
        )
    if "event" in watch.kinds and (span.start < watch.covered[0] or span.end > watch.covered[1]):
        ctx.warn("incomplete", f"Events more than {MAX_DAYS} days from today are not watched.")
