"""Loads and filters by reminders' extras (parent, tags, flag and links), and says when they are unknown."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from rcc.errors import RccError
from rcc.store.context import Context
from rcc.wire.calls import GetExtras, ReminderPage, ScanReminders
from rcc.wire.records import Item, Reminder

WHY_UNKNOWN = "EventKit on this Mac does not reveal them"


class FlagsUndecided(Exception):
    """The helper cannot filter by flag."""


def with_extras(ctx: Context, reminders: Sequence[Reminder]) -> dict[str, Reminder]:
    """Return, by native id, reminders that were scanned without their extras, now with them."""
    found = ctx.call_helper(GetExtras(ids=tuple(each.id for each in reminders))) if reminders else {}
    loaded = {each.id: replace(each, extras=found.get(each.id)) for each in reminders}
    warn_if_unknown(ctx, loaded.values())
    return loaded


def warn_if_unknown(ctx: Context, items: Iterable[Item]) -> None:
    extras = (each.extras for each in items if isinstance(each, Reminder) and each.extras)
    if unknown := sorted({name for each in extras for name in each.unknown} - {"flagged"}):
        ctx.warn(
            "extras_unknown", f"For some reminders these are unknown: {', '.join(unknown)}. {WHY_UNKNOWN}."
        )


def require_decided(ctx: Context, scan: ScanReminders, page: ReminderPage) -> None:
    """Warn if a filter by tag or parent could not be applied to some reminders, or raise if none matched.

    Raises `FlagsUndecided` if the scan filters by flag, so that the caller can turn to scripting.
    """
    if not page.undecided:
        return
    if scan.flagged is not None:
        raise FlagsUndecided
    message = f"The tags or parents of {page.undecided} reminders are unknown: {WHY_UNKNOWN}."
    if not page.total:
        raise RccError("unsupported", f"{message} The user can look in the Reminders app.")
    ctx.warn("extras_unknown", f"{message} They are left out.")
