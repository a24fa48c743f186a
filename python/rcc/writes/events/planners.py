"""Plans the creation, update and deletion of an event."""

from msgspec.structs import replace

from rcc.errors import RccError
from rcc.store.context import Context
from rcc.store.lookup import fetch_event
from rcc.targets import find_event
from rcc.text import exact_key
from rcc.times.slots import SeriesClock
from rcc.wire.records import Event
from rcc.writes.arguments import CreateEventArgs, DeleteEventArgs, EventArgs, UpdateEventArgs
from rcc.writes.compare import same_times
from rcc.writes.events.changes import EventChange, events_at_same_start
from rcc.writes.events.guests import require_own_meeting
from rcc.writes.events.occurrences import OccurrenceChange
from rcc.writes.events.series import Series, exception_range_of, horizon
from rcc.writes.events.series_edits import SeriesUpdate
from rcc.writes.events.series_scope import ScopedSeries
from rcc.writes.events.timing import in_named_zone, new_timing, warn_of_timing
from rcc.writes.guards import (
    plan_duplicate,
    plan_unchanged,
    require_fresh,
    require_something_to_change,
    warn_of_fixed_alarms,
    warn_of_kept_fields,
)
from rcc.writes.plan import Plan
from rcc.writes.values import direct_values, read_rule


def plan_create(ctx: Context, args: CreateEventArgs) -> Plan:
    calendar = ctx.calendars.destination("event", args.calendar)
    timing = new_timing(ctx, args, None)
    event = Event(id="", calendar_id=calendar.id, timing=timing, **direct_values(ctx, args, "event"))
    event = _with_rule(ctx, args, event)
    at_same_start = events_at_same_start(ctx, event)
    change = EventChange(
        after=Series(event),
        exception_range=exception_range_of(ctx, horizon(ctx, event.timing.start), event),
        store_chosen_fields=tuple(name for name in ("alarms", "availability") if not args.sets(name)),
        preexisting_ids=tuple(each.id for each in at_same_start),
    )
    for each in () if args.allow_duplicate else at_same_start:
        same = exact_key(each.title) == exact_key(event.title) and same_times(each, event)
        if (
            same
            and each.status != "canceled"
            and (existing := fetch_event(ctx, ctx.ids.short_id(each), each.slot))
        ):
            return plan_duplicate(ctx, change, existing)
    warn_of_timing(ctx, event)
    return Plan.of(ctx, "create", change)


def plan_update(ctx: Context, args: UpdateEventArgs) -> Plan:
    require_something_to_change(args, "event")
    event = _writable_target(ctx, args)
    warn_of_kept_fields(ctx, args, event)
    values = direct_values(ctx, args, "event")
    if values.get("location", event.location) != event.location:
        values["geo"] = None
    if args.calendar:
        values["calendar_id"] = ctx.calendars.destination("event", args.calendar).id
    if event.slot and args.recurrence_scope != "this_occurrence":
        return SeriesUpdate(ctx, args, event).plan(values)
    wanted = replace(event, timing=new_timing(ctx, args, event.timing), **values)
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
    if not args.availability:  # its default differs between timed and all-day events
        change.store_chosen_fields = ("availability",)
    changed = set(change.changed_fields(ctx)) - set(change.store_chosen_fields)
    if not changed:
        return plan_unchanged(ctx, change, event)
    if "timing" in changed:
        warn_of_timing(ctx, wanted, own_id=event.id)
    if wanted.timing.start != event.timing.start:
        warn_of_fixed_alarms(ctx, args, event, wanted)
    return Plan.of(ctx, "update", change)


def plan_delete(ctx: Context, args: DeleteEventArgs) -> Plan:
    event = _writable_target(ctx, args, original=True)
    short_id = ctx.ids.short_id(event)
    if not event.slot:
        return Plan.of(ctx, "delete", EventChange(id=short_id, before=Series(event)))
    if args.recurrence_scope == "this_occurrence":
        return Plan.of(
            ctx, "delete", OccurrenceChange(id=short_id, slot=event.slot, before=replace(event, rule=None))
        )
    return Plan.of(
        ctx, "delete", ScopedSeries(ctx, args, event).remove_part_in_scope(), reply_slot=event.slot
    )


def _writable_target(ctx: Context, args: DeleteEventArgs, *, original: bool = False) -> Event:
    """Return the event or occurrence that the arguments name, once every guard has passed."""
    event, is_occurrence = find_event(ctx, args, original=original)
    ctx.calendars.require_writable(event.calendar_id)
    if event.slot and not (is_occurrence and args.recurrence_scope):
        raise RccError(
            "invalid_argument",
            "This event repeats, so nothing was written. Give an occurrence's locator (list_events has it) "
            "and recurrence_scope: this_occurrence, this_and_future or all.",
        )
    require_own_meeting([event], notify_guests=args.notify_guests)
    require_fresh(ctx, args, event)
    return event


def _with_rule(ctx: Context, args: EventArgs, event: Event) -> Event:
    """Return a single event as the master of a series, if the arguments give it a rule."""
    if not args.recurrence:
        return event
    timing = in_named_zone(ctx, event.timing)
    clock = SeriesClock.of_event(timing, ctx.zone)
    if clock.zone.instant(clock.first) != timing.start:
        message = "start is in the hour that the clocks repeat, and a series takes the first of the two."
        raise RccError("invalid_datetime", f"{message} Give that one, or start on another day.")
    rule = read_rule(ctx, args.recurrence, clock, start_argument="start")
    return replace(event, timing=timing, rule=rule, slot=clock.slot(clock.first))
