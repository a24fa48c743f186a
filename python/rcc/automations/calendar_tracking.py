"""Recognises an automation's calendar after a full sync of its account has given it a new native id.

Its name alone proves nothing, because a list can be deleted and another given the same name. But items keep
their external ids through a sync. So each run records a *sighting* of the calendar with a sample of those
ids, and a new calendar is taken for the old one only if it has the same name and holds most of the sample.
"""

from collections.abc import Iterable
from contextlib import suppress

import msgspec
from msgspec import Struct, field

from rcc.automations.definition import SCOPE_FIELDS, Automation
from rcc.errors import RccError
from rcc.state.digests import digest_of
from rcc.store.context import Context
from rcc.times.zones import DAY_SECONDS
from rcc.wire.calls import FindByExternalId, ScanEvents, ScanReminders
from rcc.wire.records import Calendar, Item, Kind

_SAMPLE_SIZE = 8
_EVENTS_SCANNED = 40  # more than the sample, because the occurrences of a series share one external id


class _Sighting(Struct):
    """Describes a calendar as it was last seen. The `sightings` table keeps it under the saved id."""

    native_id: str = field(name="native")
    name_digest: str = field(name="name")  # of Account/Title
    others: frozenset[str]  # the calendars that existed beside it, none of which can later be it
    sample: list[str] = field(name="landmarks")  # external ids of some of its items
    at: int


def current_calendar(ctx: Context, kind: Kind, saved_id: str) -> Calendar | None:
    """Return the visible calendar that had this native id when an automation was saved. It only reads."""
    if calendar := ctx.calendars.get(saved_id):
        return calendar
    seen = _last_sighting(ctx, saved_id)
    if seen is None:
        return None
    if calendar := ctx.calendars.get(seen.native_id):
        return calendar
    new = [each for each in ctx.calendars.visible(kind) if each.id not in seen.others]
    namesakes = [each for each in new if _name_digest(ctx, each) == seen.name_digest]
    return namesakes[0] if len(namesakes) == 1 and _holds_most(ctx, kind, namesakes[0], seen.sample) else None


def track_calendars(ctx: Context, automation: Automation) -> None:
    """Record a sighting of each calendar that the automation names.

    If the store fails, the earlier sightings stay and nothing is raised: the caller's own work is done.
    """
    with suppress(RccError):
        for kind in SCOPE_FIELDS:
            for saved_id in automation.calendar_ids(kind):
                if calendar := current_calendar(ctx, kind, saved_id):
                    _record_sighting(ctx, kind, saved_id, calendar)


def _record_sighting(ctx: Context, kind: Kind, saved_id: str, calendar: Calendar) -> None:
    """Sample the calendar's items: once a day, or sooner if it was empty or the calendars have changed."""
    present = {*ctx.calendars.select(kind, None), *ctx.calendars.hidden_ids(kind)}
    identity = calendar.id, _name_digest(ctx, calendar), frozenset(present - {calendar.id})
    seen = _last_sighting(ctx, saved_id)
    is_fresh = seen and seen.sample and ctx.now - seen.at < DAY_SECONDS
    if not (seen and is_fresh and (seen.native_id, seen.name_digest, seen.others) == identity):
        body = msgspec.json.encode(_Sighting(*identity, _sample(ctx, kind, calendar), ctx.now))
        ctx.database.query("INSERT OR REPLACE INTO sightings VALUES (?, ?)", (saved_id, body))


def _last_sighting(ctx: Context, saved_id: str) -> _Sighting | None:
    rows = ctx.database.query("SELECT body FROM sightings WHERE saved = ?", (saved_id,))
    return msgspec.json.decode(rows[0][0], type=_Sighting) if rows else None


def _name_digest(ctx: Context, calendar: Calendar) -> str:
    return digest_of(ctx.calendars.full_name(calendar))


def _sample(ctx: Context, kind: Kind, calendar: Calendar) -> list[str]:
    """Return the external ids of a few of the calendar's items."""
    ids = (calendar.id,)
    items: Iterable[Item]
    with ctx.own_warnings():
        if kind == "event":
            start, end = ctx.now - 90 * DAY_SECONDS, ctx.now + 366 * DAY_SECONDS
            scan = ScanEvents(calendar_ids=ids, start=start, end=end, limit=_EVENTS_SCANNED)
            items = ctx.call_helper(scan).items
        else:  # open reminders first, because the automation itself may delete completed ones
            scans = (
                ScanReminders(calendar_ids=ids, completed=done, limit=_SAMPLE_SIZE) for done in (False, True)
            )
            items = [item for each in scans for item in ctx.call_helper(each).items]
    return list(dict.fromkeys(each.external_id for each in items if each.external_id))[:_SAMPLE_SIZE]


def _holds_most(ctx: Context, kind: Kind, calendar: Calendar, sample: list[str]) -> bool:
    with ctx.own_warnings():  # this searches every calendar, so a warning could name a hidden one
        results = [ctx.call_helper(FindByExternalId(kind=kind, external_id=each)) for each in sample]
    held = sum(any(each.calendar_id == calendar.id for each in copies) for copies in results)
    return 2 * held > len(sample)
