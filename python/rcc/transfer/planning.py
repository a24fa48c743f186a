"""Decides whether an incoming item is added, updated or left alone, and plans the write."""

from dataclasses import dataclass

from msgspec.structs import replace

from rcc.errors import Notice, quoted
from rcc.ics.dates import DateValue
from rcc.ics.originals import content_digest
from rcc.ics.read_series import series_start
from rcc.store.context import Context
from rcc.store.fields import WRITABLE
from rcc.store.lookup import fetch_event
from rcc.store.versions import locator
from rcc.times.slots import SeriesClock
from rcc.transfer.fitting import Part, fit
from rcc.transfer.incoming import Incoming
from rcc.transfer.ledger import Imported, Ledger
from rcc.transfer.matching import Match, Matcher
from rcc.transfer.report import Verdict
from rcc.transfer.stored import State, item_of, state_digest, tracked_range
from rcc.wire.records import Event, Kind, Reminder
from rcc.writes.change import AnyChange
from rcc.writes.compare import differences
from rcc.writes.events.changes import EventChange
from rcc.writes.events.occurrences import OccurrenceChange
from rcc.writes.events.series import Series, same_exceptions
from rcc.writes.journal import Journal
from rcc.writes.reminders.changes import ReminderChange

_NOT_APPLIED = "The file cancels it, but it stays here until it is deleted."
_NOT_ADDED = "The file cancels it, so it was not added."
_SOME_CANCELLED = "It was added, and the file marks some of its occurrences as cancelled."
_EDITED = "It has been edited here since it was imported."
_OLDER = "The file has an older revision than the one here."
_MEETING = "It is already here as a meeting, which an import never changes."
_DIFFERS = "It is already here in another form, which did not come from an import."
_NO_OCCURRENCE = "It is one occurrence of a series here, which has none at that time."
_READ_ONLY = "It is already here, in a read-only calendar or list."


@dataclass(frozen=True, slots=True)
class Decision:
    verdict: Verdict
    change: AnyChange | None = None  # what to save, if anything
    # What the ledger is to remember, once the item's id and state are known: under which UID, and as what.
    remember: tuple[str, Imported] | None = None
    found_in: str | None = None  # the native id of the calendar that has it, if that is not the destination


