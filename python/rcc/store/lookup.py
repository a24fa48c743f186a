"""Fetches an item by its short id, following it through syncs and splits."""

from rcc.errors import RccError
from rcc.store.context import Context
from rcc.store.ids import Identity, identity_of
from rcc.wire.calls import FindByExternalId, GetEvent, GetReminder
from rcc.wire.records import Event, Item, Kind, Reminder


def fetch(
    ctx: Context, kind: Kind, short_id: str, slot: str | None = None, *, original: bool = False
) -> Item | None:
    """Read the item with this short id in full. Return None if it is gone or hidden.

    With `original`, it also carries the store's own copy, if the store can restore an item from one.
    """
    ctx.calendars.require_access(kind)
    if ctx.previewing and (short_id, slot) in ctx.previewed_states:
        return ctx.previewed_states[short_id, slot]
    if ctx.previewing and slot and short_id in ctx.previewed_series:
        return ctx.previewed_series[short_id].occurrence(slot)
    known = ctx.ids.identity(short_id)
    if known is None or known.kind != kind:
        return None
    item = read_item(ctx, kind, known.native_id, slot, original=original)
    if item is None and (native_id := _find_after_sync(ctx, kind, known)):
        item = read_item(ctx, kind, native_id, slot, original=original)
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


def is_previewed(ctx: Context, short_id: str, slot: str | None) -> bool:
    """Return whether an earlier item of this dry run would have changed the item or occurrence."""
    return ctx.previewing and ((short_id, slot) in ctx.previewed_states or short_id in ctx.previewed_series)


def read_item(
    ctx: Context, kind: Kind, native_id: str, slot: str | None = None, *, original: bool = False
) -> Item | None:
    """Read the item with this native id in full, even if it is hidden. Return None if it is gone."""
    try:
        if kind == "event":
            return ctx.call_helper(GetEvent(id=native_id, slot=slot, with_original=original))
        return ctx.call_helper(GetReminder(id=native_id, with_original=original))
    except RccError as error:
        if error.code != "not_found":
            raise
        return None


def _find_after_sync(ctx: Context, kind: Kind, known: Identity) -> str | None:
    """Return the item's new native id, if exactly one item in its calendar has its external id."""
    calendar = ctx.calendars.successor_of(known.calendar) if known.calendar else None
    if not known.external or calendar is None:
        return None
    found = ctx.call_helper(FindByExternalId(kind=kind, external_id=known.external))
    if any(each.id == known.native_id for each in found):
        return None
    same_place = [each.id for each in found if each.calendar_id == calendar.id]
    return same_place[0] if len(same_place) == 1 else None


def is_in_hidden_calendar(ctx: Context, known: Identity) -> bool:
    """Return whether an item that rcc once saw is now in a hidden calendar, and in no visible one.

    It goes by the external id, because a move can change the native one.
    """
    if (
        known.kind == "calendar"
        or not ctx.config.hidden_calendars
        or not ctx.calendars.hidden_ids(known.kind)
    ):
        return False
    if known not in ctx.found_hidden:
        with ctx.own_warnings():  # they are about other items
            if known.external:
                copies = ctx.call_helper(FindByExternalId(kind=known.kind, external_id=known.external))
                places = {each.calendar_id for each in copies}
            else:
                item = read_item(ctx, known.kind, known.native_id)
                places = {item.calendar_id} if item else set()
        ctx.found_hidden[known] = bool(places) and places <= ctx.calendars.hidden
    return ctx.found_hidden[known]


def record_split(ctx: Context, short_id: str, at: int, successor: str, shift: int) -> None:
    """Record that from the instant `at`, a series goes on as `successor`, `shift` seconds later."""
    ctx.database.query("INSERT OR REPLACE INTO splits VALUES (?, ?, ?, ?)", (short_id, at, successor, shift))


def split_relatives(ctx: Context, short_id: str) -> list[str]:
    """Return the ids of the other parts of a series, as far as rcc itself split it."""
    sql = (
        "WITH RECURSIVE parts(part) AS (VALUES (?1) UNION SELECT iif(id = part, successor, id) "
        "FROM splits JOIN parts ON part IN (id, successor)) SELECT part FROM parts WHERE part != ?1"
    )
    return [part for (part,) in ctx.database.query(sql, (short_id,))]


def follow_splits(ctx: Context, short_id: str, at: int) -> tuple[str, Event | None, int]:
    """Trace a series' occurrence at the instant `at` through every recorded split.

    Returns the id and master of the series that holds it now, and its new instant. The master is None if
    no split applies.
    """
    sql = "SELECT successor, shift FROM splits WHERE id = ? AND cut <= ? ORDER BY cut DESC"
    master, seen = None, {short_id}
    while True:
        for successor, shift in ctx.database.query(sql, (short_id, at)):
            if successor not in seen and (later := fetch_event(ctx, successor)):
                short_id, master, at = successor, later, at + shift
                seen.add(successor)
                break
        else:
            return short_id, master, at
