"""Turns an incoming item into states that the store can hold, and says what is lost on the way."""

from collections.abc import Collection, Iterator
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from rcc.errors import RccError, quoted
from rcc.ics.document import IcsItem
from rcc.ics.failures import Unsupported
from rcc.ics.originals import content_digest
from rcc.ics.read_series import overrides_by_slot, read_series, series_start
from rcc.ics.reminders import read_reminder
from rcc.ics.series import IcsSeries
from rcc.store.context import Context
from rcc.times.advance import next_occurrence
from rcc.times.expansion import occurrences
from rcc.times.rules import MAX_COUNT, for_eventkit, format_rule, require_writable_rule
from rcc.times.slots import SeriesClock
from rcc.transfer.incoming import Incoming, part_uid
from rcc.transfer.stored import State, state_digest
from rcc.wire.records import Event, Recurrence, Reminder
from rcc.writes.compare import with_explicit_day
from rcc.writes.events.series import Series, as_single_event, plain_occurrence
from rcc.writes.events.week_starts import with_monday_weeks

# Properties that EventKit cannot set, by what people call them.
_UNSETTABLE = {"ATTACH": "attachments", "CATEGORIES": "categories", "RELATED-TO": "links to other items"}


class Part(Struct, frozen=True):
    """One item to be stored. An incoming item is one part, unless EventKit needs several for its dates."""

    uid: str
    state: State  # with no calendar yet
    source: str  # a digest of its content
    losses: tuple[str, ...] = ()  # as sentences
    cancelled: tuple[str, ...] = ()  # slots that the file marks STATUS:CANCELLED


def fit(ctx: Context, incoming: Incoming, uid: str | None = None, keep: Collection[str] = ()) -> list[Part]:
    """Return the parts to store, or raise Unsupported.

    `uid` replaces the item's own. The occurrences in `keep` stay, even though the file cancels them.
    """
    item = incoming.harmless_copy(uid)
    source = content_digest(item.components)
    losses = ["its guests, whom rcc never invites"] * any(
        each.get("ATTENDEE") for each in incoming.item.components
    )
    cancelled: tuple[str, ...] = ()
    if item.kind == "event" and item.overrides:
        cancelled = tuple(
            slot for slot, each in read_series(item).detached.items() if each.status == "canceled"
        )
        for slot, revisions in overrides_by_slot(item, series_start(item)).items():
            for override in revisions if slot in keep else ():
                override.remove("STATUS")
    if ctx.store_can("restores_originals"):
        return [Part(incoming.uid, _with_text(item), source, _without(losses), cancelled)]
    losses += [
        what for name, what in _UNSETTABLE.items() if any(each.value(name) for each in item.components)
    ]
    if incoming.main.keyword("CLASS") in ("PRIVATE", "CONFIDENTIAL"):
        losses.append("its private mark")
    if item.kind == "reminder":
        return [Part(incoming.uid, _reminder(ctx, item, losses), source, _without(losses))]
    found = _events(ctx, read_series(item), losses)
    # An added date of a long series should not be saved again whenever another one changes.
    parts = [
        Part(part_uid(incoming.uid, name), each, state_digest(ctx, each))
        if name
        else Part(incoming.uid, each, source)
        for name, each in found
    ]
    notes = _without(losses)
    if len(parts) > 1:
        notes += ("EventKit cannot hold these dates as one series, so it is now several events.",)
    return [replace(parts[0], losses=notes, cancelled=cancelled), *parts[1:]]


def _without(losses: list[str]) -> tuple[str, ...]:
    return (f"Imported without {'; '.join(losses)}.",) if losses else ()


def _with_text(item: IcsItem) -> State:
    """Return the item's record, carrying the text from which a store saves it whole."""
    # With the ids, recovery knows the item in spite of its old CREATED stamp.
    own = {"id": item.uid, "external_id": item.uid, "original": item.document.render().decode()}
    if item.kind == "reminder":
        return replace(read_reminder(item), **own)
    return Series(replace(read_series(item).first_event, **own))


def _reminder(ctx: Context, item: IcsItem, losses: list[str]) -> Reminder:
    reminder = replace(read_reminder(item), created=None, modified=None)
    if reminder.location:
        losses.append("its location")
    if reminder.start and reminder.due and reminder.start.at > reminder.due.at:
        losses.append("its start, which is after its due")
        reminder = replace(reminder, start=None)
    rule = reminder.rule
    if rule and reminder.due:
        clock = SeriesClock.of_reminder(reminder.due, ctx.zone)
        if rule.count and rule.until:  # EventKit takes only one
            rule = replace(
                rule, count=sum(1 for _ in islice(occurrences(rule, clock), MAX_COUNT)), until=None
            )
        rule = _eventkit_rule(rule, clock)
    # EventKit repeats only from a due, and would move a completed one on to its next occurrence.
    if rule and (not reminder.due or (reminder.completed and next_occurrence(reminder, ctx.zone))):
        losses.append("its repeat rule")
        rule = None
    if rule and any(
        each.get("EXDATE") or each.get("RDATE") or each in item.overrides for each in item.components
    ):
        losses.append("the exceptions to its repeat rule")
    return replace(reminder, location=None, rule=rule, repeats=bool(rule))


