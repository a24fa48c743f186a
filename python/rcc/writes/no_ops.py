"""Plans that save nothing, because the item is already as asked or already exists."""

from collections.abc import Iterable

from rcc.replies.rows import Row, full_row
from rcc.replies.sizes import DATA_BYTES, fit_notes
from rcc.store.context import Context
from rcc.store.fields import field_labels, fields_of, kind_of
from rcc.wire.records import Item, Reminder
from rcc.writes.arguments import WriteArgs
from rcc.writes.change import AnyChange
from rcc.writes.compare import differences
from rcc.writes.plan import Plan, Result

_MATCHED_BY_CALLER = {"calendar_id", "title", "timing", "due"}
UNCHANGED = "It was already like that, so nothing was written."


def plan_nothing(ctx: Context, change: AnyChange, row: Row, code: str, message: str) -> Plan:
    """Return a plan that saves nothing, and replies with `row` and a warning that says why."""
    ctx.warn(code, message)
    fit_notes(row, DATA_BYTES)
    plan = Plan.of(ctx, "none", change)
    plan.result = Result(row)
    return plan


def plan_unchanged(ctx: Context, change: AnyChange, item: Item) -> Plan:
    return plan_nothing(ctx, change, full_row(ctx, item), "unchanged", UNCHANGED)


def plan_duplicate(ctx: Context, args: WriteArgs, change: AnyChange, alike: Iterable[Item]) -> Plan | None:
    """Return a plan that creates nothing, if an item in `alike` has every field as the caller gave it.

    `alike` are the items with the new one's calendar, title and time. If they all differ, this warns of them.
    """
    (wanted,) = change.items(change.after)
    given = {field.name for field in fields_of(wanted) if args.sets(*field.arguments)} - _MATCHED_BY_CALLER
    if isinstance(wanted, Reminder) and not ctx.store_can("exposes_all_data"):
        given.discard("location")  # EventKit drops it, so a retry would never find its own reminder
    similar = None
    for existing in alike:
        if different := [name for name in differences(ctx, existing, wanted) if name in given]:
            similar = similar or (existing, different)
            continue
        change.id = ctx.ids.short_id(existing) if existing.id else None
        message = (
            "This already exists, so nothing was created or changed. allow_duplicate: true makes a second."
        )
        return plan_nothing(
            ctx, change, full_row(ctx, existing, remember=bool(existing.id)), "duplicate", message
        )
    if similar:
        which = f" ({ctx.ids.short_id(similar[0])})" if similar[0].id else ""
        fields = field_labels(similar[1], kind_of(wanted))
        ctx.warn("similar", f"Another with this title and time exists{which}, and differs in: {fields}.")
    return None
