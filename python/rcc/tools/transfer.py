"""The tools that import and export iCalendar files."""

import os
from datetime import date
from hashlib import sha256
from typing import Annotated

from pydantic import Field

from rcc.arguments import Name, Names
from rcc.errors import RccError, quoted
from rcc.replies.rows import drop_empty
from rcc.replies.sizes import DATA_BYTES, size_of
from rcc.store.calendars import NOUN, TOOLSET_OF
from rcc.store.context import Context
from rcc.times.ranges import Range
from rcc.times.zones import DAY
from rcc.tools.declaration import Reply, dry_run_mark, tool
from rcc.tools.shared import Ranged
from rcc.wire.records import Kind
from rcc.writes.arguments import WriteArgs
from rcc.writes.engine.operation import Operation


class ImportIcsArgs(WriteArgs):
    path: Name | None = None
    text: Annotated[str, Field(max_length=4_000_000)] | None = None
    calendar: Name | None = None
    list_: Name | None = Field(None, alias="list")
    allow_duplicate: bool = Field(False, description="Also what another calendar has")


class ExportIcsArgs(Ranged):
    ids: Names | None = None
    calendars: Names | None = None
    lists: Names | None = None
    path: Name | None = Field(None, description="A new .ics file, in place of text")


@tool("changes")
def import_ics(ctx: Context, args: ImportIcsArgs) -> Reply:
    """Import the events and tasks of an .ics file or text, with one undo. Repeating it updates by UID.
    It invites nobody, and only reports cancellations."""
    from rcc.transfer.files import read_file
    from rcc.transfer.importing import Import
    from rcc.transfer.incoming import read_incoming

    if bool(args.path) == bool(args.text):
        raise RccError("invalid_argument", "Give either path or text.")
    data = read_file(ctx, args.path) if args.path else (args.text or "").encode()
    items = read_incoming(data, quoted(args.path, 200) if args.path else "the text", ctx.zone)
    names: dict[Kind, str | None] = {"event": args.calendar, "reminder": args.list_}
    needed = {each.item.kind for each in items if not each.unsupported}
    destinations = {
        kind: ctx.calendars.destination(kind, name).id
        for kind, name in names.items()
        if kind in needed and _is_on(ctx, kind)
    }
    key = args.idempotency_key or f"import-{os.urandom(6).hex()}"
    request = [sha256(data).hexdigest(), names, args.allow_duplicate]
    operation = Operation(ctx, ctx.tool, key=key, request=request)
    job = Import(ctx, operation, items, destinations, dry_run=args.dry_run, only_there=args.allow_duplicate)
    job.run()
    if job.error and not (job.report.counts or operation.id):
        raise job.error
    if job.report.counts.keys() == {"failed"} and not job.error:
        job.error = RccError("unsupported", "The store refused every item. data says why.")
    labels = {
        NOUN[kind]: ctx.calendars.label(each)
        for kind, each in destinations.items()
        if not job.report.is_all_elsewhere(kind)
    }
    extra = dry_run_mark(args.dry_run) | drop_empty({"operation_id": operation.id})
    if not items:
        ctx.warn("empty", "The file has no events or tasks.")
    if job.remaining and args.dry_run:
        ctx.warn("truncated", f"Time ran out, so this preview leaves out {job.remaining:,} items.")
    elif job.remaining:
        extra["idempotency_key"] = key
        message = (
            f"{job.remaining:,} items are left. To go on, repeat this with idempotency_key {quoted(key)}."
        )
        ctx.warn("unfinished", message)
    return Reply(labels | drop_empty({"remaining": job.remaining}) | job.report.data(), extra, job.error)


@tool("exports")
def export_ics(ctx: Context, args: ExportIcsArgs) -> Reply:
    """Export events (whole series) and reminders as iCalendar: these ids, or calendars and lists,
    by default all of them at all dates."""
    from rcc.transfer import exporting, files

    if args.path and ctx.runtime.origin != "cli":
        ctx.require_writes_enabled()
    path = files.new_path(ctx, args.path) if args.path else None
    if args.ids and (args.has_range or args.calendars or args.lists):
        raise RccError("invalid_argument", "Give either ids, or a range, calendars and lists.")
    searched: Range | None = None
    if args.ids:
        targets = exporting.named_targets(ctx, args.ids)
    else:
        span = _range(ctx, args) if args.has_range else None
        everything = not (args.calendars or args.lists)
        targets, searched = [], span
        if args.calendars or (everything and _is_on(ctx, "event")):
            searched = span or exporting.searchable_range(ctx)
            targets += exporting.event_targets(ctx, ctx.calendars.select("event", args.calendars), searched)
        if args.lists or (everything and _is_on(ctx, "reminder")):
            targets += exporting.reminder_targets(ctx, ctx.calendars.select("reminder", args.lists), span)
    if off := next((kind for kind, _ in targets if not _is_on(ctx, kind)), None):
        raise RccError("unsupported", f"The {TOOLSET_OF[off]} toolset is off, so no {off} can be exported.")
    content, counts = exporting.export(ctx, targets)
    data: dict[str, object] = {f"{kind}s": count for kind, count in counts.items()}
    if path:
        files.create_file(path, content)
        data["path"] = str(path)
    else:
        data["text"] = content.decode()
        if ctx.runtime.origin != "cli" and size_of(data) > DATA_BYTES:
            message = f"The {len(targets):,} items do not fit in a reply. Give path, or export fewer."
            raise RccError("invalid_argument", message)
    return Reply(data, {"range": searched.echo()} if searched else {})


def _range(ctx: Context, args: ExportIcsArgs) -> Range:
    """Return the range asked for. With only `from`, or only `to`, it has no other end to speak of."""
    today = ctx.zone.day(ctx.now)
    if args.from_ and not args.to:
        return args.range(Range.of_days(today, today + DAY * 36_500, ctx.zone), ctx.now)
    return args.range(Range.of_days(date(1900, 1, 1), today, ctx.zone), ctx.now)


def _is_on(ctx: Context, kind: Kind) -> bool:
    return TOOLSET_OF[kind] in ctx.config.toolsets