class ImportPlanner:
    def __init__(self, ctx: Context, destinations: dict[Kind, str], matcher: Matcher) -> None:
        self._ctx, self._destinations, self._matcher = ctx, destinations, matcher
        self._ledger = Ledger(ctx.database)

    def told_apart(self, incoming: Incoming) -> Incoming:
        """Return the item under a UID of its own, if an unrelated one was imported under the file's.

        Some programs write one UID into every file, and a second ticket must not replace the first.
        """
        ctx, kind = self._ctx, incoming.item.kind
        if incoming.occurrence or not (revisions := self._ledger.revisions(kind, incoming.uid)):
            return incoming
        apart = incoming.with_own_uid()
        if self._ledger.revisions(kind, apart.uid):
            return apart
        if incoming.cancels or incoming.main.get("LAST-MODIFIED"):  # its program keeps track of revisions
            return incoming
        if {each.source for each in revisions} == {content_digest(incoming.harmless_copy().components)}:
            return incoming  # nothing else was imported under this UID, so the store need not be read
        match = self._matcher.by_uid(kind, incoming.uid)
        if match is None or item_of(match[1]).title == incoming.title:
            return incoming
        last, _ = self._last_import(kind, incoming.uid, match)
        if last is None or last.sequence != incoming.revision[0]:
            return incoming
        is_another = _differs_in_title_and_time(ctx, item_of(match[1]), item_of(fit(ctx, incoming)[0].state))
        return apart if is_another else incoming

    def decide(self, incoming: Incoming, part: Part) -> Decision:
        kind = incoming.item.kind
        wanted = _in_calendar(part.state, self._destinations[kind])
        match = self._matcher.by_uid(kind, part.uid)
        may_be_in_series = match is None and part.uid != incoming.item.uid
        series = self._matcher.by_uid(kind, incoming.item.uid) if may_be_in_series else None
        if series and (decision := self._decide_within_series(incoming, part, series)):
            return self._with_location(decision, kind, series)
        match = match or self._matcher.by_looks(item_of(wanted))
        remember = part.uid, Imported("", "", part.source, *incoming.revision)
        if match:
            return self._with_location(self._decide_for_stored(incoming, part, match, remember), kind, match)
        change = self._change(None, None, wanted)
        change.preexisting_ids = tuple(each.native_id for each in self._matcher.lookalikes(item_of(wanted)))
        notes = (Notice("cancelled", _SOME_CANCELLED),) if part.cancelled else ()
        return Decision(Verdict("added", notes=(*_losses(part), *notes)), change, remember)

    def decide_cancellation(self, incoming: Incoming) -> Verdict:
        """Report a cancellation, with the id or locator of what it cancels."""
        ctx, kind, target = self._ctx, incoming.item.kind, None
        if match := self._matcher.by_uid(kind, incoming.uid):
            item = item_of(match[1])
            is_over = item.completed if isinstance(item, Reminder) else item.status == "canceled"
            target = None if is_over else match[0]
        elif incoming.occurrence and (match := self._matcher.by_uid(kind, incoming.item.uid)):
            slot = _slot_in(ctx, incoming, match[1])
            target = locator(match[0], slot) if slot and self._still_occurs(match[0], slot) else None
        return Verdict("cancelled", target, (Notice("cancelled", _NOT_APPLIED if target else _NOT_ADDED),))

    def _with_location(self, decision: Decision, kind: Kind, match: Match) -> Decision:
        """Add a note that says where the stored item is, unless it is in the destination."""
        found_in, destination = item_of(match[1]).calendar_id, self._destinations[kind]
        if found_in == destination:
            return decision
        there, here = (quoted(self._ctx.calendars.label(each)) for each in (found_in, destination))
        note = Notice("elsewhere", f"It is already in {there}. For a copy in {here}, pass allow_duplicate.")
        verdict = decision.verdict._replace(notes=(*decision.verdict.notes, note))
        return Decision(verdict, decision.change, decision.remember, found_in)

    def _decide_for_stored(
        self, incoming: Incoming, part: Part, match: Match, remember: tuple[str, Imported]
    ) -> Decision:
        ctx, (short_id, current) = self._ctx, match
        stored = item_of(current)
        kept = [slot for slot in part.cancelled if self._still_occurs(short_id, slot)]
        notes = tuple(
            Notice(
                "cancelled",
                f"The file cancels {locator(short_id, slot)}, but that stays until it is deleted.",
            )
            for slot in kept
        )
        last, why_not = self._last_import(incoming.item.kind, part.uid, match)
        is_older = last is not None and incoming.revision < (last.sequence, last.stamp)
        if (last and last.source == part.source) or _is_same(ctx, incoming, part, current):
            return Decision(Verdict("unchanged", short_id, notes), remember=None if is_older else remember)
        if is_older:
            why_not = _OLDER
        if why_not:
            return _left_alone(short_id, why_not, *notes)
        if kept or (stored.original and stored.external_id != part.uid):
            part = next(each for each in fit(ctx, incoming, stored.external_id, kept) if each.uid == part.uid)
        change = self._change(short_id, current, _in_calendar(part.state, stored.calendar_id))
        notes = (*_losses(part), *_replacement(ctx, stored, item_of(part.state)), *notes)
        return Decision(Verdict("updated", short_id, notes), change, remember)

    def _decide_within_series(self, incoming: Incoming, part: Part, match: Match) -> Decision | None:
        """Decide for a part of a series, if the stored series has the part in it."""
        ctx = self._ctx
        last, why_not = self._last_import(incoming.item.kind, incoming.item.uid, match)
        if not incoming.occurrence:  # a series that rcc did not import has all its dates already
            return Decision(Verdict("unchanged", match[0])) if why_not in (_MEETING, _DIFFERS) else None
        short_id, slot, new = match[0], _slot_in(ctx, incoming, match[1]), item_of(part.state)
        stored = fetch_event(ctx, short_id, slot) if slot else None
        if stored is None or slot is None or not isinstance(new, Event):
            was_imported = last is not None or why_not == _EDITED
            return _left_alone(short_id, why_not or _NO_OCCURRENCE) if was_imported else None
        target, before = locator(short_id, slot), replace(stored, rule=None)
        own = {name: getattr(new, name) for name in WRITABLE["event"] if name not in ("calendar_id", "rule")}
        change = OccurrenceChange(
            id=short_id, slot=slot, before=before, after=replace(before, detached=True, **own)
        )
        if not change.changed_fields(ctx):
            return Decision(Verdict("unchanged", target))
        sequence, stamp = incoming.revision
        # The ledger lacks an edited occurrence's own SEQUENCE, so there the stamps must agree too.
        is_stale = last is not None and stored.detached and 0 < stamp < last.stamp
        if is_stale or (last and (sequence, stamp) < (last.sequence, last.stamp)):
            why_not = _OLDER
        if why_not or last is None:
            return _left_alone(target, why_not)
        # An occurrence counts its own SEQUENCE, so the series keeps the one that it has.
        remember = incoming.item.uid, last._replace(stamp=max(stamp, last.stamp))
        return Decision(Verdict("updated", target, _losses(part)), change, remember)

    def _last_import(self, kind: Kind, uid: str, match: Match) -> tuple[Imported | None, str]:
        """Return the imported revision that the item still is, and why it must not be updated, if so."""
        ctx, (short_id, current) = self._ctx, match
        revisions = [each for each in self._ledger.revisions(kind, uid) if each.item == short_id]
        digest = state_digest(ctx, current)
        last = next((each for each in revisions if each.state == digest), None)
        if last and last != revisions[0] and Journal(ctx.database).latest_update_stands(short_id, ctx.tool):
            last = None  # no undo put this earlier revision back, so the user did
        events = (current.event, *current.detached) if isinstance(current, Series) else ()
        if any(each.role != "own" for each in events):
            return last, _MEETING
        calendar = ctx.calendars.get(item_of(current).calendar_id)
        if not (calendar and calendar.writable):
            return last, _READ_ONLY
        return last, "" if last else _EDITED if revisions else _DIFFERS

    def _still_occurs(self, short_id: str, slot: str) -> bool:
        occurrence = fetch_event(self._ctx, short_id, slot)
        return occurrence is not None and occurrence.status != "canceled"

    def empty_change(self, incoming: Incoming, part: Part, decision: Decision) -> AnyChange:
        """Return a change that only tells the journal which item was left as it is."""
        wanted = _in_calendar(part.state, decision.found_in or self._destinations[incoming.item.kind])
        return EventChange(after=wanted) if isinstance(wanted, Series) else ReminderChange(after=wanted)

    def _change(self, short_id: str | None, current: State | None, wanted: State) -> AnyChange:
        change: AnyChange
        if isinstance(wanted, Series):
            tracked = tracked_range(self._ctx, (current, wanted))
            change = EventChange(after=wanted, exception_range=tracked, store_chosen_fields=("availability",))
        else:
            lenient = () if wanted.completed_at else ("completed_at",)
            change = ReminderChange(after=wanted, store_chosen_fields=lenient)
        change.id, change.before = short_id, current
        change.restores = bool(current and item_of(wanted).original)
        return change


