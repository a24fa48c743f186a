"""Finding the one item that an id, a locator or a title names."""

from rcc.errors import RccError
from rcc.store.context import Context
from rcc.store.ids import Identity, identity_of
from rcc.wire.calls import FindByExternalId, GetEvent, GetReminder
from rcc.wire.records import Event, Item, Kind, Reminder


def fetch(
    ctx: Context, kind: Kind, short_id: str, slot: str | None = None, *, original: bool = False
) -> Item | None:
    """The item with this id as it is now, with every part, or None if it is gone or hidden."""
    ctx.calendars.require_access(kind)
    known = ctx.ids.identity(short_id)
    if known is None or known.kind != kind:
        return None
    item = _get(ctx, kind, known.native_id, slot, original)
    if item is None and (native_id := _after_sync(ctx, kind, known)):
        item = _get(ctx, kind, native_id, slot, original)
    if item is None or ctx.calendars.get(item.calendar_id) is None:
        return None
    if identity_of(item) != known:
        ctx.ids.rebind(short_id, identity_of(item))
    return item


def fetch_event(
    ctx: Context, short_id: str, slot: str | None = None, *, original: bool = False
) -> Event | None:
    event = fetch(ctx, "event", short_id, slot, original=original)
    return event if isinstance(event, Event) else None


def fetch_reminder(ctx: Context, short_id: str, *, original: bool = False) -> Reminder | None:
    reminder = fetch(ctx, "reminder", short_id, original=original)
    return reminder if isinstance(reminder, Reminder) else None


def _get(ctx: Context, kind: Kind, native_id: str, slot: str | None, original: bool) -> Item | None:
    try:
        if kind == "event":
            return ctx.call_helper(GetEvent(id=native_id, slot=slot, with_original=original))
        return ctx.call_helper(GetReminder(id=native_id, with_original=original))
    except RccError as error:
        if error.code != "not_found":
            raise
        return None


def _after_sync(ctx: Context, kind: Kind, known: Identity) -> str | None:
    """Its new identifier, if exactly one item of its calendar has its external id."""
    if not known.external or not known.calendar:
        return None
    found = ctx.call_helper(FindByExternalId(kind=kind, external_id=known.external))
    if any(each.id == known.native_id for each in found):
        return None
    calendar = ctx.calendars.successor_of(known.calendar)
    same_place = [each.id for each in found if calendar and each.calendar_id == calendar.id]
    return same_place[0] if len(same_place) == 1 else None


def note_split(ctx: Context, short_id: str, cut: int, successor: str, shift: int) -> None:
    ctx.database.query("INSERT OR REPLACE INTO splits VALUES (?, ?, ?, ?)", (short_id, cut, successor, shift))
