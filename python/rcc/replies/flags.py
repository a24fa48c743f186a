"""Reads reminders' flags by scripting, where the helper cannot. That is slow, so a caller must ask for it."""

from collections.abc import Sequence

from msgspec.structs import replace

from rcc.errors import RccError, quoted
from rcc.macos.flags import WHY_NO_LIST, flag_of, flagged_in
from rcc.replies.rows import Row
from rcc.store.context import Context
from rcc.wire.calls import ScanReminders
from rcc.wire.records import Item, Reminder


def filtered(ctx: Context, scan: ScanReminders, flagged: bool) -> ScanReminders:
    """Return the scan narrowed to reminders that are flagged, or to those that are not."""
    by_list = _flagged_by_list(ctx, scan.calendar_ids, "its reminders are left out")
    ids = tuple(id for held in by_list.values() for id in held)
    scan = replace(scan, calendar_ids=tuple(by_list))
    return replace(scan, only_ids=ids) if flagged else replace(scan, except_ids=ids)


def flag_field(flagged: bool | None) -> Row:
    """Return the row's `flagged` field: left out if false, as every field is, and null if unknown."""
    return {} if flagged is False else {"flagged": flagged}


def known_flag(item: Item) -> bool | None:
    """Return a reminder's flag, or None if the helper did not read it."""
    extras = item.extras if isinstance(item, Reminder) else None
    return extras.flagged if extras and "flagged" not in extras.unknown else None


def with_flag(row: Row, flagged: bool | None) -> Row:
    """Return the row with this flag, in place of the one that the helper read."""
    return {name: value for name, value in row.items() if name != "flagged"} | flag_field(flagged)


def flag_fields(ctx: Context, reminders: Sequence[Item]) -> list[Row]:
    """Return each reminder's `flagged` field. If flags cannot be read, warn and give null."""
    if None not in (known := list(map(known_flag, reminders))):
        return list(map(flag_field, known))
    try:
        if len(reminders) == 1:
            return [flag_field(flag_of(reminders[0].id, ctx.deadline))]
        by_list = _flagged_by_list(ctx, [each.calendar_id for each in reminders], "flagged is null there")
    except RccError as error:
        ctx.warn("flags_unknown", f"Flags could not be read, so flagged is null. {error.message}")
        return [flag_field(None)] * len(reminders)
    ids = {id for held in by_list.values() for id in held}
    return [flag_field(each.id in ids if each.calendar_id in by_list else None) for each in reminders]


def _flagged_by_list(ctx: Context, lists: Sequence[str], consequence: str) -> dict[str, list[str]]:
    """Return each list's flagged ids, and warn of every list whose flags cannot be read."""
    by_list = flagged_in(lists, ctx.deadline)
    for each in ctx.calendars.visible("reminder"):
        if each.id in lists and each.id not in by_list:
            cause = f"Flags in the list {quoted(each.title)} could not be read"
            ctx.warn("flags_unknown", f"{cause}, so {consequence}. {WHY_NO_LIST}")
    return by_list
