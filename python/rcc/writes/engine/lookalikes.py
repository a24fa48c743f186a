"""Tells whether a deleted item has been made again, so that undoing the deletion leaves one copy."""

from collections.abc import Container, Iterable

from rcc.store.context import Context
from rcc.store.fields import kind_of
from rcc.store.lookup import fetch
from rcc.text import exact_key
from rcc.wire.calls import ScanReminders
from rcc.wire.records import Event, Item, Reminder
from rcc.writes.change import AnyChange
from rcc.writes.compare import current_calendar_id, same_times
from rcc.writes.events.changes import events_at_same_start
from rcc.writes.journal import Journal
from rcc.writes.reminders.changes import title_and_due


class Lookalikes:
    """Finds the items that have another's calendar, title and time. It reads a list once for a call."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._lists: dict[tuple[str, bool], dict[object, list[Item]]] = {}
        self._taken: set[tuple[str, str | None]] = set()  # each copy stands for one deleted item

    def note_twins(self, deletion: AnyChange) -> None:
        """Record which items look like the one that is about to be deleted."""
        for item in deletion.items(deletion.before):
            deletion.twin_ids = tuple(map(self._ctx.ids.short_id, self._like(item, deletion)))

    def take_copy(self, deletion: AnyChange, other_than: Container[str]) -> Item | None:
        """Return an item that has been made since the deletion and looks like what it deleted, if any."""
        ctx = self._ctx
        found = [
            each
            for item in deletion.items(deletion.before)
            for each in self._like(item, deletion)
            if each.id not in other_than
            and _key(each) not in self._taken
            and (each.created is None or deletion.is_after_start(each.created))
        ]
        if not found:
            return None
        twins = {twin.id for each in deletion.twin_ids if (twin := fetch(ctx, kind_of(found[0]), each))}
        for each in found:
            if each.id not in twins and not Journal(ctx.database).was_undeleted(ctx.ids.short_id(each)):
                self._taken.add(_key(each))
                return each
        return None

    def _like(self, item: Item, deletion: AnyChange) -> list[Item]:
        ctx, calendar_id = self._ctx, current_calendar_id(self._ctx, item)
        if ctx.calendars.get(calendar_id) is None:
            return []
        if isinstance(item, Event):
            return [
                each
                for each in events_at_same_start(ctx, item)
                if each.id != item.id
                and exact_key(each.title) == exact_key(item.title)
                and same_times(each, item)
                and each.status != "canceled"
                and (deletion.occurrence_slot() or bool(each.slot) == bool(item.slot))
            ]
        assert isinstance(item, Reminder)
        if (calendar_id, item.completed) not in self._lists:
            scan = ScanReminders(calendar_ids=(calendar_id,), completed=item.completed)
            by_key: dict[object, list[Item]] = {}
            for each in ctx.call_helper(scan).items:
                by_key.setdefault(title_and_due(each), []).append(each)
            self._lists[calendar_id, item.completed] = by_key
        alike = self._lists[calendar_id, item.completed].get(title_and_due(item), [])
        return [each for each in alike if each.id != item.id]


def native_ids(ctx: Context, changes: Iterable[AnyChange]) -> set[str]:
    """Return the present native ids of these changes' items. None is a copy that someone else has made."""
    known = (ctx.ids.identity(change.id) for change in changes if change.id)
    return {each.native_id for each in known if each}


def _key(item: Item) -> tuple[str, str | None]:
    return item.id, item.slot if isinstance(item, Event) else None
