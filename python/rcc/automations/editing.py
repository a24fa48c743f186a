"""Saving, changing and removing rules."""

from collections.abc import Collection
from typing import Any

import msgspec

from rcc.automations.book import Book, Saved
from rcc.automations.landmarks import note_landmarks
from rcc.automations.log import Entry, Facts, Log
from rcc.automations.rules import FIELDS, SCOPES, TRIGGER_FIELDS, Rule, checked
from rcc.automations.schedule import TICK_MINUTES
from rcc.automations.scope import kinds_read, scope_of
from rcc.automations.staging import Actions
from rcc.errors import RccError, quoted
from rcc.store.context import Context

MAX_RULES = 100


def drafted(
    ctx: Context, given: dict[str, Any], old: Rule | None = None, clear: Collection[str] = ()
) -> Rule:
    """`given` over `old`. A new trigger or kind of schedule drops what belonged only to the old one."""
    if both := sorted(given.keys() & set(clear)):
        raise RccError("invalid_argument", f"{both[0]} is both given and in clear. Choose one.")
    kept = old.own_fields() if old else {"time_zone": ctx.zone.name}
    dropped = {*clear}
    if "trigger" in given:
        dropped |= TRIGGER_FIELDS - FIELDS[given["trigger"]].keys()
    if "at" in given:
        dropped.add("every_minutes")
    if "every_minutes" in given:
        dropped |= {"at", "days"}
    fields = checked({name: value for name, value in kept.items() if name not in dropped} | given)
    named = {
        field: ctx.calendars.select(kind, given[field]) for kind, field in SCOPES.items() if field in given
    }
    rule = msgspec.convert(fields | named, Rule)
    # Other edits need no store, so a rule can be switched off whatever has broken.
    if named or given.get("action") == "delete":
        scope_of(ctx, rule)
    elif "trigger" in given:
        kinds_read(ctx, rule)
    if "at" in given and rule.at and int(rule.at[3:]) % TICK_MINUTES:
        ctx.warn(
            "runs_late", f"Rules run on the quarter hour, so this one runs at the first after {rule.at}."
        )
    return rule


def create(ctx: Context, given: dict[str, Any], *, dry_run: bool) -> Saved:
    book, saved = Book(ctx.database), Saved.starting(drafted(ctx, given), ctx.now)
    with ctx.database.transaction(durable=True):
        if (namesake := book.called(saved.rule.name)) and namesake.rule == saved.rule:
            ctx.warn("duplicate", "That rule already exists, so it was not added again.")
            return namesake
        _require_free_name(book, saved)
        if len(book.all()) >= MAX_RULES:
            raise RccError("invalid_argument", f"There can be at most {MAX_RULES} rules. Remove one first.")
        if dry_run:
            return saved._replace(id="")
        while book.get(saved.id):
            saved = Saved.starting(saved.rule, ctx.now)
        book.put(saved)
        _note(ctx, saved, "created")
    note_landmarks(ctx, saved.rule)
    return saved


def update(ctx: Context, name: str, given: dict[str, Any], clear: Collection[str], *, dry_run: bool) -> Saved:
    if not given and not clear:
        raise RccError("invalid_argument", "Name a change: give a field of the rule, or clear.")
    book = Book(ctx.database)
    before = book.find(name)
    old, rule = before.rule, drafted(ctx, given, before.rule, clear)
    with ctx.database.transaction(durable=True):
        current = book.find(before.id)
        if current.rule != old:
            raise RccError(
                "conflict", "The rule was changed from elsewhere just now. Read it, and try again."
            )
        same_times = rule.timetable() == old.timetable()
        saved = current._replace(rule=rule) if same_times else Saved.starting(rule, ctx.now, current.id)
        _require_free_name(book, saved)
        if not dry_run and rule != old:
            book.put(saved)
            _note(
                ctx,
                saved,
                "changed" if rule.enabled == old.enabled else "enabled" if rule.enabled else "disabled",
            )
            if rule.trigger != old.trigger:
                book.note_announced(saved.id, (), book.announced(saved.id))
            if rule.criteria() != old.criteria():
                _cancel_actions(ctx, saved)
    if not dry_run and given.keys() & SCOPES.values():
        note_landmarks(ctx, rule)
    return saved


def remove(ctx: Context, name: str, *, dry_run: bool) -> Saved:
    book = Book(ctx.database)
    with ctx.database.transaction(durable=True):
        saved = book.find(name)
        if not dry_run:
            book.remove(saved.id)
            _note(ctx, saved, "removed")
            _cancel_actions(ctx, saved)
    return saved._replace(next_slot=None)


def _require_free_name(book: Book, saved: Saved) -> None:
    if (namesake := book.called(saved.rule.name)) and namesake.id != saved.id:
        raise RccError(
            "conflict",
            f"Rule {namesake.id} is already called {quoted(namesake.rule.name)}. "
            "Change or remove that one, or choose another name.",
        )


def _note(ctx: Context, saved: Saved, what: str) -> None:
    facts = Facts(origin=ctx.runtime.origin.partition(":")[0])
    Log(ctx.database).put(Entry(ctx.now, saved.id, saved.rule.name, "edit", what, facts))


def _cancel_actions(ctx: Context, saved: Saved) -> None:
    if Actions(ctx).cancel_all_of(saved.id):
        ctx.warn("cancelled", "The deletions that this rule had staged were cancelled.")
