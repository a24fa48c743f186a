"""Running rules, so that each slot ends in the log exactly once.

A run's outcome, what it staged and the step to the next slot are one transaction. A crash before it
leaves the slot to be tried again; the notification comes after it, and so is never sent twice for a slot.
"""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from rcc.automations.book import Book, Saved
from rcc.automations.firing import Firing, work_out
from rcc.automations.landmarks import note_landmarks
from rcc.automations.log import Delivery, Detail, Entry, Facts, Log, Reason, RunStatus
from rcc.automations.schedule import GRACE_SECONDS
from rcc.automations.staging import Actions
from rcc.automations.upkeep import CLOCK_SLACK, tidy
from rcc.automations.wording import BLOCKED, failure_text, staging_text
from rcc.errors import RccError
from rcc.macos.notifications import notify
from rcc.state.digests import digest_of
from rcc.state.lease import lease
from rcc.store.context import CALL_SECONDS, Context, Runtime

MAX_ATTEMPTS = 3

_PASSING = ("timeout", "helper_unavailable")  # as just after waking
_BLOCKED_KEY = "failure:blocked"
_BUSY = "Another `rcc automations run` is still at work"


def run_due(ctx: Context, *, dry_run: bool = False) -> list[Entry]:
    """Each rule gets a context of its own: its own time, deadline and warnings."""
    book, entries = Book(ctx.database), list[Entry]()
    if dry_run:
        return [
            entry for saved in book.due(ctx.now) for entry in _rehearse_slots(Context(ctx.runtime), saved)
        ]
    with _turn(ctx, wait=0) as held:
        if not held:
            ctx.warn("busy", f"{_BUSY}, and will run what is due.")
            return []
        entries += _follow_clock(ctx)
        tried: set[str] = set()
        while saved := next(
            (each for each in book.due(int(ctx.runtime.clock())) if each.id not in tried), None
        ):
            tried.add(saved.id)
            entries += _run_slots(Context(ctx.runtime), saved.id)
    return entries


def run_now(ctx: Context, name: str, *, dry_run: bool = False) -> list[Entry]:
    """Whether or not it is due or enabled. Its schedule stays as it is."""
    saved = Book(ctx.database).find(name)
    if saved.rule.action == "delete" and not dry_run:
        ctx.require_writable()
    if dry_run:
        return [_rehearse(ctx, saved, None)]
    with _turn(ctx, wait=CALL_SECONDS) as held:
        if not held:
            raise RccError("timeout", f"{_BUSY}. Try again.")
        ctx = Context(ctx.runtime)
        saved = Book(ctx.database).find(saved.id)
        return [_run(ctx, saved, Log(ctx.database).put(_entry(ctx, saved, "running", Facts())))]


def announce_blocked(runtime: Runtime) -> None:
    """For a tick that cannot begin, as with a broken config.toml. Each rule that waits says so once."""
    book = Book(runtime.database)
    for saved in book.due(int(runtime.clock())):
        if _BLOCKED_KEY not in book.announced(saved.id) and _deliver(saved.rule.name, BLOCKED) != "failed":
            book.note_announced(saved.id, [_BLOCKED_KEY])


@contextmanager
def _turn(ctx: Context, *, wait: float) -> Iterator[bool]:
    with lease(ctx.runtime.settings.home / "automations.lock", wait=wait) as held:
        if held:
            log = Log(ctx.database)
            for entry in log.running():  # its process is dead, or it would hold the lease
                log.put(entry._replace(status="interrupted"))
            tidy(ctx.database, ctx.now)
        yield held


def _follow_clock(ctx: Context) -> list[Entry]:
    """After a small step back a rule waits, so no slot runs twice. After a large one, it starts anew."""
    book, entries = Book(ctx.database), []
    with ctx.database.transaction():
        for saved in book.all():
            if saved.next_slot is not None and saved.scheduled_at > ctx.now + CLOCK_SLACK:
                book.put(Saved.starting(saved.rule, ctx.now, saved.id))
                entry = Entry(
                    ctx.now, saved.id, saved.rule.name, "edit", "rescheduled", Facts(reason="clock_set_back")
                )
                entries.append(Log(ctx.database).put(entry))
    return entries


def _entry(ctx: Context, saved: Saved, status: RunStatus, facts: Facts) -> Entry:
    return Entry(ctx.now, saved.id, saved.rule.name, "run", status, facts)