def _events(ctx: Context, source: IcsSeries, losses: list[str]) -> list[tuple[str, Series]]:
    """Return series and single events that have the same occurrences between them.

    Each has a name that a later revision would give it too. That of the one with the start is empty.
    """
    if len(source.segments) > 1:
        raise Unsupported("EventKit cannot hold a series that changes partway (RANGE=THISANDFUTURE)")
    if len(source.expansions) > 1:
        raise Unsupported("EventKit cannot hold a series with several repeat rules")
    master = source.first_event
    if master.status == "tentative":
        losses.append("its tentative status")
    if not source.recurs:
        return [("", Series(_settable(master)))]
    if source.observances and source.zone[0] in "+-":
        raise Unsupported("EventKit cannot hold a series in a time zone that only the file defines")
    found = [("other weekdays" if n else "", each) for n, each in enumerate(_by_rule(ctx, source))]
    listed = {*source.added, *source.detached, master.slot or ""}
    for slot in sorted(listed):
        event = source.occurrence(slot)
        if event and event.status != "canceled" and not (found and source.generated_wall(slot)):
            found.append((slot if slot != master.slot else "", Series(_settable(as_single_event(event)))))
    if not found:
        raise Unsupported("every occurrence of it is cancelled")
    return found


def _by_rule(ctx: Context, source: IcsSeries) -> Iterator[Series]:
    """Yield the series that hold what the rule gives: none if that is only the start, and usually one."""
    if not source.expansions or next(source.expansions[0].after_first(), None) is None:
        return
    expansion, clock, master = source.expansions[0], source.clock, _settable(source.first_event)
    rule = with_explicit_day(expansion.rule, clock)
    # EventKit takes a count or a last date, and counts a start that the rule does not give differently.
    if rule.count and (rule.until or rule.count > MAX_COUNT or not expansion.includes(source.first)):
        rule = replace(rule, count=None, until=clock.slot(expansion.last))
    # An RDATE with a length of its own can stand on a slot of the rule, and then edits that occurrence.
    edited = {*source.detached, *(slot for slot, length in source.added.items() if length)}
    exceptions = {
        slot: source.occurrence(slot)
        for slot in sorted(edited | source.cancelled)
        if source.generated_wall(slot)
    }
    live = {slot: each for slot, each in exceptions.items() if each and each.status != "canceled"}
    whole = Series(
        replace(master, rule=rule),
        cancelled=tuple(slot for slot in exceptions if slot not in live),
        detached=tuple(replace(_settable(each), rule=None, detached=True) for each in live.values()),
    )
    for series in with_monday_weeks(ctx, whole):
        assert series.event.rule
        own_clock = SeriesClock.of_event(series.event.timing, ctx.zone)
        own_rule = _eventkit_rule(series.event.rule, own_clock)
        # Stores differ over a cancelled start, so the series starts at the first occurrence that is left.
        slots = map(own_clock.slot, islice(occurrences(own_rule, own_clock), MAX_COUNT))
        left = ((passed, slot) for passed, slot in enumerate(slots) if slot not in series.cancelled)
        for passed, start in islice(left, 1):
            first = plain_occurrence(ctx, series.event, start)
            if SeriesClock.of_event(first.timing, ctx.zone).first.time() != clock.first.time():
                raise Unsupported("EventKit cannot hold a series that starts at a time that the clocks skip")
            first = replace(first, rule=replace(own_rule, count=own_rule.count and own_rule.count - passed))
            yield series.part(first, start.__le__)


def _eventkit_rule(rule: Recurrence, clock: SeriesClock) -> Recurrence:
    """Return a rule that EventKit can hold and that gives the same dates, or raise Unsupported."""
    same = rule
    if rule.interval == 1 and not rule.by_position:
        if rule.frequency == "DAILY" and rule.by_day:
            same = replace(rule, frequency="WEEKLY")
        elif rule.frequency == "MONTHLY" and rule.by_month:
            same = replace(rule, frequency="YEARLY")
    if clock.form == "day":
        same = replace(same, other="")
    try:
        require_writable_rule(same)
        return for_eventkit(same, clock)
    except RccError:
        raise Unsupported(f"EventKit cannot hold the repeat rule {quoted(format_rule(rule))}") from None


def _settable(event: Event) -> Event:
    """Return an event without what EventKit cannot set. The link for joining goes where it can be kept."""
    link = event.conference_url
    if link and not any(link in (text or "") for text in (event.url, event.location, event.notes)):
        notes = "\n\n".join(filter(None, (event.notes, link)))
        event = replace(event, notes=notes) if event.url else replace(event, url=link)
    availability = event.availability or "free"  # only an all-day event leaves it unsaid
    return replace(
        event, status=None, conference_url=None, availability=availability, created=None, modified=None
    )
