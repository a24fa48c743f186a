"""Following a rule's calendar through a full sync, which gives it a new identifier.

A name alone proves nothing: a list can be deleted and another given its name. But items keep their external
ids through a sync, so a few of those are noted, as the calendar's *landmarks*.
"""

from collections.abc import Iterable
from contextlib import suppress

import msgspec
from msgspec import Struct

from rcc.automations.rules import SCOPES, Rule
from rcc.errors import RccError
from rcc.state.digests import digest_of
from rcc.store.context import Context
from rcc.times.zones import DAY_SECONDS
from rcc.wire.calls import FindByExternalId, ScanEvents, ScanReminders
from rcc.wire.records import Calendar, Item, Kind

_LANDMARKS = 8
_ROWS_READ = 40  # the occurrences of a series are one landmark


class _Sighting(Struct):
    native: str
    name: str  # a digest of Account/Title
    others: frozenset[str]  # the calendars that were there beside it, and so can never be it
    landmarks: list[str]
    at: int


def followed(ctx: Context, kind: Kind, saved: str) -> Calendar | None:
    """The visible calendar that a rule saved with this identifier means now. This writes nothing."""
    if calendar := ctx.calendars.get(saved):
        return calendar
    seen = _last_seen(ctx, saved)
    if seen is None:
        return None
    if calendar := ctx.calendars.get(seen.native):
        return calendar
    heirs = [
        each
        for each in ctx.calendars.visible(kind)
        if each.id not in seen.others and _name(ctx, each) == seen.name
    ]
    return heirs[0] if len(heirs) == 1 and _holds_most(ctx, kind, heirs[0], seen.landmarks) else None


def note_landmarks(ctx: Context, rule: Rule) -> None:
    """If the store does not answer, the earlier ones stay: the rule's own work has been done."""
    with suppress(RccError):
        for kind in SCOPES:
            for saved in rule.scope(kind):
                if calendar := followed(ctx, kind, saved):
                    _note(ctx, kind, saved, calendar)


def _note(ctx: Context, kind: Kind, saved: str, calendar: Calendar) -> None:
    """Its items are read at most daily, unless the calendars have changed or it was empty."""
    present = {*ctx.calendars.select(kind, None), *ctx.calendars.hidden_ids(kind)}
    looks = calendar.id, _name(ctx, calendar), frozenset(present - {calendar.id})
    seen = _last_seen(ctx, saved)
    if (
        seen
        and seen.landmarks
        and (seen.native, seen.name, seen.others) == looks
        and ctx.now - seen.at < DAY_SECONDS
    ):
        return
    body = msgspec.json.encode(_Sighting(*looks, _landmarks(ctx, kind, calendar), ctx.now))
    ctx.database.query("INSERT OR REPLACE INTO sightings VALUES (?, ?)", (saved, body))


def _last_seen(ctx: Context, saved: str) -> _Sighting | None:
    rows = ctx.database.query("SELECT body FROM sightings WHERE saved = ?", (saved,))
    return msgspec.json.decode(rows[0][0], type=_Sighting) if rows else None


def _name(ctx: Context, calendar: Calendar) -> str:
    return digest_of(ctx.calendars.full_name(calendar))


def _landmarks(ctx: Context, kind: Kind, calendar: Calendar) -> list[str]:
    home = (calendar.id,)
    items: Iterable[Item]
    with ctx.own_warnings():
        if kind == "event":
            start, end = ctx.now - 90 * DAY_SECONDS, ctx.now + 366 * DAY_SECONDS
            items = ctx.call_helper(
                ScanEvents(calendar_ids=home, start=start, end=end, limit=_ROWS_READ)
            ).items
        else:  # open ones first, since the rule itself may delete the others
            items = [
                each
                for done in (False, True)
                for each in ctx.call_helper(
                    ScanReminders(calendar_ids=home, completed=done, limit=_LANDMARKS)
                ).items
            ]
    return list(dict.fromkeys(each.external_id for each in items if each.external_id))[:_LANDMARKS]


def _holds_most(ctx: Context, kind: Kind, calendar: Calendar, landmarks: list[str]) -> bool:
    with ctx.own_warnings():  # the search is in every calendar, and its warnings may name a hidden one
        places = [ctx.call_helper(FindByExternalId(kind=kind, external_id=each)) for each in landmarks]
    return 2 * sum(any(each.calendar_id == calendar.id for each in found) for found in places) > len(
        landmarks
    )
