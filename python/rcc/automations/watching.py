"""Connects automations with the snapshot of changes: the `changes` trigger, and the tick's own look."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from rcc.automations.matches import Match, time_text
from rcc.automations.store import AutomationStore, StoredAutomation
from rcc.changes.answer import in_scope
from rcc.changes.differences import Difference, changes_since
from rcc.changes.looking import look
from rcc.changes.retention import last_look
from rcc.changes.rows import record_of
from rcc.changes.snapshot import Occurrence
from rcc.errors import RccError
from rcc.store.context import Context
from rcc.times.ranges import Range
from rcc.times.zones import DAY_SECONDS
from rcc.wire.records import Kind

# In the `announced` table, this is followed by the time up to which an automation has announced changes.
TOLD_KEY_PREFIX = "told:"


def start_watching(ctx: Context, stored: StoredAutomation) -> None:
    """Take a baseline for a `changes` automation that has just been saved or switched on."""
    try:
        with ctx.own_warnings(), look(ctx, start=True) as snapshot:
            snapshot.used_at = ctx.now
        AutomationStore(ctx.database).mark_announced(stored.id, [_told_key(snapshot.looked_at)])
    except RccError as error:
        ctx.warn("no_baseline", f"The rule was saved, but rcc is not watching yet. {error.message}")


def keep_fresh(ctx: Context, *, unless_after: float | None) -> None:
    """Look for changes, if anyone wants to know of them and rcc has not looked since `unless_after`.

    A failure is left for the next tick, and for `list_changes` or the automation to report.
    """
    stored = AutomationStore(ctx.database).all()
    in_use = "automations" in ctx.config.toolsets and any(each.automation.watches for each in stored)
    latest = last_look(ctx.database)
    if latest == unless_after and (in_use or latest is not None):
        with suppress(RccError), look(ctx, start=in_use) as snapshot:
            snapshot.used_at = ctx.now if in_use else snapshot.used_at


def change_matches(
    ctx: Context, scope: Mapping[Kind, Sequence[str]], ahead: Range, announced: set[str]
) -> Iterator[Match]:
    """Yield the changes `ahead` since the last look that was announced, and add this look to `announced`.

    An automation that has not been saved has announced no look, and gets the last day's changes.
    """
    told = [float(key.removeprefix(TOLD_KEY_PREFIX)) for key in announced if key.startswith(TOLD_KEY_PREFIX)]

    def wanted(each: Occurrence) -> bool:
        return each.is_due_before(ahead.end) or each.overlaps((ahead.start, ahead.end))

    with look(ctx, start=False, wanted=ahead) as snapshot:
        snapshot.used_at = ctx.now if told else snapshot.used_at
        # A time after this look came from a wrong clock, and would silence the automation until then.
        believed = (each for each in told if each <= (snapshot.looked_at or 0))
        since = max(believed, default=ctx.now - DAY_SECONDS)
        found = changes_since(ctx, snapshot, since, wanted)
    # The old key stays until the new one is stored, which is only after a notification has been sent.
    announced -= {_told_key(each) for each in told if each != since}
    announced.add(_told_key(snapshot.looked_at))
    for each in in_scope(ctx, snapshot, found, scope):
        when = _when(each.shown)
        yield Match([record_of(snapshot, each, each.shown)], when or ctx.now, _note(ctx, each))


def _told_key(looked_at: float | None) -> str:
    return f"{TOLD_KEY_PREFIX}{looked_at:.3f}"


def _when(occurrence: Occurrence) -> int | str | None:
    if event := occurrence.event:
        return event.timing.first_day or event.timing.start
    due = occurrence.reminder and occurrence.reminder.due
    return (due.day or due.at) if due else None


def _note(ctx: Context, difference: Difference) -> str:
    old, new = difference.old, difference.shown
    was = old and _when(old)
    if "completed" in difference.fields:
        return "completed" if new.reminder and new.reminder.completed else "reopened"
    if "status" in difference.fields and new.event and new.event.status == "canceled":
        note = "canceled"
    elif "time" in difference.fields and was and was != _when(new):
        note = f"moved from {time_text(ctx, was)}"
    else:
        note = difference.group
    return f"series {note}" if difference.of_series else note
