"""Plans the creation of a calendar or list, and the update and deletion of a list."""

import re

from msgspec.structs import replace

from rcc.errors import RccError, quoted
from rcc.store.calendars import NOUN
from rcc.store.context import Context
from rcc.store.ids import identity_of
from rcc.store.lookup import fetch_reminder
from rcc.text import exact_key, matching
from rcc.wire.calls import ScanReminders
from rcc.wire.records import Calendar, Kind, Source
from rcc.writes.arguments import CreateCalendarArgs, DeleteListArgs, UpdateListArgs
from rcc.writes.calendars.changes import CalendarChange
from rcc.writes.guards import require_something_to_change
from rcc.writes.no_ops import UNCHANGED, plan_nothing
from rcc.writes.plan import Plan
from rcc.writes.reminders.changes import APP_ONLY_DATA, ReminderChange
from rcc.writes.values import require_title

# The choices that Calendar and Reminders offer.
COLORS = {
    "red": "#FF3B30",
    "orange": "#FF9500",
    "yellow": "#FFCC00",
    "green": "#34C759",
    "blue": "#007AFF",
    "purple": "#AF52DE",
    "pink": "#FF2D55",
    "brown": "#A2845E",
    "gray": "#8E8E93",
}


def plan_create(ctx: Context, args: CreateCalendarArgs, kind: Kind) -> Plan:
    title = require_title(args.title).strip()
    source = _source(ctx, kind, args.source)
    ctx.calendars.refuse_hidden_title(title, source.id)
    wanted = Calendar(
        id="", title=title, source_id=source.id, holds=(kind,), color=_color(args.color), writable=True
    )
    if existing := _other_with_title(ctx, wanted):
        return _plan_nothing(
            ctx, kind, existing, "duplicate", f"That {NOUN[kind]} already exists, so none was created."
        )
    return Plan.of(
        ctx, "create", CalendarChange(after=wanted, store_chosen_fields=() if wanted.color else ("color",))
    )


def plan_update(ctx: Context, args: UpdateListArgs) -> Plan:
    require_something_to_change(args, None, "title", "color")
    current = _editable_list(ctx, args.list_)
    title = (require_title(args.title) if args.title else current.title).strip()
    wanted = replace(current, title=title, color=_color(args.color) or current.color)
    if wanted == current:
        return _plan_nothing(ctx, "reminder", current, "unchanged", UNCHANGED)
    if title != current.title:
        ctx.calendars.refuse_hidden_title(title, current.source_id)
        if _other_with_title(ctx, wanted):
            raise RccError(
                "conflict", f"That account already has a list called {quoted(title)}. Choose another title."
            )
    return Plan.of(
        ctx, "update", CalendarChange(id=ctx.calendars.short_id(current), before=current, after=wanted)
    )


def plan_delete(ctx: Context, args: DeleteListArgs) -> Plan:
    """Plan to delete a list. Its reminders are journaled with it, so that undo can bring them back."""
    current = _editable_list(ctx, args.list_)
    if "event" in current.holds:
        raise RccError(
            "unsupported",
            f"{quoted(current.title)} holds events too, so it was left alone. Delete its reminders instead.",
        )
    held = ctx.call_helper(ScanReminders(calendar_ids=(current.id,))).items
    if held and not args.delete_items:
        loss = "" if ctx.store_can("exposes_all_data") else f" without any {APP_ONLY_DATA}"
        raise RccError(
            "invalid_argument",
            f"{quoted(current.title)} holds {len(held)} reminders, completed ones included. "
            "If the user wants them "
            f"gone too, repeat with delete_items: true. Undo brings them back{loss}.",
        )
    if ctx.previewing and not ctx.store_can("exposes_all_data"):
        unseen = "the list's icon, sections or sharing" + f", or any {APP_ONLY_DATA}" * bool(held)
        ctx.warn("undo_limits", f"Undo could not bring back {unseen}, which EventKit cannot see.")
    short_ids = [handle.id for handle in ctx.ids.issue(map(identity_of, held)).values()]
    reminders = {short_id: fetch_reminder(ctx, short_id, original=True) for short_id in short_ids}
    contents = [
        ReminderChange(id=short_id, before=each, is_side_effect=True)
        for short_id, each in reminders.items()
        if each
    ]
    change = CalendarChange(id=ctx.calendars.short_id(current), before=current, expect_items=len(contents))
    return Plan.of(ctx, "delete", change, *contents)


def _editable_list(ctx: Context, name: str) -> Calendar:
    current = ctx.calendars.destination("reminder", name)
    if current.immutable:
        raise RccError(
            "read_only", f"Its account does not let {quoted(current.title)} be renamed or deleted."
        )
    return current


def _other_with_title(ctx: Context, wanted: Calendar) -> Calendar | None:
    """Return another calendar in the same account that has this one's title, if there is one."""
    others = (each for each in ctx.calendars.visible(wanted.holds[-1]) if each.id != wanted.id)
    key = (wanted.source_id, exact_key(wanted.title))
    return next((each for each in others if (each.source_id, exact_key(each.title)) == key), None)


def _plan_nothing(ctx: Context, kind: Kind, calendar: Calendar, code: str, message: str) -> Plan:
    change = CalendarChange(id=ctx.calendars.short_id(calendar), before=calendar)
    return plan_nothing(ctx, change, ctx.calendars.rows(kind, [calendar])[0], code, message)


def _source(ctx: Context, kind: Kind, name: str | None) -> Source:
    """Return the account that `name` names, or else the account of the default calendar or list."""
    calendars = ctx.calendars
    sources = [each for each in calendars.sources() if each.type not in ("subscribed", "birthdays")]
    if name:
        found = matching(name, sources, lambda each: (each.title, calendars.source_id(each)))
    else:
        default = calendars.default(kind)
        found = [each for each in sources if default and each.id == default.source_id] or sources
    # iCloud is two sources with one title: one for calendars, one for lists.
    used = {each.source_id for each in calendars.visible(kind)}
    found = [each for each in found if each.id in used] or found
    if len(found) == 1:
        return found[0]
    if not found:
        known = ", ".join(sorted({quoted(each.title) for each in sources})) or "none"
        raise RccError(
            "not_found",
            f"No account {f'called {quoted(name)} ' if name else ''}can take it. There are: {known}.",
        )
    candidates = [{"id": calendars.source_id(each), "title": each.title} for each in found]
    raise RccError(
        "ambiguous_target",
        "Several accounts could take it. Pass one candidate's id as source.",
        candidates=candidates,
    )


def _color(given: str | None) -> str | None:
    if given is None:
        return None
    color = COLORS.get(given.strip().lower().replace("grey", "gray"), given.strip())
    if not re.fullmatch(r"#?[0-9a-fA-F]{6}", color):
        raise RccError(
            "invalid_argument", f"color: {quoted(color)} is neither #RRGGBB nor one of {', '.join(COLORS)}."
        )
    return "#" + color.removeprefix("#").upper()
