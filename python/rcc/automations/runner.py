"""Runs automations, so that each due time ends in the log exactly once.

One transaction records a run's outcome, stages its deletions and advances its schedule. After a crash before
that, the next tick tries again. The notification is sent afterwards, so it is never sent twice.
"""

import logging
import traceback
from collections.abc import Iterator, Set
from contextlib import contextmanager

from msgspec.structs import replace

from rcc.automations.calendar_tracking import track_calendars
from rcc.automations.evaluation import FAILURE_KEY_PREFIX, Evaluation, evaluate
from rcc.automations.idle import MAX_CLOCK_SETBACK
from rcc.automations.log import AutomationLog, Delivery, LogDetail, LogEntry, LogFacts, LoggedMatch, LogReason
from rcc.automations.notification_text import BLOCKED_TEXT, failure_text, staged_text
from rcc.automations.retention import purge_expired
from rcc.automations.schedule import GRACE_SECONDS
from rcc.automations.staging import ActionStore
from rcc.automations.store import AutomationStore, StoredAutomation
from rcc.errors import RccError
from rcc.macos.notifications import notify
from rcc.state.digests import digest_of
from rcc.state.lease import lease
from rcc.store.context import CALL_SECONDS, Context, Runtime

MAX_ATTEMPTS = 3

_TRANSIENT_ERRORS = ("timeout", "helper_unavailable")  # common just after the Mac wakes
_BUSY = "Another `rcc automations run` is still at work"


def run_due(ctx: Context, *, dry_run: bool = False) -> list[LogEntry]:
    """Run every automation that is due, and return the log entries. A dry run stores and sends nothing.

    Each automation gets a new `Context`, and so its own current time, deadline and warnings.
    """
    runtime, store = ctx.runtime, AutomationStore(ctx.database)
    if dry_run:
        return [entry for each in store.due(ctx.now) for entry in _dry_run_due(Context(runtime), each)]
    with _run_lock(ctx, wait=0) as held:
        if not held:
            ctx.warn("busy", f"{_BUSY}, and will run what is due.")
            return []
        entries, tried = _restart_if_clock_went_back(ctx), set[str]()
        # Ask again after each run, because another automation may have become due during it.
        while untried := [each.id for each in store.due(int(runtime.clock())) if each.id not in tried]:
            tried.add(untried[0])
            entries += _run_if_due(Context(runtime), untried[0])
    return entries


def run_now(ctx: Context, id_or_name: str, *, dry_run: bool = False) -> LogEntry:
    """Run one automation by hand, whether or not it is due or enabled. Its schedule does not change."""
    store = AutomationStore(ctx.database)
    stored = store.find(id_or_name)
    if dry_run:
        return _try_evaluate(ctx, stored, _running(ctx, stored, None))[0]
    if stored.automation.action == "delete":
        ctx.require_writes_enabled()
    with _run_lock(ctx, wait=CALL_SECONDS) as held:
        if not held:
            raise RccError("timeout", f"{_BUSY}. Try again.")
        ctx, stored = Context(ctx.runtime), store.find(stored.id)  # the wait may have outdated both
        return _run(ctx, stored, AutomationLog(ctx.database).put(_running(ctx, stored, None)))


def announce_blocked(runtime: Runtime) -> None:
    """Notify the user, once for each automation that is due, that a tick could not even start.

    The usual cause is a broken config.toml.
    """
    store, key = AutomationStore(runtime.database), f"{FAILURE_KEY_PREFIX}blocked"
    for stored in store.due(int(runtime.clock())):
        if key not in store.announced(stored.id) and _send(stored.automation.name, BLOCKED_TEXT) != "failed":
            store.mark_announced(stored.id, [key])


@contextmanager
def _run_lock(ctx: Context, *, wait: float) -> Iterator[bool]:
    """Take the lock that lets one process run automations, and clean up. Yield whether it was taken."""
    with lease(ctx.runtime.settings.home / "automations.lock", wait=wait) as held:
        if held:
            log = AutomationLog(ctx.database)
            for entry in log.running():  # its process is dead, or that would still hold the lock
                log.put(entry._replace(status="interrupted"))
            purge_expired(ctx.database, ctx.now)
        yield held


def _restart_if_clock_went_back(ctx: Context) -> list[LogEntry]:
    """Start schedules again after a large step back. After a small one they wait, so nothing runs twice."""
    store, log, entries = AutomationStore(ctx.database), AutomationLog(ctx.database), []
    with ctx.database.transaction():
        for stored in store.all():
            if stored.due_at is not None and stored.scheduled_at > ctx.now + MAX_CLOCK_SETBACK:
                store.put(StoredAutomation.scheduled(stored.automation, ctx.now, stored.id))
                facts = LogFacts(reason="clock_set_back")
                entries.append(log.put(stored.log_entry(ctx.now, "edit", "rescheduled", facts)))
    return entries


def _running(ctx: Context, stored: StoredAutomation, due_at: int | None) -> LogEntry:
    return stored.log_entry(ctx.now, "run", "running", LogFacts(due_at=due_at))


def _skip_or_run(ctx: Context, stored: StoredAutomation) -> tuple[list[LogEntry], int, bool]:
    """Decide what to do about the due times that have passed. At most the latest of them runs.

    Return the entry for those that are skipped (if any), the latest due time, and whether that one runs.
    """
    automation, first = stored.automation, stored.due_at
    assert first is not None
    # The stored due time counts even if the zone's offsets have changed since it was computed.
    later = stored.schedule.between(first + 1, ctx.now)
    latest = later[-1] if later else first
    reason: LogReason | None = None  # why even the latest is skipped
    if automation.action == "delete" and ctx.config.read_only:
        reason = "read_only"
    elif not later and stored.attempts >= MAX_ATTEMPTS:
        reason = "gave_up"
    elif automation.misfire_policy == "skip" and ctx.now - latest > GRACE_SECONDS:
        reason = "missed"
    if not reason and not later:
        return [], latest, True
    also_skipped = later if reason else later[:-1]
    last, count = also_skipped[-1] if also_skipped else first, 1 + len(also_skipped)
    facts = LogFacts(due_at=first, last_due_at=last, due_count=count, reason=reason or "missed")
    return [stored.log_entry(ctx.now, "run", "skipped", facts)], latest, reason is None