def _sort_slots(ctx: Context, saved: Saved) -> tuple[list[Entry], int, bool]:
    """Entries for the due slots that are skipped, the latest slot, and whether that one is to run."""
    assert saved.next_slot is not None
    rule = saved.rule
    # The saved slot counts even if the zone's rules have changed since it was worked out.
    later = saved.schedule.between(saved.next_slot + 1, ctx.now)
    first, latest, count = saved.next_slot, later[-1] if later else saved.next_slot, len(later) + 1
    reason: Reason | None = None
    if rule.action == "delete" and ctx.config.read_only:
        reason = "read_only"
    elif count == 1 and saved.attempts >= MAX_ATTEMPTS:
        reason = "gave_up"
    elif rule.misfire_policy == "skip" and ctx.now - latest > GRACE_SECONDS:
        reason = "missed"
    if reason:
        facts = Facts(slot=first, last_slot=latest, slots=count, reason=reason)
    elif later:
        facts = Facts(
            slot=first, last_slot=later[-2] if count > 2 else first, slots=count - 1, reason="missed"
        )
    else:
        return [], latest, True
    return [_entry(ctx, saved, "skipped", facts)], latest, reason is None


def _run_slots(ctx: Context, id: str) -> list[Entry]:
    book, log = Book(ctx.database), Log(ctx.database)
    with ctx.database.transaction():
        saved = book.get(id)
        if saved is None or saved.next_slot is None or saved.next_slot > ctx.now:
            return []
        skipped, slot, to_run = _sort_slots(ctx, saved)
        skipped = [log.put(entry) for entry in skipped]
        if not to_run:
            book.pass_slot(saved, slot, ctx.now)
            return skipped
        saved = saved._replace(
            next_slot=slot, scheduled_at=ctx.now, attempts=1 if skipped else saved.attempts + 1
        )
        book.put(saved)
        entry = log.put(_entry(ctx, saved, "running", Facts(slot=slot)))
    return [*skipped, _run(ctx, saved, entry)]


def _rehearse_slots(ctx: Context, saved: Saved) -> list[Entry]:
    skipped, slot, to_run = _sort_slots(ctx, saved)
    return [*skipped, _rehearse(ctx, saved, slot)] if to_run else skipped


def _rehearse(ctx: Context, saved: Saved, slot: int | None) -> Entry:
    return _evaluate(ctx, saved, _entry(ctx, saved, "running", Facts(slot=slot)))[0]


def _evaluate(ctx: Context, saved: Saved, entry: Entry) -> tuple[Entry, Firing | None]:
    """Whatever goes wrong is this rule's outcome, and no other's."""
    try:
        firing = work_out(ctx, saved.rule, saved.id, by_hand=entry.facts.slot is None)
        found = firing.found(ctx, saved.rule.max_matches)
    except RccError as error:
        failure = error
    except Exception as error:
        # Its own text may quote an item, and stderr is a log.
        logging.getLogger("rcc").error("".join(traceback.format_tb(error.__traceback__)))
        failure = RccError("internal", f"The rule failed with {type(error).__name__}. Its stderr says where.")
    else:
        facts = replace(entry.facts, tallies=firing.tallies(), incomplete=firing.in_part)
        return entry._replace(status="done", facts=facts, detail=Detail(found) if found else None), firing
    detail = Detail(message=failure.message, hiding=digest_of(ctx.config.hidden_calendars))
    return entry._replace(
        status="failed", facts=replace(entry.facts, error=failure.code), detail=detail
    ), None


def _run(ctx: Context, saved: Saved, running: Entry) -> Entry:
    book, log, slot = Book(ctx.database), Log(ctx.database), running.facts.slot
    entry, firing = _evaluate(ctx, saved, running)
    with ctx.database.transaction():
        if book.get(saved.id) != saved:  # edited meanwhile: what was found is the old rule's
            return log.put(running._replace(status="interrupted"))
        if slot is not None and entry.facts.error in _PASSING and saved.attempts < MAX_ATTEMPTS:
            # A slot that would be passed over before its last attempt must not fail unseen.
            last_chance = (
                saved.rule.misfire_policy == "skip"
                or saved.schedule.after(slot) <= ctx.now + 3 * GRACE_SECONDS
            )
            if not last_chance:
                return log.put(entry._replace(status="retrying"))
        if slot is not None:
            book.pass_slot(saved, slot, ctx.now)
        if firing is None:
            keys = frozenset({f"failure:{entry.facts.error}"})
            said = saved.rule.is_frequent and keys <= book.announced(saved.id)
            text = "" if said or slot is None else failure_text(saved.id)
        else:
            text, keys = firing.text, firing.keys
            book.note_announced(saved.id, (), firing.announced - keys)
            if firing.to_stage:
                entry.facts.action = Actions(ctx).stage(saved.id, saved.rule.name, firing.to_stage).id
                text = staging_text(len(firing.to_stage), entry.facts.action)
        entry.facts.notification = "unknown" if text else None
        log.put(entry)
    if text:
        entry.facts.notification = _deliver(saved.rule.name, text)
        with ctx.database.transaction():
            log.put(entry)
            if entry.facts.notification != "failed":  # or else it is still news at the next run
                book.note_announced(saved.id, keys)
    if firing:
        note_landmarks(ctx, saved.rule)
    return entry


def _deliver(title: str, text: str) -> Delivery:
    try:
        notify(title, text)
    except RccError as error:
        return "unavailable" if error.code == "unsupported" else "failed"
    return "sent"
