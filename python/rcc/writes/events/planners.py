"""Plans the creation, update and deletion of an event."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from rcc.errors import RccError
from rcc.store.context import Context
from rcc.store.lookup import fetch_event
from rcc.targets import find_event
from rcc.text import exact_key
from rcc.times.slots import SeriesClock
from rcc.wire.records import Event, Item, Timing
from rcc.writes.arguments import CreateEventArgs, DeleteEventArgs, EventArgs, UpdateEventArgs
from rcc.writes.compare import same_times
from rcc.writes.events.changes import EventChange, events_at_same_start, keep_later_parts
from rcc.writes.events.except_dates import without_dates
from rcc.writes.events.guests import INVISIBLE_EVENT_DATA, refuse_invitations, require_guest_consent
from rcc.writes.events.occurrences import OccurrenceChange
from rcc.writes.events.overlaps import check_timing
from rcc.writes.events.series import Series, exception_range_of, horizon, slots_of
from rcc.writes.events.series_edits import SeriesUpdate
from rcc.writes.events.series_scope import ScopedSeries, as_whole_series
from rcc.writes.events.timing import TimingRequest, for_series, new_timing, retimed
from rcc.writes.guards import (
    require_fresh,
    require_something_to_change,
    warn_of_kept_fields,
    warn_of_replaced_fields,
)
from rcc.writes.no_ops import plan_duplicate, plan_unchanged
from rcc.writes.notes import require_notes_read
from rcc.writes.plan import Plan
from rcc.writes.values import FieldValues, direct_values, given_zone, read_rule, with_additions


def plan_create(ctx: Context, args: CreateEventArgs) -> Plan:
    calendar = ctx.calendars.destination("event", args.calendar)
    timing = new_timing(ctx, TimingRequest.of(args), None)
    values = _event_values(ctx, args, timing, repeats=bool(args.recurrence))
    if timing.first_day:  # EventKit would make it busy, and a hotel stay would then block three days
        values.setdefault("availability", "free")
    event = Event(id="", calendar_id=calendar.id, timing=timing, **values)
    series = without_dates(ctx, _with_rule(ctx, args, event), args.except_dates or ())
    event = series.event
    at_same_start, clock = events_at_same_start(ctx, event), SeriesClock.of_event(event.timing, ctx.zone)
    change = EventChange(
        after=series,
        exception_range=exception_range_of(
            ctx, horizon(ctx, event.timing.start, *map(clock.instant, series.cancelled)), event
        ),
        store_chosen_fields=tuple(name for name in ("alarms", "availability") if not args.sets(name)),
        preexisting_ids=tuple(each.id for each in at_same_start),
    )
    alike, other_dates = _alike(ctx, event, at_same_start), partial(_other_dates, ctx, series)
    if not args.allow_duplicate and (plan := plan_duplicate(ctx, args, change, alike, other_dates)):
        return plan
    check_timing(ctx, event, series if event.rule else None, if_free=args.if_free)
    return Plan.of(ctx, "create", change)


def _event_values(ctx: Context, args: EventArgs, timing: Timing, *, repeats: bool) -> FieldValues:
    """Return the verbatim fields and alarms. In a series, an alarm at a time of day rings each time."""
    clock = SeriesClock.of_event(timing, ctx.zone)
    day = clock.first.date() if timing.first_day else given_zone(ctx, args.time_zone).day(timing.start)
    return direct_values(ctx, args, "event", day, clock if repeats else None)


def _other_dates(ctx: Context, wanted: Series, existing: Item) -> list[str]:
    """Return `except_dates` if the existing series has an occurrence that the wanted one leaves out."""
    short_id = existing.id and ctx.ids.short_id(existing)
    occurs = short_id and any(fetch_event(ctx, short_id, slot) for slot in wanted.cancelled)
    return ["except_dates"] if occurs else []


def _alike(ctx: Context, event: Event, at_same_start: list[Event]) -> Iterator[Event]:
    """Yield, with all their fields, the events that have this one's calendar, title and times."""
    key = (event.calendar_id, exact_key(event.title))
    for each in (*at_same_start, *ctx.previewed_creations):
        if not isinstance(each, Event) or each.status == "canceled":
            continue
        if (each.calendar_id, exact_key(each.title)) == key and same_times(each, event):
            found = fetch_event(ctx, ctx.ids.short_id(each), each.slot) if each.id else each
            if found and found.id and found.rule and found.rule.count:
                found = _with_remaining_count(ctx, found)
            if found:
                yield found


def _with_remaining_count(ctx: Context, occurrence: Event) -> Event:
    """Return an occurrence whose rule counts from itself, as the rule of a series that began there would."""
    master = fetch_event(ctx, ctx.ids.short_id(occurrence))
    assert occurrence.rule and occurrence.rule.count
    passed = len(slots_of(ctx, master, occurrence.timing.start)) if master else 0
    return replace(occurrence, rule=replace(occurrence.rule, count=occurrence.rule.count - passed))


