"""Builds an `Automation` from the fields that a caller gave, and refuses fields that do not go together."""

from collections.abc import Collection
from typing import Any

import msgspec

from rcc.automations.definition import SCOPE_FIELDS, Automation
from rcc.automations.schedule import TICK_MINUTES
from rcc.automations.scope import kinds_searched, resolve_scope
from rcc.automations.triggers import TRIGGERS, applicable_fields, fields_of_other_triggers
from rcc.errors import RccError
from rcc.planning.hours import DAY_NAMES
from rcc.store.context import Context
from rcc.times.parse import parse_clock
from rcc.times.zones import named_zone


def build_automation(
    ctx: Context, given: dict[str, Any], old: Automation | None = None, clear: Collection[str] = ()
) -> Automation:
    """Return `old` with the `given` fields set and the `clear` ones emptied, or a new automation.

    The tool's argument model has already checked the type of each field. A new trigger, or a new kind of
    schedule, drops the fields that belonged only to the old one.
    """
    if both := sorted(given.keys() & set(clear)):
        raise _invalid(f"{both[0]} is both given and in clear. Choose one.")
    kept = applicable_fields(old) if old else {"time_zone": ctx.zone.name}
    dropped = {*clear}
    if "trigger" in given:
        dropped |= fields_of_other_triggers(given["trigger"])
    if "at" in given:
        dropped.add("every_minutes")
    if "every_minutes" in given:
        dropped |= {"at", "days"}
    fields = _normalize({name: value for name, value in kept.items() if name not in dropped} | given)
    native_ids = {
        name: ctx.calendars.select(kind, given[name]) for kind, name in SCOPE_FIELDS.items() if name in given
    }
    automation = msgspec.convert(fields | native_ids, Automation)
    # Only these edits are checked against the calendars, so that a broken automation can still be disabled.
    if native_ids or given.get("action") == "delete":
        resolve_scope(ctx, automation)
    elif "trigger" in given:
        kinds_searched(ctx, automation)
    if "at" in given and (at := automation.at) and int(at[3:]) % TICK_MINUTES:
        ctx.warn("runs_late", f"Rules run on the quarter hour, so this one runs at the first after {at}.")
    return automation


def _normalize(fields: dict[str, Any]) -> dict[str, Any]:
    """Check that the fields go together. Return them in canonical form, with the trigger's defaults."""
    trigger = fields.get("trigger")
    if trigger is None:
        raise _invalid(f"trigger is required: one of {', '.join(TRIGGERS)}.")
    own = TRIGGERS[trigger].defaults
    if foreign := sorted(fields.keys() & fields_of_other_triggers(trigger)):
        raise _invalid(f"{trigger} does not take {' or '.join(foreign)}. Its fields are {', '.join(own)}.")
    if fields.get("action") == "delete" and trigger != "completed_reminders":
        raise _invalid("action delete is for the trigger completed_reminders alone. Use flag.")
    if trigger == "completed_reminders" and not fields.get("lists"):
        raise _invalid("completed_reminders needs lists: name each list that it may look in.")
    name = " ".join(fields["name"].split())
    if not name:
        raise _invalid("name is blank. Give the rule a name: it is the title of its notifications.")
    schedule = _normalize_schedule(fields.get("at"), fields.get("days") or (), fields.get("every_minutes"))
    return own | fields | schedule | {"name": name, "time_zone": named_zone(fields["time_zone"]).name}


def _normalize_schedule(at: str | None, days: Collection[str], every_minutes: int | None) -> dict[str, Any]:
    if (at is None) == (every_minutes is None):
        raise _invalid("Give either at (such as 08:00, with days if not daily) or every_minutes, not both.")
    if at is None:
        if days:
            raise _invalid("days goes with at. A rule with every_minutes runs on every day.")
        return {}
    chosen = tuple(day for day in DAY_NAMES if day in days)
    return {"at": f"{parse_clock(at, name='at'):%H:%M}", "days": () if chosen == DAY_NAMES else chosen}


def _invalid(message: str) -> RccError:
    return RccError("invalid_argument", message)
