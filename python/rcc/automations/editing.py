"""Creates, updates and removes automations, and logs each edit."""

from collections.abc import Collection
from typing import Any

from rcc.automations.calendar_tracking import track_calendars
from rcc.automations.definition import SCOPE_FIELDS
from rcc.automations.log import AutomationLog, LogFacts
from rcc.automations.staging import ActionStore
from rcc.automations.store import AutomationStore, StoredAutomation
from rcc.automations.validation import build_automation
from rcc.automations.watching import start_watching
from rcc.errors import RccError, quoted
from rcc.store.context import Context
from rcc.writes.journal import Journal

MAX_AUTOMATIONS = 100


def create(ctx: Context, given: dict[str, Any], *, dry_run: bool) -> StoredAutomation:
    """Save a new automation, or return the identical one that exists. A dry run's result has no id."""
    store, automation = AutomationStore(ctx.database), build_automation(ctx, given)
    stored = StoredAutomation.scheduled(automation, ctx.now)
    with ctx.database.transaction(durable=True):
        if (existing := store.named(automation.name)) and existing.automation == automation:
            ctx.warn("duplicate", "That rule already exists, so it was not added again.")
            return existing
        _require_unique_name(store, stored)
        if len(store.all()) >= MAX_AUTOMATIONS:
            raise RccError("invalid_argument", f"There can be at most {MAX_AUTOMATIONS} rules. Remove one.")
        if dry_run:
            return stored._replace(id="")
        while store.get(stored.id):  # the random id is taken
            stored = StoredAutomation.scheduled(automation, ctx.now)
        store.put(stored)
        _log_edit(ctx, stored, "created")
    track_calendars(ctx, automation)
    if automation.watches:
        start_watching(ctx, stored)
    return stored


def update(
    ctx: Context, id_or_name: str, given: dict[str, Any], clear: Collection[str], *, dry_run: bool
) -> StoredAutomation:
    """Set the `given` fields and empty the `clear` ones. Cancel staged deletions that this outdates."""
    if not given and not clear:
        raise RccError("invalid_argument", "Name a change: give a field of the rule, or clear.")
    store = AutomationStore(ctx.database)
    before = store.find(id_or_name)
    # This may call the helper, so it comes before the transaction.
    old, new = before.automation, build_automation(ctx, given, before.automation, clear)
    with ctx.database.transaction(durable=True):
        current = store.find(before.id)
        if current.automation != old:
            raise RccError("conflict", "The rule was changed elsewhere just now. Read it, and try again.")
        stored = current.edited(new, ctx.now)
        _require_unique_name(store, stored)
        if not dry_run and new != old:
            store.put(stored)
            switched = "enabled" if new.enabled else "disabled"
            _log_edit(ctx, stored, "changed" if new.enabled == old.enabled else switched)
            if new.trigger != old.trigger:
                store.forget_announced(stored.id)
            if not new.stages_the_same(old):
                _cancel_actions(ctx, stored)
    if not dry_run and given.keys() & SCOPE_FIELDS.values():
        track_calendars(ctx, new)
    if not dry_run and new.watches and not old.watches:
        start_watching(ctx, stored)
    return stored


def remove(ctx: Context, id_or_name: str, *, dry_run: bool) -> StoredAutomation:
    """Remove an automation and cancel its staged deletions. Its log entries stay."""
    store = AutomationStore(ctx.database)
    with ctx.database.transaction(durable=True):
        stored = store.find(id_or_name)
        if not dry_run:
            store.remove(stored.id)
            _log_edit(ctx, stored, "removed")
            _cancel_actions(ctx, stored)
    return stored._replace(due_at=None)


def _require_unique_name(store: AutomationStore, stored: StoredAutomation) -> None:
    if (other := store.named(stored.automation.name)) and other.id != stored.id:
        taken = f"Rule {other.id} is already called {quoted(other.automation.name)}."
        raise RccError("conflict", f"{taken} Change or remove that one, or choose another name.")


def _log_edit(ctx: Context, stored: StoredAutomation, status: str) -> None:
    facts = LogFacts(origin=ctx.runtime.origin.partition(":")[0])
    AutomationLog(ctx.database).put(stored.log_entry(ctx.now, "edit", status, facts))
    Journal(ctx.database).note_write_without_undo(ctx.now, ctx.runtime.origin, ctx.tool)


def _cancel_actions(ctx: Context, stored: StoredAutomation) -> None:
    actions = ActionStore(ctx)
    for action in (cancelled := actions.open_for(stored.id)):
        actions.set_status(action, "cancelled")
    if cancelled:
        ctx.warn("cancelled", "The deletions that this rule had staged were cancelled.")
