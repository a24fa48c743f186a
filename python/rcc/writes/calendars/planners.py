"""Plans the creation, update and deletion of a calendar or list."""

import re

from msgspec.structs import replace

from rcc.errors import RccError, quoted
from rcc.store.calendars import NOUN
from rcc.store.context import Context
from rcc.text import exact_key, matching
from rcc.wire.records import Calendar, Kind, Source
from rcc.writes.arguments import (
    CalendarTarget,
    CreateCalendarArgs,
    DeleteCalendarArgs,
    DeleteListArgs,
    ListTarget,
    UpdateCalendarArgs,
    UpdateListArgs,
)
from rcc.writes.calendars.changes import UNSEEN_IN_CALENDAR, CalendarChange
from rcc.writes.calendars.contents import deletions_of, items_in, require_restorable, some_items_in
from rcc.writes.events.guests import INVISIBLE_EVENT_DATA
from rcc.writes.guards import require_something_to_change
from rcc.writes.no_ops import UNCHANGED, plan_nothing
from rcc.writes.plan import Plan
from rcc.writes.reminders.losses import APP_ONLY_DATA
from rcc.writes.values import require_title

_UNSEEN_IN_ITEMS = {"event": INVISIBLE_EVENT_DATA, "reminder": APP_ONLY_DATA}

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
    if existing := _other_with_title(ctx, kind, wanted):
        return _plan_nothing(
            ctx, kind, existing, "duplicate", f"That {NOUN[kind]} already exists, so none was created."
        )
    return Plan.of(
        ctx, "create", CalendarChange(after=wanted, store_chosen_fields=() if wanted.color else ("color",))
    )


def plan_update(ctx: Context, args: UpdateCalendarArgs | UpdateListArgs) -> Plan:
    require_something_to_change(args, None, "title", "color")
    kind, current = _editable(ctx, args)
    title = (require_title(args.title) if args.title else current.title).strip()
    wanted = replace(current, title=title, color=_color(args.color) or current.color)
    if wanted == current:
        return _plan_nothing(ctx, kind, current, "unchanged", UNCHANGED)
    if title != current.title:
        ctx.calendars.refuse_hidden_title(title, current.source_id)
        if _other_with_title(ctx, kind, wanted):
            raise RccError(
                "conflict",
                f"That account already has a {NOUN[kind]} called {quoted(title)}. Choose another title.",
            )
    return Plan.of(
        ctx,
        "update",
        CalendarChange(id=ctx.calendars.short_id(current), before=current, after=wanted, named_as=kind),
    )


def plan_delete(ctx: Context, args: DeleteCalendarArgs | DeleteListArgs) -> Plan:
    """Plan to delete a calendar or list. Its items are journaled with it, for undo to bring back."""
    kind, current = _editable(ctx, args)
    title = quoted(current.title)
    other: Kind = "reminder" if kind == "event" else "event"
    # In a folder, a collection for both kinds counts as a calendar.
    if other in current.holds and (kind == "reminder" or items_in(ctx, current, other, limit=1)):
        raise RccError(
            "unsupported", f"{title} holds {other}s too, so it was left alone. Delete its {kind}s instead."
        )
    held = items_in(ctx, current, kind) if args.delete_items else some_items_in(ctx, current, kind)
    contents = deletions_of(ctx, held) if args.delete_items else []
    require_restorable(current, contents)
    sees_all = ctx.store_can("exposes_all_data")
    if held and not args.delete_items:
        counted = " or more, a series counting as one" if kind == "event" else ", completed ones included"
        loss = "" if sees_all else f" without any {_UNSEEN_IN_ITEMS[kind]}"
        raise RccError(
            "invalid_argument",
            f"{title} holds {len(held)} {kind}s{counted}. If the user wants them gone too, repeat with "
            f"delete_items: true. Undo brings them back{loss}.",
        )
    if ctx.previewing and not sees_all:
        unseen = (
            f"the {NOUN[kind]}'s {UNSEEN_IN_CALENDAR[kind]}"
            + f", or any {_UNSEEN_IN_ITEMS[kind]}" * bool(held)
        )
        ctx.warn("undo_limits", f"Undo could not bring back {unseen}.")
    change = CalendarChange(
        id=ctx.calendars.short_id(current), before=current, expect_items=len(contents), named_as=kind
    )
    return Plan.of(ctx, "delete", change, *contents)


def _editable(ctx: Context, args: CalendarTarget | ListTarget) -> tuple[Kind, Calendar]:
    kind: Kind = "reminder" if isinstance(args, ListTarget) else "event"
    current = ctx.calendars.destination(kind, args.list_ if isinstance(args, ListTarget) else args.calendar)
    if current.immutable:
        raise RccError(
            "read_only", f"Its account does not let {quoted(current.title)} be renamed or deleted."
        )
    return kind, current


def _other_with_title(ctx: Context, kind: Kind, wanted: Calendar) -> Calendar | None:
    """Return another calendar in the same account that has this one's title, if there is one."""
    others = (each for each in ctx.calendars.visible(kind) if each.id != wanted.id)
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