def _left_alone(target: str, why: str, *notes: Notice) -> Decision:
    return Decision(Verdict("left_alone", target, (Notice("left_alone", why), *notes)))


def _losses(part: Part) -> tuple[Notice, ...]:
    return tuple(Notice("incomplete", each) for each in part.losses)


def _differs_in_title_and_time(ctx: Context, old: Event | Reminder, new: Event | Reminder) -> bool:
    changed = set(differences(ctx, old, new))
    return "title" in changed and not changed.isdisjoint(("timing", "due"))


def _replacement(ctx: Context, old: Event | Reminder, new: Event | Reminder) -> tuple[Notice, ...]:
    """Return a note that names what an update replaces, if nothing else would identify it."""
    if not _differs_in_title_and_time(ctx, old, new):
        return ()
    return (Notice("updated", f"It takes the place of {quoted(old.title)}, which has the same UID."),)


def _in_calendar(state: State, calendar_id: str) -> State:
    if isinstance(state, Reminder):
        return replace(state, calendar_id=calendar_id)
    event, *detached = (replace(each, calendar_id=calendar_id) for each in (state.event, *state.detached))
    return replace(state, event=event, detached=tuple(detached))


def _is_same(ctx: Context, incoming: Incoming, part: Part, current: State) -> bool:
    """Return whether the store already holds all that the file has to say of this part."""
    stored = item_of(current)
    if stored.original:
        return stored.fingerprint in (part.source, content_digest(incoming.item.components))
    wanted = _in_calendar(part.state, stored.calendar_id)
    if differences(ctx, stored, item_of(wanted)):
        return False
    return not (isinstance(current, Series) and isinstance(wanted, Series)) or same_exceptions(
        ctx, current, wanted
    )


def _slot_in(ctx: Context, incoming: Incoming, state: State) -> str | None:
    """Return a lone occurrence's slot in the form that the stored series gives its slots."""
    if not (isinstance(state, Series) and state.event.slot):
        return None
    clock = SeriesClock.of_event(state.event.timing, ctx.zone)
    return DateValue(clock.first, clock.zone, clock.form).slot_of(series_start(incoming.item))
