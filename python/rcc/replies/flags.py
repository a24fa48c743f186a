"""Adds reminders' flags to reads. Only scripting can see flags, and it is slow, so a caller must ask for
them.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from rcc.errors import RccError
from rcc.macos.flags import flag_of, flagged_in
from rcc.replies.rows import Row
from rcc.store.context import Context
from rcc.wire.calls import ScanReminders
from rcc.wire.records import Item


def filtered(ctx: Context, scan: ScanReminders, flagged: bool) -> ScanReminders:
    """Return the scan narrowed to reminders that are flagged, or to those that are not."""
    ids = flagged_in(scan.calendar_ids, ctx.deadline)
    return replace(scan, only_ids=ids) if flagged else replace(scan, except_ids=ids)


def flag_field(flagged: bool | None) -> Row:
    """Return the row's `flagged` field: left out if false, as every field is, and null if unknown."""
    return {} if flagged is False else {"flagged": flagged}


def flag_fields(ctx: Context, reminders: Sequence[Item]) -> list[Row]:
    """Return each reminder's `flagged` field. If flags cannot be read, warn and give null."""
    try:
        if len(reminders) == 1:
            return [flag_field(flag_of(reminders[0].id, ctx.deadline))]
        ids = set(flagged_in((each.calendar_id for each in reminders), ctx.deadline))
    except RccError as error:
        ctx.warn("flags_unknown", f"Flags could not be read, so flagged is null. {error.message}")
        return [flag_field(None)] * len(reminders)
    return [flag_field(each.id in ids) for each in reminders]
