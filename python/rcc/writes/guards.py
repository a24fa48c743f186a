"""Checks that events and reminders share, which refuse a write or warn about it."""

import json

from msgspec.structs import replace

from rcc.errors import RccError
from rcc.replies.rows import full_row, slot_of, unsaved_row
from rcc.store.context import Context
from rcc.store.fields import FIELDS, fields_of
from rcc.store.last_seen import view_of
from rcc.store.lookup import fetch_event, is_previewed
from rcc.store.versions import version
from rcc.wire.records import Event, Item, Kind
from rcc.writes.arguments import ChangeReminderArgs, DeleteEventArgs, WriteArgs
from rcc.writes.compare import differences

# Fields that a caller can replace without having seen them. `writes/notes.py` guards the notes.
_REPLACEABLE = ("url", "alarms", "rule", "place", "location")


def require_something_to_change(args: WriteArgs, kind: Kind | None, *others: str) -> None:
    """Refuse an update that sets none of the fields of `kind`, nor any of the `others` arguments."""
    if not args.sets(
        *others, *(each for field in (FIELDS[kind] if kind else ()) for each in field.arguments)
    ):
        message = 'Name something to change. null, "" and [] change nothing: clear empties a field.'
        raise RccError("invalid_argument", message)


def current_version(ctx: Context, item: Item) -> str:
    return version(item, ctx.calendars.label(item.calendar_id), ctx.ids.of(item).revision)


def require_fresh(ctx: Context, args: DeleteEventArgs | ChangeReminderArgs, item: Item) -> None:
    """Raise `conflict` if the item has changed since the caller read it.

    The caller says what it read with `if_match`. Without that, it is what this process last showed.
    """
    if is_previewed(ctx, ctx.ids.short_id(item), slot_of(item)) and args.if_match is None:
        return  # it is the dry run's own earlier change that makes it look different
    versions = {current_version(ctx, item), _version_before_batch(ctx, item)}
    if (
        _changed_since_shown(ctx, args, item)
        if args.if_match is None
        else args.if_match.strip() not in versions
    ):
        message = "It has changed since it was read, so nothing was written."
        advice = "Check current, and repeat if still wanted."
        raise RccError("conflict", f"{message} {advice}", current=full_row(ctx, item))


def _changed_since_shown(ctx: Context, args: WriteArgs, item: Item) -> bool:
    seen = ctx.runtime.last_seen.recall(ctx.ids.short_id(item), slot_of(item))
    if seen is None:
        return False
    now = view_of(item, ctx.calendars.label(item.calendar_id), details=True)
    if seen.row != now.row:
        return True
    details = (each for field in fields_of(item) if not field.in_rows for each in field.arguments)
    replaces_details = args.sets(*(each for each in details if each not in ("append_notes", "add_alarms")))
    if seen.details is not None:
        # A row that was shown since the details changed is enough for a write that leaves them alone.
        return seen.details != now.details and (
            replaces_details or not seen.row_is_newer or seen.stamp != now.stamp
        )
    # A sync changes the stamp too, so a new stamp counts only if the write replaces a field that rows lack.
    return seen.stamp != now.stamp and replaces_details


def _version_before_batch(ctx: Context, item: Item) -> str | None:
    """Return the version that an occurrence had before this batch first wrote to its series.

    Occurrences share their series' stamp, so a write to one changes the versions of the rest.
    """
    stamps = ctx.stamps_before_batch
    if stamps is None or not (isinstance(item, Event) and item.slot):
        return None
    short_id, revision = ctx.ids.of(item)
    if short_id not in stamps:
        master = (item.detached and fetch_event(ctx, short_id)) or item
        stamps[short_id] = master.modified, revision
    modified, revision = stamps[short_id]
    then = item if item.detached else replace(item, modified=modified)
    return version(then, ctx.calendars.label(item.calendar_id), revision)


def warn_of_kept_fields(ctx: Context, args: WriteArgs, item: Item) -> None:
    """Warn where the caller sent an empty value, perhaps meaning to clear a field that has one."""
    filled = (
        field.arguments[0]
        for field in fields_of(item)
        if field.arguments and field.name not in ("calendar_id", "timing") and getattr(item, field.name)
    )
    if kept := ", ".join(each for each in filled if each in args.sent and not args.sets(each)):
        ctx.warn(
            "kept", f"Left as they were, since an empty value means not given: {kept}. clear empties a field."
        )


def warn_of_replaced_fields(ctx: Context, args: WriteArgs, old: Item, new: Item) -> None:
    """Give the old values that the arguments overwrite or clear, in fields that a plain row does not show."""
    lost = set(differences(ctx, old, new)).intersection(_REPLACEABLE)
    if set(old.alarms) <= set(new.alarms):
        lost.discard("alarms")
    names = [
        field.arguments[0]
        for field in fields_of(old)
        if field.name in lost
        and not field.in_rows
        and getattr(old, field.name)
        and args.sets(field.arguments[0])
    ]
    if names:
        row = unsaved_row(ctx, replace(old, id=""))
        was = "; ".join(f"{name} was {json.dumps(row.get(name), ensure_ascii=False)}" for name in names)
        advice = (
            " add_alarms adds without replacing." if "alarms" in names and args.sent.get("alarms") else ""
        )
        ctx.warn("replaced", f"Before this, {was}.{advice}")
