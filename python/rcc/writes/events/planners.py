"""Plans for creating, changing and deleting events."""

from typing import Any

from msgspec.structs import replace

from rcc.errors import RccError
from rcc.store.lookup import fetch_event
from rcc.targets import find_event
from rcc.text import exact_key
from rcc.times.slots import SeriesClock
from rcc.wire.records import Event
from rcc.writes.compare import same_times
from rcc.writes.events.changes import EventChange, events_like
from rcc.writes.events.guests import require_own_meeting
from rcc.writes.events.occurrences import OccurrenceChange
from rcc.writes.events.series import Series, horizon, span_of
from rcc.writes.events.series_edits import SeriesEdit
from rcc.writes.events.timing import in_named_zone, new_timing, warn_of_timing
from rcc.writes.guards import duplicate, require_fresh, unchanged, warn_of_fixed_alarms
from rcc.writes.plan import Plan
from rcc.writes.request import WriteRequest

TIMING = ("start", "end", "time_zone")
FIELDS = ("title", *TIMING, "calendar", "location", "notes", "url", "availability", "alarms", "recurrence")


def plan_create(request: WriteRequest) -> Plan:
    ctx = request.ctx
    calendar = ctx.calendars.destination("event", request["calendar"])
    event = Event(
        id="", calendar_id=calendar.id, timing=new_timing(request, None), **_plain_fields(request, None)
    )
    event = _with_rule(request, event)
    alike = events_like(ctx, event)
    change = EventChange(
        after=Series(event),
        span=span_of(ctx, horizon(ctx, event.timing.start), event),
        lenient=tuple(name for name in ("alarms", "availability") if not request.names((name,))),
        lookalikes=tuple(each.id for each in alike),
    )
    if not request["allow_duplicate"]:
        for each in alike:
            same = exact_key(each.title) == exact_key(event.title) and same_times(each, event)
            if (
                same
                and each.status != "canceled"
                and (whole := fetch_event(ctx, ctx.ids.of(each).id, each.slot))
            ):
                return duplicate(ctx, change, whole)
    warn_of_timing(ctx, event)
    return Plan.of(ctx, "create", change)


def plan_update(request: WriteRequest) -> Plan:
    ctx = request.ctx
    request.require_change(FIELDS)
    event, scope = _target(request)
    request.warn_of_kept(event, FIELDS)
    fields = _plain_fields(request, event)
    if request["calendar"]:
        fields["calendar_id"] = ctx.calendars.destination("event", request["calendar"]).id
    if scope in ("this_and_future", "all"):
        return SeriesEdit(request, event, whole=scope == "all").plan_update(
            fields, retimed=bool(request.names(TIMING))
        )
    wanted = replace(event, timing=new_timing(request, event.timing), **fields)
    short_id = ctx.ids.of(event).id
    change: EventChange | OccurrenceChange
    if event.slot:
        if request.names(("recurrence",)) or wanted.calendar_id != event.calendar_id:
            message = (
                "One occurrence has no recurrence or calendar of its own. "
                "Use the scope this_and_future or all."
            )
            raise RccError("unsupported", message)
        wanted = replace(wanted, rule=None, detached=True)
        change = OccurrenceChange(
            id=short_id, slot=event.slot, before=replace(event, rule=None), after=wanted
        )
    else:
        wanted = _with_rule(request, wanted)
        span = span_of(ctx, horizon(ctx, wanted.timing.start), wanted)
        change = EventChange(id=short_id, before=Series(event), after=Series(wanted), span=span)
    if not request["availability"]:
        change.lenient = ("availability",)
    named = set(change.named(ctx)) - set(change.lenient)
    if not named:
        return unchanged(ctx, change, event)
    if "timing" in named:
        warn_of_timing(ctx, wanted, own_id=event.id)
    if wanted.timing.start != event.timing.start:
        warn_of_fixed_alarms(request, event, wanted)
    return Plan.of(ctx, "update", change)


def plan_delete(request: WriteRequest) -> Plan:
    ctx = request.ctx
    event, scope = _target(request, original=True)
    short_id = ctx.ids.of(event).id
    if scope in ("this_and_future", "all"):
        return SeriesEdit(request, event, whole=scope == "all").plan_delete()
    if event.slot:
        return Plan.of(
            ctx, "delete", OccurrenceChange(id=short_id, slot=event.slot, before=replace(event, rule=None))
        )
    return Plan.of(ctx, "delete", EventChange(id=short_id, before=Series(event)))


def _target(request: WriteRequest, *, original: bool = False) -> tuple[Event, str | None]:
    """The event named, once every guard has passed, and the scope if it is in a series."""
    event, is_occurrence = find_event(
        request.ctx, request["id"], request["locator"], request["on"], original=original
    )
    request.ctx.calendars.require_writable(event.calendar_id)
    if event.slot and not (is_occurrence and request["recurrence_scope"]):
        raise RccError(
            "invalid_argument",
            "This event repeats, so nothing was written. Give an occurrence's locator (list_events has it) "
            "and recurrence_scope: this_occurrence, this_and_future or all.",
        )
    require_own_meeting(request, [event])
    require_fresh(request, event)
    return event, request["recurrence_scope"] if event.slot else None


def _plain_fields(request: WriteRequest, event: Event | None) -> dict[str, Any]:
    fields = request.common_fields()
    if event and fields.get("location", event.location) != event.location:
        fields["geo"] = None
    return fields | ({"availability": request["availability"]} if request["availability"] else {})


def _with_rule(request: WriteRequest, event: Event) -> Event:
    if not request["recurrence"]:
        return event
    timing = in_named_zone(request.ctx, event.timing)
    clock = SeriesClock.of_event(timing, request.ctx.zone)
    if clock.zone.instant(clock.first) != timing.start:
        message = "start is in the hour that the clocks repeat, and a series takes the first of the two."
        raise RccError("invalid_datetime", f"{message} Give that one, or start on another day.")
    return replace(
        event, timing=timing, rule=request.rule(clock, start_name="start"), slot=clock.slot(clock.first)
    )