def _dry_run_due(ctx: Context, stored: StoredAutomation) -> list[LogEntry]:
    skipped, due_at, runs = _skip_or_run(ctx, stored)
    return [*skipped, _try_evaluate(ctx, stored, _running(ctx, stored, due_at))[0]] if runs else skipped


def _run_if_due(ctx: Context, id: str) -> list[LogEntry]:
    """Log the skipped due times and run the latest. The attempt is counted first, in case it crashes."""
    store, log = AutomationStore(ctx.database), AutomationLog(ctx.database)
    with ctx.database.transaction():
        stored = store.get(id)
        if stored is None or stored.due_at is None or stored.due_at > ctx.now:
            return []
        skipped, due_at, runs = _skip_or_run(ctx, stored)
        skipped = [log.put(entry) for entry in skipped]
        if not runs:
            store.advance(stored, due_at, ctx.now)
            return skipped
        attempts = 1 if skipped else stored.attempts + 1
        stored = stored._replace(due_at=due_at, scheduled_at=ctx.now, attempts=attempts)
        store.put(stored)
        running = log.put(_running(ctx, stored, due_at))
    return [*skipped, _run(ctx, stored, running)]


def _try_evaluate(
    ctx: Context, stored: StoredAutomation, entry: LogEntry
) -> tuple[LogEntry, Evaluation | None]:
    """Evaluate the automation, and return its entry as `done`, or as `failed` with no evaluation.

    No exception escapes, so that one broken automation cannot stop the others.
    """
    try:
        evaluation = evaluate(ctx, stored.automation, stored.id, by_hand=entry.facts.due_at is None)
        listed = evaluation.new_matches[: stored.automation.max_matches]
        found = [
            LoggedMatch(each.calendar_ids, each.iso_time(ctx), each.title, each.named_identities)
            for each in listed
        ]
    except RccError as error:
        failure = error
    except Exception as error:
        # Leave out the exception's message: it may quote an item, and stderr goes to a log file.
        logging.getLogger("rcc").error("".join(traceback.format_tb(error.__traceback__)))
        failure = RccError("internal", f"The rule failed with {type(error).__name__}. Its stderr says where.")
    else:
        facts = replace(entry.facts, counts=evaluation.counts(), incomplete=evaluation.incomplete)
        done = entry._replace(status="done", facts=facts, detail=LogDetail(found) if found else None)
        return done, evaluation
    facts = replace(entry.facts, error=failure.code)
    detail = LogDetail(message=failure.message, hidden_digest=digest_of(ctx.config.hidden_calendars))
    return entry._replace(status="failed", facts=facts, detail=detail), None


def _run(ctx: Context, stored: StoredAutomation, running: LogEntry) -> LogEntry:
    """Evaluate the automation, commit the outcome in place of its `running` entry, and then notify."""
    store, log, due_at = AutomationStore(ctx.database), AutomationLog(ctx.database), running.facts.due_at
    entry, evaluation = _try_evaluate(ctx, stored, running)
    automation, facts = stored.automation, entry.facts
    keys: Set[str]  # what counts as announced once the notification is sent
    with ctx.database.transaction():
        if store.get(stored.id) != stored:  # it was edited meanwhile, so the matches are out of date
            return log.put(running._replace(status="interrupted"))
        if due_at is not None:
            if facts.error in _TRANSIENT_ERRORS and _can_retry(stored, due_at, ctx.now):
                return log.put(entry._replace(status="retrying"))
            store.advance(stored, due_at, ctx.now)
        if evaluation is None:
            keys = {f"{FAILURE_KEY_PREFIX}{facts.error}"}
            already_told = automation.is_frequent and keys <= store.announced(stored.id)
            text = "" if already_told or due_at is None else failure_text(stored.id)
        else:
            text, keys = evaluation.notification, evaluation.announced_keys
            store.forget_announced(stored.id, keep=keys)
            if not text:
                store.mark_announced(stored.id, keys)
            if evaluation.to_stage:
                facts.action_id = ActionStore(ctx).stage(stored.id, automation.name, evaluation.to_stage)
                text = staged_text(len(evaluation.to_stage), facts.action_id)
        facts.notification = "unknown" if text else None
        log.put(entry)
    if text:
        facts.notification = _send(automation.name, text)
        with ctx.database.transaction():
            log.put(entry)
            if facts.notification != "failed":  # otherwise the next run announces the same matches
                store.mark_announced(stored.id, keys)
    if evaluation:
        track_calendars(ctx, automation)
    return entry


def _can_retry(stored: StoredAutomation, due_at: int, now: int) -> bool:
    """Tell whether later ticks will try this due time again.

    They would instead skip it if its policy is `skip`, or if the next due time comes before the attempts are
    used up. It must then fail now, or the user would never hear of the failure.
    """
    has_time = stored.schedule.after(due_at) > now + MAX_ATTEMPTS * GRACE_SECONDS
    return has_time and stored.attempts < MAX_ATTEMPTS and stored.automation.misfire_policy != "skip"


def _send(title: str, text: str) -> Delivery:
    try:
        notify(title, text)
    except RccError as error:
        return "unavailable" if error.code == "unsupported" else "failed"
    return "sent"
