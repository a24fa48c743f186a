"""Plans that save nothing, because the item is already as asked or already exists."""

from collections.abc import Callable, Iterable

from rcc.replies.rows import Row, full_row
from rcc.replies.sizes import DATA_BYTES, fit_notes
from rcc.store.context import Context
from rcc.store.fields import field_labels, fields_of, kind_of
from rcc.wire.records import Item, Reminder
from rcc.writes.arguments import WriteArgs
from rcc.writes.change import AnyChange
from rcc.writes.compare import differences
from rcc.writes.notes import location_line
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


def plan_duplicate(
    ctx: Context,
    args: WriteArgs,
    change: AnyChange,
    alike: Iterable[Item],
    also_differs: Callable[[Item], list[str]] = lambda _: [],
) -> Plan | None:
    """Return a plan that creates nothing, if an item in `alike` has every field as the caller gave it.

    `alike` are the items with the new one's calendar, title and time. If they all differ, this warns of them.
    `also_differs` names any differences that are not in an item's own fields.
    """
    (wanted,) = change.items(change.after)
    given = {field.name for field in fields_of(wanted) if args.sets(*field.arguments)} - _MATCHED_BY_CALLER
    similar = None
    for existing in alike:
        different = [name for name in differences(ctx, existing, wanted) if name in given]
        if isinstance(wanted, Reminder) and location_line(wanted.location) in (existing.notes or "").split(
            "\n"
        ):
            different = [name for name in different if name != "location"]  # EventKit keeps only that line
        if different := different or also_differs(existing):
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
        warn_of_similar(ctx, *similar)
    return None


def warn_of_similar(ctx: Context, existing: Item, different: list[str]) -> None:
    which = f" ({ctx.ids.short_id(existing)})" if existing.id else ""
    fields = field_labels(different, kind_of(existing))
    ctx.warn("similar", f"Another with this title and time exists{which}, and differs in: {fields}.")
