"""Runs an import as one operation, which stops before its deadline and goes on under the same key."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress

from rcc.errors import Notice, RccError
from rcc.ics.failures import Unsupported
from rcc.replies.brief import TITLE_LENGTH, brief_time
from rcc.replies.rows import Row
from rcc.replies.sizes import shorten
from rcc.state.database import open_private
from rcc.state.lock import try_flock
from rcc.store.calendars import TOOLSET_OF
from rcc.store.context import Context
from rcc.transfer.fitting import Part, fit
from rcc.transfer.incoming import Incoming
from rcc.transfer.ledger import Ledger
from rcc.transfer.matching import Matcher
from rcc.transfer.planning import Decision, ImportPlanner
from rcc.transfer.report import Outcome, Report, Verdict
from rcc.transfer.stored import fetch_state, state_digest
from rcc.wire.records import Kind
from rcc.writes.engine.batch import RESERVE_SECONDS, is_out_of_time, would_recur
from rcc.writes.engine.operation import Operation
from rcc.writes.journal import JournalEntry
from rcc.writes.plan import Plan, Result, load_result

# A part's position in the operation is its item's number times this, plus its own. No item has so many.
_PARTS = 1 << 20
_OUTCOMES: dict[str, Outcome] = {"create": "added", "update": "updated"}


class Import:
    """`destinations` has each kind's calendar. With `only_there`, an item elsewhere counts as absent."""

    def __init__(
        self,
        ctx: Context,
        operation: Operation,
        items: Sequence[Incoming],
        destinations: dict[Kind, str],
        *,
        dry_run: bool,
        only_there: bool,
    ) -> None:
        self._ctx, self._operation, self._items, self._dry_run = ctx, operation, items, dry_run
        uids = ((each.item.kind, each.uid) for each in items)
        self._matcher = Matcher(ctx, uids, destinations, only_there=only_there)
        self._planner = ImportPlanner(ctx, destinations, self._matcher)
        self._kinds = destinations.keys()
        self.report = Report()
        self.remaining = len(items)  # items that were not reached
        self.error: RccError | None = None  # what stopped it, if not the time

    def run(self) -> None:
        ctx = self._ctx
        with nullcontext() if self._dry_run else _one_import_at_a_time(ctx):
            finished = {} if self._dry_run else self._finished_earlier()
            has_begun = False
            for number, incoming in enumerate(self._items):
                if number in finished:
                    verdicts = [self._replayed(entry) for entry in finished[number]]
                elif has_begun and is_out_of_time(ctx):
                    return
                else:
                    try:
                        verdicts = list(self._import_item(number, incoming))
                    except RccError as error:
                        self.error = error
                        return
                    has_begun |= any(
                        each.outcome not in ("skipped", "cancelled", "failed") for each in verdicts
                    )
                row = _row(ctx, incoming)
                for verdict in verdicts:
                    self.report.add(incoming.item.kind, verdict, row)
                self.remaining -= 1
                ctx.progress(number + 1, len(self._items))

    def _finished_earlier(self) -> dict[int, list[JournalEntry]]:
        """Return, by number, the items that earlier calls with this key finished, with their entries."""
        by_item: dict[int, list[JournalEntry]] = {}
        for position, entry in sorted(self._operation.earlier_entries().items()):
            if entry.undone_by:
                message = "That import has been undone. To import again, use a new idempotency_key."
                raise RccError("conflict", message)
            by_item.setdefault(position // _PARTS, []).append(entry)
        by_item.pop(max(by_item, default=0), None)  # the last may have parts left
        return {
            number: entries
            for number, entries in by_item.items()
            if all(each.status == "done" and each.position % _PARTS == n for n, each in enumerate(entries))
        }

    def _replayed(self, entry: JournalEntry) -> Verdict:
        result = load_result(entry)
        if result is None or entry.touches(self._ctx.calendars.is_or_was_hidden):
            return Verdict(_OUTCOMES.get(entry.action, "unchanged"))
        return self._verdict(_OUTCOMES.get(entry.action) or result.data["outcome"], result)

    def _import_item(self, number: int, incoming: Incoming) -> Iterator[Verdict]:
        """Yield a verdict for each of the item's parts. Raises an error that would stop every later item."""
        kind = incoming.item.kind
        try:
            if incoming.unsupported:
                raise Unsupported(incoming.unsupported)
            if kind not in self._kinds:
                raise Unsupported(f"the {TOOLSET_OF[kind]} toolset is off")
            incoming = self._planner.told_apart(incoming)
            if incoming.cancels:
                yield self._planner.decide_cancellation(incoming)
                return
            for place, part in enumerate(fit(self._ctx, incoming)):
                yield self._import_part(number * _PARTS + place, incoming, part)
        except Unsupported as reason:
            yield Verdict("skipped", notes=(Notice("skipped", f"Not imported: {reason}."),))
        except RccError as error:
            if would_recur(error) or error.code == "read_only":
                raise
            yield Verdict("failed", notes=(Notice("failed", error.message),))

    def _import_part(self, position: int, incoming: Incoming, part: Part) -> Verdict:
        ctx, decisions = self._ctx, []

        def plan() -> Plan:
            decisions.append(self._planner.decide(incoming, part))
            return self._plan(decisions[0], incoming, part)

        result = self._operation.run(position, plan, dry_run=self._dry_run)
        if decisions:
            verdict = self._verdict(decisions[0].verdict.outcome, result)
        else:  # an earlier call began it, and may have stopped before it wrote to the ledger
            verdict = self._replayed(self._operation.earlier_entries()[position])
            decisions.append(self._planner.decide(incoming, part))
            if decisions[0].change:
                return verdict
        if not self._dry_run and (remember := decisions[0].remember):
            short_id = (decisions[0].verdict.id or verdict.id or "").partition("@")[0]
            if state := fetch_state(ctx, incoming.item.kind, short_id):
                revision = remember[1]._replace(item=short_id, state=state_digest(ctx, state))
                Ledger(ctx.database).add(incoming.item.kind, remember[0], revision)
                self._matcher.note_saved(short_id, state)
        return verdict

    def _plan(self, decision: Decision, incoming: Incoming, part: Part) -> Plan:
        """Return the plan for a decision. Even one that saves nothing is journaled, for a retry to skip."""
        ctx, verdict = self._ctx, decision.verdict
        for note in verdict.notes:
            ctx.warn(note.code, note.message)
        if decision.change:
            return Plan.of(ctx, "update" if decision.change.id else "create", decision.change)
        plan = Plan.of(ctx, "none", self._planner.empty_change(incoming, part, decision))
        plan.result = Result({"id": verdict.id, "outcome": verdict.outcome})
        return plan

    def _verdict(self, outcome: Outcome, result: Result) -> Verdict:
        notes = []
        for warning in result.warnings:
            if warning.code == "unreadable":  # about the store, and not this item
                self._ctx.warn(warning.code, warning.message)
            else:
                notes.append(warning)
        return Verdict(outcome, result.data.get("id"), tuple(notes))


@contextmanager
def _one_import_at_a_time(ctx: Context) -> Iterator[None]:
    """Keep two imports of one file from each adding an item before the other has put it in the ledger."""
    home = ctx.runtime.settings.home
    try:
        descriptor = open_private(home / "import.lock")
    except OSError as error:
        raise RccError(
            "read_only", f"Cannot write in {home}: {error.strerror}. Nothing was changed."
        ) from None
    try:
        if not try_flock(descriptor, min(ctx.deadline - RESERVE_SECONDS, time.monotonic() + 30), pause=0.05):
            raise RccError(
                "timeout", "Another import is running. Nothing was changed. Try again when it ends."
            )
        yield
    finally:
        os.close(descriptor)


def _row(ctx: Context, incoming: Incoming) -> Row:
    """Return what tells an item from the others: its title, its start or due, and its line in the file."""
    row: Row = {"title": shorten(incoming.title, TITLE_LENGTH)}
    name, line = ("start", "DTSTART") if incoming.item.kind == "event" else ("due", "DUE")
    with suppress(ValueError, OverflowError):  # an item that is skipped has not been checked
        if value := incoming.item.codec.read(incoming.main, line):
            row[name] = brief_time(value.due().day or ctx.zone.iso(value.instant), ctx.zone)
    return row | {"line": incoming.line}
