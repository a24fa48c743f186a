"""The calendars and lists that a rule looks in, and those that its records may show."""

from rcc.automations.landmarks import followed
from rcc.automations.rules import FIELDS, SCOPES, Rule
from rcc.errors import RccError, quoted
from rcc.store.calendars import NOUN, TOOLSET_OF
from rcc.store.context import Context
from rcc.wire.records import Calendar, Kind


def kinds_read(ctx: Context, rule: Rule) -> list[Kind]:
    """An agenda goes without a kind whose toolset is off, unless it names calendars of that kind."""
    wanted = [kind for kind, field in SCOPES.items() if field in FIELDS[rule.trigger]]
    kinds = [kind for kind in wanted if TOOLSET_OF[kind] in ctx.config.toolsets]
    for kind in wanted:
        if kind not in kinds and (rule.scope(kind) or not kinds):
            toolset = TOOLSET_OF[kind]
            raise RccError(
                "unsupported",
                f"This rule needs the {toolset} toolset, which is off. "
                f"The user can run `rcc setup --enable {toolset}`.",
            )
    return kinds


def scope_of(ctx: Context, rule: Rule) -> dict[Kind, tuple[str, ...]]:
    return {kind: _identifiers(ctx, rule, kind) for kind in kinds_read(ctx, rule)}


def _identifiers(ctx: Context, rule: Rule, kind: Kind) -> tuple[str, ...]:
    """A namesake is another list. A hidden one is as good as gone, and is not named."""
    everything, named = ctx.calendars.select(kind, None), still_there(ctx, rule, kind)
    if len(named) < len(rule.scope(kind)):
        raise RccError(
            "not_found",
            f"A {NOUN[kind]} that this rule was saved with is no longer there, so it does nothing. "
            f"Give its {SCOPES[kind]} again, or remove the rule.",
        )
    for calendar in named if rule.action == "delete" else ():
        if not calendar.writable:
            message = f"{quoted(calendar.title)} is read-only, so nothing in it can be deleted."
            raise RccError("read_only", f"{message} Leave it out of lists.")
    return tuple(each.id for each in named) or everything


def still_there(ctx: Context, rule: Rule, kind: Kind) -> list[Calendar]:
    """Of the calendars or lists that the rule names."""
    return [calendar for saved in rule.scope(kind) if (calendar := followed(ctx, kind, saved))]


def may_show(ctx: Context, *natives: str) -> bool:
    """For what was recorded earlier. While anything is hidden, only what is plainly visible passes."""
    if not ctx.config.hidden_calendars:
        return True
    calendars = ctx.calendars
    return all(native not in calendars.hidden and calendars.successor_of(native) for native in natives)