def plan_update(ctx: Context, args: UpdateEventArgs) -> Plan:
    require_something_to_change(args, "event")
    event = _writable_target(ctx, args)
    warn_of_kept_fields(ctx, args, event)
    timing = new_timing(ctx, TimingRequest.of(args), event.timing)
    in_series = bool(event.slot) and args.recurrence_scope != "this_occurrence"
    values = _event_values(ctx, args, timing, repeats=in_series or bool(args.recurrence))
    require_notes_read(ctx, event, args.notes)
    if values.get("location", event.location) != event.location:
        values["geo"] = None
    if args.calendar:
        values["calendar_id"] = ctx.calendars.destination("event", args.calendar).id
    if in_series:
        return SeriesUpdate(ctx, args, event).plan(values)
    wanted = retimed(ctx, replace(event, **values), timing, values)
    wanted = with_additions(ctx, args, wanted)
    short_id = ctx.ids.short_id(event)
    change: EventChange | OccurrenceChange
    if event.slot:
        if args.sets("recurrence") or wanted.calendar_id != event.calendar_id:
            message = "One occurrence has no recurrence or calendar of its own."
            raise RccError("unsupported", f"{message} Use the scope this_and_future or all.")
        wanted = replace(wanted, rule=None, detached=True)
        change = OccurrenceChange(
            id=short_id, slot=event.slot, before=replace(event, rule=None), after=wanted
        )
    else:
        wanted = _with_rule(ctx, args, wanted)
        tracked = exception_range_of(ctx, horizon(ctx, wanted.timing.start), wanted)
        change = EventChange(id=short_id, before=Series(event), after=Series(wanted), exception_range=tracked)
    changed = change.changed_fields(ctx)
    if not changed:
        return plan_unchanged(ctx, change, event)
    require_guest_consent(ctx, [event], notify_guests=args.notify_guests)
    warn_of_replaced_fields(ctx, args, event, wanted)
    if "timing" in changed or "rule" in changed or args.if_free:
        check_timing(
            ctx, wanted, Series(wanted) if wanted.rule else None, own_id=event.id, if_free=args.if_free
        )
    kept = keep_later_parts(ctx, event, changed) if wanted.rule else []
    return Plan.of(ctx, "update", change, *kept)


def plan_delete(ctx: Context, args: DeleteEventArgs) -> Plan:
    event = _writable_target(ctx, args, original=True)
    short_id, meetings = ctx.ids.short_id(event), [event]
    change: EventChange | OccurrenceChange
    if not event.slot:
        change = EventChange(id=short_id, before=Series(event))
    elif (scoped := _deleted_series(ctx, args, event)) is None:
        change = OccurrenceChange(id=short_id, slot=event.slot, before=replace(event, rule=None))
    else:
        change, meetings = scoped.remove_part_in_scope(), scoped.meetings
    # Shortening a series leaves its master, with the guests, for undo to lengthen again.
    loses = change.after is None and not ctx.store_can("exposes_all_data")
    require_guest_consent(ctx, meetings, notify_guests=args.notify_guests, loses_guests=loses)
    if loses and ctx.previewing:
        ctx.warn("undo_limits", f"Undo could not bring back any {INVISIBLE_EVENT_DATA}.")
    if ctx.previewing and change.occurrence_slot() and not ctx.store_can("restores_occurrences"):
        ctx.warn("undo_limits", "Undo may have to bring it back as a single event, outside its series.")
    return Plan.of(ctx, "delete", change, reply_slot=event.slot)


def _deleted_series(ctx: Context, args: DeleteEventArgs, target: Event) -> ScopedSeries | None:
    is_one = args.recurrence_scope == "this_occurrence"
    return as_whole_series(ctx, args, target) if is_one else ScopedSeries(ctx, args, target)


def _writable_target(ctx: Context, args: DeleteEventArgs, *, original: bool = False) -> Event:
    """Return the event or occurrence that the arguments name, once every guard has passed."""
    event, is_occurrence = find_event(ctx, args, original=original)
    ctx.calendars.require_writable(event.calendar_id)
    by_series_id = bool(event.slot) and not is_occurrence
    needs_occurrence = (
        args.recurrence_scope != "all" or args.sets("start", "end") or args.clears("recurrence")
    )
    if event.slot and (not args.recurrence_scope or (by_series_id and needs_occurrence)):
        raise RccError(
            "invalid_argument",
            "This event repeats, so nothing was written. Give an occurrence's locator (list_events has it) "
            "and recurrence_scope: this_occurrence, this_and_future or all. Its id is enough for all, unless "
            "a time is given.",
        )
    refuse_invitations([event])
    # What was last shown of the first slot may be an edited occurrence, which the master would never match.
    first = fetch_event(ctx, ctx.ids.short_id(event), event.slot) if by_series_id else event
    if args.if_match is not None or (first and (first is event or not first.detached)):
        require_fresh(ctx, args, event)
    return event


def _with_rule(ctx: Context, args: EventArgs, event: Event) -> Event:
    """Return a single event as the master of a series, if the arguments give it a rule."""
    if not args.recurrence:
        return event
    timing = for_series(ctx, args, event.timing)
    clock = SeriesClock.of_event(timing, ctx.zone)
    if clock.zone.instant(clock.first) != timing.start:
        message = "start is in the hour that the clocks repeat, and a series takes the first of the two."
        raise RccError("invalid_datetime", f"{message} Give that one, or start on another day.")
    rule = read_rule(ctx, args.recurrence, clock, start_argument="start")
    return replace(event, timing=timing, rule=rule, slot=clock.slot(clock.first))
