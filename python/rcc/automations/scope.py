"""Decides which calendars and lists an automation searches, and which its stored records may reveal."""

from rcc.automations.calendar_tracking import current_calendar
from rcc.automations.definition import SCOPE_FIELDS, Automation
from rcc.automations.triggers import TRIGGERS, Scope
from rcc.errors import RccError, quoted
from rcc.store.calendars import NOUN, TOOLSET_OF
from rcc.store.context import Context
from rcc.wire.records import Calendar, Kind


def kinds_searched(ctx: Context, automation: Automation) -> list[Kind]:
    """Return the kinds of item that the trigger searches, or raise if it needs a toolset that is off.

    An agenda, which searches both kinds, can do without one, unless it names calendars of that kind.
    """
    wanted = [kind for kind, name in SCOPE_FIELDS.items() if name in TRIGGERS[automation.trigger].defaults]
    kinds = [kind for kind in wanted if TOOLSET_OF[kind] in ctx.config.toolsets]
    for kind in wanted:
        if kind not in kinds and (automation.calendar_ids(kind) or not kinds):
            fix = f"The user can run `rcc setup --enable {TOOLSET_OF[kind]}`."
            raise RccError(
                "unsupported", f"This rule needs the {TOOLSET_OF[kind]} toolset, which is off. {fix}"
            )
    return kinds


def resolve_scope(ctx: Context, automation: Automation) -> Scope:
    """Return the calendars to search now.

    Raise if one that the automation names is gone or hidden, or is read-only and the action is `delete`.
    """
    return {kind: _native_ids(ctx, automation, kind) for kind in kinds_searched(ctx, automation)}


def _native_ids(ctx: Context, automation: Automation, kind: Kind) -> tuple[str, ...]:
    every_visible, named = ctx.calendars.select(kind, None), available_calendars(ctx, automation, kind)
    if len(named) < len(automation.calendar_ids(kind)):
        # The message does not say which, because it may have been hidden.
        raise RccError(
            "not_found",
            f"A {NOUN[kind]} that this rule was saved with is no longer there, so it does nothing. "
            f"Give its {SCOPE_FIELDS[kind]} again, or remove the rule.",
        )
    for calendar in named:
        if automation.action == "delete" and not calendar.writable:
            message = f"{quoted(calendar.title)} is read-only, so nothing in it can be deleted."
            raise RccError("read_only", f"{message} Leave it out of lists.")
    return tuple(each.id for each in named) or every_visible


def available_calendars(ctx: Context, automation: Automation, kind: Kind) -> list[Calendar]:
    """Return those of the automation's calendars or lists that still exist and are visible."""
    return [found for id in automation.calendar_ids(kind) if (found := current_calendar(ctx, kind, id))]


def may_show(ctx: Context, *native_ids: str) -> bool:
    """Tell whether a stored record about these calendars may be shown under today's `hidden_calendars`.

    While anything is hidden, a calendar that can no longer be found is withheld too: it may be a hidden one.
    """
    if not ctx.config.hidden_calendars:
        return True
    return all(id not in ctx.calendars.hidden and ctx.calendars.successor_of(id) for id in native_ids)
